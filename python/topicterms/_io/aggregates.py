"""Detects a row or column that is the sum or the mean of the others."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._core import ROUNDED_SUM_TOLERANCE
from topicterms._io.column_names import AGGREGATE_NAMES, normalize_column_name


def detect_aggregate(
    name: object, vector: NDArray[Any], sums: NDArray[Any], vector_count: int
) -> str | None:
    """Return "sum" or "mean" if `vector` is that aggregate of the other vectors, or else None.

    A single value can equal a sum by chance, and similar topics are close to their mean, so these
    two cases also require `name` to be in `AGGREGATE_NAMES`.

    Args:
        name: The label of `vector`.
        vector: One row or column of a matrix.
        sums: The elementwise sum of all `vector_count` rows or columns, including `vector`.
    """
    if vector_count <= 2:
        return None
    has_aggregate_name = normalize_column_name(str(name)) in AGGREGATE_NAMES
    vector = vector.astype(np.float64)

    def is_close_to(expected: NDArray[Any]) -> bool:
        return bool(np.abs(vector - expected).sum() < ROUNDED_SUM_TOLERANCE * vector.sum())

    if (has_aggregate_name or len(vector) > 1) and is_close_to(sums - vector):
        return "sum"
    # A total exceeds the sum of the other vectors if some were removed after it was computed.
    if has_aggregate_name and (vector > sums - vector).all():
        return "sum"
    if has_aggregate_name and len(vector) > 1 and is_close_to(sums / vector_count):
        return "mean"
    return None
