"""Measures on inputs with known results, including edge cases."""

import numpy as np
import polars as pl
import pytest
from helpers import ANIMALS, BETA, SKEWED_BETA, list_term_values
from naive import MEASURES
from topicterms import exclusivity, label_topics, topic_terms


def test_worked_example():
    logbeta = np.log([[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]])
    model = {"beta": {"logbeta": [logbeta]}, "vocab": ["wage", "labour", "trade"]}
    counts = pl.DataFrame({"term": ["wage", "labour", "trade"], "count": [10, 5, 20]})
    table = topic_terms(model, ["prob", "frex", "lift"], n_terms=2, counts=counts)
    assert list(table.schema.items()) == [
        ("topic", pl.Int64),
        ("measure", pl.String),
        ("rank", pl.Int64),
        ("term", pl.String),
        ("value", pl.Float64),
    ]
    assert table.with_columns(pl.col("value").round(7)).rows() == [
        (1, "prob", 1, "wage", 0.5),
        (1, "prob", 2, "labour", 0.3),
        (2, "prob", 1, "trade", 0.7),
        (2, "prob", 2, "labour", 0.2),
        (1, "frex", 1, "wage", 1),
        (1, "frex", 2, "labour", 0.6666667),
        (2, "frex", 1, "trade", 1),
        (2, "frex", 2, "labour", 0.6666667),
        (1, "lift", 1, "labour", 0.7419373),
        (1, "lift", 2, "wage", 0.5596158),
        (2, "lift", 1, "labour", 0.3364722),
        (2, "lift", 2, "trade", 0.2029408),
    ]


@pytest.mark.parametrize(
    ("weight", "expected_top_term"),
    [(0, ("dog", 1)), (0.5, ("bee", 0.75)), (0.7, ("ant", 0.7692308)), (1, ("ant", 1))],
)
def test_frexw_is_the_weight_of_frequency(weight, expected_top_term):
    assert (
        list_term_values(topic_terms(SKEWED_BETA, "frex", 1, weight, vocab=ANIMALS))[0]
        == expected_top_term
    )
    assert (
        label_topics(SKEWED_BETA, ANIMALS, None, 1, weight, measure="frex")["frex"][0][0]
        == expected_top_term[0]
    )


def test_vocabulary_mapping_is_ordered_by_term_id():
    assert topic_terms(BETA, vocab={"dog": 3, "cat": 2, "bee": 1, "ant": 0})["term"][0] == "ant"


@pytest.mark.parametrize(("measure", "weight"), [("lift", 0.6), ("relevance", 0)])
def test_a_term_with_no_count_has_no_lift(measure, weight):
    table = topic_terms(
        BETA, measure, counts=[50, 50, 50, 0], vocab=ANIMALS, relevance_weight=weight
    )
    assert list_term_values(table, topic=0) == [
        ("ant", 0.1823216),
        ("bee", -0.1053605),
        ("cat", -0.5108256),
    ]


@pytest.mark.parametrize("transform", [np.array, np.log])
def test_zeros_are_never_returned(transform):
    with np.errstate(divide="ignore"):
        beta = transform([[0.7, 0.3, 0, 0], [0, 0, 0.4, 0.6]])
    labels = label_topics(beta, ANIMALS, [1, 2, 3, 4], 9, measure=MEASURES)
    for measure in MEASURES:
        assert list(map(sorted, labels[measure].to_list())) == [["ant", "bee"], ["cat", "dog"]]


def test_score_is_finite_with_zero_probabilities():
    table = topic_terms([[0.1, 0.6, 0.3, 0], [0, 0, 0.3, 0.7]], "score", vocab=ANIMALS)
    assert table["value"].is_finite().all()
    assert list_term_values(table)[0] == ("bee", round(0.6 * (np.log(0.6) + 1000) / 2, 7))


def test_weights_are_normalised():
    table = topic_terms([[50, 30, 15, 5], [1, 1, 7, 1]], "score", vocab=ANIMALS)
    assert list_term_values(table, topic=1)[0] == ("cat", 0.5391558)


@pytest.mark.parametrize("beta", [BETA * [[1.0002], [1]], BETA.astype(np.float32)])
def test_rounded_probabilities_keep_their_order(beta):
    assert label_topics(beta, ANIMALS, [5, 3, 4, 7]).equals(
        label_topics(BETA, ANIMALS, [5, 3, 4, 7])
    )


def test_topics_filter_only_the_output():
    beta = np.vstack([BETA, [0.7, 0.1, 0.05, 0.15]])
    table = topic_terms(beta, "frex", vocab=ANIMALS, topics=[1, 0])
    assert list_term_values(table)[0] == ("bee", 0.8571429)
    assert table.equals(topic_terms(beta, "frex", vocab=ANIMALS).filter(pl.col("topic") < 2))
    assert topic_terms(beta, vocab=ANIMALS, topics=[]).schema == table.schema
    assert label_topics(beta, ANIMALS, measure="frex", topics=[]).shape == (0, 2)


def test_min_count_filters_only_the_output():
    options = {"counts": [9, 2, 5, 4], "vocab": ANIMALS}
    expected = topic_terms(SKEWED_BETA, MEASURES, **options).filter(
        pl.col("term").is_in(["ant", "cat"])
    )
    assert list_term_values(
        topic_terms(SKEWED_BETA, MEASURES, min_count=5, **options)
    ) == list_term_values(expected)
    assert label_topics(SKEWED_BETA, ANIMALS, [9, 2, 5, 4], min_count=10)["lift"].to_list() == [
        [],
        [],
    ]


def test_single_topic_has_lift_and_frex_but_no_score():
    with pytest.warns(UserWarning, match="only one topic, so no terms are ranked by score"):
        table = topic_terms(BETA[:1], MEASURES, counts=[10, 20, 30, 40], vocab=ANIMALS)
    assert list_term_values(table, measure="lift")[0] == ("ant", 1.3862944)
    assert list_term_values(table, measure="frex")[0] == ("ant", 0.7692308)
    assert table.filter(measure="score").is_empty()


def test_relevance_worked_example():
    table = topic_terms(SKEWED_BETA, "relevance", counts=[55, 25, 17, 3], vocab=ANIMALS)
    assert list_term_values(table)[0] == ("ant", -0.4540124)


def test_unicode_terms_are_returned_unchanged():
    vocab = ["河流", "نهر", "caf\u00e9", "cafe\u0301"]
    assert topic_terms(BETA, vocab=vocab, topics=0)["term"].to_list() == vocab


@pytest.mark.parametrize("shrink", [False, True])
def test_term_with_zero_in_every_topic_has_the_lowest_exclusivity(shrink):
    beta = np.array([[0.1, 0.9, 0], [0.8, 0.2, 0]])
    table = topic_terms(beta, "frex", None, 0, [99, 99, 0], vocab=ANIMALS[:3], shrink=shrink)
    assert list_term_values(table, topic=0) == [("bee", 1), ("ant", 0.6666667)]


def test_counts_do_not_enable_shrinkage():
    ranking_without_shrinkage, ranking_with_shrinkage = (
        topic_terms(SKEWED_BETA, "frex", counts=[90, 1, 40, 1], vocab=ANIMALS, shrink=shrink)
        for shrink in (False, True)
    )
    assert ranking_without_shrinkage.equals(topic_terms(SKEWED_BETA, "frex", vocab=ANIMALS))
    assert not ranking_without_shrinkage.equals(ranking_with_shrinkage)


def test_log_probabilities_that_underflow_keep_their_order():
    table = topic_terms([[-1000, 0, -900, np.finfo(float).min]] * 2, MEASURES[:3], vocab=ANIMALS)
    assert table["term"].head(4).to_list() == ["bee", "cat", "ant", "dog"]
    assert table["value"].is_finite().all()


def test_exclusivity_sums_frex_over_the_most_probable_terms():
    frex = dict(
        topic_terms(SKEWED_BETA, "frex", None, 0.3, vocab=ANIMALS, topics=0)["term", "value"].rows()
    )
    table = exclusivity(SKEWED_BETA, 2)
    assert table.schema == {"topic": pl.Int64, "exclusivity": pl.Float64}
    assert table["exclusivity"][0] == pytest.approx(frex["ant"] + frex["bee"])


def test_label_topics_matches_topic_terms():
    beta = [[0.1, 0.6, 0.3, 0], [0, 0, 0.3, 0.7]]
    labels = label_topics(beta, ANIMALS, [1, 2, 3, 4], n=3)
    assert labels.columns == ["topic", "prob", "frex", "lift", "score"]
    assert labels.dtypes == [pl.Int64] + [pl.List(pl.String)] * 4
    for measure in labels.columns[1:]:
        table = topic_terms(beta, measure, 3, counts=[1, 2, 3, 4], vocab=ANIMALS)
        assert labels[measure].to_list() == [
            table.filter(topic=topic_id)["term"].to_list() for topic_id in (0, 1)
        ]
