"""Builds tables of the topics' shares of each document, and of each group of documents."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._analysis.shares import collect_topic_ids, require_share_frame
from topicterms._data.documents import DocumentWeights, check_document_memory
from topicterms._data.groups import find_groups
from topicterms._data.model_data import AnyModelData
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.fork_safety import check_fork_safety

# The three output columns and the arrays that they are built from need this much for each row.
_BYTES_PER_ROW = 48
# A metadata column adds at most one string view to a row. The strings themselves are shared.
_BYTES_PER_METADATA_VALUE = 16


def build_document_frame(
    model: AnyModelData, documents: DocumentWeights, metadata: pl.DataFrame | None
) -> pl.DataFrame:
    """Return `document`, `topic`, `share` and the columns of `metadata`, for each pair."""
    topic_ids = collect_topic_ids(model)
    document_indices = pl.Series("document", np.arange(len(documents.weights)))
    # A metadata column that repeats the output column `document` is not a conflict.
    columns = [
        column
        for column in (() if metadata is None else metadata)
        if not (column.dtype.is_integer() and column.equals(document_indices, check_names=True))
    ]
    _reject_conflicts("metadata", columns, ("document", "topic", "share"))
    row_size = _BYTES_PER_ROW + _BYTES_PER_METADATA_VALUE * len(columns)
    check_document_memory(len(document_indices), len(topic_ids), row_size)
    proportions = documents.compute_proportions(topic_ids.to_list())
    result = _unpivot([document_indices, *columns], topic_ids, proportions)
    names = ["document", "topic", "share", *(column.name for column in columns)]
    return pl.DataFrame({name: result[name] for name in names})


def build_mean_frame(
    model: AnyModelData, documents: DocumentWeights, key_columns: list[pl.Series]
) -> pl.DataFrame:
    """Return `key_columns`, `topic` and its mean `share` of the group's non-empty documents."""
    _reject_conflicts("by", key_columns, ("topic", "share"))
    topic_ids = collect_topic_ids(model)
    proportions = documents.compute_proportions(topic_ids.to_list())
    is_nonempty = ~np.isnan(proportions[:, 0])
    proportions[~is_nonempty] = 0
    if not key_columns:
        means = proportions.sum(axis=0, keepdims=True) / is_nonempty.sum()
        return pl.DataFrame(_unpivot([], topic_ids, means))
    check_fork_safety()
    keys, order, offsets = find_groups(key_columns)
    if order is not None:
        proportions, is_nonempty = proportions.take(order, axis=0), is_nonempty[order]
    document_counts = np.add.reduceat(is_nonempty, offsets[:-1], dtype=np.intp)
    with np.errstate(invalid="ignore"):  # A group may have only empty documents.
        means = np.add.reduceat(proportions, offsets[:-1]) / document_counts[:, None]
    # The columns are renamed because polars interprets a name such as "^x$" as a regex.
    sort_keys = pl.DataFrame({str(index): column for index, column in enumerate(keys)})
    key_order = sort_keys.select(pl.arg_sort_by(sort_keys.columns, nulls_last=True)).to_series()
    return pl.DataFrame(
        _unpivot(keys[key_order].get_columns(), topic_ids, means[key_order.to_numpy()])
    )


def concat_group_shares(model: AnyModelData) -> pl.DataFrame:
    """Return the group columns, `topic` and `share`, from the shares of each group's own model."""
    _reject_conflicts("by", model.group_columns, ("topic", "share"))
    check_fork_safety()
    frames = [require_share_frame(group) for group in model.models]
    group_indices = np.repeat(np.arange(len(frames)), [frame.height for frame in frames])
    keys = {column.name: column[group_indices] for column in model.group_columns}
    return pl.DataFrame(keys | pl.concat(frames).to_dict())


def _unpivot(
    key_columns: list[pl.Series], topic_ids: pl.Series, shares: NDArray[Any]
) -> dict[str, pl.Series]:
    """Return the columns of a long table, given a row of `shares` for each key."""
    row_count, topic_count = shares.shape
    row_indices = pl.Series(np.arange(row_count, dtype=np.uint32).repeat(topic_count))
    topic_indices = pl.Series(np.tile(np.arange(topic_count, dtype=np.uint32), row_count))
    return {
        **{column.name: column[row_indices] for column in key_columns},
        "topic": topic_ids[topic_indices],
        "share": pl.Series(shares.ravel(), nan_to_null=True),
    }


def _reject_conflicts(
    parameter_name: str, columns: list[pl.Series], output_names: tuple[str, ...]
) -> None:
    for column in columns:
        if column.name in output_names:
            example = ", to 'doc_id' if it has their names" if column.name == "document" else ""
            raise InputValueError(
                Argument(parameter_name),
                f" has the column {column.name!r}, which conflicts with the output column of that "
                f"name; rename it{example}",
            )
