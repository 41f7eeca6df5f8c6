"""Validates corpus term counts, which are stored as a read-only vector in vocabulary order."""

import numpy as np
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.matrix import convert_to_real_array, make_read_only
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.introspection import format_value

Counts = NDArray[np.float64]
# Larger counts could overflow when they are summed.
_MAX_COUNT = 1e290


def validate_counts(values: object, terms: Terms | None = None) -> Counts:
    """Return a read-only copy of `values`. `terms` is used only in error messages."""
    array = convert_to_real_array(values, "counts")
    if array.ndim != 1:
        raise InputValueError(
            Argument("counts"),
            f" is {format_value(values)} with shape {array.shape}; expected one count per term, "
            "a document-term matrix, or a table with the columns 'term' and 'count'",
        )
    counts = make_read_only(array.astype(np.float64), np.float64)
    if not (counts.min(initial=0) >= 0 and counts.max(initial=0) < _MAX_COUNT):
        invalid_index = int(np.argmin((counts >= 0) & (counts < _MAX_COUNT)))
        location = f" for term {terms[invalid_index]!r}" if terms else ""
        raise InputValueError(
            Argument("counts"),
            f" contains {counts[invalid_index]}{location}; every count must be present, finite "
            "and non-negative",
        )
    return counts


def check_count_length(counts: Counts, term_count: int) -> None:
    """Raise unless `counts` has `term_count` entries, of which at least one is positive."""
    if len(counts) != term_count:
        raise InputValueError(
            Argument("counts"),
            f" has {len(counts):,} entries, but the vocabulary has {term_count:,} terms; pass "
            "counts in vocabulary order, or a table with the columns 'term' and 'count' to join "
            "them by term",
        )
    if not counts.max() > 0:
        raise InputValueError(
            Argument("counts"), " contains only zeros; pass each term's count in the corpus"
        )
