"""Rejects files that libraries save with a model, but from which no model can be read.

Each error message identifies the file type and says what to pass instead.
"""

import os
from pathlib import Path

from topicterms._io.files import get_format_suffix, read_prefix

_PICKLE_PREFIXES = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))
_PICKLE_SUFFIXES = (".pkl", ".pickle", ".joblib")


def reject_unsupported_file(source: object) -> None:
    if isinstance(source, str | os.PathLike):
        path = Path(os.path.expanduser(source))
        if description := _describe_unsupported_file(path):
            raise ValueError(f"{path} is {description}")


def _describe_unsupported_file(path: Path) -> str | None:
    """Return the file type of `path` and the fix, or None if it is no known unsupported type."""
    if os.path.isfile(path / "topics.json"):
        return "a saved BERTopic model: open it with BERTopic.load(), and pass the object"
    if not os.path.isfile(path):
        return None
    if path.name.lower().endswith("expelogbeta.npy"):
        return (
            "gensim's auxiliary file, and not the probabilities: load the model in gensim, and "
            "pass the object"
        )
    prefix = read_prefix(path, 4096)
    suffix = get_format_suffix(path)
    if prefix.startswith(_PICKLE_PREFIXES) or suffix in _PICKLE_SUFFIXES:
        return (
            "a pickle, and pickles are never loaded: open it with the library that saved it, and "
            "pass the object"
        )
    if b'"mdsDat"' in prefix:
        return (
            "LDAvis's output, which has only the top terms: pass the model, or the phi and vocab "
            "that were passed to LDAvis"
        )
    if suffix in (".theta", ".gamma"):
        return "the documents × topics matrix: pass the .phi or .beta file in the same directory"
    if suffix == ".json":
        return (
            "JSON, which is not a supported model format: pass the fitted model, or a table of "
            "topic, term and beta"
        )
    return None
