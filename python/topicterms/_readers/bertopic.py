"""Reader for BERTopic models.

c-TF-IDF weights are not probabilities, so the measures computed from them are heuristic.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.documents import check_document_memory
from topicterms._data.model_data import ModelData
from topicterms._data.shares import Shares, SharesError
from topicterms._data.vocabulary import ResolvedVocab, parse_vocabulary
from topicterms._readers.fitted import build_fitted_model
from topicterms._utils.introspection import is_library_instance

_OUTLIER_TOPIC_ID = -1
_VOCABULARY_ATTRIBUTE = "_topicterms_vocabulary"


def read_model(model: Any, vocab: ResolvedVocab) -> ModelData:
    """Read the c-TF-IDF matrix of `model`, without its outlier topic."""
    if getattr(model, "c_tf_idf_", None) is None:
        raise ValueError(
            "the BERTopic model has no c-TF-IDF matrix (c_tf_idf_ is None): fit it, save it with "
            "save_ctfidf=True, or rebuild the matrix with update_topics(docs)"
        )
    weights = model.c_tf_idf_.tocsr(copy=True)
    weights.sum_duplicates()
    topic_ids = sorted(model.topic_sizes_)
    terms = parse_vocabulary(model.vectorizer_model)
    expected_shape = (len(topic_ids), len(terms))
    if weights.shape != expected_shape or not _is_consistent(model, weights, topic_ids, terms):
        raise ValueError(
            "the BERTopic model's c-TF-IDF matrix no longer matches its topics or vectorizer, as "
            "happens after delete_topics(), or when another fit has used the same vectorizer: "
            "rebuild it with update_topics(docs, vectorizer_model=a_new_one)"
        )
    # Row 0 is the outlier topic only if the model has outliers.
    if topic_ids[0] == _OUTLIER_TOPIC_ID:
        if len(topic_ids) == 1:
            raise ValueError(
                "the BERTopic model has only outliers (topic -1); expected at least one other "
                "topic. Refit it with smaller clusters"
            )
        weights = weights[1:]
        topic_ids = topic_ids[1:]
    # BM25 gives the most frequent terms a negative weight.
    weights.data = np.maximum(weights.data, 0)
    is_topic_count_fixed = isinstance(model.nr_topics, int) or isinstance(
        getattr(model.hdbscan_model, "n_clusters", None), int
    )
    model_data = build_fitted_model(
        weights, terms, None, topic_ids, is_topic_count_fixed=is_topic_count_fixed
    )
    sizes = dict(sorted(model.topic_sizes_.items()))
    build_weights = partial(
        _build_document_weights, () if model.topics_ is None else tuple(model.topics_), sizes
    )
    shares = Shares(tuple(sizes), list(sizes.values()).copy, build_weights=build_weights)
    return replace(model_data, shares=shares)


def _build_document_weights(
    assignments: tuple[int, ...], sizes: dict[int, int]
) -> NDArray[np.float64]:
    """Return a weight of 1 for each document's topic. `sizes` is sorted by topic id."""
    topic_ids, column_indices, counts = np.unique(
        assignments, return_inverse=True, return_counts=True
    )
    assigned_sizes = dict(zip(topic_ids.tolist(), counts.tolist(), strict=True))
    if assigned_sizes != {topic_id: size for topic_id, size in sizes.items() if size}:
        raise SharesError(
            f"the BERTopic model's topics_ ({len(assignments):,} documents) do not match its "
            "topic_sizes_, as after partial_fit(); call update_topics(docs, topics=...) with the "
            "topics of all documents"
        )
    check_document_memory(len(assignments), len(sizes))
    weights = np.zeros((len(assignments), len(sizes)))
    weights[np.arange(len(weights)), np.searchsorted(list(sizes), topic_ids)[column_indices]] = 1
    return weights


def record_vocabulary(model: Any) -> None:
    """Store the vectorizer's vocabulary on `model.c_tf_idf_`, which it has just produced.

    A refit replaces the vectorizer's dict instead of modifying it, so a reference is sufficient.
    The attribute is pickled with the matrix, and discarded when BERTopic replaces the matrix.
    """
    vocabulary = getattr(model.vectorizer_model, "vocabulary_", None)
    setattr(model.c_tf_idf_, _VOCABULARY_ATTRIBUTE, vocabulary)


def _is_consistent(model: Any, weights: Any, topic_ids: list[int], terms: Terms) -> bool:
    """Return False if the rows or columns of `weights` are not `topic_ids` and `terms`.

    They can differ because BERTopic 0.17's `delete_topics` deletes the row before the correct one,
    and because every fit refits the caller's vectorizer in place. The most direct evidence that
    the model contains decides.
    """
    idf_matrix = getattr(model.ctfidf_model, "_idf_diag", None)
    if idf_matrix is not None and (
        idf_matrix.shape[0] < weights.shape[1] or not np.array_equal(*idf_matrix.nonzero())
    ):
        return False  # `delete_topics` also inserts and deletes rows of this diagonal matrix.
    if (vocabulary := getattr(model.c_tf_idf_, _VOCABULARY_ATTRIBUTE, None)) is not None:
        return bool(vocabulary == model.vectorizer_model.vocabulary_)
    # A reported weight of 1 marks a label that does not come from the matrix.
    entries = [
        (row_index, str(word), weight)
        for row_index, topic_id in enumerate(topic_ids)
        for word, weight in model.topic_representations_.get(topic_id, [])
        if word and weight != 1 and topic_id != _OUTLIER_TOPIC_ID
    ]
    if entries:
        row_indices, words, reported_weights = zip(*entries, strict=True)
        column_indices = terms.find(Terms(words))
        is_in_vocab = column_indices < len(terms)
        matrix_weights = np.ravel(weights[row_indices, column_indices * is_in_vocab]) * is_in_vocab
        is_equal = (matrix_weights == reported_weights) & is_in_vocab
        if is_equal.any() or np.isin(reported_weights[:50], weights.data).any():
            return bool(is_equal.all())
        # The reported weights are a representation model's scores.
        if (keybert := _find_keybert(model.representation_model)) is not None:
            minimums = _compute_candidate_minimums(weights, keybert.nr_candidate_words)
            return bool((matrix_weights >= minimums.take(row_indices)).all())
    return _matches_first_occurrences(model.vectorizer_model, weights)


def _find_keybert(representation: Any) -> Any | None:
    """Return the `KeyBERTInspired` that selected the words of the main representation, if any."""
    if isinstance(representation, dict):
        representation = representation.get("Main")
    for step in reversed(representation if isinstance(representation, list) else [representation]):
        if is_library_instance(step, "bertopic", "KeyBERTInspired"):
            return step
        # `MaximalMarginalRelevance` returns a subset of its input. Other steps may add words.
        if not is_library_instance(step, "bertopic", "MaximalMarginalRelevance"):
            break
    return None


def _compute_candidate_minimums(weights: Any, candidate_count: int) -> NDArray[np.float64]:
    """Return the smallest of the `candidate_count` largest positive weights of each row."""
    rows = np.split(weights.data, weights.indptr[1:-1])
    return np.array([np.sort(row[row > 0])[-candidate_count:].min(initial=np.inf) for row in rows])


def _matches_first_occurrences(vectorizer: Any, weights: Any) -> bool:
    """Return False if `vectorizer` was last fitted on texts other than the rows of `weights`.

    scikit-learn inserts terms into `vocabulary_` in order of first occurrence, and BERTopic passes
    it one text for each row. In that order, the terms' first nonzero rows cannot decrease.
    """
    if (
        not is_library_instance(vectorizer, "sklearn", "CountVectorizer")
        or not vectorizer.fit_transform.__module__.startswith("sklearn.")
        or vectorizer.vocabulary is not None
        or hasattr(vectorizer, "partial_fit")
    ):
        return True  # The vocabulary was built in another way.
    column_indices = np.fromiter(vectorizer.vocabulary_.values(), np.intp)
    if (np.diff(column_indices) > 0).all():
        return True  # The dict was rebuilt in column order.
    columns = weights.tocsc()[:, column_indices].sorted_indices()
    first_rows = columns.indices[columns.indptr[:-1][np.diff(columns.indptr) > 0]]
    return bool((np.diff(first_rows) >= 0).all())


def get_representation_terms(model: Any) -> dict[int, Any] | None:
    """Return each topic id's (word, weight) pairs, or None if they are its top c-TF-IDF terms."""
    all_representations = getattr(model, "topic_representations_", None) or {}
    representations = {
        topic_id: all_representations[topic_id]
        for topic_id in sorted(all_representations)
        if topic_id != _OUTLIER_TOPIC_ID
    }
    if model.c_tf_idf_ is None:
        return representations or None
    rows_by_topic = dict(zip(sorted(model.topic_sizes_), model.c_tf_idf_.tocsr(), strict=False))
    for topic_id in representations.keys() & rows_by_topic.keys():
        reported_weights = [weight for word, weight in representations[topic_id] if word]
        top_weights = np.sort(rows_by_topic[topic_id].data)[::-1][: len(reported_weights)]
        if reported_weights != top_weights.tolist():
            return representations
    return None
