"""Compares sliding-window coherence with that of topica, on the most probable words of an LDA.

These words are frequent and occur in several lists, so they cost more than rare words do.
"""

from functools import partial
from importlib.util import find_spec

import numpy as np
import polars as pl
import topica
from corpora import tokenize_texts
from measurement import (
    format_ratio,
    format_size,
    format_time,
    measure_min_times,
    measure_peak_memory,
    print_header,
    print_row,
)
from topicterms import coherence, label_topics

METRICS = ("c_npmi", "c_v")


def compute_coherence_from_stream(term_lists, token_column, copy_count):
    frame = token_column.to_frame()
    batches = (batch for _ in range(copy_count) for batch in frame.iter_slices(1000))
    documents = (tokens for batch in batches for tokens in batch.to_series().to_list())
    return coherence(term_lists, documents, metrics="c_v")


def print_gensim_differences(term_lists, token_lists):
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    print_header("gensim's scores minus ours", "Metric", "Minimum", "Mean", "Maximum")
    options = {"topics": term_lists, "texts": token_lists, "dictionary": Dictionary(token_lists)}
    for metric in METRICS:
        scores = CoherenceModel(coherence=metric, **options).get_coherence_per_topic()
        differences = pl.Series(scores) - coherence(term_lists, token_lists, metrics=metric)[metric]
        summary = differences.min(), differences.mean(), differences.max()
        print_row(f"`{metric}`", *(f"{value:.3f}" for value in summary))


def benchmark_window_coherence(corpora, lda_path):
    """Score the topics of the model at `lda_path`, or of a new fit, on the first of `corpora`."""
    from fit_models import fit_text_lda

    name, frame = next(iter(corpora.items()))
    token_column = tokenize_texts(frame["text"], frame["language"][0])
    token_lists = token_column.to_list()
    model = lda_path or fit_text_lda(token_lists)
    term_lists = label_topics(model, n=10, measure="prob")["prob"].to_list()
    token_count = token_column.list.len().sum()
    print_header(
        f"Sliding windows ({name}: {token_count:,} tokens, {len(term_lists)} lists by `prob`)",
        *("Metric", "From a column", "From lists", "topica"),
        *("Speed-up from a column", "Speed-up from lists"),
    )
    for metric in METRICS:
        column_call = partial(coherence, term_lists, token_column, metrics=metric)
        list_call = partial(coherence, term_lists, token_lists, metrics=metric)
        topica_call = partial(
            topica.evaluate.coherence, term_lists, token_lists, coherence_type=metric
        )
        assert column_call().equals(list_call())
        np.testing.assert_allclose(list_call()[metric], topica_call(), atol=1e-6)
        *times, topica_time = measure_min_times(column_call, list_call, topica_call)
        print_row(
            f"`{metric}`",
            *map(format_time, (*times, topica_time)),
            *(format_ratio(topica_time / time) for time in times),
        )
    stream_call = partial(compute_coherence_from_stream, term_lists, token_column)
    small_size, large_size = (
        format_size(measure_peak_memory(partial(stream_call, copy_count))) for copy_count in (1, 10)
    )
    print(f"\nA stream of these tokens takes {small_size}, and one ten times as long {large_size}.")
    if find_spec("gensim"):
        print_gensim_differences(term_lists, token_lists)
