"""Lays out a result as a table for a paper, independently of the file format."""

import re
from itertools import takewhile
from typing import Any, NamedTuple

import polars as pl

from topicterms._core import measure_display_width
from topicterms._data.results import (
    LONG_COLUMNS,
    Topic,
    find_list_columns,
    is_long_result,
    is_share,
    read_topics,
)
from topicterms._display.text import MAX_EXAMPLE_LENGTH
from topicterms._display.titles import MEASURE_TITLES
from topicterms._utils.escape import escape_control_characters

# The lines of a cell, which contain no control characters.
type Cell = list[str]

_HEADERS = MEASURE_TITLES | {
    name: name.capitalize()
    for name in ("topic", "name", "share", "group", "documents", "terms", "examples", "contrast")
}
# These widths are in characters. A line of a page has about `_LINE_WIDTH` in a 9 pt font.
_LINE_WIDTH = 84
_CELL_PADDING = 4  # This includes a margin for capital letters and bold headers.
# A column is not widened for a longer word, which is broken instead.
MAX_WORD_WIDTH = 14
_LINE_BREAK_PATTERN = re.compile(r"\s*[\r\n]\s*")


class Table(NamedTuple):
    """The text of a table.

    Attributes:
        widths: Each column's fraction of the line width. Their sum is at most 1.
        is_numeric: Whether each column contains numbers, which are right-aligned.
    """

    header: list[Cell]
    rows: list[list[Cell]]
    widths: list[float]
    is_numeric: list[bool]


def build_table(result: pl.DataFrame) -> Table:
    """Return a row for each topic: its keys, name, share, term lists and remaining columns.

    The keys are the columns of `result` that precede its terms.
    """
    topics = read_topics(result)
    term_columns = LONG_COLUMNS if is_long_result(result) else find_list_columns(result)
    key_names = list(takewhile(lambda name: name not in term_columns, result.columns))
    leading_names = [
        name
        for name in dict.fromkeys([*key_names, "name", "share"])
        if name in topics.title_columns
    ]
    trailing_names = [name for name in topics.title_columns if name not in leading_names]
    example_names = ["examples"] if topics.has_examples() else []
    rows = []
    previous_cells = None
    for topic in topics.topics:
        cells = [_format_key(topic, name) for name in leading_names]
        cells += [
            [escape_control_characters(", ".join(topic.get_terms(measure)))]
            for measure in topics.measures
        ]
        # A join with several quotations repeats a topic, whose cells are shown only once.
        row: list[Cell] = [[] for _ in cells] if cells == previous_cells else cells.copy()
        previous_cells = cells
        if example_names:
            row.append([example.format(MAX_EXAMPLE_LENGTH) for example in topic.examples])
        rows.append(row + [_format_key(topic, name) for name in trailing_names])
    text_names = [*topics.measures, *example_names]
    header = [
        _format_value(_HEADERS.get(name, name))
        for name in (*leading_names, *text_names, *trailing_names)
    ]
    schema = result.schema
    is_numeric = [
        *(schema[name].is_numeric() for name in leading_names),
        *(False for _ in text_names),
        *(schema[name].is_numeric() for name in trailing_names),
    ]
    if not header:
        raise ValueError("result has no rows and no 'topic' column; expected at least one column")
    return Table(header, rows, _compute_widths([header, *rows]), is_numeric)


def _format_key(topic: Topic, column_name: str) -> Cell:
    value = topic.keys[column_name]
    if column_name == "topic" and value is None:
        return ["All topics"]
    if column_name == "share" and is_share(value):
        return ["<0.1%" if 0 < value < 0.0005 else f"{value:.1%}"]
    return _format_value(value)


def _format_value(value: Any) -> Cell:
    if value is None:
        return []
    if isinstance(value, list):
        return [line for item in value for line in _format_value(item)]
    if isinstance(value, float):
        return [f"{value:.4g}" if abs(value) < 1000 else f"{value:.10g}"]
    lines = _LINE_BREAK_PATTERN.split(str(value).replace("\t", " "))
    return [escape_control_characters(line) for line in lines if line]


def _compute_widths(rows: list[list[Cell]]) -> list[float]:
    """Return each column's fraction of the line width.

    A column gets the width of its longest word. The rest of the line is divided in proportion to
    the additional width that each column needs to avoid wrapping.
    """
    min_widths, extra_widths = [], []
    for cells in zip(*rows, strict=True):
        lines = {line for cell in cells for line in cell}
        line_width = max(map(measure_display_width, lines), default=0)
        # A column of short values, such as "before 1900", is not wrapped.
        words = lines if line_width <= MAX_WORD_WIDTH else set(" ".join(lines).split(" "))
        word_width = min(max(map(measure_display_width, words), default=0), MAX_WORD_WIDTH)
        min_widths.append(word_width + _CELL_PADDING)
        # The limit keeps one long quotation from taking the width of all other columns.
        extra_widths.append(min(line_width, 2 * _LINE_WIDTH) - word_width)
    total_width = max(_LINE_WIDTH, sum(min_widths))
    extra_ratio = min(1, (total_width - sum(min_widths)) / max(1, sum(extra_widths)))
    return [
        (min_width + extra_ratio * extra_width) / total_width
        for min_width, extra_width in zip(min_widths, extra_widths, strict=True)
    ]
