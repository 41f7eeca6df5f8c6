"""Fixture data and assertions that several test modules share."""

import gzip
import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import polars as pl
from topicterms import TopicModel, topic_terms

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
TABLES = DATA / "tables"
CASES = DATA / "cases"

ANIMALS = ["ant", "bee", "cat", "dog"]
BETA = np.array([[0.4, 0.3, 0.2, 0.1], [0.1, 0.2, 0.3, 0.4]])
SKEWED_BETA = np.array([[0.5, 0.3, 0.15, 0.05], [0.6, 0.2, 0.19, 0.01]])
CASES_MODEL = TopicModel(
    np.loadtxt(CASES / "model.csv", delimiter=",", skiprows=1, usecols=2).reshape(12, 4).T,
    (CASES / "vocab.txt").read_text().split(),
)


def assert_same_ranking(source, model):
    """Assert that `source` ranks like `model`, ignoring topic ids and the order of tied terms."""
    table, expected = (
        topic_terms(ranked_source, ["prob", "frex", "score"], None)
        .with_columns(pl.col("topic").rle_id())
        .sort("topic", "term")
        for ranked_source in (source, model)
    )
    assert table["topic", "term"].equals(expected["topic", "term"])
    np.testing.assert_allclose(table["value"], expected["value"], atol=1e-9)


def load_expected(name):
    return json.loads((DATA / f"{name}.expected.json").read_text("utf-8"))


def list_term_values(table, **filters):
    """Return (term, value rounded to 7 decimals) for each row that matches `filters`."""
    rows = (table.filter(**filters) if filters else table).select("term", "value").rows()
    return [(term, round(value, 7)) for term, value in rows]


def load_token_lists():
    """Return the first 200 documents of the MALLET state file, as token lists."""
    tokens_by_document = {}
    for line in gzip.decompress((DATA / "inaugural_mallet.state.gz").read_bytes()).splitlines()[3:]:
        document_id, *_, term, _ = line.decode().split(" ")
        if term.isalpha() and term.islower():
            tokens_by_document.setdefault(document_id, []).append(term)
    return list(tokens_by_document.values())[:200]


def run_python(code, directory, timeout=120):
    """Run `code` as a script in a subprocess, assert that it succeeds, and return its stdout."""
    script = Path(directory, "script.py")
    script.write_text(textwrap.dedent(code), "utf-8")
    process = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, timeout=timeout, cwd=directory
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


def load_paragraphs():
    return pl.read_parquet(DATA / "inaugural_paragraphs.parquet")
