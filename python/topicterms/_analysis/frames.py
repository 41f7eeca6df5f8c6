"""Converts the core's `RankedTerms` to DataFrames.

This module avoids the polars operations that deadlock in a forked child process (sort, filter,
group_by and concat). It indexes a Series instead of calling `gather`, which uses the query engine.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import RankedTerms
from topicterms._data.vocabulary import build_term_lists
from topicterms._utils.errors import Argument, InputValueError


class TopicKeys(NamedTuple):
    """The key columns of a result, with a row for each topic.

    Attributes:
        groups: The group columns, which are absent if the model is not grouped.
        topics: The topic ids. Integer ids are a list, because creating a Series adds a sixth to
            the time needed to rank a small model.
    """

    groups: list[pl.Series]
    topics: list[int] | pl.Series

    def build_topic_column(self) -> pl.Series:
        if isinstance(self.topics, list):
            return pl.Series("topic", self.topics, pl.Int64)
        return self.topics


class Ranking(NamedTuple):
    """The ranked terms of a call. `lists` is ordered by measure, and then by row of `keys`."""

    keys: TopicKeys
    measures: list[str]
    lists: RankedTerms


def build_topic_frame(keys: TopicKeys, *columns: pl.Series) -> pl.DataFrame:
    """Return a frame with a row for each topic: its `keys`, followed by `columns`."""
    return _build_grouped_frame(keys.groups, keys.build_topic_column(), *columns)


def _build_grouped_frame(group_columns: list[pl.Series], *columns: pl.Series) -> pl.DataFrame:
    group_names = {column.name for column in group_columns}
    if conflicting_names := group_names & {column.name for column in columns}:
        raise InputValueError(
            Argument("by"),
            f" names {conflicting_names.pop()!r}, which conflicts with an output column; rename "
            "that column in the input",
        )
    return pl.DataFrame([*group_columns, *columns])


def repeat_values(values: pl.Series, lengths: NDArray[np.int64]) -> pl.Series:
    """Repeat `values[i]` `lengths[i]` times. `values` is tiled if `lengths` is longer."""
    tile_count = len(lengths) // max(1, len(values))
    if values.dtype == pl.Int64 and not values.null_count():
        tiled_values = np.tile(values.to_numpy(), tile_count)
        return pl.Series(values.name, _repeat_array(tiled_values, lengths))
    tiled_indices = np.tile(np.arange(len(values), dtype=np.uint32), tile_count)
    row_indices = _repeat_array(tiled_indices, lengths)
    # polars would interpret a column name such as "^x$" as a regular expression.
    return values.alias("")[pl.Series(row_indices)].alias(values.name)


def _repeat_array(values: NDArray[Any], lengths: NDArray[np.int64]) -> NDArray[Any]:
    # `repeat` is several times faster with a scalar count than with an array of counts.
    is_uniform = len(lengths) and (lengths == lengths[0]).all()
    return values.repeat(lengths[0] if is_uniform else lengths)


def build_long_frame(ranking: Ranking) -> pl.DataFrame:
    """Return a frame with a row for each measure, topic and term."""
    (group_columns, topics), measures, ranked_terms = ranking
    if isinstance(topics, list):
        frame = pl.Series(ranked_terms.to_struct_array(measures, topics)).struct.unnest()
    else:
        frame = pl.Series(ranked_terms.to_struct_array(measures, None)).struct.unnest()
        frame.insert_column(0, repeat_values(topics, ranked_terms.lengths()))
    if not group_columns:
        return frame
    lengths = ranked_terms.lengths()
    repeated_columns = [repeat_values(column, lengths) for column in group_columns]
    return _build_grouped_frame(repeated_columns, *frame)


def build_label_frame(ranking: Ranking, sep: str | None) -> pl.DataFrame:
    """Return a frame with a row for each topic and a column of terms for each measure."""
    term_lists = build_term_lists(ranking.lists.terms(), ranking.lists.lengths().tolist(), sep)
    topic_count = len(ranking.keys.topics)
    label_columns = [
        term_lists.slice(measure_index * topic_count, topic_count).alias(measure)
        for measure_index, measure in enumerate(ranking.measures)
    ]
    return build_topic_frame(ranking.keys, *label_columns)
