"""Builds the record of a model that a library fitted, without its empty topics.

An empty topic would get plausible terms from the prior, and would lower every term's exclusivity.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topicterms._data.builders import build_model, warn_of_empty_topics
from topicterms._data.model_data import ModelData
from topicterms._data.shares import Shares
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._utils.introspection import is_sparse
from topicterms._utils.type_aliases import VocabLike

# Nearly every non-constant row differs from a constant within this many leading columns.
_SAMPLE_COLUMN_COUNT = 512
# gensim and scikit-learn draw initial weights from Gamma(100, 0.01), which is 1 ± 0.1. No two of
# them differ by this factor.
_MAX_INITIAL_RATIO = 10


def build_fitted_model(
    beta: Any,
    vocab: VocabLike | ResolvedVocab,
    counts: ArrayLike | None = None,
    topic_ids: Sequence[Any] | None = None,
    *,
    is_empty: NDArray[np.bool_] | None = None,
    is_topic_count_fixed: bool = True,
    read_sizes: Callable[[], object] | None = None,
    read_names: Callable[[], object] = lambda: None,
    build_weights: Callable[[], object] | None = None,
) -> ModelData:
    """Build a model record from the non-empty rows of `beta`.

    Args:
        beta: The topics × terms matrix, as a NumPy array or a SciPy sparse matrix.
        vocab: The term of each column.
        counts: The corpus count of each term.
        topic_ids: The id of each row. The default is the row index.
        is_empty: The mask of topics with less than one token. All-zero rows are also empty.
        is_topic_count_fixed: Whether the user set the number of topics, and so expects all of them.
        read_sizes: The `read` function of the model's `Shares`.
        read_names: As in `Shares`.
        build_weights: As in `Shares`.
    """
    if topic_ids is None:
        topic_ids = range(beta.shape[0])
    is_zero = _find_zero_rows(beta)
    is_empty = is_zero if is_empty is None else is_zero | is_empty
    row_indices = select_nonempty_topics(topic_ids, is_empty, is_topic_count_fixed)
    shares = None
    if read_sizes is not None:
        shares = Shares(topic_ids, read_sizes, read_names, build_weights=build_weights)
    if len(row_indices) < len(is_empty):
        beta = beta[row_indices]
        topic_ids = [topic_ids[row_index] for row_index in row_indices]
    return replace(build_model(beta, vocab, counts, topic_ids), shares=shares)


def select_nonempty_topics(
    topic_ids: Sequence[Any], is_empty: NDArray[np.bool_], is_topic_count_fixed: bool = True
) -> list[int]:
    """Return the row indices of the non-empty topics.

    If `is_topic_count_fixed` is True, a warning lists the ids of the empty ones.
    """
    if len(topic_ids) != len(is_empty):
        raise ValueError(
            f"the fit has {len(topic_ids):,} names for {len(is_empty):,} topics; expected one name "
            "for each topic. Save it again"
        )
    if len(is_empty) and is_empty.all():
        raise ValueError(
            f"all {len(is_empty):,} topics of the model are empty; expected at least one topic "
            "with tokens. Fit it again, on more text or with less regularisation"
        )
    if is_topic_count_fixed and is_empty.any():
        warn_of_empty_topics(topic_ids, is_empty)
    return [int(row_index) for row_index in np.flatnonzero(~is_empty)]


def find_uniform_rows(beta: NDArray[Any]) -> NDArray[np.bool_]:
    """Return the mask of uniform rows in `beta`, or all False if every row is uniform.

    A topic with no tokens equals the symmetric prior, so this detects the empty topics of a sampler
    that does not report its counts.
    """
    is_uniform = _find_constant_rows(beta, beta[:, :1])
    return np.zeros_like(is_uniform) if is_uniform.all() else is_uniform


def find_unused_online_topics(
    beta: NDArray[Any], prior: ArrayLike, is_empty: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Return `is_empty` without the topics that an online LDA still assigns documents to.

    Its token counts are running averages, which also fall below 1 for a topic whose documents all
    came in early batches. Such a topic's weights are learned and not the random initial values, and
    its top term is more probable in it than in any non-empty topic.

    `beta` is the topics' weights, which include `prior`.
    """
    row_indices = np.flatnonzero(is_empty)
    if len(row_indices) in (0, len(is_empty)):
        return is_empty
    counts = beta[row_indices] - np.broadcast_to(prior, beta.shape)[row_indices]
    # The spacing allows for rounding error in the subtraction.
    min_counts = (np.abs(counts) + np.spacing(beta[row_indices])).min(axis=1)
    is_learned = counts.max(axis=1) > _MAX_INITIAL_RATIO * min_counts
    top_term_indices = counts.argmax(axis=1)
    probabilities = beta[:, top_term_indices] / beta.sum(axis=1, dtype=np.float64, keepdims=True)
    top_probabilities = probabilities[row_indices, np.arange(len(row_indices))]
    has_distinctive_term = top_probabilities > probabilities[~is_empty].max(axis=0)
    is_unused = is_empty.copy()
    is_unused[row_indices] = ~(is_learned & has_distinctive_term)
    return is_unused


def _find_zero_rows(beta: Any) -> NDArray[np.bool_]:
    if is_sparse(beta):
        return np.asarray(np.ravel(abs(beta).sum(axis=1)) == 0)
    if beta.shape[1] == 1:  # With a single term, 0 is a valid log probability.
        return np.zeros(len(beta), dtype=bool)
    return _find_constant_rows(beta, np.zeros((len(beta), 1)))


def _find_constant_rows(beta: NDArray[Any], row_values: NDArray[Any]) -> NDArray[np.bool_]:
    """Return the mask of rows of `beta` that equal their entry of `row_values` in every column.

    A row is read in full only if its first `_SAMPLE_COLUMN_COUNT` columns match.
    """
    is_constant = np.asarray((beta[:, :_SAMPLE_COLUMN_COUNT] == row_values).all(axis=1))
    is_constant[is_constant] = (beta[is_constant] == row_values[is_constant]).all(axis=1)
    return is_constant
