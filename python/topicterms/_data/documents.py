"""The records that describe individual documents: their topic proportions and their metadata."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import can_allocate

# Rows whose sum is this close to 1 keep the source's exact values, and therefore its ties.
_SUM_TOLERANCE = 1e-12
# A weight, its proportion, and a copy of that in the order of the groups.
_BYTES_PER_WEIGHT = 24


class DocumentWeights(NamedTuple):
    """Each topic's weight in each document.

    Attributes:
        topic_ids: The id of each column of `weights`, including topics that the model omits.
        weights: A non-negative documents × topics matrix. An empty document's row is all zero or
            all NaN.
        names: Each document's name, if the source has names.
        group_indices: The index of each document's group in a grouped model, if it is recorded.
        row_labels: Each document's value in an unnamed integer index of pandas.
        index_name: The name of the pandas index that `names` come from, if it has one.
    """

    topic_ids: Sequence[Any]
    weights: NDArray[np.float64]
    names: Sequence[Any] | pl.Series | None = None
    group_indices: NDArray[np.intp] | None = None
    row_labels: pl.Series | None = None
    index_name: str | None = None

    def compute_proportions(self, topic_ids: Sequence[Any]) -> NDArray[np.float64]:
        """Return a new matrix with the proportions of `topic_ids`, and NaN for empty documents."""
        row_sums = self.weights.sum(axis=1)
        row_sums[np.abs(row_sums - 1) < _SUM_TOLERANCE] = 1
        row_sums[row_sums == 0] = np.nan
        column_by_topic = {topic_id: index for index, topic_id in enumerate(self.topic_ids)}
        column_indices = [column_by_topic[topic_id] for topic_id in topic_ids]
        proportions = self.weights.take(column_indices, axis=1)
        proportions /= row_sums[:, None]
        return proportions


class Metadata(NamedTuple):
    """A table with a row for each document.

    Attributes:
        row_labels: The table's row names or unnamed index, which is not a column of `frame`.
        has_row_order: False if the source has no guaranteed row order.
    """

    frame: pl.DataFrame
    row_count: int
    row_labels: pl.Series | None = None
    has_row_order: bool = True


def check_document_memory(
    document_count: int, topic_count: int, bytes_per_value: int = _BYTES_PER_WEIGHT
) -> None:
    """Raise `MemoryError` if a value for each document and topic may not fit in memory."""
    byte_count = document_count * topic_count * bytes_per_value
    if not can_allocate(byte_count):
        raise MemoryError(
            f"{document_count:,} documents × {topic_count:,} topics need {byte_count / 1e9:.1f} "
            "GB, more than this process can allocate; pass fewer documents or metadata columns"
        )
