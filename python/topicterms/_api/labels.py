"""The public functions that label classes of documents."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from topicterms._api.keywords import translate_keywords
from topicterms._classes.labels.count_table import (
    COUNT_SCHEMA,
    build_count_table,
    sum_count_table,
)
from topicterms._classes.labels.frames import build_label_frame, check_output_names, rank_labels
from topicterms._classes.labels.sources import count_for_labels, count_source, find_examples
from topicterms._data.label_options import parse_document_options, parse_label_options
from topicterms._data.validation import check_optional_string, check_positive_int
from topicterms._io.in_memory_tables import is_table
from topicterms._utils.errors import Argument, InputTypeError
from topicterms._utils.introspection import format_value
from topicterms._utils.threads import limit_threads
from topicterms._utils.type_aliases import (
    ClusterFrame,
    ColumnNames,
    FrameLike,
    Languages,
    TablesLike,
)


@translate_keywords
def label_classes(
    documents: TablesLike | ClusterFrame,
    classes: str,
    text: str = "text",
    *,
    language: Languages | None = None,
    n: int | None = 8,
    min_documents: int = 2,
    examples: int | None = None,
    id_column: str | None = None,
    by: ColumnNames | None = None,
    exclude: Iterable[str] | None = None,
    sep: str | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Return a row for each class of a table of texts, with its `documents` count and its `terms`.

    The terms are those that best distinguish the class's documents from the others, as those
    documents usually write them. No two of them share a word other than a negator.

    Args:
        documents: A table, a file, a directory or glob of Parquet files, an iterable of tables, or
            a Dask or Spark DataFrame.
        classes: The column of classes, such as clusters. A document with a null is ignored.
        text: The column of texts, or of lists of tokens.
        language: As for `class_model`. It also adds stems, and phrases of up to three words.
        n: The maximum number of terms for each class.
        min_documents: The number of a class's documents that a term must occur in. In a class with
            fewer documents than that, a term needs that many occurrences.
        examples: The number of texts to add for each class, in the column `examples`. The
            documents are then read twice.
        id_column: The column whose values are added for those texts, as `example_ids`.
        by: Columns that split the table into groups, within which the classes are compared.
        exclude: Words or phrases that no term may contain, in any inflection.
        sep: Joins each list of terms into a string. Examples and ids are then one on each line.
        threads: The maximum number of threads. The default is every core, or on a cluster, one for
            each task.
    """
    sep = check_optional_string(sep, "sep")
    options = parse_document_options(classes, text, by, language, threads, examples, id_column)
    label_options = parse_label_options(n, min_documents, exclude)
    with limit_threads(options.threads):
        counts = count_for_labels(documents, options)
        labels = rank_labels(counts, label_options)
        example_columns = find_examples(documents, options, counts, labels)
        return build_label_frame(counts, labels, example_columns, sep)


@translate_keywords
def count_classes(
    documents: TablesLike | ClusterFrame,
    classes: str,
    text: str = "text",
    *,
    language: Languages | None = None,
    by: ColumnNames | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Count the terms of each class, in a table that can be stored and labelled later.

    Concatenate the tables of several batches, and pass the result to `label_counts`. A batch
    without documents gives an empty table. The arguments are those of `label_classes`.
    """
    options = parse_document_options(classes, text, by, language, threads)
    check_output_names(options.key_names, COUNT_SCHEMA)
    with limit_threads(options.threads):
        return build_count_table(count_source(documents, options))


@translate_keywords
def label_counts(
    counts: FrameLike,
    *,
    n: int | None = 8,
    min_documents: int = 2,
    exclude: Iterable[str] | None = None,
    sep: str | None = None,
    threads: int | None = None,
) -> pl.DataFrame:
    """Return the result that `label_classes` has for all documents that `counts` was made from.

    Args:
        counts: One table from `count_classes`, or the concatenation of several.
        n: As for `label_classes`, as are `min_documents`, `exclude`, `sep` and `threads`.
    """
    sep = check_optional_string(sep, "sep")
    label_options = parse_label_options(n, min_documents, exclude)
    summed_counts = sum_count_table(_convert_counts(counts), check_positive_int(threads, "threads"))
    return build_label_frame(summed_counts, rank_labels(summed_counts, label_options), [], sep)


def _convert_counts(counts: Any) -> pl.DataFrame:
    if not is_table(counts):
        raise InputTypeError(
            Argument("counts"),
            f" must be a table from count_classes(); got {format_value(counts)}. Read files with "
            "polars.read_parquet(), and combine tables with polars.concat()",
        )
    return counts.collect() if isinstance(counts, pl.LazyFrame) else pl.DataFrame(counts)
