"""Reads Parquet files, in full or in batches of row groups."""

import base64
import binascii
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl

from topicterms._core import find_ordered_columns, read_parquet_row_groups
from topicterms._io.arrow import (
    ALLOCATION_FACTOR,
    READ_ERRORS,
    cast_columns,
    check_batch_memory,
    plan_batches,
    read_enum_dtypes,
    restore_pandas_index,
)
from topicterms._io.column_matching import ColumnSelector
from topicterms._io.files import check_memory_limit, wrap_parse_errors
from topicterms._io.lazy_frames import select_by_name
from topicterms._io.table import Table

PARQUET_SUFFIXES = (".parquet", ".pq")
PARQUET_MAGIC = b"PAR1"


def read_parquet(path: Path) -> Table:
    # Passing a file object prevents polars from interpreting brackets in `path` as a glob pattern.
    with path.open("rb") as file, wrap_parse_errors(path, "Parquet", READ_ERRORS):
        metadata = pl.read_parquet_metadata(file)
        file.seek(0)
        decoded_size = sum(size for _, size in read_parquet_row_groups(path, None))
        check_memory_limit(path, int(ALLOCATION_FACTOR * decoded_size))
        frame = pl.read_parquet(file)
    return restore_pandas_index(frame, metadata.get("pandas", ""))


def iter_parquet_batches(
    path: Path, column_names: Sequence[str], select_columns: ColumnSelector
) -> Iterator[pl.DataFrame]:
    """Yield the selected columns, with one query for each batch so that nothing is read ahead."""
    with wrap_parse_errors(path, "Parquet", (*READ_ERRORS, binascii.Error)):
        query = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        schema = query.collect_schema()
        selected_names = select_columns(schema.names())
        query = select_by_name(query, selected_names)
        categorical_names = [name for name in selected_names if schema[name] == pl.Categorical]
        enum_dtypes = read_enum_dtypes(
            path, _filter_ordered_columns(path, categorical_names), _iter_arrays
        )
        for batch in plan_batches(read_parquet_row_groups(path, selected_names)):
            check_batch_memory(path, batch, "row groups")
            yield cast_columns(query.slice(batch.offset, batch.row_count).collect(), enum_dtypes)


def _filter_ordered_columns(path: Path, names: list[str]) -> list[str]:
    """Return the `names` that the embedded Arrow schema marks as ordered dictionaries."""
    if not names:
        return []
    with path.open("rb") as file:
        encoded_schema = pl.read_parquet_metadata(file).get("ARROW:schema")
    ordered_names = find_ordered_columns(base64.b64decode(encoded_schema)) if encoded_schema else []
    return [name for name in names if name in ordered_names]


def _iter_arrays(path: Path, name: str) -> Iterator[Any]:
    with import_module("pyarrow.parquet").ParquetFile(path) as file:
        for index in range(file.num_row_groups):
            yield from file.read_row_group(index, [name], use_threads=False)[name].chunks
