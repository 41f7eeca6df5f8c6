"""The public functions that load models and count the terms of a corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from topicterms._analysis.marginal import compute_marginal_model
from topicterms._analysis.selection import check_group_columns
from topicterms._api.grouped_model import wrap_model
from topicterms._api.inputs import ModelLike, extract_vocabulary, load_model, resolve_vocab
from topicterms._api.topic_model import TopicModel
from topicterms._corpus.forms import make_corpus_context
from topicterms._corpus.reading import read_term_counts
from topicterms._data.builders import build_model
from topicterms._data.model_data import AnyModelData
from topicterms._data.options import ReadOptions
from topicterms._data.shares import Shares, freeze_shares
from topicterms._data.term_counts import build_count_frame
from topicterms._utils.errors import truncate_errors
from topicterms._utils.type_aliases import (
    ColumnNames,
    CorpusLike,
    FittedModel,
    PathLike,
    VocabLike,
)


@truncate_errors
def read_model(
    source: ModelLike,
    *,
    name: str | None = None,
    vocab: VocabLike | PathLike | None = None,
    by: ColumnNames | None = None,
    columns: Sequence[str] | None = None,
    complete: bool = False,
) -> TopicModel:
    """Read and validate a model from any supported source, so that it can be reused.

    Args:
        source: A fitted model, a matrix, a table or a path. Pickles are never loaded.
        name: The name of the model to read, if an R workspace contains more than one.
        vocab: The terms, for a source that has none. If `source` is a path, `vocab` may be the
            path of a file of terms.
        by: Columns of a long table that split it into a grouped model.
        columns: The names of a long table's topic, term and value columns, in that order.
        complete: Declares that a table contains every term's weight and no other values, so that
            its values are accepted without the checks for truncation and totals.
    """
    options = ReadOptions(resolve_vocab(vocab, source), by, name, columns, complete)
    model = load_model(source, options)
    if options.by is not None:
        check_group_columns(model, options.by)
    model.detect_scale()
    return _wrap_with_evaluated_shares(model)


def _wrap_with_evaluated_shares(model: AnyModelData) -> TopicModel:
    """Evaluate the shares eagerly, because their file or fitted model may change after the call."""
    return wrap_model(replace(model, shares=freeze_shares(model.shares)))


def example_model() -> TopicModel:
    """Return a model of the US presidents' inaugural addresses, 1789–2025, with topics 1 to 10.

    It was fitted by R's stm on 1,319 paragraphs of the public-domain texts in the R package
    quanteda.
    """
    with np.load(Path(__file__).parents[1] / "inaugural.npz") as arrays:
        topic_ids = range(1, len(arrays["beta"]) + 1)
        model = build_model(arrays["beta"], arrays["vocab"], arrays["counts"], topic_ids)
        return wrap_model(replace(model, shares=Shares(topic_ids, arrays["shares"].copy)))


@truncate_errors
def marginal_topic_model(
    model: ModelLike, weights: Mapping[Any, float] | None = None
) -> TopicModel:
    """Average a grouped model's probabilities over its groups, as `stm::sageLabels` does.

    Args:
        model: Any model source. An ungrouped model is returned unchanged.
        weights: Each group's weight. The default is its share of the documents, which tables
            and some libraries do not record.
    """
    return _wrap_with_evaluated_shares(compute_marginal_model(load_model(model), weights))


@truncate_errors
def term_counts(corpus: CorpusLike, vocab: VocabLike | FittedModel | None = None) -> pl.DataFrame:
    """Count each term in `corpus`, and return a table of `term` and `count`.

    Args:
        corpus: Lists of tokens, a document-term matrix, gensim's bags of words, a table of
            `document`, `term` and `n`, stm's `documents` and `vocab`, an R file, or raw texts.
        vocab: The terms of a matrix's columns or of the ids in bags of words. For token lists, it
            selects and orders the rows, which are otherwise in order of first appearance. Raw texts
            require a scikit-learn vectorizer or pipeline, or a BERTopic model, to tokenize them.
    """
    terms = extract_vocabulary(vocab)
    return build_count_frame(
        read_term_counts(corpus, make_corpus_context("corpus", terms, vocab)), terms
    )
