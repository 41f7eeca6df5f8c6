"""`count_classes` and `label_counts`: counts that can be stored, concatenated and summed."""

import datetime
import json
import runpy

import hypothesis
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import DATA, load_paragraphs
from hypothesis import strategies as st
from naive_labels import generate_tables, generate_texts
from polars.testing import assert_frame_equal
from topicterms import count_classes, label_classes, label_counts

TABLE = pl.DataFrame(
    {
        "cluster": [1, 2, 1, 2, 1, 2],
        "text": ["Card lost", "the ATM", "my cards", "ATM fees", "lost card", "a fee"],
    }
)
WORDS = [
    *("card", "Card", "cards", "fee", "Fees", "ATM", "atm", "IT", "it", "top-up", "top", "up"),
    *("not", "isn't", "no", "working", "of", "the", "New", "York", "bank's", "502", "C++"),
    *(".", ",", "支払い方法", "l'état", "de", "ne", "pas", "nicht", "İz", "ß", "a_b", "#tag"),
]


def count_batches(batches, classes="cluster", **options):
    return pl.concat(count_classes(batch, classes, **options) for batch in batches)


@pytest.fixture(scope="module")
def counts():
    return count_classes(TABLE, "cluster", language="english")


class TestSum:
    @hypothesis.settings(max_examples=60)
    @hypothesis.given(
        table=generate_tables(st.none() | generate_texts(WORDS)),
        offsets=st.lists(st.integers(0, 31), max_size=3).map(sorted),
        language=st.sampled_from([None, "en", "fr", ["de", "en", "ja"]]),
        by=st.sampled_from([None, "group"]),
        has_tokens=st.booleans(),
        options=st.fixed_dictionaries(
            {
                "n": st.sampled_from([2, None]),
                "min_documents": st.integers(1, 3),
                "exclude": st.sampled_from([None, ["cards", "not working"]]),
                "sep": st.sampled_from([None, "; "]),
            }
        ),
    )
    @pytest.mark.slow
    def test_any_split_equals_label_classes(
        self, table, offsets, language, by, has_tokens, options
    ):
        if has_tokens:
            table = table.with_columns(pl.col("text").str.split(" "))
        bounds = zip([0, *offsets], [*offsets, None], strict=True)
        batches = [table[start:end] for start, end in bounds]
        counts = count_batches(batches, language=language, by=by)
        assert_frame_equal(
            label_counts(counts.reverse(), **options),
            label_classes(table, "cluster", language=language, by=by, **options),
        )

    @pytest.mark.parametrize("has_tokens", [False, True])
    def test_real_texts_through_parquet_files(self, tmp_path, has_tokens):
        table = load_paragraphs().with_columns(is_early=pl.col("year") < 1970)
        if has_tokens:
            table = table.with_columns(pl.col("text").str.split(" "))
        options = {"language": "english", "by": "is_early"}
        for index in range(3):
            counts = count_classes(table.gather_every(3, index), "president", **options)
            counts.write_parquet(tmp_path / f"{index}.parquet")
        assert_frame_equal(
            label_counts(pl.read_parquet(tmp_path / "*.parquet"), n=None),
            label_classes(table, "president", n=None, **options),
        )

    @pytest.mark.parametrize(
        ("values", "dtype"),
        [
            (["low", "high"], pl.Enum(["low", "unused", "high"])),
            (["b", "a"], pl.Categorical),
            (["10", "9"], pl.String),
            ([datetime.date(2024, 2, 1), datetime.date(2024, 1, 1)], pl.Date),
            ([datetime.datetime(2024, 2, 1), datetime.datetime(2024, 1, 1)], pl.Datetime("ms")),
            ([-1, 7], pl.Int8),
            ([2**63, 0], pl.UInt64),
            ([True, False], pl.Boolean),
            ([0.5, -1.0], pl.Float32),
        ],
    )
    def test_keeps_the_name_and_dtype_of_the_classes(self, tmp_path, values, dtype):
        table = TABLE.select("text").with_columns(pl.Series("^my class$", values * 3, dtype))
        for index, batch in enumerate([table.clear(), table[:1], table[1:]]):
            count_classes(batch, "^my class$").write_parquet(tmp_path / f"{index}.parquet")
        labels = label_counts(pl.read_parquet(tmp_path / "*.parquet"))
        assert labels.schema["^my class$"] == dtype
        assert labels.rows() == label_classes(table, "^my class$").rows()

    @pytest.mark.parametrize("language", [None, "english"])
    def test_tokens_with_spaces(self, language):
        tokens = ["new york", "a_b", "", " x", None, "Big  Apple"]
        table = pl.DataFrame({"cluster": [1, 1, 2, 2], "text": [tokens, tokens, ["fee"], None]})
        assert_frame_equal(
            label_counts(count_batches(table.iter_slices(1), language=language)),
            label_classes(table, "cluster", language=language),
        )

    def test_batch_without_words_adds_to_the_class_sizes(self, counts):
        wordless = TABLE.with_columns(text=pl.lit("the"))
        summed = pl.concat([counts, count_classes(wordless, "cluster", language="en")])
        assert label_counts(summed)["documents"].to_list() == [6, 6]

    def test_table_is_independent_of_row_order_and_threads(self):
        table = load_paragraphs().head(200)
        assert_frame_equal(
            count_classes(table, "year", language="en", threads=1),
            count_classes(table.reverse().iter_slices(70), "year", language="en", threads=2),
        )

    @pytest.mark.parametrize(
        "convert",
        [
            pl.DataFrame.lazy,
            pl.DataFrame.to_pandas,
            pl.DataFrame.to_arrow,
            lambda counts: counts.with_columns(day=1).select(pl.nth(range(6, -1, -1))),
            lambda counts: counts.cast({"documents": pl.Float64, "term": pl.Categorical}),
        ],
    )
    def test_accepts_equivalent_tables(self, counts, convert):
        assert_frame_equal(label_counts(convert(counts)), label_counts(counts))


def write_file(table, path):
    writers = {
        ".parquet": table.write_parquet,
        ".arrow": table.write_ipc,
        ".ipc": table.write_ipc_stream,
        ".csv": table.write_csv,
    }
    writers[path.suffix](path)
    return path


NULL_CLASSES = TABLE.with_columns(cluster=pl.lit(None, pl.Int64))
TYPED_EMPTY_SOURCES = {
    "polars": lambda _: TABLE.clear(),
    "pandas": lambda _: TABLE.to_pandas().iloc[:0],
    "pyarrow": lambda _: TABLE.clear().to_arrow(),
    "lazy": lambda _: TABLE.lazy().filter(pl.col("cluster") > 9),
    "parquet": lambda directory: write_file(TABLE.clear(), directory / "day.parquet"),
    "ipc_file": lambda directory: write_file(TABLE.clear(), directory / "day.arrow"),
    "ipc_stream": lambda directory: write_file(TABLE.clear(), directory / "day.ipc"),
    "null_classes": lambda _: NULL_CLASSES,
    "null_classes_parquet": lambda directory: write_file(NULL_CLASSES, directory / "day.parquet"),
}
UNTYPED_EMPTY_SOURCES = {
    "no_tables": lambda _: [],
    "polars": lambda _: pl.DataFrame({"cluster": [], "text": []}),
    "pandas_objects": lambda _: pd.DataFrame(columns=["cluster", "text"]),
    "pandas_floats": lambda _: pd.DataFrame({"cluster": [], "text": []}),
    "csv_header": lambda directory: write_file(TABLE.clear(), directory / "day.csv"),
    "null_classes_csv": lambda directory: write_file(NULL_CLASSES, directory / "day.csv"),
}


class TestEmptyBatches:
    @pytest.mark.parametrize("name", TYPED_EMPTY_SOURCES)
    def test_typed_source_concatenates_in_either_order(self, tmp_path, counts, name):
        empty = count_classes(TYPED_EMPTY_SOURCES[name](tmp_path), "cluster", language="en")
        assert_frame_equal(empty, counts.clear())
        assert_frame_equal(label_counts(empty), label_counts(counts).clear())
        for index, table in enumerate([empty, counts, empty]):
            table.write_parquet(tmp_path / f"counts-{index}.parquet")
        assert_frame_equal(pl.read_parquet(tmp_path / "counts-*.parquet"), counts)

    @pytest.mark.parametrize("name", UNTYPED_EMPTY_SOURCES)
    def test_untyped_source_concatenates_with_relaxed_dtypes(self, tmp_path, counts, name):
        empty = count_classes(UNTYPED_EMPTY_SOURCES[name](tmp_path), "cluster", language="en")
        assert empty.columns == counts.columns
        assert label_counts(empty).shape == (0, 3)
        for tables in ([empty, counts], [counts, empty]):
            summed = pl.concat(tables, how="vertical_relaxed")
            assert label_counts(summed).rows() == label_counts(counts).rows()

    @pytest.mark.parametrize("open_writer", [pa.ipc.new_file, pa.ipc.new_stream])
    def test_ipc_file_with_an_ordered_dictionary_and_no_record_batch(self, tmp_path, open_writer):
        dictionary = pa.dictionary(pa.int8(), pa.string(), ordered=True)
        path = tmp_path / "day.arrow"
        open_writer(str(path), pa.schema({"cluster": dictionary, "text": pa.string()})).close()
        assert count_classes(path, "cluster").is_empty()

    def test_label_classes_rejects_an_empty_source(self):
        with pytest.raises(ValueError, match="classes is empty or contains only nulls"):
            label_classes(TABLE.clear(), "cluster")


def change_settings(counts, **fields):
    text = json.dumps(json.loads(counts["settings"][0]) | fields)
    return counts.with_columns(settings=pl.when(pl.col("term").is_null()).then(pl.lit(text)))


class TestRejection:
    @pytest.mark.parametrize("language", [None, "french", ["english", "french"]])
    def test_other_languages(self, counts, language):
        other = count_classes(TABLE, "cluster", language=language)
        with pytest.raises(ValueError, match="mixes tables whose languages setting"):
            label_counts(pl.concat([counts, other]))

    @pytest.mark.parametrize(
        ("options", "name"), [({"classes": "day"}, "classes"), ({"by": "day"}, "by")]
    )
    def test_other_key_columns(self, counts, options, name):
        options = {"classes": "cluster", "language": "en"} | options
        other = count_classes(TABLE.with_columns(day=1), **options)
        with pytest.raises(ValueError, match=f"mixes tables whose {name} setting"):
            label_counts(pl.concat([counts, other], how="diagonal"))

    @pytest.mark.parametrize(
        ("fields", "message"),
        [
            ({"tokenizer": 0}, "tokenizer version 0, .* count those documents again"),
            ({"format": 99, "new_field": 1}, "format version 99; expected 1"),
            ({"languages": ["klingon"]}, "klingon"),
            ({"languages": None}, "in 'settings'"),
            ({"by": 5}, "in 'settings'"),
            ({"classes": ["cluster"]}, "in 'settings'"),
            ({"new_field": 1}, "in 'settings'"),
        ],
    )
    def test_other_settings(self, counts, fields, message):
        changed = change_settings(counts, **fields)
        for table in (changed, pl.concat([counts, changed])):
            with pytest.raises(ValueError, match=message):
                label_counts(table)

    @pytest.mark.parametrize(
        ("values", "message"),
        [
            ({"settings": pl.lit("{")}, "in 'settings'"),
            ({"settings": pl.lit("[]")}, "in 'settings'"),
            ({"settings": None}, "in 'settings'"),
            ({"cluster": None}, "null in 'cluster'"),
            ({"starts_sentence": None}, "null in 'starts_sentence'"),
            ({"occurrences": None}, "null or a negative number in 'occurrences'"),
            ({"documents": -1}, "null or a negative number in 'documents'"),
            ({"documents": pl.lit("many")}, "dtype String in 'documents'"),
            ({"documents": pl.col("documents") * 1.5}, "dtype Float64 in 'documents'"),
            (
                {"documents": pl.when(pl.col("term") == "ATM").then(4).otherwise("documents")},
                "'ATM' in 4 documents of a class of 3",
            ),
        ],
    )
    def test_changed_values(self, counts, values, message):
        with pytest.raises(ValueError, match=message):
            label_counts(counts.with_columns(**values))

    @pytest.mark.parametrize("name", ["cluster", "term", "documents", "settings"])
    def test_missing_column(self, counts, name):
        with pytest.raises(ValueError, match=f"counts has no column '{name}'"):
            label_counts(counts.drop(name))

    def test_missing_size_rows(self, counts):
        with pytest.raises(ValueError, match="lacks the row with the size of class 1"):
            label_counts(counts[1:])
        with pytest.raises(ValueError, match="lacks the rows with a null term"):
            label_counts(counts.drop_nulls("term"))

    def test_path_or_list_instead_of_a_table(self, counts):
        for value in ("counts.parquet", [counts]):
            with pytest.raises(TypeError, match=r"read_parquet\(\).*concat\(\)"):
                label_counts(value)

    def test_class_column_with_the_name_of_a_count_column(self):
        with pytest.raises(ValueError, match=r"'term' .* conflicts with an output column"):
            count_classes(TABLE.rename({"cluster": "term"}), "term")


class TestStoredSample:
    PATH = DATA / "counts" / "format-1.parquet"

    def test_has_the_pinned_labels(self):
        assert label_counts(pl.read_parquet(self.PATH)).rows() == [
            ("chat", 1, 4, ["top-up", "pending", "Bank of England", "IT"]),
            ("chat", 2, 4, ["not working", "ATM", "no cash"]),
            ("mail", 3, 2, ["carte de crédit"]),
            ("mail", 4, 2, ["支払い方法"]),
        ]

    def test_equals_a_fresh_count(self):
        """If this fails, increment TOKENIZER_VERSION, and then run data/counts/make.py."""
        count_sample = runpy.run_path(DATA / "counts" / "make.py")["count_sample"]
        assert_frame_equal(count_sample(), pl.read_parquet(self.PATH))


def test_the_order_of_languages_does_not_matter():
    table = pl.DataFrame({"cluster": [0, 1], "text": ["no funciona", "not working"]})
    first, second = (
        count_classes(table, "cluster", language=language)
        for language in (["es", "en"], ["en", "es"])
    )
    assert first.equals(second)


def test_a_pandas_batch_whose_texts_are_all_missing_counts_its_documents():
    batch = pd.DataFrame({"cluster": [0, 0], "text": [float("nan")] * 2})
    assert count_classes(batch, "cluster")["cluster", "term", "documents"].rows() == [(0, None, 2)]


@pytest.mark.parametrize("language", [None, "english"])
def test_a_long_document_has_the_occurrences_of_its_paragraphs(language):
    paragraphs = pl.concat([load_paragraphs().select("text", cluster=1)] * 4)
    document = paragraphs.select(pl.col("text").str.join("\n\n"), cluster=1)
    counts, expected = (
        count_classes(table, "cluster", language=language).drop_nulls("term")
        for table in (document, paragraphs)
    )
    assert expected["occurrences"].sum() > 80_000
    assert_frame_equal(counts.drop("documents"), expected.drop("documents"))
    assert counts["documents"].max() == 1
