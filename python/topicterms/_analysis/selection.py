"""Selects the models of one call (one for each group) and the topic rows to rank in each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from topicterms._analysis.frames import TopicKeys, repeat_values
from topicterms._data.builders import parse_topic_ids, reject_document_classes
from topicterms._data.model_data import AnyModelData, get_group_keys
from topicterms._utils.errors import Argument, InputValueError, format_setting
from topicterms._utils.introspection import convert_to_list, format_preview
from topicterms._utils.type_aliases import TopicIds


def check_group_columns(model: AnyModelData, by: list[str] | None) -> None:
    """Raise an error unless `by` names all the model's group columns, in any letter case."""
    column_names = [column.name for column in model.group_columns]
    if list(map(str.lower, by or [])) == list(map(str.lower, column_names)):
        return
    if not column_names:
        raise InputValueError(
            Argument("by"),
            f" is {format_preview(by or [])}, but the model has no groups; omit it",
        )
    raise InputValueError(
        f"the model is grouped: it has topics for each {' and '.join(column_names)} "
        f"({format_preview(get_group_keys(model.group_columns))}). Pass ",
        format_setting("by", column_names),
        " to rank each group, or average them with ",
        Argument("marginal_topic_model", after="()"),
    )


class Selection:
    """The topics of `model` that `topics` selects, or all of them if `topics` is None.

    Attributes:
        groups: The group columns, with a row for each of `models`. Empty if there are no groups.
        models: The model of each group.
        rows: The row indices of the selected topics in each of `models`.
    """

    def __init__(self, model: AnyModelData, by: list[str] | None, topics: TopicIds | None) -> None:
        check_group_columns(model, by)
        self.groups = model.group_columns
        self.models = model.models
        self.rows: list[Sequence[int]] = [range(len(model.topic_ids)) for model in self.models]
        if topics is not None:
            topic_ids = self._validate_topic_ids(convert_to_list(topics))
            self.rows = [
                [index for index, topic_id in enumerate(model.topic_ids) if topic_id in topic_ids]
                for model in self.models
            ]

    def has_counts(self) -> bool:
        return all(model.counts is not None for model in self.models)

    def _validate_topic_ids(self, topics: list[Any]) -> set[Any]:
        """Return `topics` as a set of ids. Raise an error for an id that no model has."""
        model_ids = self.models[0].topic_ids
        reject_document_classes(topics, len(model_ids), Argument("topics"))
        id_type = type(model_ids[0])
        needs_parsing = id_type is int or not all(isinstance(topic, id_type) for topic in topics)
        topic_ids = set(parse_topic_ids(topics, "topics") if needs_parsing else topics)
        if unknown_ids := topic_ids.difference(*(model.topic_ids for model in self.models)):
            raise InputValueError(
                Argument("topics"),
                f" contains {format_preview(unknown_ids)}; expected the model's topic ids, which "
                f"range from {model_ids[0]!r} to {model_ids[-1]!r}",
            )
        return topic_ids

    def build_keys(self) -> TopicKeys:
        """Return the group values and the id of each selected topic."""
        first_model = self.models[0]
        topics: list[int] | pl.Series
        if first_model.classes is not None and len(self.models) == 1:
            topics = first_model.classes[pl.Series(self.rows[0], dtype=pl.UInt32)]
        else:
            topic_ids = [
                model.topic_ids[row_index]
                for model, row_indices in zip(self.models, self.rows, strict=True)
                for row_index in row_indices
            ]
            dtype = first_model.get_topic_dtype()
            topics = topic_ids if dtype is pl.Int64 else pl.Series("topic", topic_ids, dtype)
        if not self.groups:
            return TopicKeys([], topics)
        topic_counts = np.array(list(map(len, self.rows)), np.int64)
        return TopicKeys([repeat_values(column, topic_counts) for column in self.groups], topics)
