"""Reader for topica's models, which store no term counts."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._data.builders import build_grouped_model
from topicterms._data.model_data import AnyModelData
from topicterms._data.shares import Shares
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._readers.fitted import build_fitted_model, find_uniform_rows
from topicterms._utils.introspection import is_library_instance

# These models infer the number of topics from the data.
_NONPARAMETRIC_CLASSES = ("HDP", "HLDA", "GSDMM", "BERTopic", "Top2Vec")


def read_model(model: Any, vocab: ResolvedVocab) -> AnyModelData:
    """Read a topica model, with a group for each time slice or content covariate level."""
    class_name = type(model).__name__
    if is_library_instance(model, "topica", "EmbeddingLDA"):
        model = model.model
    if not hasattr(type(model), "topic_word") or is_library_instance(model, "topica", "LSA"):
        raise ValueError(
            f"topica's {class_name} has no topic-word matrix, or one of signed loadings; expected "
            "a probabilistic model or NMF"
        )
    try:
        beta = model.topic_word
        time_indices = range(model.num_times) if hasattr(type(model), "num_times") else None
    except RuntimeError as error:
        raise ValueError(f"topica's {class_name} cannot be read: {error}") from None
    if time_indices is not None:
        read_matrix = beta if callable(beta) else model.topic_word_at
        matrices = [read_matrix(time_index) for time_index in time_indices]
        return _build_grouped_data(model, time_indices, matrices)
    if callable(beta):
        raise ValueError(
            f"topica's {class_name} has a matrix and a vocabulary for each language: pass one "
            "language's topic_word(...) with its terms as vocab="
        )
    # With a content covariate, `topic_word` is only the average over groups. Without one,
    # `topic_word_by_group` raises an exception or is None.
    with suppress(AttributeError, RuntimeError, ValueError):
        group_beta = model.topic_word_by_group
        beta = beta if group_beta is None else group_beta
    if np.ndim(beta) == 3:
        return _build_grouped_data(model, model.groups, list(np.swapaxes(beta, 0, 1)))
    return build_fitted_model(
        beta,
        model.vocabulary,
        is_empty=find_uniform_rows(beta),
        is_topic_count_fixed=not is_library_instance(model, "topica", *_NONPARAMETRIC_CLASSES),
        read_sizes=partial(_read_attribute, model, "doc_topic"),
        read_names=partial(_read_attribute, model, "doc_names"),
    )


def _build_grouped_data(
    model: Any, group_names: Sequence[object], matrices: list[NDArray[Any]]
) -> AnyModelData:
    shares = Shares(
        range(len(matrices[0])),
        partial(_read_attribute, model, "doc_topic"),
        partial(_read_attribute, model, "doc_names"),
    )
    return replace(build_grouped_model(group_names, matrices, model.vocabulary), shares=shares)


def _read_attribute(model: Any, name: str) -> Any:
    try:
        return getattr(model, name)
    except (AttributeError, RuntimeError):  # Some models store nothing about their documents.
        return None
