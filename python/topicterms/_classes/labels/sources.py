"""Runs each pass over the documents where they are: in this process, or on a cluster."""

from typing import Any

import polars as pl

from topicterms._classes.encoder import make_no_class_error
from topicterms._classes.labels.counting import LabelCounts, count_documents
from topicterms._classes.labels.distributed import collect_examples_on_cluster, count_on_cluster
from topicterms._classes.labels.examples import (
    ExampleTask,
    build_example_columns,
    check_rereadable,
    collect_examples,
)
from topicterms._classes.labels.frames import LabelTerm, check_output_names
from topicterms._data.label_options import DocumentOptions
from topicterms._io.clusters import is_cluster_frame


def count_source(documents: Any, options: DocumentOptions) -> LabelCounts:
    count = count_on_cluster if is_cluster_frame(documents) else count_documents
    return count(documents, options)


def count_for_labels(documents: Any, options: DocumentOptions) -> LabelCounts:
    """Count `documents`, after the checks that would otherwise fail only after the first pass."""
    output_names = ["documents", "terms"]
    if options.example_count:
        output_names += ["examples"] if options.id_column is None else ["examples", "example_ids"]
        check_rereadable(documents)
    check_output_names(options.key_names, output_names)
    counts = count_source(documents, options)
    if not len(counts.document_counts):
        raise make_no_class_error()
    return counts


def find_examples(
    documents: Any, options: DocumentOptions, counts: LabelCounts, labels: list[list[LabelTerm]]
) -> list[pl.Series]:
    """Return the columns of examples that `options` requests, if any."""
    if not options.example_count:
        return []
    task = ExampleTask(options, counts.classes, [[term.form for term in terms] for terms in labels])
    collect = collect_examples_on_cluster if is_cluster_frame(documents) else collect_examples
    return build_example_columns(collect(documents, task), task)
