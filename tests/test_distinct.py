"""Keyness, and lists without repeated words."""

import hypothesis
import naive
import numpy as np
import polars as pl
import pytest
import Stemmer
from helpers import DATA, list_term_values, load_paragraphs
from hypothesis import strategies as st
from topicterms import class_model, example_model, label_topics, topic_terms
from topicterms._core import list_negators

GAS = {"gas": 9, "natural": 7, "natural gas": 7, "pipelines": 5, "pipeline": 4}
GAS |= {"gas pipeline": 3, "price": 2}
# The naive version does not split clitics, so the texts have no apostrophes.
SPEECHES = load_paragraphs().with_columns(pl.col("text").str.replace_all("['’`]", ""))
PHRASES = class_model(SPEECHES, "president", ngrams=3, language="english")


def test_log_likelihood_worked_example():
    table = topic_terms([[3, 2, 1, 0], [1, 0, 1, 4]], "log_likelihood", vocab=list("abcd"))
    assert list_term_values(table) == [("b", 3.175299), ("a", 1.5518394), ("d", 7.63817)]


@hypothesis.given(st.integers(0, 2**32), st.integers(2, 6), st.sampled_from([0.3, 4, 1e4]))
def test_log_likelihood_matches_its_definition(seed, classes, rate):
    counts = np.random.default_rng(seed).poisson(rate, (classes, 50)) + np.eye(classes, 50)
    vocab, actual = [f"t{index}" for index in range(50)], np.full(counts.shape, np.nan)
    table = topic_terms(counts, "log_likelihood", None, vocab=vocab)
    for topic, term, value in table["topic", "term", "value"].rows():
        actual[topic, vocab.index(term)] = value
    np.testing.assert_allclose(actual, naive.compute_log_likelihood(counts), atol=1e-7)
    sparse = class_model(counts, range(classes), vocab)
    assert topic_terms(sparse, "log_likelihood", None).equals(table)


def test_log_likelihood_is_the_first_default_measure_and_needs_counts():
    assert label_topics(PHRASES).columns[1:] == ["log_likelihood", "prob", "frex", "lift", "score"]
    with pytest.raises(ValueError, match=r"log_likelihood.* counts"):
        topic_terms(example_model(), "log_likelihood")


@pytest.mark.parametrize("scale", [np.array, lambda x: x / 37, lambda x: np.log(x / 37)])
def test_distinct_worked_example(scale):
    def select_terms(distinct):
        beta = scale(np.array([list(GAS.values())]))
        return topic_terms(beta, vocab=list(GAS), distinct=distinct)["term"].to_list()

    assert select_terms("english") == ["natural gas", "pipelines", "price"]
    assert select_terms(True) == ["natural gas", "pipelines", "pipeline", "price"]


@pytest.mark.parametrize(("gap", "first"), [(199, "Natural_Gas"), (200, "gas")])
def test_a_phrase_is_searched_for_among_the_next_200_terms(gap, first):
    vocab, weights = (
        ["gas", *(f"w{index}" for index in range(gap)), "Natural_Gas"],
        [3] * (gap + 1) + [2],
    )
    assert topic_terms([weights], n_terms=1, vocab=vocab, distinct=True)["term"].item() == first


def assert_matches_naive_version(model, measures, n, language, **options):
    stem = Stemmer.Stemmer(language).stemWord if isinstance(language, str) else str
    negators = set(list_negators([language] if isinstance(language, str) else []))
    table = topic_terms(model, measures, n, distinct=language, **options)
    full_ranking, frame = topic_terms(model, measures, None, **options), model.to_frame()
    for (topic, measure), ranked_terms in full_ranking.group_by("topic", "measure"):
        weights = dict(frame.filter(topic=topic).drop("topic").rows())
        expected = naive.select_distinct(ranked_terms["term"].to_list(), weights, n, stem, negators)
        actual = table.filter(topic=topic, measure=measure)
        assert actual["term", "value"].equals(
            ranked_terms.filter(pl.col("term").is_in(expected))["term", "value"]
        )
        assert actual["rank"].to_list() == list(range(1, len(expected) + 1))


@pytest.mark.parametrize("language", [True, "english"])
@pytest.mark.parametrize("n", [1, 8, 150])
def test_real_lists_match_the_definition(language, n):
    assert_matches_naive_version(
        PHRASES, ["log_likelihood", "frex"], n, language, topics=["Bush", "Nixon"]
    )
    assert_matches_naive_version(
        example_model(), ["prob", "lift"], n, language, topics=6, exclude="english"
    )


@pytest.mark.parametrize("language", ["russian", "german"])
def test_other_stemmers(language):
    texts = (DATA / "udhr" / f"{language}.txt").read_text("utf-8").splitlines()
    model = class_model(texts, np.arange(len(texts)) % 2, ngrams=3, stop_words=language)
    assert_matches_naive_version(model, ["prob"], None, language)


def test_the_ranking_is_deepened_until_enough_terms_are_distinct():
    vocab = [*(f"gas w{index}" for index in range(5000)), "price"]
    beta = [np.arange(5001, 0, -1), np.arange(1, 5002)]
    labels = label_topics(beta, vocab, n=3, measure="prob", distinct=True)
    assert labels["prob"].to_list() == [["gas w0", "price"], ["price", "gas w4999"]]
