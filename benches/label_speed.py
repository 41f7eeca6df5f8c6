"""Times `label_classes` against polars and DuckDB, by thread count, and on larger inputs."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import label_queries
import polars as pl
from corpora import UNSPACED_LANGUAGES
from label_queries import TERM_COUNT
from measurement import (
    format_ratio,
    format_size,
    format_time,
    measure_min_time_by_name,
    measure_min_times,
    measure_peak_memory,
    print_header,
    print_row,
)
from topicterms import class_model, count_classes, get_stop_words, label_classes, label_counts

COPY_COUNTS = (1, 10)


def make_label_calls(frame, **options):
    """Return the calls for words, which need no language, and for phrases, by title."""
    call = partial(label_classes, frame.select("label", "text"), "label", n=TERM_COUNT, **options)
    return {"words": call, "phrases": partial(call, language=frame["language"][0])}


def format_corpus(name, frame):
    return f"{name}, {frame.height:,} texts, {frame['text'].str.len_bytes().sum() / 1e6:.1f} MB"


def compute_shared_fraction(labels, scores):
    """Return the fraction of the terms of `labels` that are among a query's top 100 `scores`."""
    top_terms = scores.group_by("label").agg(pl.col("term").top_k_by("score", 100)).explode("term")
    terms = labels.select("label", term="terms").explode("term").drop_nulls()
    terms = terms.with_columns(pl.col("term").str.to_lowercase())
    return terms.join(top_terms, on=["label", "term"], how="semi").height / terms.height


def make_checked_calls(frame):
    """Return the variants of each (terms, tool), after checking that the tools' results agree."""
    language = frame["language"][0]
    documents = frame.select("label", "text").with_row_index("id")
    stop_words = list(get_stop_words(language))
    queries = {
        "words": (None, label_queries.score_words(documents)),
        "phrases": (stop_words, label_queries.score_phrases(documents, stop_words)),
    }
    calls = {}
    for title, call in make_label_calls(frame).items():
        query_stop_words, query = queries[title]
        polars_calls = label_queries.make_polars_calls(documents, query_stop_words)
        duckdb_call = label_queries.make_duckdb_call(documents, query_stop_words)
        scores = query.collect()
        # The two regular expression libraries classify a few characters differently.
        for query_call in (*polars_calls, duckdb_call):
            assert label_queries.compute_agreement(query_call(), scores) > 0.98
        # `label_classes` also merges stems, skips overlapping terms and segments unspaced scripts.
        assert language in UNSPACED_LANGUAGES or compute_shared_fraction(call(), scores) > 0.5
        calls[title, "topicterms"] = [call]
        calls[title, "polars"] = polars_calls
        calls[title, "DuckDB"] = [duckdb_call]
    return calls


def benchmark_label_speed(corpora):
    print_header(
        "From texts to labels",
        *("Corpus", "Terms", "topicterms", "polars", "DuckDB"),
        *("Speed-up over polars", "Over DuckDB", "Over polars for words only"),
    )
    for name, frame in corpora.items():
        times = measure_min_time_by_name(make_checked_calls(frame))
        for title in ("words", "phrases"):
            time, *query_times = (times[title, tool] for tool in ("topicterms", "polars", "DuckDB"))
            print_row(
                format_corpus(name, frame),
                title,
                *map(format_time, (time, *query_times)),
                *(format_ratio(other / time) for other in (*query_times, times["words", "polars"])),
            )


def benchmark_label_threads(corpora):
    print_header(
        "Two threads against one",
        *("Corpus", "Terms", "One thread", "Two threads", "Speed-up", "Extra memory with two"),
    )
    for name, frame in corpora.items():
        for title, call in make_label_calls(frame).items():
            serial_call, parallel_call = (partial(call, threads=count) for count in (1, 2))
            assert serial_call().equals(parallel_call())
            serial_time, parallel_time = measure_min_times(serial_call, parallel_call)
            print_row(
                format_corpus(name, frame),
                title,
                format_time(serial_time),
                format_time(parallel_time),
                format_ratio(serial_time / parallel_time),
                format_size(measure_peak_memory(parallel_call)),
            )


def benchmark_label_directory(corpora):
    name, frame = next(iter(corpora.items()))
    print_header(
        f"A directory of Parquet files (copies of {name}, phrases)",
        *("Texts", "From Python", "As a command", "With `--examples 3`", "Extra memory"),
    )
    language = frame["language"][0]
    with tempfile.TemporaryDirectory() as directory:
        call = partial(label_classes, directory, "label", language=language)
        command = [sys.executable, "-m", "topicterms", directory, "--classes", "label"]
        command += ["--language", language]
        command_calls = [
            partial(subprocess.check_output, [*command, *flags])
            for flags in ([], ["--examples", "3"])
        ]
        for copy_count in COPY_COUNTS:
            for copy_index in range(copy_count):
                frame.write_parquet(Path(directory, f"{copy_index}.parquet"))
            print_row(
                f"{copy_count * frame.height:,}",
                *map(format_time, measure_min_times(call, *command_calls)),
                format_size(measure_peak_memory(call)),
            )


def make_option_calls(frame):
    language = frame["language"][0]
    label_call = partial(label_classes, frame, "label", language=language)
    count_call = partial(count_classes, frame, "label", language=language)
    counts_call = partial(label_counts, count_call())
    assert counts_call().equals(label_call())
    return {
        "`label_classes`": label_call,
        "with `examples=3`": partial(label_call, examples=3),
        "with `by=`, two groups": partial(label_call, by="half"),
        "`count_classes`": count_call,
        "`label_counts`": counts_call,
        "`class_model`, `ngrams=3`": partial(
            class_model, frame, "label", text="text", language=language, ngrams=3
        ),
    }


def benchmark_label_options(corpora):
    name, frame = next(iter(corpora.items()))
    print_header(
        f"Other calls on texts (copies of {name}, phrases)",
        "Call",
        *(f"{copy_count * frame.height:,} texts" for copy_count in COPY_COUNTS),
    )
    call_maps = [make_option_calls(pl.concat([frame] * copy_count)) for copy_count in COPY_COUNTS]
    for title in call_maps[0]:
        times = measure_min_times(*(calls[title] for calls in call_maps))
        print_row(title, *map(format_time, times))
