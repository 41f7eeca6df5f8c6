"""Reads a corpus from an R file: term counts, stm's documents, quanteda's dfm, or a tm matrix."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._core import CorruptFileError, Terms
from topicterms._corpus.documents import build_matrix_from_ids
from topicterms._corpus.forms import CorpusContext, ParsedCorpus
from topicterms._corpus.matrices import parse_count_array, parse_count_table, parse_named_counts
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.matrix import are_integers
from topicterms._data.vocabulary import parse_vocabulary
from topicterms._io.r import RObject, convert_r_table, is_r_table, open_r_file
from topicterms._utils.introspection import format_preview
from topicterms._utils.type_aliases import PathLike

# A sparse R matrix can declare any number of empty rows, so the file size does not bound it.
_MAX_DOCUMENTS = 100_000_000
type _CorpusReader = Callable[[CorpusContext], DocumentTermMatrix]


def read_r_corpus(path: PathLike, context: CorpusContext) -> ParsedCorpus:
    """Read the corpus in the RDS file or workspace at `path`."""
    with open_r_file(path) as (root, is_workspace):
        objects = (
            dict(zip(root.names, root.list_items(), strict=False)) if is_workspace else {"": root}
        )
        candidates = root.find_lists_with_names("documents", "Dimnames", "dimnames")
        readers = {
            name: reader for name, value in candidates if (reader := find_r_corpus_reader(value))
        }
        # `save(docs, vocab)` stores stm's documents and vocabulary as separate objects.
        for name, value in objects.items():
            if _are_stm_documents(value):
                readers[name] = partial(_read_stm_documents, value, objects.get("vocab"))
        if len(readers) > 1:
            return _select_corpus(path, readers, context)
        if readers:
            [read_corpus] = readers.values()
            return read_corpus(context)
        r_object = next(iter(objects.values())) if len(objects) == 1 else root
        if is_r_table(r_object):
            return parse_count_table(convert_r_table(r_object), context)
        if r_object.is_numeric and (names := r_object.get_vector_names()):
            return parse_named_counts(names, r_object.read_numbers(), context)
        if r_object.is_numeric:
            return parse_count_array(r_object.read_numbers(), context)
    raise ValueError(
        f"{path} contains no corpus; save stm's `documents` and `vocab`, a dfm, a "
        "DocumentTermMatrix or a named vector of counts with saveRDS()"
    )


def _select_corpus(
    path: PathLike, readers: dict[str, _CorpusReader], context: CorpusContext
) -> DocumentTermMatrix:
    """Return the corpus that matches the model's counts and vocabulary.

    A workspace often contains the same corpus in several formats, an untrimmed version, and a
    held-out corpus. The selection fails unless all matching corpora are equivalent.
    """
    corpora = []
    for read_corpus in readers.values():
        # A matrix that does not contain counts, such as one of TF-IDF values, is skipped.
        with suppress(ValueError):
            corpora.append(read_corpus(context))
    vocab = context.vocab
    if vocab is not None and context.model_counts is not None:
        corpora = [
            corpus
            for corpus in corpora
            if np.array_equal(_count_terms(corpus, vocab), context.model_counts)
        ]
    if vocab is not None:
        corpora = [corpus for corpus in corpora if _has_same_terms(corpus, vocab)] or corpora
    if corpora and all(_are_equivalent(corpus, corpora[0]) for corpus in corpora[1:]):
        # stm drops empty documents, so the model was fitted on the corpus with the fewest rows.
        return min(corpora, key=lambda corpus: corpus.height)
    raise ValueError(
        f"{path} contains several corpora ({format_preview(readers)}); expected exactly one that "
        "matches the model. Save the model's corpus separately with saveRDS()"
    )


def _count_terms(corpus: DocumentTermMatrix, terms: Terms) -> NDArray[np.float64]:
    """Return the count in `corpus` of each of `terms`, which is 0 for an absent term."""
    return np.asarray(np.append(corpus.sum_term_counts().counts, 0)[corpus.terms.find(terms)])


def _has_same_terms(corpus: DocumentTermMatrix, terms: Terms) -> bool:
    """Return True if `corpus` has exactly `terms`, in any order: stm sorts a dfm's features."""
    return corpus.width == len(terms) and bool((corpus.terms.find(terms) < corpus.width).all())


def _are_equivalent(corpus: DocumentTermMatrix, other: DocumentTermMatrix) -> bool:
    """Return True if both have the same term counts and the same number of non-empty documents.

    The number of documents distinguishes a grouped dfm from the original.
    """
    document_counts = {np.count_nonzero(np.diff(matrix.indptr)) for matrix in (corpus, other)}
    has_same_counts = np.array_equal(
        _count_terms(corpus, other.terms), other.sum_term_counts().counts
    )
    return _has_same_terms(corpus, other.terms) and has_same_counts and len(document_counts) == 1


def _are_stm_documents(value: RObject) -> bool:
    first_item = next(iter(value.list_items(1)), None)
    if first_item is None or not first_item.is_matrix or first_item.shape[0] != 2:
        return False
    return are_integers(first_item.read_numbers()) and all(
        item.is_matrix for item in value.list_items(9)
    )


def find_r_corpus_reader(value: RObject) -> _CorpusReader | None:
    """Return a function that reads `value` as a corpus, or None if it is not a corpus."""
    classes = set(value.classes)
    if (documents := value.get("documents")) and (vocab := value.get("vocab")):
        return partial(_read_stm_documents, documents, vocab)
    if classes & {"dfm", "dgCMatrix", "dgTMatrix"}:
        terms = value.get_dimnames("Dimnames")[1]
        return partial(_read_sparse_matrix, value, terms) if terms else None
    term_names = value.get("dimnames", "Terms")
    if term_names and classes & {"DocumentTermMatrix", "TermDocumentMatrix"}:
        return partial(_read_tm_matrix, value, term_names.tolist())
    return None


def _read_stm_documents(
    documents: RObject, vocab: RObject | None, context: CorpusContext
) -> DocumentTermMatrix:
    terms = context.require_vocabulary() if vocab is None else parse_vocabulary(vocab.tolist())
    values, lengths = documents.read_item_numbers()
    first_document = next(iter(documents.list_items(1)), None)
    if first_document is None or first_document.shape[:1] != (2,) or (lengths % 2).any():
        raise ValueError(
            "each stm document must be a matrix with two rows (term ids and counts); save the "
            "`documents` that prepDocuments() returns"
        )
    # R matrices are column-major, so term ids and counts alternate in `values`.
    return build_matrix_from_ids(values[0::2], values[1::2], lengths // 2, terms, 1, context)


def _read_sparse_matrix(
    matrix: RObject, terms: list[Any], context: CorpusContext
) -> DocumentTermMatrix:
    """Read a `matrix` of the Matrix package, in triplet or compressed column format."""
    row_indices = _read_slot(matrix, "i")
    counts = _read_slot(matrix, "x")
    shape = _read_slot(matrix, "Dim")
    if "dgTMatrix" in matrix.classes:
        column_indices = _read_slot(matrix, "j")
    else:
        lengths = np.diff(_read_slot(matrix, "p"))
        if (
            len(lengths) != len(terms)
            or not (lengths >= 0).all()
            or lengths.sum() != len(row_indices)
        ):
            raise CorruptFileError(
                f"the column offsets (slot 'p') of a sparse matrix do not match its {len(terms):,} "
                f"columns and {len(row_indices):,} entries"
            )
        column_indices = np.repeat(np.arange(len(terms)), lengths.astype(np.intp))
    return _build_matrix_from_triplets(
        row_indices, column_indices, counts, shape[:1], parse_vocabulary(terms), context
    )


def _read_tm_matrix(
    matrix: RObject, terms: list[Any], context: CorpusContext
) -> DocumentTermMatrix:
    """Read tm's DocumentTermMatrix or TermDocumentMatrix, whose indices are 1-based."""
    has_document_rows = "DocumentTermMatrix" in matrix.classes
    slot_names = ("i", "j", "nrow") if has_document_rows else ("j", "i", "ncol")
    document_ids, term_ids, document_count = (_read_slot(matrix, name) for name in slot_names)
    counts = _read_slot(matrix, "v")
    return _build_matrix_from_triplets(
        document_ids - 1, term_ids - 1, counts, document_count, parse_vocabulary(terms), context
    )


def _read_slot(matrix: RObject, name: str) -> NDArray[Any]:
    slot = matrix.get(name)
    if slot is None:
        raise CorruptFileError(f"a sparse matrix is missing the required slot {name!r}")
    return slot.read_numbers()


def _build_matrix_from_triplets(
    row_indices: NDArray[Any],
    column_indices: NDArray[Any],
    counts: NDArray[Any],
    row_count: NDArray[Any],
    terms: Terms,
    context: CorpusContext,
) -> DocumentTermMatrix:
    """Build a matrix from 0-based triplets. `row_count` is an R vector, of length 1 if valid."""
    has_valid_shape = (
        len(row_indices) == len(column_indices) == len(counts)
        and len(row_count) == 1
        and 0 < row_count[0] <= _MAX_DOCUMENTS
    )
    if not has_valid_shape or not ((row_indices >= 0) & (row_indices < row_count[0])).all():
        raise CorruptFileError(
            f"the {len(counts):,} entries of a sparse matrix do not match its indices or its row "
            f"count ({format_preview(row_count.tolist())})"
        )
    row_indices = row_indices.astype(np.uint32)
    sort_order = np.argsort(row_indices, kind="stable")
    lengths = np.bincount(row_indices, minlength=int(row_count[0]))
    return build_matrix_from_ids(
        column_indices[sort_order], counts[sort_order], lengths, terms, 0, context
    )
