"""`write_terms`: the LaTeX and Word tables, and the dispatch to the other formats."""

import re
import struct
import sys

import docx
import polars as pl
import pytest
from helpers import DATA
from topicterms import (
    contrast_terms,
    example_model,
    kappa_terms,
    label_classes,
    label_topics,
    topic_shares,
    topic_terms,
    write_terms,
)

CONTENT_FIT_PATH = DATA / "inaugural_stm_content.rds"
NAMED_SHARES = topic_shares(example_model()).with_columns(name=pl.lit("Trade & money"))
LABELS = label_topics(example_model(), n=2, measure=["prob", "frex"], topics=8)


def read_docx_rows(path):
    (table,) = docx.Document(path).tables
    return [[cell.text for cell in row.cells] for row in table.rows]


def read_latex_rows(path):
    lines = path.read_text("utf-8").splitlines()
    return [line.removesuffix(r" \\").split(" & ") for line in lines if line.endswith(r" \\")]


@pytest.fixture
def write_rows(tmp_path):
    """Return a function that writes a result in both formats, and returns their common cells."""

    def write_both_formats(result):
        write_terms(result, tmp_path / "table.docx")
        write_terms(result, str(tmp_path / "table.tex"))
        rows = read_docx_rows(tmp_path / "table.docx")
        assert read_latex_rows(tmp_path / "table.tex") == [
            [re.sub("[&%]", r"\\\g<0>", cell).replace("\n", r"\newline ") for cell in row]
            for row in rows
        ]
        return rows

    return write_both_formats


@pytest.mark.parametrize(
    "result",
    [
        LABELS,
        label_topics(example_model(), n=2, measure=["prob", "frex"], topics=8, sep=", "),
        topic_terms(example_model(), ["prob", "frex"], 2, topics=8),
    ],
)
def test_row_has_name_share_terms_and_then_other_columns(write_rows, result):
    result = result.with_columns(quotation=pl.lit("One.\r\n\r\nTwo\tthree."), npmi=0.123456)
    assert write_rows(result.join(NAMED_SHARES, on="topic")) == [
        ["Topic", "Name", "Share", "Probability", "FREX", "quotation", "npmi"],
        [
            *("8", "Trade & money", "9.2%", "government, public"),
            *(", ".join(LABELS["frex"][0]), "One.\nTwo three.", "0.1235"),
        ],
    ]


def test_rows_keep_the_order_of_the_result(write_rows):
    labels = label_topics(example_model(), n=1).join(NAMED_SHARES, on="topic").sort("share")
    assert [int(row[0]) for row in write_rows(labels)[1:]] == labels["topic"].to_list()


def test_topic_with_several_quotations_is_shown_once(write_rows):
    quotations = pl.DataFrame({"topic": 8, "text": ["a", "b"]})
    joined = LABELS.drop("frex").join(quotations, on="topic", maintain_order="right")
    assert write_rows(joined)[1:] == [["8", "government, public", "a"], ["", "", "b"]]
    listed = LABELS.drop("frex").with_columns(text=["a", "b"])
    assert write_rows(listed)[1:] == [["8", "government, public", "a\nb"]]


def test_grouped_results_have_a_row_for_each_group(write_rows):
    groups = ["before 1900", "since 1900"]
    for result, measure_title in (
        (label_topics(CONTENT_FIT_PATH, by="group", topics=2, measure="prob"), "Probability"),
        (contrast_terms(CONTENT_FIT_PATH, *groups, topic=2), "Contrast"),
    ):
        header, *rows = write_rows(result)
        assert header == ["Group", "Topic", measure_title]
        assert [row[:2] for row in rows] == [[group, "2"] for group in groups]
    assert [row[:2] for row in write_rows(kappa_terms(CONTENT_FIT_PATH, topics=2))[1:]] == [
        ["", "2"],
        *([group, topic] for topic in ("2", "All topics") for group in groups),
    ]


@pytest.mark.parametrize("sep", [None, ", "])
def test_class_labels_include_their_examples(write_rows, sep):
    documents = pl.DataFrame({"party": ["a", "a", "b"], "text": ["tax", "tax", "war war"]})
    labels = label_classes(documents, "party", examples=1, sep=sep)
    assert write_rows(labels) == [
        ["party", "Documents", "Terms", "Examples"],
        ["a", "2", "tax", "tax"],
        ["b", "1", "war", "war war"],
    ]


def test_empty_result_has_only_a_header(write_rows):
    assert write_rows(LABELS.clear()) == [["Topic", "Probability", "FREX"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#$%&_{}", r"\#\$\%\&\_\{\}"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("~^^5c", r"\textasciitilde{}\textasciicircum{}\textasciicircum{}5c"),
        ('"|!`', r"\textquotedbl{}\textbar{}!\textasciigrave{}"),
        ("a---b-c", r"a-\kern0pt{}-\kern0pt{}-b-c"),
        ("<<>>", r"\textless{}\kern0pt{}\textless{}\textgreater{}\kern0pt{}\textgreater{}"),
        (",,''?‘", r",\kern0pt{},'\kern0pt{}'?\kern0pt{}‘"),
        ("[1cm]", "{[}1cm]"),
        ("*", "{*}"),
        ("\x01", r"\textbackslash{}x01"),
        ("cafe\u0301 河流", "café 河流"),
        ("a.b/" * 4, r"\penalty5000{}".join("a.b/" * 4)),
    ],
)
def test_latex_escapes_keys_terms_and_headers(tmp_path, text, expected):
    write_terms(pl.DataFrame({text: [text], "prob": [[text]]}), tmp_path / "table.tex")
    assert read_latex_rows(tmp_path / "table.tex") == [[expected, "Probability"], [expected] * 2]


def test_latex_columns_fit_the_line(tmp_path):
    result = label_topics(example_model()).with_columns(quotation=pl.lit("word " * 200))
    write_terms(result, tmp_path / "table.tex")
    widths = re.findall(r"([\d.]+)\\linewidth", (tmp_path / "table.tex").read_text("utf-8"))
    assert len(widths) == 6
    assert 0.99 < sum(map(float, widths)) <= 1


def test_docx_stores_markup_as_text_and_escapes_forbidden_characters(tmp_path):
    terms = ["</w:t><w:br/>", "&amp;", " 河流 ", "\x00\x0b\ufffe", "a\nb"]
    write_terms(pl.DataFrame({"<\x01>": ["]]>"], "prob": [terms]}), tmp_path / "table.docx")
    assert read_docx_rows(tmp_path / "table.docx") == [
        [r"<\x01>", "Probability"],
        ["]]>", r"</w:t><w:br/>, &amp;,  河流 , \x00\x0b\ufffe, a\nb"],
    ]


def test_missing_extra_is_named_and_leaves_the_file_unchanged(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "docx", None)
    (tmp_path / "table.docx").write_text("before")
    with pytest.raises(ImportError, match=r"pip install \"topicterms\[word\]\""):
        write_terms(LABELS, tmp_path / "table.docx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["before"]


@pytest.mark.parametrize(
    ("name", "read_table"), [("a.csv", pl.read_csv), ("a.xlsx", pl.read_excel)]
)
def test_flat_formats_join_lists(tmp_path, name, read_table):
    write_terms(LABELS.drop("frex").with_columns(ids=[1, None, 3]), tmp_path / name)
    assert read_table(tmp_path / name).rows() == [(8, "government, public", "1\n\n3")]


@pytest.mark.slow
def test_pdf_and_png_have_the_width_of_a_column(tmp_path):
    labels = label_topics(example_model()).join(topic_shares(example_model()), on="topic")
    write_terms(labels, tmp_path / "a.pdf")
    write_terms(labels, tmp_path / "a.png")
    points = re.search(rb"/MediaBox ?\[0 0 ([\d.]+)", (tmp_path / "a.pdf").read_bytes())[1]
    (pixels,) = struct.unpack_from(">I", (tmp_path / "a.png").read_bytes(), 16)
    assert 3 < float(points) / 72 <= 3.3
    assert 3 < pixels / 300 <= 3.3


@pytest.mark.parametrize(
    ("result", "name", "error_type", "message"),
    [
        (LABELS, "a.doc", ValueError, r"a\.doc.*suffix must be one of .*\.tex, \.docx"),
        (LABELS, "missing/a.tex", ValueError, "parent directory does not exist"),
        (LABELS, "a.svg", ValueError, "must have a 'share'"),
        (LABELS.lazy(), "a.csv", TypeError, "result must be a polars DataFrame"),
        (NAMED_SHARES, "a.tex", ValueError, "expected a result of topic_terms"),
    ],
)
def test_invalid_arguments_leave_no_file(tmp_path, result, name, error_type, message):
    with pytest.raises(error_type, match=message):
        write_terms(result, tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_rejects_a_path_of_another_type():
    with pytest.raises(TypeError, match=r"path must be a str or os\.PathLike; got 3"):
        write_terms(LABELS, 3)
