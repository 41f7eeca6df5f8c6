"""Reconciles the data types that a column of classes or groups has in different batches."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import polars as pl

from topicterms._core import UNQUOTED_NA
from topicterms._io.table import INT64_RANGE, parse_integer
from topicterms._utils.introspection import format_preview


class KeyType:
    """The data type of one key column, which is final only after the last batch.

    An untyped batch contains strings from a source that stores no data types, such as a CSV file.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        # These are the distinct data types of the typed batches.
        self._dtypes: list[pl.DataType] = []
        self._has_untyped_batch = False

    def add_batch(self, column: pl.Series, is_untyped: bool) -> None:
        """Record the type of `column`. Raise a `TypeError` if it conflicts with earlier batches."""
        if column.null_count() == len(column) and (is_untyped or column.dtype == pl.Null):
            return
        if is_untyped:
            self._has_untyped_batch = True
        elif column.dtype not in self._dtypes:
            if self._dtypes and not _are_compatible(self._dtypes[0], column.dtype):
                raise self._make_conflict_error(self._dtypes[0], column.dtype)
            self._dtypes.append(column.dtype)
        for dtype in self._dtypes if self._has_untyped_batch else ():
            if dtype != pl.String and not dtype.is_integer():
                raise self._make_conflict_error(dtype, "text")

    def cast_for_join(self, column: pl.Series) -> pl.Series:
        """Cast `column` so that it can be concatenated with every batch so far."""
        if self._has_untyped_batch or self._is_enum():
            return column.cast(pl.String)
        return column.cast(self._dtypes[0]) if self._dtypes and column.is_null().all() else column

    def cast_final(self, column: pl.Series) -> pl.Series:
        """Cast the values of all batches, as returned by `cast_for_join`, to the final type."""
        if self._is_enum():
            return column.cast(self._merge_enums())
        if not self._has_untyped_batch:
            return column
        if pl.String not in self._dtypes and (integers := self._parse_integers(column)) is not None:
            return integers
        return column.replace(UNQUOTED_NA, "NA")

    def _parse_integers(self, column: pl.Series) -> pl.Series | None:
        """Return `column` as integers with R's `NA` as null, or None if any string is not one."""
        strings = column.replace(UNQUOTED_NA, None).drop_nulls().unique(maintain_order=True)
        integers = []
        for string in strings:
            if (integer := parse_integer(string)) is None:
                if self._dtypes:
                    raise self._make_conflict_error(self._dtypes[0], f"the text {string!r}")
                return None
            integers.append(integer)
        # "1" and "1.0" are distinct keys, unless a typed batch shows that the column is numeric.
        if not self._dtypes and (not integers or len(set(integers)) < len(integers)):
            return None
        dtype = _choose_integer_type(min(integers, default=0), max(integers, default=0))
        return column.replace_strict(strings, pl.Series(integers, dtype=dtype), default=None)

    def _is_enum(self) -> bool:
        return bool(self._dtypes) and isinstance(self._dtypes[0], pl.Enum)

    def _merge_enums(self) -> pl.Enum:
        """Return an Enum of all categories, in an order that agrees with every batch's."""
        category_lists = [
            dtype.categories.to_list() for dtype in self._dtypes if isinstance(dtype, pl.Enum)
        ]
        sorter = TopologicalSorter[str](
            {category: () for categories in category_lists for category in categories}
        )
        for categories in category_lists:
            for predecessor, successor in pairwise(categories):
                sorter.add(successor, predecessor)
        try:
            return pl.Enum(list(sorter.static_order()))
        except CycleError as error:
            raise TypeError(
                f"column {self.name!r} has conflicting orders for the categories "
                f"{format_preview(error.args[1][1:])} in different tables; cast it to one Enum type"
            ) from None

    def _make_conflict_error(self, first: object, second: object) -> TypeError:
        return TypeError(
            f"column {self.name!r} contains {first} in one table and {second} in another; cast it "
            "to one type"
        )


def _are_compatible(first: pl.DataType, second: pl.DataType) -> bool:
    are_enums = isinstance(first, pl.Enum) and isinstance(second, pl.Enum)
    return are_enums or (first.is_numeric() and second.is_numeric())


def _choose_integer_type(minimum: int, maximum: int) -> type[pl.DataType]:
    if minimum in INT64_RANGE and maximum in INT64_RANGE:
        return pl.Int64
    return pl.UInt64 if minimum >= 0 and maximum < 2**64 else pl.Int128
