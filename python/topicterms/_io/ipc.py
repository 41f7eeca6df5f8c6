"""Reads Arrow IPC files (Feather) and streams, in full or in groups of record batches."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from topicterms._core import IpcMessage, read_ipc_messages
from topicterms._io.arrow import (
    ALLOCATION_FACTOR,
    READ_ERRORS,
    RowRange,
    cast_columns,
    check_batch_memory,
    plan_batches,
    read_enum_dtypes,
    restore_pandas_index,
)
from topicterms._io.column_matching import ColumnSelector
from topicterms._io.files import check_memory_limit, read_prefix, wrap_parse_errors
from topicterms._io.lazy_frames import select_by_name
from topicterms._io.table import Table

IPC_SUFFIXES = (".arrow", ".ipc", ".feather")
IPC_FILE_MAGIC = b"ARROW"


def read_ipc(path: Path) -> Table:
    is_stream = _is_stream(path)
    with path.open("rb") as file:
        with wrap_parse_errors(path, "Arrow IPC", READ_ERRORS):
            messages, _ = read_ipc_messages(path, is_stream)
            decoded_size = sum(message.decoded_size for message in messages)
            check_memory_limit(path, int(ALLOCATION_FACTOR * decoded_size))
            frame = pl.read_ipc_stream(file) if is_stream else pl.read_ipc(file)
        # The file ends with the schema, whose pandas metadata polars does not expose.
        file.seek(max(0, path.stat().st_size - 1024 * (frame.width + 64)))
        return restore_pandas_index(frame, file.read().decode("latin-1"))


def iter_ipc_batches(
    path: Path, column_names: Sequence[str], select_columns: ColumnSelector
) -> Iterator[pl.DataFrame]:
    """Yield the selected columns, with one query for each batch so that nothing is read ahead."""
    is_stream = _is_stream(path)
    with path.open("rb") as file, wrap_parse_errors(path, "Arrow IPC", READ_ERRORS):
        messages, ordered_names = read_ipc_messages(path, is_stream)
        if is_stream:
            query = pl.read_ipc_stream(file.read(messages[0].end)).lazy()
        else:
            query = pl.scan_ipc(path, glob=False, hive_partitioning=False)
        selected_names = select_columns(query.collect_schema().names())
        query = select_by_name(query, selected_names)
        # Every batch decodes the dictionaries again.
        dictionary_size = sum(
            message.decoded_size for message in messages if message.row_count is None
        )
        chunks = [
            (message.row_count, message.decoded_size) for message in messages if message.row_count
        ]
        enum_dtypes = None
        for batch in plan_batches(chunks):
            batch = batch._replace(decoded_size=batch.decoded_size + dictionary_size)
            check_batch_memory(path, batch, "record batches")
            if enum_dtypes is None:
                enum_names = [name for name in selected_names if name in ordered_names]
                enum_dtypes = read_enum_dtypes(path, enum_names, _iter_arrays)
            if is_stream and batch.row_count:
                batch_query = select_by_name(_read_rows(file, messages, batch), selected_names)
            else:
                batch_query = query.slice(batch.offset, batch.row_count)
            yield cast_columns(batch_query.collect(), enum_dtypes)


def _is_stream(path: Path) -> bool:
    return read_prefix(path, len(IPC_FILE_MAGIC)) != IPC_FILE_MAGIC


def _read_rows(file: BinaryIO, messages: list[IpcMessage], rows: RowRange) -> pl.LazyFrame:
    """Read `rows` from an IPC stream.

    polars cannot scan a stream, so this builds one that omits the earlier record batches.
    """
    offsets = accumulate((message.row_count or 0 for message in messages), initial=0)
    encoded_messages = []
    for message, offset in zip(messages, offsets, strict=False):
        if offset >= rows.offset + rows.row_count:
            break
        if message.row_count is None or offset >= rows.offset:
            file.seek(message.start)
            encoded_messages.append(file.read(message.end - message.start))
    return pl.read_ipc_stream(b"".join(encoded_messages)).lazy()


def _iter_arrays(path: Path, name: str) -> Iterator[Any]:
    ipc = import_module("pyarrow.ipc")
    open_reader = ipc.open_stream if _is_stream(path) else ipc.open_file
    with import_module("pyarrow").OSFile(str(path)) as file:
        index = open_reader(file).schema.get_field_index(name)
        file.seek(0)
        options = ipc.IpcReadOptions(included_fields=[index], use_threads=False)
        reader = open_reader(file, options=options)
        if _is_stream(path):
            yield from (batch[name] for batch in reader)
        elif reader.num_record_batches:
            # A file has one dictionary for all of its record batches.
            yield reader.get_batch(0)[name]
