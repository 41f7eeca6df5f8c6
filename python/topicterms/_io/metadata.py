"""Reads every column of a table that has a row for each document."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from topicterms._core import UNQUOTED_NA
from topicterms._data.documents import Metadata
from topicterms._io.column_names import is_index_name
from topicterms._io.directories import list_parquet_files
from topicterms._io.files import resolve_input_path
from topicterms._io.formats import R, detect_format, format_suffixes
from topicterms._io.in_memory_tables import is_table
from topicterms._io.pandas import convert_pandas_column, get_sort_keys
from topicterms._io.partitions import iter_partitioned_batches
from topicterms._io.r import open_r_file
from topicterms._io.r_frames import select_r_frame
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, warn
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import format_preview, format_value, is_library_instance

# A number with a leading zero, such as 007, is an id and remains a string.
_INTEGER_PATTERN = r"^-?(0|[1-9][0-9]*)$"
_FLOAT_PATTERN = r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$"


def read_metadata(source: Any, column_names: Sequence[str], document_count: int) -> Metadata:
    """Read `source`. The other arguments identify a file's header, sheet or data frame."""
    check_fork_safety()
    if isinstance(source, str | os.PathLike):
        if files := list_parquet_files(source):
            batches = iter_partitioned_batches(list(map(Path, files)), [], lambda _: _select_all)
            frames = [_parse_columns(frame, list(names)) for frame, names in batches]
            return _split_row_labels(pl.concat(frames, how="diagonal_relaxed"), has_row_order=False)
        return _read_file(resolve_input_path(source), column_names, document_count)
    if isinstance(source, pl.LazyFrame):
        return _split_row_labels(source.collect(), has_row_order=False)
    if is_library_instance(source, "pandas", "DataFrame"):
        return _convert_pandas_frame(source)
    if not is_table(source):
        raise InputTypeError(
            Argument("metadata"),
            f" must be a table or a path; got {format_value(source)}. Pass a DataFrame with a row "
            "for each document",
        )
    return _split_row_labels(source if isinstance(source, pl.DataFrame) else pl.DataFrame(source))


def _select_all(names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        duplicates = dict.fromkeys(name for name in names if names.count(name) > 1)
        raise InputValueError(
            Argument("metadata"),
            f" has several columns named {format_preview(duplicates)}; give each a unique name",
        )
    return names


def _read_file(path: Path, column_names: Sequence[str], document_count: int) -> Metadata:
    file_format = detect_format(path)
    if file_format is R:
        return _read_r_file(path, column_names, document_count)
    if file_format is None or file_format.iter_batches is None:
        suffixes = format_suffixes(lambda candidate: candidate.iter_batches)
        raise ValueError(f"{path} is not in a supported table format; save it as one of {suffixes}")
    batches = list(file_format.iter_batches(path, column_names, _select_all))
    frame = pl.concat(batches, how="vertical_relaxed") if batches else pl.DataFrame()
    return _split_row_labels(_parse_columns(frame, [] if file_format.has_types else frame.columns))


def _read_r_file(path: Path, column_names: Sequence[str], document_count: int) -> Metadata:
    with open_r_file(path) as (root, is_workspace):
        table = select_r_frame(path, root, is_workspace, column_names, document_count)
        columns = {name: table.read_column(name) for name in _select_all(table.list_names())}
        row_count, row_labels = table.count_rows(), table.read_row_labels()
    if omitted_names := [name for name, column in columns.items() if column is None]:
        warn(
            f"the columns {format_preview(omitted_names)} of {path} have unsupported R types and "
            "are omitted; convert them with as.character() or as.numeric()"
        )
    frame = pl.DataFrame({name: column for name, column in columns.items() if column is not None})
    return Metadata(frame, row_count, row_labels)


def _convert_pandas_frame(source: Any) -> Metadata:
    """Convert `source`. The named levels of its index become columns."""
    index = source.index
    frame = source.reset_index([name for name in index.names if name and name not in source])
    names = _select_all(list(map(str, frame.columns)))
    columns = {
        name: _convert_pandas_column(name, column)
        for name, (_, column) in zip(names, frame.items(), strict=True)
    }
    metadata = _split_row_labels(pl.DataFrame(columns))._replace(row_count=len(source))
    if index.nlevels > 1 or metadata.row_labels is not None:
        return metadata
    return metadata._replace(row_labels=convert_pandas_column(str(index.name or ""), index))


def _convert_pandas_column(name: str, source: Any) -> pl.Series:
    """Convert `source`. Ordered categories become an Enum, which keeps their order."""
    column = convert_pandas_column(name, source)
    if column.dtype != pl.String or (sort_keys := get_sort_keys(source)) is None:
        return column
    categories = column.alias("")[sort_keys.arg_sort()].drop_nulls().unique(maintain_order=True)
    return pl.Series(name, column.alias("").cast(pl.Enum(categories)))


def _split_row_labels(frame: pl.DataFrame, has_row_order: bool = True) -> Metadata:
    """Separate the column in which R, pandas or Arrow has stored an unnamed index."""
    row_count = frame.height
    frame = frame.clone()
    index_name = next(filter(is_index_name, frame.columns), None)
    row_labels = None if index_name is None else frame.drop_in_place(index_name).alias("")
    return Metadata(frame, row_count, row_labels, has_row_order)


def _parse_columns(frame: pl.DataFrame, untyped_names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            column.name: _parse_column(column.alias("")) if column.name in untyped_names else column
            for column in frame
        }
    )


def _parse_column(strings: pl.Series) -> pl.Series:
    """Convert `strings` to numbers if every value is a number, null or `NA`."""
    values = strings.replace([UNQUOTED_NA, "NA"], None)
    if values.null_count() < len(values):
        is_integer = values.str.contains(_INTEGER_PATTERN).all()
        if is_integer or values.str.contains(_FLOAT_PATTERN).all():
            numbers = values.cast(pl.Int64 if is_integer else pl.Float64, strict=False)
            if numbers.null_count() == values.null_count():
                return numbers
    return strings.replace(UNQUOTED_NA, "NA")
