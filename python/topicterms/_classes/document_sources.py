"""Pairs each batch of documents with the columns of its groups and classes."""

import os
from collections.abc import Generator, Iterable, Sequence
from typing import Any, cast

import polars as pl

from topicterms._corpus.forms import CorpusContext
from topicterms._corpus.frames import (
    ColumnBatch,
    has_undefined_row_order,
    iter_column_batches,
    select_columns,
)
from topicterms._corpus.r import find_r_corpus_reader
from topicterms._data.document_term_matrix import DocumentTermMatrix
from topicterms._data.options import CountOptions
from topicterms._io.files import resolve_input_path
from topicterms._io.formats import R, detect_format
from topicterms._io.in_memory_tables import is_table
from topicterms._io.pandas import convert_pandas_column
from topicterms._io.r import open_r_file
from topicterms._io.r_frames import select_r_frame
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import is_library_instance


def iter_labeled_documents(
    corpus: Any, classes: str | Iterable[Any], context: CorpusContext, options: CountOptions
) -> Generator[tuple[ColumnBatch, Any]]:
    """Yield the key columns (the groups and then the classes) with their documents."""
    group_requests = [("by", name) for name in options.by]
    text_request = ("text", options.text)
    if isinstance(classes, str):
        key_requests = [*group_requests, ("classes", classes)]
        if options.text is None and (r_corpus := _read_r_corpus(corpus, key_requests, context)):
            yield r_corpus
            return
        for batch in iter_column_batches(corpus, [*key_requests, text_request], context.argument):
            *key_columns, texts = batch.columns
            yield ColumnBatch(key_columns, batch.untyped_names), convert_text_column(texts)
        return
    needs_table = bool(options.by) or options.text is not None
    if has_undefined_row_order(corpus) or (needs_table and not is_table(corpus)):
        raise InputValueError(
            context.argument,
            " is not a table in memory, so its rows cannot be paired with classes that are passed "
            "separately: make the classes one of its columns, and pass that column's name as ",
            Argument("classes"),
        )
    _check_index_order(corpus, classes)
    if not needs_table:
        yield ColumnBatch([classes]), corpus
        return
    [batch] = iter_column_batches(corpus, [*group_requests, text_request], context.argument)
    *group_columns, texts = batch.columns
    yield ColumnBatch([*group_columns, classes]), convert_text_column(texts)


def _read_r_corpus(
    source: object, key_requests: Sequence[tuple[str, str]], context: CorpusContext
) -> tuple[ColumnBatch, DocumentTermMatrix] | None:
    """Return the keys and counts of a dfm or an stm corpus, or None if `source` is neither."""
    if not isinstance(source, str | os.PathLike) or has_undefined_row_order(source):
        return None
    if detect_format(path := resolve_input_path(source)) is not R:
        return None
    with open_r_file(path) as (root, is_workspace):
        table = select_r_frame(path, root, is_workspace, [name for _, name in key_requests])
        if table.corpus is None or (read_corpus := find_r_corpus_reader(table.corpus)) is None:
            return None
        names = select_columns(str(path), key_requests, table.list_names())
        return ColumnBatch(list(map(table.require_column, names))), read_corpus(context)


def convert_text_column(texts: Any) -> pl.Series:
    column = convert_pandas_column("", texts) if is_library_instance(texts, "pandas") else texts
    # pandas gives a column without values a float type.
    if column.dtype.is_float() and column.is_nan().all():
        return pl.Series([None] * len(column), dtype=pl.String)
    if column.dtype.is_numeric():
        raise InputTypeError(
            f"column {texts.name!r} has dtype {column.dtype}; expected texts or lists of tokens. "
            "Name the column of texts with ",
            format_keyword("text"),
        )
    return cast(pl.Series, column)


def _check_index_order(corpus: Any, classes: Any) -> None:
    """Reject pandas objects that pandas would align by index, and this package by position."""
    if not all(is_library_instance(x, "pandas", "Series", "DataFrame") for x in (corpus, classes)):
        return
    index = corpus.index
    is_permutation = len(index) == len(classes.index) and index.isin(classes.index).all()
    if is_permutation and not index.equals(classes.index):
        raise InputValueError(
            Argument("classes"),
            " and the corpus have the same index in a different order: pass "
            "classes.loc[corpus.index] to pair them by label, or classes.to_numpy() to pair "
            "them by position",
        )
