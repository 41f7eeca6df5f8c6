"""The immutable model records that the readers produce and the analysis layer consumes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import SUM_TOLERANCE, MatrixError, Terms, validate_matrix
from topicterms._data.counts import Counts
from topicterms._data.matrix import (
    TRANSPOSE_ARGUMENT,
    Matrix,
    SparseRows,
    compute_row_statistics,
    get_row,
)
from topicterms._data.shares import Shares
from topicterms._utils.errors import InputError, InputValueError
from topicterms._utils.threads import get_thread_limit


@dataclass(frozen=True, eq=False)
class ModelData:
    """A topics × terms matrix with its vocabulary and topic ids.

    Attributes:
        classes: The topic ids of a class model in their original dtype, which is not limited to
            integers and strings.
        are_terms_sorted: Whether the reader sorted the terms, which had no order in the source.
        is_count_matrix: Whether `beta` is known to contain the term counts of each class.
    """

    beta: Matrix
    terms: Terms
    topic_ids: tuple[Any, ...]
    counts: Counts | None = None
    classes: pl.Series | None = None
    are_terms_sorted: bool = False
    is_count_matrix: bool = False
    shares: Shares | None = None

    @property
    def models(self) -> tuple["ModelData", ...]:
        """An ungrouped model behaves as a grouped model with one group and no key columns."""
        return (self,)

    @property
    def group_columns(self) -> list[pl.Series]:
        return []

    def get_topic_dtype(self) -> pl.DataType | type[pl.DataType]:
        if self.classes is not None:
            return self.classes.dtype
        return pl.String if isinstance(self.topic_ids[0], str) else pl.Int64

    def build_topic_column(self) -> pl.Series:
        if self.classes is not None:
            return self.classes
        return pl.Series("topic", self.topic_ids, self.get_topic_dtype())

    def detect_scale(self) -> str:
        """Return the scale of `beta`, or raise `ValueError` for its first invalid value."""
        try:
            return validate_matrix(self.beta, get_thread_limit())
        except MatrixError as error:
            raise self.convert_matrix_error(error) from None

    def compute_probabilities(self) -> Matrix:
        """Return `beta` converted to probabilities, so that each row sums to 1."""
        beta = self.beta
        scale = self.detect_scale()
        if isinstance(beta, SparseRows):
            if scale == "probabilities":
                return beta
            row_lengths = np.diff(beta.indptr).astype(np.intp)
            divisors = compute_row_statistics(beta).sums.repeat(row_lengths)
            return beta._replace(data=beta.data[: row_lengths.sum()] / divisors)
        weights = np.exp(beta, dtype=float) if scale == "log probabilities" else beta.astype(float)
        row_sums = weights.sum(axis=1, keepdims=True)
        if np.abs(row_sums - 1).max() > SUM_TOLERANCE:
            weights /= row_sums
        return weights

    def compute_row_probabilities(self, row_index: int, scale: str) -> NDArray[np.float64]:
        row = get_row(self.beta, row_index)
        weights = np.exp(row, dtype=float) if scale == "log probabilities" else row.astype(float)
        return np.asarray(weights / weights.sum())

    def convert_matrix_error(self, error: MatrixError) -> ValueError:
        """Convert `MatrixError` to a `ValueError` that names the topic id and term."""
        error_kind, _, row_index, column_index, value = error.args
        topic_label = f"topic {self.topic_ids[row_index]!r}"
        value_description = f"{topic_label}, term {self.terms[column_index]!r} is {value}"
        if error_kind == "transposed":
            return InputValueError(
                "the matrix appears to be transposed: its columns sum to 1 instead of its rows; "
                "pass ",
                TRANSPOSE_ARGUMENT,
            )
        if error_kind == "empty":
            message = (
                f"{topic_label} contains only zeros; expected at least one positive weight. "
                "Remove it from the matrix, or fit fewer topics"
            )
        elif error_kind == "invalid count":
            message = (
                "log_odds and log_likelihood require a matrix of integer counts, such as the "
                f"result of class_model(), but {value_description}"
            )
        elif error_kind == "overflow":
            message = (
                f"the sum of the weights of {topic_label} overflows; divide them by a constant"
            )
        elif 0 < value < float("inf"):
            message = (
                f"{value_description}, but the matrix contains log probabilities, which cannot be "
                "positive; correct the value"
            )
        elif value < 0:
            message = (
                f"{value_description}; negative values are accepted only as natural logs of "
                "probabilities (no value is positive, and each topic's exp sums to 1). Convert "
                "logits or log10 values to probabilities. Signed loadings (LSA, SVD) cannot be "
                "ranked; fit LDA or NMF"
            )
        else:
            message = (
                f"{value_description}; expected a finite number. Replace missing, masked and "
                "infinite values, or refit the model"
            )
        return ValueError(message)


@dataclass(frozen=True, eq=False)
class GroupedModelData:
    """One model per row of `groups`.

    Attributes:
        document_counts: The number of documents in each group, if the source records it.
        kappa: stm's content deviations: one row per topic, one per group, and optionally one per
            topic-group interaction.
        shares: The topic shares of the entire corpus, across all groups.
    """

    groups: pl.DataFrame
    models: tuple[ModelData, ...]
    document_counts: tuple[float, ...] | None = None
    kappa: NDArray[np.float64] | None = None
    shares: Shares | None = None

    @property
    def group_columns(self) -> list[pl.Series]:
        return self.groups.get_columns()

    @property
    def terms(self) -> Terms | None:
        """The vocabulary if it is the same in every group, and otherwise None."""
        first_terms = self.models[0].terms
        return first_terms if all(model.terms == first_terms for model in self.models) else None

    @property
    def counts(self) -> Counts | None:
        """The term counts if they are the same in every group, and otherwise None."""
        first_counts = self.models[0].counts
        if first_counts is None or self.terms is None:
            return None
        for model in self.models:
            if model.counts is None or not np.array_equal(model.counts, first_counts):
                return None
        return first_counts

    def detect_scale(self) -> str:
        return " and ".join(sorted({model.detect_scale() for model in self.models}))


type AnyModelData = ModelData | GroupedModelData


def get_group_keys(columns: Sequence[pl.Series]) -> list[Any]:
    """Return each group's key: a value, or a tuple if there are several `columns`."""
    return columns[0].to_list() if len(columns) == 1 else list(zip(*columns, strict=True))


def add_group_context(
    columns: Sequence[pl.Series], group_index: int, error: ValueError
) -> ValueError:
    """Return `error` with the group's key before its message, if the model has groups."""
    if not columns:
        return error
    key = {column.name: column[group_index] for column in columns}
    parts = error.parts if isinstance(error, InputError) else [str(error)]
    return InputValueError(f"in {key}: ", *parts)
