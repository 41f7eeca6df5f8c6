"""`threads` limits all the Rust work of a call, including the validation of its input."""

import sys

import pytest
from helpers import run_python

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc"),
]


@pytest.mark.parametrize(
    "call",
    [
        "tt.topic_terms(table, threads=1)",
        "tt.label_topics(table, threads=1)",
        "tt.exclusivity(table, threads=1)",
        "tt.coherence(table, [terms], threads=1)",
        "tt.label_classes(table, 'topic', 'term', threads=1)",
        "assert main(['table.parquet', '--threads', '1', '-o', 'terms.csv']) == 0",
    ],
)
def test_threads_limits_the_validation_of_a_table(tmp_path, call):
    # A pool's threads inherit the name of the thread that starts them. polars renames its threads.
    code = f"""
        import os, pathlib
        os.environ["RAYON_NUM_THREADS"] = "3"
        import numpy as np, polars as pl, topicterms as tt
        from topicterms._cli.command import main

        def count_pool_threads():
            names = [path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/comm")]
            return names.count("caller\\n") - 1

        terms = [f"term{{index}}" for index in range(20_000)]
        beta = np.random.default_rng(0).dirichlet(np.ones(len(terms)), 4)
        table = pl.DataFrame(
            {{"topic": np.arange(4).repeat(len(terms)), "term": terms * 4, "beta": beta.ravel()}}
        )
        table.write_parquet("table.parquet")
        pathlib.Path("/proc/self/comm").write_text("caller")
        {call}
        print(count_pool_threads())
        tt.read_model(table)
        print(count_pool_threads())
        """
    assert run_python(code, tmp_path).split() == ["1", "4"]
