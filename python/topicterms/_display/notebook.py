"""Displays a result without truncation, in a terminal or a notebook."""

import html
import shutil

import polars as pl

from topicterms._data.results import read_topics
from topicterms._display.text import MAX_EXAMPLE_LENGTH, iter_terminal_lines
from topicterms._display.titles import format_title
from topicterms._utils.errors import truncate_errors
from topicterms._utils.escape import escape_control_characters

# The style is inline because some notebooks remove style sheets. The text colour is inherited, and
# the grey border is visible on both light and dark backgrounds.
_CELL_STYLE = "text-align:left;vertical-align:top;padding:.4em .8em;border-bottom:1px solid #8886"


class ShownTerms:
    """All topics and terms of a result, formatted as text by `repr` and as HTML in a notebook."""

    def __init__(self, result: pl.DataFrame) -> None:
        self._topics = read_topics(result)

    def __repr__(self) -> str:
        width = shutil.get_terminal_size((100, 24)).columns
        return "\n".join(iter_terminal_lines(self._topics, width))

    def _repr_html_(self) -> str:
        measures = self._topics.measures
        has_examples = self._topics.has_examples()
        header = "".join(
            f'<th scope="col" style="{_CELL_STYLE}">{_escape_html(name)}</th>'
            for name in ("", *measures, *(["examples"] if has_examples else []))
        )
        rows = []
        for topic in self._topics.topics:
            term_lists = (
                ", ".join(f"<bdi>{_escape_html(term)}</bdi>" for term in topic.get_terms(measure))
                for measure in measures
            )
            term_cells = "".join(f'<td style="{_CELL_STYLE}">{terms}</td>' for terms in term_lists)
            if has_examples:
                paragraphs = "".join(
                    f'<div dir="auto">{html.escape(example.format(MAX_EXAMPLE_LENGTH))}</div>'
                    for example in topic.examples
                )
                term_cells += f'<td style="{_CELL_STYLE}">{paragraphs}</td>'
            title = _escape_html(format_title(topic))
            title_cell = f'<th scope="row" style="{_CELL_STYLE};min-width:4.5em">{title}</th>'
            rows.append(f"<tr>{title_cell}{term_cells}</tr>\n")
        # The CSS classes prevent MathJax from parsing the text between two dollar signs as TeX.
        return (
            '<table class="tex2jax_ignore mathjax_ignore" '
            'style="border-collapse:collapse;table-layout:auto;color:inherit">\n'
            f"<thead><tr>{header}</tr></thead>\n<tbody>\n{''.join(rows)}</tbody></table>"
        )


def _escape_html(text: str) -> str:
    return html.escape(escape_control_characters(text))


@truncate_errors
def show_terms(result: pl.DataFrame) -> ShownTerms:
    """Show every topic and term of a result, such as one of `topic_terms` or `label_classes`.

    Print the returned object, or make it the last expression of a notebook cell. Every column of
    `result` other than a measure, rank, term, value or example is included in the topic's title.
    """
    return ShownTerms(result)
