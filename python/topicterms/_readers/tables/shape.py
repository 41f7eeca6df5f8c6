"""Detects from the column names whether a table is long, is wide, or contains no model."""

import numpy as np
import polars as pl

from topicterms._data.matrix import are_integers
from topicterms._data.model_data import AnyModelData
from topicterms._data.options import COLUMNS_ARGUMENT, ReadOptions
from topicterms._io.column_names import (
    COUNT_NAMES,
    DOCUMENT_NAMES,
    MAX_LONG_TABLE_COLUMNS,
    MELTED_NAMES,
    TOPIC_NAMES,
    VALUE_NAMES,
    LongColumns,
    are_positional_names,
    find_column,
    find_long_columns,
    is_index_name,
    normalize_column_name,
    parse_positional_name,
)
from topicterms._io.table import Table
from topicterms._readers.tables import long, wide
from topicterms._readers.tables.validation import are_rows_normalized
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview


def read_table_model(table: Table, options: ReadOptions) -> AnyModelData:
    """Detect the layout of `table`, and read it with the long or the wide reader."""
    if not table.height:
        raise ValueError(
            "the table is empty; expected a row for each topic, term, or (topic, term) pair"
        )
    if options.columns is not None:
        column_names = (table.resolve_name(name, Argument("columns")) for name in options.columns)
        return long.read_model(table, LongColumns(*column_names), options)
    if table.numeric_names is None and table.label_columns:
        raise _make_missing_header_error(table)
    if (
        table.numeric_columns.shape[1] <= MAX_LONG_TABLE_COLUMNS
        or table.find_term_column() is not None
    ):
        if columns := _detect_melted_columns(table) or _detect_named_columns(table):
            return long.read_model(table, columns, options)
        _check_is_wide(table)
    if options.by is not None:
        raise InputValueError(
            Argument("by"),
            " needs a long table, with the columns 'topic', 'term' and 'beta'; got a wide table",
        )
    return wide.read_model(table, options)


def _detect_melted_columns(table: Table) -> LongColumns | None:
    """Return the columns of a matrix that was melted with default names, or None.

    Those names do not identify the two axes, so the axis with only numbered labels is the topic.
    """
    column_names = [name for name in table.list_names() if not is_index_name(name)]
    for default_names in MELTED_NAMES:
        axis_names = [name for name in column_names if normalize_column_name(name) in default_names]
        if len(column_names) == 3 and len(axis_names) == 2:
            numbered_axes = [
                name
                for name in axis_names
                if are_positional_names(long.list_distinct_names(table.get_column(name)))
            ]
            if len(numbered_axes) != 1:
                raise _make_unknown_columns_error(
                    table, f"either of {format_preview(axis_names)} could be the topic"
                )
            topic_name = numbered_axes[0]
            term_name = axis_names[1 - axis_names.index(topic_name)]
            value_name = next(name for name in column_names if name not in axis_names)
            return LongColumns(topic_name, term_name, value_name)
    return None


def _detect_named_columns(table: Table) -> LongColumns | None:
    """Return the columns of a long table with standard column names, or None.

    A column with a nonstandard name is accepted only if its values are valid for its role.
    """
    columns = find_long_columns(table.list_names())
    if columns is None:
        return None
    topics, terms, values = map(table.get_column, columns)
    term_column = table.find_term_column()
    if terms.dtype.is_numeric() and (term_column is None or term_column.name != columns.term):
        return None
    if normalize_column_name(columns.topic) not in TOPIC_NAMES:
        if topics.dtype.is_float() and not are_integers(topics.drop_nulls().to_numpy()):
            return None
        if len(long.list_distinct_names(topics)) == table.height:
            return None
    if normalize_column_name(columns.value) not in VALUE_NAMES:
        if not values.dtype.is_numeric():
            return None
        if _are_ranks(topics, values):
            raise _make_unknown_columns_error(
                table, f"{columns.value!r} contains the ranks of each topic's terms"
            )
    return columns


def _are_ranks(topics: pl.Series, values: pl.Series) -> bool:
    """Return True if the first topic's `values` are ranks that start at 0 or 1.

    Reading ranks as counts would reverse the order of each topic's terms.
    """
    if topics.null_count() or topics.dtype.is_nested():
        return False
    sorted_values = np.sort(values.to_numpy()[(topics == topics[0]).to_numpy()])
    minimum = sorted_values[0]
    # Each rank equals the minimum plus the number of lower ranks, even with ties.
    are_ranks = np.array_equal(sorted_values, minimum + sorted_values.searchsorted(sorted_values))
    return bool(are_ranks and minimum in (0, 1) and sorted_values[-1] > minimum)


def _check_is_wide(table: Table) -> None:
    """Raise an error that identifies the contents of `table` if it is neither long nor wide."""
    column_names = table.list_names()
    has_terms = table.find_term_column() is not None
    topic_name = find_column(column_names, TOPIC_NAMES)
    value_name = find_column(column_names, VALUE_NAMES)
    message_prefix = f"the table has the columns {format_preview(column_names, 8)}"
    numeric_names = table.numeric_names.tolist() if table.numeric_names else []
    data_names = [
        name
        for name in numeric_names
        if name != topic_name and normalize_column_name(name) != "rank"
    ]
    if table.numeric_names is not None and not data_names and not value_name:
        for label_column in table.label_columns[1:]:
            table.reject_malformed_numbers(label_column)
        raise InputValueError(
            f"{message_prefix}, and contains only word lists: export the full matrix, with a value "
            "for every term of every topic. If it contains texts and their classes, use ",
            Argument("label_classes", after="()"),
        )
    if find_column(column_names, DOCUMENT_NAMES):
        if (
            topic_name
            and not has_terms
            and len(long.list_distinct_names(table.get_column(topic_name))) < table.height
        ):
            raise wide.make_document_topic_error(
                f"it has the columns {format_preview(column_names)}"
            )
        if has_terms and not topic_name:
            raise InputValueError(
                f"{message_prefix}, so it is a corpus, not a model: pass it to class_model() or, "
                "if its documents are the topics, use ",
                COLUMNS_ARGUMENT,
            )
    if (
        has_terms
        and not topic_name
        and len(data_names) == 1
        and parse_positional_name(data_names[0]) is None
    ):
        data_name = normalize_column_name(data_names[0])
        if data_name in COUNT_NAMES and len(table.label_columns) == 1:
            raise InputValueError(
                f"{message_prefix}, so it contains term counts, not a model: pass it as ",
                format_keyword("counts"),
            )
        if data_name.endswith(("id", "index")):
            raise ValueError(
                f"{message_prefix}, so it contains terms and ids, not a model: pass the table that "
                "has a value for every term of every topic"
            )
    is_narrow = sum(not is_index_name(name) for name in column_names) <= 3
    if (has_terms and (topic_name or value_name)) or (topic_name and value_name and is_narrow):
        raise _make_unknown_columns_error(
            table, "a long table needs 'topic', 'term' and 'beta' or 'count'"
        )


def _make_unknown_columns_error(table: Table, reason: str) -> ValueError:
    return InputValueError(
        f"the table has the columns {format_preview(table.list_names(), 8)}, and {reason}: if it "
        "has a row for every term of every topic, name its columns with ",
        COLUMNS_ARGUMENT,
    )


def _make_missing_header_error(table: Table) -> ValueError:
    """Return the error for a headerless `table`, whose text column shows it is not a matrix."""
    values = table.to_array()
    if values.shape[1] > 2 and are_rows_normalized(values[:, 1:]):
        return wide.make_document_topic_error(
            "each row has an index, a name, and proportions that sum to 1"
        )
    return ValueError(
        f"the table has no header: its first row, with {table.label_columns[0][0]!r}, contains "
        "values. Add a header row in which the label column is named 'term' or 'topic'"
    )
