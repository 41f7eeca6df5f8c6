"""Reader for tomotopy's models."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from topicterms._data.builders import build_grouped_model
from topicterms._data.model_data import AnyModelData
from topicterms._data.shares import Shares
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._readers.fitted import build_fitted_model, find_uniform_rows, select_nonempty_topics
from topicterms._utils.introspection import is_library_instance


def read_model(model: Any, vocab: ResolvedVocab) -> AnyModelData:
    """Read a tomotopy model. A DTModel gives a group for each time point."""
    class_name = type(model).__name__
    if not hasattr(model, "get_topic_word_dist"):
        raise ValueError(f"tomotopy's {class_name} is not a topic model: pass the model itself")
    # Calling `get_topic_word_dist` on an unprepared model crashes the process.
    if not len(model.used_vocabs) or not (model.global_step or _is_converted_from_hdp(model)):
        raise ValueError(f"the {class_name} is not trained: add documents and call train() first")
    terms = list(model.used_vocabs)
    counts = model.used_vocab_freq
    topic_ids = _list_topic_ids(model)
    # The token counts are all 0 if the model was saved without its documents.
    token_counts = np.atleast_2d(model.get_count_by_topics()).sum(axis=0)
    if token_counts.any():
        is_topic_count_fixed = not hasattr(model, "is_live_topic")
        is_empty = token_counts[topic_ids] < 1
        row_indices = select_nonempty_topics(topic_ids, is_empty, is_topic_count_fixed)
        topic_ids = [topic_ids[row_index] for row_index in row_indices]

    def read_matrix(*time_point: int) -> NDArray[np.float32]:
        return np.array(
            [model.get_topic_word_dist(topic_id, *time_point) for topic_id in topic_ids]
        )

    shares = Shares(range(len(token_counts)), lambda: _read_topic_sizes(model, token_counts))
    if is_library_instance(model, "tomotopy", "DTModel"):
        time_points = range(model.num_timepoints)
        matrices = list(map(read_matrix, time_points))
        grouped_model = build_grouped_model(
            time_points, matrices, terms, counts, topic_ids, model.num_docs_by_timepoint
        )
        shares = shares._replace(
            read_groups=lambda: [document.timepoint for document in model.docs]
        )
        return replace(grouped_model, shares=shares)
    beta = read_matrix()
    is_uniform = None if token_counts.any() else find_uniform_rows(beta)
    model_data = build_fitted_model(beta, terms, counts, topic_ids, is_empty=is_uniform)
    return replace(model_data, shares=shares)


def _read_topic_sizes(model: Any, token_counts: NDArray[np.integer[Any]]) -> ArrayLike | None:
    """Return each document's topic proportions, or `token_counts` for a hierarchical model.

    A hierarchical model's proportions do not refer to the topics that have term distributions.
    """
    if is_library_instance(model, "tomotopy", "PAModel", "HPAModel", "HLDAModel"):
        return token_counts if token_counts.any() else None
    return [document.get_topic_dist() for document in model.docs]


def _is_converted_from_hdp(model: Any) -> bool:
    """Return True if `model` is a result of `convert_to_lda`, and not an untrained LDAModel.

    Both have a `global_step` of 0, but the converted model keeps HDP's topic assignments. After
    random initialisation, adjacent tokens have the same topic with probability 1 / k, so a count of
    such pairs that is six standard deviations above that rate indicates sampled assignments.
    """
    if type(model).__name__ != "LDAModel":
        return False
    match_count = 0
    pair_count = 0
    for document in islice(model.docs, 1000):
        assignments = np.asarray(document.topics)
        assignments = assignments[assignments >= 0]
        match_count += int((assignments[1:] == assignments[:-1]).sum())
        pair_count += max(0, len(assignments) - 1)
    expected_count = pair_count / model.k
    threshold = expected_count + 6 * expected_count**0.5
    return pair_count > 0 and (model.k == 1 or match_count > threshold)


def _list_topic_ids(model: Any) -> list[int]:
    """Return the ids of the live topics that have a term distribution."""
    if is_library_instance(model, "tomotopy", "HPAModel"):
        topic_count = 1 + model.k1 + model.k2
    elif is_library_instance(model, "tomotopy", "PAModel"):
        topic_count = model.k2
    elif is_library_instance(model, "tomotopy", "MGLDAModel"):
        topic_count = model.k_g + model.k_l
    else:
        topic_count = model.k
    if not hasattr(model, "is_live_topic"):
        return list(range(topic_count))
    return [topic_id for topic_id in range(topic_count) if model.is_live_topic(topic_id)]
