"""Reads selected columns, in batches, from a table that has a row for each document."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from topicterms._io.arrow import infer_enum_dtype
from topicterms._io.column_matching import DEFAULT_TEXT_COLUMN, ColumnSelector, match_columns
from topicterms._io.directories import list_parquet_files
from topicterms._io.files import resolve_input_path
from topicterms._io.formats import detect_format, format_suffixes
from topicterms._io.in_memory_tables import is_table
from topicterms._io.lazy_frames import iter_query_batches, select_by_name
from topicterms._io.partitions import iter_partitioned_batches
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import (
    format_preview,
    format_value,
    is_collection,
    is_library_instance,
)
from topicterms._utils.type_aliases import PathLike

# A (parameter name, column name) pair for each column. The text column is last, and its name may
# be None, which selects the default.
type RequestedColumns = Sequence[tuple[str, str | None]]


class ColumnBatch(NamedTuple):
    """The requested columns of consecutive rows.

    Attributes:
        columns: A polars or pandas Series for each requested column, in the requested order.
        untyped_names: The names of the String columns whose source stores no data types.
    """

    columns: list[Any]
    untyped_names: frozenset[str] = frozenset()


def has_undefined_row_order(source: object) -> bool:
    """Return True if `source` has no guaranteed row order."""
    if isinstance(source, str | os.PathLike):
        return list_parquet_files(source) is not None
    return isinstance(source, pl.LazyFrame)


def iter_column_batches(
    source: Any, requested_columns: RequestedColumns, argument: Argument
) -> Iterator[ColumnBatch]:
    """Yield the `requested_columns` of a table, a path, or an iterable of either, in batches."""
    select = partial(select_columns, "the table", requested_columns)
    if is_library_instance(source, "dask"):
        raise InputTypeError(
            argument,
            " is a Dask collection; pass one Dask DataFrame to label_classes() or count_classes(), "
            "or call its compute() first",
        )
    if isinstance(source, str | os.PathLike):
        yield from _iter_path_batches(source, requested_columns)
    elif isinstance(source, pl.LazyFrame):
        query = select_by_name(source, select(source.collect_schema().names()))
        for frame in iter_query_batches(query):
            yield ColumnBatch(frame.get_columns())
    elif is_library_instance(source, "pandas", "DataFrame"):
        index_names = [name for name in source.index.names if name and name not in source]
        frame = source.reset_index(index_names)
        names = list(map(str, frame.columns))
        yield ColumnBatch([frame.iloc[:, names.index(name)] for name in select(names)])
    elif is_table(source) and not is_library_instance(source, "pyarrow", "RecordBatchReader"):
        frame = source if isinstance(source, pl.DataFrame) else pl.DataFrame(source)
        columns = [frame.get_column(name) for name in select(frame.columns)]
        if is_library_instance(source, "pyarrow", "Table", "RecordBatch"):
            columns = [_restore_category_order(column, source[column.name]) for column in columns]
        yield ColumnBatch(columns)
    else:
        for table in _iter_tables(source, requested_columns, argument):
            yield from iter_column_batches(table, requested_columns, argument)


def _iter_path_batches(
    source: PathLike, requested_columns: RequestedColumns
) -> Iterator[ColumnBatch]:
    def make_selector(path: Path) -> ColumnSelector:
        return partial(select_columns, str(path), requested_columns)

    column_names = [name for _, name in requested_columns if name is not None]
    if files := list_parquet_files(source):
        batches = iter_partitioned_batches(list(map(Path, files)), column_names, make_selector)
        for frame, untyped_names in batches:
            yield ColumnBatch(frame.get_columns(), untyped_names)
        return
    path = resolve_input_path(source)
    file_format = detect_format(path)
    if file_format is None or file_format.iter_batches is None:
        suffixes = format_suffixes(lambda candidate: candidate.iter_batches)
        raise ValueError(f"{path} is not in a supported table format; save it as one of {suffixes}")
    for frame in file_format.iter_batches(path, column_names, make_selector(path)):
        untyped_names = frozenset(() if file_format.has_types else frame.columns)
        yield ColumnBatch(frame.get_columns(), untyped_names)


def _restore_category_order(column: pl.Series, array: Any) -> pl.Series:
    """Cast `column` to an Enum if `array`, its pyarrow original, is an ordered dictionary."""
    dtype = infer_enum_dtype(getattr(array, "chunks", [array]))
    return column if dtype is None else column.cast(dtype)


def _iter_tables(
    source: Any, requested_columns: RequestedColumns, argument: Argument
) -> Iterable[object]:
    """Yield the items of `source`, and raise an error for one that is not a table or a path."""
    is_iterable = is_collection(source) and not isinstance(source, Mapping)
    for table in source if is_iterable else [source]:
        if not is_table(table) and not isinstance(table, str | os.PathLike):
            parameter_name, column_name = requested_columns[0]
            raise InputTypeError(
                Argument(parameter_name),
                f" names the column {column_name!r}, but ",
                argument,
                f" {'contains' if is_iterable else 'is'} {format_value(table)}; pass a table, a "
                "path, or an iterable of tables",
            )
        yield table


def select_columns(
    table_name: str, requested_columns: RequestedColumns, available_names: list[str]
) -> list[str]:
    """Return the element of `available_names` that matches each of `requested_columns`."""
    selected_names: list[str] = []
    for parameter_name, name in requested_columns:
        if name is None:
            unused_names = [other for other in available_names if other not in selected_names]
            name = unused_names[0] if len(unused_names) == 1 else DEFAULT_TEXT_COLUMN
        matches = match_columns(available_names, name)
        if len(matches) != 1:
            raise InputValueError(
                f"{table_name} has {len(matches) or 'no'} columns named {name!r}; expected one. "
                f"Select one of {format_preview(available_names, 12)} with ",
                format_keyword(parameter_name),
            )
        if matches[0] in selected_names:
            raise InputValueError(
                Argument(parameter_name),
                f" names the column {name!r}, which is already selected; pass a different column",
            )
        selected_names.append(matches[0])
    return selected_names
