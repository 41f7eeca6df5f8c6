"""Times the steps from a fit to a paper, at a usual size and at ten times that."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import topicterms as tt
from interfaces import make_command_call
from measurement import format_time, measure_min_times, print_header, print_row
from models import generate_model

TOPIC_COUNTS = (20, 200)
DOCUMENT_COUNTS = (50_000, 500_000)
TERM_COUNT = 3000
SUFFIXES = (".xlsx", ".tex", ".docx", ".svg")


def make_stm_fit(topic_count, document_count):
    """Return a generated fit as the mapping that stm stores."""
    beta, vocab, _ = generate_model("gibbs", topic_count, TERM_COUNT)
    theta = np.random.default_rng(0).dirichlet(np.full(topic_count, 0.2), document_count)
    return {"beta": {"logbeta": [np.log(beta)]}, "vocab": vocab, "theta": theta}


def make_document_calls(document_count):
    fit = make_stm_fit(TOPIC_COUNTS[0], document_count)
    row_indices = pl.int_range(document_count, eager=True)
    metadata = pl.DataFrame(
        {
            "party": (row_indices % 3).cast(str),
            "text": "The text of document " + row_indices.cast(str),
        }
    )
    return {
        "`document_topics`": partial(tt.document_topics, fit),
        "with `metadata=`": partial(tt.document_topics, fit, metadata=metadata),
        "`topic_shares(by=)`": partial(tt.topic_shares, fit, metadata=metadata, by="party"),
    }


def write_output(model_path, output_path):
    tt.write_terms(tt.topic_terms(model_path, "frex"), output_path)


def benchmark_document_calls():
    print_header(
        f"Documents of a fit with {TOPIC_COUNTS[0]} topics",
        "Call",
        *(f"{count:,} documents" for count in DOCUMENT_COUNTS),
    )
    call_maps = list(map(make_document_calls, DOCUMENT_COUNTS))
    for title in call_maps[0]:
        times = measure_min_times(*(calls[title] for calls in call_maps))
        print_row(title, *map(format_time, times))


def benchmark_outputs(directory):
    print_header(
        "Ranking by FREX and writing the result",
        "Format",
        *(
            f"{count} topics, {interface}"
            for count in TOPIC_COUNTS
            for interface in ("Python", "command")
        ),
    )
    model_paths = [directory / f"{count}.npz" for count in TOPIC_COUNTS]
    for count, path in zip(TOPIC_COUNTS, model_paths, strict=True):
        np.savez(path, **generate_model("gibbs", count, TERM_COUNT)._asdict())
    for suffix in SUFFIXES:
        output_path = directory / f"output{suffix}"
        calls = []
        for path in model_paths:
            calls.append(partial(write_output, path, output_path))
            calls.append(make_command_call(path, "--measure", "frex", "-o", output_path))
        print_row(f"`{suffix}`", *map(format_time, measure_min_times(*calls, seconds=0)))


def benchmark_reports(_models):
    benchmark_document_calls()
    with tempfile.TemporaryDirectory() as directory:
        benchmark_outputs(Path(directory))
