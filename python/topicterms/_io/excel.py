"""Reads an Excel workbook as a topic-term table or as a table of documents."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import polars as pl

from topicterms._core import can_allocate
from topicterms._io.column_matching import DEFAULT_TEXT_COLUMN, ColumnSelector, has_columns
from topicterms._io.files import check_memory_limit, make_parse_error, wrap_parse_errors
from topicterms._io.header_detection import detect_layout
from topicterms._io.table import Table, parse_numbers
from topicterms._io.text_rows import build_table_from_rows
from topicterms._utils.introspection import format_preview, import_extra

_FORMAT_NAME = "an Excel workbook"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_BLOCK_BYTES = 1 << 20
# fastexcel and polars together allocate this much for each cell in a sheet's range, even if empty.
_BYTES_PER_CELL = 96
# This captures the column letters and row number of a cell that has content, not only a style.
_CELL_REFERENCE_PATTERN = re.compile(
    rb"""[<:]c\s[^>]*?\br=["']([A-Z]{1,7})([0-9]{1,10})["'][^>]*(?<!/)>\s*<(?!/)"""
)
_MAX_TITLE_ROWS = 50
# A workbook stores numbers as 64-bit floats, so integers from this value up may be rounded.
_MIN_INEXACT_INTEGER = 2**53


class _Header(NamedTuple):
    """A row that may be a sheet's header. `names` has "" for a column without a name."""

    sheet_name: str
    row_index: int
    names: list[str]


def read_excel(path: Path, string_columns: Collection[str]) -> Table:
    """Read the only sheet that has a table. The `string_columns` are read as strings."""
    with _open_workbook(path) as workbook:
        sheets = {name: _load_sheet(workbook, name, "string") for name in workbook.sheet_names}
        table_sheet_names = [name for name, sheet in sheets.items() if sheet.width > 1]
        numbers = (
            _load_sheet(workbook, table_sheet_names[0], "float") if table_sheet_names else None
        )
    if len(table_sheet_names) > 1:
        raise _make_ambiguous_sheet_error(path, "tables", table_sheet_names)
    rows = []
    if numbers is not None:
        strings = pl.DataFrame(list(map(_restore_precision, sheets[table_sheet_names[0]], numbers)))
        rows = [
            (row_number, list(row))
            for row_number, row in enumerate(strings.iter_rows(), 1)
            if any(map(str.strip, row))
        ]
    layout = detect_layout(rows, string_columns)
    if layout is None:
        raise _make_no_table_error(path)
    return build_table_from_rows(rows, layout, path, separator=None)


def iter_excel_batches(
    path: Path, column_names: Sequence[str], select_columns: ColumnSelector
) -> Iterator[pl.DataFrame]:
    """Yield the selected columns of the one sheet that has `column_names`, as strings."""
    with _open_workbook(path) as workbook:
        sheets = {name: _load_sheet(workbook, name, "string") for name in workbook.sheet_names}
        header = _find_header(path, sheets, column_names)
        selected_names = select_columns([name for name in header.names if name])
        first_row = header.row_index + 1
        strings = sheets[header.sheet_name][first_row:]
        numbers = _load_sheet(workbook, header.sheet_name, "float")[first_row:]
        columns = {}
        for name in selected_names:
            index = header.names.index(name)
            is_inexact = numbers[:, index].abs() >= _MIN_INEXACT_INTEGER
            if name != selected_names[-1] and is_inexact.any():
                # A number converts to a Boolean, and a string of digits does not.
                booleans = _load_sheet(workbook, header.sheet_name, "boolean")[first_row:, index]
                _reject_inexact_integers(path, name, first_row, is_inexact & booleans.is_not_null())
            columns[name] = _restore_precision(strings[:, index], numbers[:, index]).replace(
                "", None
            )
    yield pl.DataFrame(columns)


def _reject_inexact_integers(path: Path, name: str, first_row: int, is_inexact: pl.Series) -> None:
    if is_inexact.any():
        raise ValueError(
            f"{path}, row {first_row + is_inexact.arg_true()[0] + 1}: column {name!r} has a number "
            "with more digits than a workbook stores, so distinct classes may have merged; save "
            "the column as text"
        )


def _find_header(
    path: Path, sheets: dict[str, pl.DataFrame], column_names: Sequence[str]
) -> _Header:
    """Return the header that has `column_names`, or else the row that has the most of them."""

    def rank_header(header: _Header) -> tuple[int, bool]:
        match_count = sum(has_columns(header.names, [name]) for name in column_names)
        return match_count, has_columns(header.names, [DEFAULT_TEXT_COLUMN])

    headers = []
    for sheet_name, sheet in sheets.items():
        if candidates := list(islice(_iter_headers(sheet_name, sheet), _MAX_TITLE_ROWS)):
            headers.append(max(candidates, key=lambda header: rank_header(header)[0]))
    if not headers:
        raise _make_no_table_error(path)
    matches = [header for header in headers if has_columns(header.names, column_names)]
    # Prefer a sheet with a text column, because another may be a summary with one row per class.
    if len(column_names) == 1 and any(rank_header(header)[1] for header in matches):
        matches = [header for header in matches if rank_header(header)[1]]
    if len(matches) > 1:
        sheet_names = [header.sheet_name for header in matches]
        raise _make_ambiguous_sheet_error(
            path, f"the columns {format_preview(column_names)}", sheet_names
        )
    return matches[0] if matches else max(headers, key=rank_header)


def _iter_headers(sheet_name: str, sheet: pl.DataFrame) -> Iterator[_Header]:
    for row_index, row in enumerate(sheet.iter_rows()):
        names = [(value or "").strip() for value in row]
        if sum(map(bool, names)) > 1:
            yield _Header(sheet_name, row_index, names)


def _make_ambiguous_sheet_error(path: Path, contents: str, sheet_names: list[str]) -> ValueError:
    return ValueError(
        f"{path} has {contents} on several sheets ({format_preview(sheet_names)}); expected one "
        "sheet. Pass polars.read_excel(path, sheet_name=...)"
    )


def _make_no_table_error(path: Path) -> ValueError:
    return make_parse_error(path, "a table", "no sheet has rows with two or more columns")


@contextmanager
def _open_workbook(path: Path) -> Iterator[Any]:
    fastexcel = import_extra("fastexcel", "excel", "Reading .xlsx")
    with wrap_parse_errors(path, _FORMAT_NAME, _ZIP_ERRORS):
        _check_workbook_memory(path)
    with wrap_parse_errors(path, _FORMAT_NAME, fastexcel.FastExcelError):
        yield fastexcel.read_excel(path)


def _check_workbook_memory(path: Path) -> None:
    """Raise `MemoryError` if fastexcel, which allocates a sheet's full range, would abort."""
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if member.filename.endswith(".xml")]
        check_memory_limit(path, sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as file:
                column_letters, row_count = _find_last_cell(file)
            column_count = 0
            for letter in column_letters:
                column_count = 26 * column_count + ord(letter) - ord("A") + 1
            if not can_allocate(row_count * column_count * _BYTES_PER_CELL):
                raise MemoryError(
                    f"{path} has a sheet whose cells span A1:{column_letters}{row_count}, which "
                    "exceeds the available memory; delete any cells outside the table, or raise "
                    "the memory limit"
                )


def _find_last_cell(file: IO[bytes]) -> tuple[str, int]:
    """Return the last column and row with content. A sheet's declared dimension may be wrong."""
    last_column = b""
    last_row = 0
    overlap = b""
    while block := file.read(_BLOCK_BYTES):
        if references := _CELL_REFERENCE_PATTERN.findall(overlap + block):
            columns, rows = map(set, zip(*references, strict=True))
            last_column = max(last_column, *columns, key=lambda letters: (len(letters), letters))
            last_row = max(last_row, *map(int, rows))
        overlap = block[-1024:]
    return last_column.decode(), last_row


def _load_sheet(workbook: Any, name: str, dtype: str) -> pl.DataFrame:
    return pl.DataFrame(workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype))


def _restore_precision(strings: pl.Series, numbers: pl.Series) -> pl.Series:
    """Replace the `strings` that fastexcel rounded with the exact values from `numbers`."""
    is_rounded = (parse_numbers(strings) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(is_rounded, strings).fill_null("")
