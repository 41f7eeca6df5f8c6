"""Converts Arrow streams, and provides the helpers of the Parquet and Arrow IPC readers."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from topicterms._core import CorruptFileError, can_allocate
from topicterms._io.files import POLARS_ERRORS, wrap_parse_errors
from topicterms._io.table import Table, convert_polars_frame
from topicterms._utils.errors import warn

BATCH_BYTES = 32 << 20
READ_ERRORS = (*POLARS_ERRORS, CorruptFileError)
# polars' allocator reserves more address space than it uses, and results are copied once.
ALLOCATION_FACTOR = 2
_INDEX_COLUMNS_PATTERN = re.compile(r'"index_columns": (\[.*?\]), "')


class RowRange(NamedTuple):
    """Consecutive rows of a file, and their decoded size in bytes."""

    offset: int
    row_count: int
    decoded_size: float


def convert_arrow_stream(table: Any) -> Table:
    """Convert `table`, which implements the Arrow PyCapsule stream interface."""
    metadata = getattr(getattr(table, "schema", None), "metadata", None) or {}
    return restore_pandas_index(pl.DataFrame(table), metadata.get(b"pandas", b"").decode())


def restore_pandas_index(frame: pl.DataFrame, pandas_metadata: str) -> Table:
    """Convert `frame`, with the index that `pandas_metadata` describes as its first labels.

    The metadata names the index columns. A `RangeIndex` is stored only in the metadata.
    """
    match = _INDEX_COLUMNS_PATTERN.search(pandas_metadata)
    frame = frame.clone()
    index_columns = []
    for level in json.loads(match[1]) if match else ():
        if isinstance(level, dict):
            ids = range(level["start"], level["stop"], level["step"])
            if len(ids) == frame.height and (level["name"] or ids != range(len(ids))):
                index_columns.append(pl.Series(str(level["name"] or ""), ids))
        elif level in frame.columns:
            index_columns.append(frame.drop_in_place(level))
    return convert_polars_frame(frame, index_columns)


def plan_batches(chunks: Iterable[tuple[int, float]]) -> Iterator[RowRange]:
    """Group consecutive chunks into ranges of at most `BATCH_BYTES`, or of one larger chunk.

    A file without rows has one empty range, so that its data types are still read.

    Args:
        chunks: The row count and decoded size of each row group or record batch. polars decodes
            each chunk in full, so chunks are never split.
    """
    batch = RowRange(0, 0, 0)
    for row_count, decoded_size in chunks:
        if batch.row_count and batch.decoded_size + decoded_size > BATCH_BYTES:
            yield batch
            batch = RowRange(batch.offset + batch.row_count, 0, 0)
        batch = RowRange(
            batch.offset, batch.row_count + row_count, batch.decoded_size + decoded_size
        )
    if batch.row_count or not batch.offset:
        yield batch


def check_batch_memory(path: Path, batch: RowRange, chunk_name: str) -> None:
    """Raise `MemoryError` if `batch` cannot be decoded, because polars would abort the process."""
    if not can_allocate(ALLOCATION_FACTOR * batch.decoded_size):
        raise MemoryError(
            f"{path} exceeds the available memory when decoded: rows {batch.offset + 1:,} to "
            f"{batch.offset + batch.row_count:,} require {batch.decoded_size / 1e6:,.0f} MB. "
            f"Save it with smaller {chunk_name}, or raise the memory limit"
        )


def infer_enum_dtype(arrays: Iterable[Any]) -> pl.Enum | None:
    """Return the Enum of pyarrow `arrays` that are ordered dictionaries of the same strings."""
    categories = None
    for array in arrays:
        if not getattr(array.type, "ordered", False):
            return None
        if len(array.dictionary):
            # polars does not validate the offsets of a string array.
            array.dictionary.validate(full=True)
            dictionary = pl.Series(array.dictionary).drop_nulls().unique(maintain_order=True)
            if categories is not None and not dictionary.equals(categories):
                return None
            categories = dictionary
    return pl.Enum(categories) if categories is not None and categories.dtype == pl.String else None


def read_enum_dtypes(
    path: Path, names: Sequence[str], iter_arrays: Callable[[Path, str], Iterable[Any]]
) -> dict[str, pl.Enum]:
    """Return the Enums of a file's ordered dictionary columns.

    polars drops the order of a dictionary, so `iter_arrays` reads these columns with pyarrow.
    """
    if not names:
        return {}
    if find_spec("pyarrow") is None:
        warn(
            f"column {names[0]!r} is an ordered categorical, but its values will be sorted as "
            "strings; install pyarrow to preserve the category order"
        )
        return {}
    with wrap_parse_errors(path, "a table", import_module("pyarrow").ArrowException):
        dtypes = {name: infer_enum_dtype(iter_arrays(path, name)) for name in names}
    return {name: dtype for name, dtype in dtypes.items() if dtype is not None}


def cast_columns(frame: pl.DataFrame, dtypes: dict[str, pl.Enum]) -> pl.DataFrame:
    return frame.with_columns(frame[name].cast(dtype) for name, dtype in dtypes.items())
