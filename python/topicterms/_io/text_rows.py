"""Converts rows of strings to a `Table`. A column is numeric only if all of its values are."""

from array import array
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._io.header_detection import NumberedRow, TableLayout
from topicterms._io.table import Table, parse_numbers

# In 1,234 or 1.234, the punctuation can be a decimal separator or a thousands separator.
AMBIGUOUS_NUMBER_PATTERN = r"^\s*[1-9][0-9]{0,2}[.,][0-9]{3}\s*$"
# Conversion to a float would alter these identifiers, which have leading zeros or over 15 digits.
IDENTIFIER_PATTERN = r"^\s*(0[0-9]+|[0-9]{16,})\s*$"
# Fields are converted in batches, because Python strings use several times the memory of a Series.
_BATCH_FIELD_COUNT = 100_000


def build_table_from_rows(
    rows: Iterable[NumberedRow], layout: TableLayout, path: Path, separator: str | None
) -> Table:
    """Build the table that `layout` describes from all `rows` of the file at `path`.

    `separator` is None for a spreadsheet, which stores numbers with no decimal separator to check.
    """
    fields, line_numbers = _flatten_rows(rows, layout, path)
    column_count = layout.column_count
    names = layout.header or [""] * column_count
    numbers = parse_numbers(fields)
    string_mask, numeric_mask = classify_columns(fields, numbers, layout)
    label_columns = [
        fields.gather_every(column_count, index).replace("", None).alias(names[index])
        for index in np.flatnonzero(string_mask).tolist()
    ]
    numeric_names = Terms(
        [name for name, is_numeric in zip(names, numeric_mask.tolist(), strict=True) if is_numeric]
    )
    table = Table(
        label_columns,
        numeric_names if layout.header else None,
        numbers.to_numpy().reshape(-1, column_count)[:, numeric_mask],
        line_numbers,
    )
    if separator is not None:
        numeric_field_mask = pl.Series(np.tile(numeric_mask, len(line_numbers)))
        _check_decimal_separators(fields, numeric_field_mask, table, names, separator, path)
    return table


def classify_columns(
    fields: pl.Series, numbers: pl.Series, layout: TableLayout
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return a mask of the string columns and a mask of the numeric columns.

    A column with no name and no values is in neither mask.

    Args:
        fields: The table's fields in row-major order.
        numbers: The result of `parse_numbers(fields)`.
    """
    column_count = layout.column_count
    names = layout.header or [""] * column_count
    is_unparsed = numbers.is_null().to_numpy().reshape(-1, column_count)
    is_missing = np.zeros_like(is_unparsed)
    if is_unparsed.any():
        # R writes a missing number as NA.
        is_missing = fields.str.strip_chars().is_in(["", "NA"]).to_numpy().reshape(-1, column_count)
    is_string = (is_unparsed & ~is_missing).any(axis=0)
    is_string[list(layout.find_string_columns())] = True
    is_string[0] |= fields.gather_every(column_count).str.contains(IDENTIFIER_PATTERN).any()
    is_used = ~is_missing.all(axis=0) | np.array(list(map(bool, names)))
    return is_string & is_used, ~is_string & is_used


def _flatten_rows(
    rows: Iterable[NumberedRow], layout: TableLayout, path: Path
) -> tuple[pl.Series, "array[int]"]:
    """Return the fields of the data rows in row-major order, and the line number of each row."""
    column_count = layout.column_count
    fields = pl.Series(dtype=pl.String)
    line_numbers = array("Q")
    # A row may omit trailing fields only if their columns are unnamed.
    min_field_count = max(
        (index + 1 for index, name in enumerate(layout.header or ()) if name), default=column_count
    )
    batch: list[str] = []
    for line_number, row in rows:
        if line_number < layout.first_data_line:
            continue
        if len(row) != column_count:
            if len(row) < min_field_count or "".join(row[column_count:]).strip():
                raise ValueError(
                    f"{path}, line {line_number:,} has {len(row):,} fields; expected "
                    f"{column_count:,}. The file is truncated, or a quotation mark is missing: "
                    "save it again"
                )
            row = row[:column_count] + [""] * (column_count - len(row))
        line_numbers.append(line_number)
        batch += row
        if len(batch) >= _BATCH_FIELD_COUNT:
            fields.append(pl.Series(batch, dtype=pl.String))
            batch.clear()
    return fields.append(pl.Series(batch, dtype=pl.String)), line_numbers


def _check_decimal_separators(
    fields: pl.Series,
    is_numeric: pl.Series,
    table: Table,
    column_names: list[str],
    separator: str,
    path: Path,
) -> None:
    """Reject numeric `fields` that mix decimal separators, or may have thousands separators.

    At least one number must show that its punctuation is not a thousands separator.
    """
    has_point = fields.str.contains(".", literal=True) & is_numeric
    has_comma = fields.str.contains(",", literal=True) & is_numeric
    has_punctuation = has_point | has_comma
    if has_point.any() and has_comma.any():
        is_invalid = has_comma
        reason = "has a comma, but other numbers have a decimal point"
    elif not has_punctuation.any() or (separator == "," and has_point.equals(is_numeric)):
        return
    elif _are_ambiguous(fields.head(1000), has_punctuation.head(1000)) and _are_ambiguous(
        fields, has_punctuation
    ):
        is_invalid = has_punctuation
        reason = "may have a decimal separator or a thousands separator"
    else:
        return
    field_index = int(is_invalid.to_numpy().argmax())
    row_index, column_index = divmod(field_index, len(column_names))
    raise ValueError(
        f"{path}, {table.format_location(row_index)}: {fields[field_index]!r} in column "
        f"{column_names[column_index]!r} {reason}; save the file without thousands separators"
    )


def _are_ambiguous(fields: pl.Series, mask: pl.Series) -> bool:
    return fields.filter(mask).str.contains(AMBIGUOUS_NUMBER_PATTERN).all()
