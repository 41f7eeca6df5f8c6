"""Computes the weighted average of a grouped model over its groups."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.builders import assign_classes, build_model
from topicterms._data.matrix import (
    Matrix,
    SparseRows,
    build_sparse_from_entries,
    convert_to_real_array,
    list_entries,
)
from topicterms._data.model_data import AnyModelData, GroupedModelData, ModelData, get_group_keys
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview, format_value


def compute_marginal_model(model: AnyModelData, weights: Mapping[Any, float] | None) -> ModelData:
    """Average the groups of `model`. A model without groups is validated and returned as is."""
    if isinstance(model, GroupedModelData):
        marginal_model = _average_groups(model, _normalize_weights(model, weights))
        return replace(marginal_model, shares=model.shares)
    if weights is not None:
        raise InputValueError(
            Argument("weights"), " requires a grouped model, but the model has no groups; omit it"
        )
    model.detect_scale()
    return model


def _average_groups(model: GroupedModelData, weights: NDArray[np.float64]) -> ModelData:
    """Return the weighted sum of the groups' probabilities, over the union of their terms."""
    first_group = model.models[0]
    if any(set(group.topic_ids) != set(first_group.topic_ids) for group in model.models):
        raise InputValueError(
            "cannot average groups that have different topic ids; rank each group with ",
            format_keyword("by"),
        )
    all_terms = Terms(list(chain.from_iterable(group.terms.tolist() for group in model.models)))
    terms = all_terms.encode()[0]
    row_by_topic = {topic_id: index for index, topic_id in enumerate(first_group.topic_ids)}
    shape = len(row_by_topic), len(terms)
    is_dense = not all(isinstance(group.beta, SparseRows) for group in model.models)
    dense_sum = np.zeros(shape if is_dense else 0)
    sparse_entries = []
    for group, weight in zip(model.models, weights, strict=True):
        row_indices: NDArray[np.int64] = np.array(
            [row_by_topic[topic_id] for topic_id in group.topic_ids]
        )
        column_indices = terms.find(group.terms)
        probabilities = group.compute_probabilities()
        if isinstance(probabilities, SparseRows):
            entry_rows, entry_columns, probabilities = list_entries(probabilities)
            row_indices, column_indices = row_indices[entry_rows], column_indices[entry_columns]
        else:
            row_indices = row_indices[:, None]
        if is_dense:
            dense_sum[row_indices, column_indices] += weight * probabilities
        else:
            sparse_entries.append((row_indices, column_indices, weight * probabilities))
    beta: Matrix = dense_sum
    if not is_dense:
        entry_rows, entry_columns, values = map(np.concatenate, zip(*sparse_entries, strict=True))
        beta = build_sparse_from_entries(entry_rows, entry_columns, values, shape)
    if first_group.classes is not None:
        return assign_classes(build_model(beta, terms, model.counts), first_group.classes)
    return build_model(beta, terms, model.counts, first_group.topic_ids)


def _normalize_weights(
    model: GroupedModelData, weights: Mapping[Any, float] | None
) -> NDArray[np.float64]:
    """Return each group's weight, scaled to sum to 1. `weights` defaults to the document counts."""
    group_keys = get_group_keys(model.group_columns)
    hint = (
        "; pass ",
        format_keyword("weights"),
        f" as a mapping with a weight for each of {format_preview(group_keys)}",
    )
    if weights is None and model.document_counts is None:
        raise InputValueError("the model does not record its groups' document counts", *hint)
    if weights is not None and not isinstance(weights, Mapping):
        raise InputTypeError(Argument("weights"), f" is {format_value(weights)}", *hint)
    if weights is not None and set(weights) != set(group_keys):
        raise InputValueError(
            Argument("weights"), f" has the keys {format_preview(weights)}", *hint
        )
    values = convert_to_real_array(
        model.document_counts if weights is None else [weights[key] for key in group_keys],
        "weights",
    )
    if values.ndim != 1 or not (values.min() >= 0 and 0 < values.max() < 1e290):
        raise InputValueError(
            Argument("weights"), f" must be finite, non-negative and not all zero; got {values}"
        )
    return np.asarray(values / values.sum(dtype=np.float64))
