"""Assigns an integer id to each distinct (group, class) key, across batches of documents."""

from collections.abc import Iterable, Set
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._classes.key_types import KeyType
from topicterms._data.matrix import MAX_TOPICS
from topicterms._io.pandas import convert_pandas_column, get_sort_keys
from topicterms._utils.errors import Argument, InputTypeError, InputValueError
from topicterms._utils.introspection import (
    format_value,
    is_collection,
    is_library_instance,
    is_missing,
)

# The id of a document whose class is null.
NO_CLASS = 2**32 - 1
_CLASSES_ARGUMENT = Argument("classes")


class SortedKeys(NamedTuple):
    """The distinct keys in ascending order.

    Attributes:
        columns: The group columns, followed by the class column.
        row_indices: The row of `columns` for each id that `ClassEncoder.encode` returned, or
            `NO_CLASS` if that class is a missing value. Several ids can share a row.
        document_counts: The number of documents for each row of `columns`.
    """

    columns: list[pl.Series]
    row_indices: NDArray[np.uint32]
    document_counts: NDArray[np.int64]

    def find_rows(self, key_ids: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Return the row of `columns` for each of `key_ids`, or `NO_CLASS` if it has none."""
        rows = np.append(self.row_indices, np.uint32(NO_CLASS))
        return rows[key_ids.clip(max=len(self.row_indices))]


def make_no_class_error() -> InputValueError:
    return InputValueError(
        Argument("classes"),
        " is empty or contains only nulls; expected at least one document with a class",
    )


class ClassEncoder:
    """Maps keys to ids. A key is a document's group values, followed by its class.

    Key columns are identified by position, so their names may be empty or duplicated.
    """

    def __init__(self) -> None:
        # The id of a key is its row index in `_unique_keys`.
        self._unique_keys = pl.DataFrame()
        self._document_counts = np.zeros(0, np.int64)
        self._key_types: list[KeyType] = []
        self._sort_keys_by_column: dict[str, pl.DataFrame] = {}
        # These have the names and data types of a batch in which no document has a class.
        self._empty_columns: list[pl.Series] = []

    def encode(
        self, columns: list[Any], untyped_names: Set[str] = frozenset()
    ) -> NDArray[np.uint32]:
        """Return the id of each document's key, or `NO_CLASS` if its class is null.

        `untyped_names` are the String columns whose source stores no data types.
        """
        keys = pl.DataFrame(
            {str(index): convert_key_column(column) for index, column in enumerate(columns)}
        )
        self._record_sort_keys(columns, keys)
        names = [str(getattr(column, "name", "")) for column in columns]
        self._key_types = self._key_types or list(map(KeyType, names))
        batch_keys = keys.drop_nulls(keys.columns[-1]).unique()
        if batch_keys.is_empty():
            self._empty_columns = [
                pl.Series(name, dtype=pl.Null if name in untyped_names else column.dtype)
                for name, column in zip(names, batch_keys, strict=True)
            ]
            return np.full(keys.height, NO_CLASS, np.uint32)
        for key_type, name, column in zip(self._key_types, names, batch_keys, strict=True):
            key_type.add_batch(column, is_untyped=name in untyped_names)
        self._add_keys(batch_keys)
        key_ids = _find_rows(
            self._cast_keys(keys).cast(self._unique_keys.schema), self._unique_keys
        )
        document_counts = np.bincount(
            key_ids[key_ids != NO_CLASS], minlength=self._unique_keys.height
        )
        document_counts[: len(self._document_counts)] += self._document_counts
        self._document_counts = document_counts
        return key_ids

    def _record_sort_keys(self, columns: list[Any], keys: pl.DataFrame) -> None:
        """Record the order of pandas' ordered categoricals and intervals.

        `keys` contains their values as strings, which sort in a different order.
        """
        for column, key_column in zip(columns, keys, strict=True):
            if (
                is_library_instance(column, "pandas")
                and (sort_keys := get_sort_keys(column)) is not None
            ):
                name = key_column.name
                batch_table = pl.DataFrame([key_column, sort_keys.alias("sort_key")])
                previous_table = self._sort_keys_by_column.get(name, batch_table.clear())
                merged_table = pl.concat([previous_table, batch_table])
                self._sort_keys_by_column[name] = merged_table.unique(name)

    def _cast_keys(self, keys: pl.DataFrame) -> pl.DataFrame:
        # Before the first batch, `_unique_keys` has no columns, so the lengths may differ.
        pairs = zip(self._key_types, keys, strict=False)
        return pl.DataFrame([key_type.cast_for_join(column) for key_type, column in pairs])

    def _add_keys(self, batch_keys: pl.DataFrame) -> None:
        frames = map(self._cast_keys, (self._unique_keys, batch_keys))
        keys = pl.concat(frames, how="diagonal_relaxed").unique(maintain_order=True)
        self._unique_keys = keys
        if keys.height > MAX_TOPICS and keys.to_series(-1).n_unique() > MAX_TOPICS:
            raise InputValueError(
                Argument("classes"),
                f" exceeds the limit of {MAX_TOPICS:,} distinct values; pass each document's "
                "class, not its id",
            )

    def is_empty(self) -> bool:
        """Return True if no document so far has a class."""
        return self._unique_keys.is_empty()

    def make_empty_keys(self, default_names: list[str]) -> SortedKeys:
        """Return the keys of an empty encoder. `default_names` apply if it has had no batch."""
        columns = self._empty_columns or [pl.Series(name, dtype=pl.Null) for name in default_names]
        return SortedKeys(columns, np.zeros(0, np.uint32), np.zeros(0, np.int64))

    def sort_keys(self) -> SortedKeys:
        """Cast the keys to their final data types, and sort them."""
        if self.is_empty():
            raise make_no_class_error()
        pairs = zip(self._key_types, self._unique_keys, strict=True)
        typed_keys = pl.DataFrame([key_type.cast_final(column) for key_type, column in pairs])
        unique_keys = typed_keys.drop_nulls(typed_keys.columns[-1]).unique()
        sort_values = unique_keys.with_columns(
            unique_keys.join(sort_keys, name, "left", maintain_order="left")["sort_key"].alias(name)
            for name, sort_keys in self._sort_keys_by_column.items()
        )
        sort_order = sort_values.select(pl.arg_sort_by(typed_keys.columns, nulls_last=True))
        sorted_keys = unique_keys[sort_order.to_series()]
        row_indices = _find_rows(typed_keys, sorted_keys)
        has_class = row_indices != NO_CLASS
        document_counts = np.zeros(sorted_keys.height, np.int64)
        np.add.at(document_counts, row_indices[has_class], self._document_counts[has_class])
        names = [key_type.name for key_type in self._key_types]
        columns = [column.alias(name) for column, name in zip(sorted_keys, names, strict=True)]
        return SortedKeys(columns, row_indices, document_counts)


def _find_rows(keys: pl.DataFrame, unique_keys: pl.DataFrame) -> NDArray[np.uint32]:
    """Return the index in `unique_keys` of each row of `keys`, or `NO_CLASS` if it is absent."""
    joined = keys.join(
        unique_keys.with_row_index(), keys.columns, "left", nulls_equal=True, maintain_order="left"
    )
    return joined["index"].fill_null(NO_CLASS).to_numpy().astype(np.uint32)


def convert_key_column(values: Any, argument: Argument = _CLASSES_ARGUMENT) -> pl.Series:
    """Convert `values`, a column of classes, groups or ids, to a Series with nulls."""
    if (
        not is_collection(values)
        or isinstance(values, set | frozenset | dict | pl.DataFrame)
        or getattr(values, "ndim", 1) != 1
    ):
        raise InputTypeError(
            argument,
            f" must be a column with each document's class; got {format_value(values)}",
        )
    if not hasattr(values, "__len__"):
        # A stream is consumed outside the `try`, so that its exceptions propagate unchanged.
        values = list(values)
    try:
        if is_library_instance(values, "pandas"):
            column = convert_pandas_column("topic", values)
        elif (
            isinstance(values, np.ndarray)
            and values.dtype.kind not in "biuf"
            and values.dtype != "M8[ns]"
        ):
            column = pl.Series(_replace_missing_values(values.tolist()))
        elif isinstance(values, list | tuple):
            column = pl.Series(_replace_missing_values(values))
        else:
            column = pl.Series(values)
    except (TypeError, ValueError, OverflowError, pl.exceptions.PolarsError):
        type_names = {type(value).__name__ for value in values if not is_missing(value)}
        raise InputTypeError(
            argument,
            f" must have one type that polars supports; got {' and '.join(sorted(type_names))}. "
            "Convert the values to one type, such as str",
        ) from None
    if isinstance(column.dtype, pl.List | pl.Array) and argument is _CLASSES_ARGUMENT:
        name = getattr(values, "name", None)
        raise InputTypeError(
            f"column {name!r}" if name else argument,
            f" has dtype {column.dtype}; expected one scalar for each document. To count a "
            "document under each of its values, call explode() on that column of the table",
        )
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise InputTypeError(
            argument,
            f" has dtype {column.dtype}; expected one scalar, such as a string or an integer, for "
            "each document",
        )
    if not column.dtype.is_float():
        return column
    # polars would interpret a column name such as "^x$" as a regular expression.
    return column.alias("").fill_nan(None).alias(column.name)


def _replace_missing_values(values: Iterable[object]) -> list[object]:
    """Return `values` with None in place of NaN and pandas' missing-value markers."""
    return [None if is_missing(value) else value for value in values]
