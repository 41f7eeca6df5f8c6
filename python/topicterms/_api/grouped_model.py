"""The public class for a model with one matrix per group of documents."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from topicterms._api.topic_model import TopicModel, wrap_plain_model
from topicterms._data.builders import group_models
from topicterms._data.counts import Counts
from topicterms._data.long_frame import build_model_frame
from topicterms._data.matrix import Matrix
from topicterms._data.model_data import AnyModelData, GroupedModelData, get_group_keys
from topicterms._data.serialization import State, deserialize_grouped_model, serialize_grouped_model
from topicterms._utils.errors import truncate_errors
from topicterms._utils.introspection import format_preview, format_value, is_collection


class GroupedModel(TopicModel):
    """A model with a content covariate or time slices, as `read_model` returns it.

    Rank it with `by=`, or average it with `marginal_topic_model`. It exposes the `vocab`, `counts`
    and `topic_ids` that its groups share. Only the elements of `models` have a `beta`.

    Args:
        groups: One row of key values per group.
        models: The model of each group.
        documents: The number of documents in each group.
    """

    __module__ = "topicterms"
    _grouped: GroupedModelData

    @truncate_errors
    def __init__(
        self,
        groups: pl.DataFrame,
        models: Iterable[TopicModel],
        documents: Iterable[float] | None = None,
    ) -> None:
        if not isinstance(groups, pl.DataFrame):
            raise TypeError(
                f"groups must be a polars DataFrame of group keys; got {format_value(groups)}"
            )
        if not is_collection(models):
            raise TypeError(
                f"models must be a list with one model per group; got {format_value(models)}"
            )
        records = []
        for model in models:
            if not isinstance(model, TopicModel) or isinstance(model, GroupedModel):
                raise TypeError(
                    "models must contain one ungrouped TopicModel per group; got "
                    f"{format_value(model)}"
                )
            records.append(model._record)
        object.__setattr__(self, "_grouped", group_models(groups, records, documents))

    @property
    def groups(self) -> pl.DataFrame:
        return self._grouped.groups.clone()

    @cached_property
    def models(self) -> tuple[TopicModel, ...]:
        return tuple(map(wrap_plain_model, self._grouped.models))

    @property
    def documents(self) -> tuple[float, ...] | None:
        return self._grouped.document_counts

    @property
    def keys(self) -> list[Any]:
        """Each group's key: a value, or a tuple if `groups` has multiple columns."""
        return get_group_keys(self._grouped.group_columns)

    @property
    def beta(self) -> Matrix:
        raise AttributeError(
            "a GroupedModel has one beta per group; use .models[i].beta, or "
            "marginal_topic_model(model).beta for their average"
        )

    @cached_property
    def vocab(self) -> tuple[str, ...]:
        if self._grouped.terms is None:
            raise AttributeError("the groups differ in vocab; use .models[i].vocab")
        return self.models[0].vocab

    @property
    def counts(self) -> Counts | None:
        return self._grouped.counts

    @property
    def topic_ids(self) -> tuple[Any, ...]:
        if len({model.topic_ids for model in self.models}) > 1:
            raise AttributeError("the groups differ in topic_ids; use .models[i].topic_ids")
        return self.models[0].topic_ids

    @property
    def scale(self) -> str:
        return self._grouped.detect_scale()

    def to_frame(self) -> pl.DataFrame:
        return build_model_frame(self._grouped)

    def __getstate__(self) -> State:
        return serialize_grouped_model(self._grouped)

    def __setstate__(self, state: State) -> None:
        if "version" in state:
            record = deserialize_grouped_model(state)
        else:  # A pickle of version 2 has already called the constructor, which omits kappa.
            record = replace(self._grouped, kappa=state["_kappa"])
        object.__setattr__(self, "_grouped", record)

    def _format_repr(self) -> str:
        column_names = ", ".join(self.groups.columns)
        return (
            f"<GroupedModel by {column_names}: {format_preview(self.keys)}; "
            f"the first is {self.models[0]}>"
        )


def wrap_model(record: AnyModelData) -> TopicModel:
    if not isinstance(record, GroupedModelData):
        return wrap_plain_model(record)
    model = GroupedModel.__new__(GroupedModel)
    object.__setattr__(model, "_grouped", record)
    return model


def unwrap_model(model: TopicModel) -> AnyModelData:
    return model._grouped if isinstance(model, GroupedModel) else model._record
