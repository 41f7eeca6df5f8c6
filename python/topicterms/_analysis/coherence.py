"""Computes the coherence of lists of words from their co-occurrences in a corpus."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._analysis.frames import build_topic_frame
from topicterms._analysis.ranking import rank_terms
from topicterms._analysis.selection import Selection
from topicterms._core import Cooccurrences, Terms
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.options import CoherenceOptions, RankOptions
from topicterms._data.term_counts import TermCounts, make_disjoint_vocab_error
from topicterms._data.vocabulary import convert_to_terms
from topicterms._data.word_lists import WordLists
from topicterms._utils.errors import InputValueError, format_keyword, warn
from topicterms._utils.introspection import format_preview
from topicterms._utils.type_aliases import TopicIds

MAX_PAIRS = 50_000_000

# Takes the words of all lists, and returns the batches of the corpus.
type BatchReader = Callable[[Terms], Iterable[DocumentTermMatrix]]


class _FlatWordLists(NamedTuple):
    """Lists of words in flattened form.

    Attributes:
        words: The concatenation of all lists.
        lengths: The number of words in each list.
        lists_per_model: The number of consecutive lists that belong to each model.
        is_selected: Whether each list is scored. Unselected lists are included because stm's pair
            order depends on all lists of a model.
    """

    words: Terms
    lengths: NDArray[np.int64]
    lists_per_model: list[int]
    is_selected: NDArray[np.bool_]


def check_model_pair_limit(selection: Selection, n_terms: int) -> None:
    """Reject lists that would exceed `MAX_PAIRS`, before the corpus is read."""
    list_length = min(n_terms, max(len(model.terms) for model in selection.models))
    _check_pair_limit([list_length] * sum(map(len, selection.rows)))


def score_model(
    selection: Selection,
    read_batches: BatchReader,
    term_counts: TermCounts | None,
    rank_options: RankOptions,
    options: CoherenceOptions,
) -> pl.DataFrame:
    """Return the coherence in the corpus of the top terms of each selected topic."""
    ranking = rank_terms(
        selection, rank_options, term_counts, ranks_every_topic=options.uses_stm_order
    )
    lengths = ranking.lists.lengths()
    topic_counts = [len(model.topic_ids) for model in selection.models]
    is_selected = np.ones(len(lengths), bool)
    if options.uses_stm_order:
        pairs = zip(topic_counts, selection.rows, strict=True)
        is_selected = np.concatenate([np.isin(range(count), rows) for count, rows in pairs])
    flat_lists = _FlatWordLists(ranking.lists.terms(), lengths, topic_counts, is_selected)
    vocabularies = [model.terms for model in selection.models]
    scores = _compute_scores(flat_lists, read_batches, vocabularies, options, rank_options.threads)
    return build_topic_frame(ranking.keys, *scores)


def score_lists(
    word_lists: WordLists,
    read_batches: BatchReader,
    topics: TopicIds | None,
    rank_options: RankOptions,
    options: CoherenceOptions,
) -> pl.DataFrame:
    """Return the coherence in the corpus of each of `word_lists` that `topics` selects."""
    truncated_lists = word_lists.truncate(rank_options.n_terms, rank_options.exclude)
    is_selected = np.array(word_lists.select_topics(topics), bool)
    words = convert_to_terms(list(chain.from_iterable(truncated_lists)), "model")
    lengths = np.array(list(map(len, truncated_lists)), np.int64)
    _check_pair_limit(lengths[is_selected].tolist())
    flat_lists = _FlatWordLists(words, lengths, [len(truncated_lists)], is_selected)
    scores = _compute_scores(flat_lists, read_batches, [words], options, rank_options.threads)
    keys = [key for key in word_lists.keys if key.name not in options.windows]
    return pl.DataFrame([*(key.filter(pl.Series(is_selected)) for key in keys), *scores])


def _check_pair_limit(lengths: list[int]) -> None:
    if sum(length * (length - 1) // 2 for length in lengths) > MAX_PAIRS:
        raise InputValueError(
            f"{len(lengths):,} lists of {max(lengths):,} terms exceed the limit of "
            f"{MAX_PAIRS:,} pairs; request fewer terms with ",
            format_keyword("n_terms"),
        )


def _compute_scores(
    lists: _FlatWordLists,
    read_batches: BatchReader,
    vocabularies: list[Terms],
    options: CoherenceOptions,
    threads: int | None,
) -> list[pl.Series]:
    """Return a column for each metric, with a row for each selected list."""
    unique_words, word_ids = lists.words.encode()
    if options.uses_stm_order:
        word_ids = _sort_by_first_appearance(word_ids, lists.lengths, lists.lists_per_model)
    word_ids = word_ids[lists.is_selected.repeat(lists.lengths)]
    lengths = lists.lengths[lists.is_selected]
    metrics = list(options.windows.items())
    cooccurrences = Cooccurrences(word_ids, lengths.tolist(), len(unique_words), metrics, threads)

    batch_terms = Terms([])
    has_overlap = not len(unique_words)
    for batch in read_batches(unique_words):
        batch_terms = batch.terms
        batch_word_ids = unique_words.find(batch_terms)
        cooccurrences.add_documents(batch, batch_word_ids)
        has_overlap = (
            has_overlap
            or bool((batch_word_ids < len(unique_words)).any())
            or any((batch_terms.find(vocab) < len(batch_terms)).any() for vocab in vocabularies)
        )
    if not has_overlap:
        raise make_disjoint_vocab_error(batch_terms, vocabularies[0])

    absent_words = unique_words.take(np.unique(word_ids[cooccurrences.find_absent_words()]))
    if len(absent_words):
        warn(
            f"{len(absent_words):,} of the {len(np.unique(word_ids)):,} top terms occur in no "
            f"document ({format_preview(absent_words)}), so their topics have null scores; check "
            "that corpus is the model's corpus, tokenized in the same way"
        )
    pairs = zip(options.windows, cooccurrences.compute_scores(), strict=True)
    return [pl.Series(metric, scores, pl.Float64) for metric, scores in pairs]


def _sort_by_first_appearance(
    word_ids: NDArray[np.uint32], lengths: NDArray[np.int64], lists_per_model: list[int]
) -> NDArray[np.uint32]:
    """Sort each list by the index at which its words first appear in all lists of its model."""
    list_indices = np.arange(len(lengths)).repeat(lengths)
    model_indices = np.arange(len(lists_per_model)).repeat(lists_per_model)[list_indices]
    # Each (model, word) pair is encoded as one integer.
    pair_keys = model_indices * len(word_ids) + word_ids
    _, first_indices, inverse = np.unique(pair_keys, return_index=True, return_inverse=True)
    return word_ids[np.lexsort((first_indices[inverse], list_indices))]
