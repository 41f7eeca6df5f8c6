"""The term counts of each class of documents."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._data.document_term_matrix import DocumentTermMatrix


class ClassCounts(NamedTuple):
    """Term counts with one row per group and class, in ascending key order. Rows may be empty.

    Attributes:
        keys: The group columns followed by the class column, with their original names.
    """

    keys: list[pl.Series]
    document_counts: NDArray[np.int64]
    matrix: DocumentTermMatrix

    def find_nonempty_classes(self) -> NDArray[np.bool_]:
        return np.asarray(self.matrix.indptr[1:] > self.matrix.indptr[:-1])
