"""Parses a result DataFrame into per-topic term lists, for text, HTML, figures and coherence.

A long result has one row per term, and a wide result has one column of terms per measure. Every
column other than these, and than the examples of a label, is part of the topic's title.
"""

from itertools import chain, repeat, takewhile
from typing import Any, NamedTuple, get_args

import polars as pl

from topicterms._utils.escape import escape_control_characters
from topicterms._utils.introspection import convert_to_list, format_preview, format_value
from topicterms._utils.type_aliases import Measure

LONG_COLUMNS = ("measure", "rank", "term", "value")
_LIST_COLUMN_NAMES = (*get_args(Measure), "kappa", "contrast", "terms")
_EXAMPLE_COLUMNS = ("examples", "example_ids")
# Separates the examples, or their ids, in a result whose lists are joined into strings.
EXAMPLE_SEPARATOR = "\n"


class Entry(NamedTuple):
    """A term with its rank and, if the result is a long table, its value."""

    rank: int
    term: str
    value: float | None = None


class Example(NamedTuple):
    """A text that represents a class, with its id if the result has ids."""

    text: str
    id: Any = None

    def format(self, max_length: int) -> str:
        """Return one line such as `[4711] My top-up is pending`, with a truncated text."""
        text = " ".join(self.text.split())
        if len(text) > max_length:
            text = text[: max_length - 1].rstrip() + "…"
        return escape_control_characters(text if self.id is None else f"[{self.id}] {text}")


class Topic(NamedTuple):
    """The term lists of one topic, or of one topic within one group.

    Attributes:
        keys: The value of each title column.
        lists: The entries of each measure, in rank order.
        first_row: The index of the topic's first row in the result.
    """

    keys: dict[str, Any]
    lists: dict[str, list[Entry]]
    first_row: int
    examples: list[Example]

    @property
    def title(self) -> str:
        """A title such as "Topic 3 (year: 1990)", "3 Trade (8%)", or "All topics" for a null id."""
        keys = {column: value for column, value in self.keys.items() if value is not None}
        topic_id = keys.pop("topic", None)
        topic_name = keys.pop("name", None)
        details = [format_percent(keys.pop("share"))] if is_share(keys.get("share")) else []
        details += [f"{column}: {_format_key(value)}" for column, value in keys.items()]
        if topic_name is not None:
            heading = _format_key(topic_name)
            if topic_id is not None:
                heading = f"{topic_id} {heading}"
        elif "topic" in self.keys:
            heading = "All topics" if topic_id is None else f"Topic {topic_id}"
        else:
            return escape_control_characters(", ".join(details))
        title = f"{heading} ({', '.join(details)})" if details else heading
        return escape_control_characters(title)

    def get_terms(self, measure: str) -> list[str]:
        return [entry.term for entry in self.lists.get(measure, ())]


class ResultTopics(NamedTuple):
    title_columns: list[str]
    measures: list[str]
    topics: list[Topic]

    def has_examples(self) -> bool:
        return any(topic.examples for topic in self.topics)

    def build_rows(self) -> list[list[Any]]:
        """Return a header row and one row per topic, with each term list joined by commas."""
        topic_rows = [
            [
                *topic.keys.values(),
                *(", ".join(topic.get_terms(measure)) for measure in self.measures),
            ]
            for topic in self.topics
        ]
        return [[*self.title_columns, *self.measures], *topic_rows]


def is_share(value: object) -> bool:
    return isinstance(value, float) and 0 <= value <= 1


def format_percent(share: float) -> str:
    if 0 < share < 0.0095:
        return f"{share:.1%}" if share >= 0.0005 else "<0.1%"
    return f"{share:.0%}"


def _format_key(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if abs(value) < 100 else f"{value:.10g}"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def is_long_result(table: pl.DataFrame) -> bool:
    return "measure" in table.columns and "term" in table.columns


def find_list_columns(table: pl.DataFrame) -> list[str]:
    """Return the names of the columns that contain term lists, as lists or as joined strings."""
    candidates = [name for name in table.columns if name in _LIST_COLUMN_NAMES]
    return [name for name in candidates if table.get_column(name).dtype in (pl.String, pl.List)]


def read_topics(result: object) -> ResultTopics:
    """Parse `result`. Topics are in order of first appearance, with each one's groups adjacent."""
    if not isinstance(result, pl.DataFrame):
        raise TypeError(
            "the result must be a polars DataFrame, as returned by topic_terms(); got "
            f"{format_value(result)}"
        )
    columns = {column.name: column.to_list() for column in result}
    is_long = is_long_result(result)
    list_columns = find_list_columns(result)
    if not is_long and not list_columns:
        raise ValueError(
            f"the result has the columns {format_preview(columns, 8)}; expected a result of "
            "topic_terms(), label_topics() or kappa_terms()"
        )
    data_columns = LONG_COLUMNS if is_long else list_columns
    example_columns = _find_example_columns(result)
    title_columns = [name for name in columns if name not in (*data_columns, *example_columns)]
    topics_by_key: dict[str, Topic] = {}
    for row_index in range(result.height):
        title_values = [columns[name][row_index] for name in title_columns]
        # The key is a repr because a list is not hashable and NaN is not equal to itself.
        key = repr(title_values)
        if (topic := topics_by_key.get(key)) is None:
            keys = dict(zip(title_columns, title_values, strict=True))
            examples = _parse_examples(*(columns[name][row_index] for name in example_columns))
            topic = Topic(keys, {}, row_index, examples)
            topics_by_key[key] = topic
        if is_long:
            measure = str(columns["measure"][row_index])
            topic.lists.setdefault(measure, []).append(_read_entry(columns, row_index))
        else:
            for measure in list_columns:
                entries = _parse_term_list(columns[measure][row_index])
                topic.lists.setdefault(measure, []).extend(entries)
    measures = list(dict.fromkeys(map(str, columns["measure"]))) if is_long else list_columns
    topics = list(topics_by_key.values())
    for topic in topics:
        _sort_and_validate_entries(topic)
    unique_ids = dict.fromkeys(map(_format_topic_id, topics))
    index_by_id = {topic_id: index for index, topic_id in enumerate(unique_ids)}
    topics.sort(key=lambda topic: index_by_id[_format_topic_id(topic)])
    return ResultTopics(title_columns, measures, topics)


def _find_example_columns(table: pl.DataFrame) -> list[str]:
    """Return the names of the example columns of a label table.

    A class or group column may have such a name too. It is never a list, and it precedes the
    columns `documents` and `terms`.
    """
    key_names = list(takewhile(lambda name: name not in ("documents", "terms"), table.columns))
    names = [
        name
        for name in _EXAMPLE_COLUMNS
        if name in table.columns
        and (name not in key_names or table.get_column(name).dtype == pl.List)
    ]
    return names if "examples" in names else []


def _parse_examples(texts: Any = None, ids: Any = None) -> list[Example]:
    def convert_to_items(value: Any) -> list[Any]:
        if isinstance(value, str):
            return value.split(EXAMPLE_SEPARATOR) if value else []
        return [] if value is None else convert_to_list(value)

    # In a joined string, a null id is an empty line.
    id_values = (None if value == "" else value for value in convert_to_items(ids))
    padded_ids = chain(id_values, repeat(None))
    return list(map(Example, map(str, convert_to_items(texts)), padded_ids))


def _format_topic_id(topic: Topic) -> str:
    return repr(topic.keys.get("topic"))


def _read_entry(columns: dict[str, list[Any]], row_index: int) -> Entry:
    rank = columns["rank"][row_index] if "rank" in columns else None
    value = columns["value"][row_index] if "value" in columns else None
    return Entry(row_index if rank is None else rank, str(columns["term"][row_index]), value)


def _parse_term_list(terms: list[Any] | str | None) -> list[Entry]:
    """Convert one value of a list column to entries.

    A string that was joined with `sep` is split at ", " only to allow line wrapping. The display
    joins the parts with ", " again, so the string is unchanged for any `sep`.
    """
    if isinstance(terms, str):
        terms = terms.split(", ")
    return [Entry(rank, str(term)) for rank, term in enumerate(terms or (), 1)]


def _sort_and_validate_entries(topic: Topic) -> None:
    """Sort each list of `topic` by rank, and reject a list that combines multiple rankings."""
    for measure, entries in topic.lists.items():
        entries.sort(key=lambda entry: entry.rank)
        has_values = bool(entries) and entries[0].value is not None
        unique_ranks = {entry.rank for entry in entries}
        unique_terms = {entry.term for entry in entries}
        if len(unique_ranks) < len(entries) or (has_values and len(unique_terms) < len(entries)):
            raise ValueError(
                f"{topic.title!r} has multiple term lists for measure {measure!r}; expected one. "
                'Add a column that distinguishes them, such as .with_columns(model=pl.lit("a"))'
            )
