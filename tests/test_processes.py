"""Process pools, threads, signals and memory limits. Each test runs a subprocess."""

import gzip
import platform
import re
import struct
import subprocess
import sys
import textwrap

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest
from helpers import DATA, TABLES, run_python

pytestmark = pytest.mark.slow
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and rlimits")

# The matrix is large enough to use the thread pool. Its zeros make the lists differ in length.
JOB_SCRIPT = """
import numpy as np, polars as pl, topicterms as tt

def run_job(seed):
    beta = np.random.default_rng(seed).random((20, 9000)) ** 9
    beta[0, 5:] = 0
    model = tt.TopicModel(beta, [f"t{index}" for index in range(9000)], np.arange(9000))
    tables = [
        tt.topic_terms(model, ["prob", "score", "lift"], counts=dict.fromkeys(model.vocab, 2)),
        tt.topic_terms(model, ["frex", "lift"], None),
        tt.label_topics(model, n=3),
        tt.label_topics(model),
        tt.exclusivity(model),
    ]
    return [(table.height, table.row(0), table.row(-1)) for table in tables]

if __name__ == "__main__":
    pl.DataFrame({"a": range(10**6)}).sort("a", descending=True).group_by("a").len()
    expected = [run_job(seed) for seed in range(4)]
"""


def assert_results_match_serial_run(tmp_path, code):
    code = textwrap.indent(textwrap.dedent(code) + "print(results == expected)", "    ")
    assert run_python(JOB_SCRIPT + code, tmp_path) == "True\n"


@pytest.mark.parametrize("method", [pytest.param("fork", marks=linux_only), "spawn"])
def test_multiprocessing_results_match_serial_results(tmp_path, method):
    code = f"""
        import multiprocessing
        with multiprocessing.get_context("{method}").Pool(2) as pool:
            results = pool.map_async(run_job, range(4)).get(60)
        """
    assert_results_match_serial_run(tmp_path, code)


FORK_SCRIPT = """
    import datetime, multiprocessing, pickle, pandas as pd, polars as pl, topicterms as tt

    model, path = tt.example_model(), {path!r}
    wide = pd.DataFrame(model.beta, range(1, 11), model.vocab)
    counts = pl.DataFrame({{"term": model.vocab, "count": model.counts}})
    days = pl.Series([datetime.date(2020, 1, 9), datetime.date(2020, 1, 3)])
    classes = tt.class_model([["a"], ["b"]], days) if {used_polars} else model
    grouped = tt.GroupedModel(days.to_frame("day"), [classes, classes])
    CALLS = [
        lambda: tt.topic_terms(path),
        lambda: tt.class_model([["a"], ["b"]], [1, 2]),
        lambda: tt.topic_terms(model.to_frame()),
        lambda: tt.topic_terms(wide.T),
        lambda: tt.topic_terms(wide, "lift", counts=counts),
        lambda: tt.show_terms(tt.label_topics(model, sep=" ")),
        lambda: tt.coherence(model, [model.vocab]),
        lambda: tt.topic_terms(pickle.loads(pickle.dumps(classes))),
        lambda: pickle.loads(pickle.dumps(grouped)).to_frame(),
        lambda: tt.coherence(tt.topic_terms(model), [model.vocab], metrics="c_v", topics=2),
        lambda: (tt.match_topics(classes, classes), tt.topic_shares(classes)),
        lambda: tt.contrast_terms(grouped, *days, topic=classes.topic_ids[0]),
        lambda: tt.document_topics({fit!r}),
    ]

    def run_call(index):
        try:
            return bool(repr(CALLS[index]()))
        except RuntimeError as error:
            return "spawn" if "spawn" in str(error) else error

    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(*pool.map_async(run_call, range(len(CALLS))).get(60))
    """


@linux_only
@pytest.mark.parametrize(("used_polars", "polars_call_outcome"), [(False, "True"), (True, "spawn")])
def test_forked_child_succeeds_or_error_suggests_spawn(tmp_path, used_polars, polars_call_outcome):
    code = FORK_SCRIPT.format(
        path=str(TABLES / "long.csv"), used_polars=used_polars, fit=str(DATA / "inaugural_stm.rds")
    )
    assert run_python(code, tmp_path).split() == [polars_call_outcome] * 3 + ["True"] * 10


@linux_only
@pytest.mark.parametrize(("reads_at_import", "expected"), [(False, "18"), (True, "__main__")])
def test_forkserver_fails_only_if_importing_the_script_uses_polars(
    tmp_path, reads_at_import, expected
):
    """The fork server imports the script, so its top-level code runs before every fork."""
    code = f"""
        import multiprocessing, polars as pl, topicterms as tt

        def count_years(path):
            try:
                return tt.label_classes(path, "year").height
            except RuntimeError as error:
                return error

        path = {str(DATA / "inaugural_paragraphs.parquet")!r}
        if {reads_at_import} or __name__ == "__main__":
            pl.read_parquet(path)
        if __name__ == "__main__":
            with multiprocessing.get_context("forkserver").Pool(1) as pool:
                print(pool.apply_async(count_years, [path]).get(60))
        """
    assert expected in run_python(code, tmp_path)


def test_joblib_results_match_serial_results(tmp_path):
    code = """
        import joblib
        results = joblib.Parallel(2)(joblib.delayed(run_job)(seed) for seed in range(4))
        """
    assert_results_match_serial_run(tmp_path, code)


def test_dask_results_match_serial_results(tmp_path):
    code = """
        from dask.distributed import Client
        options = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
        with Client(n_workers=2, host="127.0.0.1", scheduler_kwargs=options) as client:
            results = client.gather(client.map(run_job, range(4)))
            model = tt.example_model()
            labels = client.submit(tt.label_topics, client.scatter(model), threads=1).result()
            assert labels.equals(tt.label_topics(model))
        """
    assert_results_match_serial_run(tmp_path, code)


def test_concurrent_thread_results_match_serial_results(tmp_path):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(16) as pool:
            results, expected = list(pool.map(run_job, [0, 1, 2, 3] * 8)), expected * 8
        """
    assert_results_match_serial_run(tmp_path, code)


@linux_only
def test_threads_and_rayon_num_threads_limit_the_pool(tmp_path):
    code = """
        import os
        os.environ["RAYON_NUM_THREADS"] = "3"
        import numpy as np, topicterms as tt

        def count_new_threads(**options):
            initial_count = len(os.listdir("/proc/self/task"))
            tt.exclusivity(np.ones((9, 90_000)), **options)
            return len(os.listdir("/proc/self/task")) - initial_count

        tt.exclusivity([[1]])
        print(count_new_threads(threads=1), count_new_threads(), count_new_threads())
        """
    assert run_python(code, tmp_path) == "1 3 0\n"


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "tt.exclusivity(grouped, None, by='copy', threads=1)",
        "tt.label_classes(texts, 'year', language='english', threads=1)",
        "tt.label_classes(texts.lazy(), 'year')",
    ],
    ids=["ranking", "counting", "lazy"],
)
def test_sigint_cancels_a_long_call_and_the_next_call_succeeds(tmp_path, call):
    # The groups share one matrix and the rows share one string, so the inputs are small but each
    # call would run for far longer than the timeout of `run_python` unless it is cancelled.
    code = f"""
        import os, signal, threading, numpy as np, polars as pl, topicterms as tt
        signal.signal(signal.SIGINT, signal.default_int_handler)
        beta = np.random.default_rng(0).random((200, 200_000), np.float32)
        model = tt.TopicModel(beta, list(map(str, range(200_000))))
        grouped = tt.GroupedModel(pl.DataFrame({{"copy": range(2000)}}), [model] * 2000)
        paragraphs = pl.read_parquet({str(DATA / "inaugural_paragraphs.parquet")!r})
        document = paragraphs.select(pl.first("year"), pl.col("text").str.join(" "))
        texts = document[np.zeros(2_000_000, np.uint32)]
        try:
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
            {call}
        except KeyboardInterrupt:
            print("interrupted")
        print(tt.exclusivity(beta[:2], threads=1).height)
        """
    assert run_python(code, tmp_path) == "interrupted\n2\n"


@linux_only
def test_result_larger_than_memory_raises_memory_error(tmp_path):
    code = """
        import resource, numpy as np, topicterms as tt
        model = tt.TopicModel(np.ones((100, 100_000), np.float32), list(map(str, range(100_000))))
        tt.topic_terms(model)
        used_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used_bytes + 400_000_000,) * 2)
        for n_terms in (None, 70_000, 45_000, 20_000, 10):
            try:
                print(tt.topic_terms(model, "frex", n_terms).height)
            except MemoryError as error:
                print("rejected" if "n_terms=" in str(error) else error)
        """
    outcomes = run_python(code, tmp_path).split()
    # 45,000 terms need 360 MB of the 400 MB. Whether they fit depends on the allocator's overhead.
    assert outcomes in (
        ["rejected", "rejected", borderline_outcome, "2000000", "1000"]
        for borderline_outcome in ("rejected", "4500000")
    )


@linux_only
def test_row_larger_than_memory_raises_memory_error(tmp_path):
    code = """
        import resource, numpy as np, topicterms as tt
        model = tt.TopicModel(np.ones((2, 2_000_000)), list(map(str, range(2_000_000))))
        used_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used_bytes + 100_000_000,) * 2)
        try:
            tt.topic_terms(model, "frex")
        except MemoryError as error:
            print(error)
        """
    assert "out of memory" in run_python(code, tmp_path)


def test_no_optional_library_is_imported(tmp_path):
    code = """
        import sys, topicterms as tt
        tt.label_topics(tt.example_model())
        optional = {"altair", "gensim", "pandas", "pyarrow", "scipy", "sklearn"}
        print(optional & set(sys.modules))
        """
    assert run_python(code, tmp_path) == "set()\n"


def test_token_list_cleared_during_reading_is_counted_safely(tmp_path):
    code = """
        import codecs, topicterms as tt

        def clear_tokens(error):
            tokens.clear()
            return "?", error.end

        codecs.register_error("strict", clear_tokens)
        tokens = ["\\ud800", *(str(digit) * 10**6 for digit in range(9))]
        terms, counts = tt._core.count_documents(iter([tokens]))
        print(len(tokens), counts.tolist() == [1] * 10, terms[9] == "8" * 10**6)
        """
    assert run_python(code, tmp_path) == "0 True True\n"


@pytest.mark.skipif(
    platform.machine() != "x86_64" or platform.libc_ver()[0] != "glibc",
    reason="sets MXCSR through glibc",
)
def test_flush_to_zero_mode_does_not_change_rankings(tmp_path):
    """PyTorch's `set_flush_denormal` and libraries built with -ffast-math enable this mode."""
    code = """
        import ctypes, numpy as np, topicterms as tt

        beta = np.array([[4, 0, 2, 2, 0, 1, 0], [0, 3, 0, 1, 5, 0, 0]]) / 9
        with np.errstate(divide="ignore"):
            models = [tt.TopicModel(matrix, list("abcdefg")) for matrix in (beta, np.log(beta))]

        def rank_models():
            return [tt.topic_terms(model, ["prob", "frex", "score"], 5).rows() for model in models]

        expected, subnormal = rank_models(), 5e-324
        libm, environment = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
        libm.fegetenv(environment)
        environment[7] |= 0x8040
        libm.fesetenv(environment)
        print(subnormal * 2 == 0, rank_models() == expected)
        """
    assert run_python(code, tmp_path) == "True True\n"


def write_gzip_bomb(path, header, record, gigabytes=5):
    """Write `header` and `gigabytes` of `record`, by repeating one 16 MiB gzip member."""
    member = gzip.compress(record * (2**24 // len(record)), 6)
    path.write_bytes(gzip.compress(header) + member * int(gigabytes * 64))


RDS_HEADER = b"X\n" + struct.pack(">3i", 2, 0, 0)
RDS_STRING = struct.pack(">2i", 0x40009, 8) + b"abcdefgh"
# Maps each file name to the `header`, `record` and `gigabytes` of `write_gzip_bomb`.
GZIP_BOMBS = {
    "fit.csv.gz": (b"topic,term,count\n", b"1,a,1\n", 5),
    "fits.csv.gz": (b"topic,term,count\n", b"1,a,1\n", 0.7),
    "state.gz": (
        b"#doc source pos typeindex type topic\n#alpha : 1 1\n#beta : 0.01\n",
        b"0 a 0 0 a 0\n",
        0.7,
    ),
    "strings.rds": (RDS_HEADER + struct.pack(">2i", 16, 5 * 2**26), RDS_STRING, 5),
    "list.rds": (RDS_HEADER + struct.pack(">2i", 19, 2**28), struct.pack(">2i", 13, 0), 2),
}


def assert_rejected_under_memory_limit(path):
    script = 'ulimit -v 4000000; exec "$0" -m topicterms "$1"'
    process = subprocess.run(
        ["sh", "-c", script, sys.executable, path], capture_output=True, text=True
    )
    assert re.fullmatch(
        "topicterms: .* exceeds the available memory when decoded.*\n", process.stderr
    )
    assert process.returncode == 1


@linux_only
@pytest.mark.parametrize("name", GZIP_BOMBS)
def test_rejects_a_file_that_decompresses_beyond_the_memory_limit(tmp_path, name):
    write_gzip_bomb(tmp_path / name, *GZIP_BOMBS[name])
    assert_rejected_under_memory_limit(tmp_path / name)


@linux_only
def test_rejects_r_strings_that_exceed_the_memory_limit_when_decoded(tmp_path):
    names_attribute = struct.pack(">5i", 0x402, 1, 0x40009, 5, 0)[:-4] + b"names"
    header = (
        RDS_HEADER + struct.pack(">2i", 0x213, 0) + names_attribute + struct.pack(">2i", 16, 2**25)
    )
    write_gzip_bomb(tmp_path / "fit.rds", header, RDS_STRING, 0.5)
    with (tmp_path / "fit.rds").open("ab") as file:
        file.write(gzip.compress(struct.pack(">i", 254)))
    assert_rejected_under_memory_limit(tmp_path / "fit.rds")


@linux_only
def test_rejects_parquet_rows_beyond_the_memory_limit(tmp_path):
    row_group = pa.table({name: np.zeros(2**22, np.int64) for name in ("topic", "term", "count")})
    with pyarrow.parquet.ParquetWriter(tmp_path / "fit.parquet", row_group.schema) as writer:
        for _ in range(20):
            writer.write_table(row_group)
    assert_rejected_under_memory_limit(tmp_path / "fit.parquet")


@linux_only
def test_memory_limit_covers_group_keys_and_coherence_threads(tmp_path):
    code = """
        import resource, numpy as np, polars as pl, topicterms as tt
        vocab = list(map(str, range(100_000)))
        model = tt.TopicModel(np.ones((20, 100_000), np.float32), vocab)
        keys = [f"key{index}" for index in range(40)]
        grouped = tt.GroupedModel(pl.DataFrame(dict.fromkeys(keys, "a")), [model])
        tt.topic_terms(grouped, by=keys)
        used_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used_bytes + 600_000_000,) * 2)
        try:
            tt.topic_terms(grouped, n_terms=None, by=keys)
        except MemoryError as error:
            print("n_terms=" in str(error))
        print(tt.coherence(model, [vocab[:9999]] * 6, 9999, topics=0).row(0))
        """
    assert run_python(code, tmp_path) == "True\n(0, 0.0, 1.0)\n"


def test_lazy_query_exception_propagates_and_the_process_exits(tmp_path):
    code = """
        import polars as pl, topicterms as tt
        def raise_interrupt(frame):
            raise KeyboardInterrupt
        query = pl.LazyFrame({"kind": [1, 2] * 30_000, "text": "some words"})
        interrupted_query = pl.concat([query, query.map_batches(raise_interrupt)])
        for table in (interrupted_query, query.with_columns(text=1)):
            try:
                tt.label_classes(table, "kind")
            except (KeyboardInterrupt, TypeError) as error:
                last_error = error  # A live traceback must not block the process's exit.
                print(type(error).__name__)
        """
    assert run_python(code, tmp_path, 30).split() == ["KeyboardInterrupt", "InputTypeError"]
