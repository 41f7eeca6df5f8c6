"""The terms of `label_classes`: counting, ranking and display."""

import re

import hypothesis
import naive_labels
import polars as pl
import pytest
from helpers import DATA, load_paragraphs
from hypothesis import strategies as st
from naive_labels import CONTENT_WORDS, STOP_WORDS, generate_tables, generate_texts, stem_word
from polars.testing import assert_frame_equal
from topicterms import label_classes
from topicterms._core import list_stop_words

OTHER_TEXTS = ["zebra grazing", "zebra running", "zebra sleeping"]


def label_texts(texts_by_class, language="english", **options):
    rows = [(name, text) for name, texts in texts_by_class.items() for text in texts]
    table = pl.DataFrame(rows, ["cluster", "text"], orient="row")
    labels = label_classes(table, "cluster", language=language, **options)
    return dict(labels.select("cluster", "terms").rows())


def label_class(texts, **options):
    """Return the terms of `texts`, in contrast with a class that shares no word with them."""
    return label_texts({"a": texts, "b": OTHER_TEXTS}, **options)["a"]


@pytest.fixture(scope="module")
def paragraphs():
    return load_paragraphs()


@pytest.fixture(scope="module")
def president_labels(paragraphs):
    return label_classes(paragraphs, "president", language="english", n=20)


class TestCounting:
    def test_inflections_are_one_term_with_the_most_frequent_form(self):
        assert label_class(["refunds", "refunded", "refunds"]) == ["refunds"]
        assert label_class(["refund", "refunded"]) == ["refund"]

    def test_plural_of_a_compound_with_a_stop_word_is_the_same_term(self):
        assert label_class(["top-ups", "a top-up", "top-ups"], min_documents=3) == ["top-ups"]

    def test_document_counts_each_stem_once(self):
        assert label_class(["refund, refunds, refunded; card", "card"]) == ["card"]

    def test_documents_outrank_occurrences(self):
        texts = ["fee, " * 20 + "card", "fee, card", "card"]
        assert label_class(texts) == ["card", "fee"]

    @pytest.mark.parametrize("min_documents", [1, 2, 3])
    def test_signature_in_every_text_is_in_no_label(self, min_documents):
        bodies = {
            "short": ["refund"] * 2,
            "medium": ["card blocked, pin forgotten"] * 5,
            "long": ["mortgage rates rose, banks lend slowly, houses cost plenty"] * 4,
        }
        signed = {
            name: [f"{text}. Sent from my iPhone" for text in texts]
            for name, texts in bodies.items()
        }
        assert label_texts(signed, min_documents=min_documents) == label_texts(
            bodies, min_documents=min_documents
        )

    def test_term_with_a_negative_score_is_kept_if_its_share_is_higher(self):
        labels = label_texts({"a": ["card", "card", "fee"], "b": ["card", "loan"]})
        assert labels["a"] == ["card"]

    def test_null_and_empty_texts_count_as_documents_and_null_classes_do_not(self):
        table = pl.DataFrame(
            {"cluster": [1, 1, 1, 1, None, None], "text": ["fee", "fee", None, "", "pin", "pin"]}
        )
        assert label_classes(table, "cluster").rows() == [(1, 4, ["fee"])]


class TestMinDocuments:
    TEXTS = ("card, fee, Smith", "card, fee", "card")

    def test_default_is_two_and_lists_are_not_padded(self):
        assert label_class(self.TEXTS) == ["card", "fee"]

    @pytest.mark.parametrize(("minimum", "term_count"), [(1, 3), (2, 2), (3, 1)])
    def test_sets_the_minimum_support(self, minimum, term_count):
        terms = label_class(self.TEXTS, min_documents=minimum)
        assert sorted(map(str.lower, terms)) == ["card", "fee", "smith"][:term_count]

    def test_class_without_terms_keeps_its_row(self):
        assert label_class(["card", "fee"]) == []

    @pytest.mark.parametrize("value", [0, -1, 1.5, "2", True])
    def test_rejects_invalid_value(self, value):
        with pytest.raises((TypeError, ValueError), match="min_documents"):
            label_class(self.TEXTS, min_documents=value)


class TestLongDocuments:
    def test_one_document_is_ranked_by_occurrences(self):
        assert label_class(["anchor, " * 2 + "whale, " * 9 + "ship, " * 4 + "harpoon"]) == [
            "whale",
            "ship",
            "anchor",
        ]

    def test_occurrences_break_ties_of_document_counts(self):
        assert label_class(["anchor, " + "whale, " * 5] * 2) == ["whale", "anchor"]

    def test_small_class_needs_min_documents_occurrences(self):
        assert label_class(["whale, whale, whale, ship", "ship"], min_documents=3) == ["whale"]

    def test_term_of_every_book_labels_the_one_that_uses_it_most(self):
        labels = label_texts({"a": ["whale, " * 9 + "love"], "b": ["love, " * 9 + "whale"]})
        assert labels == {"a": ["whale"], "b": ["love"]}

    def test_long_documents_get_frequent_terms(self, paragraphs):
        speeches = paragraphs.group_by("year").agg(pl.col("text").str.join("\n\n"))
        labels = dict(label_classes(speeches, "year", language="en").select("year", "terms").rows())
        assert all(terms != sorted(terms, key=str.lower) for terms in labels.values())
        assert "sides" in labels[1961]
        assert "breeze" in " ".join(labels[1989])


class TestPhrases:
    @pytest.mark.parametrize(
        ("text", "language", "expected"),
        [
            ("cargo and dh", "en", ["cargo", "dh"]),
            ("alloyed with controlled", "en", ["alloyed", "controlled"]),
            ("card, payment", "en", ["card", "payment"]),
            ("card payment", "en", ["card payment"]),
            ("the Bank of England", "en", ["Bank of England"]),
            ("it doesn't work", "en", ["not work"]),
            ("my top-up", "en", ["top-up"]),
            ("our nation's wealth", "en", ["nation's wealth"]),
            ("ma carte de crédit", "fr", ["carte de crédit"]),
            ("la tarjeta de crédito", "es", ["tarjeta de crédito"]),
            ("non funziona", "it", ["non funziona"]),
            ("card payment", None, ["card", "payment"]),
        ],
    )
    def test_only_negators_and_of_are_inside_a_phrase(self, text, language, expected):
        assert label_class([text] * 2, language=language) == expected

    def test_real_labels_have_no_fragments(self, president_labels):
        stop_words = set(list_stop_words(["english"])) - {"no", "not", "never", "without"}
        phrases = [term.lower().split() for term in president_labels["terms"].explode()]
        assert sum(len(words) > 1 for words in phrases) > 10
        for words in phrases:
            assert not stop_words & {words[0], words[-1]}
            assert stop_words & set(words) <= {"of"}

    def test_real_terms_share_no_stem(self, president_labels):
        for terms in president_labels["terms"]:
            stems = [
                stem
                for term in terms
                for stem in set(map(stem_word, term.lower().split())) - {"of", "no", "not"}
            ]
            assert len(stems) == len(set(stems))

    @pytest.mark.parametrize(
        ("exclude", "expected"),
        [
            (["Cards"], ["payment", "fee"]),
            (["card payments"], ["card", "payment", "fee"]),
            (["payment card"], ["card payment", "fee"]),
        ],
    )
    def test_exclude_matches_any_inflection(self, exclude, expected):
        assert (
            label_class(["card payment, fee"] * 2 + ["card payment"], exclude=exclude) == expected
        )


class TestDisplay:
    @pytest.mark.parametrize(
        ("texts", "expected"),
        [
            (["an ATM", "the ATM", "my atm"], ["ATM"]),
            (["an ATM", "the atm", "my atm"], ["atm"]),
            (["ATM", "ATM"], ["ATM"]),
            (["Iraq is", "Iraq was", "in Iraq"], ["Iraq"]),
            (["with COVID-19", "COVID-19 is"], ["COVID-19"]),
            (["iPhone", "my iPhone"], ["iPhone"]),
            (["New York is", "New York was"], ["New York"]),
            (["Refund me", "Do it. Refund me"], ["refund"]),
            (["Refund me", "Refund it", "a refund"], ["refund"]),
            (["ask IT", "IT is"], ["IT"]),
            (["the WHO", "WHO is"], ["WHO"]),
            (["It is who", "Who is it"], []),
            (["WHO IS IT", "IT IS BROKEN", "IS IT BROKEN"], ["BROKEN"]),
        ],
    )
    def test_term_has_its_most_frequent_case(self, texts, expected):
        assert label_class(texts) == expected

    def test_other_classes_show_that_a_word_is_a_name(self):
        labels = label_texts({"a": ["Iraq is", "Iraq was"], "b": ["in Iraq", *OTHER_TEXTS]})
        assert labels["a"] == ["Iraq"]

    def test_real_names_are_capitalized_and_other_words_are_not(self, paragraphs):
        table = paragraphs.with_columns(cluster=0)
        [terms] = label_classes(table, "cluster", language="english", n=40)["terms"].to_list()
        assert {"America", "American", "world", "let", "today"} <= set(terms)

    def test_japanese_phrase_has_no_spaces(self):
        assert label_class(["支払い方法", "支払い方法は"], language="ja") == ["支払い方法"]

    @pytest.mark.parametrize("language", ["japanese", "chinese", "thai", "russian"])
    def test_real_terms_are_substrings_of_the_texts(self, language):
        texts = (DATA / "udhr" / f"{language}.txt").read_text("utf-8").splitlines()
        terms = label_texts({"a": texts}, language, n=15)["a"]
        assert len(terms) >= 5
        assert [term for term in terms if term.lower() not in " ".join(texts).lower()] == []

    def test_real_words_occur_in_their_class(self, paragraphs, president_labels):
        for president, _, terms in president_labels.rows():
            text = " ".join(paragraphs.filter(president=president)["text"]).lower()
            words = set(re.findall(r"\w+", " ".join(terms).lower())) - {"not"}
            assert words <= set(re.findall(r"\w+", text))


class TestSingleClass:
    TEXTS = ("fee, fee, fee, fee, card", "card, fee", "card, loan")

    def test_gets_its_most_widespread_terms(self):
        assert label_texts({"a": self.TEXTS}) == {"a": ["card", "fee"]}

    def test_only_class_of_a_group_gets_its_most_widespread_terms(self):
        table = pl.DataFrame(
            {
                "year": [1, 1, 1, 2, 2, 2, 2],
                "cluster": list("aaaaabb"),
                "text": [*self.TEXTS, "card, pin", "card, pin", "card", "card"],
            }
        )
        assert label_classes(table, "cluster", by="year", language="en").rows() == [
            (1, "a", 3, ["card", "fee"]),
            (2, "a", 2, ["pin"]),
            (2, "b", 2, []),
        ]


@hypothesis.settings(max_examples=80)
@hypothesis.given(
    table=generate_tables(st.none() | generate_texts([*CONTENT_WORDS, *STOP_WORDS, "."])),
    language=st.sampled_from(["english", None]),
    n=st.sampled_from([1, 3, None]),
    min_documents=st.integers(1, 4),
)
@pytest.mark.slow
def test_equals_naive_implementation(table, language, n, min_documents):
    options = {"language": language, "n": n, "min_documents": min_documents}
    labels = label_classes(table, "cluster", **options)
    assert labels.rows() == naive_labels.label_group(table, **options)
    expected = [
        (group, *row)
        for group in ["x", "y", None]
        for row in naive_labels.label_group(
            table.filter(pl.col("group").eq_missing(group)), **options
        )
    ]
    assert label_classes(table, "cluster", by="group", **options).rows() == expected


@pytest.mark.parametrize(("batch_size", "threads"), [(601, 1), (601, 2), (97, 1), (40, 3)])
def test_is_independent_of_row_order_batches_and_threads(paragraphs, batch_size, threads):
    options = {"language": "english", "n": None}
    batches = paragraphs.sample(fraction=1, shuffle=True, seed=batch_size).iter_slices(batch_size)
    assert_frame_equal(
        label_classes(batches, "president", threads=threads, **options),
        label_classes(paragraphs, "president", **options),
    )


def test_a_capital_after_a_comma_is_kept_and_one_after_a_period_is_not():
    texts = ["Refund denied. Regards, Acme", "Hello. Refund (Acme)", "rain", "rain"]
    table = pl.DataFrame({"cluster": [0, 0, 1, 1], "text": texts})
    labels = label_classes(table, "cluster", language="english")
    assert sorted(labels["terms"][0]) == ["Acme", "refund"]


def test_a_class_with_most_documents_ranks_its_more_widespread_term_first():
    texts = ["card, fee", "card, fee", "card", "x", "y"]
    table = pl.DataFrame({"cluster": [1, 1, 1, 1, 2], "text": texts})
    assert label_classes(table, "cluster")["terms"][0].to_list() == ["card", "fee"]


def test_a_phrase_crosses_a_wrapped_line_but_not_the_end_of_a_title():
    texts = ["refund request\nPayment\nfailed"] * 2 + ["rain"] * 2
    table = pl.DataFrame({"cluster": [0, 0, 1, 1], "text": texts})
    labels = label_classes(table, "cluster", language="english")
    assert sorted(labels["terms"][0]) == ["payment failed", "refund request"]
