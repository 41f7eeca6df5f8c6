"""Text and HTML rendering by `show_terms`, and the format of labels and error messages."""

from html.parser import HTMLParser

import polars as pl
import pytest
from helpers import ANIMALS, BETA, DATA
from topicterms import (
    TopicModel,
    example_model,
    label_topics,
    plot_terms,
    read_model,
    show_terms,
    topic_shares,
    topic_terms,
)
from topicterms._cli.command import main

CONTENT_FIT_PATH = DATA / "inaugural_stm_content.rds"


class HtmlTable(HTMLParser):
    """The cell texts (`rows`) and tag names (`tags`) of the HTML representation of `result`."""

    def __init__(self, result):
        super().__init__()
        self.rows, self.tags = [], set()
        self.feed(show_terms(result)._repr_html_().replace("\n", ""))

    def handle_starttag(self, tag, _):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_data(self, data):
        self.rows[-1][-1] += data


def extract_titles(result):
    """Return the titles of `result`, after asserting that they are equal in text and HTML."""
    text_titles = [line for line in repr(show_terms(result)).splitlines() if line[:1].strip()]
    assert [row[0] for row in HtmlTable(result).rows[1:]] == text_titles
    return text_titles


def test_every_result_format_renders_like_the_command(capsys):
    model, measures = example_model(), ["prob", "frex", "lift", "score"]
    main(["--example", "-n", "30"])
    command_output = capsys.readouterr().out
    for result in (
        topic_terms(model, measures, 30),
        label_topics(model, n=30),
        label_topics(model, n=30, sep=", "),
    ):
        print(show_terms(result.join(topic_shares(model), "topic", maintain_order="left")))
        assert capsys.readouterr().out == command_output


def test_html_contains_every_topic_and_term():
    labels = label_topics(example_model(), n=40, sep=", ")
    assert HtmlTable(labels).rows == [
        ["", "prob", "frex", "lift", "score"],
        *([f"Topic {topic}", *term_lists] for topic, *term_lists in labels.rows()),
    ]


def test_html_escapes_terms_and_titles():
    terms = ["<script>x</script>", "a&amp;b", "\x1b[2J", "$x$"]
    html_table = HtmlTable(
        topic_terms(BETA, vocab=terms, topics=0).with_columns(pl.lit("<i>").alias("<b>"))
    )
    assert html_table.rows[1] == [
        "Topic 0 (<b>: <i>)",
        "<script>x</script>, a&amp;b, \\x1b[2J, $x$",
    ]
    assert html_table.tags == {"table", "thead", "tbody", "tr", "th", "td", "bdi"}


def test_extra_columns_are_included_in_the_title():
    names = pl.DataFrame({"topic": [0, 1], "name": ["Insects", None], "share": [1 / 3, 2 / 3]})
    for result in (topic_terms(BETA, vocab=ANIMALS), label_topics(BETA, ANIMALS)):
        named_result = result.join(names, on="topic").sort("share", descending=True)
        assert extract_titles(named_result) == ["Topic 1 (67%)", "0 Insects (33%)"]
        assert (
            extract_titles(named_result.with_columns(share=0.004, k=2 / 3))[1]
            == "0 Insects (0.4%, k: 0.667)"
        )


def test_groups_of_a_topic_are_adjacent():
    assert extract_titles(label_topics(CONTENT_FIT_PATH, by="group", topics=[1, 2])) == [
        f"Topic {topic} (group: {group} 1900)" for topic in (1, 2) for group in ("before", "since")
    ]


def test_shuffled_rows_are_shown_in_rank_order():
    terms = topic_terms(example_model(), topics=3)
    assert repr(show_terms(terms.reverse())) == repr(show_terms(terms))


@pytest.mark.parametrize(
    ("term", "width"), [("👩\u200d👩\u200d👧", 2), ("\u1112\u1161\u11ab", 2), ("河流", 4)]
)
def test_lines_wrap_by_display_width(monkeypatch, term, width):
    labels = pl.DataFrame({"topic": [1], "prob": [[term, "ab"]]})
    for terminal_width, line_count in ((8 + width + 4, 2), (8 + width + 3, 3)):
        monkeypatch.setenv("COLUMNS", str(terminal_width))
        assert len(repr(show_terms(labels)).splitlines()) == line_count


@pytest.mark.parametrize("render_result", [show_terms, plot_terms])
def test_rejects_lists_with_duplicate_keys(render_result):
    with pytest.raises(ValueError, match="'Topic 0' has multiple term lists for measure 'prob'"):
        render_result(pl.concat([topic_terms(beta, vocab=ANIMALS) for beta in (BETA, BETA[::-1])]))


def test_joined_labels_can_be_written_as_csv():
    labels = label_topics(BETA, ANIMALS, n=2, measure="prob", sep=" | ")
    assert labels.write_csv() == "topic,prob\n0,ant | bee\n1,dog | cat\n"


def test_lift_is_a_default_only_with_counts():
    assert label_topics(BETA, ANIMALS).columns == ["topic", "prob", "frex", "score"]
    with pytest.raises(ValueError, match="lift requires each term's count"):
        label_topics(BETA, ANIMALS, measure=("prob", "frex", "lift", "score"))


@pytest.mark.parametrize("measure", ["frex", ["prob", "frex"]])
def test_rejects_a_measure_passed_as_vocab(measure):
    with pytest.raises(TypeError, match="is the vocabulary; pass measure="):
        label_topics(example_model(), measure)


@pytest.mark.parametrize(
    "call",
    [
        lambda text: topic_terms(text),
        lambda text: topic_terms(BETA, text, vocab=ANIMALS),
        lambda text: topic_terms(BETA, vocab=ANIMALS, topics=[text, text[1:]]),
        lambda text: TopicModel(BETA, [text, text, "a", "b"]),
        lambda text: topic_terms(pl.DataFrame({"topic": [1], "term": "a", "beta": text})),
        lambda text: show_terms(pl.DataFrame({text: [1]})),
        lambda text: read_model(CONTENT_FIT_PATH, name=text),
    ],
)
@pytest.mark.parametrize("text", ["x" * 17_000, "some words " * 1500], ids=["one word", "many"])
def test_error_messages_are_truncated(call, text):
    with pytest.raises((ValueError, FileNotFoundError)) as exc_info:
        call(text)
    assert len(str(exc_info.value)) < 620


def test_non_integer_id_has_no_topic_prefix():
    labels = label_topics(TopicModel(BETA, ANIMALS, topic_ids=["Democratic", "Whig"]))
    assert extract_titles(labels.with_columns(share=0.5)) == ["Democratic (50%)", "Whig (50%)"]
