"""Detects the form of a corpus, and parses it with the matching reader."""

import os
from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from topicterms._corpus.documents import parse_document_column, parse_documents, parse_stm_documents
from topicterms._corpus.forms import CorpusContext, ParsedCorpus
from topicterms._corpus.matrices import (
    parse_count_array,
    parse_count_mapping,
    parse_count_series,
    parse_count_table,
)
from topicterms._corpus.r import read_r_corpus
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.vocabulary import parse_vocabulary
from topicterms._io.column_names import is_index_name
from topicterms._io.files import resolve_input_path
from topicterms._io.formats import R, detect_format, read_table
from topicterms._io.in_memory_tables import convert_to_table, is_table
from topicterms._utils.errors import InputTypeError
from topicterms._utils.introspection import (
    convert_to_list,
    format_value,
    is_collection,
    is_library_instance,
    is_nan,
    is_sparse,
)


def parse_corpus(source: Any, context: CorpusContext) -> ParsedCorpus:
    """Parse `source`, which may be a path, a table, a mapping, an array or an iterable."""
    if isinstance(source, DocumentTermMatrix):
        return source
    if isinstance(source, str | os.PathLike):
        if detect_format(resolve_input_path(source)) is R:
            return read_r_corpus(source, context)
        source = read_table(source)
    if is_table(source):
        table = convert_to_table(source)
        columns = [column for column in table.label_columns if not is_index_name(column.name)]
        if len(columns) != 1 or table.numeric_columns.shape[1] or table.unsupported_columns:
            return parse_count_table(table, context)
        source = columns[0]
    if is_library_instance(source, "pyarrow", "Array", "ChunkedArray"):
        source = pl.Series(source)
    if isinstance(source, Mapping):
        if _is_stm_corpus(source):
            return _parse_stm_mapping(source, context)
        return parse_count_mapping(source, context)
    if _is_numeric_array(source):
        if is_library_instance(source, "pandas", "Series"):
            return parse_count_series(source, context)
        return parse_count_array(source, context)
    if isinstance(source, pl.Series):
        return parse_document_column(source, context)
    if not is_collection(source):
        raise InputTypeError(
            context.argument,
            " must be lists of tokens, a document-term matrix, bags of words or term counts; got "
            f"{format_value(source)}",
        )
    return parse_documents(source, context)


def _is_stm_corpus(source: Mapping[Any, Any]) -> bool:
    # A mapping of term counts may also have the keys "documents" and "vocab", with numeric values.
    return "documents" in source and "vocab" in source and not isinstance(source["vocab"], Number)


def _parse_stm_mapping(source: Mapping[Any, Any], context: CorpusContext) -> DocumentTermMatrix:
    documents = source["documents"]
    documents = documents.values() if isinstance(documents, Mapping) else convert_to_list(documents)
    return parse_stm_documents(documents, parse_vocabulary(source["vocab"]), context)


def _is_numeric_array(source: Any) -> bool:
    """Return True if `source` is a numeric vector or matrix, not a sequence of documents."""
    if isinstance(source, pl.Series):
        return source.dtype.is_numeric()
    if is_sparse(source) or getattr(getattr(source, "dtype", None), "kind", "O") in "biufc":
        return True
    if is_library_instance(source, "pandas", "Series"):
        source = source.to_numpy()
    if not isinstance(source, Sequence | np.ndarray) or not is_collection(source):
        return hasattr(source, "__array__") and not is_library_instance(source, "pandas")
    # None and NaN are skipped, because either can represent a missing document.
    non_null_items = (item for item in source if item is not None and not is_nan(item))
    return isinstance(next(non_null_items, None), Number)
