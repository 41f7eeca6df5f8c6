"""Counts the documents and occurrences of each class's terms, for labels."""

from collections.abc import Generator
from contextlib import closing
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._classes.document_sources import convert_text_column
from topicterms._classes.encoder import ClassEncoder, SortedKeys
from topicterms._core import LabelCounter
from topicterms._corpus.documents import parse_document_column
from topicterms._corpus.forms import RawTexts, TokenColumn, make_corpus_context
from topicterms._corpus.frames import ColumnBatch, iter_column_batches
from topicterms._corpus.reading import iter_matrices, iter_text_batches
from topicterms._data.label_options import DocumentOptions
from topicterms._utils.fork_safety import check_fork_safety

DOCUMENTS_CONTEXT = make_corpus_context("documents", None)


class ClassIndex(NamedTuple):
    """The classes of a source, with a row for each group and class, in ascending order."""

    encoder: ClassEncoder
    sorted_keys: SortedKeys

    def find_rows(self, columns: list[Any], untyped_names: frozenset[str]) -> NDArray[np.uint32]:
        """Return the row of each document's key, or `NO_CLASS` if the key has none."""
        return self.sorted_keys.find_rows(self.encoder.encode(columns, untyped_names))


class LabelCounts(NamedTuple):
    """Everything that labels are computed from. The classes of `counter` are rows of `classes`."""

    classes: ClassIndex
    counter: LabelCounter
    languages: list[str]

    @property
    def keys(self) -> list[pl.Series]:
        """The group columns, followed by the class column."""
        return self.classes.sorted_keys.columns

    @property
    def document_counts(self) -> NDArray[np.int64]:
        return self.classes.sorted_keys.document_counts

    def rename_keys(self, names: list[str]) -> Self:
        keys = [key.alias(name) for key, name in zip(self.keys, names, strict=True)]
        sorted_keys = self.classes.sorted_keys._replace(columns=keys)
        return self._replace(classes=self.classes._replace(sorted_keys=sorted_keys))


def iter_document_columns(
    documents: Any, options: DocumentOptions
) -> Generator[tuple[ColumnBatch, RawTexts | TokenColumn]]:
    """Yield each batch's columns other than the text, with its texts or tokens."""
    requests = options.list_requested_columns()
    for batch in iter_column_batches(documents, requests, DOCUMENTS_CONTEXT.argument):
        *columns, texts = batch.columns
        corpus = parse_document_column(convert_text_column(texts), DOCUMENTS_CONTEXT)
        yield ColumnBatch(columns, batch.untyped_names), corpus


def count_documents(documents: Any, options: DocumentOptions) -> LabelCounts:
    """Count a table, a path or an iterable of tables in one pass."""
    check_fork_safety()
    counter = LabelCounter(options.languages, options.threads)
    encoder = ClassEncoder()
    document_count = 0
    # Closing the generator stops a lazy query, which an error's traceback would keep alive.
    with closing(iter_document_columns(documents, options)) as batches:
        for (columns, untyped_names), corpus in batches:
            class_ids = encoder.encode(columns[: len(options.key_names)], untyped_names)
            _add_documents(counter, corpus, class_ids)
            document_count += len(class_ids)
            if options.progress:
                options.progress(document_count)
    if encoder.is_empty():
        sorted_keys = encoder.make_empty_keys(options.key_names)
    else:
        sorted_keys = encoder.sort_keys()
    return finish_counts(ClassIndex(encoder, sorted_keys), counter, options.languages)


def finish_counts(classes: ClassIndex, counter: LabelCounter, languages: list[str]) -> LabelCounts:
    """Convert the classes of `counter` from the encoder's ids to the rows of `classes`."""
    _, row_indices, document_counts = classes.sorted_keys
    counter.renumber_classes(row_indices, len(document_counts))
    return LabelCounts(classes, counter, languages)


def _add_documents(
    counter: LabelCounter, corpus: RawTexts | TokenColumn, class_ids: NDArray[np.uint32]
) -> None:
    offset = 0
    if isinstance(corpus, RawTexts):
        for texts in iter_text_batches(corpus, DOCUMENTS_CONTEXT):
            counter.add_documents(texts, class_ids[offset:])
            offset += len(texts)
    else:
        for matrix in iter_matrices(corpus, DOCUMENTS_CONTEXT):
            counter.add_documents(matrix, class_ids[offset:])
            offset += matrix.height
