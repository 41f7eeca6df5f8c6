"""Reader for wide tables, which have a column for each term or for each topic."""

from dataclasses import replace

import numpy as np
import polars as pl

from topicterms._core import Terms
from topicterms._data.builders import build_model
from topicterms._data.matrix import compute_row_statistics, convert_to_matrix
from topicterms._data.model_data import ModelData
from topicterms._data.options import COLUMNS_ARGUMENT, COMPLETE_ARGUMENT, ReadOptions
from topicterms._data.vocabulary import (
    NOT_NEEDED,
    ResolvedVocab,
    convert_to_series,
    convert_to_terms,
)
from topicterms._io.column_names import (
    DOCUMENT_NAMES,
    TERM_NAMES,
    TOPIC_NAMES,
    are_file_names,
    are_positional_names,
    is_index_name,
    normalize_column_name,
    parse_positional_name,
)
from topicterms._io.table import Table, convert_ids
from topicterms._io.wide_table import WideTable, check_consecutive_columns, split_labels
from topicterms._readers.tables.validation import are_rows_normalized, validate_table_values
from topicterms._utils.errors import InputValueError, format_keyword
from topicterms._utils.introspection import format_preview

# The advice in the error for a column that could contain either ids or a term's values.
_ID_COLUMN_ADVICE = (
    "rename it to 'topic_id' if it labels the rows. If it is a term, use ",
    COMPLETE_ARGUMENT,
)


def read_model(table: Table, options: ReadOptions) -> ModelData:
    """Read `table` as topics × terms or terms × topics, depending on its labels."""
    vocab = options.vocab if isinstance(options.vocab, Terms) else None
    header = (
        Terms.from_range(table.numeric_columns.shape[1])
        if table.numeric_names is None
        else table.numeric_names
    )
    wide_table = split_labels(table, header, vocab, None if options.complete else _ID_COLUMN_ADVICE)
    labels = wide_table.get_row_labels()
    if not wide_table.values.size:
        raise ValueError("the table has no numeric column; expected one for each term or topic")
    row_names = _validate_row_labels(table, labels)
    if _has_terms_in_rows(wide_table, row_names, vocab):
        if not options.complete:
            _check_columns_are_topics(wide_table)
        topic_ids = convert_ids(convert_to_series(wide_table.column_names))
        model = build_model(wide_table.values.T, row_names, topic_ids=topic_ids)
    else:
        _check_rows_are_topics(wide_table, options)
        terms = _resolve_column_terms(wide_table, table.numeric_names is not None, options.vocab)
        model = build_model(wide_table.values, terms, topic_ids=convert_ids(labels))
    statistics = compute_row_statistics(model.beta)
    # A pivot operation writes NaN for each missing pair of topic and term.
    has_missing_pairs = bool(np.isnan(statistics.sums).any())
    if has_missing_pairs:
        values = np.asarray(model.beta)
        fill_value = -np.inf if (values < 0).any() else 0
        beta = convert_to_matrix(np.where(np.isnan(values), fill_value, values))
        model = replace(model, beta=beta)
        statistics = compute_row_statistics(model.beta)
    if not options.complete:
        validate_table_values(
            model, statistics, has_missing_pairs, column_names=wide_table.column_names
        )
    return model


def _validate_row_labels(table: Table, labels: pl.Series) -> Terms:
    """Return `labels` as strings. The column may be free text, such as remarks, and not ids."""
    column_name = normalize_column_name(labels.name)
    is_key_column = column_name in TOPIC_NAMES + TERM_NAMES or is_index_name(labels.name)
    drop_advice = "" if is_key_column else f"if {labels.name!r} does not label the rows, drop it; "
    if labels.null_count():
        location = table.format_location(labels.is_null().arg_true()[0])
        raise ValueError(
            f"{location} has no label in column {labels.name!r}: {drop_advice}"
            f"{'otherwise ' if drop_advice else ''}fill it in"
        )
    row_names = convert_to_terms(labels.cast(pl.String))
    if column_name not in TOPIC_NAMES and (row_index := row_names.find_duplicate()) is not None:
        raise InputValueError(
            f"column {labels.name!r} has several rows for {row_names[row_index]!r}: {drop_advice}"
            "if it is a long table, use ",
            COLUMNS_ARGUMENT,
        )
    return row_names


def make_document_topic_error(reason: str) -> ValueError:
    return ValueError(
        f"the table looks like documents × topics ({reason}): pass the topics × terms table, which "
        "is often named beta or phi. If its rows are topics, name their column 'topic'"
    )


def _has_terms_in_rows(table: WideTable, row_names: Terms, vocab: Terms | None) -> bool:
    """Return True if `table` is terms × topics. Raise an error if its orientation is ambiguous."""
    header = table.column_names
    if table.has_label_named(TERM_NAMES + TOPIC_NAMES):
        return table.has_label_named(TERM_NAMES)
    if table.has_label_named(DOCUMENT_NAMES) or are_file_names(row_names):
        raise make_document_topic_error(f"its rows are {format_preview(row_names)}")
    if vocab is not None and len(header) != len(row_names):
        return row_names == vocab
    if are_positional_names(row_names) or len(row_names) <= len(header):
        return False
    if are_positional_names(header):
        return True
    if are_rows_normalized(table.values.T) and not are_rows_normalized(table.values):
        return True
    raise ValueError(
        f"the table's rows ({format_preview(row_names)}) outnumber its columns, and could be "
        "topics or terms: name their column 'topic' or 'term'"
    )


def _check_rows_are_topics(table: WideTable, options: ReadOptions) -> None:
    """Reject a `table` whose column names or shape indicate a documents × topics matrix."""
    row_count, column_count = table.values.shape
    has_topic_columns = all(
        normalize_column_name(name).startswith(("topic", "t_")) for name in table.column_names
    )
    if has_topic_columns and are_positional_names(table.column_names):
        raise make_document_topic_error(f"its columns are {format_preview(table.column_names)}")
    is_orientation_explicit = (
        options.complete or options.vocab is not None or table.has_label_named(TOPIC_NAMES)
    )
    if row_count > column_count and not is_orientation_explicit:
        raise InputValueError(
            f"the table looks like documents × topics, with {row_count:,} rows and only "
            f"{column_count:,} columns: pass the topics × terms table or, if its rows are topics, "
            "use ",
            COMPLETE_ARGUMENT,
        )


def _resolve_column_terms(
    table: WideTable, has_header: bool, vocab: ResolvedVocab
) -> ResolvedVocab:
    """Return the column names of `table`, or `vocab` if those names are only positions."""
    header = table.column_names
    if not are_positional_names(header) or (isinstance(vocab, Terms) and header == vocab):
        return header
    if vocab is None:
        if has_header:
            reason = f"the table's columns ({format_preview(header)}) are numbers, not terms"
        else:
            reason = "the table has only numeric values, with no header"
        raise InputValueError(
            f"{reason}: pass ", format_keyword("vocab"), ", with the term of each column"
        )
    if vocab is not NOT_NEEDED and has_header:
        check_consecutive_columns(header)
    return vocab


def _check_columns_are_topics(table: WideTable) -> None:
    """Reject an unnumbered column if at least half of the columns of `table` are numbered."""
    unnumbered_names = [name for name in table.column_names if parse_positional_name(name) is None]
    if unnumbered_names and 2 * len(unnumbered_names) <= len(table.column_names):
        raise InputValueError(
            f"the column {unnumbered_names[0]!r} is not numbered, as the other topics are: drop it "
            "or, if it is a topic, use ",
            COMPLETE_ARGUMENT,
        )
