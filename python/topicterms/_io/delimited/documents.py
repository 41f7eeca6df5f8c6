"""Reads delimited files of documents. This module detects the header, and Rust parses the rows."""

import codecs
import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl

from topicterms._core import DelimitedReader, InvalidRowError
from topicterms._io.column_names import normalize_column_name
from topicterms._io.delimited.dialect import SEPARATORS, CsvDialect, detect_dialect
from topicterms._io.files import read_prefix, wrap_decompression_errors
from topicterms._utils.errors import warn
from topicterms._utils.introspection import format_preview

_BATCH_BYTES = 8 << 20
# The header must end within this many bytes.
_PREFIX_BYTES = 1 << 18
# The header must start within this many lines.
_MAX_TITLE_LINES = 50
_BYTE_ORDER_MARK = "\ufeff"


class Header(NamedTuple):
    """A row that may be the header.

    Attributes:
        is_quoted: Whether every name is quoted.
        data_offset: The offset, in decompressed bytes, of the line after the header.
        data_line: The 1-based number of that line.
        matches_next_row: Whether the next row has as many fields.
    """

    names: list[str]
    dialect: CsvDialect
    is_quoted: bool
    data_offset: int
    data_line: int
    matches_next_row: bool


def iter_delimited_batches(
    path: Path, column_names: Sequence[str], select_columns: Callable[[list[str]], list[str]]
) -> Iterator[pl.DataFrame]:
    """Yield the selected columns as strings, in batches of bounded size in bytes.

    Values are stripped of surrounding whitespace, and are null if empty. An unquoted `NA` is null
    in a file that quotes its strings. Elsewhere it is `UNQUOTED_NA` in every column but the last.

    Args:
        column_names: The names that the user passed, which identify the header.
        select_columns: Takes the header's names and returns the names to read, ending with the
            class column and the text column. It raises an error if a column is missing.
    """
    header = _find_header(path, column_names)
    selected_names = select_columns(header.names)
    with _wrap_reader_errors(path):
        reader = DelimitedReader(path, header, list(map(header.names.index, selected_names)))
        while columns := reader.read_batch(_BATCH_BYTES):
            yield pl.DataFrame(dict(zip(selected_names, map(pl.Series, columns), strict=True)))
    if warning := reader.get_warning():
        warn(f"{path}, {warning}")


@contextmanager
def _wrap_reader_errors(path: Path) -> Iterator[None]:
    try:
        with wrap_decompression_errors(path):
            yield
    except InvalidRowError as error:
        raise ValueError(f"{path}, {error}") from None
    except MemoryError:
        raise MemoryError(
            f"{path} has a row that exceeds the available memory; check for an unclosed "
            "quotation mark, or raise the memory limit"
        ) from None


def _find_header(path: Path, column_names: Sequence[str]) -> Header:
    """Return the first row that has all of `column_names`, or else the most probable header."""
    lines = _read_prefix_lines(path)
    # Without names to look for, a title cannot be distinguished from a header of one column.
    if not column_names and (first_rows := list(_iter_header_candidates(lines, 1))):
        return max(first_rows, key=lambda row: (len(row.names) > 1, row.matches_next_row))
    expected_names = set(map(normalize_column_name, column_names))

    def count_matches(header: Header) -> int:
        return len(expected_names.intersection(map(normalize_column_name, header.names)))

    candidates = []
    for header in _iter_header_candidates(lines, _MAX_TITLE_LINES):
        has_multiple_columns = len(header.names) > 1
        if has_multiple_columns and count_matches(header) == len(expected_names):
            return header
        if count_matches(header) or (has_multiple_columns and header.matches_next_row):
            candidates.append(header)
    if not candidates:
        first_line = "".join(lines[:1]).rstrip("\r\n")
        raise ValueError(
            f"{path} has no header with the columns {format_preview(column_names)}; its first "
            f"line is {first_line[:80]!r}. Pass the file's column names, or add a header"
        )
    return max(candidates, key=count_matches)


def _read_prefix_lines(path: Path) -> list[str]:
    prefix = read_prefix(path, _PREFIX_BYTES)
    try:
        # An incremental decoder accepts a prefix that ends within a character.
        text = codecs.getincrementaldecoder("utf-8")().decode(prefix)
    except UnicodeDecodeError as error:
        line_number = len(prefix[: error.end].splitlines())
        raise ValueError(
            f"{path}, line {line_number} is not valid UTF-8; save the file in UTF-8"
        ) from None
    lines = io.StringIO(text, newline="").readlines()
    if lines and "\0" in lines[0]:
        raise ValueError(
            f"{path}, line 1 contains NUL bytes; expected UTF-8 text. Save the file in UTF-8"
        )
    return lines


def _iter_header_candidates(lines: list[str], line_limit: int) -> Iterator[Header]:
    for line_index in range(min(len(lines), line_limit)):
        for separator in SEPARATORS:
            header = _parse_header(lines, line_index, separator)
            # A space can be the separator only if strings are quoted, as by R's write.table.
            if header and (separator != " " or header.is_quoted):
                yield header


def _parse_header(lines: list[str], start: int, separator: str) -> Header | None:
    """Parse the row that starts at `lines[start]`. Return None if it is empty or invalid."""
    dialect = detect_dialect(lines[start].encode(), separator)
    row_lines = [lines[start].removeprefix(_BYTE_ORDER_MARK), *lines[start + 1 :]]
    rows = dialect.iter_rows(row_lines, strict=False)
    try:
        names, line_count = next(rows)
    except csv.Error:
        return None
    if not names:
        return None
    try:
        matches_next_row = len(next(rows)[0]) in (len(names), len(names) + 1)
    except (csv.Error, StopIteration):
        matches_next_row = True
    end = start + line_count
    # A CSV writer on a Windows text stream ends its rows with CR CR LF.
    if lines[end - 1].endswith("\r") and lines[end : end + 1] != ["\r\n"]:
        dialect = dialect._replace(line_terminator="\r")
    consumed_text = "".join(lines[:end])
    return Header(
        names=[name.strip() for name in names],
        dialect=dialect,
        is_quoted="".join(lines[start:end]).count('"') >= 2 * len(names),
        data_offset=len(consumed_text.encode()),
        data_line=consumed_text.count(dialect.line_terminator) + 1,
        matches_next_row=matches_next_row,
    )
