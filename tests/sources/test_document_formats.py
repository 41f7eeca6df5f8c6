"""Tables of documents in directories, JSON, Parquet, Arrow IPC and workbooks."""

import gzip
import json
import re
import struct
import sys
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import DATA
from topicterms import class_model, label_classes, read_model
from topicterms._io import arrow, json_records

pytestmark = pytest.mark.filterwarnings("ignore:.*only one topic")

DOCUMENT_CASES = DATA / "cases" / "documents"
LONG_IDS = [1234567890123456788, 1234567890123456789, 9999999999999999999]


def count_documents(source, classes="cluster", **options):
    return label_classes(source, classes, **options).drop("terms").rows()


def write_part(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def write_json_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def write_workbook(path, **sheets):
    workbook = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


def write_ipc_file(table, path):
    with pa.ipc.new_file(
        path, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")
    ) as file:
        file.write_table(table, max_chunksize=2)


def write_ipc_stream(table, path):
    with pa.ipc.new_stream(
        path, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")
    ) as file:
        file.write_table(table, max_chunksize=2)


COLUMNAR_WRITERS = {
    "a.parquet": lambda table, path: pq.write_table(table, path, row_group_size=2),
    "a.feather": write_ipc_file,
    "stream.arrow": write_ipc_stream,
}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("records.json", [(1, 2), (2, 2)]),
        ("nan_in_unused_field.jsonl", [(0, 2), (1, 2)]),
        ("two_sheets.xlsx", [(1, 1), (2, 1)]),
    ],
)
def test_reads_case_files_and_names_missing_columns(name, expected):
    assert count_documents(DOCUMENT_CASES / name) == expected
    with pytest.raises(
        ValueError, match=f"{name} has no columns named 'topic'.*'cluster'.*classes=$"
    ):
        label_classes(DOCUMENT_CASES / name, "topic")
    with pytest.raises(ValueError, match=f"{name} has no columns named 'body'.*'text'.*text=$"):
        label_classes(DOCUMENT_CASES / name, "cluster", "body")


@pytest.mark.parametrize("column_name", ["cluster", "Cluster"])
def test_directory_name_does_not_overwrite_stored_column(column_name, tmp_path):
    directory = tmp_path / "cluster=50" / "run=1" / "out"
    write_part(directory / "0.parquet", **{column_name: [1, 2]}, body=["gas", "oil"])
    for source in (directory, directory / "*.parquet", directory / "0.parquet", tmp_path):
        assert class_model(source, "cluster").to_frame().rows() == [(1, "gas", 1), (2, "oil", 1)]
    assert count_documents(directory, text="body", by="run") == [(1, 1, 1), (1, 2, 1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["007", "7"], ["007", "7"]),
        (["1", "1.0"], ["1", "1.0"]),
        (["10", "2", "-1", "__HIVE_DEFAULT_PARTITION__"], [-1, 2, 10]),
        (["10", "2.5"], [2.5, 10.0]),
        (list(map(str, LONG_IDS)), LONG_IDS),
        (["true", "false"], [False, True]),
        (["2026-01-02", "__HIVE_DEFAULT_PARTITION__"], [date(2026, 1, 2)]),
        (["2026-01-02", "2026-13-02"], ["2026-01-02", "2026-13-02"]),
        (["2026-01-02%2003%3A04%3A05"], [datetime(2026, 1, 2, 3, 4, 5)]),
        (["a%2Fb", "caf%C3%A9", "x=y+z"], ["a/b", "café", "x=y+z"]),
    ],
)
def test_partition_values_stay_distinct(values, expected, tmp_path):
    for value in values:
        write_part(tmp_path / f"cluster={value}" / "0.parquet", text=["gas"])
    classes = label_classes(tmp_path, "cluster")["cluster"].to_list()
    assert classes == expected
    assert list(map(type, classes)) == list(map(type, expected))


@pytest.mark.parametrize("name", ["1.csv", "1.jsonl.gz", "year=1/1.arrow", "1.orc"])
def test_data_file_of_another_format_is_rejected(name, tmp_path):
    write_part(tmp_path / "year=1" / "0.parquet", cluster=[1], text=["gas"])
    for ignored_name in ("_SUCCESS", ".0.parquet.crc", "0.parquet.md5", "README.txt", "_meta.json"):
        (tmp_path / ignored_name).write_text("ignored")
    (tmp_path / "done.txt").touch()
    assert count_documents(tmp_path) == [(1, 1)]
    (tmp_path / name).write_text("data")
    with pytest.raises(ValueError, match=f"not Parquet, {re.escape(str(tmp_path / name))}; move"):
        label_classes(tmp_path, "cluster")
    assert count_documents(tmp_path / "**" / "*.parquet") == [(1, 1)]


def test_parts_may_differ_in_integer_width_and_have_null_columns(tmp_path):
    parts = [
        (pa.nulls(1), pa.nulls(1), ["tar"]),
        (pa.array([1], pa.int8()), ["a"], pa.nulls(1)),
        (pa.array([1], pa.int32()), pa.nulls(1, pa.float64()), ["gas"]),
        (pa.array([2**40]), ["a"], ["oil"]),
        (pa.array([1], pa.uint8()), ["a"], pa.nulls(1, pa.float64())),
    ]
    for index, (cluster, group, text) in enumerate(parts):
        write_part(tmp_path / f"{index}.parquet", text=text, cluster=cluster, group=group)
    assert count_documents(tmp_path, by="group") == [("a", 1, 2), ("a", 2**40, 1), (None, 1, 1)]


def test_error_names_the_invalid_part(tmp_path):
    write_part(tmp_path / "0.parquet", cluster=[1], text=["gas"])
    write_part(tmp_path / "1.parquet", topic=[1], text=["gas"])
    with pytest.raises(ValueError, match=r"1\.parquet has no columns named 'cluster'.*'topic'"):
        label_classes(tmp_path, "cluster")
    (tmp_path / "1.parquet").write_bytes((tmp_path / "0.parquet").read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"1\.parquet cannot be read as Parquet"):
        label_classes(tmp_path, "cluster")


@pytest.mark.slow
@pytest.mark.parametrize("block_size", [1, 2, 3, 5, 7, 11, 13, 64, 1 << 20])
@pytest.mark.parametrize("layout", ["lines", "array", "indented"])
def test_json_is_independent_of_block_boundaries(layout, block_size, tmp_path, monkeypatch):
    unused_values = [float("nan"), -float("inf"), 'a\n"}', {"text": [1, None]}, [[]], -1.5e-9, True]
    records = [
        {"unused": value, "cluster": 100 + index % 2, "text": "café 😀 \\ gas" + " " * index}
        for index, value in enumerate(unused_values * 3)
    ]
    text = {
        "lines": "\r\n\r\n".join(map(json.dumps, records)),
        "array": json.dumps(records, ensure_ascii=False),
        "indented": json.dumps(records, indent=2) + "\n",
    }[layout]
    (tmp_path / "a.json").write_text(text, "utf-8-sig")
    monkeypatch.setattr(json_records, "_BLOCK_BYTES", block_size)
    assert class_model(tmp_path / "a.json", "cluster").to_frame().rows() == [
        *[(100, "café", 11), (100, "gas", 11), (101, "café", 10), (101, "gas", 10)]
    ]


@pytest.mark.parametrize("missing_fields", [{}, {"cluster": None}, {"cluster": float("nan")}])
def test_json_class_may_be_missing_for_many_rows(missing_fields, tmp_path, monkeypatch):
    records = [{**missing_fields, "text": "tar"}] * 12_000 + [{"cluster": 3, "text": "gas"}]
    monkeypatch.setattr(json_records, "_BLOCK_BYTES", 50_000)
    assert count_documents(write_json_lines(tmp_path / "a.jsonl", records)) == [(3, 1)]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (LONG_IDS, LONG_IDS),
        ([-1, *LONG_IDS], [-1, *LONG_IDS]),
        (["007", "7"], ["007", "7"]),
        (["1", "2"], ["1", "2"]),
        ([1, 0.5], [0.5, 1.0]),
        ([True, False], [False, True]),
        ([1, "other"], ["1", "other"]),
    ],
)
def test_json_classes_keep_their_type(values, expected, tmp_path):
    records = [{"cluster": value, "text": "gas"} for value in values]
    path = write_json_lines(tmp_path / "a.jsonl", records)
    classes = label_classes(path, "cluster")["cluster"].to_list()
    assert classes == expected
    assert list(map(type, classes)) == list(map(type, expected))


def test_json_texts_may_be_lists_of_tokens(tmp_path):
    records = [{"cluster": 1, "tokens": tokens} for tokens in ([], None, ["New York", "7"])]
    model = class_model(write_json_lines(tmp_path / "a.ndjson", records), "cluster")
    assert model.vocab == ("7", "New York")


@pytest.mark.parametrize("codec", ["gzip", "zstd"])
def test_json_lines_may_be_compressed(codec, tmp_path):
    path = tmp_path / {"gzip": "a.jsonl.gz", "zstd": "a.jsonl.zst"}[codec]
    compressed = pa.compress(
        (DOCUMENT_CASES / "nan_in_unused_field.jsonl").read_bytes(), codec, True
    )
    path.write_bytes(compressed)
    assert count_documents(path) == [(0, 2), (1, 2)]
    path.write_bytes(compressed[:-12])
    with pytest.raises(ValueError, match=f"{path.name} cannot be read as"):
        label_classes(path, "cluster")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'RECORD\n{"cluster": 1, "text": "ga', "line 2: unexpected end of file"),
        (b"[RECORD,\nRECORD", "line 2: unexpected end of file"),
        (b"RECORD\n\n{'cluster': 1}\nRECORD", "line 3: key must be a string"),
        (b'RECORD\n{"cluster": 1, "text": "caf\xe9"}', "line 2: invalid unicode.*UTF-8"),
        (b"[RECORD]\n[RECORD]", "line 2: unexpected text after the array"),
        (b'[[1, "gas"]]', "line 1: expected an object for each document"),
        (b'{"cluster": {"0": 1}, "text": {"0": "gas"}}', "'cluster' is nested.*orient=\"records\""),
        (b'RECORD\n{"cluster": 1, "text": ["gas"]}', "'text' contains both lists and scalars"),
        (b"[]", "has no records"),
    ],
)
def test_invalid_json_is_rejected(content, message, tmp_path):
    (tmp_path / "a.json").write_bytes(content.replace(b"RECORD", b'{"cluster": 1, "text": "gas"}'))
    with pytest.raises(ValueError, match=rf"a\.json .*{message}"):
        label_classes(tmp_path / "a.json", "cluster")


@pytest.mark.parametrize("name", COLUMNAR_WRITERS)
@pytest.mark.parametrize("batch_size", [1, 500, 1 << 20])
def test_columnar_batches_cover_every_row_once(name, batch_size, tmp_path, monkeypatch):
    clusters = pa.array(LONG_IDS * 7, pa.uint64())
    texts = pa.array([f"w{index}" for index in range(21)]).dictionary_encode()
    COLUMNAR_WRITERS[name](pa.table({"^x$": clusters, "text": texts}), tmp_path / name)
    monkeypatch.setattr(arrow, "BATCH_BYTES", batch_size)
    assert count_documents(tmp_path / name, "^x$") == [(value, 7) for value in LONG_IDS]
    assert len(class_model(tmp_path / name, "^x$").vocab) == 21


def make_ordered_table(is_ordered=True):
    levels = pd.Categorical(
        ["mid", "high", "low", "high", None], ["low", "unused", "mid", "high"], is_ordered
    )
    return pa.table(pd.DataFrame({"cluster": levels, "text": "gas"}))


@pytest.mark.parametrize("source_kind", [*COLUMNAR_WRITERS, "directory", "table", "reader"])
def test_ordered_category_keeps_its_order(source_kind, tmp_path):
    def make_source(table):
        if source_kind in COLUMNAR_WRITERS:
            COLUMNAR_WRITERS[source_kind](table, tmp_path / source_kind)
            return tmp_path / source_kind
        for index, part in enumerate([table[:2], table[2:4], table[4:]]):
            pq.write_table(part, tmp_path / f"{index}.parquet", compression="zstd")
        return {"directory": tmp_path, "table": table, "reader": table.to_reader(2)}[source_kind]

    labels = label_classes(make_source(make_ordered_table()), "cluster")
    assert labels["cluster", "documents"].rows() == [("low", 1), ("mid", 1), ("high", 2)]
    assert labels["cluster"].dtype == pl.Enum(["low", "unused", "mid", "high"])
    unordered_source = make_source(make_ordered_table(is_ordered=False))
    assert count_documents(unordered_source) == [("high", 2), ("low", 1), ("mid", 1)]


@pytest.mark.parametrize("name", COLUMNAR_WRITERS)
def test_ordered_category_without_pyarrow_warns(name, tmp_path, monkeypatch):
    COLUMNAR_WRITERS[name](make_ordered_table(), tmp_path / name)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.warns(UserWarning, match="'cluster' is an ordered categorical.*install pyarrow"):
        assert count_documents(tmp_path / name) == [("high", 2), ("low", 1), ("mid", 1)]


def test_corrupt_ordered_dictionary_is_rejected(tmp_path):
    table = make_ordered_table()
    with pa.ipc.new_file(tmp_path / "a.arrow", table.schema) as file:
        file.write_table(table)
    offsets, corrupt_offsets = struct.pack("<3q", 0, 3, 9), struct.pack("<3q", 0, 2**40, 9)
    content = (tmp_path / "a.arrow").read_bytes().replace(offsets, corrupt_offsets)
    (tmp_path / "a.arrow").write_bytes(content)
    with pytest.raises(ValueError, match=r"a\.arrow cannot be read"):
        label_classes(tmp_path / "a.arrow", "cluster")


def test_parts_may_have_different_ordered_categories(tmp_path):
    for index, levels in enumerate([["low", "mid"], ["mid", "high"]]):
        cluster = pa.array(pd.Categorical(levels, levels, ordered=True))
        write_part(tmp_path / f"{index}.parquet", cluster=cluster, text=["gas", "oil"])
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        assert sorted(count_documents(source)) == [("high", 1), ("low", 1), ("mid", 2)]


def test_workbook_sheet_is_selected_by_column_names(tmp_path):
    documents = [
        ["Survey", "2026"],
        [],
        [None, "Cluster", "text"],
        [None, 1, "gas"],
        [None, 2, "oil"],
    ]
    summary = [["cluster", "label"], [1, "energy"]]
    path = write_workbook(tmp_path / "a.xlsx", summary=summary, documents=documents)
    assert count_documents(path) == [(1, 1), (2, 1)]
    assert class_model(path, "cluster").vocab == ("gas", "oil")
    assert count_documents(path, text="label") == [(1, 1)]
    write_workbook(path, first=documents, second=documents)
    with pytest.raises(
        ValueError, match=r"'cluster', 'text' on several sheets \('first', 'second'\)"
    ):
        label_classes(path, "cluster")


def test_workbook_long_ids_must_be_text(tmp_path):
    header = ["cluster", "text"]
    path = write_workbook(
        tmp_path / "a.xlsx", a=[header, *([str(class_id), "gas"] for class_id in LONG_IDS)]
    )
    assert count_documents(path) == [(value, 1) for value in LONG_IDS]
    write_workbook(path, a=[header, *([class_id, "gas"] for class_id in LONG_IDS)])
    with pytest.raises(ValueError, match=r"a\.xlsx, row 2: column 'cluster' .* as text"):
        label_classes(path, "cluster")


@pytest.mark.parametrize("read", [read_model, lambda path: label_classes(path, "cluster")])
def test_distant_cell_raises_memory_error(read):
    with pytest.raises(MemoryError, match=r"distant_cell\.xlsx .* span A1:XFD1048576"):
        read(DOCUMENT_CASES / "distant_cell.xlsx")


def test_distant_cell_without_content_is_ignored(tmp_path):
    with (
        zipfile.ZipFile(DOCUMENT_CASES / "distant_cell.xlsx") as original,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as copy,
    ):
        for name in original.namelist():
            content = original.read(name).replace(
                b't="inlineStr"><is><t>x</t></is></c>', b's="0"/>'
            )
            copy.writestr(name, content)
    assert count_documents(tmp_path / "a.xlsx") == [(1, 1), (2, 1)]


def test_unknown_format_error_lists_supported_suffixes(tmp_path):
    (tmp_path / "a.docx").write_bytes(gzip.compress(b"gas"))
    with pytest.raises(ValueError, match=r"a\.docx is not in a supported table format.*\.jsonl"):
        label_classes(tmp_path / "a.docx", "cluster")
