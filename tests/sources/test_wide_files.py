"""The fast path for wide delimited files, compared with the fallback parser."""

import csv
import io

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st
from topicterms._io.delimited import tables
from topicterms._io.delimited.tables import read_delimited

COLUMN_COUNT = 1100
# The sample of a file of this width has 19 lines, so the last rows are not in it.
ROW_COUNT = 22
IRREGULAR_FIELDS = [
    "",
    "NA",
    "nan",
    "inf",
    "1,5",
    "1.5",
    "1.234",
    " 2 ",
    "−1",
    "x",
    '"',
    "007",
    "1_0",
]


def make_rows(number_format, has_labels, decimal_separator):
    values = np.random.default_rng(0).random((ROW_COUNT, COLUMN_COUNT)) * 9
    rows = [[f"t{index}" for index in range(COLUMN_COUNT)]]
    rows += [
        [format(x, number_format).replace(".", decimal_separator) for x in row] for row in values
    ]
    labels = ["", *(f"topic é {index}" for index in range(ROW_COUNT))]
    return [[label, *row] for label, row in zip(labels, rows, strict=True)] if has_labels else rows


def write_rows(path, rows, separator, line_terminator, quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(
        text, delimiter=separator, lineterminator=line_terminator, quoting=quoting
    ).writerows(rows)
    path.write_text(text.getvalue(), "utf-8", newline="")


def read_contents(path):
    try:
        table = read_delimited(path, ())
    except ValueError as error:
        return str(error)
    labels = [(column.name, column.to_list()) for column in table.label_columns]
    return labels, table.list_names(), table.to_array().tobytes(), list(table.line_numbers)


def read_with_fallback_parser(path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tables, "read_regular_table", lambda *_: None)
        return read_contents(path)


@pytest.mark.parametrize(
    ("separator", "number_format", "decimal_separator", "line_terminator", "quoting"),
    [
        (",", ".17g", ".", "\n", csv.QUOTE_MINIMAL),
        (",", ".0f", ".", "\r\n", csv.QUOTE_ALL),
        (";", ".5f", ",", "\r\n", csv.QUOTE_MINIMAL),
        ("\t", ".6e", ".", "\r", csv.QUOTE_MINIMAL),
        (" ", ".6e", ".", "\n", csv.QUOTE_MINIMAL),
    ],
)
@pytest.mark.parametrize("has_labels", [False, True])
def test_regular_file_needs_no_fallback(
    tmp_path,
    monkeypatch,
    has_labels,
    separator,
    number_format,
    decimal_separator,
    line_terminator,
    quoting,
):
    rows = make_rows(number_format, has_labels, decimal_separator)
    path = tmp_path / "fit.csv"
    write_rows(path, [["A title"], *rows[:5], [], *rows[5:]], separator, line_terminator, quoting)
    expected = read_with_fallback_parser(path)
    assert len(expected[3]) == ROW_COUNT
    monkeypatch.delattr(tables, "build_table_from_rows")
    assert read_contents(path) == expected


@hypothesis.settings(max_examples=40)
@hypothesis.given(
    st.sampled_from([(",", ".4f", "."), (";", ".4f", ","), ("\t", ".0f", "."), (";", ".3f", ".")]),
    st.booleans(),
    st.sampled_from([1, ROW_COUNT]),
    st.sampled_from([0, 1, -1]),
    st.sampled_from([[], ["1", "2"], *([field] for field in IRREGULAR_FIELDS)]),
)
def test_irregular_field_gives_the_result_of_the_fallback(
    tmp_path_factory, dialect, has_labels, row_index, column_index, fields
):
    separator, number_format, decimal_separator = dialect
    rows = make_rows(number_format, has_labels, decimal_separator)
    start = column_index % len(rows[row_index])
    rows[row_index][start : start + 1] = fields
    path = tmp_path_factory.mktemp("wide") / "fit.csv"
    write_rows(path, rows, separator, "\n")
    assert read_contents(path) == read_with_fallback_parser(path)
