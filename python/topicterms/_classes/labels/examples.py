"""Selects the texts that best represent each class, in a second pass over the documents.

Each class keeps a bounded pool of its best texts, in a total order and with one text for each set
of stems. Merging two pools gives the pool of their union, so the result does not depend on the
order of the rows or on the batches. Near-duplicates are removed from the final pool.
"""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._classes.encoder import NO_CLASS, convert_key_column
from topicterms._classes.key_types import KeyType
from topicterms._classes.labels.counting import (
    DOCUMENTS_CONTEXT,
    ClassIndex,
    iter_document_columns,
)
from topicterms._classes.labels.frames import convert_to_string
from topicterms._core import ExampleScorer, Terms
from topicterms._corpus.forms import RawTexts, TokenColumn
from topicterms._corpus.reading import iter_text_batches
from topicterms._data.label_options import DocumentOptions
from topicterms._data.vocabulary import convert_to_series
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.introspection import format_value, is_library_instance

_ROWS_PER_BATCH = 100_000
_POOL_SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        "score": pl.Float64(),
        "fingerprint": pl.UInt64(),
        "text": pl.String(),
        "id": pl.Null(),
    }
)


class ExampleTask(NamedTuple):
    """The inputs of the second pass other than the documents. It can be sent to a worker.

    Attributes:
        forms: The `LabelTerm.form`s of each row of `classes`.
    """

    options: DocumentOptions
    classes: ClassIndex
    forms: list[list[str]]

    def make_scorer(self) -> ExampleScorer:
        return ExampleScorer(self.forms, self.options.languages, self.options.threads)

    @property
    def pool_size(self) -> int:
        """The texts kept for each class, which leaves room for many near-duplicates."""
        return 10 * self.options.example_count + 20


class ExamplePool(NamedTuple):
    """The best texts of each class among `document_count` documents that have a class."""

    candidates: pl.DataFrame
    document_count: int


def check_rereadable(documents: Any) -> None:
    """Reject a source that a first pass would consume."""
    for source in documents if isinstance(documents, list | tuple) else [documents]:
        if isinstance(source, Iterator) or is_library_instance(
            source, "pyarrow", "RecordBatchReader"
        ):
            raise InputValueError(
                Argument("examples"),
                f" needs two passes over the documents, but {format_value(source)} can be read "
                "only once; pass a list of tables, a LazyFrame or a path, or omit ",
                format_keyword("examples"),
            )


def collect_examples(documents: Any, task: ExampleTask) -> ExamplePool:
    scorer = task.make_scorer()
    candidates = _POOL_SCHEMA.to_frame()
    document_count = 0
    id_type = KeyType(str(task.options.id_column))
    key_count = len(task.options.key_names)
    with closing(iter_document_columns(documents, task.options)) as batches:
        for (columns, untyped_names), corpus in batches:
            rows = task.classes.find_rows(columns[:key_count], untyped_names)
            if (rows == NO_CLASS).all():
                continue  # The ids of an empty batch may have any data type.
            document_count += int(np.count_nonzero(rows != NO_CLASS))
            batch = pl.DataFrame({"row": rows, "text": _convert_to_texts(corpus), "id": None})
            for id_column in columns[key_count:]:
                ids = convert_key_column(id_column, Argument("id_column")).alias("id")
                id_type.add_batch(ids, is_untyped=id_column.name in untyped_names)
                batch = batch.with_columns(id_type.cast_for_join(ids))
            for part in batch.iter_slices(_ROWS_PER_BATCH):
                scored = _score_texts(scorer, part, _find_min_scores(candidates, task))
                best = _keep_best([scored], task.pool_size)
                # A string in polars may keep the whole buffer of its batch alive.
                best = best.with_columns(convert_to_series(Terms.from_arrow(best["text"]), "text"))
                candidates = _keep_best([candidates, best], task.pool_size)
    candidates = candidates.with_columns(id_type.cast_final(candidates["id"]))
    return ExamplePool(candidates, document_count)


def merge_pools(pools: list[ExamplePool], task: ExampleTask) -> ExamplePool:
    candidates = _keep_best([pool.candidates for pool in pools], task.pool_size)
    return ExamplePool(candidates, sum(pool.document_count for pool in pools))


def build_example_columns(pool: ExamplePool, task: ExampleTask) -> list[pl.Series]:
    """Return `examples`, and `example_ids` if ids were requested, with a list for each class."""
    class_sizes = task.classes.sorted_keys.document_counts
    if pool.document_count != class_sizes.sum():
        raise InputValueError(
            DOCUMENTS_CONTEXT.argument,
            f" had {class_sizes.sum():,} documents with a class in the first pass, and "
            f"{pool.document_count:,} in the second; pass a source that does not change, or omit ",
            format_keyword("examples"),
        )
    candidates = pool.candidates
    is_selected = task.make_scorer().select_distinct(
        Terms.from_arrow(candidates["text"]),
        candidates["row"].to_numpy(),
        task.options.example_count,
    )
    lists = candidates.filter(is_selected).group_by("row").agg(examples="text", example_ids="id")
    all_rows = pl.DataFrame({"row": np.arange(len(class_sizes), dtype=np.uint32)})
    lists = all_rows.join(lists, "row", "left", maintain_order="left")
    names = ["examples"] if task.options.id_column is None else ["examples", "example_ids"]
    return lists.select(pl.col(names).fill_null([])).get_columns()


def _convert_to_texts(corpus: RawTexts | TokenColumn) -> pl.Series:
    if isinstance(corpus, TokenColumn):
        return corpus.column.list.join(" ")
    return pl.concat([pl.Series(dtype=pl.String), *iter_text_batches(corpus, DOCUMENTS_CONTEXT)])


def _find_min_scores(candidates: pl.DataFrame, task: ExampleTask) -> NDArray[np.float64]:
    """Return the lowest score with which a text can still enter the pool of each class."""
    min_scores = np.full(len(task.forms), np.finfo(np.float64).tiny)
    pools = candidates.group_by("row").agg(pl.len(), pl.col("score").min())
    full_pools = pools.filter(pl.col("len") == task.pool_size)
    min_scores[full_pools["row"].to_numpy()] = full_pools["score"].to_numpy()
    return min_scores


def _score_texts(
    scorer: ExampleScorer, batch: pl.DataFrame, min_scores: NDArray[np.float64]
) -> pl.DataFrame:
    batch = batch.filter(pl.col("row") != NO_CLASS, pl.col("text").is_not_null())
    rows = batch["row"].to_numpy()
    scores, fingerprints = scorer.score_texts(batch["text"], rows)
    batch = batch.with_columns(score=scores, fingerprint=fingerprints)
    return batch.filter(scores >= min_scores[rows]).select(_POOL_SCHEMA.names())


def _keep_best(frames: list[pl.DataFrame], pool_size: int) -> pl.DataFrame:
    candidates = pl.concat(frames, how="vertical_relaxed")
    # Ids are compared as text, shorter first, so that a CSV file has the order of its integers.
    id_text = convert_to_string(pl.col("id"), candidates.schema["id"])
    order = ["row", -pl.col("score"), "text", id_text.str.len_bytes(), id_text]
    return (
        candidates.sort(order, nulls_last=True)
        .unique(["row", "fingerprint"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("row") < pool_size)
    )
