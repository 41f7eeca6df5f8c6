"""Dense and sparse topics × terms matrices, in the layouts that the core reads without a copy."""

from decimal import Decimal
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from topicterms._core import summarize_rows
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.introspection import format_value, is_library_instance, is_sparse
from topicterms._utils.threads import get_thread_limit

MAX_TOPICS = 100_000
MAX_TERMS = 100_000_000
TRANSPOSE_ARGUMENT = Argument("beta.T")


class SparseRows(NamedTuple):
    """A CSR matrix with SciPy's attribute names. The indices of each row are ascending."""

    data: NDArray[np.float64]
    indices: NDArray[np.uint32]
    indptr: NDArray[np.uint64]
    shape: tuple[int, int]


type Matrix = NDArray[np.floating[Any]] | SparseRows


def is_matrix(value: object) -> bool:
    return isinstance(value, np.ndarray | list | tuple) or is_sparse(value)


def convert_to_real_array(values: Any, name: str) -> NDArray[Any]:
    """Convert `values` to an array of real numbers. `name` identifies them in error messages.

    Masked values become NaN, which later validation rejects.
    """
    try:
        array = np.asarray(values)
        if array.dtype == object and all(
            value is None or isinstance(value, Real | Decimal) for value in array.flat
        ):
            array = array.astype(np.float64)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} must contain numbers in rows of equal length: {error}") from None
    except TypeError:
        raise TypeError(f"{name} must be an array of numbers; got {format_value(values)}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must contain real numbers; got dtype {array.dtype}")
    # `np.asarray` discards the mask of a masked array, and the masks of a list of masked rows.
    if type(values) is not np.ndarray:
        rows = values if isinstance(values, list | tuple) and array.ndim == 2 else [values]
        if any(hasattr(row, "_mask") and np.ma.is_masked(row) for row in rows):
            return np.where(np.ma.getmaskarray(np.ma.asarray(values)), np.nan, array)
    return array


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise ValueError(
            f"the matrix has shape {shape}; expected (topics, terms), with at least one of each"
        )
    if shape[0] > MAX_TOPICS or shape[1] > MAX_TERMS:
        raise InputValueError(
            f"the matrix is {shape[0]:,} topics × {shape[1]:,} terms; the limits are "
            f"{MAX_TOPICS:,} topics and {MAX_TERMS:,} terms. If it is transposed, pass ",
            TRANSPOSE_ARGUMENT,
        )


def convert_to_matrix(beta: Any) -> Matrix:
    """Return a read-only view of `beta` if the core supports its layout, and otherwise a copy."""
    if isinstance(beta, SparseRows):
        check_shape(beta.shape)
        return _convert_csr_matrix(beta)
    if is_sparse(beta):
        check_shape(beta.shape)
        csr_matrix = beta.tocsr()
        if not csr_matrix.has_canonical_format:
            csr_matrix = csr_matrix.copy()
            csr_matrix.sum_duplicates()
        if csr_matrix.nnz < csr_matrix.shape[0] * csr_matrix.shape[1]:
            return _convert_csr_matrix(csr_matrix)
        # Every entry is stored, so the dense form is smaller. It also supports log probabilities.
        beta = csr_matrix.data[: csr_matrix.nnz].reshape(csr_matrix.shape)
    if is_library_instance(beta, "pandas", "DataFrame") or is_library_instance(
        beta, "polars", "DataFrame", "LazyFrame"
    ):
        raise TypeError(
            "beta must be a matrix; got a table, whose labels would be discarded. Pass the table "
            "to topic_terms() as the model, or pass beta.to_numpy()"
        )
    array = convert_to_real_array(beta, "the matrix")
    check_shape(array.shape)
    fits_float32 = array.dtype.kind == "f" and array.itemsize <= 4
    dtype = np.float32 if fits_float32 else np.float64
    return make_read_only(array, dtype, "F" if array.flags.f_contiguous else "C")


def make_read_only(
    array: NDArray[Any], dtype: type, order: Literal["C", "F"] = "C"
) -> NDArray[Any]:
    """Return an aligned, read-only array. The flags of `array` itself are not modified."""
    view: NDArray[Any] = np.asarray(array, dtype, order)
    view = view.view() if view.flags.aligned else view.copy(order)
    view.setflags(write=False)
    return view


def _convert_csr_matrix(matrix: Any) -> SparseRows:
    """Convert a SciPy CSR matrix or `SparseRows` to read-only arrays of the core's dtypes."""
    indices = matrix.indices.view(np.uint32) if matrix.indices.dtype == np.int32 else matrix.indices
    return SparseRows(
        make_read_only(convert_to_real_array(matrix.data, "the matrix"), np.float64),
        make_read_only(indices, np.uint32),
        make_read_only(matrix.indptr, np.uint64),
        (int(matrix.shape[0]), int(matrix.shape[1])),
    )


def build_sparse_from_entries(
    row_indices: NDArray[Any],
    column_indices: NDArray[Any],
    values: NDArray[Any],
    shape: tuple[int, int],
) -> SparseRows:
    """Build a CSR matrix from coordinate entries in any order. Duplicate entries are summed."""
    row_count, column_count = shape
    flat_indices, inverse_indices = np.unique(
        row_indices.astype(np.int64) * column_count + column_indices, return_inverse=True
    )
    indptr = np.searchsorted(flat_indices, np.arange(row_count + 1) * column_count)
    data = np.bincount(inverse_indices, values).astype(np.float64, copy=False)
    indices = (flat_indices % column_count).astype(np.uint32)
    return SparseRows(data, indices, indptr.astype(np.uint64), shape)


def convert_to_sparse(matrix: Matrix) -> SparseRows:
    if isinstance(matrix, SparseRows):
        return matrix
    is_nonzero = matrix != 0
    indptr = np.append(0, is_nonzero.sum(axis=1).cumsum()).astype(np.uint64)
    indices = np.nonzero(is_nonzero)[1].astype(np.uint32)
    data = matrix[is_nonzero].astype(np.float64, copy=False)
    return SparseRows(data, indices, indptr, matrix.shape)


def list_entries(matrix: SparseRows) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Return the row indices, column indices and values of the stored entries of `matrix`."""
    row_lengths = np.diff(matrix.indptr).astype(np.intp)
    row_indices = np.repeat(np.arange(len(row_lengths)), row_lengths)
    entry_count = int(matrix.indptr[-1])
    return row_indices, matrix.indices[:entry_count], matrix.data[:entry_count]


def get_row(matrix: Matrix, row_index: int) -> NDArray[Any]:
    if not isinstance(matrix, SparseRows):
        return np.asarray(matrix[row_index])
    start, end = matrix.indptr[row_index : row_index + 2].tolist()
    row = np.zeros(matrix.shape[1])
    row[matrix.indices[start:end]] = matrix.data[start:end]
    return row


def get_column(matrix: Matrix, column_index: int) -> NDArray[Any]:
    if not isinstance(matrix, SparseRows):
        return matrix[:, column_index]
    row_indices, column_indices, values = list_entries(matrix)
    return np.bincount(row_indices, values * (column_indices == column_index), matrix.shape[0])


def sum_columns(matrix: Matrix) -> NDArray[Any]:
    if not isinstance(matrix, SparseRows):
        return np.asarray(matrix.sum(axis=0, dtype=np.float64))
    _, column_indices, values = list_entries(matrix)
    return np.bincount(column_indices, values, matrix.shape[1])


class RowStatistics(NamedTuple):
    """Summary statistics of each row of a matrix.

    Attributes:
        minima: The minimum of each row's non-zero values.
        maxima: The maximum of each row's non-zero values.
        is_integer: Whether every value of the matrix is an integer.
    """

    sums: NDArray[np.float64]
    nonzero_counts: NDArray[np.float64]
    minima: NDArray[np.float64]
    maxima: NDArray[np.float64]
    is_integer: bool


def compute_row_statistics(matrix: Matrix) -> RowStatistics:
    statistics = summarize_rows(matrix, get_thread_limit())
    sums, nonzero_counts, minima, maxima, has_fractions = statistics.reshape(-1, 5).T
    return RowStatistics(sums, nonzero_counts, minima, maxima, not has_fractions.any())


def are_integers(values: NDArray[Any]) -> bool:
    if values.dtype.kind in "biu":
        return True
    return bool(np.isfinite(values).all() and (values == values.round()).all())
