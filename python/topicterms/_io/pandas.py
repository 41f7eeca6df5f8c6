"""Converts pandas objects to polars. Unlike `pl.from_pandas`, it does not require pyarrow."""

from typing import Any

import numpy as np
import polars as pl

from topicterms._core import Terms
from topicterms._data.vocabulary import convert_to_terms
from topicterms._io.column_names import is_index_name
from topicterms._io.table import Table, convert_polars_frame

# With more columns than this, converting them individually takes longer than the ranking.
_BULK_CONVERSION_THRESHOLD = 64


def convert_pandas_frame(frame: Any) -> Table:
    names = _convert_column_names(frame.columns)
    index_columns = _convert_index(frame.index)
    frame = frame.infer_objects()
    if len(names) > _BULK_CONVERSION_THRESHOLD:
        label_columns = [
            convert_pandas_column(str(name), column)
            for name, column in frame.select_dtypes(exclude="number").items()
        ]
        if not any(column.dtype.is_numeric() for column in label_columns):
            numeric_frame = frame.select_dtypes("number") if label_columns else frame
            if is_index_name(str(next(iter(numeric_frame.columns[:1]), None))):
                label_columns.append(convert_pandas_column("", numeric_frame.iloc[:, 0]))
                numeric_frame = numeric_frame.iloc[:, 1:]
            values = numeric_frame.to_numpy()
            # Nullable and sparse columns produce an object array.
            if values.dtype == object:
                values = numeric_frame.to_numpy(np.float64, na_value=np.nan)
            numeric_names = _convert_column_names(numeric_frame.columns) if label_columns else names
            return Table(index_columns + label_columns, numeric_names, values)
    if (duplicate_index := names.find_duplicate()) is not None:
        raise ValueError(
            f"the table has two columns named {names[duplicate_index]!r}; rename or merge them"
        )
    # A dict preserves the column name "", which polars would replace if it were given a list.
    columns = {
        name: convert_pandas_column(name, column)
        for name, (_, column) in zip(names.tolist(), frame.items(), strict=True)
    }
    # After `set_index(drop=False)`, an index level duplicates a column.
    index_columns = [
        level
        for level in index_columns
        if level.name not in columns or not level.equals(columns[level.name])
    ]
    return convert_polars_frame(pl.DataFrame(columns), index_columns)


def _convert_column_names(columns: Any) -> Terms:
    # `unstack` adds a constant outer level with the name of the value column.
    while columns.nlevels > 1 and columns.get_level_values(0).nunique() == 1:
        columns = columns.droplevel(0)
    if columns.nlevels > 1:
        raise ValueError(
            f"the table has {columns.nlevels} levels of column names; expected 1. Select the "
            "columns of one model"
        )
    if columns.inferred_type == "string" and not columns.hasnans:
        return convert_to_terms(columns)
    return convert_to_terms(list(map(str, columns)))


def _convert_index(index: Any) -> list[pl.Series]:
    """Return a column for each level of `index`. The default index carries no labels."""
    if index.nlevels == 1 and index.name is None and _is_zero_based_range(index):
        return []
    levels = map(index.get_level_values, range(index.nlevels))
    return [
        convert_pandas_column("" if level.name is None else str(level.name), level)
        for level in levels
    ]


def convert_pandas_column(name: str, column: Any) -> pl.Series:
    """Convert `column`, a pandas Series, Index or array, to a polars Series called `name`."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return pl.Series(name, column.to_numpy())
    if getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(name, getattr(column, "array", column).__arrow_array__())
    if column.dtype.name.startswith(("category", "period", "interval")):
        codes, distinct_values = column.factorize()
        values = [_convert_scalar(value) for value in distinct_values]
        # The modulo maps -1, the code of a missing value, to the appended None.
        return pl.Series(name, [*values, None], strict=False)[pl.Series(codes % (len(values) + 1))]
    values = column.to_numpy(object, na_value=None).tolist()
    # `read_parquet` returns lists as arrays, and polars panics if one of them is empty or null.
    if np.ndarray in set(map(type, values)):
        values = [value.tolist() if isinstance(value, np.ndarray) else value for value in values]
    return pl.Series(name, values, strict=False)


def get_sort_keys(column: Any) -> pl.Series | None:
    """Return sort keys for `column` if conversion to strings loses its order, or else None."""
    values = getattr(column, "array", column)
    if getattr(column.dtype, "ordered", False):
        return pl.Series(values.codes, dtype=pl.Int64)
    if getattr(getattr(column.dtype, "pyarrow_dtype", None), "ordered", False):
        return pl.Series(values.__arrow_array__().combine_chunks().indices).cast(pl.Int64)
    if column.dtype.name.startswith("period"):
        return pl.Series(values.asi8)
    if column.dtype.name.startswith("interval"):
        return pl.Series(np.asarray(values.mid.values).astype(np.float64))
    return None


def _convert_scalar(value: object) -> object:
    """Convert a `Period` or an `Interval` to a string, because polars has no such dtypes."""
    return str(value) if type(value).__name__ in ("Period", "Interval") else value


def _is_zero_based_range(index: Any) -> bool:
    if type(index).__name__ == "RangeIndex":
        return range(index.start, index.stop, index.step) == range(len(index))
    return index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
