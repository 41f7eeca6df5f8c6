"""Selects the reader for a source, by its type or file format."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from topicterms._core import Terms
from topicterms._data.builders import build_model
from topicterms._data.matrix import is_matrix
from topicterms._data.model_data import AnyModelData, GroupedModelData, ModelData
from topicterms._data.options import ReadOptions
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._io.files import read_prefix, resolve_input_path
from topicterms._io.formats import NUMPY, FileFormat, R, detect_format, format_suffixes
from topicterms._io.in_memory_tables import convert_to_table, is_table
from topicterms._readers import (
    bertopic,
    gensim,
    lda,
    mallet,
    numpy,
    r,
    sklearn,
    stm,
    table_files,
    tomotopy,
    topica,
)
from topicterms._readers.tables.shape import read_table_model
from topicterms._readers.unsupported_files import reject_unsupported_file
from topicterms._utils.errors import InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview, format_value
from topicterms._utils.type_aliases import PathLike

type _Reader = Callable[[Any, ReadOptions], AnyModelData]

# The key is the top-level package that defines the model's class.
_LIBRARY_READERS: dict[str, Callable[[Any, ResolvedVocab], AnyModelData]] = {
    "bertopic": bertopic.read_model,
    "gensim": gensim.read_model,
    "lda": lda.read_model,
    "sklearn": sklearn.read_model,
    "tomotopy": tomotopy.read_model,
    "topica": topica.read_model,
}
_FILE_READERS: dict[FileFormat | None, _Reader] = {NUMPY: numpy.read_model, R: r.read_model}


def read_model_data(source: object, options: ReadOptions) -> AnyModelData:
    """Read `source` into a model record. The matrix values are validated later, during ranking."""
    if isinstance(source, str | os.PathLike):
        reader = _select_file_reader(source)
        source = resolve_input_path(source)
    elif is_matrix(source):
        reader = _read_matrix
    else:
        reader = _read_frame if is_table(source) else _read_object
    if options.name is not None and reader is not r.read_model:
        raise InputValueError(
            f"the source is not an R workspace, so it has no model named {options.name!r}: omit ",
            format_keyword("name"),
        )
    table_readers = (_read_frame, table_files.read_model, r.read_model)
    if options.columns is not None and reader not in table_readers:
        raise InputValueError(
            f"the source is not a table, so it has no columns {format_preview(options.columns)}: "
            "omit ",
            format_keyword("columns"),
        )
    model = reader(source, options)
    if reader is not _read_matrix:
        _check_vocab_matches(model, options.vocab)
    return model


def _read_matrix(source: object, options: ReadOptions) -> AnyModelData:
    return build_model(source, options.vocab)


def _read_frame(source: object, options: ReadOptions) -> AnyModelData:
    return read_table_model(convert_to_table(source), options)


def _read_object(source: object, options: ReadOptions) -> AnyModelData:
    if isinstance(source, ModelData | GroupedModelData):
        return source
    if isinstance(source, Mapping):
        return stm.read_model(source)
    for base_class in type(source).__mro__:
        library = str(base_class.__module__).partition(".")[0]
        if reader := _LIBRARY_READERS.get(library):
            return reader(source, options.vocab)
    if hasattr(source, "__array__"):
        return _read_matrix(source, options)
    raise InputTypeError(
        f"the model is {format_value(source)}; expected a topics × terms matrix with ",
        format_keyword("vocab"),
        f", a table, a path, or a model fitted by one of {', '.join(_LIBRARY_READERS)}",
    )


def _select_file_reader(path: PathLike) -> _Reader:
    reject_unsupported_file(path)
    path = resolve_input_path(path)
    # MALLET's files have no standard suffix, so they are detected by content.
    if mallet.is_mallet_file(read_prefix(path, 4096)):
        return mallet.read_model
    file_format = detect_format(path)
    if file_format in _FILE_READERS:
        return _FILE_READERS[file_format]
    if file_format is not None and file_format.read_table is not None:
        return table_files.read_model
    suffixes = format_suffixes(lambda candidate: candidate in _FILE_READERS or candidate.read_table)
    raise ValueError(
        f"{path} has an unsupported format; expected a MALLET file, or one of the suffixes "
        f"{suffixes}"
    )


def _check_vocab_matches(model: AnyModelData, vocab: ResolvedVocab) -> None:
    """Reject a `vocab` that differs from `model.terms`.

    A different vocabulary of the same length would produce plausible but incorrect terms.
    """
    if isinstance(vocab, Terms) and vocab != model.terms:
        raise InputValueError(
            "vocab differs from the terms stored in the model "
            f"({format_preview(model.terms or ())}): omit ",
            format_keyword("vocab"),
        )
