"""Reads delimited tables of numbers, as written by R, pandas, NumPy and spreadsheets.

Each candidate separator is tried on a sample of rows, and the one with the best score is used.
A fast path then parses the file, using the dtypes inferred from the sample. If the
sample is ambiguous or a later row does not conform to it, the fallback parser reads the file with
the `csv` module. It infers dtypes from all rows, and its errors include the line number.
"""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from topicterms._io.delimited.dialect import SEPARATORS, CsvDialect, detect_dialect
from topicterms._io.delimited.fast_paths import read_regular_table
from topicterms._io.files import TextFile, make_parse_error, read_prefix, wrap_parse_errors
from topicterms._io.header_detection import NumberedRow, detect_layout
from topicterms._io.table import Table
from topicterms._io.text_rows import build_table_from_rows

# R's write.table escapes a quotation mark inside a term with a backslash.
_ESCAPED_QUOTE_PATTERN = re.compile(r'\\"(?! |$)')
_FAST_PATH_BYTES_PER_FIELD = 24
_FALLBACK_BYTES_PER_FIELD = 80
_PREFIX_BYTES = 4096
_QUOTING_ADVICE = "if a term starts with a quotation mark, save the table with quoting enabled"


def read_delimited(path: Path, string_columns: Collection[str]) -> Table:
    """Read the table at `path`. The columns named in `string_columns` are read as strings."""
    file = TextFile(path)
    file.check_memory_limit(_FAST_PATH_BYTES_PER_FIELD)
    prefix = read_prefix(path, _PREFIX_BYTES)
    layouts = {
        dialect: layout
        for dialect in (detect_dialect(prefix, separator) for separator in SEPARATORS)
        if (layout := detect_layout(_iter_rows_until_error(file, dialect), string_columns))
    }
    if not layouts:
        cause = "no separator splits its rows into the same two or more columns"
        if b'"' in prefix:
            raise make_parse_error(path, "a table", cause, _QUOTING_ADVICE)
        raise make_parse_error(path, "a table", cause)
    dialect = max(layouts, key=lambda dialect: layouts[dialect].compute_score())
    layout = layouts[dialect]
    file.check_memory_limit(layout.column_count * _FAST_PATH_BYTES_PER_FIELD)
    table = read_regular_table(file, dialect, layout)
    if table is not None:
        return table
    file.check_memory_limit(layout.column_count * _FALLBACK_BYTES_PER_FIELD)
    with wrap_parse_errors(path, "a table", csv.Error, _QUOTING_ADVICE):
        return build_table_from_rows(_iter_rows(file, dialect), layout, path, dialect.separator)


def _iter_rows(file: TextFile, dialect: CsvDialect) -> Iterator[NumberedRow]:
    """Yield the non-empty rows of `file`. Raise `csv.Error` if the quoting is invalid."""
    with (
        file.open_text() as stream,
        wrap_parse_errors(file.path, "a UTF-8 table", UnicodeError, "save it as CSV in UTF-8"),
    ):
        lines: Iterable[str] = stream
        if dialect.separator == " ":
            lines = (
                _ESCAPED_QUOTE_PATTERN.sub('""', line.strip(" \r\n")) + "\n" for line in stream
            )
        line_number = 1
        for row, last_line_number in dialect.iter_rows(lines, strict=True):
            if last_line_number > line_number and dialect.may_join_rows(row):
                raise csv.Error(f"a quotation mark in line {line_number} joins several rows")
            if any(map(str.strip, row)):
                yield line_number, row
            line_number = last_line_number + 1


def _iter_rows_until_error(file: TextFile, dialect: CsvDialect) -> Iterator[NumberedRow]:
    """Yield the rows before the first `csv.Error`.

    An incorrect separator causes that error through invalid quoting or an oversized field.
    """
    try:
        yield from _iter_rows(file, dialect)
    except csv.Error:
        return
