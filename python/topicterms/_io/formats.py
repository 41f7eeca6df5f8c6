"""The registry of file formats. Every reader of models, corpora and documents dispatches by it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from topicterms._io.column_matching import ColumnSelector
from topicterms._io.delimited.documents import iter_delimited_batches
from topicterms._io.delimited.tables import read_delimited
from topicterms._io.excel import iter_excel_batches, read_excel
from topicterms._io.files import get_format_suffix, resolve_input_path
from topicterms._io.ipc import IPC_FILE_MAGIC, IPC_SUFFIXES, iter_ipc_batches, read_ipc
from topicterms._io.json_records import iter_json_batches
from topicterms._io.parquet import (
    PARQUET_MAGIC,
    PARQUET_SUFFIXES,
    iter_parquet_batches,
    read_parquet,
)
from topicterms._io.r_frames import iter_r_batches
from topicterms._io.table import Table
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.type_aliases import PathLike


@dataclass(frozen=True, eq=False)
class FileFormat:
    """The identifiers and reader functions of one file format.

    Attributes:
        read_table: Reads the entire file, given the names of the columns to read as strings.
        iter_batches: Reads a table of documents, given the column names that the user passed and a
            selector. It yields frames that have exactly the selected columns.
        has_types: False if the format stores no data types.
        magic: The bytes that identify a file whose suffix is unknown.
    """

    suffixes: Sequence[str]
    read_table: Callable[[Path, Collection[str]], Table] | None = None
    iter_batches: Callable[[Path, Sequence[str], ColumnSelector], Iterator[pl.DataFrame]] | None = (
        None
    )
    has_types: bool = True
    magic: bytes | None = None


NUMPY = FileFormat((".npy", ".npz"))
R = FileFormat((".rds", ".rdata", ".rda"), iter_batches=iter_r_batches)
PARQUET = FileFormat(
    PARQUET_SUFFIXES, lambda path, _: read_parquet(path), iter_parquet_batches, magic=PARQUET_MAGIC
)
_FORMATS = (
    NUMPY,
    R,
    FileFormat(
        (".csv", ".tsv", ".txt", ".tab", ".dat", ".phi", ".beta"),
        read_delimited,
        iter_delimited_batches,
        has_types=False,
    ),
    FileFormat((".xlsx",), read_excel, iter_excel_batches, has_types=False),
    PARQUET,
    FileFormat(
        IPC_SUFFIXES, lambda path, _: read_ipc(path), iter_ipc_batches, magic=IPC_FILE_MAGIC
    ),
    FileFormat((".jsonl", ".ndjson", ".json"), iter_batches=iter_json_batches),
)
_FORMATS_BY_SUFFIX = {suffix: format for format in _FORMATS for suffix in format.suffixes}


def format_suffixes(is_included: Callable[[FileFormat], object]) -> str:
    """Return the suffixes of the formats that satisfy `is_included`, for an error message."""
    return ", ".join(suffix for suffix, format in _FORMATS_BY_SUFFIX.items() if is_included(format))


def has_document_suffix(path: Path) -> bool:
    """Return True if `path`, which need not exist, has the suffix of a document format."""
    format = _FORMATS_BY_SUFFIX.get(get_format_suffix(path))
    return format is not None and format.iter_batches is not None


def detect_format(path: Path) -> FileFormat | None:
    """Identify the format of `path` by its suffix, or else by its magic bytes."""
    if format := _FORMATS_BY_SUFFIX.get(get_format_suffix(path)):
        return format
    with path.open("rb") as file:
        prefix = file.read(8)
    return next(
        (format for format in _FORMATS if format.magic and prefix.startswith(format.magic)), None
    )


def read_table(path: PathLike, string_columns: Collection[str] = ()) -> Table:
    """Read an entire table. `string_columns` applies to a format that stores no data types."""
    check_fork_safety()
    path = resolve_input_path(path)
    format = detect_format(path)
    if format is None or format.read_table is None:
        suffixes = format_suffixes(lambda format: format.read_table)
        raise ValueError(f"{path} is not in a supported table format; save it as one of {suffixes}")
    return format.read_table(path, string_columns)
