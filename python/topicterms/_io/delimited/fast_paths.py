"""Parses a regular delimited table with the column types of its sample.

polars parses a tall table, and the core a wide one. Both give up on any row that does not conform
to the sample, and leave the file to the fallback parser.
"""

from array import array
from itertools import batched, islice
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms, parse_number_rows
from topicterms._io.column_names import TOPIC_NAMES, normalize_column_name
from topicterms._io.delimited.dialect import CsvDialect
from topicterms._io.files import TextFile, check_memory_limit
from topicterms._io.header_detection import TableLayout, is_number
from topicterms._io.table import Table, parse_numbers
from topicterms._io.text_rows import AMBIGUOUS_NUMBER_PATTERN, IDENTIFIER_PATTERN, classify_columns
from topicterms._utils.threads import get_thread_limit

# polars has a high per-column cost, so it parses wider files only if rows outnumber columns.
_MAX_POLARS_COLUMNS = 1000
_FIELDS_PER_BATCH = 500_000


class _ColumnTypes(NamedTuple):
    """The types that a sample implies.

    Attributes:
        is_numeric: Whether each column is numeric. The others are strings.
        decimal_separator: The decimal point or comma, or None if all numbers are integers.
    """

    is_numeric: NDArray[np.bool_]
    decimal_separator: str | None

    def list_string_indices(self) -> list[int]:
        return np.flatnonzero(~self.is_numeric).tolist()


def read_regular_table(file: TextFile, dialect: CsvDialect, layout: TableLayout) -> Table | None:
    """Parse `file` with the types of the sample. Return None if the fallback parser is needed."""
    column_count = layout.column_count
    first_row_size = len("".join(layout.sample_rows[0])) + column_count
    is_wide = column_count > max(_MAX_POLARS_COLUMNS, file.size / first_row_size)
    if not is_wide and (dialect.is_padded or file.line_count < 2):
        return None
    if (types := _infer_column_types(layout)) is None:
        return None
    table = (_read_wide_table if is_wide else _read_tall_table)(file, dialect, layout, types)
    if table is None or not layout.header:
        return table
    numeric_indices = np.flatnonzero(types.is_numeric).astype(np.uint32)
    names = (layout.header[index] for index in types.list_string_indices())
    return table._replace(
        label_columns=list(map(pl.Series.alias, table.label_columns, names)),
        numeric_names=Terms(layout.header).take(numeric_indices),
    )


def _infer_column_types(layout: TableLayout) -> _ColumnTypes | None:
    """Return None if the sample is ambiguous."""
    sample_rows = layout.sample_rows
    fields = pl.concat([pl.Series(row, dtype=pl.String) for row in sample_rows], rechunk=True)
    is_string, is_numeric = classify_columns(fields, parse_numbers(fields), layout)
    if not (is_string | is_numeric).all() or (layout.header and "" in layout.header[1:]):
        return None
    string_indices = set(np.flatnonzero(is_string).tolist())
    if any(
        is_number(row[index])
        for index in string_indices - layout.find_string_columns()
        for row in sample_rows
    ):
        # The column may have a malformed number, whose line the fallback parser reports.
        return None
    numbers = fields.filter(pl.Series(np.tile(is_numeric, len(sample_rows))))
    floats = numbers.filter(numbers.str.contains("[.,eE]"))
    if floats.is_empty():
        return _ColumnTypes(is_numeric, None)
    if floats.filter(floats.str.contains("[.,]")).str.contains(AMBIGUOUS_NUMBER_PATTERN).all():
        return None
    return _ColumnTypes(is_numeric, "," if floats.str.contains(",", literal=True).any() else ".")


def _read_tall_table(
    file: TextFile, dialect: CsvDialect, layout: TableLayout, types: _ColumnTypes
) -> Table | None:
    """Return the table without its column names."""
    names = layout.header or [""] * layout.column_count

    def infer_dtype(column_index: int) -> type[pl.DataType]:
        if not types.is_numeric[column_index]:
            return pl.String
        has_topic_ids = normalize_column_name(names[column_index]) in TOPIC_NAMES and all(
            row[column_index].isdecimal() for row in layout.sample_rows
        )
        return pl.Float64 if types.decimal_separator and not has_topic_ids else pl.Int64

    try:
        with file.open() as stream:
            frame = pl.read_csv(
                stream,
                has_header=False,
                separator=dialect.separator,
                skip_lines=layout.first_data_line - 1,
                schema={str(index): infer_dtype(index) for index in range(layout.column_count)},
                decimal_comma=types.decimal_separator == ",",
            )
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return None
    if layout.first_data_line - 1 + frame.height < file.line_count:
        # A field spans several lines, possibly because of an unmatched quotation mark.
        return None
    if any(column.null_count() for column in frame):
        frame = frame.filter(pl.any_horizontal(pl.all().is_not_null()))
    numbers = frame.select(map(str, np.flatnonzero(types.is_numeric).tolist()))
    if any(column.null_count() for column in numbers):
        return None
    label_columns = [frame.to_series(index).alias("") for index in types.list_string_indices()]
    return Table(label_columns, None, numbers)


def _read_wide_table(
    file: TextFile, dialect: CsvDialect, layout: TableLayout, types: _ColumnTypes
) -> Table | None:
    """Return the table without its column names."""
    text_indices = [0, *types.list_string_indices()]
    texts: list[list[str]] = []
    line_numbers = array("Q")
    matrices = []
    batch_size = _FIELDS_PER_BATCH // layout.column_count + 1
    with file.open_text() as stream:
        numbered_lines = islice(enumerate(stream, 1), layout.first_data_line - 1, None)
        non_blank_lines = (pair for pair in numbered_lines if not pair[1].isspace())
        try:
            for batch in batched(non_blank_lines, batch_size, strict=False):
                line_numbers.extend(line_number for line_number, _ in batch)
                # The matrices are copied once, when they are concatenated.
                check_memory_limit(file.path, 16 * len(line_numbers) * layout.column_count)
                lines = [line for _, line in batch]
                parsed = parse_number_rows(lines, dialect, *types, text_indices, get_thread_limit())
                if parsed is None:
                    return None
                texts += parsed[0]
                matrices.append(parsed[1].reshape(len(lines), -1))
        except UnicodeError:
            return None
    first_column, *label_columns = (
        pl.Series(column, dtype=pl.String).replace("", None) for column in zip(*texts, strict=True)
    )
    if types.is_numeric[0] and first_column.str.contains(IDENTIFIER_PATTERN).any():
        return None
    return Table(label_columns, None, np.concatenate(matrices), line_numbers)
