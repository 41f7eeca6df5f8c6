"""Ranks label counts, and builds the tables of labels."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._classes.labels.counting import LabelCounts
from topicterms._core import Terms
from topicterms._data.groups import find_groups
from topicterms._data.label_options import LabelOptions
from topicterms._data.results import EXAMPLE_SEPARATOR
from topicterms._data.vocabulary import build_term_lists


class LabelTerm(NamedTuple):
    """A term of a label.

    Attributes:
        text: The term as its documents usually write it.
        form: The term's tokens, separated by single spaces.
        document_count: The number of the class's documents that have the term.
    """

    text: str
    form: str
    document_count: int


def rank_labels(counts: LabelCounts, options: LabelOptions) -> list[list[LabelTerm]]:
    """Return the terms of each row of `counts.keys`, best first."""
    class_count = len(counts.document_counts)
    if not class_count:
        return []
    if counts.counter.is_empty():
        raise ValueError(
            "the documents with a non-null class contain no words, or only stop words; check the "
            "text column and the language"
        )
    *group_columns, _ = counts.keys
    labels = counts.counter.rank(
        counts.document_counts.astype(np.uint64),
        find_groups(group_columns).offsets if group_columns else [0, class_count],
        options.n_terms,
        options.min_documents,
        options.exclude or Terms([]),
    )
    return [[LabelTerm(*term) for term in terms] for terms in labels]


def check_output_names(key_names: list[str], output_names: Collection[str]) -> None:
    for name in key_names:
        if name in output_names:
            raise ValueError(
                f"the column {name!r} in classes or by conflicts with an output column: rename it"
            )


def build_keyed_frame(keys: list[pl.Series], columns: list[pl.Series]) -> pl.DataFrame:
    check_output_names([key.name for key in keys], [column.name for column in columns])
    return pl.DataFrame([*keys, *columns])


def select_key_rows(keys: list[pl.Series], row_indices: NDArray[np.uint32]) -> list[pl.Series]:
    # polars would interpret a column name such as "^x$" as a regular expression.
    return [key.alias("")[pl.Series(row_indices)].alias(key.name) for key in keys]


def build_label_frame(
    counts: LabelCounts, labels: list[list[LabelTerm]], examples: list[pl.Series], sep: str | None
) -> pl.DataFrame:
    """Return a row for each class, also for one without terms, so that a join loses no document.

    With `sep`, no column is a list, so that the table can be written as CSV.
    """
    texts = Terms([term.text for terms in labels for term in terms])
    terms = build_term_lists(texts, list(map(len, labels)), sep).alias("terms")
    if sep is not None:
        examples = list(map(_join_lines, examples))
    documents = pl.Series("documents", counts.document_counts)
    return build_keyed_frame(counts.keys, [documents, terms, *examples])


def _join_lines(lists: pl.Series) -> pl.Series:
    """Join each list into a string with one line for each element."""
    text = convert_to_string(pl.element(), lists.explode().dtype)
    line = text.fill_null("").str.replace_all(r"\s*[\r\n]\s*", " ")
    return lists.list.eval(line).list.join(EXAMPLE_SEPARATOR)


def convert_to_string(values: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """Convert scalar `values` of `dtype` to strings. polars has no such cast for a Duration."""
    return values.dt.to_string() if dtype == pl.Duration else values.cast(pl.String)


def build_figure_frame(
    counts: LabelCounts, labels: list[list[LabelTerm]], examples: list[pl.Series]
) -> pl.DataFrame:
    """Return a long table for `plot_terms`, whose values are shares of the classes' documents."""
    lengths = [len(terms) for terms in labels]
    class_rows = np.arange(len(labels), dtype=np.uint32).repeat(lengths)
    *group_columns, class_column = select_key_rows(counts.keys, class_rows)
    class_sizes = counts.document_counts[class_rows]
    terms = [term for class_terms in labels for term in class_terms]
    columns = [
        class_column.alias("topic"),
        pl.Series("documents", class_sizes),
        *select_key_rows(examples, class_rows),
        pl.Series("measure", ["document_share"] * len(terms), pl.String),
        pl.Series("rank", [rank for length in lengths for rank in range(1, length + 1)], pl.UInt32),
        pl.Series("term", [term.text for term in terms], pl.String),
        pl.Series("value", np.array([term.document_count for term in terms]) / class_sizes),
    ]
    return build_keyed_frame(group_columns, columns)
