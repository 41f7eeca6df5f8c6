"""Plots the share and the top terms of each topic."""

from typing import TYPE_CHECKING, Any

import polars as pl

from topicterms._data.results import is_share, read_topics
from topicterms._display.layout import (
    COLUMN_INCHES,
    FONT_SIZE,
    LINE_HEIGHT,
    estimate_text_width,
    parse_width,
    wrap_text,
)
from topicterms._display.titles import format_title
from topicterms._display.vega import (
    VALUE_AXIS_STYLE,
    configure_figure,
    escape_label,
    unescape_label,
)
from topicterms._utils.errors import truncate_errors
from topicterms._utils.escape import escape_control_characters
from topicterms._utils.introspection import import_extra

if TYPE_CHECKING:
    from topicterms._display.charts import LabeledBars

_MAX_BARS = 1_000
# The longest bar's fraction of the figure's width.
_BAR_WIDTH_RATIO = 0.22
_LABEL_OFFSET = 4


@truncate_errors
def plot_topics(labels: pl.DataFrame, *, width: float = COLUMN_INCHES) -> "LabeledBars":
    """Draw a line for each topic, largest first: a bar for its share, its title and its words.

    Args:
        labels: A result of `label_topics` or `topic_terms`, joined with `topic_shares` and
            optionally with a column `name`. A line has as many words of the first measure as fit.
        width: The maximum width in inches. The default is one column of a journal.
    """
    figure_width = parse_width(width)
    _, measures, topics = read_topics(labels)
    if not 0 < len(topics) <= _MAX_BARS:
        raise ValueError(
            f"the figure would have {len(topics):,} topics; expected 1 to {_MAX_BARS:,}"
        )
    if not all(is_share(topic.keys.get("share")) for topic in topics):
        raise ValueError(
            "the table must have a 'share' from 0 to 1 for every topic; join it with "
            "topic_shares(model), or with another table with the columns 'topic' and 'share'"
        )
    topics.sort(key=lambda topic: -topic.keys["share"])
    max_share = topics[0].keys["share"] or 1
    axis_width = round(_BAR_WIDTH_RATIO * figure_width)
    marks: list[dict[str, Any]] = []
    for topic in topics:
        share = topic.keys["share"]
        terms = list(map(escape_control_characters, topic.get_terms(measures[0])))
        label_width = figure_width - axis_width * share / max_share - _LABEL_OFFSET
        mark = {"share": share, "terms": escape_label(", ".join(terms))}
        for index, text in enumerate(_fit_label(format_title(topic), terms, label_width)):
            marks.append(
                {**mark, "line": len(marks), "label": escape_label(text), "has_bar": index == 0}
            )
    alt = import_extra("altair", "plot", "plot_topics()")
    from topicterms._display.charts import LabeledBars

    # The plot area contains only the bars, and the labels extend beyond it.
    chart = alt.Chart().encode(
        alt.X("share:Q")
        .title("Share")
        .scale(domain=[0, max_share], nice=False)
        .axis(
            format="~%",
            tickCount=2,
            titleFontSize=FONT_SIZE,
            titleFontWeight="normal",
            **VALUE_AXIS_STYLE,
        ),
        alt.Y("line:O").scale(paddingInner=0.35, paddingOuter=0.25).axis(None),
        tooltip=["terms:N", alt.Tooltip("share:Q", format=".1%")],
    )
    texts = chart.mark_text(align="left", dx=_LABEL_OFFSET, fontSize=FONT_SIZE, clip=False)
    figure = LabeledBars(
        data={"values": marks},
        layer=[chart.transform_filter("datum.has_bar"), texts.encode(text="label:N")],
        width=axis_width,
        height=(LINE_HEIGHT + 1) * len(marks),
    ).transform_calculate(label=unescape_label("datum.label"), terms=unescape_label("datum.terms"))
    return configure_figure(figure.mark_bar())  # type: ignore[no-any-return]


def _fit_label(title: str, terms: list[str], width: float) -> list[str]:
    """Return the lines of `title` and the first term, followed by the terms that fit the last."""
    lines = wrap_text(": ".join([title, *terms[:1]]), width)
    for term in terms[1:]:
        line = f"{lines[-1]}, {term}"
        if estimate_text_width(line) > width:
            break
        lines[-1] = line
    return lines
