"""Pivots the rows of a long table into topics × terms matrices."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms, find_grids, scatter_values
from topicterms._data.matrix import Matrix, build_sparse_from_entries, check_shape
from topicterms._data.vocabulary import sort_by_code_point

# A matrix is stored sparse if it has more elements than this for each row of the table.
_MAX_DENSE_RATIO = 4


class LongRows(NamedTuple):
    """The columns of a long table, with the topics encoded as integers.

    Attributes:
        topic_codes: Each row's integer topic id, or its index into `topic_names`.
        terms: Each row's term.
        values: Each row's probability, weight or count.
        topic_names: The distinct topic ids in ascending order, or None if they are integers.
    """

    topic_codes: NDArray[np.int64]
    terms: pl.Series
    values: NDArray[Any]
    topic_names: pl.Series | None = None

    def take(self, row_indices: NDArray[np.uint32]) -> "LongRows":
        return LongRows(
            self.topic_codes[row_indices],
            self.terms[pl.Series(row_indices)],
            self.values[row_indices],
            self.topic_names,
        )


class PivotedMatrix(NamedTuple):
    """A matrix with its labels. `are_terms_sorted` is True if `terms` was sorted by code point."""

    beta: Matrix
    topic_ids: list[int]
    terms: Terms
    are_terms_sorted: bool


class DuplicatePairError(Exception):
    """Two rows of one group have the same topic and term."""


def pivot_rows(rows: LongRows, offsets: list[int]) -> Iterator[PivotedMatrix]:
    """Yield a matrix for each slice of `rows` between consecutive `offsets`.

    Ranking breaks ties by term order, which must not depend on an arbitrary row order. The terms
    are therefore sorted, unless the rows form a complete, regular grid.
    """
    grids = find_grids(rows.topic_codes, rows.terms, offsets)
    for (start, end), grid in zip(pairwise(offsets), grids, strict=True):
        values = rows.values[start:end]
        if grid is None:
            yield _scatter_rows(rows.topic_codes[start:end], rows.terms[start:end], values)
        else:
            yield reshape_grid(*grid, values, sort_topics=rows.topic_names is None)


def reshape_grid(
    is_topic_major: bool,
    topic_ids: list[int],
    terms: Terms,
    values: NDArray[Any],
    sort_topics: bool = True,
) -> PivotedMatrix:
    """Reshape `values` into a matrix. The first three arguments are one result of `find_grids`."""
    beta = values.reshape((len(topic_ids), len(terms)), order="C" if is_topic_major else "F")
    if sort_topics and topic_ids != sorted(topic_ids):
        beta = beta[np.argsort(topic_ids)]
        topic_ids = sorted(topic_ids)
    return PivotedMatrix(beta, topic_ids, terms, are_terms_sorted=False)


def _find_distinct_codes(topic_codes: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return `np.unique(topic_codes)`, with a fast path for small non-negative codes."""
    if topic_codes.min() >= 0 and topic_codes.max() <= len(topic_codes):
        return np.flatnonzero(np.bincount(topic_codes))
    return np.unique(topic_codes)


def _scatter_rows(
    topic_codes: NDArray[np.int64], terms: pl.Series, values: NDArray[Any]
) -> PivotedMatrix:
    """Pivot rows in any order. A missing pair gets a probability of 0."""
    topic_ids = _find_distinct_codes(topic_codes)
    distinct_terms, term_codes = Terms.encode_arrow(terms)
    vocab, column_indices = sort_by_code_point(distinct_terms)
    shape = len(topic_ids), len(vocab)
    check_shape(shape)
    is_log_scale = bool(values.min() < 0 and values.max() <= 0)
    beta: Matrix
    if shape[0] * shape[1] > _MAX_DENSE_RATIO * len(values):
        # A missing log probability is -inf and not 0, so a sparse matrix needs linear values.
        linear_values = np.exp(values) if is_log_scale else values
        beta = build_sparse_from_entries(
            topic_ids.searchsorted(topic_codes), column_indices[term_codes], linear_values, shape
        )
        are_pairs_unique = len(beta.data) == len(values)
    else:
        if is_log_scale:
            beta = np.full(shape, -np.inf, values.dtype)
        else:
            beta = np.zeros(shape, values.dtype)
        are_pairs_unique = scatter_values(
            (beta, np.ascontiguousarray(values)), topic_codes, topic_ids, term_codes, column_indices
        )
    if not are_pairs_unique:
        raise DuplicatePairError
    return PivotedMatrix(beta, topic_ids.tolist(), vocab, are_terms_sorted=True)
