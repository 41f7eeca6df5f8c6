"""`topic_shares`, `document_topics`, `contrast_terms` and `match_topics` on fitted models."""

import pickle

import naive
import numpy as np
import polars as pl
import pytest
import scipy.sparse
import Stemmer
from helpers import ANIMALS, BETA, DATA, list_term_values, load_paragraphs
from polars.testing import assert_frame_equal
from topicterms import (
    TopicModel,
    class_model,
    contrast_terms,
    document_topics,
    example_model,
    label_topics,
    marginal_topic_model,
    match_topics,
    read_model,
    show_terms,
    topic_shares,
)
from topicterms._cli.command import main

FIT_PATH, CONTENT_FIT_PATH = DATA / "inaugural_stm.rds", DATA / "inaugural_stm_content.rds"
# These are R's colMeans(fit$theta) × 1e6 and apply(fit$theta, 2, which.max).
SHARES_PER_MILLION = [162519, 149919, 118929, 69633, 66793, 105321, 77397, 91620, 95553, 62316]
TOP_DOCUMENTS = [1178, 563, 607, 503, 17, 611, 150, 403, 125, 76]


def test_topic_shares_match_stm():
    unpickled = pickle.loads(pickle.dumps(read_model(FIT_PATH)))
    for source in (FIT_PATH, example_model(), unpickled, marginal_topic_model(FIT_PATH)):
        shares = topic_shares(source)
        assert shares.schema == {"topic": pl.Int64, "share": pl.Float64}
        assert [(topic_id, round(share * 1e6)) for topic_id, share in shares.rows()] == [
            *enumerate(SHARES_PER_MILLION, 1)
        ]


def test_document_topics_match_stm():
    table = document_topics(FIT_PATH)
    assert (table.columns, table.height) == (["document", "topic", "share"], 13_190)
    top_documents = table.sort("share").group_by("topic").last().sort("topic")
    assert (top_documents["document"] + 1).to_list() == TOP_DOCUMENTS


@pytest.mark.parametrize("path", [CONTENT_FIT_PATH, DATA / "inaugural_topicmodels.rds"])
def test_shares_are_mean_document_proportions(path):
    means = document_topics(path).group_by("topic", maintain_order=True).agg(pl.mean("share"))
    for source in (path, pickle.loads(pickle.dumps(read_model(path))), marginal_topic_model(path)):
        assert_frame_equal(topic_shares(source), means)
    assert means["share"].sum() == pytest.approx(1)


def test_theta_columns_are_matched_by_name():
    assert topic_shares(DATA / "r" / "named_theta.rds").rows() == [("work", 0.75), ("sea", 0.25)]


def test_mallet_shares_are_token_proportions():
    path = DATA / "inaugural_mallet.state.gz"
    lines = pl.read_csv(path, has_header=False, separator="\0", quote_char=None, skip_lines=3)
    topics = lines.to_series().str.split(" ").list.last().cast(int).to_numpy()
    assert topic_shares(path)["share"].to_list() == pytest.approx(np.bincount(topics) / len(topics))


def test_class_shares_are_document_proportions():
    table = load_paragraphs().with_columns(late=pl.col("year") > 1970)
    expected = table["president"].alias("topic").value_counts(normalize=True, name="share")
    for by in (None, "late"):
        assert_frame_equal(
            topic_shares(class_model(table, "president", by=by)), expected.sort("topic")
        )


@pytest.mark.parametrize(
    "source",
    [
        BETA,
        DATA / "worked_example.rds",
        DATA / "inaugural_mallet.weights.txt",
        pickle.loads((DATA / "pickles" / "classes.v2.pickle").read_bytes()),
    ],
)
def test_missing_shares_error_explains_how_to_compute_them(source):
    with pytest.raises(ValueError, match=r"topic_shares\(model, corpus\)"):
        topic_shares(source)


def test_the_command_shows_shares(capsys):
    assert main([str(FIT_PATH), "--topics", "8"]) == 0
    assert capsys.readouterr().out.startswith("Topic 8 (9%)\n")
    assert main([str(FIT_PATH), "-o", "-"]) == 0
    table = pl.read_csv(capsys.readouterr().out.encode())
    assert table["topic", "share"].unique(maintain_order=True).equals(topic_shares(FIT_PATH))


def test_rejects_topics_as_second_positional_argument():
    for topics in ([1, 3], 2, range(1, 4)):
        with pytest.raises(TypeError, match="pass topics="):
            label_topics(FIT_PATH, topics)


def test_contrast_returns_a_list_for_each_topic():
    table = contrast_terms(BETA * 7, 1, 0, vocab=ANIMALS)
    assert table.columns == ["topic", "measure", "rank", "term", "value"]
    assert list_term_values(table, topic=1, measure="contrast") == [("dog", 0.3), ("cat", 0.1)]
    assert list_term_values(table, topic=0) == [("ant", 0.3), ("bee", 0.1)]
    assert repr(show_terms(table)).startswith("Topic 1\n  contrast  dog, cat")


def compute_positive_differences(frame, other_frame):
    joined = frame.join(other_frame, on="term", how="left", maintain_order="left").fill_null(0)
    differences = joined.select("term", value=pl.col("beta") - pl.col("beta_right"))
    return differences.filter(pl.col("value") > 0).sort(
        "value", descending=True, maintain_order=True
    )


def test_contrasts_one_topic_between_two_groups():
    frame, groups = read_model(CONTENT_FIT_PATH).to_frame(), ["since 1900", "before 1900"]
    for source in (CONTENT_FIT_PATH, frame):
        table = contrast_terms(source, *groups, 7, topic=2, exclude=["world"])
        for group, other_group in (groups, groups[::-1]):
            expected = compute_positive_differences(
                frame.filter(group=group, topic=2), frame.filter(group=other_group, topic=2)
            )
            expected = expected.filter(pl.col("term") != "world").head(7)
            assert list_term_values(table, group=group, topic=2) == list_term_values(expected)


def test_distinct_contrast_between_groups_with_different_vocabularies():
    table = load_paragraphs().with_columns(late=pl.col("year") > 1970, all=1)
    model = class_model(table, "all", by="late", ngrams=3, stop_words="english")
    frame = model.to_frame().with_columns(beta=pl.col("count") / pl.sum("count").over("late"))
    early_frame = frame.filter(late=False)
    ranked_terms = compute_positive_differences(early_frame, frame.filter(late=True))[
        "term"
    ].to_list()
    stem = Stemmer.Stemmer("english").stemWord
    contrast = contrast_terms(model, False, True, 30, topic=1, distinct="english").filter(
        late=False
    )
    assert contrast["term"].to_list() == naive.select_distinct(
        ranked_terms, dict(early_frame["term", "count"].rows()), 30, stem
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: contrast_terms(FIT_PATH, 0, 1), "no topic 0; expected one of 1, 2"),
        (lambda: contrast_terms(FIT_PATH, 1, 1), "a and b must differ"),
        (lambda: contrast_terms(FIT_PATH, 1, 2, topic=1), "no groups"),
        (lambda: contrast_terms(CONTENT_FIT_PATH, 1, 2), "select one topic with topic="),
        (lambda: contrast_terms(CONTENT_FIT_PATH, "a", "b", topic=1), "no group 'a'"),
        (lambda: match_topics(FIT_PATH, TopicModel(BETA, ANIMALS)), "no term in common"),
        (lambda: match_topics(FIT_PATH, CONTENT_FIT_PATH), "marginal_topic_model"),
        (lambda: document_topics(DATA / "worked_example.rds"), "no document-topic proportions"),
        (lambda: document_topics(example_model()), "no document-topic proportions"),
    ],
)
def test_rejects_invalid_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_matching_is_independent_of_topic_ids_and_term_order():
    model, order = example_model(), np.random.default_rng(0).permutation(10)
    topic_ids = [f"was {index + 1}" for index in order]
    refit = TopicModel(np.exp(model.beta[order, ::-1]) * 50, model.vocab[::-1], topic_ids=topic_ids)
    expected = [(topic_id, f"was {topic_id}", pytest.approx(1), True) for topic_id in range(1, 11)]
    assert match_topics(FIT_PATH, refit).rows() == expected


@pytest.mark.slow
def test_matches_large_sparse_models_with_unmatched_topics():
    topic_count = 20_000
    terms = [f"t{index}" for index in range(50 * topic_count)]
    csr_arrays = np.ones(topic_count), np.arange(topic_count) * 50, np.arange(topic_count + 1)
    model = TopicModel(scipy.sparse.csr_array(csr_arrays, (topic_count, len(terms))), terms)
    table = match_topics(model, TopicModel(np.eye(2), ["t50", "t0"]))
    assert table.head(3).rows() == [(0, 1, 1, True), (1, 0, 1, True), (2, None, 0, False)]
    assert match_topics(model, model)["mutual"].all()
