"""Parses counts from a vector, a mapping, a document-term matrix, or a long or wide table."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._corpus.forms import (
    CorpusContext,
    LongTable,
    build_document_term_matrix,
    check_integer_counts,
    compute_offsets,
)
from topicterms._data.counts import validate_counts
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.groups import find_groups
from topicterms._data.matrix import convert_to_real_array
from topicterms._data.term_counts import TermCounts
from topicterms._data.vocabulary import convert_to_terms
from topicterms._io.aggregates import detect_aggregate
from topicterms._io.column_names import (
    COUNT_NAMES,
    DOCUMENT_NAMES,
    MAX_LONG_TABLE_COLUMNS,
    are_file_names,
    are_positional_names,
    find_column,
    is_index_name,
    normalize_column_name,
)
from topicterms._io.table import Table
from topicterms._io.wide_table import WideTable, check_consecutive_columns, split_labels
from topicterms._utils.errors import InputTypeError, InputValueError, format_keyword
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import format_preview, is_sparse

# A dense matrix is converted to CSR in chunks of about this many values.
_VALUES_PER_CHUNK = 1 << 22
# The end of the error message for a numeric column that may contain document ids.
_ID_COLUMN_HINT = (
    "rename it to 'doc_id'. If it is a term, add a first column 'doc_id' with the row numbers",
)
_TEXT_COLUMN_NAMES = ("text", "texts", "content", "body")


def parse_count_array(source: Any, context: CorpusContext) -> DocumentTermMatrix | TermCounts:
    """Parse a vector of term counts or a document-term matrix, in vocabulary order."""
    if is_sparse(source) and source.ndim == 2:
        matrix = source.tocsr()
        terms = context.require_vocabulary(source.shape[1])
        return build_document_term_matrix(
            matrix.data, matrix.indices, matrix.indptr, terms, context.argument
        )
    array = convert_to_real_array(
        source.toarray() if is_sparse(source) else source, context.argument.name
    )
    # SciPy returns column sums as an `np.matrix` with one row.
    if isinstance(source, np.matrix) and len(array) == 1:
        array = array[0]
    if array.ndim == 2:
        return _convert_dense_matrix(array, context.require_vocabulary(array.shape[1]), context)
    if context.argument.name == "corpus":
        raise InputTypeError(
            context.argument,
            f" is a numeric array of shape {array.shape}; expected documents or a document-term "
            "matrix. Convert token ids to terms first",
        )
    counts = validate_counts(array)
    # The other dtypes are integers, and `validate_counts` has rejected negative values.
    if array.dtype.kind == "f":
        check_integer_counts(array, context.argument)
    return TermCounts(context.require_vocabulary(len(counts)), counts)


def _convert_dense_matrix(
    matrix: NDArray[Any], terms: Terms, context: CorpusContext
) -> DocumentTermMatrix:
    data, indices, lengths = [], [], []
    for chunk in np.array_split(matrix, matrix.size // _VALUES_PER_CHUNK + 1):
        is_nonzero = chunk != 0
        row_indices, column_indices = np.divmod(np.flatnonzero(is_nonzero), len(terms))
        data.append(chunk[row_indices, column_indices])
        indices.append(column_indices.astype(np.uint32))
        lengths.append(np.bincount(row_indices, minlength=len(chunk)))
    indptr = compute_offsets(np.concatenate(lengths))
    return build_document_term_matrix(
        np.concatenate(data), np.concatenate(indices), indptr, terms, context.argument
    )


def parse_count_mapping(mapping: Mapping[Any, Any], context: CorpusContext) -> TermCounts:
    """Parse a `mapping` from terms to counts. Reject one that appears to map terms to ids."""
    keys_and_values = Terms.from_dict(mapping, True) if isinstance(mapping, dict) else None
    terms, values = keys_and_values or (list(mapping), list(mapping.values()))
    term_counts = parse_named_counts(terms, values, context)
    counts = term_counts.counts
    size = len(counts)
    if size > 2 and counts.max() == size - 1 and len(np.unique(counts)) == size:
        raise InputValueError(
            context.argument,
            f" looks like a vocabulary: its values are the integers 0 to {size - 1}. Pass it as ",
            format_keyword("vocab"),
            ". If the values are counts, pass a table with the columns 'term' and 'count'",
        )
    return term_counts


def parse_count_series(series: Any, context: CorpusContext) -> DocumentTermMatrix | TermCounts:
    """Parse a pandas `series` of counts. Its index contains the terms, unless it is integer."""
    if series.index.dtype.kind not in "iu":
        series = series[series.index.notna()]
        return parse_named_counts(series.index, series.to_numpy(), context)
    if not series.index.is_monotonic_increasing:
        raise InputValueError(
            context.argument,
            " is a Series with an unsorted integer index; index it by term, or pass its "
            ".to_numpy() if it is in vocabulary order",
        )
    return parse_count_array(series.to_numpy(), context)


def parse_count_table(
    table: Table, context: CorpusContext
) -> DocumentTermMatrix | TermCounts | LongTable:
    """Parse a `table` with a row for each term, each (document, term) pair, or each document."""
    numeric_names = table.numeric_names
    if numeric_names is None:
        raise InputValueError(
            context.argument,
            " is a file with no header; add a header with the columns 'term' and 'count'",
        )
    terms = table.find_term_column()
    label_columns = table.label_columns
    has_two_columns = len(label_columns) == len(numeric_names) == 1
    is_named_vector = has_two_columns and is_index_name(label_columns[0].name)
    if terms is None and is_named_vector:
        counts = table.get_numeric_values(numeric_names[0])
        return parse_count_columns(label_columns[0], counts, context)
    if terms is not None and (count_name := find_column(table.list_names(), COUNT_NAMES)):
        if document_name := find_column(table.list_names(), DOCUMENT_NAMES):
            documents = table.get_column(document_name)
            return LongTable(documents, terms, table.get_numeric_values(count_name))
        return parse_count_columns(terms, table.get_numeric_values(count_name), context)
    label_names = [column.name for column in label_columns]
    if terms is None and (text_name := find_column(label_names, _TEXT_COLUMN_NAMES)):
        raise InputValueError(
            context.argument,
            f" is a table with the text column {text_name!r} and other columns; pass only that "
            "column",
        )
    # A narrow table with a string column and a count column is not a document-term matrix. It is
    # a table of term counts whose term column has an unrecognized name.
    has_string_column = any(
        not is_index_name(name) and normalize_column_name(name) not in DOCUMENT_NAMES
        for name in label_names
    )
    is_term_count_table = (
        has_string_column
        and len(numeric_names) <= MAX_LONG_TABLE_COLUMNS
        and find_column(table.list_names(), COUNT_NAMES)
    )
    if terms is not None or is_term_count_table or len(numeric_names) < 2 or not table.height:
        raise InputValueError(
            context.argument,
            f" is a table with the columns {format_preview(table.list_names())}; expected 'term' "
            "and 'count', or a numeric column for each term",
        )
    if are_file_names(numeric_names):
        raise InputValueError(
            context.argument,
            f" has document names as columns ({format_preview(numeric_names)}); expected a column "
            "for each term. Transpose the table",
        )
    wide_table = split_labels(table, numeric_names, context.vocab, _ID_COLUMN_HINT)
    values = wide_table.values
    # A pivot produces NaN for a term that does not occur in a document.
    if values.dtype.kind == "f" and np.isnan(values.min()):
        wide_table = wide_table._replace(values=np.where(np.isnan(values), 0, values))
    header = wide_table.column_names
    if header != context.vocab and are_positional_names(header):
        check_consecutive_columns(header)
        header = context.require_vocabulary(len(header))
    corpus = _convert_dense_matrix(wide_table.values, header, context)
    _check_margins(wide_table, corpus, context)
    return corpus


def _check_margins(table: WideTable, corpus: DocumentTermMatrix, context: CorpusContext) -> None:
    """Raise an error if a row or a column of `table` is the sum of the others."""
    values = table.values
    row_sums = values.sum(axis=1, dtype=np.float64)
    column_sums = corpus.sum_term_counts().counts
    row_index, column_index = int(row_sums.argmax()), int(column_sums.argmax())
    row_label = table.get_row_labels()[row_index]
    term = table.column_names[column_index]
    if detect_aggregate(row_label, values[row_index], column_sums, len(row_sums)) == "sum":
        _reject_total(f"the row {row_label!r}", context)
    if detect_aggregate(term, values[:, column_index], row_sums, len(column_sums)) == "sum":
        _reject_total(f"the column {term!r}", context)


def convert_long_table(table: LongTable, context: CorpusContext) -> DocumentTermMatrix:
    """Return the matrix of `table`, with the documents in order of first appearance."""
    documents, terms, counts = table
    check_fork_safety()
    entries = parse_count_columns(terms, counts, context)
    documents = documents.filter(terms.is_not_null())
    if documents.is_empty():
        raise InputValueError(
            context.argument,
            " is a table with no non-null terms; pass a row for each document and term",
        )
    _, sort_order, offsets = find_groups([documents])
    unique_terms, term_ids = entries.terms.encode()
    row_indices = slice(None) if sort_order is None else sort_order
    return build_document_term_matrix(
        entries.counts[row_indices],
        term_ids[row_indices],
        np.array(offsets),
        unique_terms,
        context.argument,
    )


def parse_count_columns(
    terms: pl.Series, counts: NDArray[Any], context: CorpusContext
) -> TermCounts:
    """Parse the columns `terms` and `counts` of a table. Rows with a null term are dropped."""
    if terms.dtype.is_nested() or terms.dtype == pl.Object:
        raise InputTypeError(
            context.argument, f" has a term column of dtype {terms.dtype}; expected strings"
        )
    if terms.null_count():
        non_null_indices = [index for index, term in enumerate(terms.to_list()) if term is not None]
        counts = counts[non_null_indices]
        terms = terms.drop_nulls()
    term_counts = parse_named_counts(terms.cast(pl.String), counts, context)
    last_term = term_counts.terms[-1] if len(counts) else ""
    is_total = detect_aggregate(
        last_term, term_counts.counts[-1:], term_counts.counts.sum(keepdims=True), len(counts)
    )
    if is_total and (context.vocab is None or context.vocab.find_index(last_term) is not None):
        _reject_total(f"the row {last_term!r}", context)
    return term_counts


def _reject_total(location: str, context: CorpusContext) -> NoReturn:
    raise InputValueError(
        context.argument,
        f" contains a total: {location} is the sum of the others. Drop it or, if it is not a "
        "total, pass the counts as an array",
    )


def parse_named_counts(terms: Any, counts: Any, context: CorpusContext) -> TermCounts:
    """Validate the parallel sequences `terms` and `counts`."""
    terms = convert_to_terms(terms, context.argument.name)
    counts = validate_counts(counts, terms)
    check_integer_counts(counts, context.argument)
    return TermCounts(terms, counts)
