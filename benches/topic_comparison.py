"""Benchmarks the functions that compare, export and serialize models, at three model sizes."""

import pickle
from functools import partial

import numpy as np
import scipy.sparse
import topicterms as tt
from measurement import (
    format_time,
    measure_min_times,
    print_header,
    print_row,
)
from models import generate_model


def make_calls(model):
    beta, vocab, counts = model
    dense_model = tt.TopicModel(beta, vocab, counts)
    reversed_model = tt.TopicModel(beta[::-1, ::-1].copy(), vocab[::-1])
    dtm = scipy.sparse.csr_array(np.floor(beta / beta.min(axis=1, keepdims=True) / 100))
    sparse_model = tt.class_model(dtm, range(len(beta)), vocab)
    contrast_call = partial(tt.contrast_terms, dense_model, 0, 1)
    return {
        "`contrast_terms`": contrast_call,
        "`contrast_terms`, `distinct`": partial(contrast_call, distinct="english"),
        "`match_topics`, dense": partial(tt.match_topics, dense_model, reversed_model),
        "`match_topics`, sparse": partial(tt.match_topics, sparse_model, sparse_model),
        "`log_likelihood`, sparse": partial(tt.topic_terms, sparse_model, "log_likelihood"),
        "`topic_shares`": partial(tt.topic_shares, sparse_model),
        "`to_frame`, dense": dense_model.to_frame,
        "`to_frame`, sparse": sparse_model.to_frame,
        "`read_model` of the sparse frame": partial(tt.read_model, sparse_model.to_frame()),
        "pickle round trip": lambda: pickle.loads(pickle.dumps(dense_model)),
    }


def benchmark_topic_comparison(_models):
    shapes = [(25, 12_000), (100, 61_038), (1000, 61_038)]
    print_header(
        "Comparing and exporting models",
        "Call",
        *(f"{topic_count:,} × {term_count:,}" for topic_count, term_count in shapes),
    )
    times_by_title = {}
    for shape in shapes:
        for title, call in make_calls(generate_model("gibbs", *shape)).items():
            (time,) = measure_min_times(call, seconds=0.5)
            times_by_title.setdefault(title, []).append(time)
    for title, times in times_by_title.items():
        print_row(title, *map(format_time, times))
