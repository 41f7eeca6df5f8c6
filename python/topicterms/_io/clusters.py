"""Runs a map and a reduce function on the workers of a Dask or a Spark DataFrame.

Neither library is a dependency. Each is imported only after one of its objects has been passed.
"""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib import import_module
from itertools import batched, chain
from typing import Any

import numpy as np
import polars as pl

from topicterms._io.pandas import convert_pandas_column
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import is_library_instance

# The number of partial results that one call of a reducer merges.
_FAN_IN = 8
# The number of Spark tasks that merge the results of all partitions before the final merge.
_SPARK_MERGE_TASKS = 8

type _Mapper[T] = Callable[[Iterable[Any]], T]
type _Reducer[T] = Callable[[list[T]], T]


def is_cluster_frame(value: object) -> bool:
    return any(is_library_instance(value, name, "DataFrame") for name in ("dask", "pyspark"))


def list_cluster_columns(frame: Any) -> list[str]:
    return list(map(str, _convert_frame(frame).columns))


def map_reduce[T](frame: Any, names: list[str], mapper: _Mapper[T], reducer: _Reducer[T]) -> T:
    """Apply `mapper` to the tables of each non-empty partition, and merge with `reducer`.

    Only the columns `names` are read, and only the final result is sent to the driver. If `frame`
    has no rows, the result is that of `mapper` for a table with its data types and no values.
    `mapper` must ignore a row in which every value is null.
    """
    check_fork_safety()
    run = _run_on_dask if is_library_instance(frame, "dask") else _run_on_spark
    return run(_convert_frame(frame), names, mapper, reducer)


def _convert_frame(frame: Any) -> Any:
    """Return a Dask or a Spark SQL DataFrame in which a named index is a column."""
    if is_library_instance(frame, "dask"):
        return frame.reset_index() if _has_named_index(_get_dask_schema(frame)) else frame
    # The attributes of an instance include its columns, so this inspects the class.
    if hasattr(type(frame), "to_spark"):
        return frame.spark.frame(list(frame.index.names) if _has_named_index(frame) else None)
    return frame


def _has_named_index(frame: Any) -> bool:
    return all(name is not None and name not in frame.columns for name in frame.index.names)


def _get_dask_schema(frame: Any) -> Any:
    """Return an empty pandas DataFrame with the data types that `frame` declares."""
    return import_module("dask.dataframe.utils").make_meta(frame)


def _run_on_dask[T](frame: Any, names: list[str], mapper: _Mapper[T], reducer: _Reducer[T]) -> T:
    frame = frame[[column for column in frame.columns if str(column) in names]]
    schema = _get_dask_schema(frame)
    empty_result = mapper([_convert_partition(schema, schema)])
    # Dask rebuilds the dataclasses and tuples among a task's arguments, but not those in a partial.
    delayed = partial(import_module("dask").delayed, pure=False)
    map_task = delayed(partial(_map_dask_partition, mapper=mapper, schema=schema))
    merge_task = delayed(partial(_merge_dask_results, reducer=reducer))
    results = list(map(map_task, frame.to_delayed()))
    while len(results) > 1:
        results = [merge_task(*group) for group in batched(results, _FAN_IN, strict=False)]
    result: T | None = results[0].compute() if results else None
    return empty_result if result is None else result


def _map_dask_partition[T](partition: Any, mapper: _Mapper[T], schema: Any) -> T | None:
    check_fork_safety()
    # An empty partition is skipped, because its data types are often not the declared ones.
    return mapper([_convert_partition(partition, schema)]) if len(partition) else None


def _merge_dask_results[T](*results: T | None, reducer: _Reducer[T]) -> T | None:
    present_results = [result for result in results if result is not None]
    return reducer(present_results) if present_results else None


def _convert_partition(partition: Any, schema: Any) -> pl.DataFrame:
    return pl.DataFrame(
        {str(name): _convert_column(partition[name], schema[name].dtype) for name in schema}
    )


def _convert_column(values: Any, declared_dtype: Any) -> pl.Series:
    """Convert `values`, a pandas Series, to a data type that does not depend on the partition."""
    column = convert_pandas_column("", values)
    if values.dtype.name == "category" and values.dtype.ordered:
        categories = convert_pandas_column("", values.dtype.categories)
        if categories.dtype == pl.String:
            return column.cast(pl.Enum(categories))
    # pandas converts integers to floats in only those partitions that have a missing value.
    if (
        column.dtype.is_float()
        and isinstance(declared_dtype, np.dtype)
        and declared_dtype.kind in "iu"
    ):
        integers = column.cast(pl.Series(np.empty(0, declared_dtype)).dtype, strict=False)
        if integers.equals(column.fill_nan(None)):
            return integers
    return column


def _run_on_spark[T](frame: Any, names: list[str], mapper: _Mapper[T], reducer: _Reducer[T]) -> T:
    """Run one map stage and two merge stages, with the DataFrame API and without RDDs."""
    # Spark parses dots and backticks in a name and ignores its case, so columns are selected by
    # position, and each batch is renamed.
    aliases = [f"column_{index}" for index in range(len(frame.columns))]
    frame = frame.toDF(*aliases).select([aliases[frame.columns.index(name)] for name in names])
    # Spark wraps a task's errors in a PythonException, so the driver checks the data types on a
    # row of nulls.
    empty_result = mapper([pl.DataFrame(frame.limit(0).toArrow().rename_columns(names)).clear(1)])

    def map_partition(batches: Iterator[Any]) -> Iterator[Any]:
        tables = (batch.rename_columns(names) for batch in batches)
        if (first_table := next(tables, None)) is not None:
            yield _serialize_result(mapper(chain([first_table], tables)))

    def merge_partition(batches: Iterator[Any]) -> Iterator[Any]:
        # These bytes come from this job's own tasks.
        results = (pickle.loads(value.as_py()) for batch in batches for value in batch.column(0))
        merged: list[T] = []
        for group in batched(results, _FAN_IN, strict=False):
            merged = [reducer([*merged, *group])]
        yield from map(_serialize_result, merged)

    schema = "result binary"
    results = frame.mapInArrow(map_partition, schema)
    for task_count in (_SPARK_MERGE_TASKS, 1):
        results = results.repartition(task_count).mapInArrow(merge_partition, schema)
    rows = results.collect()
    result: T = pickle.loads(rows[0][0]) if rows else empty_result
    return result


def _serialize_result(result: object) -> Any:
    return import_module("pyarrow").record_batch({"result": [pickle.dumps(result)]})
