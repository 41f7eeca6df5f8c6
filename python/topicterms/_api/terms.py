"""The public functions that rank the terms of each topic."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import polars as pl

from topicterms._analysis.contrast import build_contrast_frame
from topicterms._analysis.frames import build_label_frame, build_long_frame
from topicterms._analysis.kappa import build_kappa_frame
from topicterms._analysis.ranking import get_default_measures, rank_terms
from topicterms._api.inputs import ModelInput, ModelLike, load_model, resolve_vocab
from topicterms._api.keywords import translate_keywords
from topicterms._data.matrix import is_matrix
from topicterms._data.options import MEASURES, RankOptions, ReadOptions
from topicterms._data.validation import check_optional_string, check_positive_int
from topicterms._utils.errors import truncate_errors
from topicterms._utils.threads import limit_threads
from topicterms._utils.type_aliases import (
    ColumnNames,
    CorpusLike,
    CountsLike,
    Languages,
    Measures,
    PathLike,
    TopicIds,
    VocabLike,
)


@translate_keywords
def topic_terms(
    model: ModelLike,
    measure: Measures = "prob",
    n_terms: int | None = 10,
    frexw: float = 0.5,
    counts: CountsLike | None = None,
    stm_data: CorpusLike | None = None,
    *,
    vocab: VocabLike | PathLike | None = None,
    topics: TopicIds | None = None,
    shrink: bool = False,
    min_count: float = 0,
    relevance_weight: float = 0.6,
    exclude: Iterable[str] | None = None,
    distinct: bool | Languages = False,
    by: ColumnNames | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Rank each topic's terms, as a long table of `topic`, `measure`, `rank`, `term` and `value`.

    Args:
        model: A fitted model, a topics × terms matrix, a table or a path.
        measure: One or more of "prob", "frex", "score", "lift", "relevance", "log_odds" and
            "log_likelihood".
        n_terms: The number of terms per topic and measure, or None for all.
        frexw: The weight of frequency in FREX. At 1, FREX orders terms as "prob" does.
        counts: Each term's count in the corpus: a vector, a mapping, a table with `term` and
            `count`, or the corpus itself. It overrides `stm_data` and the model's counts.
        stm_data: A corpus to compute the counts from, in any form that `term_counts` accepts.
        vocab: The term of each column, for a model that does not store its vocabulary.
        topics: The topic ids to report. Values are still computed over all topics.
        shrink: Whether FREX shrinks the exclusivity of rare terms, as `stm::labelTopics` does.
        min_count: The minimum corpus count of a reported term.
        relevance_weight: The λ of relevance. At 1 it orders as "prob" does, and at 0 it is lift.
        exclude: Terms to omit from the result, or a language whose stop words are omitted. Values
            are still computed over all terms.
        distinct: Whether to skip terms that share a word with a higher-ranked term. If it is a
            language, words are compared by their stems.
        by: Columns of a long table that split it into models, or "group" for a grouped model.
        threads: The maximum number of threads. The default is one per core.
    """
    options = RankOptions(
        measure,
        n_terms,
        frexw=frexw,
        relevance_weight=relevance_weight,
        shrink=shrink,
        min_count=min_count,
        exclude=exclude,
        distinct=distinct,
        threads=threads,
    )
    with limit_threads(options.threads):
        model_input = ModelInput(model, vocab, by, topics)
        term_counts = model_input.load_term_counts(stm_data if counts is None else counts)
        return build_long_frame(rank_terms(model_input.selection, options, term_counts))


@translate_keywords
def label_topics(
    beta: ModelLike,
    vocab: VocabLike | PathLike | None = None,
    wordcounts: CountsLike | None = None,
    n: int | None = 8,
    frex_weight: float = 0.5,
    *,
    measure: Measures | None = None,
    sep: str | None = None,
    stm_data: CorpusLike | None = None,
    topics: TopicIds | None = None,
    shrink: bool = False,
    min_count: float = 0,
    relevance_weight: float = 0.6,
    exclude: Iterable[str] | None = None,
    distinct: bool | Languages = False,
    by: ColumnNames | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Return one row per topic: `topic`, followed by a list of its top terms for each measure.

    `label_topics(fit, n=7, shrink=True)` returns the same words as R's `stm::labelTopics(fit)`.

    The default measures are "prob", "frex", "lift" and "score", without "lift" if there are no
    counts. For a class model, "log_likelihood" precedes them.
    `sep` joins each list into a string, for file formats that do not support list columns.

    The other arguments are the same as in `topic_terms`, where `beta` is `model`, `wordcounts`
    is `counts`, `n` is `n_terms` and `frex_weight` is `frexw`.
    """
    _check_label_arguments(beta, vocab, sep)
    with limit_threads(check_positive_int(threads, "threads")):
        model_input = ModelInput(beta, vocab, by, topics)
        counts = stm_data if wordcounts is None else wordcounts
        if measure is None:
            measure = get_default_measures(model_input.selection.models, counts is not None)
        options = RankOptions(
            measure,
            n,
            frexw=frex_weight,
            relevance_weight=relevance_weight,
            shrink=shrink,
            min_count=min_count,
            exclude=exclude,
            distinct=distinct,
            threads=threads,
        )
        term_counts = model_input.load_term_counts(counts)
        return build_label_frame(rank_terms(model_input.selection, options, term_counts), sep)


def _check_label_arguments(beta: object, vocab: Any, sep: object) -> None:
    """Validate `sep`, and reject measures or topic ids that were passed positionally as `vocab`."""
    may_be_measure_list = (
        type(vocab) in (list, tuple) and 0 < len(vocab) <= len(MEASURES) and not is_matrix(beta)
    )
    candidate_measures = vocab if may_be_measure_list else [vocab]
    if all(isinstance(name, str) and name in MEASURES for name in candidate_measures):
        raise TypeError(
            f"the second argument of label_topics() is the vocabulary; pass measure={vocab!r}"
        )
    candidate_ids = vocab if isinstance(vocab, list | tuple | range) else [vocab]
    if candidate_ids and all(isinstance(topic_id, Integral) for topic_id in candidate_ids):
        raise TypeError(
            f"the second argument of label_topics() is the vocabulary; pass topics={vocab!r}"
        )
    check_optional_string(sep, "sep")


@translate_keywords
def kappa_terms(
    model: ModelLike,
    n_terms: int | None = 7,
    *,
    topics: TopicIds | None = None,
    exclude: Iterable[str] | None = None,
) -> pl.DataFrame:
    """Return the words that `stm::labelTopics` prints for a model with a content covariate.

    The result has a `group` column followed by the columns of `topic_terms`. Topic words have a
    null `group`, group words have a null `topic`, and interaction words have both keys set.
    """
    return build_kappa_frame(
        load_model(model), topics, RankOptions("prob", n_terms, exclude=exclude)
    )


@truncate_errors
def contrast_terms(
    model: ModelLike,
    a: Any,
    b: Any,
    n_terms: int | None = 10,
    *,
    topic: Any = None,
    vocab: VocabLike | PathLike | None = None,
    exclude: Iterable[str] | None = None,
    distinct: bool | Languages = False,
) -> pl.DataFrame:
    """Return the terms that best distinguish the topics `a` and `b`, with one list for each.

    The result has the columns of `topic_terms`, with the measure "contrast": the term's probability
    in the list's topic minus its probability in the other. If `topic` is passed, `a` and `b` are
    two groups of a grouped model, which are compared within that topic. The other arguments are
    the same as in `topic_terms`.
    """
    options = RankOptions("prob", n_terms, exclude=exclude, distinct=distinct)
    record = load_model(model, ReadOptions(resolve_vocab(vocab, model), borrow=True))
    return build_contrast_frame(record, a, b, topic, options)
