"""Plots the ranked terms of each topic."""

from numbers import Integral
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from topicterms._data.results import LONG_COLUMNS, ResultTopics, read_topics
from topicterms._display.layout import (
    BOLD_WIDTH_RATIO,
    COLUMN_INCHES,
    FONT_SIZE,
    LINE_HEIGHT,
    PAGE_INCHES,
    estimate_text_width,
    parse_width,
    wrap_text,
)
from topicterms._display.titles import MEASURE_TITLES, format_title
from topicterms._display.vega import (
    DEFAULT_COLOUR,
    VALUE_AXIS_STYLE,
    configure_figure,
    escape_label,
    split_label_lines,
    unescape_label,
)
from topicterms._utils.errors import InputValueError, format_keyword, truncate_errors
from topicterms._utils.escape import escape_control_characters
from topicterms._utils.introspection import format_preview, format_value, import_extra

if TYPE_CHECKING:
    import altair

    from topicterms._display.charts import SideBySide

_MAX_MARKS = 20_000
_MAX_PANELS = 1_000
# These sizes are in pixels. A panel consists of its term labels and its value axis.
_MAX_LABEL_WIDTH = 150
_LABEL_PADDING = 5
_MIN_AXIS_WIDTH = 44
_MAX_AXIS_WIDTH = 150
# A narrower panel would wrap the examples in its title into many short lines.
_AXIS_WIDTH_WITH_EXAMPLES = 120
_PANEL_SPACING = 10
_TERM_HEIGHT = 11
# The characters of each example that a panel's title includes.
_EXAMPLE_LENGTH = 80
# A colour-blind-safe palette. Other measures have the default colour.
_MEASURE_COLOURS = {
    "frex": "#d55e00",
    "score": "#009e73",
    "lift": "#cc79a7",
    "relevance": "#e69f00",
    "log_odds": "#56b4e9",
}


class _Layout(NamedTuple):
    """The arrangement of a figure's panels.

    Attributes:
        measures_per_row: The number of measures' charts that are side by side.
        column_count: The number of panels in a row of each measure's chart.
        label_widths: The width of each measure's term labels.
        axis_width: The width of every panel's value axis.
    """

    measures_per_row: int
    column_count: int
    label_widths: dict[str, int]
    axis_width: int


@truncate_errors
def plot_terms(
    terms: pl.DataFrame, columns: int | None = None, *, width: float | None = None
) -> "altair.Chart | SideBySide":
    """Draw a result of `topic_terms`: a panel for each topic, and measures side by side.

    FREX values cluster near 1 and relevance is negative, so both are drawn as dots, on one scale
    that spans their range. Other measures are bars from zero, with a scale for each panel.

    Args:
        terms: A result of `topic_terms`. Every column other than measure, rank, term and value is
            included in the panel titles.
        columns: The number of panels in each row of a measure's chart. If they do not fit `width`,
            the figure is wider.
        width: The maximum width in inches. The default is a journal's column (3.3) for one or two
            panels, and otherwise its page (6.5).
    """
    _check_arguments(terms, columns)
    topics = read_topics(terms)
    panel_count = sum(len(topic.lists) for topic in topics.topics)
    if panel_count > _MAX_PANELS:
        raise InputValueError(
            f"the figure would have {panel_count:,} panels; expected at most {_MAX_PANELS:,}. "
            "Select fewer with ",
            format_keyword("topics"),
            " and ",
            format_keyword("measure"),
        )
    if width is None:
        width = COLUMN_INCHES if panel_count <= 2 else PAGE_INCHES
    layout = _choose_layout(topics, columns and int(columns), parse_width(width))
    alt = import_extra("altair", "plot", "plot_terms()")
    from topicterms._display.charts import SideBySide

    charts = [_build_chart(alt, topics, measure, layout) for measure in topics.measures]
    if len(charts) == 1:
        return configure_figure(charts[0])  # type: ignore[no-any-return]
    if layout.measures_per_row < len(charts):
        charts = [alt.concat(*charts, columns=layout.measures_per_row, spacing=_PANEL_SPACING)]
    figure = SideBySide(hconcat=charts, spacing=_PANEL_SPACING)
    return configure_figure(figure)  # type: ignore[no-any-return]


def _measure_labels(topics: ResultTopics, measure: str) -> int:
    """Return the width that the longest term of `measure` needs, including its padding."""
    terms = {term for topic in topics.topics for term in topic.get_terms(measure)}
    width = max(estimate_text_width(escape_control_characters(term)) for term in terms)
    return int(width) + 2 + _LABEL_PADDING


def _choose_layout(topics: ResultTopics, columns: int | None, width: float) -> _Layout:
    """Return the layout with the fewest rows that fits `width`, unless `columns` prevents that."""
    max_label_width = min(_MAX_LABEL_WIDTH + _LABEL_PADDING, int(width) - _MIN_AXIS_WIDTH)
    label_widths = {
        measure: min(_measure_labels(topics, measure), max_label_width)
        for measure in topics.measures
    }
    descending_widths = sorted(label_widths.values(), reverse=True)

    def compute_axis_width(measures_per_row: int, column_count: int) -> int:
        panel_count = measures_per_row * column_count
        label_width = column_count * sum(descending_widths[:measures_per_row])
        return int((width - label_width - _PANEL_SPACING * (panel_count - 1)) / panel_count)

    measure_count = len(topics.measures)
    required_width = _AXIS_WIDTH_WITH_EXAMPLES if topics.has_examples() else _MIN_AXIS_WIDTH
    if columns:
        grid = (measure_count, columns)
    else:
        # One measure's panels are wrapped into rows. Several measures are wrapped as units.
        item_count = len(topics.topics) if measure_count == 1 else measure_count
        for row_count in range(1, item_count + 1):
            items_per_row = -(-item_count // row_count)
            grid = (1, items_per_row) if measure_count == 1 else (items_per_row, 1)
            if compute_axis_width(*grid) >= required_width:
                break
    axis_width = min(max(compute_axis_width(*grid), _MIN_AXIS_WIDTH), _MAX_AXIS_WIDTH)
    return _Layout(*grid, label_widths, axis_width)


def _build_marks(topics: ResultTopics, measure: str, title_width: float) -> list[dict[str, Any]]:
    marks = []
    for index, topic in enumerate(topics.topics):
        paragraphs = [
            format_title(topic),
            *(f"“{text.format(_EXAMPLE_LENGTH)}”" for text in topic.examples),
        ]
        title = escape_label(
            *(line for text in paragraphs for line in wrap_text(text, title_width))
        )
        # Vega would stack the bars of topics with equal titles, so each title is prefixed with its
        # index. The facet header removes the prefix.
        panel = {"panel": f"{index}:{title}", "order": index}
        for rank, term, value in topic.lists.get(measure, ()):
            marks.append(
                {
                    **panel,
                    "rank": rank,
                    "term": escape_label(escape_control_characters(term)),
                    "value": value,
                }
            )
    return marks


def _build_chart(alt: ModuleType, topics: ResultTopics, measure: str, layout: _Layout) -> Any:
    label_width = layout.label_widths[measure]
    panel_width = label_width + layout.axis_width
    # Titles are wrapped alike for all measures, so that a topic's panels are aligned.
    title_width = (min(layout.label_widths.values()) + layout.axis_width) / BOLD_WIDTH_RATIO
    marks = _build_marks(topics, measure, title_width)
    max_terms = max(len(entries) for topic in topics.topics for entries in topic.lists.values())
    chart = alt.Chart({"values": marks}, width=panel_width, height=_TERM_HEIGHT * max_terms)
    colour = _MEASURE_COLOURS.get(measure, DEFAULT_COLOUR)
    uses_dots = measure in ("frex", "relevance")
    chart = (
        chart.mark_circle(color=colour, size=30, opacity=1)
        if uses_dots
        else chart.mark_bar(color=colour)
    )
    # Vega fails on a category such as "constructor", so each term has a prefix, which the axis
    # label expression removes.
    chart = chart.transform_calculate(
        term=unescape_label("datum.term"),
        panel=unescape_label("datum.panel"),
        row="':' + datum.term",
    )
    # If all dots have the same value, an axis that excludes zero would have an empty range.
    includes_zero = not uses_dots or len({mark["value"] for mark in marks}) == 1
    # The term labels are inside the plot area, so that a title can span the entire panel.
    x_channel = (
        alt.X("value:Q")
        .title(None)
        .scale(zero=includes_zero, nice=uses_dots, rangeMin=label_width)
        .axis(
            format="~%" if measure == "document_share" else "~r",
            tickCount=3 if uses_dots else 2,
            **VALUE_AXIS_STYLE,
        )
    )
    # A label limit makes Vega measure each label repeatedly, which slows the rendering.
    has_truncated_terms = _measure_labels(topics, measure) > label_width
    y_channel = (
        alt.Y("row:N")
        .title(None)
        .sort(field="rank", op="min")
        # With the default scales, a panel of bars is a pixel taller than a panel of dots.
        .scale(type="band", paddingInner=0.1, paddingOuter=0.2)
        .axis(
            offset=-label_width,
            labelExpr="slice(datum.value, 1)",
            labelLimit=label_width - _LABEL_PADDING if has_truncated_terms else 0,
            labelFontSize=FONT_SIZE,
            labelPadding=_LABEL_PADDING,
            ticks=False,
            grid=uses_dots,
        )
    )
    title = MEASURE_TITLES.get(measure) or escape_label(escape_control_characters(measure))
    facet = alt.Facet("panel:N", columns=layout.column_count, spacing=_PANEL_SPACING, align="each")
    facet = facet.title(title).sort(field="order", op="min")
    facet = facet.header(
        labelExpr=split_label_lines("slice(datum.value, indexof(datum.value, ':') + 1)"),
        labelFontSize=FONT_SIZE,
        labelFontWeight="bold",
        labelLineHeight=LINE_HEIGHT,
        labelPadding=3,
        labelLimit=0,
        titleFontSize=FONT_SIZE + 1,
        titleFontWeight="normal",
        titlePadding=4,
    )
    chart = chart.encode(
        x=x_channel, y=y_channel, facet=facet, tooltip=["term:N", "rank:Q", "value:Q"]
    )
    chart = chart.resolve_scale(x="shared" if uses_dots else "independent", y="independent")
    return chart.resolve_axis(x="independent")


def _check_arguments(terms: object, columns: object) -> None:
    if columns is not None and (
        not isinstance(columns, Integral) or not 1 <= int(columns) <= _MAX_PANELS
    ):
        raise ValueError(
            f"columns must be an integer from 1 to {_MAX_PANELS:,}; got {format_value(columns)}"
        )
    if not isinstance(terms, pl.DataFrame):
        raise TypeError(
            f"terms must be a polars DataFrame; got {format_value(terms)}. Pass a result of "
            "topic_terms()"
        )
    if missing_names := [name for name in LONG_COLUMNS if name not in terms.columns]:
        raise ValueError(
            f"terms has no column {format_preview(missing_names)}; pass a result of topic_terms()"
        )
    if not 0 < terms.height <= _MAX_MARKS:
        raise InputValueError(
            f"the figure would have {terms.height:,} terms; expected 1 to {_MAX_MARKS:,}. Select "
            "them with ",
            format_keyword("n_terms"),
            " and ",
            format_keyword("topics"),
        )
