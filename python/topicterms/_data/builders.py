"""Validates the components of a model and builds its record.

The matrix values are not validated here. The ranking validates them during its single pass, which
it must do in any case, because the matrix is borrowed and its owner may have modified it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.counts import check_count_length, validate_counts
from topicterms._data.matrix import TRANSPOSE_ARGUMENT, convert_to_matrix, convert_to_real_array
from topicterms._data.model_data import GroupedModelData, ModelData
from topicterms._data.vocabulary import NOT_NEEDED, ResolvedVocab, parse_vocabulary
from topicterms._utils.errors import Argument, InputValueError, format_keyword, warn
from topicterms._utils.introspection import (
    convert_to_list,
    format_preview,
    format_value,
    is_collection,
)
from topicterms._utils.type_aliases import TopicId, VocabLike


def build_model(
    beta: object,
    vocab: VocabLike | ResolvedVocab,
    counts: object = None,
    topic_ids: object = None,
) -> ModelData:
    """Build an ungrouped model. `counts` must be None or a vector in the order of `vocab`."""
    matrix = convert_to_matrix(beta)
    topic_count, term_count = matrix.shape
    if vocab is None:
        raise InputValueError(
            "the model has no vocabulary; pass ",
            format_keyword("vocab"),
            " with the term of each column",
        )
    terms = Terms.from_range(term_count) if vocab is NOT_NEEDED else parse_vocabulary(vocab)
    if len(terms) != term_count:
        mismatch = (
            f" has {len(terms):,} terms, but the matrix is {topic_count:,} topics × "
            f"{term_count:,} terms"
        )
        if len(terms) == topic_count:
            raise InputValueError(
                Argument("vocab"),
                mismatch,
                " and appears to be transposed; pass ",
                TRANSPOSE_ARGUMENT,
            )
        raise InputValueError(
            Argument("vocab"), mismatch, "; pass the vocabulary that the model was fitted with"
        )
    count_vector = None
    if counts is not None:
        count_vector = validate_counts(counts)
        check_count_length(count_vector, term_count)
    if topic_ids is None:
        return ModelData(matrix, terms, tuple(range(topic_count)), count_vector)
    return ModelData(matrix, terms, _validate_topic_ids(topic_ids, topic_count), count_vector)


def assign_classes(model: ModelData, classes: pl.Series) -> ModelData:
    """Return a copy of `model` whose topic ids are `classes`: unique values of any dtype."""
    return replace(model, topic_ids=tuple(classes.to_list()), classes=classes.alias("topic"))


def build_grouped_model(
    group_names: Sequence[object],
    matrices: Sequence[object],
    vocab: VocabLike | ResolvedVocab,
    counts: object = None,
    topic_ids: object = None,
    documents: Iterable[float] | None = None,
) -> GroupedModelData:
    """Build a model with one matrix per group and shared `vocab`, `counts` and `topic_ids`."""
    if len(group_names) != len(matrices):
        raise ValueError(
            f"the model has {len(matrices)} matrices for {len(group_names)} groups "
            f"({format_preview(group_names)}); expected one matrix per group"
        )
    vocab = vocab if vocab is None or vocab is NOT_NEEDED else parse_vocabulary(vocab)
    models = [build_model(matrix, vocab, counts, topic_ids) for matrix in matrices]
    return group_models(pl.DataFrame({"group": list(group_names)}), models, documents)


def group_models(
    groups: pl.DataFrame, models: Sequence[ModelData], documents: Iterable[float] | None = None
) -> GroupedModelData:
    """Combine `models`, one per row of `groups`. `documents` is each group's document count."""
    if not models or groups.height != len(models):
        raise ValueError(
            f"groups has {groups.height:,} rows for {len(models):,} models; expected at least one "
            "model, and one row per model"
        )
    if len(set(map(repr, groups.iter_rows()))) < len(models):
        raise ValueError("groups contains duplicate rows; give each group a unique key")
    if len(dtypes := {model.get_topic_dtype() for model in models}) > 1:
        raise ValueError(
            "the topic ids of all groups must have one type; got "
            f"{' and '.join(sorted(map(str, dtypes)))}. Use all integers or all strings"
        )
    document_counts = None if documents is None else _parse_document_counts(documents, len(models))
    return GroupedModelData(groups.clone(), tuple(models), document_counts)


def _parse_document_counts(documents: Iterable[float], group_count: int) -> tuple[float, ...]:
    counts = convert_to_real_array(convert_to_list(documents), "documents").astype(np.float64)
    if counts.shape != (group_count,) or not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError(
            f"documents must contain a finite, non-negative count for each of the {group_count:,} "
            f"groups; got [{format_preview(counts.tolist())}]"
        )
    return tuple(counts.tolist())


def reject_document_classes(topic_ids: list[Any], row_count: int, subject: str | Argument) -> None:
    """Reject `topic_ids` that appear to be the classes of the rows of a document-term matrix.

    If they were accepted as topic ids, the result would describe the first few documents.
    """
    if (
        len(topic_ids) == row_count
        and not any(map(is_collection, topic_ids))
        and len(set(map(repr, topic_ids))) < row_count
    ):
        raise InputValueError(
            subject,
            f" has an id for each of the {row_count:,} rows, with duplicates; topic ids must be "
            "unique. If the rows are documents and the ids are their classes, use "
            "class_model(corpus, classes)",
        )


def parse_topic_ids(topic_ids: object, argument: str) -> list[TopicId]:
    """Convert one id or a collection of ids to a list of built-in integers and strings."""
    ids = convert_to_list(topic_ids)
    if set(map(type, ids)) <= {int, str}:
        return ids
    for topic_id in ids:
        if isinstance(topic_id, bool) or not isinstance(topic_id, Integral | str):
            raise TypeError(f"{argument} must be integers or strings; got {format_value(topic_id)}")
    return [str(topic_id) if isinstance(topic_id, str) else int(topic_id) for topic_id in ids]


def _validate_topic_ids(topic_ids: object, topic_count: int) -> tuple[TopicId, ...]:
    if isinstance(topic_ids, set | frozenset | dict):
        raise TypeError(f"topic_ids must be a list in row order; got {format_value(topic_ids)}")
    ids = parse_topic_ids(topic_ids, "topic_ids")
    if len(ids) != topic_count or len(set(ids)) != topic_count or len(set(map(type, ids))) != 1:
        reject_document_classes(ids, topic_count, "the model")
        raise ValueError(
            f"topic_ids must be {topic_count:,} unique ids, all integers or all strings; got "
            f"[{format_preview(ids)}], of length {len(ids):,}"
        )
    if isinstance(ids[0], int) and not -(2**63) <= int(min(ids)) <= int(max(ids)) < 2**63:
        raise ValueError(
            "topic_ids contains an integer outside the signed 64-bit range; pass the ids as strings"
        )
    return tuple(ids)


def warn_of_empty_topics(topic_ids: Sequence[Any], is_empty: NDArray[np.bool_]) -> None:
    empty_ids = (topic_ids[row_index] for row_index in np.flatnonzero(is_empty).tolist())
    warn(
        f"{is_empty.sum():,} of the {len(topic_ids):,} topics have no tokens and are omitted: "
        f"{format_preview(empty_ids, 20)}"
    )
