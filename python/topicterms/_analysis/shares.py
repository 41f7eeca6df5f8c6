"""Builds tables of the topics' shares of the corpus."""

from typing import Any

import polars as pl

from topicterms._data.model_data import AnyModelData
from topicterms._data.shares import evaluate_shares
from topicterms._utils.errors import warn
from topicterms._utils.fork_safety import check_fork_safety


def collect_topic_ids(model: AnyModelData) -> pl.Series:
    """Return the union of the groups' topic ids, which can differ in a class model."""
    first_column, *other_columns = (group.build_topic_column() for group in model.models)
    if all(column.equals(first_column) for column in other_columns):
        return first_column
    check_fork_safety()
    return pl.concat([first_column, *other_columns]).unique().sort()


def _build_share_table(model: AnyModelData, shares: dict[Any, float]) -> pl.DataFrame:
    topic_ids = collect_topic_ids(model)
    values = [shares[topic_id] for topic_id in topic_ids.to_list()]
    return pl.DataFrame([topic_ids, pl.Series("share", values)])


def require_share_frame(model: AnyModelData) -> pl.DataFrame:
    """Return the columns `topic` and `share`, or raise an error if the model has no shares."""
    shares = None if model.shares is None else model.shares.compute_by_topic()
    if shares is None:
        raise ValueError(
            "the model does not store topic shares; for a scikit-learn or gensim model, pass the "
            "documents as well: topic_shares(model, corpus)"
        )
    return _build_share_table(model, shares)


def build_share_frame(model: AnyModelData) -> pl.DataFrame | None:
    """Return the columns `topic` and `share`, or None if the shares are absent or invalid.

    Invalid shares also emit a warning.
    """
    shares = evaluate_shares(model.shares)
    if isinstance(shares, str):
        warn(f"shares are omitted: {shares}")
        return None
    return None if shares is None else _build_share_table(model, shares)
