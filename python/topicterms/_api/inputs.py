"""Loads the inputs of the public functions into records, which are passed to the lower layers."""

import os
from typing import Any

from topicterms._analysis.selection import Selection
from topicterms._api.grouped_model import unwrap_model
from topicterms._api.topic_model import TopicModel
from topicterms._core import Terms
from topicterms._corpus.forms import CorpusContext, make_corpus_context
from topicterms._corpus.reading import read_term_counts
from topicterms._data.model_data import AnyModelData
from topicterms._data.options import ReadOptions
from topicterms._data.term_counts import TermCounts
from topicterms._data.vocabulary import ResolvedVocab, VocabNotNeeded, parse_vocabulary
from topicterms._io.terms_file import read_terms
from topicterms._readers import sklearn
from topicterms._readers.dispatch import read_model_data
from topicterms._utils.introspection import is_library_instance
from topicterms._utils.type_aliases import (
    ColumnNames,
    CountsLike,
    FittedModel,
    FrameLike,
    MatrixLike,
    PathLike,
    TopicIds,
    VocabLike,
)

type ModelLike = TopicModel | FittedModel | MatrixLike | FrameLike | PathLike
type VocabArgument = VocabLike | FittedModel | PathLike | VocabNotNeeded | None


def extract_vocabulary(vocab: Any) -> Terms | None:
    """Extract the terms from `vocab`, which may be a fitted estimator."""
    if is_library_instance(vocab, "bertopic", "BERTopic"):
        vocab = vocab.vectorizer_model
    elif is_library_instance(vocab, "sklearn"):
        vocab = sklearn.get_vocabulary(vocab)
    return None if vocab is None else parse_vocabulary(vocab)


def resolve_vocab(vocab: VocabArgument, source: ModelLike) -> ResolvedVocab:
    """Resolve `vocab` to its terms. `vocab` may be a path only if `source` is also a path."""
    if isinstance(vocab, VocabNotNeeded):
        return vocab
    if isinstance(vocab, str | os.PathLike) and isinstance(source, str | os.PathLike):
        return parse_vocabulary(read_terms(vocab))
    return extract_vocabulary(vocab)


def load_model(source: ModelLike, options: ReadOptions | None = None) -> AnyModelData:
    """Load `source` into a model record. The matrix values are validated later, by the ranking."""
    record_or_source = unwrap_model(source) if isinstance(source, TopicModel) else source
    return read_model_data(record_or_source, options or ReadOptions())


class ModelInput:
    """A loaded model with its selected topics, and methods that read a corpus for that model."""

    def __init__(
        self,
        source: ModelLike,
        vocab: VocabArgument,
        by: ColumnNames | None,
        topics: TopicIds | None,
    ) -> None:
        self._source = source
        self._vocab = vocab
        options = ReadOptions(resolve_vocab(vocab, source), by, borrow=True)
        self.selection = Selection(load_model(source, options), options.by, topics)

    def make_corpus_context(self, argument: str) -> CorpusContext:
        """Return the context for reading the corpus in the parameter named `argument`."""
        models = self.selection.models
        terms = models[0].terms
        if any(model.terms != terms for model in models):
            return make_corpus_context(
                argument, None, unordered_reason="the groups list different terms"
            )
        has_explicit_order = self._vocab is not None or isinstance(self._source, TopicModel)
        unordered_reason = None
        if not has_explicit_order and any(model.are_terms_sorted for model in models):
            unordered_reason = "the model's table does not define a term order"
        context = make_corpus_context(
            argument, terms, self._source, self._vocab, unordered_reason=unordered_reason
        )
        return context._replace(model_counts=models[0].counts)

    def load_term_counts(self, counts: CountsLike | None) -> TermCounts | None:
        if counts is None:
            return None
        return read_term_counts(counts, self.make_corpus_context("counts"))
