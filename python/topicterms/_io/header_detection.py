"""Detects the first row of a table among rows of strings, and whether that row is a header.

Detection reads a sample from the start of the input. The table's column count is the most frequent
row length in the sample. Rows that are shorter or mostly empty are titles. Among the other rows,
the table starts at the first one that has the requested or conventional column names, or else at
the first one. That row is a header unless it is indistinguishable from data (see `_is_header`).
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from topicterms._io.column_matching import has_columns, match_columns
from topicterms._io.column_names import (
    TERM_NAMES,
    TOPIC_NAMES,
    VALUE_NAMES,
    find_column,
    find_long_columns,
    find_term_column,
    is_index_name,
    normalize_column_name,
)

_NUMBER_PATTERN = re.compile(
    r"\s*[-+−]?([0-9]([0-9.,]*[0-9])?\.?|[.,][0-9]+|inf|nan)(e[-+]?[0-9]+)?\s*", re.IGNORECASE
)
_INTEGER_PATTERN = re.compile(r"\s*-?[0-9]{1,18}\s*")
_SAMPLE_ROW_COUNT = 200
_SAMPLE_FIELD_COUNT = 20_000
# This many fields of a wide row suffice to distinguish numbers from strings.
_SAMPLE_COLUMN_COUNT = 50

# The 1-based number of the line on which a row starts, and the row's fields.
NumberedRow = tuple[int, list[str]]


class TableLayout(NamedTuple):
    """The position and shape of a table among rows of strings.

    Attributes:
        header: The column names, or None if the table has no header.
        first_data_line: The 1-based line number of the first data row.
        sample_rows: The first data rows, each with `column_count` fields.
        string_columns: The names of the columns to read as strings, even if they contain numbers.
    """

    header: list[str] | None
    column_count: int
    first_data_line: int
    sample_rows: list[list[str]]
    string_columns: Collection[str] = ()

    def compute_score(self) -> tuple[int, int]:
        """Return a key for comparing separators. The correct one yields the most numeric fields."""
        fields = (field for row in self.sample_rows[-2:] for field in row[:_SAMPLE_COLUMN_COUNT])
        return sum(map(is_number, fields)), len(self.sample_rows)

    def find_string_columns(self) -> set[int]:
        """Return the indices of the columns whose names imply strings, even if all are digits."""
        names = self.header or []
        string_indices = {
            index
            for index, name in enumerate(names[:2])
            if is_index_name(name) and (name or index == 0)
        }
        requested_names = {
            match for name in self.string_columns for match in match_columns(names, name)
        }
        string_indices |= {index for index, name in enumerate(names) if name in requested_names}
        term_name = find_term_column(names)
        if term_name is None and len(names) <= _SAMPLE_COLUMN_COUNT:
            columns = zip(names, zip(*self.sample_rows, strict=True), strict=False)
            non_numeric_names = (
                name for name, fields in columns if not all(map(is_number, fields))
            )
            term_name = find_column(non_numeric_names, TERM_NAMES)
        if term_name is None:
            return string_indices
        long_columns = find_long_columns(names)
        if long_columns is None:
            return string_indices | {names.index(term_name)}
        # The other columns of a long table are group keys, or are ignored.
        numeric_names = (
            *VALUE_NAMES,
            *TOPIC_NAMES,
            normalize_column_name(long_columns.value),
            normalize_column_name(long_columns.topic),
        )
        return string_indices | {
            index
            for index, name in enumerate(names)
            if normalize_column_name(name) not in numeric_names
        }


def is_number(field: str) -> bool:
    return bool(_NUMBER_PATTERN.fullmatch(field))


def detect_layout(
    rows: Iterable[NumberedRow], string_columns: Collection[str]
) -> TableLayout | None:
    """Return the layout of the table in `rows`, or None if they contain no table.

    `rows` must not include empty rows. Only a sample from its start is consumed.
    """
    line_numbers, sample_rows = _read_sample(rows)
    length_counts = Counter(len(row) for row in reversed(sample_rows) if len(row) > 1)
    column_count = max(length_counts, key=length_counts.__getitem__, default=0)
    row_indices = [
        index for index, row in enumerate(sample_rows) if _is_table_row(row, column_count)
    ]
    if not row_indices:
        return None
    # A row above the header is a title, even if it has the same number of fields.
    start = next(
        (index for index in row_indices if _has_expected_names(sample_rows[index], string_columns)),
        row_indices[0],
    )
    # R's write.table omits the header field of the row names.
    first_row = [""] * (column_count - len(sample_rows[start])) + sample_rows[start]
    data_rows = [row for row in sample_rows[start + 1 :] if len(row) == column_count]
    if not _is_header(first_row, data_rows[0] if data_rows else first_row):
        return TableLayout(None, column_count, line_numbers[start], [first_row, *data_rows])
    if not data_rows:
        return None
    # NumPy writes the header as a comment.
    first_row[0] = first_row[0].removeprefix("# ")
    return TableLayout(first_row, column_count, line_numbers[start + 1], data_rows, string_columns)


def _read_sample(rows: Iterable[NumberedRow]) -> tuple[list[int], list[list[str]]]:
    """Return the line numbers and the fields of the first `rows`."""
    line_numbers = []
    sample_rows = []
    field_count = 0
    for line_number, row in rows:
        line_numbers.append(line_number)
        sample_rows.append(row)
        field_count += len(row)
        has_stable_length = len(sample_rows) > 2 and len(row) == len(sample_rows[-2])
        has_enough_fields = field_count > _SAMPLE_FIELD_COUNT and has_stable_length
        if len(sample_rows) >= _SAMPLE_ROW_COUNT or has_enough_fields:
            break
    return line_numbers, sample_rows


def _is_table_row(row: list[str], column_count: int) -> bool:
    """Return False if `row` is a title, which has too few fields or mostly empty ones."""
    non_empty_count = 1 + sum(map(bool, row[1:]))
    min_non_empty_count = max(2, min(column_count / 2, 4))
    return len(row) in (column_count - 1, column_count) and non_empty_count >= min_non_empty_count


def _has_expected_names(row: list[str], string_columns: Collection[str]) -> bool:
    """Return True if `row` has `string_columns` or, by default, a term name and a value name."""
    if string_columns:
        return has_columns(row, list(string_columns))
    return len(row) <= _SAMPLE_COLUMN_COUNT and all(
        find_column(row, names) for names in (TERM_NAMES, VALUE_NAMES)
    )


def _is_header(row: list[str], next_row: list[str]) -> bool:
    """Return True if `row` is a header, given the `next_row` of the table.

    A row is a header if it has a string above a number, or has no numbers. Otherwise its numbers
    must be distinct integers that are plausible as column ids.
    """
    pairs = [pair for pair in zip(row, next_row, strict=True) if pair[0].strip()]
    if any(not is_number(field) and is_number(next_field) for field, next_field in pairs):
        return True
    numeric_pairs = [(field, next_field) for field, next_field in pairs if is_number(field)]
    if not numeric_pairs:
        return True
    if not all(_INTEGER_PATTERN.fullmatch(field) for field, _ in numeric_pairs):
        return False
    ids = [int(field) for field, _ in numeric_pairs]
    if len(set(ids)) < len(ids):
        return False
    if not row[0]:
        return True
    precedes_non_integers = any(
        not _INTEGER_PATTERN.fullmatch(next_field) for _, next_field in numeric_pairs
    )
    if normalize_column_name(row[0]) in TERM_NAMES + TOPIC_NAMES:
        return precedes_non_integers or ids == sorted(ids)
    index_sequences = (list(range(len(ids))), list(range(1, len(ids) + 1)))
    are_column_indices = len(ids) > 1 and ids in index_sequences
    return are_column_indices and (precedes_non_integers or len(ids) == len(row))
