"""Validation of the ranking functions' arguments."""

import pickle
from typing import get_args

import polars as pl
import pytest
from helpers import ANIMALS, BETA
from topicterms import Measure, label_topics, topic_terms


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (
            {"frexw": [50, 50, 50, 50]},
            TypeError,
            "frexw must be a single number.*counts by keyword",
        ),
        ({"frexw": 1.5}, ValueError, r"frexw must be between 0 and 1; got 1\.5"),
        ({"frexw": float("nan")}, ValueError, "between 0 and 1"),
        ({"relevance_weight": -1}, ValueError, "relevance_weight must be between 0 and 1"),
        ({"measure": "flex"}, ValueError, "'flex' is unknown: choose from prob, frex"),
        ({"measure": []}, ValueError, "measure is empty"),
        ({"measure": 5}, TypeError, "measure must be a name"),
        ({"n_terms": 0}, ValueError, "n_terms must be at least 1; got 0"),
        ({"n_terms": 2.5}, TypeError, "n_terms must be an integer"),
        ({"n_terms": True}, TypeError, "n_terms must be an integer"),
        ({"threads": -1}, ValueError, "threads must be at least 1"),
        ({"shrink": "no"}, TypeError, "shrink must be True or False"),
        ({"topics": [2]}, ValueError, "topics contains 2; .* range from 0 to 1"),
        ({"topics": [True, False]}, TypeError, "integers or strings"),
        ({"exclude": "the"}, ValueError, "or one of the languages: albanian, .* vietnamese$"),
        ({"distinct": 1}, TypeError, "distinct must be True or False"),
        (
            {"exclude": pl.DataFrame({"word": ["ant"]})},
            TypeError,
            "exclude must be a list of terms",
        ),
        ({"exclude": [1]}, TypeError, "exclude contains 1 at index 0"),
        ({"by": "year"}, ValueError, "no groups"),
    ],
)
def test_rejects_invalid_arguments(options, error, message):
    with pytest.raises(error, match=message):
        topic_terms(BETA, vocab=ANIMALS, **options)


@pytest.mark.parametrize(
    ("function", "unknown_keyword", "valid_keyword"),
    [
        *((topic_terms, unknown_keyword, "n_terms") for unknown_keyword in ("n", "top_n", "topn")),
        *(
            (topic_terms, unknown_keyword, "frexw")
            for unknown_keyword in ("frex_weight", "frexweight")
        ),
        (topic_terms, "wordcounts", "counts"),
        (label_topics, "n_terms", "n"),
        (label_topics, "frexw", "frex_weight"),
        (label_topics, "counts", "wordcounts"),
    ],
)
def test_unknown_keyword_error_suggests_the_valid_keyword(function, unknown_keyword, valid_keyword):
    with pytest.raises(TypeError, match=f"no argument '{unknown_keyword}'; use '{valid_keyword}'"):
        function(BETA, vocab=ANIMALS, **{unknown_keyword: 1})


def test_accepts_duplicates_generators_and_very_large_limits():
    expected = topic_terms(BETA, n_terms=None, vocab=ANIMALS)
    assert topic_terms(BETA, ["prob", "prob"], 10**30, vocab=ANIMALS, threads=10**30).equals(
        expected
    )
    assert topic_terms(BETA, vocab=ANIMALS, topics=(topic_id for topic_id in (1, 0, 1))).equals(
        expected
    )


def test_pickled_error_keeps_its_message_and_argument_name():
    with pytest.raises(ValueError, match=r"^n must be at least 1") as exc_info:
        label_topics(BETA, ANIMALS, n=0)
    unpickled = pickle.loads(pickle.dumps(exc_info.value))
    assert (str(unpickled), unpickled.parts[0].name) == (str(exc_info.value), "n_terms")


def test_core_supports_every_measure_of_the_type_alias():
    table = topic_terms((BETA * 10).round(), get_args(Measure), counts=[1, 2, 3, 4], vocab=ANIMALS)
    assert tuple(table["measure"].unique(maintain_order=True)) == get_args(Measure)
