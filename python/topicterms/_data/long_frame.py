"""Converts a model to a long table with one row per non-zero matrix entry."""

import numpy as np
import polars as pl

from topicterms._data.matrix import compute_row_statistics, convert_to_sparse, list_entries
from topicterms._data.model_data import AnyModelData, ModelData
from topicterms._data.vocabulary import convert_to_series


def build_model_frame(model: AnyModelData) -> pl.DataFrame:
    as_counts = all(map(_has_integer_counts, model.models))
    group_frames = [_build_entry_frame(group_model, as_counts) for group_model in model.models]
    frame = pl.DataFrame(schema=group_frames[0].schema)
    for group_frame in group_frames:
        frame.vstack(group_frame, in_place=True)  # `pl.concat` deadlocks in a forked child.
    if conflicts := {column.name for column in model.group_columns} & set(frame.columns):
        raise ValueError(
            f"the group column {conflicts.pop()!r} conflicts with an output column of to_frame(); "
            "rename it"
        )
    row_counts = [group_frame.height for group_frame in group_frames]
    group_indices = pl.Series(np.arange(len(group_frames), dtype=np.uint32).repeat(row_counts))
    # The name is cleared for indexing because polars interprets a name such as "^x$" as a regex.
    key_columns = [
        column.alias("")[group_indices].alias(column.name) for column in model.group_columns
    ]
    return pl.DataFrame([*key_columns, *frame])


def _has_integer_counts(model: ModelData) -> bool:
    """Return True if every value of `model.beta` is a count that fits in int64."""
    statistics = compute_row_statistics(model.beta)
    is_log_scale = model.detect_scale() == "log probabilities"
    return statistics.is_integer and not is_log_scale and float(statistics.maxima.max()) < 2**63


def _build_entry_frame(model: ModelData, as_counts: bool) -> pl.DataFrame:
    matrix = model.beta if as_counts else model.compute_probabilities()
    row_indices, column_indices, values = list_entries(convert_to_sparse(matrix))
    if not values.all():
        is_nonzero = values != 0
        row_indices = row_indices[is_nonzero]
        column_indices = column_indices[is_nonzero]
        values = values[is_nonzero]
    return pl.DataFrame(
        [
            model.build_topic_column()[pl.Series(row_indices.astype(np.uint32))],
            convert_to_series(model.terms.take(column_indices.astype(np.uint32))),
            pl.Series("count", values.astype(np.int64)) if as_counts else pl.Series("beta", values),
        ]
    )
