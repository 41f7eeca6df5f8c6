"""Parses a corpus that is a sequence of documents: texts, lists of tokens, or bags of words."""

import io
import os
from collections.abc import Iterable, Mapping
from itertools import batched, chain
from numbers import Number
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._corpus.forms import (
    CorpusContext,
    ParsedCorpus,
    RawTexts,
    TokenColumn,
    TokenLists,
    build_document_term_matrix,
    compute_offsets,
)
from topicterms._corpus.matrices import parse_count_array
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.matrix import convert_to_real_array
from topicterms._data.term_counts import TermCounts
from topicterms._utils.errors import InputTypeError, InputValueError
from topicterms._utils.introspection import (
    format_preview,
    format_value,
    is_collection,
    is_library_instance,
    is_missing,
)

_BAGS_PER_BATCH = 1000
_STRING_DTYPES = (pl.String, pl.Categorical, pl.Enum)


def parse_document_column(column: pl.Series, context: CorpusContext) -> RawTexts | TokenColumn:
    """Parse a `column` that has a text or a list of tokens in each row."""
    column = column.alias("document")
    dtype = column.dtype
    if isinstance(dtype, pl.List | pl.Array) and dtype.inner in (*_STRING_DTYPES, pl.Null):
        return TokenColumn(column.cast(pl.List(pl.String)))
    if dtype not in (*_STRING_DTYPES, pl.Binary, pl.Null):
        raise InputTypeError(
            context.argument,
            f" has dtype {dtype}; expected String (texts) or List(String) (tokens). Convert token "
            "ids to terms first",
        )
    return RawTexts(column)


def _is_raw_text(document: object) -> bool:
    # scikit-learn's vectorizers also accept bytes, paths and file objects.
    return isinstance(document, str | bytes | os.PathLike | io.IOBase)


def parse_documents(corpus: Iterable[object], context: CorpusContext) -> ParsedCorpus:
    """Parse `corpus` according to the type of its first token.

    `corpus` may be a stream, so it is iterated only once.
    """
    iterator = iter(corpus)
    leading_documents = []
    for document in iterator:
        leading_documents.append(document)
        if _is_raw_text(document):
            return RawTexts(chain(leading_documents, iterator))
        if len(_convert_document(document, context)):
            break
    else:
        raise InputValueError(
            context.argument, " has no tokens; expected at least one non-empty document"
        )
    raw_documents = chain(leading_documents, iterator)
    documents = (_convert_document(document, context) for document in raw_documents)
    first_document = _convert_document(leading_documents[-1], context)
    if isinstance(first_document, np.ndarray):
        return parse_stm_documents(documents, context.require_vocabulary(), context)
    first_token = first_document[0]
    if isinstance(first_token, Number):
        return _parse_numeric_rows(list(documents), context)
    if isinstance(first_token, str | None):
        return TokenLists(
            document if type(document) is list else list(_convert_document(document, context))
            for document in raw_documents
        )
    if not is_collection(first_token):
        raise InputTypeError(
            context.argument,
            f" must contain only valid strings as tokens; got {format_value(first_token)}",
        )
    return _parse_bags_of_words(documents, context)


def _convert_document(document: Any, context: CorpusContext) -> list[Any] | NDArray[Any]:
    """Return `document` as a list, or unchanged if it is a 2-D array in stm's format.

    A missing document is converted to an empty list.
    """
    if type(document) is list:
        return document
    if isinstance(document, np.ndarray) and document.ndim:
        return document if document.ndim == 2 else document.tolist()
    if is_library_instance(document, "tomotopy", "Document") or (
        is_collection(document)
        and hasattr(document, "__len__")
        and not isinstance(document, Mapping)
    ):
        return list(document)
    if is_missing(document):
        return []
    raise InputTypeError(
        context.argument,
        f" must contain a list of tokens for each document; got {format_value(document)}. "
        "Tokenize the documents with the model's tokenizer",
    )


def _parse_numeric_rows(rows: list[Any], context: CorpusContext) -> DocumentTermMatrix | TermCounts:
    """Parse `rows` as a document-term matrix, unless they could be lists of token ids.

    Token ids are rejected because they are ambiguous: they may be 0-based, 1-based or padded.
    """
    term_count = len(context.require_vocabulary())
    if all(len(row) == term_count for row in rows):
        values = convert_to_real_array(rows, context.argument.name)
        if not (values <= term_count).all():
            return parse_count_array(values, context)
    raise InputValueError(
        context.argument,
        " contains lists of numbers, which may be token ids; expected lists of strings. Convert "
        "token ids to terms, or pass a document-term matrix as a NumPy array",
    )


def _parse_bags_of_words(documents: Iterable[Any], context: CorpusContext) -> DocumentTermMatrix:
    """Parse `documents` in gensim's format, where each is a list of (term id, count) pairs."""
    terms = context.require_vocabulary()
    lengths: list[int] = []
    pair_arrays = []
    # `documents` is iterated outside the `try`, so that its exceptions propagate unchanged.
    for batch in batched(documents, _BAGS_PER_BATCH, strict=False):
        lengths += map(len, batch)
        try:
            pair_arrays.append(np.fromiter(chain.from_iterable(batch), np.dtype((np.float64, 2))))
        except (TypeError, ValueError, OverflowError):
            raise TypeError(
                "each document of the corpus must contain only strings, or only numeric "
                "(id, count) pairs"
            ) from None
    term_ids, counts = np.concatenate(pair_arrays).T
    return build_matrix_from_ids(term_ids, counts, lengths, terms, 0, context)


def parse_stm_documents(
    documents: Iterable[Any], terms: Terms, context: CorpusContext
) -> DocumentTermMatrix:
    """Parse `documents` in stm's format: each has a row of 1-based term ids and one of counts."""
    matrices = [convert_to_real_array(document, "documents") for document in documents]
    invalid_shapes = {matrix.shape for matrix in matrices if matrix.ndim != 2 or len(matrix) != 2}
    if invalid_shapes or not matrices:
        received = f"shape {format_preview(invalid_shapes)}" if invalid_shapes else "no documents"
        raise ValueError(
            "each stm document must be a matrix with two rows (term ids and counts); got "
            f"{received}"
        )
    term_ids, counts = np.concatenate(matrices, axis=1)
    lengths = [matrix.shape[1] for matrix in matrices]
    return build_matrix_from_ids(term_ids, counts, lengths, terms, 1, context)


def build_matrix_from_ids(
    term_ids: NDArray[Any],
    counts: NDArray[Any],
    lengths: list[int] | NDArray[Any],
    terms: Terms,
    first_id: int,
    context: CorpusContext,
) -> DocumentTermMatrix:
    """Build a matrix from the concatenated `term_ids` and `counts` of all documents.

    `lengths` is the number of entries in each document, and `first_id` is the id of `terms[0]`.
    """
    end_id = first_id + len(terms)
    is_valid = (term_ids >= first_id) & (term_ids < end_id) & (term_ids == np.floor(term_ids))
    if not is_valid.all():
        raise InputValueError(
            context.argument,
            f" contains the term id {term_ids[~is_valid][0]:g}; expected an integer from "
            f"{first_id} to {end_id - 1}. Pass the vocabulary of this corpus",
        )
    indices = term_ids.astype(np.uint32) - first_id
    return build_document_term_matrix(
        counts, indices, compute_offsets(lengths), terms, context.argument
    )
