"""Defines `Table`, the common representation of tables from all libraries and file formats."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._io.column_matching import match_columns
from topicterms._io.column_names import (
    MAX_LONG_TABLE_COLUMNS,
    TERM_NAMES,
    find_column,
    find_term_column,
    is_index_name,
)
from topicterms._io.header_detection import is_number
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.fork_safety import is_fork_safe
from topicterms._utils.introspection import format_preview

_INTEGER_PATTERN = re.compile(r"\s*(-?(0|[1-9][0-9]{0,19}))(\.0)?\s*")
INT64_RANGE = range(-(2**63), 2**63)


class Table(NamedTuple):
    """A table's columns, partitioned by type, since there may be 100,000 numeric columns.

    Attributes:
        label_columns: The row names and all non-numeric columns.
        numeric_names: The names of `numeric_columns`, or None for a file without a header.
        numeric_columns: The values of the numeric columns.
        line_numbers: The line number of each row, for a text file.
        unsupported_columns: The R type of each column that cannot be read, by column name.
            Accessing such a column raises a `ValueError`.
    """

    label_columns: list[pl.Series]
    numeric_names: Terms | None
    numeric_columns: pl.DataFrame | NDArray[Any]
    line_numbers: Sequence[int] | None = None
    unsupported_columns: Mapping[str, str] = {}

    @property
    def height(self) -> int:
        return len(self.label_columns[0] if self.label_columns else self.numeric_columns)

    def list_names(self) -> list[str]:
        """Return the names of the label, numeric and unsupported columns, in that order."""
        label_names = [column.name for column in self.label_columns]
        numeric_names = self.numeric_names.tolist() if self.numeric_names else []
        return label_names + numeric_names + list(self.unsupported_columns)

    def resolve_name(self, name: str, argument: Argument) -> str:
        """Return the name of the one column that matches `name`, the value of `argument`."""
        matches = set(match_columns(self.list_names(), name))
        if len(matches) != 1:
            raise InputValueError(
                argument,
                f" must name exactly one column of the table; got {name!r}. Use one of "
                f"{format_preview(self.list_names(), 12)}",
            )
        return matches.pop()

    def reject_malformed_numbers(self, column: pl.Series) -> None:
        """Raise an error if `column` has strings of which most, but not all, are numbers.

        One malformed number gives a numeric column the String dtype, and such a column must not be
        interpreted as labels.
        """
        if column.dtype == pl.String:
            values = column.head(1000).drop_nulls().to_list()
            number_count = sum(is_number(value.removesuffix("%")) for value in values)
            if 2 * number_count >= len(values) and number_count and not all(map(is_number, values)):
                raise self.make_non_numeric_error(column)

    def _check_column_supported(self, name: str) -> None:
        if name in self.unsupported_columns:
            raise ValueError(
                f"column {name!r} has the unsupported R type {self.unsupported_columns[name]!r}; "
                "drop it, or convert it with as.character() or as.numeric()"
            )

    def get_column(self, name: str) -> pl.Series:
        self._check_column_supported(name)
        # A negative index refers to `label_columns`, which precede the numeric columns.
        index = self.list_names().index(name) - len(self.label_columns)
        if index < 0:
            return self.label_columns[index]
        if isinstance(self.numeric_columns, pl.DataFrame):
            return self.numeric_columns.to_series(index).alias(name)
        return pl.Series(name, self.numeric_columns[:, index], nan_to_null=True)

    def to_array(self) -> NDArray[Any]:
        """Return the numeric columns as a matrix. Raise an error if any column is unsupported."""
        for name in self.unsupported_columns:
            self._check_column_supported(name)
        if not isinstance(self.numeric_columns, pl.DataFrame):
            return self.numeric_columns
        if self.numeric_columns.width and not is_fork_safe():
            return np.column_stack([column.to_numpy() for column in self.numeric_columns])
        return self.numeric_columns.to_numpy()

    def find_term_column(self) -> pl.Series | None:
        """Return the column that contains terms, or None if the table has none."""
        label_names = [column.name for column in self.label_columns]
        name = find_column([*label_names, *self.unsupported_columns], TERM_NAMES)
        if (
            name is None
            and self.numeric_names
            and len(self.numeric_names) <= MAX_LONG_TABLE_COLUMNS
        ):
            name = find_term_column(self.list_names())
        if name is None or self.get_column(name).dtype.is_float():
            return None
        return self.get_column(name)

    def format_location(self, row_index: int) -> str:
        """Return the 1-based row number or line number of `row_index`, for an error message."""
        if self.line_numbers is None:
            return f"row {row_index + 1:,}"
        return f"line {self.line_numbers[row_index]:,}"

    def get_numeric_values(self, name: str) -> NDArray[Any]:
        """Return the column `name` as floats, with NaN for missing values."""
        column = self.get_column(name)
        if not column.dtype.is_numeric():
            raise self.make_non_numeric_error(column)
        return (column if column.dtype == pl.Float32 else column.cast(pl.Float64)).to_numpy()

    def make_non_numeric_error(self, column: pl.Series) -> ValueError | TypeError:
        """Return an error that names the first non-numeric value of `column`, or else its dtype."""
        if column.dtype == pl.String:
            for row_index, value in enumerate(column):
                if value is not None and not is_number(value):
                    return ValueError(
                        f"{self.format_location(row_index)}: {value!r} in column {column.name!r} "
                        "is not a valid number; correct the value"
                    )
        return TypeError(
            f"column {column.name!r} has dtype {column.dtype}; expected numbers. Cast it to a "
            "numeric dtype"
        )


def convert_polars_frame(frame: pl.DataFrame, index_columns: Sequence[pl.Series] = ()) -> Table:
    """Convert `frame` to a `Table` whose first label columns are `index_columns`.

    Columns are selected by index, because polars interprets names such as "^x$" or "*" as patterns.
    """
    names = frame.columns
    # Listing all dtypes is as slow as copying the values, so only the columns whose first value is
    # not an int or a float are inspected.
    first_row = frame.row(0) if frame.height else [None] * frame.width
    other_types = set(map(type, first_row)) - {float, int}
    dtypes = {}
    if other_types:
        dtypes = {
            index: frame.to_series(index).dtype
            for index, value in enumerate(first_row)
            if type(value) in other_types
        }
    label_indices = {index for index, dtype in dtypes.items() if not dtype.is_numeric()}
    outer_indices = {*range(len(names))[:2], *range(len(names))[-2:]}
    label_indices |= {
        index
        for index in outer_indices
        if is_index_name(names[index]) and (names[index] or index == 0)
    }
    label_columns = []
    numeric_columns = frame.clone() if label_indices else frame
    for index in sorted(label_indices, reverse=True):
        label_columns.append(numeric_columns.drop_in_place(names.pop(index)))
    if any(dtype.is_decimal() for dtype in dtypes.values()):
        numeric_columns = pl.DataFrame(list(map(_cast_decimal_to_float, numeric_columns)))
    return Table([*index_columns, *reversed(label_columns)], Terms(names), numeric_columns)


def _cast_decimal_to_float(column: pl.Series) -> pl.Series:
    return column.cast(pl.Float64) if column.dtype.is_decimal() else column


def parse_numbers(strings: pl.Series) -> pl.Series:
    """Parse `strings` as floats with a decimal point or comma. Invalid values become null."""
    numbers = _cast_strings_to_float(strings)
    unparsed_indices = numbers.is_null().arg_true()
    normalized = strings[unparsed_indices].str.strip_chars().str.replace("−", "-", literal=True)
    return numbers.scatter(unparsed_indices, _cast_strings_to_float(normalized))


def _cast_strings_to_float(strings: pl.Series) -> pl.Series:
    """Cast `strings` in a single query, which polars runs in parallel."""
    expression = pl.col("text").str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    return strings.to_frame("text").select(expression).to_series().alias(strings.name)


def parse_integer(text: str) -> int | None:
    """Parse an integer of up to 20 digits with no leading zero. pandas may have appended `.0`."""
    match = _INTEGER_PATTERN.fullmatch(text)
    return int(match[1]) if match else None


def convert_ids(labels: pl.Series) -> pl.Series:
    """Return `labels` as Int64 if all are integers in its range, or else as String."""
    if labels.dtype.is_integer():
        ids = labels.cast(pl.Int64, strict=False)
        if ids.null_count() == labels.null_count():
            return ids
    strings = labels.cast(pl.String)
    first_label = next((label for label in strings if label is not None), "")
    if parse_integer(first_label) is None:
        return strings
    non_null_strings = strings.fill_null(first_label) if strings.null_count() else strings
    distinct_labels, codes = Terms.encode_arrow(non_null_strings)
    integers = list(map(parse_integer, distinct_labels.tolist()))
    if not all(integer is not None and integer in INT64_RANGE for integer in integers):
        return strings
    ids = pl.Series(labels.name, np.array(integers, np.int64)[codes])
    return ids.scatter(strings.is_null().arg_true(), None) if strings.null_count() else ids
