"""The examples of `label_classes`: their selection, their ids, and their display."""

import csv
import datetime
import html
import io
import re
from xml.etree import ElementTree

import cmarkgfm
import openpyxl
import polars as pl
import pyarrow as pa
import pytest
from helpers import load_paragraphs
from polars.testing import assert_frame_equal
from topicterms import label_classes, show_terms
from topicterms._cli.command import main

TICKETS = pl.DataFrame(
    [
        (10, 1, "My top-up is still pending"),
        (11, 1, "Hello, I wrote last week about a top-up, and my sister thinks that it is pending"),
        (12, 1, "Top-up failed"),
        (13, 1, "Good morning"),
        (20, 2, "The ATM kept my card"),
        (21, 2, "Which ATM is nearest?"),
        (22, 2, None),
        (23, 2, "Card stuck inside an ATM downtown"),
        (30, None, "top-up pending"),
    ],
    ["id", "cluster", "text"],
    orient="row",
)
OPTIONS = {"language": "english", "examples": 2, "id_column": "id"}
EXPECTED_IDS = [[10, 11], [20, 23]]


def select_examples(texts, examples=3, language="english", other_text="zebra"):
    """Return the examples of `texts`, in contrast with a class that shares no word with them."""
    table = pl.DataFrame(
        {"cluster": [0] * len(texts) + [1, 1], "text": [*texts, *[other_text] * 2]}
    )
    labels = label_classes(table, "cluster", language=language, examples=examples)
    return labels["examples"][0].to_list()


class TestSelection:
    def test_adds_columns_and_keeps_the_terms(self):
        labels = label_classes(TICKETS, "cluster", **OPTIONS)
        assert labels.columns == ["cluster", "documents", "terms", "examples", "example_ids"]
        assert labels["example_ids"].to_list() == EXPECTED_IDS
        assert labels["examples"][0].to_list() == TICKETS["text"][:2].to_list()
        assert_frame_equal(labels[:, :3], label_classes(TICKETS, "cluster", language="english"))

    def test_prefers_more_terms_and_then_shorter_texts(self):
        texts = ["card, fee, " + "it is so " * 8 + "odd, rude", "card", "fee, card", "hello"]
        assert select_examples(texts, 4) == [texts[2], texts[0], texts[1], texts[3]]

    def test_terms_that_start_with_the_same_stop_word_all_count(self):
        texts = ["up-front, cat", "up-sell, dog", "up-sell, up-front, elephant"]
        assert select_examples([*texts, "up-front, up-sell, hippopotamus"], 1) == [texts[2]]

    def test_omits_near_duplicates(self):
        texts = ["Card lost!", "my cards are lost", "card stolen in Paris yesterday"]
        texts += [f"Card lost, order {number}, call me soon" for number in range(100, 300)]
        texts += ["Card lost, order 7, call me soon, Anne"]
        assert sorted(select_examples(texts, 10)) == [
            "Card lost!",
            "Card lost, order 100, call me soon",
            "card stolen in Paris yesterday",
        ]

    def test_class_without_terms_has_its_shortest_texts(self):
        assert select_examples(["a mortgage", "a fee", "a card"], 2) == ["a fee", "a card"]

    def test_texts_without_content_words_come_last(self):
        texts = ["404", "Is it?", "is it?", "👍", "a mortgage"]
        assert select_examples(texts, 9) == ["a mortgage", "👍", "404", "Is it?"]

    def test_null_and_blank_texts_are_never_examples(self):
        assert select_examples([None, "", " \n"]) == []

    def test_examples_are_selected_per_group(self):
        table = TICKETS.with_columns(is_odd=pl.col("id") % 2 == 1)
        labels = label_classes(table, "cluster", by="is_odd", **OPTIONS)
        assert list(map(set, labels["example_ids"])) == [{10, 12}, {20}, {11, 13}, {21, 23}]

    def test_token_lists_are_joined_with_spaces(self):
        table = TICKETS.with_columns(pl.col("text").str.split(" "))
        labels = label_classes(table, "cluster", **OPTIONS)
        assert labels["examples"][1].to_list() == [TICKETS["text"][4], TICKETS["text"][7]]

    @pytest.mark.parametrize("language", [None, "english"])
    @pytest.mark.parametrize("token", ["new york", "new_york"])
    def test_token_of_several_words_counts_as_a_term(self, token, language):
        texts = [[token, "pizza"], [token, "bagels"], ["hi"]]
        assert select_examples(texts, 1, language, ["zebra"]) == [f"{token} pizza"]

    @pytest.mark.parametrize(("batch_size", "threads"), [(1202, 1), (130, 2)])
    def test_is_independent_of_row_order_batches_and_threads(self, batch_size, threads):
        table = pl.concat([load_paragraphs()] * 2).with_row_index("id")
        shuffled = table.sample(fraction=1, shuffle=True, seed=batch_size)
        batches = list(shuffled.iter_slices(batch_size))
        labels = label_classes(batches, "president", threads=threads, **OPTIONS)
        assert_frame_equal(labels, label_classes(table, "president", **OPTIONS))
        ids = labels["example_ids"].explode()
        assert ids.max() < table.height / 2
        assert table["text"][ids].to_list() == labels["examples"].explode().to_list()

    @pytest.mark.parametrize(
        ("options", "message"),
        [
            ({"examples": 0}, "examples must be at least 1"),
            ({"examples": 1001}, "examples must be at most"),
            ({"examples": True}, "examples"),
            ({"id_column": "id"}, "id_column identifies examples"),
            ({"examples": 1, "id_column": "ticket"}, "no columns named 'ticket'.*id_column="),
        ],
    )
    def test_rejects_invalid_arguments(self, options, message):
        with pytest.raises((TypeError, ValueError), match=message):
            label_classes(TICKETS, "cluster", **options)


class TestIds:
    @pytest.mark.parametrize(
        "ids",
        [
            pl.col("id").cast(pl.UInt8),
            pl.col("id").cast(pl.UInt64) + 2**63,
            pl.col("id") / 4,
            pl.format("00{}", "id"),
            pl.format("T{}", "id").cast(pl.Categorical),
            pl.col("id").cast(pl.String).cast(pl.Enum(list(map(str, range(40, 0, -1))))),
            pl.col("id").cast(pl.Date),
            pl.col("id").cast(pl.Datetime("ms", "UTC")),
            pl.col("id") * datetime.timedelta(seconds=1),
            pl.when(pl.col("id") > 10).then("id"),
        ],
        ids=str,
    )
    def test_keep_their_dtype(self, ids):
        table = TICKETS.with_columns(id=ids)
        labels = label_classes([table[:1], table[1:]], "cluster", **OPTIONS)
        assert labels.schema["example_ids"] == pl.List(table.schema["id"])
        assert labels["example_ids"].explode().to_list() == table["id"][[0, 1, 4, 7]].to_list()
        joined = label_classes(table, "cluster", sep=", ", **OPTIONS)
        assert joined["example_ids"].str.count_matches("\n").to_list() == [1, 1]

    def test_equal_texts_have_the_lowest_id(self):
        table = pl.DataFrame({"id": [10, None, 9, 11], "cluster": 1, "text": "card"})
        assert label_classes(table, "cluster", **OPTIONS)["example_ids"].to_list() == [[9]]

    def test_pandas_index(self):
        labels = label_classes(TICKETS.to_pandas().set_index("id"), "cluster", **OPTIONS)
        assert labels["example_ids"].to_list() == EXPECTED_IDS

    def test_csv_keeps_leading_zeros(self, tmp_path):
        TICKETS.with_columns(id=pl.format("0{}", "id")).write_csv(tmp_path / "tickets.csv")
        labels = label_classes(tmp_path / "tickets.csv", "cluster", **OPTIONS)
        assert labels["example_ids"][0].to_list() == ["010", "011"]

    def test_empty_batch_may_have_another_dtype(self):
        batches = [TICKETS.clear().cast({"id": pl.String}), TICKETS]
        assert label_classes(batches, "cluster", **OPTIONS)["example_ids"].to_list() == EXPECTED_IDS

    def test_rejects_conflicting_dtypes(self):
        with pytest.raises(TypeError, match="'id' contains Int64 in one table and String"):
            label_classes([TICKETS, TICKETS.cast({"id": pl.String})], "cluster", **OPTIONS)

    def test_rejects_lists(self):
        with pytest.raises(TypeError, match="id_column has dtype List"):
            label_classes(TICKETS.with_columns(id=[1]), "cluster", **OPTIONS)


class TestSources:
    @pytest.mark.parametrize("name", ["csv", "parquet", "ipc", "ndjson"])
    def test_file(self, tmp_path, name):
        path = tmp_path / f"tickets.{name}"
        getattr(TICKETS, f"write_{name}")(path)
        assert_frame_equal(
            label_classes(path, "cluster", **OPTIONS), label_classes(TICKETS, "cluster", **OPTIONS)
        )

    def test_partitioned_directory(self, tmp_path):
        TICKETS.write_parquet(tmp_path, partition_by="cluster")
        assert_frame_equal(
            label_classes(tmp_path, "cluster", **OPTIONS),
            label_classes(TICKETS, "cluster", **OPTIONS),
        )

    @pytest.mark.parametrize("method", ["lazy", "to_pandas", "to_arrow"])
    def test_table(self, method):
        labels = label_classes(getattr(TICKETS, method)(), "cluster", **OPTIONS)
        assert labels.rows() == label_classes(TICKETS, "cluster", **OPTIONS).rows()

    def test_rejects_an_iterator_before_reading_it(self):
        batches = TICKETS.iter_slices(3)
        with pytest.raises(ValueError, match="examples needs two passes"):
            label_classes(batches, "cluster", **OPTIONS)
        assert len(list(batches)) == 3

    @pytest.mark.parametrize("is_in_list", [False, True])
    def test_rejects_a_record_batch_reader_before_reading_it(self, is_in_list):
        reader = pa.RecordBatchReader.from_stream(TICKETS.to_arrow())
        with pytest.raises(ValueError, match="examples needs two passes"):
            label_classes([TICKETS, reader] if is_in_list else reader, "cluster", **OPTIONS)
        assert reader.read_all().num_rows == TICKETS.height

    @pytest.mark.parametrize(
        "second_pass", [[], [TICKETS[1:]], [TICKETS] * 2, [TICKETS.with_columns(cluster=9)]]
    )
    def test_rejects_a_source_that_changes(self, second_pass):
        passes = iter([[TICKETS], second_pass])

        class ChangingSource:
            def __iter__(self):
                yield from next(passes)

        with pytest.raises(ValueError, match="8 documents with a class in the first pass"):
            label_classes(ChangingSource(), "cluster", **OPTIONS)


class TestShowTerms:
    EXPECTED = (
        "cluster: 2, documents: 4\n"
        "  terms    ATM, card\n"
        "  example  [20] The ATM kept my card\n"
        "  example  [23] Card stuck inside an ATM downtown\n"
    )

    @pytest.mark.parametrize("sep", [None, ", "])
    def test_text(self, sep):
        labels = label_classes(TICKETS, "cluster", sep=sep, **OPTIONS)
        assert repr(show_terms(labels[1:])) == self.EXPECTED

    @pytest.mark.parametrize("sep", [None, ", "])
    def test_without_the_documents_column(self, sep):
        labels = label_classes(TICKETS, "cluster", sep=sep, **OPTIONS).drop("documents")
        assert repr(show_terms(labels[1:])) == self.EXPECTED.replace(", documents: 4", "")

    @pytest.mark.parametrize("sep", [None, ", "])
    def test_null_ids_are_omitted(self, sep):
        labels = label_classes(TICKETS.with_columns(id=None), "cluster", sep=sep, **OPTIONS)
        assert repr(show_terms(labels[1:])) == re.sub(r"\[\d+\] ", "", self.EXPECTED)

    def test_class_column_named_examples_is_in_the_title(self):
        table = TICKETS.select("text", examples=pl.format("c{}", "cluster"))
        assert repr(show_terms(label_classes(table, "examples"))).startswith("examples: c1, ")

    def test_long_text_is_truncated_only_in_the_display(self):
        labels = label_classes(pl.DataFrame({"c": [1], "text": "whale " * 999}), "c", examples=1)
        assert len(labels["examples"][0][0]) == 5994
        for text in (repr(show_terms(labels)), show_terms(labels)._repr_html_()):
            assert "…" in text
            assert text.count("whale") < 100

    def test_html_is_escaped(self):
        markup = show_terms(label_classes(UNTRUSTED, "cluster", **OPTIONS))._repr_html_()
        examples = [element.text for element in ElementTree.fromstring(markup).iter("div")]
        assert examples == DISPLAYED_EXAMPLES


# Each class has one text, which a spreadsheet, a renderer or a terminal could interpret.
UNTRUSTED_TEXTS = [
    "=SUM(A1) card",
    "@user said -1",
    '<img src=x> </script> &amp; "quoted", <r>x</r>',
    "a|b *bold* [link](x) `code` \\| $x$ www.example.com",
    "first line\n=second\r\n\n# third\tcell",
    "\x1b[2J red \u202eabc",
]
UNTRUSTED = pl.DataFrame(
    {"cluster": range(6), "id": ["=1", "<b>", "*c*", "d", "e", "f"], "text": UNTRUSTED_TEXTS}
)
SINGLE_LINE_TEXTS = [re.sub(r"[\r\n]+", " ", text) for text in UNTRUSTED_TEXTS]
DISPLAYED_EXAMPLES = [
    f"[{id_value}] {' '.join(text.split())}".replace("\x1b", r"\x1b").replace("\u202e", r"\u202e")
    for _, id_value, text in UNTRUSTED.rows()
]


@pytest.fixture
def run_command(tmp_path, capsys):
    """Return a function that labels `table` with the command, and returns stdout and stderr."""

    def run_on_table(*arguments, table=UNTRUSTED, status=0):
        table.write_parquet(path := tmp_path / "input.parquet")
        flags = ["--classes", "cluster", "--examples", "2", "--id-column", "id"]
        assert main(list(map(str, [path, *flags, *arguments]))) == status
        return capsys.readouterr()

    return run_on_table


class TestCommand:
    def test_terminal(self, run_command):
        lines = run_command().out.splitlines()
        examples = [line.removeprefix("  example  ") for line in lines if "  example  " in line]
        assert examples == DISPLAYED_EXAMPLES

    def test_standard_output_has_unescaped_csv(self, run_command):
        rows = list(csv.DictReader(io.StringIO(run_command("-o", "-").out)))
        assert [row["examples"] for row in rows] == SINGLE_LINE_TEXTS

    @pytest.mark.parametrize(
        ("suffix", "read"), [("json", pl.read_json), ("parquet", pl.read_parquet)]
    )
    def test_lists_equal_label_classes(self, run_command, tmp_path, suffix, read):
        run_command("--min-documents", 1, "--language", "en", "-o", tmp_path / f"out.{suffix}")
        labels = read(tmp_path / f"out.{suffix}")
        assert_frame_equal(labels, label_classes(UNTRUSTED, "cluster", min_documents=1, **OPTIONS))
        assert labels["examples"].explode().to_list() == UNTRUSTED_TEXTS

    @pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
    @pytest.mark.filterwarnings("default:.*apostrophe")
    def test_delimited_file_has_no_formulas(self, run_command, tmp_path, suffix, separator):
        assert "3 values were prefixed" in run_command("-o", tmp_path / f"out.{suffix}").err
        labels = pl.read_csv(tmp_path / f"out.{suffix}", separator=separator)
        assert labels["example_ids"][0] == "'=1"
        assert labels["examples"].to_list() == [
            f"'{text}" if text[0] in "=@" else text for text in SINGLE_LINE_TEXTS
        ]

    def test_csv_has_a_line_for_each_example(self, run_command, tmp_path):
        run_command("--language", "en", "-o", tmp_path / "out.csv", table=TICKETS)
        assert pl.read_csv(tmp_path / "out.csv").row(1)[3:] == (
            "The ATM kept my card\nCard stuck inside an ATM downtown",
            "20\n23",
        )

    def test_excel_cells_are_strings(self, run_command, tmp_path):
        run_command("-o", tmp_path / "out.xlsx")
        sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
        assert {cell.data_type for cell in (*sheet["D"], *sheet["E"])} == {"s"}
        # The file format stores a control character as _xHHHH_.
        assert [cell.value.replace("_x001B_", "\x1b") for cell in sheet["D"]] == [
            "examples",
            *SINGLE_LINE_TEXTS,
        ]

    def test_markdown_renders_as_text(self, run_command, tmp_path):
        run_command("-o", tmp_path / "out.md")
        markup = cmarkgfm.github_flavored_markdown_to_html((tmp_path / "out.md").read_text("utf-8"))
        cells = re.findall(r"<td>(.*)</td>\n</tr>", re.sub("</?code>", "", markup))
        assert "<" not in "".join(cells)
        assert list(map(html.unescape, cells)) == DISPLAYED_EXAMPLES

    @pytest.mark.slow
    @pytest.mark.parametrize("suffix", ["svg", "html"])
    def test_figure_has_examples_as_text(self, run_command, tmp_path, suffix):
        pytest.importorskip("vl_convert")
        run_command("--min-documents", 1, "-o", tmp_path / f"out.{suffix}")
        content = (tmp_path / f"out.{suffix}").read_text("utf-8")
        assert "<img src=x>" not in content
        if suffix == "svg":
            content = " ".join(ElementTree.fromstring(content).itertext())
            assert "[*c*] <img src=x> </script>" in content
        assert "[=1] =SUM(A1) card" in content

    @pytest.mark.parametrize("flag", ["--examples", "--id-column", "--min-documents"])
    def test_flag_needs_classes(self, capsys, flag):
        with pytest.raises(SystemExit):
            main(["model.csv", flag, "3"])
        assert f"{flag} requires --classes" in capsys.readouterr().err

    @pytest.mark.parametrize("flag", ["--examples", "--min-documents"])
    def test_error_names_the_flag(self, run_command, flag):
        assert f"{flag} must be at least 1" in run_command(flag, 0, status=1).err
