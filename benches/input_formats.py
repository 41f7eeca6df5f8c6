"""Benchmarks one model in each input format, relative to an array with a list and a vector."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from baselines import MEASURES
from measurement import (
    format_ratio,
    format_size,
    format_time,
    measure_min_times,
    measure_peak_memory,
    print_header,
    print_row,
)
from models import build_long_table, generate_model
from ranking import make_ranking_call
from topicterms import topic_terms


def build_count_table(model):
    return pl.DataFrame({"term": model.vocab, "count": model.counts}).sort("count", "term")


def make_grouped_call(group_count, topic_count, term_count):
    model = generate_model("gibbs", topic_count, term_count)
    group_table = build_long_table(model)
    table = group_table[np.tile(np.arange(group_table.height), group_count)]
    table = table.with_columns(year=np.repeat(np.arange(group_count), group_table.height))
    return partial(topic_terms, table, MEASURES, counts=build_count_table(model), by="year")


def iter_format_cases(model):
    """Yield each format's title, its call, and whether its result must equal that of the array."""
    beta, vocab, counts = model
    make_call = partial(partial, make_ranking_call(model))
    count_table = build_count_table(model)
    long_table = build_long_table(model)
    yield "terms in a polars Series", make_call(vocab=pl.Series(vocab)), True
    yield "terms in a pandas Index", make_call(vocab=pd.Index(vocab)), True
    yield "terms in a NumPy array", make_call(vocab=np.array(vocab)), True
    column_by_term = dict(sorted((term, column) for column, term in enumerate(vocab)))
    yield "terms in a mapping", make_call(vocab=column_by_term), True
    yield "counts in a table", make_call(counts=count_table), True
    yield "counts in a mapping", make_call(counts=dict(count_table.rows())), True
    for title, source, source_counts in [
        ("a wide pandas table", pd.DataFrame(beta, columns=vocab), counts),
        ("a wide polars table", pl.DataFrame(beta, vocab, orient="row"), counts),
        (f"a long table of {long_table.height:,} rows, and a count table", long_table, count_table),
    ]:
        yield title, partial(topic_terms, source, MEASURES, counts=source_counts), True
    shuffled_table = long_table.sample(fraction=1, shuffle=True, seed=0)
    yield (
        "the same, shuffled",
        partial(topic_terms, shuffled_table, MEASURES, counts=count_table),
        False,
    )
    yield "`by=`, 250 groups of 12 × 2,000", make_grouped_call(250, 12, 2000), False
    yield "`by=`, 10,000 groups of 5 × 120", make_grouped_call(10_000, 5, 120), False


def benchmark_input_formats(models):
    name, model = next(iter(models.items()))
    print_header(
        f"Input formats ({name})", "Format", "Time", "Relative to the array", "Extra memory"
    )
    array_call = make_ranking_call(model)
    for title, call, must_equal_array in iter_format_cases(model):
        assert not must_equal_array or call().equals(array_call())
        time, array_time = measure_min_times(call, array_call)
        print_row(
            title,
            format_time(time),
            format_ratio(time / array_time),
            format_size(measure_peak_memory(call)),
        )
    wide_table = pl.DataFrame(model.beta, model.vocab, orient="row")
    wide_call = partial(topic_terms, wide_table, MEASURES, counts=model.counts)
    time, conversion_time = measure_min_times(wide_call, wide_table.to_numpy)
    ratio = format_ratio(time / conversion_time)
    print(f"\nRanking the wide polars table takes {ratio} the time of its `to_numpy()`.")


def write_wide_file(path, beta, vocab, separator=",", decimal="."):
    """Write `beta` as pandas' `to_csv` would, with a header and a first column of topic ids."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        writer.writerow(["", *vocab])
        for topic, row in enumerate(beta):
            values = pl.Series(row).cast(str).str.replace(".", decimal, literal=True)
            writer.writerow([topic, *values])


def benchmark_wide_files(models):
    name, model = next(iter(models.items()))
    print_header(
        f"A wide text file ({name}, {len(model.vocab):,} terms)",
        *("Topics", "Dialect", "Size", "Reading and ranking", "`np.loadtxt` of commas"),
        *("Relative to `np.loadtxt`", "Extra memory"),
    )
    with tempfile.TemporaryDirectory() as directory:
        baseline_path = Path(directory, "baseline.csv")
        path = Path(directory, "wide.csv")
        numpy_call = partial(np.loadtxt, baseline_path, delimiter=",", skiprows=1, encoding="utf-8")
        call = partial(topic_terms, path, MEASURES, counts=model.counts)
        for beta, dialect, separator, decimal in [
            (model.beta, "commas", ",", "."),
            (model.beta[:20], "commas", ",", "."),
            (model.beta[:20], "tabs", "\t", "."),
            (model.beta[:20], "semicolons, decimal commas", ";", ","),
        ]:
            write_wide_file(baseline_path, beta, model.vocab)
            write_wide_file(path, beta, model.vocab, separator, decimal)
            np.testing.assert_array_equal(numpy_call()[:, 1:], beta)
            assert call().equals(make_ranking_call(model, beta)())
            time, numpy_time = measure_min_times(call, numpy_call)
            print_row(
                str(len(beta)),
                dialect,
                format_size(path.stat().st_size),
                format_time(time),
                format_time(numpy_time),
                format_ratio(time / numpy_time),
                format_size(measure_peak_memory(call)),
            )
