"""Delimited text files of documents, and the data types of their classes."""

import csv
import gzip
import random
import re
import signal
import struct
import sys
from collections import Counter

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import CASES, CASES_MODEL
from topicterms import class_model, label_classes, read_model
from topicterms._io.delimited import documents as delimited_documents
from topicterms._io.files import open_decompressed

DOCUMENT_CASES = CASES / "documents"
SEPARATORS = [",", "\t", ";", "|"]
COMPRESSORS = {"gz": gzip.compress, "zst": lambda data: pa.compress(data, "zstd", asbytes=True)}


@pytest.fixture
def write_file(tmp_path):
    def write_contents(contents, name="documents.csv"):
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tmp_path / name

    return write_contents


def count_documents(source, classes="cluster"):
    return dict(label_classes(source, classes).select(classes, "documents").rows())


def read_batches(path, names=("cluster", "text")):
    return delimited_documents.iter_delimited_batches(path, names, lambda _: list(names))


def read_rows(path, names=("cluster", "text")):
    return [row for batch in read_batches(path, names) for row in batch.rows()]


@pytest.mark.parametrize(
    ("name", "classes", "expected"),
    [
        ("inch_mark.tsv", "cluster", {1: 2, 2: 2}),
        ("quoted_tab.tsv", "cluster", {1: 2, 2: 1}),
        ("multiline_header.csv", "cluster", {1: 1, 2: 1}),
        ("cr_line_endings.csv", "cluster", {1: 1, 2: 1}),
        ("r_missing_values.csv", "cluster", {1: 2, 2: 3, 10: 1}),
        ("r_row_names.csv", "party", {"Labour": 2, "Tory": 1}),
    ],
)
def test_reads_valid_case_files(name, classes, expected):
    assert count_documents(DOCUMENT_CASES / name, classes) == expected
    assert "na" not in class_model(DOCUMENT_CASES / name, classes, text="text").vocab
    with pytest.raises(ValueError, match=rf"^[^\n]*'body'[^\n]*'{classes}'[^\n]*text=[^\n]*$"):
        label_classes(DOCUMENT_CASES / name, classes, "body")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("extra_field.csv", "line 4 has 4 fields; expected 3"),
        ("stray_quotes.csv", "line 2 .*stray quotation marks"),
        ("repeated_header.csv", "line 6 repeats the header"),
        ("utf16.txt", "line 1 is not valid UTF-8"),
    ],
)
def test_rejects_invalid_case_files(name, message):
    with pytest.raises(ValueError, match=f"{name}, {message}"):
        label_classes(DOCUMENT_CASES / name, "cluster")


@pytest.mark.parametrize("separator", SEPARATORS)
@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ('title\n\ncluster,text,id\n1,"a\nb",1\n\n2,c,d,2\n', "line 7 has 4 fields"),
        ("cluster,text\n1,a\nb\n", "line 3 has 1 field;"),
        ("cluster,text\n1,1,a\n2,1,b\n", "line 2 has 3 fields.*row.names"),
        ('"cluster","text"\n"1","a",\n', "line 2 has 3 fields"),
        ('cluster,text\n1,"a\n2,b"\n', "line 2 .*several rows"),
        ('text,cluster\n"a,x\nb,y\nc",z\nd,y\n', "line 2 .*several rows"),
        ('cluster,text\n1,"a,b"\n2,"c\n3,d\n', "line 3 has a stray quotation mark"),
        ('cluster,text\n1,"a" b\n"c,d"\n', "line 3 has a stray quotation mark"),
        ('cluster,text\n1,a\n\ufeff"Text","Cluster"\nb,2\n', "line 3 repeats the header"),
        ('"cluster","text"\n"1",1,"a"\n"cluster","text"\n', "line 3 repeats the header"),
    ],
)
def test_rejects_invalid_rows(write_file, separator, contents, message):
    with pytest.raises(ValueError, match=message):
        label_classes(write_file(contents.replace(",", separator)), "cluster")


def test_warns_of_possibly_joined_rows_in_quoted_file(write_file):
    path = write_file('cluster,text\n1,"a, b"\n2,"c\n1,d"\n')
    with pytest.warns(UserWarning, match="line 3 .*several rows"):
        assert count_documents(path) == {1: 1, 2: 1}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_rejects_utf16_without_byte_order_mark(write_file, encoding):
    with pytest.raises(ValueError, match="line 1 contains NUL bytes; expected UTF-8"):
        read_rows(write_file("cluster,text\n1,ant\n".encode(encoding)))


def test_invalid_utf8_after_prefix_reports_line_number(write_file):
    path = write_file(b"cluster,text\n" + b"1,word\n" * 100_000 + b'1,"a\ncaf\xe9"\n')
    with pytest.raises(ValueError, match="line 100003 is not UTF-8"):
        read_rows(path)


@pytest.mark.parametrize(
    "texts",
    [
        ['"so" he said', "plain"],
        ['"never closed', "plain"],
        ['"opened', 'a 5" screen'],
        ['"opened', 'closed"', '"so" he said'],
    ],
)
@pytest.mark.parametrize("leading_row_count", [0, 100_000])
def test_unquoted_texts_may_start_with_a_quotation_mark(write_file, texts, leading_row_count):
    rows = [("0", "plain")] * leading_row_count + [("1", text) for text in texts]
    path = write_file("\n".join(map("\t".join, [("cluster", "text"), *rows])), "a.tsv")
    assert read_rows(path) == rows


def test_quotation_marks_in_different_columns_are_literal(write_file):
    path = write_file('text\tother\tcluster\n"a\tb"\t1\n', "a.tsv")
    assert read_rows(path) == [("1", '"a')]


@pytest.mark.parametrize(
    "contents",
    [
        '"cluster" "text"\n"1" 1 "say \\"a, b\\""\n"2" 2 "c"\n',
        'cluster,text\n1,"say \\"a, b\\""\n2,"c"\n',
        'cluster, text\n1, "say ""a, b""" \n2, c\n',
        'cluster,text\r\r\n1,"say ""a, b"""\r\r\n2,c\r\r\n',
    ],
    ids=["write.table", "spark", "padded", "cr cr lf"],
)
def test_reads_csv_dialects(write_file, contents):
    assert read_rows(write_file(contents)) == [("1", 'say "a, b"'), ("2", "c")]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(200))
def test_rows_match_csv_module(tmp_path, monkeypatch, seed):
    generator = random.Random(seed)
    monkeypatch.setattr(delimited_documents, "_BATCH_BYTES", generator.choice([1, 200, 1 << 20]))
    fragments = ["word", "é", "語", " ", '"', "\\", "\n", "\r\n", "\r", *SEPARATORS]
    names = ["cluster", "text", *["id", "long\nname"][: generator.randrange(3)]]
    generator.shuffle(names)

    def make_value(name):
        if name == "cluster":
            return str(generator.randrange(5))
        text = "".join(generator.choices(fragments, k=generator.randrange(8)))
        # Some records are longer than the input buffer.
        return text + "x" * generator.randrange(1 << 20) * (generator.random() < 0.005)

    rows = [{name: make_value(name) for name in names} for _ in range(generator.randrange(1, 40))]
    path = tmp_path / "documents.csv"
    with path.open("w", encoding=generator.choice(["utf-8", "utf-8-sig"]), newline="") as file:
        writer = csv.DictWriter(
            file,
            names,
            delimiter=generator.choice(SEPARATORS),
            lineterminator=generator.choice(["\n", "\r\n", "\r"]),
            quoting=generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        )
        writer.writeheader()
        writer.writerows(rows)
    assert read_rows(path) == [(row["cluster"], row["text"].strip() or None) for row in rows]


def test_batches_are_bounded_in_bytes(write_file):
    contents = b"cluster,text\n" + (b"1," + b"x" * 200_000 + b"\n") * 100
    path = write_file(COMPRESSORS["zst"](contents), "a.csv.zst")
    sizes = [batch["text"].str.len_bytes().sum() for batch in read_batches(path)]
    assert sum(sizes) == 20_000_000
    assert max(sizes) <= delimited_documents._BATCH_BYTES + 200_000


@pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")
def test_signal_interrupts_read_within_batch(write_file):
    # Blank lines never fill a batch, and the invalid row is reached only if the signal is ignored.
    blank_lines = gzip.compress(b"\n" * 2**24) * 20
    contents = gzip.compress(b"cluster,text\n") + blank_lines + gzip.compress(b"1,2,3\n")
    path = write_file(contents, "a.csv.gz")
    previous_handler = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.5)
        with pytest.raises(KeyboardInterrupt) as error:
            read_rows(path)
        assert error.value.__context__ is None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous_handler)


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_reads_compressed_files(write_file, extension):
    compress = COMPRESSORS[extension]
    contents = compress(b"cluster,text\n1,ant\n") + compress(b"2,bee\n")
    assert count_documents(write_file(contents, f"a.csv.{extension}")) == {1: 1, 2: 1}
    model_path = write_file(compress((CASES / "model.csv").read_bytes()), f"model.csv.{extension}")
    assert read_model(model_path).vocab == CASES_MODEL.vocab
    vocab_path = write_file(compress(b"ant\nbee\n"), f"vocab.txt.{extension}")
    matrix_path = write_file("0.4,0.6\n0.2,0.8\n0.1,0.9\n", "matrix.csv")
    assert read_model(matrix_path, vocab=vocab_path).vocab == ("ant", "bee")


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("row_count", [10, 200_000])
def test_truncated_compressed_file_error_names_file(write_file, extension, row_count):
    rows = "".join(f"1,word {index}\n" for index in range(row_count))
    contents = COMPRESSORS[extension](f"cluster,text\n{rows}".encode())
    path = write_file(contents[:-10], f"a.csv.{extension}")
    for read in (count_documents, read_model):
        with pytest.raises(ValueError, match=f"{path.name} cannot be read as (gzip|zstd)"):
            read(path)


def test_zstd_skips_skippable_frames_and_verifies_checksums(write_file):
    skippable_frame = struct.pack("<2I", 0x184D2A50, 3) + b"abc"
    # This frame has one empty raw block, followed by the low 32 bits of its XXH64 hash.
    empty_frame = bytes.fromhex("28b52ffd 2400 010000 99e9d851")
    contents = skippable_frame + COMPRESSORS["zst"](b"text") + empty_frame
    with open_decompressed(write_file(contents)) as stream:
        assert stream.read() == b"text"
    corrupt_path = write_file(contents[:-1] + b"\0")
    with open_decompressed(corrupt_path) as stream, pytest.raises(ValueError, match="checksum"):
        stream.read()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1", "NA", "10", "", "2"], {1: 1, 2: 1, 10: 1}),
        (["1.0", "2.0"], {1: 1, 2: 1}),
        (["1", '"NA"'], {"1": 1, "NA": 1}),
        (["NA", "US", '"NA"'], {"NA": 2, "US": 1}),
        (["007", "7"], {"007": 1, "7": 1}),
        (["1", "1.0"], {"1": 1, "1.0": 1}),
        (["1234567890123456789", "-1"], {-1: 1, 1234567890123456789: 1}),
        (["9999999999999999999", "1"], {1: 1, 9999999999999999999: 1}),
    ],
)
def test_class_type_inference_is_independent_of_file_count(write_file, values, expected):
    rows = [f"{value},word\n" for value in values]
    single_path = write_file("cluster,text\n" + "".join(rows))
    paths = [write_file(f"cluster,text\n{row}", f"{index}.csv") for index, row in enumerate(rows)]
    for source in (single_path, paths):
        assert list(count_documents(source).items()) == list(expected.items())


def test_documents_with_missing_class_add_no_terms(write_file):
    path = write_file("cluster,text\n1,ant\nNA,bee\n2,cat\n")
    assert class_model(path, "cluster").vocab == ("ant", "cat")


def test_na_among_unquoted_strings_is_kept_under_a_quoted_header(write_file):
    assert count_documents(write_file('"cluster","text"\nNA,ant\nUS,bee\n')) == {"NA": 1, "US": 1}


def test_each_key_column_is_typed_separately(write_file):
    path = write_file("year,cluster,text\n1,07,ant\n1,7,bee\nNA,7,cat\n,7,dog\nNA,8,eel\n")
    labels = label_classes(path, "cluster", by="year")
    expected = [(1, "07", 1), (1, "7", 1), (None, "7", 2), (None, "8", 1)]
    assert labels.select("year", "cluster", "documents").rows() == expected


@pytest.mark.parametrize("step", [1, -1])
def test_typed_frame_and_text_file_share_classes(write_file, step):
    frame = pl.DataFrame({"cluster": pl.Series([1, 10], dtype=pl.Int8), "text": ["ant", "bee"]})
    path = write_file("cluster,text\n1.0,cat\n2,dog\nNA,eel\n")
    assert count_documents([frame, path][::step]) == {1: 2, 2: 1, 10: 1}
    path = write_file("cluster,text\nx,cat\n")
    with pytest.raises(TypeError, match="Int8 in one table and the text 'x' in another"):
        count_documents([frame, path][::step])


def make_enum_frame(categories):
    column = pl.Series(categories, dtype=pl.Enum(categories))
    return pl.DataFrame({"cluster": column}).with_columns(text=pl.lit("word"))


def test_ordered_categories_are_merged_in_order():
    orders = [["low", "high"], ["low", "medium", "high"], ["none", "low"]]
    counts = count_documents(list(map(make_enum_frame, orders)))
    assert list(counts) == ["none", "low", "medium", "high"]
    assert counts == Counter(category for order in orders for category in order)
    with pytest.raises(
        TypeError, match=r"conflicting orders for the categories .* in different tables"
    ):
        count_documents([make_enum_frame(["a", "b"]), make_enum_frame(["b", "a"])])


def test_arrow_backed_ordered_category_keeps_order(tmp_path):
    cluster = pd.Categorical(["high", "low"], ["low", "high"], ordered=True)
    pd.DataFrame({"cluster": cluster, "text": "word"}).to_parquet(tmp_path / "a.parquet")
    frame = pd.read_parquet(tmp_path / "a.parquet", dtype_backend="pyarrow")
    assert list(count_documents(frame)) == ["low", "high"]


def test_list_class_column_error_suggests_explode():
    frame = pl.DataFrame({"cluster": [[1, 2], [2]], "text": ["ant", "bee"]})
    for source in (frame, frame.to_pandas()):
        with pytest.raises(TypeError, match=f"'cluster' has dtype .*{re.escape('explode()')}"):
            count_documents(source)


@pytest.mark.parametrize(
    "tokens", [[["ant"], [], ["bee"]], [[], ["ant"], ["bee"]], [None, [], ["ant", "bee"]]]
)
def test_reads_token_arrays_from_pandas_read_parquet(tmp_path, tokens):
    pl.DataFrame({"cluster": 1, "text": tokens}).write_parquet(tmp_path / "a.parquet")
    model = class_model(pd.read_parquet(tmp_path / "a.parquet"), "cluster")
    assert model.to_frame().select("term", "count").rows() == [("ant", 1), ("bee", 1)]
