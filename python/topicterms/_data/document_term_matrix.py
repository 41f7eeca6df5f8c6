"""The validated representation of a corpus with per-document counts."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicterms._core import Terms, sum_term_counts
from topicterms._data.counts import validate_counts
from topicterms._data.term_counts import TermCounts
from topicterms._utils.threads import get_thread_limit


class DocumentTermMatrix(NamedTuple):
    """A documents × terms CSR matrix of integer counts, with SciPy's attribute names.

    The `indices` of a document may be unsorted and may contain duplicates. If `data` is None, each
    index represents one token.
    """

    data: NDArray[Any] | None
    indices: NDArray[np.uint32]
    indptr: NDArray[np.uint64]
    terms: Terms

    @property
    def width(self) -> int:
        return len(self.terms)

    @property
    def height(self) -> int:
        return len(self.indptr) - 1

    def drop_unused_terms(self) -> "DocumentTermMatrix":
        used_term_ids, new_indices = np.unique(self.indices, return_inverse=True)
        return DocumentTermMatrix(
            self.data, new_indices.astype(np.uint32), self.indptr, self.terms.take(used_term_ids)
        )

    def sum_term_counts(self) -> TermCounts:
        return TermCounts(self.terms, validate_counts(sum_term_counts(self, get_thread_limit())))
