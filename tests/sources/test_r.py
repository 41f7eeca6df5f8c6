"""Comparison with R's results for models that were fitted in R."""

import shutil

import numpy as np
import pytest
from helpers import DATA, list_term_values, load_expected
from topicterms import (
    TopicModel,
    example_model,
    exclusivity,
    label_topics,
    marginal_topic_model,
    read_model,
    term_counts,
    topic_terms,
)

EXPECTED_STM, EXPECTED_CONTENT = (
    load_expected("inaugural_stm"),
    load_expected("inaugural_stm_content"),
)


@pytest.fixture(scope="module", params=["file", "example", "C order"])
def stm_model(request):
    model = (
        example_model() if request.param == "example" else read_model(DATA / "inaugural_stm.rds")
    )
    if request.param == "C order":
        return TopicModel(
            np.ascontiguousarray(model.beta), model.vocab, model.counts, model.topic_ids
        )
    return model


def assert_labels_match(model, expected, **options):
    """Assert that the labels of `model` equal `expected`.

    Terms whose lifts differ only by rounding error may be in any order. The other measures must
    match exactly.
    """
    labels = label_topics(model, n=15, shrink=True, **options)
    for measure in ("prob", "frex", "score"):
        assert labels[measure].to_list() == expected[measure]
    lift_table = topic_terms(model, "lift", None, **options)
    for topic, terms in enumerate(expected["lift"], 1):
        lift_by_term = dict(lift_table.filter(topic=topic)["term", "value"].rows())
        actual_lifts = [lift_by_term[term] for term in labels["lift"][topic - 1]]
        assert actual_lifts == pytest.approx(
            [lift_by_term[term] for term in terms], abs=1e-12, rel=0
        )


def test_label_topics_matches_stm(stm_model):
    assert_labels_match(stm_model, EXPECTED_STM["labelTopics"])
    assert label_topics(stm_model)["topic"].to_list() == list(range(1, 11))


@pytest.mark.parametrize(
    ("key", "weight", "shrink"),
    [
        ("labelTopics_frex_weight_0.8", 0.8, True),
        ("calcfrex_unshrunk", 0.5, False),
        ("calcfrex_unshrunk_weight_0.2", 0.2, False),
    ],
)
def test_frex_matches_stm(stm_model, key, weight, shrink):
    for term_count in (7, 15):
        labels = label_topics(stm_model, n=term_count, frex_weight=weight, shrink=shrink)
        assert labels["frex"].to_list() == [terms[:term_count] for terms in EXPECTED_STM[key]]


def test_exclusivity_matches_stm(stm_model):
    assert exclusivity(stm_model)["exclusivity"].to_list() == pytest.approx(
        EXPECTED_STM["exclusivity"], abs=1e-9
    )


def test_exclusivity_ties_terms_exclusive_to_one_topic():
    """As in a converged fit, the log probabilities differ while the exclusivities round to 1."""
    log_beta = -np.random.default_rng(0).uniform(40, 90, (3, 600))
    log_beta[np.arange(600) % 3, np.arange(600)] = np.log(np.arange(1, 601))
    log_beta -= np.log(np.exp(log_beta).sum(axis=1, keepdims=True))
    expected = sum(1 / (0.7 / (500.5 / 600) + 0.3 / (rank / 600)) for rank in range(591, 601))
    assert exclusivity(log_beta)["exclusivity"].to_list() == pytest.approx([expected] * 3)


def test_content_model_labels_match_sage_labels():
    path = DATA / "inaugural_stm_content.rds"
    marginal_model = marginal_topic_model(str(path))
    assert_labels_match(
        marginal_model,
        EXPECTED_CONTENT["sageLabels_marginal"],
        stm_data=DATA / "inaugural_stm_data.rds",
    )
    model = read_model(path)
    group_labels = label_topics(path, n=15, shrink=True, by="group")
    assert model.keys == list(EXPECTED_CONTENT["sageLabels_by_group"])
    for name, group_model in zip(model.keys, model.models, strict=True):
        assert_labels_match(group_model, EXPECTED_CONTENT["sageLabels_by_group"][name])
        assert (
            group_labels.filter(group=name)
            .drop("group")
            .equals(label_topics(group_model, n=15, shrink=True))
        )


def test_content_model_requires_by_or_marginalization():
    with pytest.raises(ValueError, match=r'by="group".*marginal_topic_model\(\)'):
        topic_terms(DATA / "inaugural_stm_content.rds")


def test_top_terms_match_topicmodels():
    model = read_model(DATA / "inaugural_topicmodels.rds")
    labels = label_topics(model, n=15, measure="prob")
    assert labels["prob"].to_list() == load_expected("inaugural_topicmodels")["terms"]
    assert (model.topic_ids, model.counts) == ((1, 2, 3, 4, 5, 6), None)


def test_worked_example_has_expected_top_terms():
    assert list_term_values(topic_terms(DATA / "worked_example.rds", n_terms=1)) == [
        ("wage", 0.5),
        ("trade", 0.7),
    ]


def test_workspace_with_two_models_requires_name():
    path = DATA / "workspace_two_models.RData"
    for name in (None, "fit_c"):
        with pytest.raises(
            ValueError, match=r"choose from 'fit_a' \(2 topics\), 'fit_b' \(2 topics\)"
        ):
            read_model(path, name=name)
    first_table, second_table = (
        topic_terms(read_model(path, name=name)) for name in ("fit_a", "fit_b")
    )
    assert not first_table.equals(second_table)


def test_reads_workspace_with_unrelated_objects(tmp_path):
    path = shutil.copy(DATA / "untidy_workspace.RData", tmp_path / ".RData")
    model = read_model(path, name="fits$k2")
    assert (model.vocab, model.counts.tolist()) == (("café", "河流", "NA"), [4, 2, 4])
    assert topic_terms(path, "lift", counts=path).equals(topic_terms(model, "lift"))
    assert term_counts(path, model.vocab)["count"].to_list() == [4, 2, 4]
    with pytest.raises(ValueError, match="several corpora"):
        term_counts(path)


def test_file_without_model_error_lists_objects():
    with pytest.raises(ValueError, match="no topic model, only 'documents', 'vocab'"):
        read_model(DATA / "inaugural_stm_data.rds")
