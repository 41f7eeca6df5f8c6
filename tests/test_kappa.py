"""`kappa_terms`, for stm fits with a content covariate."""

import pickle

import numpy as np
import polars as pl
import pytest
from helpers import ANIMALS, BETA, CASES, DATA, load_expected
from topicterms import example_model, kappa_terms, read_model, show_terms, topic_terms

CONTENT_FIT_PATH = DATA / "inaugural_stm_content.rds"


def build_content_fit(params):
    return {"beta": {"logbeta": [np.log(BETA)] * 2, "kappa": {"params": params}}, "vocab": ANIMALS}


def test_terms_match_stm():
    table, kappa = (
        kappa_terms(CONTENT_FIT_PATH, 15),
        load_expected("inaugural_stm_content")["kappa"],
    )
    assert table.columns == ["group", *topic_terms(example_model()).columns]
    groups, topics = read_model(CONTENT_FIT_PATH).keys, range(1, 6)
    keys = [(None, topic) for topic in topics] + [(group, None) for group in groups]
    keys += [(group, topic) for group in groups for topic in topics]
    term_lists = kappa["topics"] + kappa["covariate"] + kappa["interaction"]
    assert table["group", "topic", "measure", "rank", "term"].rows() == [
        (*key, "kappa", rank, term)
        for key, terms in zip(keys, term_lists, strict=True)
        for rank, term in enumerate(filter(None, terms), 1)
    ]


def test_topics_selects_main_effects_and_interactions():
    is_selected = pl.col("topic").is_in([2, 5]) | pl.col("topic").is_null()
    assert kappa_terms(CONTENT_FIT_PATH, topics=[5, 2]).equals(
        kappa_terms(CONTENT_FIT_PATH).filter(is_selected)
    )


def test_fit_without_interactions_omits_values_at_the_threshold():
    params = [[0.5, 2, 0.5, -9], [0.001, 0, 0, 0.0011], [0, 0, 0, 0], [1, 0, 0, 3]]
    assert kappa_terms(build_content_fit(params))["group", "topic", "term", "value"].rows() == [
        *((None, 1, term, value) for term, value in [("bee", 2), ("ant", 0.5), ("cat", 0.5)]),
        (None, 2, "dog", 0.0011),
        (2, None, "dog", 3),
        (2, None, "ant", 1),
    ]
    assert kappa_terms(build_content_fit(params), 1, exclude=["bee", "dog"])["term"].to_list() == [
        "ant",
        "ant",
    ]


def test_pickled_model_keeps_kappa():
    assert kappa_terms(pickle.loads(pickle.dumps(read_model(CONTENT_FIT_PATH)))).equals(
        kappa_terms(CONTENT_FIT_PATH)
    )


def test_unused_covariate_level_has_no_terms():
    table = kappa_terms(CASES / "r" / "content_unused_level.rds")
    assert set(table["group"]) == {None, "a", "b"}


def test_titles_name_the_topic_and_group():
    lines = repr(show_terms(kappa_terms(CONTENT_FIT_PATH, 1, topics=1))).splitlines()
    assert lines[0] == "Topic 1"
    assert lines[3].startswith("Topic 1 (group: ")
    assert lines[-2].startswith("All topics (group: ")


@pytest.mark.parametrize(
    "model",
    [
        example_model(),
        build_content_fit(None),
        build_content_fit([[1] * 4] * 3),
        DATA / "tables/long_grouped.csv",
    ],
)
def test_rejects_models_without_kappa(model):
    with pytest.raises(ValueError, match="expected an stm fit with a content covariate"):
        kappa_terms(model)
