"""Counts the terms of each class of documents, in one pass over them."""

from collections.abc import Iterable, Iterator, Sized
from contextlib import closing
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._classes.document_sources import iter_labeled_documents
from topicterms._classes.encoder import ClassEncoder
from topicterms._core import (
    ClassCounter,
    Terms,
    find_stop_words,
    list_stop_words,
    sum_counts_by_class,
    tokenize_entries,
)
from topicterms._corpus.dispatch import parse_corpus
from topicterms._corpus.forms import CorpusContext, LongTable, RawTexts, TokenLists
from topicterms._corpus.reading import iter_matrices, iter_text_batches
from topicterms._data.class_counts import ClassCounts
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.options import CountOptions
from topicterms._data.term_counts import make_disjoint_vocab_error
from topicterms._data.vocabulary import sort_by_code_point
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.fork_safety import check_fork_safety


def count_terms_by_class(
    corpus: Any, classes: str | Iterable[Any], context: CorpusContext, options: CountOptions
) -> ClassCounts:
    check_fork_safety()
    has_vectorizer = context.find_analyzer() is not None
    if options.ngrams > 1 and has_vectorizer:
        raise InputValueError(
            Argument("ngrams"),
            f" is {options.ngrams}, but the vectorizer in vocab defines the terms: set its "
            "ngram_range, and omit ",
            format_keyword("ngrams"),
        )
    # The counter is needed for phrases and for a language's rules, such as negation. Neither
    # applies to a vectorizer's tokens. Otherwise tokens that are in memory are summed faster as one
    # matrix.
    applies_languages = bool(options.languages) and not has_vectorizer
    is_in_memory = isinstance(corpus, Sized) and not isinstance(classes, str)
    is_batched = not is_in_memory or options.ngrams > 1 or applies_languages
    counter = _make_counter(options, applies_languages)
    has_raw_texts = False
    encoder = ClassEncoder()
    # Closing the generator stops a lazy query, which an error's traceback would keep alive.
    with closing(iter_labeled_documents(corpus, classes, context, options)) as parts:
        for key_batch, documents in parts:
            class_ids = encoder.encode(*key_batch)
            offset = 0
            for batch in _iter_batches(documents, context, is_batched):
                if isinstance(batch, pl.Series):
                    counter.add_documents(batch, class_ids[offset:])
                    offset += len(batch)
                    has_raw_texts = True
                elif batch.data is None and is_batched:
                    counter.add_documents(batch, class_ids[offset:])
                    offset += batch.height
                else:
                    return _sum_matrix_by_class(batch, class_ids, encoder, context, options)
            _check_class_count(len(class_ids), offset)
    counts = _finish_counting(counter, encoder)
    if context.vocab is None:
        return counts
    columns = _tokenize_vocabulary(context.vocab, options) if has_raw_texts else context.vocab
    matrix = _select_columns(counts.matrix, columns)
    return counts._replace(matrix=matrix._replace(terms=context.vocab))


def _make_counter(options: CountOptions, applies_languages: bool) -> ClassCounter:
    languages, stop_words = options.languages, options.stop_words
    if not applies_languages:
        if stop_words is None:
            stop_words = Terms(list_stop_words(languages))
        languages = []
    return ClassCounter(options.ngrams, options.binary, languages, stop_words, None)


def _tokenize_vocabulary(vocab: Terms, options: CountOptions) -> Terms:
    """Return the tokenized form of each entry of `vocab`."""
    terms = tokenize_entries(vocab, options.languages, options.stop_words)
    if (index := terms.find_duplicate()) is not None:
        first_index = cast(int, terms.find_index(terms[index]))
        raise InputValueError(
            Argument("vocab"),
            f" has {vocab[first_index]!r} and {vocab[index]!r}, which are both the term "
            f"{terms[index]!r} in a text: keep one of them, or pass lists of tokens",
        )
    return terms


def _iter_batches(
    documents: Any, context: CorpusContext, is_batched: bool
) -> Iterator[DocumentTermMatrix | pl.Series]:
    """Yield columns of raw texts if no vectorizer tokenizes them, and otherwise matrices."""
    corpus = parse_corpus(documents, context)
    if isinstance(corpus, RawTexts):
        if (analyzer := context.find_analyzer()) is None:
            return iter_text_batches(corpus, context)
        corpus = TokenLists(analyzer.tokenize(corpus.texts))
    if isinstance(corpus, LongTable):
        document_ids = corpus.documents.filter(corpus.terms.is_not_null())
        if not document_ids.unique(maintain_order=True).is_sorted():
            raise InputValueError(
                context.argument,
                f" is not sorted by document, so its classes are ambiguous: sort it by "
                f"{document_ids.name!r}, and pass the classes in that order",
            )
    return iter_matrices(corpus, context, is_batched)


def _finish_counting(counter: ClassCounter, encoder: ClassEncoder) -> ClassCounts:
    key_columns, row_indices, document_counts = encoder.sort_keys()
    if len(row_indices) == len(document_counts):
        terms, arrays = counter.finish(row_indices.argsort().astype(np.uint32))
        return ClassCounts(key_columns, document_counts, DocumentTermMatrix(*arrays, terms))
    # With their final data types, some keys are missing values or duplicates.
    terms, arrays = counter.finish(np.arange(len(row_indices), dtype=np.uint32))
    matrix = _sum_rows(DocumentTermMatrix(*arrays, terms), row_indices, len(document_counts), terms)
    return ClassCounts(key_columns, document_counts, matrix.drop_unused_terms())


def _check_class_count(class_count: int, document_count: int) -> None:
    if class_count != document_count:
        raise InputValueError(
            Argument("classes"),
            f" has {class_count:,} values for {document_count:,} documents: pass one for each, "
            "with a null for a document to ignore",
        )


def _sum_matrix_by_class(
    matrix: DocumentTermMatrix,
    class_ids: NDArray[np.uint32],
    encoder: ClassEncoder,
    context: CorpusContext,
    options: CountOptions,
) -> ClassCounts:
    if options.ngrams > 1:
        raise InputValueError(
            context.argument,
            " contains counts, which do not record word order: pass texts or tokens, or omit ",
            format_keyword("ngrams"),
        )
    _check_class_count(len(class_ids), matrix.height)
    sorted_keys = encoder.sort_keys()
    key_columns, _, document_counts = sorted_keys
    rows = sorted_keys.find_rows(class_ids)
    are_tokens = context.vocab is None and matrix.data is None
    terms = sort_by_code_point(matrix.terms)[0] if are_tokens else context.vocab or matrix.terms
    if options.languages or options.stop_words:
        is_stop_word = find_stop_words(terms, options.languages, options.stop_words)
        terms = terms.take(np.flatnonzero(~is_stop_word).astype(np.uint32))
    sums = _sum_rows(matrix, rows, len(document_counts), terms, options.binary)
    if are_tokens and document_counts.sum() < len(rows):
        sums = sums.drop_unused_terms()  # Some tokens may occur only in documents without a class.
    return ClassCounts(key_columns, document_counts, sums)


def _select_columns(matrix: DocumentTermMatrix, terms: Terms) -> DocumentTermMatrix:
    return _sum_rows(matrix, np.arange(matrix.height, dtype=np.uint32), matrix.height, terms)


def _sum_rows(
    matrix: DocumentTermMatrix,
    target_rows: NDArray[np.uint32],
    row_count: int,
    terms: Terms,
    binary: bool = False,
) -> DocumentTermMatrix:
    """Add each row of `matrix` to its target row, in a new matrix whose columns are `terms`."""
    columns = np.arange(matrix.width, dtype=np.uint32)
    if terms != matrix.terms:
        columns = terms.find(matrix.terms)
        if len(terms) and matrix.width and (columns == len(terms)).all():
            raise make_disjoint_vocab_error(matrix.terms, terms)
    arrays = sum_counts_by_class(matrix, target_rows, columns, (row_count, len(terms)), binary)
    return DocumentTermMatrix(*arrays, terms)
