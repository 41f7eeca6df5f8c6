"""Rank the terms that describe the topics of a fitted model or the classes of a corpus."""

from topicterms._api.classes import class_model, get_stop_words
from topicterms._api.grouped_model import GroupedModel
from topicterms._api.labels import count_classes, label_classes, label_counts
from topicterms._api.models import example_model, marginal_topic_model, read_model, term_counts
from topicterms._api.terms import contrast_terms, kappa_terms, label_topics, topic_terms
from topicterms._api.topic_model import TopicModel
from topicterms._api.topics import (
    coherence,
    document_topics,
    exclusivity,
    match_topics,
    topic_shares,
)
from topicterms._core import VERSION as _VERSION
from topicterms._display.notebook import show_terms
from topicterms._display.terms_figure import plot_terms
from topicterms._display.topics_figure import plot_topics
from topicterms._display.writers import write_terms
from topicterms._utils.type_aliases import Measure

__version__ = _VERSION
__all__ = [
    "GroupedModel",
    "Measure",
    "TopicModel",
    "class_model",
    "coherence",
    "contrast_terms",
    "count_classes",
    "document_topics",
    "example_model",
    "exclusivity",
    "get_stop_words",
    "kappa_terms",
    "label_classes",
    "label_counts",
    "label_topics",
    "marginal_topic_model",
    "match_topics",
    "plot_terms",
    "plot_topics",
    "read_model",
    "show_terms",
    "term_counts",
    "topic_shares",
    "topic_terms",
    "write_terms",
]
