"""Separates the label columns of a wide table from its value columns.

Non-numeric columns are always labels. An integer column at either end of the table becomes a label
column if its name cannot be a term, or if its name and its values both identify the rows. A column
that could contain either ids or a term's counts is ambiguous, and is rejected.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.matrix import are_integers
from topicterms._data.options import COLUMNS_ARGUMENT
from topicterms._io.column_names import (
    DOCUMENT_NAMES,
    TERM_NAMES,
    TOPIC_NAMES,
    is_index_name,
    normalize_column_name,
    parse_positional_name,
)
from topicterms._io.header_detection import is_number
from topicterms._io.table import Table, convert_ids
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview

# These column names do not occur as terms in a vocabulary.
_LABEL_NAMES = (*TOPIC_NAMES[1:-1], "level_0", "doc_id", "document_id", "term_id", "word_id")
# These column names can also be terms.
_AMBIGUOUS_ID_NAMES = ("id", "topic", "topics", "doc", "document")
_AMBIGUOUS_GROUP_NAMES = ("cluster", "class", "group", "label", "target")


class WideTable(NamedTuple):
    """A matrix with named columns and labelled rows.

    Attributes:
        label_columns: The columns that identify the rows, in order of precedence.
        column_names: The names of the columns of `values`.
    """

    label_columns: list[pl.Series]
    column_names: Terms
    values: NDArray[Any]

    def has_label_named(self, names: tuple[str, ...]) -> bool:
        return any(normalize_column_name(column.name) in names for column in self.label_columns)

    def get_row_labels(self) -> pl.Series:
        """Return the first label column, or the row indices if there is none."""
        if self.label_columns:
            return self.label_columns[0]
        return pl.Series("", np.arange(len(self.values)))

    def has_labels(self) -> bool:
        """Return True if a label column contains more than automatically generated row numbers."""
        return not all(map(_are_row_numbers, self.label_columns))


def split_labels(
    table: Table, header: Terms, vocab: Terms | None, advice: Sequence[str | Argument] | None
) -> WideTable:
    """Partition the columns of `table` into labels and values.

    Args:
        header: The names of the numeric columns of `table`.
        vocab: If `header` has exactly these terms, all numeric columns are values.
        advice: The end of the error message for a column that could contain ids or values. If it is
            None, such a column is read as values.
    """
    _check_label_columns(table)
    wide_table = WideTable(list(table.label_columns), header, table.to_array())
    matches_vocab = (
        vocab is not None and len(vocab) == len(header) and (vocab.find(header) < len(vocab)).all()
    )
    if not matches_vocab:
        while len(wide_table.column_names) > 1 and _is_label_column(wide_table, 0):
            wide_table = _move_to_labels(wide_table, 0)
        if len(wide_table.column_names) > 1 and _is_label_column(wide_table, -1):
            wide_table = _move_to_labels(wide_table, -1)
        if advice is not None and len(wide_table.column_names) > 1:
            _reject_ambiguous_columns(wide_table, advice)
    names = wide_table.column_names
    if (unnamed_index := names.find_index("")) is not None:
        raise _make_unnamed_column_error(wide_table.values[:, unnamed_index].tolist())
    if (duplicate_index := names.find_duplicate()) is not None:
        raise ValueError(
            f"the table has two columns named {names[duplicate_index]!r}; rename or merge them"
        )
    label_columns = sorted(
        wide_table.label_columns,
        key=lambda column: (_are_row_numbers(column), is_index_name(column.name)),
    )
    return wide_table._replace(label_columns=label_columns)


def _reject_ambiguous_columns(table: WideTable, advice: Sequence[str | Argument]) -> None:
    for column_index in (0, -1):
        if _may_contain_ids(table, column_index):
            preview = format_preview(map(int, table.values[:6, column_index]))
            raise InputValueError(
                f"column {table.column_names[column_index]!r} appears to contain ids ({preview}); "
                "expected values. Drop it, or ",
                *advice,
            )


def _are_row_numbers(column: pl.Series) -> bool:
    is_unnamed = is_index_name(column.name) or column.name in ("index", "level_0")
    return is_unnamed and convert_ids(column.head(1000)).dtype == pl.Int64


def _is_label_column(table: WideTable, column_index: int) -> bool:
    """Return True if the numeric column at `column_index` unambiguously contains row ids."""
    name = normalize_column_name(table.column_names[column_index])
    values = table.values[:, column_index]
    if not are_integers(values) or np.abs(values).max() > 2**53:
        return False
    if name in _LABEL_NAMES or (name == "topic" and column_index == 0 and not table.has_labels()):
        return True
    # Otherwise "index" and "topic" are terms, unless their values are consecutive ids.
    has_id_name = (name == "index" and column_index == 0) or (
        name == "topic" and not table.has_label_named(TOPIC_NAMES)
    )
    return has_id_name and len(values) > 1 and _are_consecutive_ids(values)


def _may_contain_ids(table: WideTable, column_index: int) -> bool:
    """Return True if the name or the values of the column at `column_index` suggest ids."""
    original_name = table.column_names[column_index]
    name = normalize_column_name(original_name)
    values = table.values[:, column_index]
    if not are_integers(values) or not values.any() or parse_positional_name(name) is not None:
        return False
    has_id_suffix = name.endswith("_id") or re.search("[a-z]I[dD]$", original_name)
    if has_id_suffix or (name in _AMBIGUOUS_GROUP_NAMES and values.max() <= len(values)):
        return True
    if len(values) > 2 and _are_consecutive_ids(values):
        return True
    if table.has_labels():
        return False
    is_increasing = len(values) > 1 and bool((values[1:] > values[:-1]).all())
    return name in _AMBIGUOUS_ID_NAMES or (
        column_index == 0 and (is_increasing or name in _AMBIGUOUS_GROUP_NAMES)
    )


def _are_consecutive_ids(values: NDArray[Any]) -> bool:
    """Return True if `values` increase by 1 from −1, 0 or 1, like row numbers and topic ids."""
    return bool(abs(values[0]) <= 1 and (np.diff(values) == 1).all())


def _move_to_labels(table: WideTable, column_index: int) -> WideTable:
    """Return `table` with the value column at `column_index`, 0 or -1, as a label column."""
    names = table.column_names
    ids = pl.Series(names[column_index], table.values[:, column_index].astype(np.int64))
    remaining_columns = slice(1, None) if column_index == 0 else slice(-1)
    remaining_names = names.take(np.arange(len(names), dtype=np.uint32)[remaining_columns])
    return WideTable(
        [*table.label_columns, ids], remaining_names, table.values[:, remaining_columns]
    )


def check_consecutive_columns(header: Terms) -> None:
    """Require the numbers in `header` to be consecutive, so that they can index a vocabulary."""
    if (np.diff(np.array([parse_positional_name(name) for name in header.tolist()])) != 1).any():
        raise ValueError(
            "numbered columns must be consecutive and in order to match the vocabulary; got "
            f"{format_preview(header)}. Name each column after its term"
        )


def _check_label_columns(table: Table) -> None:
    """Reject a label column with nested or numeric values, and more than one label column."""
    key_names = TERM_NAMES + TOPIC_NAMES
    for column in table.label_columns:
        if column.dtype.is_nested():
            raise TypeError(
                f"column {column.name!r} has the nested dtype {column.dtype}; expected scalars. "
                "Pass a number for every term"
            )
        if is_index_name(column.name):
            values = column.head(1000).cast(pl.String).drop_nulls().to_list()
            if all(map(is_number, values)) and any(
                re.search("[.,]0*[1-9]|e-", value) for value in values
            ):
                raise _make_unnamed_column_error(values)
        elif normalize_column_name(column.name) not in key_names + DOCUMENT_NAMES:
            table.reject_malformed_numbers(column)
    label_names = [column.name for column in table.label_columns if not _are_row_numbers(column)]
    if any(normalize_column_name(name) in key_names for name in label_names):
        label_names = [name for name in label_names if not is_index_name(name)]
    if len(label_names) > 1:
        extra_name = next(
            (name for name in label_names[::-1] if normalize_column_name(name) not in key_names),
            label_names[-1],
        )
        raise InputValueError(
            f"the table has several label columns ({format_preview(label_names)}); expected one. "
            f"Drop {extra_name!r} or, for a model in long format, use ",
            COLUMNS_ARGUMENT,
        )


def _make_unnamed_column_error(values: Sequence[object]) -> ValueError:
    return InputValueError(
        f"an unnamed column contains values ({format_preview(values)}); expected row labels. Name "
        "the column or, if its term is the empty string, pass the matrix with ",
        format_keyword("vocab"),
    )
