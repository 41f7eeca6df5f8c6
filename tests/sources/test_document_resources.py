"""Reading documents under a memory limit, with interrupts, and from a query that panics."""

import sys

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import load_paragraphs, run_python
from topicterms import label_classes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and rlimits")

# The first call starts the threads, whose stacks count toward the address space limit.
MEMORY_LIMIT_SCRIPT = """
    import resource, polars as pl, topicterms as tt
    pl.DataFrame({{"cluster": [1, 2], "text": "gas"}}).write_parquet("small.parquet")
    tt.label_classes("small.parquet", "cluster")
    used_bytes = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used_bytes + 600_000_000,) * 2)
    try:
        print({call})
    except MemoryError as error:
        print(error)
    """


def write_long_texts(path, chunk_count, chunk_row_count):
    """Write texts of 200 kB, in row groups or record batches of `chunk_row_count` rows."""
    texts = [f"w{index} " + "petrochemicals " * 13_400 for index in range(chunk_row_count)]
    chunk = pa.table({"cluster": [1] * chunk_row_count, "text": texts})
    if path.suffix == ".parquet":
        writer = pq.ParquetWriter(path, chunk.schema, compression="zstd")
    else:
        create_writer = pa.ipc.new_stream if path.stem == "stream" else pa.ipc.new_file
        writer = create_writer(
            path, chunk.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
        )
    with writer:
        for _ in range(chunk_count):
            writer.write_table(chunk)


def run_with_memory_limit(call, directory):
    return run_python(MEMORY_LIMIT_SCRIPT.format(call=call), directory)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "stream.arrow"])
def test_file_larger_than_memory_is_read_in_batches(name, tmp_path):
    write_long_texts(tmp_path / name, chunk_count=80, chunk_row_count=50)
    call = f"tt.class_model({name!r}, 'cluster').to_frame()['count'].max()"
    assert run_with_memory_limit(call, tmp_path) == f"{80 * 50 * 13_400}\n"
    message = run_with_memory_limit(f"tt.read_model({name!r})", tmp_path)
    assert f"{name} exceeds the available memory when decoded" in message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "chunk_name"),
    [
        ("a.parquet", "row groups"),
        ("a.arrow", "record batches"),
        ("stream.arrow", "record batches"),
    ],
)
def test_chunk_larger_than_memory_raises_memory_error(name, chunk_name, tmp_path):
    write_long_texts(tmp_path / name, chunk_count=1, chunk_row_count=1600)
    message = run_with_memory_limit(f"tt.label_classes({name!r}, 'cluster')", tmp_path)
    assert message.startswith(f"{name} exceeds the available memory when decoded")
    assert f"smaller {chunk_name}" in message


@pytest.mark.slow
def test_json_record_larger_than_memory_raises_memory_error(tmp_path):
    with pa.output_stream(tmp_path / "a.jsonl.zst", compression="zstd") as file:
        file.write(b'{"cluster": 1, "text": "')
        for _ in range(400):
            file.write(b"gas " * 250_000)
    message = run_with_memory_limit("tt.label_classes('a.jsonl.zst', 'cluster')", tmp_path)
    assert message.startswith("a.jsonl.zst exceeds the available memory when decoded")


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        "itertools.repeat('a.parquet')",
        "itertools.repeat('a.jsonl')",
        "itertools.repeat(pl.concat([pl.scan_parquet('a.parquet')] * 20))",
    ],
    ids=["parquet", "json", "lazy"],
)
def test_every_interrupt_cancels_call_and_process_exits(source, tmp_path):
    table = pl.concat([load_paragraphs()] * 40)
    table.write_parquet(tmp_path / "a.parquet", row_group_size=5000)
    table.write_ndjson(tmp_path / "a.jsonl")
    # The source is endless, so a lost interrupt or a blocked thread ends in the timeout.
    code = f"""
        import itertools, os, signal, threading, polars as pl, topicterms as tt
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for attempt in range(30):
            try:
                threading.Timer(0.02 + attempt / 200, os.kill, (os.getpid(), signal.SIGINT)).start()
                tt.label_classes({source}, "year")
            except KeyboardInterrupt as error:
                last_error = error  # Its traceback keeps the reader's frames alive.
                print("interrupted")
        print(tt.label_classes("a.parquet", "year")["documents"].sum())
        """
    assert run_python(code, tmp_path).split() == ["interrupted"] * 30 + [str(table.height)]


def test_panic_in_lazy_query_raises_instead_of_truncating_rows():
    def raise_panic(frame):
        raise pl.exceptions.PanicException("test panic")

    query = pl.LazyFrame({"cluster": [1, 2] * 30_000, "text": "gas"})
    with pytest.raises(RuntimeError, match="stopped before its last row"):
        label_classes(pl.concat([query, query.map_batches(raise_panic)]), "cluster")
