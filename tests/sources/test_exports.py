"""A known model, exported through a random chain of user operations, is read exactly or rejected.

Each seed selects a model, optional modifications (truncation, totals, rounding), a table layout and
a container. A complete export must be read, if necessary with the arguments that the error messages
suggest. Any other export may be rejected, but must never be read as a different model.
"""

import csv
import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import load_token_lists
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from topicterms import read_model, topic_terms

EDGE_CASE_TERMS = [
    *("id", "no", "number", "index", "k", "cluster", "topic", "term", "word", "count", "n"),
    *("total", "All", "beta", "weight", "NA", "null", "nan", "007", "2016", "3.5", "x1", "^x$"),
    *("*", "new york", 'a,"b"', "a;b", "it's", "café", "河流", "#tag"),
]
SEEDS_PER_BATCH = 60


@dataclass
class Export:
    """A model and the state of its export.

    `steps` logs the random choices for failure messages. `is_complete` is True while no values
    have been removed or added, and neither the header nor the topic ids have been omitted.
    """

    rng: np.random.Generator
    values: np.ndarray
    terms: list
    topic_ids: list
    scale: str
    steps: list
    is_complete: bool = True
    decimals: int | None = None
    columns: tuple | None = None

    def choose_option(self, *options):
        """Return a random item of `options`, and log it."""
        self.steps.append(options[self.rng.integers(len(options))])
        return self.steps[-1]

    def sample_step(self, step, probability):
        """Return True, and log `step`, with the specified `probability`."""
        if self.rng.random() >= probability:
            return False
        self.steps.append(step)
        return True


@functools.cache
def fit_real_model(kind, topic_count):
    vectorizer = CountVectorizer(analyzer=list, min_df=1 if "class" in kind else 3)
    counts = vectorizer.fit_transform(load_token_lists()[:90])
    class_counts = np.array(
        [counts[topic::topic_count].toarray().sum(axis=0) for topic in range(topic_count)]
    )
    if kind == "LDA":
        values = LatentDirichletAllocation(topic_count, random_state=0).fit(counts).components_
    elif kind == "NMF":
        weights = TfidfTransformer().fit_transform(counts)
        values = NMF(topic_count, random_state=0, max_iter=2000).fit(weights).components_
    elif kind == "class TF-IDF":
        class_totals = class_counts.sum(axis=1)
        idf = np.log(1 + class_totals.mean() / class_counts.sum(axis=0))
        values = class_counts / class_totals[:, None] * idf
    else:
        values = class_counts
    is_used = values.any(axis=0)
    return values[:, is_used], vectorizer.get_feature_names_out()[is_used].tolist()


def make_real_export(rng):
    kind = ("LDA", "NMF", "class counts", "class TF-IDF")[rng.integers(4)]
    values, terms = fit_real_model(kind, (3, 5, 8)[rng.integers(3)])
    scale = "counts" if kind == "class counts" else "weights"
    if rng.random() < 0.3:
        values = values / values.sum(axis=1, keepdims=True)
        scale = "probabilities"
    return Export(rng, values, terms, list(range(len(values))), scale, [kind, scale])


def make_synthetic_export(rng):
    """Generate Zipfian counts, smoothed or with exact zeros, on one of the four scales."""
    topic_count = rng.integers(3, 9)
    term_count = rng.integers(60, 200)
    filler_count = term_count - len(EDGE_CASE_TERMS)
    filler_terms = [f"w{'abcdefghij'[index % 10]}{index}s" for index in range(filler_count)]
    terms = [*EDGE_CASE_TERMS, *filler_terms]
    terms = [terms[index] for index in rng.permutation(term_count)]
    for end_index in (0, -1):
        index = terms.index(EDGE_CASE_TERMS[rng.integers(len(EDGE_CASE_TERMS))])
        terms[end_index], terms[index] = terms[index], terms[end_index]
    rates = rng.gamma(0.5, 1, (topic_count, term_count)) * 3000 / (rng.permutation(term_count) + 10)
    id_schemes = [
        list(range(topic_count)),
        list(range(1, topic_count + 1)),
        [f"Topic {topic}" for topic in range(topic_count)],
    ]
    export = Export(rng, rng.poisson(rates), terms, id_schemes[rng.integers(3)], "counts", [])
    export.values[rng.integers(topic_count, size=term_count), np.arange(term_count)] += 1
    export.scale = export.choose_option("counts", "weights", "probabilities", "logs")
    if export.scale != "counts":
        if export.scale != "logs" and export.sample_step("exact zeros", 0.3):
            export.values = rates * (export.values > 0) * rng.random(rates.shape) ** 2
        else:
            export.values = export.values + 0.01
    if export.scale in ("probabilities", "logs"):
        export.values = export.values / export.values.sum(axis=1, keepdims=True)
    return export


def build_modified_table(export):
    """Return a topics × terms table, with NaN for each pair that truncation removed."""
    table = pd.DataFrame(export.values, export.topic_ids, export.terms)
    if export.sample_step("truncated", 0.25):
        export.is_complete = False
        term_limit = export.rng.integers(5, 20)
        method = export.choose_option("first", "min", "threshold")
        if method == "threshold":
            threshold = np.quantile(export.values, 1 - term_limit / table.shape[1])
            table = table.where(table >= threshold)
        else:
            table = table.where(table.rank(axis=1, method=method, ascending=False) <= term_limit)
        table = table.dropna(axis=1, how="all").dropna(axis=0, how="all")
    elif export.sample_step("totals", 0.2):
        export.is_complete = False
        name = export.choose_option("Total", "Summe", "zzz")
        axes = export.choose_option((0,), (1,), (0, 1))
        if 1 in axes:
            table.insert(export.choose_option(0, table.shape[1]), name, table.sum(axis=1))
        if 0 in axes:
            table.loc[name] = table.sum(axis=0)
    if export.scale == "logs":
        table = np.log(table)
    if export.scale != "counts" and export.sample_step("rounded", 0.3):
        export.decimals = export.choose_option(4, 6, 9)
        table = table.round(export.decimals)
    return table


def to_long_layout(export, table):
    topic_column, term_column = export.choose_option(
        ("topic", "term"), ("Topic", "Word"), ("book", "token"), ("a", "b")
    )
    value_column = {"counts": "n", "weights": "weight"}.get(export.scale, "beta")
    export.columns = topic_column, term_column, value_column
    if table.isna().any(axis=None) and export.scale != "logs" and export.sample_step("zeros", 0.3):
        table = table.fillna(0)
    rows = [
        (topic_id, term, value)
        for topic_id, row in table.iterrows()
        for term, value in row.dropna().items()
    ]
    long_table = pd.DataFrame(rows, columns=list(export.columns))
    if export.sample_step("zeros dropped", 0.3):
        long_table = long_table[long_table[value_column] != 0]
    if export.sample_step("shuffled", 0.4):
        long_table = long_table.sample(frac=1, random_state=0)
    if export.sample_step("extra column", 0.3):
        long_table = long_table.assign(share=export.rng.random(len(long_table)), note="a")
    if long_table[topic_column].dtype == object:
        long_table = long_table.astype({topic_column: str})
    return long_table, export.sample_step("index", 0.4)


def to_wide_layout(export, table):
    table = table.fillna(-np.inf if export.scale == "logs" else 0).rename(index=str)
    if export.sample_step("metadata column", 0.15):
        export.is_complete = False
        row_count = len(table)
        metadata_columns = {
            "Cluster": np.arange(row_count) // 2 + 1,
            "Nummer": np.arange(1, row_count + 1),
            "Share": export.rng.dirichlet(np.ones(row_count)),
        }
        name = export.choose_option(*metadata_columns)
        table.insert(export.choose_option(0, table.shape[1]), name, metadata_columns[name])
    if all(topic_id.isdigit() for topic_id in table.index):
        table.index = table.index.astype(int)
    # Without a named index, a first column of counts named "topic" is read as the row labels.
    is_ambiguous = table.columns[0] == "topic" and export.scale == "counts"
    label_style = "named" if is_ambiguous else export.choose_option("named", "row names", "none")
    if label_style == "none" and export.sample_step("ids omitted", 1):
        export.is_complete = False
        export.topic_ids = None
        return table.reset_index(drop=True), False
    return table.rename_axis("topic" if label_style == "named" else None), True


def to_transposed_layout(export, table):
    table = table.fillna(-np.inf if export.scale == "logs" else 0).T.rename(columns=str)
    return table.rename_axis(export.choose_option("term", "word", None)), True


def make_source(export, table, include_index, directory):
    """Return `table` as a DataFrame or a path, and the vocabulary if the source has no header."""
    container = export.choose_option("pandas", "polars", "parquet", "text", "text", "text")
    if container == "pandas":
        return (table if include_index else table.reset_index(drop=True)), None
    if container == "polars":
        columns = {str(name): column.tolist() for name, column in table.items()}
        index_name = table.index.name or ""
        if index_name == "topic" and index_name in columns:
            index_name = "topic_id"
        labels = {index_name: table.index.tolist()} if include_index else {}
        return pl.DataFrame(labels | columns), None
    if container == "parquet":
        table.to_parquet(directory / "fit.parquet", index=None if include_index else False)
        return directory / "fit.parquet", None
    separator = export.choose_option(",", ";", "\t", "|", " ")
    has_header = not export.sample_step("no header", 0.15)
    export.is_complete &= has_header
    options = {"decimal": export.choose_option(".", ",") if separator in ";\t" else "."}
    if separator == " ":
        options["quoting"] = csv.QUOTE_NONNUMERIC
    path = directory / "fit.csv"
    table.to_csv(path, sep=separator, index=include_index, header=has_header, **options)
    return path, None if has_header else export.terms


def generate_export(seed, directory):
    make_export = (make_synthetic_export, make_real_export)[seed % 2]
    convert_layout = (to_long_layout, to_wide_layout, to_transposed_layout)[seed % 3]
    export = make_export(np.random.default_rng(seed))
    export.steps.append(convert_layout.__name__)
    table, include_index = convert_layout(export, build_modified_table(export))
    source, vocab = make_source(export, table, include_index, directory)
    return export, source, vocab


def assert_matches_export(model, export):
    assert sorted(model.vocab) == sorted(export.terms) or export.decimals
    assert len(model.topic_ids) == len(export.values)
    if (
        export.topic_ids is not None
        and "Nummer" not in export.steps
        and model.topic_ids != tuple(range(len(export.values)))
    ):
        assert list(map(str, model.topic_ids)) == list(map(str, export.topic_ids))
    actual = np.zeros(export.values.shape)
    for topic, term, value in topic_terms(model, n_terms=None)["topic", "term", "value"].rows():
        actual[model.topic_ids.index(topic), export.terms.index(term)] = value
    expected = export.values / export.values.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(actual, expected, atol=1e-3 if export.decimals else 1e-12)


def read_with_retries(export, source, vocab):
    """Return the model and the retry count, adding each argument that an error suggests.

    This simulates a user who passes `complete=True` only if the table is complete.
    """
    options = {"vocab": vocab}
    while True:
        try:
            return read_model(source, **options), len(options) - 1
        except ValueError as error:
            message = str(error)
            if "columns=" in message and export.columns and "columns" not in options:
                options["columns"] = export.columns
            elif "complete=True" in message and export.is_complete and "complete" not in options:
                options["complete"] = True
            else:
                raise


def check_round_trip(seed, directory):
    """Check the export for `seed`, and return "read", "read after retry" or "rejected"."""
    export, source, vocab = generate_export(seed, directory)
    try:
        model, retry_count = read_with_retries(export, source, vocab)
    except ValueError as error:
        assert not export.is_complete, (seed, export.steps, error)  # noqa: PT017
        return "rejected"
    try:
        assert_matches_export(model, export)
    except (AssertionError, ValueError) as error:
        pytest.fail(f"seed {seed} with steps {export.steps} was read incorrectly: {error}")
    if retry_count > 1:
        # Only a table with nonstandard column names needs both `columns` and `complete`.
        assert export.columns[0] in ("a", "book")
    return "read after retry" if retry_count else "read"


@pytest.mark.slow
@pytest.mark.parametrize("batch_index", range(10))
def test_export_is_read_exactly_or_rejected(batch_index, tmp_path):
    seeds = range(batch_index * SEEDS_PER_BATCH, (batch_index + 1) * SEEDS_PER_BATCH)
    outcomes = [check_round_trip(seed, tmp_path) for seed in seeds]
    assert outcomes.count("read") > SEEDS_PER_BATCH / 6
    assert "rejected" in outcomes


@pytest.mark.parametrize("seed", range(0, 12, 2))
def test_synthetic_export_is_read_exactly_or_rejected(seed, tmp_path):
    check_round_trip(seed, tmp_path)
