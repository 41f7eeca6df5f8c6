"""Counts, and selects examples, on the workers of a Dask or a Spark DataFrame."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from topicterms._classes.key_types import KeyType
from topicterms._classes.labels.count_table import build_count_table, sum_count_table
from topicterms._classes.labels.counting import LabelCounts, count_documents
from topicterms._classes.labels.examples import (
    ExamplePool,
    ExampleTask,
    collect_examples,
    merge_pools,
)
from topicterms._corpus.frames import select_columns
from topicterms._data.label_options import DocumentOptions
from topicterms._io.clusters import list_cluster_columns, map_reduce
from topicterms._utils.introspection import format_value, is_library_instance
from topicterms._utils.threads import limit_threads

_STRING_LITERAL = r"""(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_TOKEN_REPR = rf"(?:{_STRING_LITERAL}|np\.str_\({_STRING_LITERAL}\)|None)"
# NumPy separates the elements of an array with whitespace, and elides those of a long one.
_ELEMENTS_REPR = rf"(?:{_TOKEN_REPR}(?:,?\s+(?:{_TOKEN_REPR}|\.\.\.))*,?)?"
_TOKEN_LIST_REPR = rf"^(?:\[{_ELEMENTS_REPR}\]|\({_ELEMENTS_REPR}\))$"


def count_on_cluster(frame: Any, options: DocumentOptions) -> LabelCounts:
    """Count each partition and sum the counts on the workers."""
    names = _select_names(frame, options)
    worker_options = _make_worker_options(options)
    count = _count_dask_partition if is_library_instance(frame, "dask") else _count_partition
    table = map_reduce(
        frame,
        names,
        partial(count, options=worker_options),
        partial(_merge_counts, options=worker_options),
    )
    return sum_count_table(table, options.threads).rename_keys(names[: len(options.key_names)])


def collect_examples_on_cluster(frame: Any, task: ExampleTask) -> ExamplePool:
    """Select the best texts of each partition, and merge those pools on the workers."""
    worker_task = task._replace(options=_make_worker_options(task.options))
    pool: ExamplePool = map_reduce(
        frame,
        _select_names(frame, task.options),
        partial(_collect_partition_examples, task=worker_task),
        partial(_merge_examples, task=worker_task),
    )
    return pool


def _select_names(frame: Any, options: DocumentOptions) -> list[str]:
    return select_columns(
        "the table", options.list_requested_columns(), list_cluster_columns(frame)
    )


def _make_worker_options(options: DocumentOptions) -> DocumentOptions:
    # The scheduler already runs a task on each core.
    return replace(options, threads=options.threads or 1, progress=None)


def _count_dask_partition(tables: Iterable[Any], options: DocumentOptions) -> pl.DataFrame:
    [table] = tables
    text_name = select_columns("the table", options.list_requested_columns(), table.columns)[-1]
    _reject_stringified_tokens(table[text_name])
    return _count_partition([table], options)


def _reject_stringified_tokens(texts: pl.Series) -> None:
    """Raise a `ValueError` if each non-null value is the `str` of a sequence of strings."""
    if texts.dtype != pl.String:
        return
    texts = texts.drop_nulls()
    # For ordinary texts, only the first value is matched.
    if not all(values.str.contains(_TOKEN_LIST_REPR).all() for values in (texts.head(1), texts)):
        return
    nonempty_lists = texts.filter(texts.str.contains("['\"]"))
    if not nonempty_lists.is_empty():
        raise ValueError(
            f"column {texts.name!r} contains lists of tokens that were converted to strings, such "
            f"as {format_value(nonempty_lists[0])}; expected texts or lists. Dask converts object "
            'columns by default: call dask.config.set({"dataframe.convert-string": False}) before '
            "you create the DataFrame, or give the column a pyarrow list type"
        )


def _count_partition(tables: Iterable[Any], options: DocumentOptions) -> pl.DataFrame:
    """Return a count table whose keys are named by position, so that no name conflicts."""
    with limit_threads(options.threads):
        counts = count_documents(tables, options)
        return build_count_table(counts.rename_keys(list(map(str, range(len(counts.keys))))))


def _merge_counts(tables: list[pl.DataFrame], options: DocumentOptions) -> pl.DataFrame:
    # A partition in which no document has a class may have other data types than the rest.
    tables = [table for table in tables if not table.is_empty()] or tables[:1]
    if len(tables) == 1:
        return tables[0]
    for index, name in enumerate(options.key_names):
        tables = _unify_dtypes(tables, str(index), KeyType(name))
    with limit_threads(options.threads):
        return build_count_table(sum_count_table(pl.concat(tables), options.threads))


def _collect_partition_examples(tables: Iterable[Any], task: ExampleTask) -> ExamplePool:
    # A lookup mutates the encoder in `task.classes`, which the threads of a worker would share.
    with limit_threads(task.options.threads):
        return collect_examples(tables, task._replace(classes=deepcopy(task.classes)))


def _merge_examples(pools: list[ExamplePool], task: ExampleTask) -> ExamplePool:
    id_type = KeyType(str(task.options.id_column))
    frames = _unify_dtypes([pool.candidates for pool in pools], "id", id_type)
    pairs = zip(pools, frames, strict=True)
    return merge_pools([pool._replace(candidates=frame) for pool, frame in pairs], task)


def _unify_dtypes(tables: list[pl.DataFrame], name: str, key_type: KeyType) -> list[pl.DataFrame]:
    """Cast the column `name` to one data type, by the rules for the batches of a local source."""
    for table in tables:
        key_type.add_batch(table[name], is_untyped=False)
    empty_tables = [key_type.cast_for_join(table[name]).clear().to_frame() for table in tables]
    dtype = key_type.cast_final(pl.concat(empty_tables, how="vertical_relaxed")[name]).dtype
    return [table.cast({name: dtype}) for table in tables]
