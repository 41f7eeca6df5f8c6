"""Word lists whose coherence is scored without a model."""

from typing import NamedTuple

import polars as pl

from topicterms._core import Terms
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.introspection import convert_to_list, format_preview
from topicterms._utils.type_aliases import TopicIds


class WordLists(NamedTuple):
    """Word lists with the columns that identify them.

    Attributes:
        keys: One row per list. It has no columns if the lists have no ids.
        lists: The words of each list, in rank order.
    """

    keys: pl.DataFrame
    lists: list[list[str]]

    def select_topics(self, topics: TopicIds | None) -> list[bool]:
        """Return a mask of the lists whose id is in `topics`. None selects every list."""
        if topics is None:
            return [True] * len(self.lists)
        if not self.keys.width:
            raise InputValueError(
                "the word lists have no topic ids to select by; omit ", Argument("topics")
            )
        # In a result of `label_classes`, the class column is the last key except for "documents".
        key_names = [name for name in self.keys.columns if name != "documents"] or self.keys.columns
        topic_ids = self.keys["topic" if "topic" in key_names else key_names[-1]].to_list()
        requested_ids = convert_to_list(topics)
        if unknown_ids := [topic_id for topic_id in requested_ids if topic_id not in topic_ids]:
            raise InputValueError(
                Argument("topics"),
                f" contains unknown ids ({format_preview(unknown_ids)}); expected ids of the word "
                f"lists ({format_preview(topic_ids)})",
            )
        return [topic_id in requested_ids for topic_id in topic_ids]

    def truncate(self, n_terms: int, exclude: Terms | None) -> list[list[str]]:
        """Return each list's first `n_terms` unique, non-empty words that are not in `exclude`."""
        excluded_words = {"", *(exclude or ())}
        return [
            [word for word in dict.fromkeys(words) if word not in excluded_words][:n_terms]
            for words in self.lists
        ]
