"""Finds each topic's best match in another model.

The similarity of two topics is the dot product of the square roots of their probabilities (the
Bhattacharyya coefficient). `rust/core/src/matching.rs` defines the score that ranks candidates.
"""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import find_best_matches
from topicterms._data.matrix import Matrix, SparseRows, convert_to_sparse, list_entries, sum_columns
from topicterms._data.model_data import AnyModelData, GroupedModelData, ModelData
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.introspection import format_preview

# Dense similarities are computed for this many topics of each model at a time.
_BLOCK_SIZE = 1024


class _Matches(NamedTuple):
    """Each topic's best candidate. `scores` and `similarities` are 0 for a topic with none."""

    indices: NDArray[np.uint32]
    similarities: NDArray[np.float64]
    scores: NDArray[np.uint32]


def build_match_frame(a: AnyModelData, b: AnyModelData) -> pl.DataFrame:
    """Return a frame with a row for each topic of `a`, and its best match in `b`."""
    if isinstance(a, GroupedModelData) or isinstance(b, GroupedModelData):
        raise InputValueError(
            "cannot match a grouped model; pass one of its .models, or the result of ",
            Argument("marginal_topic_model", after="()"),
        )
    forward, backward = _find_matches(a, b)
    has_match = forward.scores > 0
    indices = pl.Series(forward.indices).scatter(np.flatnonzero(~has_match), None)
    is_mutual = backward.indices[forward.indices] == np.arange(len(indices))
    return pl.DataFrame(
        {
            "topic": a.build_topic_column(),
            "match": b.build_topic_column()[indices],
            "similarity": forward.similarities.clip(max=1),
            "mutual": is_mutual & has_match,
        }
    )


def _find_matches(a: ModelData, b: ModelData) -> tuple[_Matches, _Matches]:
    """Return the matches of `a` in `b`, and those of `b` in `a`."""
    columns_in_b, columns_in_a = b.terms.find(a.terms), a.terms.find(b.terms)
    shared_columns = np.flatnonzero(columns_in_b < len(b.terms))
    if not len(shared_columns):
        raise ValueError(
            f"a and b have no term in common: a has {format_preview(a.terms)}, and b has "
            f"{format_preview(b.terms)}. Fit both models with the same tokenizer"
        )
    a_roots, b_roots = _compute_roots(a), _compute_roots(b)

    # Compute the centroid of the topics of both models, in the term order of each model.
    topic_count = len(a.topic_ids) + len(b.topic_ids)
    a_contribution = sum_columns(a_roots) / topic_count
    b_contribution = sum_columns(b_roots) / topic_count
    a_centroid = a_contribution + np.append(b_contribution, 0)[columns_in_b]
    b_centroid = b_contribution + np.append(a_contribution, 0)[columns_in_a]
    squared_norm = float(a_contribution @ a_centroid + b_contribution @ b_centroid)
    id_codes = {topic_id: code for code, topic_id in enumerate(a.topic_ids + b.topic_ids)}
    a_codes = [id_codes[topic_id] for topic_id in a.topic_ids]
    b_codes = [id_codes[topic_id] for topic_id in b.topic_ids]
    a_summaries = _summarize_topics(a_roots, a_centroid, squared_norm, a_codes)
    b_summaries = _summarize_topics(b_roots, b_centroid, squared_norm, b_codes)

    if isinstance(a_roots, SparseRows) or isinstance(b_roots, SparseRows):
        a_roots, b_roots = convert_to_sparse(a_roots), convert_to_sparse(b_roots)
        forward = find_best_matches((a_roots, b_roots, columns_in_b), a_summaries, b_summaries)
        backward = find_best_matches((b_roots, a_roots, columns_in_a), b_summaries, a_summaries)
        return _Matches(*forward), _Matches(*backward)
    a_roots = _select_columns(a_roots, shared_columns)
    b_roots = _select_columns(b_roots, columns_in_b[shared_columns])
    return _find_dense_matches(a_roots, b_roots, a_summaries, b_summaries)


def _compute_roots(model: ModelData) -> Matrix:
    """Return the square roots of the model's probabilities."""
    probabilities = model.compute_probabilities()
    if not isinstance(probabilities, SparseRows):
        return np.sqrt(probabilities, out=probabilities)  # A dense result is always a copy.
    entries = slice(int(probabilities.indptr[-1]))
    return probabilities._replace(
        data=np.sqrt(probabilities.data[entries]), indices=probabilities.indices[entries]
    )


def _summarize_topics(
    roots: Matrix, centroid: NDArray[Any], centroid_squared_norm: float, id_codes: list[int]
) -> NDArray[np.float64]:
    """Return the core's `Summary` of each row of `roots`."""
    if isinstance(roots, SparseRows):
        rows, columns, values = list_entries(roots)
        squared_norms = np.bincount(rows, values * values)
        dot_products = np.bincount(rows, values * centroid[columns])
    else:
        squared_norms, dot_products = np.einsum("ij,ij->i", roots, roots), roots @ centroid
    return np.column_stack([squared_norms, dot_products - centroid_squared_norm / 2, id_codes])


def _select_columns(matrix: NDArray[Any], columns: NDArray[Any]) -> NDArray[Any]:
    is_identity = np.array_equal(columns, np.arange(matrix.shape[1]))
    return matrix if is_identity else matrix.take(columns, axis=1)


def _find_dense_matches(
    a_roots: NDArray[Any],
    b_roots: NDArray[Any],
    a_summaries: NDArray[np.float64],
    b_summaries: NDArray[np.float64],
) -> tuple[_Matches, _Matches]:
    """Match in both directions, from one pass over blocks of the similarity matrix."""
    forward, backward = (
        _Matches(np.zeros(count, np.uint32), np.zeros(count), np.zeros(count, np.uint32))
        for count in (len(a_roots), len(b_roots))
    )
    for a_rows, b_rows in product(_split_rows(len(a_roots)), _split_rows(len(b_roots))):
        block = a_roots[a_rows] @ b_roots[b_rows].T
        a_block, b_block = a_summaries[a_rows], b_summaries[b_rows]
        matches = _Matches(*find_best_matches(np.ascontiguousarray(block), a_block, b_block))
        _merge_matches(forward, matches, a_rows.start, b_rows.start)
        matches = _Matches(*find_best_matches(np.ascontiguousarray(block.T), b_block, a_block))
        _merge_matches(backward, matches, b_rows.start, a_rows.start)
    return forward, backward


def _split_rows(row_count: int) -> list[slice]:
    return [slice(start, start + _BLOCK_SIZE) for start in range(0, row_count, _BLOCK_SIZE)]


def _merge_matches(
    best_matches: _Matches, block: _Matches, topic_offset: int, candidate_offset: int
) -> None:
    """Update `best_matches` where `block` has a higher score. The earlier candidate wins a tie."""
    topic_indices = topic_offset + np.arange(len(block.scores))
    is_better = block.scores > best_matches.scores[topic_indices]
    topic_indices = topic_indices[is_better]
    best_matches.indices[topic_indices] = candidate_offset + block.indices[is_better]
    best_matches.similarities[topic_indices] = block.similarities[is_better]
    best_matches.scores[topic_indices] = block.scores[is_better]
