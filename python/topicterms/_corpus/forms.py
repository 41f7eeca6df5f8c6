"""The parsed forms of a corpus, and the model information that parsing requires."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._corpus.analyzers import Analyzer, find_analyzer
from topicterms._data.counts import Counts
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.matrix import are_integers, make_read_only
from topicterms._data.term_counts import TermCounts
from topicterms._utils.errors import Argument, InputValueError, format_keyword


class CorpusContext(NamedTuple):
    """The information about a model that is needed to read its corpus.

    Attributes:
        argument: The parameter through which the corpus was passed, for error messages.
        vocab: The model's terms, or None if it has no single vocabulary.
        find_analyzer: Returns the model's analyzer for raw texts, or None if it has none.
        unordered_reason: Why a column index of the corpus is not an index into `vocab`, or None.
        model_counts: The model's term counts, which identify its corpus among several.
    """

    argument: Argument
    vocab: Terms | None
    find_analyzer: Callable[[], Analyzer | None]
    unordered_reason: str | None = None
    model_counts: Counts | None = None

    def require_vocabulary(self, term_count: int | None = None) -> Terms:
        """Return `vocab` for a corpus that identifies terms by index. Check its `term_count`."""
        if self.unordered_reason:
            raise InputValueError(
                self.argument,
                f" is in vocabulary order, but {self.unordered_reason}; pass a table with the "
                "columns 'term' and 'count', or a corpus that includes its terms",
            )
        if self.vocab is None:
            raise InputValueError(
                self.argument,
                " contains term ids and no vocabulary; pass ",
                format_keyword("vocab"),
            )
        if term_count is not None and term_count != len(self.vocab):
            raise InputValueError(
                self.argument,
                f" has {term_count:,} terms; expected {len(self.vocab):,}, the vocabulary size. "
                "Pass a vector or a documents × terms matrix in vocabulary order, or a table with "
                "the columns 'term' and 'count'",
            )
        return self.vocab


class RawTexts(NamedTuple):
    """Documents that have not been tokenized. `texts` may be a stream."""

    texts: Iterable[Any]


class TokenLists(NamedTuple):
    """A stream with a list of tokens for each document."""

    documents: Iterator[list[Any]]


class TokenColumn(NamedTuple):
    """A column of dtype List(String), with a row for each document."""

    column: pl.Series


class LongTable(NamedTuple):
    """The columns of a table that has a row for each document and term."""

    documents: pl.Series
    terms: pl.Series
    counts: NDArray[Any]


# The result of `parse_corpus`. A stream in it has not been consumed yet.
type ParsedCorpus = (
    TermCounts | DocumentTermMatrix | RawTexts | TokenLists | TokenColumn | LongTable
)


def build_document_term_matrix(
    data: NDArray[Any],
    indices: NDArray[Any],
    indptr: NDArray[Any],
    terms: Terms,
    argument: Argument,
) -> DocumentTermMatrix:
    """Validate the counts in `data`, and convert the CSR arrays to the core's dtypes."""
    if data.dtype.kind not in "biuf":
        raise InputValueError(argument, f" must contain real numbers; got dtype {data.dtype}")
    check_integer_counts(data, argument)
    dtype: type[np.generic]
    if np.can_cast(data.dtype, np.int32):
        dtype = np.int32
    elif data.dtype == np.int64:
        dtype = np.int64
    else:
        dtype = np.float64
    indices = indices.view(np.uint32) if indices.dtype == np.int32 else indices
    return DocumentTermMatrix(
        make_read_only(data, dtype),
        make_read_only(indices, np.uint32),
        make_read_only(indptr, np.uint64),
        terms,
    )


def check_integer_counts(counts: NDArray[Any], argument: Argument) -> None:
    """Raise an error unless all `counts` are non-negative integers."""
    if counts.min(initial=0) >= 0 and are_integers(counts):
        return
    with np.errstate(invalid="ignore"):
        invalid_value = counts[~((counts >= 0) & (counts % 1 == 0))][0]
    hint = ""
    if 0 < invalid_value < np.inf:
        hint = ". For TF-IDF values, pass the raw counts, or the texts with the fitted pipeline"
    raise InputValueError(
        argument, f" must contain non-negative integer counts; got {invalid_value:.6g}{hint}"
    )


def compute_offsets(lengths: list[int] | NDArray[Any]) -> NDArray[np.uint64]:
    """Return the CSR `indptr` array for rows of the given `lengths`."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]).astype(np.uint64)


def make_corpus_context(
    argument: str,
    vocab: Terms | None,
    *analyzer_sources: object,
    unordered_reason: str | None = None,
) -> CorpusContext:
    """Create a context. `analyzer_sources` are searched only when an analyzer is needed."""
    return CorpusContext(
        Argument(argument), vocab, partial(find_analyzer, *analyzer_sources), unordered_reason
    )
