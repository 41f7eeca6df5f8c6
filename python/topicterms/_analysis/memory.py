"""Rejects a result that is too large for memory, because polars aborts if an allocation fails."""

from collections.abc import Sequence

import numpy as np

from topicterms._core import can_allocate
from topicterms._data.matrix import Matrix, SparseRows
from topicterms._data.options import RankOptions
from topicterms._utils.errors import InputSizeError, format_keyword

# A row needs 56 bytes in the DataFrame, and the remainder in the arrays that it is built from.
_BYTES_PER_ROW = 80
# Each group column adds this many bytes to a row.
_BYTES_PER_GROUP_KEY = 24


def check_result_memory(
    matrices: list[Matrix],
    selected_rows: Sequence[Sequence[int]],
    group_column_count: int,
    options: RankOptions,
) -> None:
    """Raise a `MemoryError` if the ranking of the `selected_rows` of `matrices` may not fit."""
    row_count = 0
    for matrix, row_indices in zip(matrices, selected_rows, strict=True):
        if isinstance(matrix, SparseRows):
            lengths = np.diff(matrix.indptr)[list(row_indices)]
            row_count += int(lengths.clip(max=options.n_terms).sum())
        else:
            row_count += len(row_indices) * min(options.n_terms, matrix.shape[1])
    row_count *= len(options.measures)
    byte_count = row_count * (_BYTES_PER_ROW + group_column_count * _BYTES_PER_GROUP_KEY)
    if not can_allocate(byte_count):
        raise InputSizeError(
            f"the result has up to {row_count:,} rows and needs {byte_count / 1e9:.1f} GB, more "
            "than this process can allocate; request fewer terms with ",
            format_keyword("n_terms"),
            ", or fewer topics with ",
            format_keyword("topics"),
        )
