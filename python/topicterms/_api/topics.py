"""The public functions that compute per-topic quality metrics, shares and matches."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Literal, cast

import polars as pl

from topicterms._analysis.coherence import check_model_pair_limit, score_lists, score_model
from topicterms._analysis.document_shares import (
    build_document_frame,
    build_mean_frame,
    concat_group_shares,
)
from topicterms._analysis.matching import build_match_frame
from topicterms._analysis.ranking import build_exclusivity_frame
from topicterms._analysis.shares import require_share_frame
from topicterms._api.documents import load_documents, load_group_keys, load_metadata
from topicterms._api.inputs import ModelInput, ModelLike, extract_vocabulary, load_model
from topicterms._api.keywords import translate_keywords
from topicterms._corpus.forms import make_corpus_context
from topicterms._corpus.reading import iter_document_batches, sum_batches
from topicterms._data.model_data import AnyModelData
from topicterms._data.options import CoherenceOptions, RankOptions, ReadOptions
from topicterms._data.validation import check_range, parse_names
from topicterms._data.vocabulary import NOT_NEEDED
from topicterms._readers.word_lists import parse_word_lists
from topicterms._utils.errors import (
    Argument,
    InputError,
    InputValueError,
    format_keyword,
    truncate_errors,
)
from topicterms._utils.introspection import is_library_instance
from topicterms._utils.threads import limit_threads
from topicterms._utils.type_aliases import (
    ColumnNames,
    CorpusLike,
    CountsLike,
    FittedModel,
    FrameLike,
    Languages,
    Measure,
    Metric,
    PathLike,
    TopicIds,
    VocabLike,
    WordListsLike,
)


@translate_keywords
def exclusivity(
    model: ModelLike,
    n_terms: int | None = 10,
    *,
    exclusivity_weight: float = 0.7,
    vocab: VocabLike | PathLike | None = None,
    topics: TopicIds | None = None,
    by: ColumnNames | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Compute each topic's `exclusivity`, as `stm::exclusivity` defines it.

    It is the sum of FREX, without shrinkage, over the topic's `n_terms` most probable terms, with
    weight `exclusivity_weight` on exclusivity. The other arguments are the same as in
    `topic_terms`, except that no vocabulary is required.
    """
    frexw = 1 - check_range(exclusivity_weight, "exclusivity_weight")
    options = RankOptions("frex", n_terms, frexw=frexw, threads=threads)
    with limit_threads(options.threads):
        model_input = ModelInput(model, NOT_NEEDED if vocab is None else vocab, by, topics)
        return build_exclusivity_frame(model_input.selection, options)


@translate_keywords
def coherence(
    model: ModelLike | WordListsLike,
    corpus: CorpusLike,
    n_terms: int = 10,
    *,
    metrics: Metric | Sequence[Metric] = ("umass", "npmi"),
    window: int | None = None,
    measure: Measure | None = None,
    pair_order: Literal["rank", "stm"] = "rank",
    frexw: float = 0.5,
    counts: CountsLike | None = None,
    vocab: VocabLike | FittedModel | PathLike | None = None,
    topics: TopicIds | None = None,
    shrink: bool = False,
    min_count: float = 0,
    relevance_weight: float = 0.6,
    exclude: Iterable[str] | None = None,
    distinct: bool | Languages = False,
    by: ColumnNames | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Score the co-occurrence of each topic's top terms, as `topic` and one column per metric.

    Args:
        model: Any model source, or word lists: a list of lists, a mapping from topics to words or
            (word, weight) pairs, or a result of this package with one measure.
        corpus: Any corpus that `term_counts` accepts and that has individual documents. It also
            provides the term counts if `measure` requires them and the model has none.
        metrics: "umass" and "npmi" count documents. "c_npmi" and "c_v" count sliding windows, and
            require each document's tokens in order.
        window: The window size in tokens. The default is 10 for "c_npmi" and 110 for "c_v".
        measure: The measure that ranks the model's terms. The default is "prob". For BERTopic, the
            default is to score the words of its topic representations.
        pair_order: "stm" reproduces the `umass` of `stm::semanticCoherence`.

    The other arguments are the same as in `topic_terms`.
    """
    options = CoherenceOptions(metrics, window, measure, pair_order)
    rank_options = RankOptions(
        "prob" if measure is None else measure,
        n_terms,
        frexw=frexw,
        relevance_weight=relevance_weight,
        shrink=shrink,
        min_count=min_count,
        exclude=exclude,
        distinct=distinct,
        threads=threads,
    )
    word_lists = parse_word_lists(model, measure is not None)
    with limit_threads(rank_options.threads):
        if word_lists is None:
            model_input = ModelInput(cast(ModelLike, model), vocab, by, topics)
            return _score_model_input(model_input, corpus, counts, rank_options, options)
        _reject_ranking_arguments(
            measure=measure is not None,
            frexw=rank_options.frex_weight != 0.5,
            counts=counts is not None,
            shrink=rank_options.shrink,
            min_count=rank_options.min_count > 0,
            relevance_weight=rank_options.relevance_weight != 0.6,
            distinct=rank_options.distinct is not None,
            by=by is not None,
        )
        vocab_source = model if vocab is None and is_library_instance(model, "bertopic") else vocab
        context = make_corpus_context("corpus", extract_vocabulary(vocab_source), vocab_source)
        read_batches = partial(iter_document_batches, corpus, context, options.has_windows())
        return score_lists(word_lists, read_batches, topics, rank_options, options)


def _score_model_input(
    model_input: ModelInput,
    corpus: CorpusLike,
    counts: CountsLike | None,
    rank_options: RankOptions,
    options: CoherenceOptions,
) -> pl.DataFrame:
    selection = model_input.selection
    check_model_pair_limit(selection, rank_options.n_terms)
    context = model_input.make_corpus_context("corpus")
    read_batches = partial(iter_document_batches, corpus, context, options.has_windows())
    term_counts = model_input.load_term_counts(counts)
    if term_counts is None and rank_options.find_count_requirement() and not selection.has_counts():
        # The batches are iterated for counting and again for scoring, but a stream is single-pass.
        batches = list(read_batches())
        term_counts = sum_batches(batches, context)
        return score_model(selection, lambda _: batches, term_counts, rank_options, options)
    return score_model(selection, read_batches, term_counts, rank_options, options)


def _reject_ranking_arguments(**is_set_by_name: bool) -> None:
    for name, is_set in is_set_by_name.items():
        if is_set:
            raise InputValueError(
                format_keyword(name),
                " requires a model to rank, but the input is word lists; omit it. To rank a "
                "BERTopic model's c-TF-IDF instead of scoring its representations, pass measure=",
            )


@translate_keywords
def document_topics(
    model: ModelLike,
    corpus: CorpusLike | None = None,
    *,
    metadata: FrameLike | PathLike | None = None,
    name: str | None = None,
) -> pl.DataFrame:
    """Return each `topic`'s `share` of each `document`, followed by the columns of `metadata`.

    Documents are numbered from 0. An empty document has null shares.

    Args:
        model: A fit that stores its documents' proportions, or a scikit-learn or gensim model.
        corpus: The documents whose proportions scikit-learn or gensim infers.
        metadata: A table with a row for each document, or a file that contains one. It is joined
            by document name if both sides have names, and otherwise by position.
        name: The name of the model to read, if an R workspace contains more than one.
    """
    record = load_model(model, ReadOptions(NOT_NEEDED, name=name, borrow=True))
    documents = load_documents(model, record, corpus)
    frame = None if metadata is None else load_metadata(metadata, documents, [])
    return build_document_frame(record, documents, frame)


@translate_keywords
def topic_shares(
    model: ModelLike,
    corpus: CorpusLike | None = None,
    *,
    metadata: FrameLike | PathLike | None = None,
    by: ColumnNames | None = None,
) -> pl.DataFrame:
    """Return each `topic`'s `share` of the corpus, or of each group of documents.

    With `corpus` or `by`, a share is the mean of the shares that `document_topics` returns.
    Otherwise it is that mean if the model stores the proportions, and else the topic's fraction of
    the tokens. For BERTopic and class models it is its fraction of the documents.

    Args:
        model: Any model source that has shares. NMF and online LDA require `corpus`.
        corpus: As for `document_topics`.
        metadata: As for `document_topics`. It requires `by`.
        by: Columns of `metadata`, or "group" for the groups of a grouped model.
    """
    names = [] if by is None else parse_names(by, "by")
    if metadata is not None and not names:
        raise InputValueError(
            Argument("metadata"),
            " has no effect alone; name its columns with ",
            format_keyword("by"),
        )
    record = load_model(model, ReadOptions(NOT_NEEDED, borrow=True))
    if corpus is None and not names:
        return require_share_frame(record)
    is_by_group = names == [column.name for column in record.group_columns]
    has_group_shares = all(group.shares is not None for group in record.models)
    if corpus is None and metadata is None and is_by_group and has_group_shares:
        return concat_group_shares(record)
    documents = load_documents(model, record, corpus)
    return build_mean_frame(record, documents, load_group_keys(record, documents, metadata, names))


@truncate_errors
def match_topics(a: ModelLike, b: ModelLike) -> pl.DataFrame:
    """Find the best `match` in `b` for each `topic` of `a`.

    `similarity` is Σ √(p · q) over the terms that the models share, from 0 to 1. The best match is
    chosen after the average topic is subtracted from both models, so that a broad topic is not
    favoured. `mutual` is True if `match_topics(b, a)` returns the same pair.
    """
    return build_match_frame(_load_model_to_match(a, "a"), _load_model_to_match(b, "b"))


def _load_model_to_match(source: ModelLike, parameter_name: str) -> AnyModelData:
    """Load `source`. `match_topics` has no `vocab` parameter, so errors suggest `read_model`."""

    def format_argument(argument: Argument) -> str:
        if argument == format_keyword("vocab"):
            return f"read_model({parameter_name}, vocab=...)"
        return str(argument)

    try:
        return load_model(source, ReadOptions(borrow=True))
    except InputError as error:
        error.args = (error.format_message(format_argument),)
        raise
