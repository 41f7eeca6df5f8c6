"""Parses each topic's top words from sources that contain no model."""

from collections.abc import Iterable, Mapping
from numbers import Number
from typing import Any

import numpy as np
import polars as pl

from topicterms._data.results import find_list_columns, is_long_result, read_topics
from topicterms._data.word_lists import WordLists
from topicterms._readers import bertopic
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.introspection import (
    format_preview,
    format_value,
    is_collection,
    is_library_instance,
    is_missing,
)


def parse_word_lists(source: Any, is_measure_given: bool) -> WordLists | None:
    """Return the word lists in `source`, or None if `source` must be read as a model."""
    if is_library_instance(source, "bertopic", "BERTopic"):
        source = None if is_measure_given else bertopic.get_representation_terms(source)
    if isinstance(source, pl.DataFrame):
        return _parse_result_frame(source)
    if isinstance(source, pl.Series | np.ndarray) or is_library_instance(
        source, "pandas", "Series"
    ):
        is_numeric = isinstance(source, np.ndarray) and source.dtype.kind not in "OU"
        source = None if is_numeric or not is_collection(source) else dict(_iter_items(source))
    elif isinstance(source, list | tuple):
        source = dict(source if all(map(_is_id_and_list, source)) else enumerate(source))
    if isinstance(source, Mapping):
        source = _split_strings(source)
    if not isinstance(source, Mapping) or not _contains_words(source):
        return None
    try:
        topic_ids = pl.Series(
            "topic", [key.item() if isinstance(key, np.generic) else key for key in source]
        )
    except (TypeError, OverflowError):
        raise TypeError(
            f"the topic ids of the word lists must have one type; got {format_preview(source)}"
        ) from None
    return WordLists(topic_ids.to_frame(), list(map(_parse_words, source.values())))


def _split_strings(word_lists: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Split each value of `word_lists` at whitespace, if every non-missing value is a string."""
    strings = {key: value for key, value in word_lists.items() if not is_missing(value)}
    if not strings or not all(isinstance(value, str) for value in strings.values()):
        return word_lists
    for text in strings.values():
        if len(text.split()) == 1:
            raise TypeError(
                f"the words are one flat list, with the single word {text!r}; expected a list of "
                "words for each topic"
            )
        if any(word.endswith((",", ";")) for word in text.split()):
            raise ValueError(
                f"the words {text!r} are separated by commas or semicolons; expected only spaces. "
                "Split each topic's string into a list"
            )
    return {key: strings.get(key, "").split() for key in word_lists}


def _is_id_and_list(item: object) -> bool:
    """Return True if `item` is a (topic id, list) pair, as gensim's `show_topics` returns."""
    if not (isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], Number)):
        return False
    topic_id, words = item
    if isinstance(words, str):
        raise TypeError(
            f"the words of topic {topic_id} are one string; expected a list. Pass "
            "show_topics(formatted=False)"
        )
    return isinstance(words, list)


def _iter_items(column: Any) -> Iterable[tuple[Any, Any]]:
    """Return (topic id, value) pairs. The id is the pandas index label, or else the position."""
    items: Iterable[tuple[Any, Any]] = (
        column.items() if is_library_instance(column, "pandas") else enumerate(column)
    )
    return items


def _contains_words(word_lists: Mapping[Any, Any]) -> bool:
    """Return True if the values of `word_lists` are words, not matrix rows or an stm fit's parts.

    The type of the first entry identifies matrix rows, and the keys identify an stm fit.
    """
    if "beta" in word_lists and "vocab" in word_lists:
        return False
    entries = (entry for value in word_lists.values() if is_collection(value) for entry in value)
    return isinstance(_get_word(next(entries, None)), str)


def _get_word(entry: object) -> Any:
    """Return the word of a (word, weight) pair, or else `entry` itself."""
    return entry[0] if isinstance(entry, list | tuple) and len(entry) == 2 else entry


def _parse_words(entries: Any) -> list[str]:
    """Return the non-missing words in one topic's `entries`."""
    if entries is None:
        return []
    if isinstance(entries, str | set | frozenset) or not is_collection(entries):
        raise TypeError(
            f"a topic's words must be a list in rank order; got {format_value(entries)}"
        )
    words = [word for word in map(_get_word, entries) if not is_missing(word)]
    for word in words:
        if not isinstance(word, str):
            raise TypeError(
                "a word list must contain strings or (word, weight) pairs; got "
                f"{format_value(word)}"
            )
    return words


def _parse_result_frame(frame: pl.DataFrame) -> WordLists | None:
    """Return the word lists in a result of this package, or None if `frame` is not a result."""
    list_columns = [] if is_long_result(frame) else find_list_columns(frame)
    if (
        list_columns == ["terms"]
        and "documents" not in frame.columns
        and frame["terms"].dtype == pl.String
    ):
        return None  # A model's table may also name its term column "terms".
    if not list_columns and not is_long_result(frame):
        return None
    for name in list_columns:
        if frame[name].dtype == pl.String:
            raise InputValueError(
                f"the result's column {name!r} has terms joined into strings; expected lists. "
                "Omit ",
                Argument("sep"),
            )
    if not list_columns and "rank" in frame.columns:
        # Columns that were added after the keys may describe terms, and must not split a list.
        key_columns = [*frame.columns[: frame.columns.index("measure") + 1], "rank"]
        distinct_keys = set(map(repr, zip(*map(frame.get_column, key_columns), strict=True)))
        if len(distinct_keys) == frame.height:
            selected_names = (*key_columns, "topic", "term")
            frame = pl.DataFrame([column for column in frame if column.name in selected_names])
    key_names, measures, topics = read_topics(frame)
    if len(measures) != 1:
        raise ValueError(
            f"the result has lists for {len(measures)} measures ({format_preview(measures)}); "
            "expected 1. Select one"
        )
    topics.sort(key=lambda topic: topic.first_row)
    row_indices = pl.Series([topic.first_row for topic in topics], dtype=pl.UInt32)
    keys = pl.DataFrame(
        [frame.get_column(name).alias("")[row_indices].alias(name) for name in key_names]
    )
    return WordLists(keys, [topic.get_terms(measures[0]) for topic in topics])
