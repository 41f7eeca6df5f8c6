"""Formats topics as text for a terminal, and as a Markdown table."""

import re
from collections.abc import Iterator

from topicterms._core import measure_display_width
from topicterms._data.results import ResultTopics, format_percent, is_share
from topicterms._display.titles import format_title
from topicterms._utils.escape import escape_control_characters

# The characters of an example that are displayed. A class may consist of whole books.
MAX_EXAMPLE_LENGTH = 500
# Matches the URLs, email addresses and domain names that a Markdown renderer may turn into links.
_AUTOLINK_PATTERN = re.compile(r"://|www\.|\w@\w|\w\.[a-z]{2}", re.IGNORECASE)


def iter_terminal_lines(topics: ResultTopics, width: int) -> Iterator[str]:
    """Yield each topic's title, and its terms for each measure wrapped to `width` columns."""
    measure_labels = {measure: escape_control_characters(measure) for measure in topics.measures}
    labels = [*measure_labels.values(), *(["example"] if topics.has_examples() else [])]
    indent = max(map(len, labels), default=0) + 4
    for topic in topics.topics:
        yield format_title(topic)
        for measure, label in measure_labels.items():
            terms = topic.get_terms(measure)
            items = [f"{term}," for term in terms[:-1]] + terms[-1:]
            yield from _iter_labeled_lines(label, items, indent, width)
        for example in topic.examples:
            words = example.format(MAX_EXAMPLE_LENGTH).split(" ")
            yield from _iter_labeled_lines("example", words, indent, width)
        yield ""


def _iter_labeled_lines(label: str, items: list[str], indent: int, width: int) -> Iterator[str]:
    for line_index, line in enumerate(_wrap_items(items, width - indent)):
        prefix = "" if line_index else f"  {label}"
        yield (prefix.ljust(indent) + line).rstrip()


def _wrap_items(items: list[str], width: int) -> Iterator[str]:
    """Yield space-separated `items` in lines of `width` columns. An item is never split."""
    line_items: list[str] = []
    line_width = 0
    for item in map(escape_control_characters, items):
        if line_items and line_width + measure_display_width(item) > width:
            yield " ".join(line_items)
            line_items, line_width = [], 0
        line_items.append(item)
        line_width += measure_display_width(item) + 1
    yield " ".join(line_items)


def _escape_markdown(word: str) -> str:
    """Escape the Markdown syntax in `word`.

    An address is put in a code span, because no escape disables autolinks in every renderer.
    """
    if not _AUTOLINK_PATTERN.search(word):
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", word)
    address = word.removesuffix(",")
    delimiter = "`" * (address.count("`") + 1)
    content = address.replace("|", "\\|")
    padding = " " if "`" in address else ""
    return f"{delimiter}{padding}{content}{padding}{delimiter}{word[len(address) :]}"


def format_markdown(topics: ResultTopics) -> str:
    """Return a Markdown table with a row for each topic."""

    def format_cell(value: object) -> str:
        text = "" if value is None else escape_control_characters(str(value))
        return " ".join(map(_escape_markdown, text.split(" ")))

    header, *rows = topics.build_rows()
    if "share" in topics.title_columns:
        share_index = header.index("share")
        for row in rows:
            if is_share(row[share_index]):
                row[share_index] = format_percent(row[share_index])
    lines = [list(map(format_cell, row)) for row in (header, *rows)]
    if topics.has_examples():
        lines[0].append("examples")
        for cells, topic in zip(lines[1:], topics.topics, strict=True):
            examples = (example.format(MAX_EXAMPLE_LENGTH) for example in topic.examples)
            cells.append("<br>".join(map(format_cell, examples)))
    lines.insert(1, ["---"] * len(lines[0]))
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
