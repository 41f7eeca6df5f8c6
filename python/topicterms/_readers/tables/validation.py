"""Rejects tables whose values show that they are truncated, have extra values, or are no model.

FREX, score and lift need every term, and normalising the rows would hide missing terms or an
included total. These checks only raise errors: they never change how a table is interpreted.
"""

from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from topicterms._core import ROUNDED_SUM_TOLERANCE, SUM_TOLERANCE, Terms
from topicterms._data.matrix import (
    RowStatistics,
    SparseRows,
    are_integers,
    compute_row_statistics,
    get_column,
    get_row,
    sum_columns,
)
from topicterms._data.model_data import ModelData
from topicterms._data.options import COMPLETE_ARGUMENT
from topicterms._io.aggregates import detect_aggregate
from topicterms._io.column_names import AGGREGATE_NAMES, SIZE_NAMES, normalize_column_name
from topicterms._utils.errors import InputValueError

# Weights with true zeros, such as NMF's, also have nonzero values below this fraction of the
# row maximum.
_NEAR_ZERO_RATIO = 1e-3


@np.errstate(all="ignore")
def validate_table_values(
    model: ModelData,
    statistics: RowStatistics,
    has_missing_pairs: bool,
    has_probability_name: bool = False,
    column_names: Terms | None = None,
) -> None:
    """Raise an error if the values of `model` do not look like a complete topics × terms matrix.

    Args:
        model: The model that was read from the table.
        statistics: The row statistics of `model.beta`.
        has_missing_pairs: Whether the table omits any pair of topic and term.
        has_probability_name: Whether the value column's name denotes probabilities.
        column_names: The names of a wide table's numeric columns.
    """
    expects_probabilities = has_probability_name
    if statistics.sums.max() < 0 and not isinstance(model.beta, SparseRows):
        model = ModelData(np.exp(model.beta), model.terms, model.topic_ids)
        statistics = compute_row_statistics(model.beta)
        expects_probabilities = True
    _check_row_sums(model, statistics, has_missing_pairs, expects_probabilities)
    if not 0 < statistics.sums.min() <= statistics.sums.max() < np.inf:
        return  # The ranking reports the invalid value or the empty topic.
    # If every topic sums to 1, then no column can be a size.
    if not _are_close_to_one(statistics.sums, ROUNDED_SUM_TOLERANCE):
        _reject_integer_edge_column(model, statistics)
        if column_names is not None:
            _reject_size_column(column_names)
    reject_equal_term_counts(statistics.nonzero_counts, len(model.terms))


def _check_row_sums(
    model: ModelData,
    statistics: RowStatistics,
    has_missing_pairs: bool,
    expects_probabilities: bool,
) -> None:
    row_sums = statistics.sums
    are_counts = statistics.is_integer
    are_probabilities = _are_close_to_one(row_sums, SUM_TOLERANCE)
    if are_probabilities and not isinstance(model.topic_ids[-1], str):
        return
    if not 0 < row_sums.min() <= row_sums.max() < np.inf:
        return  # The ranking reports the invalid value or the empty topic.
    _reject_aggregate_topic(model, row_sums)
    if are_probabilities:
        return
    # A small extra value is within `ROUNDED_SUM_TOLERANCE`, so the strict tolerance is used first.
    if not are_counts:
        _reject_extra_edges(model, row_sums, SUM_TOLERANCE)
    if not has_missing_pairs and _are_close_to_one(row_sums, ROUNDED_SUM_TOLERANCE):
        return
    _reject_aggregate_term(model, row_sums)
    if not are_counts:
        _reject_normalized_columns(model, row_sums)
        if not _are_close_to_one(row_sums, ROUNDED_SUM_TOLERANCE):
            _reject_extra_edges(model, row_sums, ROUNDED_SUM_TOLERANCE)
    if expects_probabilities or row_sums.max() <= 1 + ROUNDED_SUM_TOLERANCE:
        _reject_unnormalized_rows(model, row_sums)
    for term_index in (0, len(model.terms) - 1):
        column = get_column(model.beta, term_index)
        if not are_integers(column) and _are_close_to_one(column.sum(), ROUNDED_SUM_TOLERANCE):
            _reject_extra_values(
                f"{model.terms[term_index]!r} sums to 1 over the topics, as their shares do"
            )
    _reject_thresholded_rows(model, statistics)


def _are_close_to_one(sums: NDArray[Any], tolerance: float) -> bool:
    return bool(np.abs(sums - 1).max() <= tolerance)


@np.errstate(all="ignore")
def are_rows_normalized(matrix: NDArray[Any]) -> bool:
    """Return True if each row of `matrix` sums to 1, as probabilities or log probabilities."""
    # Testing the first row alone avoids a full pass over most tables.
    for rows in (matrix[:1], matrix):
        probabilities = np.exp(rows) if rows[0].min() < 0 else rows
        if not _are_close_to_one(probabilities.sum(axis=1), ROUNDED_SUM_TOLERANCE):
            return False
    return True


def _reject_aggregate_topic(model: ModelData, row_sums: NDArray[Any]) -> None:
    """Reject a largest or last topic that is the sum or the mean of the other topics."""
    topic_count = len(row_sums)
    for row_index in (int(row_sums.argmax()), topic_count - 1):
        topic_id = model.topic_ids[row_index]
        # The column sums are computed only if the topic's name or row sum suggests an aggregate.
        if normalize_column_name(str(topic_id)) in AGGREGATE_NAMES or detect_aggregate(
            AGGREGATE_NAMES[0], row_sums[[row_index]], row_sums.sum(), topic_count
        ):
            row = get_row(model.beta, row_index)
            if aggregate := detect_aggregate(topic_id, row, sum_columns(model.beta), topic_count):
                _reject_extra_values(f"the topic {topic_id!r} is the {aggregate} of the others")


def _reject_aggregate_term(model: ModelData, row_sums: NDArray[np.float64]) -> None:
    """Reject the last term, or the first topic's top term, if it is the others' sum or mean."""
    term_count = len(model.terms)
    for term_index in (int(get_row(model.beta, 0).argmax()), term_count - 1):
        term = model.terms[term_index]
        column = get_column(model.beta, term_index)
        if aggregate := detect_aggregate(term, column, row_sums, term_count):
            _reject_extra_values(f"the term {term!r} is the {aggregate} of the others")


def _reject_extra_edges(model: ModelData, row_sums: NDArray[np.float64], tolerance: float) -> None:
    """Reject a matrix that is normalised except for its first or last column or row.

    Such a column or row contains other data, such as the topics' sizes.
    """
    if len(row_sums) > 1 and len(model.terms) > 2:
        first_column = get_column(model.beta, 0)
        last_column = get_column(model.beta, len(model.terms) - 1)
        candidates = ((0, first_column), (-1, last_column), (0, first_column + last_column))
        for term_index, values in candidates:
            if values.max() > tolerance and _are_close_to_one(row_sums - values, tolerance):
                _reject_extra_values(
                    f"each topic sums to 1 only without {model.terms[term_index]!r}"
                )
    for row_index, other_sums in ((0, row_sums[1:]), (-1, row_sums[:-1])):
        if (
            len(other_sums) > 1
            and _are_close_to_one(other_sums, tolerance)
            and row_sums[row_index] > 1 + ROUNDED_SUM_TOLERANCE
        ):
            _reject_extra_values(
                f"the topic {model.topic_ids[row_index]!r} sums to {row_sums[row_index]:.4g}, and "
                "the others to 1"
            )


def _reject_integer_edge_column(model: ModelData, statistics: RowStatistics) -> None:
    """Reject a first or last term whose values are positive integers among fractional weights."""
    if statistics.is_integer:
        return
    for term_index in (0, len(model.terms) - 1):
        column = get_column(model.beta, term_index)
        if are_integers(column) and column.min() > 0:
            _reject_extra_values(
                f"{model.terms[term_index]!r} has only positive integers among fractional "
                "weights, so it looks like the topics' sizes"
            )


def _reject_size_column(column_names: Terms) -> None:
    """Reject a first or last column whose name is in `SIZE_NAMES`."""
    for name in (column_names[0], column_names[-1]):
        if normalize_column_name(name) in SIZE_NAMES:
            _reject_extra_values(f"the column {name!r} is named like a size, not a term or topic")


def reject_equal_term_counts(term_counts: NDArray[Any], vocab_size: int) -> None:
    """Reject three or more sparse topics with equal `term_counts`, as a top-n export has."""
    is_sparse = term_counts[0] < vocab_size
    if is_sparse and len(term_counts) >= 3 and (term_counts == term_counts[0]).all():
        _reject_truncated(
            f"each of the {len(term_counts):,} topics has exactly {term_counts[0]:,.0f} of the "
            f"{vocab_size:,} terms"
        )


def _reject_extra_values(reason: str) -> NoReturn:
    raise InputValueError(
        f"{reason}: drop it from the table or, if it belongs to the model, use ",
        COMPLETE_ARGUMENT,
    )


def _reject_normalized_columns(model: ModelData, row_sums: NDArray[np.float64]) -> None:
    """Reject a matrix whose columns each sum to 1, as those of P(topic | term) do."""
    mean_column_sum = np.array(row_sums.sum() / len(model.terms))
    if len(row_sums) == 1 or not _are_close_to_one(mean_column_sum, ROUNDED_SUM_TOLERANCE):
        return
    if _are_close_to_one(sum_columns(model.beta), ROUNDED_SUM_TOLERANCE):
        raise InputValueError(
            "each term sums to 1 over the topics, so the table contains P(topic given term), or "
            "has its topics and terms swapped: pass the table in which each topic sums to 1. If "
            "these are the terms' weights, use ",
            COMPLETE_ARGUMENT,
        )


def _reject_unnormalized_rows(model: ModelData, row_sums: NDArray[np.float64]) -> NoReturn:
    """Raise an error that names the topic whose sum is furthest from 1."""
    row_index = int(np.abs(row_sums - 1).argmax())
    topic_id = model.topic_ids[row_index]
    row_sum = row_sums[row_index]
    if row_sum < 1:
        _reject_truncated(f"topic {topic_id!r} sums to only {row_sum:.7g}")
    raise InputValueError(
        f"topic {topic_id!r} sums to {row_sum:.7g}; expected 1 for probabilities. If the values "
        "are the weights of every term, use ",
        COMPLETE_ARGUMENT,
    )


def _reject_thresholded_rows(model: ModelData, statistics: RowStatistics) -> None:
    """Reject a matrix if at least half of its rows with zeros have no small nonzero value.

    A row with true zeros also has values near 0, or counts of 1. Truncation leaves a gap between 0
    and the smallest nonzero value.
    """
    _, nonzero_counts, minima, maxima, are_counts = statistics
    has_zeros = nonzero_counts < len(model.terms)
    has_small_values = minima == 1 if are_counts else minima < _NEAR_ZERO_RATIO * maxima
    has_gap = has_zeros & ~has_small_values
    if has_gap.any() and 2 * has_gap.sum() >= has_zeros.sum():
        row_index = int(has_gap.argmax())
        _reject_truncated(
            f"topic {model.topic_ids[row_index]!r} has {nonzero_counts[row_index]:,.0f} of the "
            f"{len(model.terms):,} terms, and no value below {minima[row_index]:.6g}"
        )


def _reject_truncated(reason: str) -> NoReturn:
    raise InputValueError(
        f"the table looks truncated to its top terms: {reason}. Export every term of every topic "
        "or, if nothing is missing, use ",
        COMPLETE_ARGUMENT,
    )
