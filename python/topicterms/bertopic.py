"""A representation model that gives BERTopic's topics the terms of `label_classes`."""

from collections.abc import Iterator, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from topicterms._classes.document_sources import convert_text_column
from topicterms._classes.labels.counting import count_documents
from topicterms._classes.labels.frames import rank_labels
from topicterms._data.label_options import (
    DocumentOptions,
    LabelOptions,
    parse_document_options,
    parse_label_options,
)
from topicterms._data.validation import check_positive_int
from topicterms._readers.bertopic import record_vocabulary
from topicterms._utils.errors import warn
from topicterms._utils.type_aliases import Languages

try:
    from bertopic.representation import BaseRepresentation  # type: ignore[import-untyped]
except ImportError as error:
    raise ImportError("topicterms.bertopic requires BERTopic. Run: pip install bertopic") from error

__all__ = ["Representation"]

type _WeightedTerms = list[tuple[str, float]]

_MIN_DOCUMENTS = 2
_OUTLIER_TOPIC_ID = -1
# BERTopic pads its own lists with this pair, and stacks the lists of all topics in one array.
_PADDING = ("", 0.00001)
# `hierarchical_topics` passes only the documents of the merged topics, so the others come from the
# model's last fit. They are stored outside the model, so that a pickle does not contain the corpus.
_TEXTS_BY_MODEL: WeakKeyDictionary[Any, pl.Series] = WeakKeyDictionary()


class Representation(BaseRepresentation):  # type: ignore[misc]
    """A `representation_model` for BERTopic, which labels topics as `label_classes` does.

    A term's weight is the share of the topic's documents that have it. The terms are in rank
    order, which is not the order of their weights.

    Args:
        language: As for `label_classes`: it removes stop words, and adds stems and phrases.
        n: The number of terms for each topic, or None for all. A shorter list is padded with
            empty strings, as BERTopic's own lists are.
    """

    def __init__(self, language: Languages | None = None, n: int | None = 10) -> None:
        # scikit-learn's `clone` and `set_params` require the arguments to be stored unchanged.
        # An iterator is the exception, because it can be read only once.
        self.language = list(language) if isinstance(language, Iterator) else language
        self.n = n
        self._parse_options()

    def extract_topics(
        self, topic_model: Any, documents: Any, c_tf_idf: Any, topics: Mapping[int, Any]
    ) -> dict[int, _WeightedTerms]:
        """Return the (term, weight) pairs of each key of `topics`. BERTopic calls this method.

        Args:
            topic_model: The BERTopic model.
            documents: A pandas DataFrame with the columns `Document` and `Topic`.
            c_tf_idf: The matrix of `documents`, which is `topic_model.c_tf_idf_` itself unless
                they are a subset of the corpus.
            topics: The candidate words of each topic, which are replaced.
        """
        texts = convert_text_column(documents["Document"])
        topic_ids = pl.Series(documents["Topic"].to_numpy(np.int64))
        table = pl.DataFrame({"text": texts, "topic": topic_ids})
        if c_tf_idf is topic_model.c_tf_idf_:
            _TEXTS_BY_MODEL[topic_model] = texts
            # These terms replace the c-TF-IDF words, from which the reader would detect a refit.
            record_vocabulary(topic_model)
        elif "ID" in documents and len(topics) == 1:
            # Of the methods that pass a subset, only `hierarchical_topics` includes row indices.
            table = _add_other_topics(table, pl.Series(documents["ID"].to_numpy()), topic_model)
        terms_by_topic = _rank_topic_terms(table, *self._parse_options())
        labels = {topic_id: terms_by_topic.get(topic_id, []) for topic_id in topics}
        length = self.n or max([1, *map(len, labels.values())])
        return {
            topic_id: terms + [_PADDING] * (length - len(terms))
            for topic_id, terms in labels.items()
        }

    def _parse_options(self) -> tuple[DocumentOptions, LabelOptions]:
        return (
            parse_document_options("topic", "text", by=None, language=self.language, threads=None),
            parse_label_options(check_positive_int(self.n, "n"), _MIN_DOCUMENTS, exclude=None),
        )


def _rank_topic_terms(
    table: pl.DataFrame, document_options: DocumentOptions, label_options: LabelOptions
) -> dict[int, _WeightedTerms]:
    """Return the terms of each topic in `table`, or an empty mapping if no text has a term."""
    counts = count_documents(table, document_options)
    if counts.counter.is_empty():
        return {}
    [topic_ids] = counts.keys
    labels = rank_labels(counts, label_options)
    return {
        topic_id: [(term.text, term.document_count / topic_size) for term in terms]
        for topic_id, topic_size, terms in zip(
            topic_ids, counts.document_counts.tolist(), labels, strict=True
        )
    }


def _add_other_topics(
    merged_topic: pl.DataFrame, row_indices: pl.Series, topic_model: Any
) -> pl.DataFrame:
    """Append the documents of the model's other topics to `merged_topic`, as one more class.

    The outliers are omitted, as they are from BERTopic's hierarchy. `row_indices` are the indices
    of the rows of `merged_topic` in the corpus.
    """
    texts = _TEXTS_BY_MODEL.get(topic_model)
    if (
        texts is None
        or len(texts) != len(topic_model.topics_)
        or not texts.gather(row_indices).equals(merged_topic["text"])
    ):
        warn(
            "hierarchical_topics() names each merged topic by its most widespread terms, because "
            "the model was not fitted on docs in this process. For distinctive terms, first call "
            "update_topics(docs, representation_model=model.representation_model)"
        )
        return merged_topic
    is_other_topic = np.array(topic_model.topics_) != _OUTLIER_TOPIC_ID
    is_other_topic[row_indices.to_numpy()] = False
    other_topics = pl.DataFrame({"text": texts.filter(pl.Series(is_other_topic))})
    other_id = pl.lit(merged_topic["topic"][0] + 1, pl.Int64)
    return pl.concat([merged_topic, other_topics.with_columns(topic=other_id)])
