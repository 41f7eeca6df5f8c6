"""Reads any corpus as term counts, or as batches of documents."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import (
    ClassCounter,
    InvalidStringError,
    Terms,
    count_documents,
    encode_column,
    encode_documents,
)
from topicterms._corpus.analyzers import Analyzer
from topicterms._corpus.dispatch import parse_corpus
from topicterms._corpus.forms import CorpusContext, LongTable, RawTexts, TokenColumn, TokenLists
from topicterms._corpus.matrices import convert_long_table, parse_count_columns
from topicterms._data.counts import validate_counts
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.term_counts import TermCounts
from topicterms._utils.errors import InputTypeError, InputValueError
from topicterms._utils.introspection import format_value, is_missing
from topicterms._utils.threads import get_thread_limit
from topicterms._utils.type_aliases import CorpusLike, CountsLike

_ROWS_PER_BATCH = 50_000
_TOKENS_PER_BATCH = 4_000_000


def read_term_counts(source: CountsLike, context: CorpusContext) -> TermCounts:
    """Return each term's count. Memory use is independent of the length of a stream."""
    corpus = parse_corpus(source, context)
    if isinstance(corpus, RawTexts):
        corpus = TokenLists(_require_analyzer(context).tokenize(corpus.texts))
    match corpus:
        case TokenLists(documents):
            with _wrap_token_errors(context):
                terms, counts = count_documents(documents)
            return TermCounts(terms, validate_counts(counts))
        case TokenColumn(column):
            return _build_token_matrix(
                *encode_column(column, None, get_thread_limit())
            ).sum_term_counts()
        case LongTable():
            return parse_count_columns(corpus.terms, corpus.counts, context)
        case DocumentTermMatrix():
            return corpus.sum_term_counts()
        case TermCounts():
            return corpus


def iter_document_batches(
    source: CorpusLike,
    context: CorpusContext,
    needs_token_order: bool,
    relevant_terms: Terms | None = None,
) -> Iterator[DocumentTermMatrix]:
    """Yield the documents in batches. A stream is read only as its batches are consumed.

    If `relevant_terms` is passed, the tokens that are not among them may share one term id, so
    the batches give exact counts only for `relevant_terms`.
    """
    corpus = parse_corpus(source, context)
    if isinstance(corpus, RawTexts):
        # A repeated token occupies a position in a sliding window, even if the model is binary.
        analyzer = _require_analyzer(context)._replace(binary=False)
        if needs_token_order and not analyzer.preserves_word_order():
            raise InputValueError(
                "c_npmi and c_v require each document's words in order, but the model's vectorizer "
                "produces n-grams; pass lists of tokens, or use the metrics umass and npmi"
            )
        corpus = TokenLists(analyzer.tokenize(corpus.texts))
    for batch in iter_matrices(corpus, context, relevant_terms=relevant_terms):
        if needs_token_order and batch.data is not None:
            raise InputValueError(
                "c_npmi and c_v require each document's tokens in order, but ",
                context.argument,
                " contains only counts; pass lists of tokens, or use the metrics umass and npmi",
            )
        yield batch


def iter_matrices(
    corpus: TermCounts | DocumentTermMatrix | TokenLists | TokenColumn | LongTable,
    context: CorpusContext,
    is_batched: bool = True,
    relevant_terms: Terms | None = None,
) -> Iterator[DocumentTermMatrix]:
    """Yield the documents of `corpus`. Only tokens are split into batches, if `is_batched`."""
    match corpus:
        case TokenLists(documents):
            token_limit = _TOKENS_PER_BATCH if is_batched else None
            with _wrap_token_errors(context):
                while True:
                    batch = _build_token_matrix(
                        *encode_documents(documents, token_limit, relevant_terms)
                    )
                    if not batch.height:
                        break
                    yield batch
        case TokenColumn(column):
            row_count = _ROWS_PER_BATCH if is_batched else max(1, len(column))
            for start in range(0, len(column), row_count):
                rows = column.slice(start, row_count)
                yield _build_token_matrix(*encode_column(rows, relevant_terms, get_thread_limit()))
        case LongTable():
            yield convert_long_table(corpus, context)
        case DocumentTermMatrix():
            yield corpus
        case TermCounts():
            raise InputValueError(
                context.argument,
                " contains only term counts; expected documents. Pass a list of tokens for each "
                "document, a document-term matrix, or a table with the columns 'document', 'term' "
                "and 'n'",
            )


def iter_text_batches(corpus: RawTexts, context: CorpusContext) -> Iterator[pl.Series]:
    """Yield the texts as String columns, for the core's tokenizer."""
    if isinstance(corpus.texts, pl.Series) and corpus.texts.dtype != pl.Binary:
        yield corpus.texts.cast(pl.String)
        return
    for batch in batched(corpus.texts, _ROWS_PER_BATCH, strict=False):
        texts = [None if is_missing(text) else text for text in batch]
        for text in texts:
            if not isinstance(text, str | None):
                raise InputTypeError(
                    context.argument,
                    f" must contain only strings as texts; got {format_value(text)}",
                )
        try:
            yield pl.Series(texts, dtype=pl.String)
        except UnicodeError as error:
            raise InputValueError(
                context.argument, f" contains a text that is not valid Unicode: {error}"
            ) from None


def sum_batches(batches: list[DocumentTermMatrix], context: CorpusContext) -> TermCounts:
    """Return the term counts of the batches that `iter_document_batches` yielded."""
    if batches and batches[0].data is not None:
        return batches[0].sum_term_counts()
    analyzer = context.find_analyzer()
    counter = ClassCounter(
        1, analyzer is not None and analyzer.binary, [], None, get_thread_limit()
    )
    for batch in batches:
        class_ids = np.zeros(batch.height, np.uint32)
        counter.add_documents(batch, class_ids)
    terms, (counts, _, _) = counter.finish(np.zeros(1, np.uint32))
    return TermCounts(terms, counts)


def _require_analyzer(context: CorpusContext) -> Analyzer:
    if analyzer := context.find_analyzer():
        return analyzer
    raise InputValueError(
        context.argument,
        " contains raw texts, and tokenizing them requires a scikit-learn pipeline or vectorizer "
        "or a BERTopic model; pass that as vocab, or pass a list of tokens for each document, "
        "from the model's tokenizer",
    )


def _build_token_matrix(
    terms: Terms, indices: NDArray[np.uint32], indptr: NDArray[np.uint64]
) -> DocumentTermMatrix:
    return DocumentTermMatrix(None, indices, indptr, terms)


@contextmanager
def _wrap_token_errors(context: CorpusContext) -> Iterator[None]:
    """Convert the core's `InvalidStringError` to a `TypeError` that names the parameter."""
    try:
        yield
    except InvalidStringError as error:
        raise InputTypeError(
            context.argument,
            f" must contain only valid strings as tokens; got {format_value(error.args[0])}",
        ) from None
