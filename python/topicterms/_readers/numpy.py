"""Reader for `.npy` matrices, and `.npz` archives with `beta` and optional `vocab` and `counts`."""

import tokenize
import zipfile
import zlib
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from topicterms._corpus.forms import check_integer_counts
from topicterms._data.builders import build_model
from topicterms._data.model_data import ModelData
from topicterms._data.options import ReadOptions
from topicterms._io.files import get_format_suffix, wrap_parse_errors
from topicterms._utils.errors import Argument
from topicterms._utils.introspection import format_preview

# NumPy parses an array header as a Python literal, and zipfile parses an archive.
_PARSE_ERRORS = (
    ValueError,
    EOFError,
    OSError,
    SyntaxError,
    tokenize.TokenError,
    NotImplementedError,
    zipfile.BadZipFile,
    zlib.error,
)


def read_model(path: Path, options: ReadOptions) -> ModelData:
    if get_format_suffix(path) == ".npy":
        with path.open("rb") as file:
            _reject_object_array(file, path)
        with _wrap_errors(path):
            beta = np.lib.format.open_memmap(path, mode="r")
        # Overwriting a memory-mapped file would modify the model or cause SIGBUS, so a model that
        # outlives the call gets a copy.
        return build_model(beta if options.borrow else np.array(beta), options.vocab)
    arrays = _read_archive(path)
    model = build_model(arrays["beta"], arrays.get("vocab", options.vocab), arrays.get("counts"))
    if model.counts is not None:
        check_integer_counts(model.counts, Argument("counts"))
    return model


def _read_archive(path: Path) -> dict[str, NDArray[Any]]:
    arrays = {}
    with path.open("rb") as file:
        with _wrap_errors(path):
            archive = zipfile.ZipFile(file)
        members = {name.removesuffix(".npy"): name for name in archive.namelist()}
        if "beta" not in members:
            raise ValueError(
                f"{path} has no array named 'beta'; got {format_preview(members) or 'no arrays'}. "
                "Save the matrix as 'beta'"
            )
        for key in members.keys() & {"beta", "vocab", "counts"}:
            with _wrap_errors(path):
                member = archive.open(members[key])
            _reject_object_array(member, path)
            with _wrap_errors(path):
                member.seek(0)
                arrays[key] = np.lib.format.read_array(member)
    return arrays


def _reject_object_array(file: IO[bytes], path: Path) -> None:
    with _wrap_errors(path):
        if np.lib.format.read_magic(file) == (1, 0):
            _, _, dtype = np.lib.format.read_array_header_1_0(file)
        else:
            _, _, dtype = np.lib.format.read_array_header_2_0(file)
    if dtype.hasobject:
        raise ValueError(
            f"{path} contains Python objects, and pickles are never loaded; expected numeric or "
            "string arrays. Convert them before saving, as with vocab.astype(str)"
        )


def _wrap_errors(path: Path) -> AbstractContextManager[None]:
    return wrap_parse_errors(path, "NumPy arrays", _PARSE_ERRORS)
