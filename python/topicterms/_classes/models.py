"""Builds a model, or one model for each group, from the term counts of classes."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._data.builders import (
    assign_classes,
    build_model,
    group_models,
    warn_of_empty_topics,
)
from topicterms._data.class_counts import ClassCounts
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.groups import find_groups
from topicterms._data.matrix import SparseRows
from topicterms._data.model_data import AnyModelData, ModelData, get_group_keys
from topicterms._data.shares import Shares


def build_class_model(class_counts: ClassCounts, use_shared_vocabulary: bool) -> AnyModelData:
    """Build a model with a topic for each class that has tokens.

    With `use_shared_vocabulary`, all groups have the same vocabulary. Otherwise each group has
    only the terms that occur in it. A warning lists the omitted classes.
    """
    *group_columns, class_column = class_counts.keys
    document_counts = class_counts.document_counts
    matrix = class_counts.matrix
    has_tokens = class_counts.find_nonempty_classes()
    if not has_tokens.any():
        raise ValueError(
            "the documents with a non-null class contain no words, or only stop words; check the "
            "text column and the stop words"
        )
    if not has_tokens.all():
        warn_of_empty_topics(get_group_keys(class_counts.keys), ~has_tokens)
    if not group_columns:
        return _build_count_model(matrix, class_column, document_counts)

    group_keys, _, offsets = find_groups(group_columns)
    models = [
        _build_count_model(
            _slice_rows(matrix, start, end, use_shared_vocabulary),
            class_column[start:end],
            document_counts[start:end],
        )
        for start, end in pairwise(offsets)
        if has_tokens[start:end].any()
    ]
    is_nonempty_group = np.logical_or.reduceat(has_tokens, offsets[:-1])
    group_sizes = np.add.reduceat(document_counts, offsets[:-1])[is_nonempty_group].tolist()
    class_sizes = pl.DataFrame({"id": class_column, "n": document_counts}).group_by("id").sum()
    shares = Shares(class_sizes["id"].to_list(), class_sizes["n"].to_numpy)
    group_keys = group_keys.filter(pl.Series(is_nonempty_group))
    return replace(group_models(group_keys, models, group_sizes), shares=shares)


def _slice_rows(
    matrix: DocumentTermMatrix, start: int, end: int, keeps_unused_terms: bool
) -> DocumentTermMatrix:
    indptr = matrix.indptr[start : end + 1]
    entries = slice(int(indptr[0]), int(indptr[-1]))
    submatrix = DocumentTermMatrix(
        np.asarray(matrix.data)[entries], matrix.indices[entries], indptr - indptr[0], matrix.terms
    )
    return submatrix if keeps_unused_terms else submatrix.drop_unused_terms()


def _build_count_model(
    matrix: DocumentTermMatrix, class_column: pl.Series, document_counts: NDArray[np.int64]
) -> ModelData:
    """Build a model with a topic for each non-empty row of `matrix`."""
    nonempty_rows = np.flatnonzero(np.diff(matrix.indptr))
    indptr = matrix.indptr[[*nonempty_rows, -1]]
    shape = (len(nonempty_rows), matrix.width)
    beta = SparseRows(np.asarray(matrix.data), matrix.indices, indptr, shape)
    model = build_model(beta, matrix.terms, matrix.sum_term_counts().counts)
    shares = Shares(class_column.to_list(), document_counts.copy)
    model = replace(model, is_count_matrix=True, shares=shares)
    return assign_classes(model, class_column.alias("topic")[nonempty_rows])
