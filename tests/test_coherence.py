"""Coherence from document co-occurrence counts: UMass and NPMI."""

import hypothesis
import naive
import numpy as np
import polars as pl
import pytest
import scipy.sparse
from helpers import ANIMALS, BETA, DATA, load_expected
from hypothesis import strategies as st
from topicterms import TopicModel, coherence, example_model, label_topics, read_model

CORPUS = DATA / "inaugural_stm_data.rds"
DOCUMENTS = [["a", "b"], ["a", "a", "b", "c"], ["a", "d"], ["c", "d", "d", "d"]]


def test_worked_example():
    table = coherence([[0.4, 0.3, 0.2, 0.1]], DOCUMENTS, 3, vocab=list("abcd"))
    assert table.schema == {"topic": pl.Int64, "umass": pl.Float64, "npmi": pl.Float64}
    assert table.row(0) == pytest.approx((0, -2.1839795, 0.0408521), abs=1e-7)


def test_umass_matches_stm_semantic_coherence():
    stm_scores = load_expected("inaugural_stm")["semanticCoherence"]
    for topics in (None, [9, 3]):
        table = coherence(DATA / "inaugural_stm.rds", CORPUS, pair_order="stm", topics=topics)
        expected = [stm_scores[topic - 1] for topic in sorted(topics or range(1, 11))]
        assert table["umass"].to_list() == pytest.approx(expected, abs=1e-9, rel=0)


def test_default_pair_order_is_independent_of_topic_order():
    model = example_model()
    reversed_model = TopicModel(model.beta[::-1], model.vocab, topic_ids=model.topic_ids[::-1])
    assert coherence(reversed_model, CORPUS).reverse().equals(coherence(model, CORPUS))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*occur in no document")
@hypothesis.given(
    st.integers(0, 2**32),
    st.sampled_from([1, 63, 65, 512, 1300]),
    st.integers(1, 12),
    st.sampled_from(naive.MEASURES),
    st.sampled_from([np.int8, np.int64, np.float32, bool]),
)
def test_matches_the_definitions(seed, document_count, n_terms, measure, dtype):
    rng, vocab = np.random.default_rng(seed), [f"t{index}" for index in range(120)]
    dtm = rng.poisson(rng.random(120) ** 3, (document_count, 120)).astype(dtype)
    dtm[0, 0] = 1
    beta = rng.random((4, 120)) * (rng.random((4, 120)) < [[1], [0.5], [0.03], [0]]) + np.eye(
        4, 120
    )
    sparse_dtm = scipy.sparse.csr_array(np.ones_like(dtm))
    sparse_dtm.data[:] = dtm.ravel()  # The zeros are stored explicitly.
    term_lists = label_topics(beta, vocab, dtm, n_terms, measure=measure)[measure].to_list()
    table = coherence(beta, sparse_dtm, n_terms, measure=measure, vocab=vocab)
    for row, terms in zip(table.rows(), term_lists, strict=True):
        assert row[1:] == pytest.approx(
            naive.compute_coherence(dtm[:, list(map(vocab.index, terms))])
        )
    tokens = [np.repeat(vocab, row.astype(int)).tolist() for row in dtm]
    for corpus in (dtm, iter(tokens), pl.Series(tokens, dtype=pl.List(pl.String))):
        assert coherence(beta, corpus, n_terms, measure=measure, counts=dtm, vocab=vocab).equals(
            table
        )


def test_pair_in_every_document_has_npmi_of_one():
    assert coherence(BETA, [ANIMALS] * 3, 2, vocab=ANIMALS).row(0) == (0, 0, 1)


def test_topics_that_cannot_be_scored_get_nulls():
    beta = np.vstack([BETA, [1, 0, 0, 0]])
    with pytest.warns(
        UserWarning, match=r"1 of the 4 top terms occur in no document \('dog'\)"
    ) as warning_records:
        table = coherence(beta, [["ant", "bee"], ["cat"]], 2, vocab=ANIMALS)
    assert len(warning_records) == 1
    assert table.select(pl.col("umass", "npmi").is_null()).rows() == [
        (False,) * 2,
        (True,) * 2,
        (True,) * 2,
    ]


@pytest.mark.parametrize("pair_order", ["rank", "stm"])
def test_each_group_is_scored_against_the_full_corpus(pair_order):
    model = read_model(DATA / "inaugural_stm_content.rds")
    options = {"pair_order": pair_order, "topics": [2, 5], "exclude": ["will"]}
    table = coherence(model, CORPUS, by="group", **options)
    for group_key, group_model in zip(model.keys, model.models, strict=True):
        assert (
            table.filter(group=group_key)
            .drop("group")
            .equals(coherence(group_model, CORPUS, **options))
        )


@pytest.mark.parametrize(
    ("corpus", "options", "message"),
    [
        ([["elk"]], {}, "no term in common"),
        ({"ant": 3}, {}, "only term counts; expected documents"),
        (
            scipy.sparse.csr_matrix(np.ones((3, 4))).sum(axis=0),
            {},
            r"shape \(4,\); expected documents",
        ),
        (pl.Series(ANIMALS), {}, "contains raw texts"),
        ([ANIMALS], {"pair_order": "gensim"}, 'must be "rank" or "stm"'),
        ([ANIMALS], {"measure": ["prob", "frex"]}, "must be one name"),
    ],
)
def test_rejects_invalid_arguments(corpus, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        coherence(BETA, corpus, vocab=ANIMALS, **options)


def test_rejects_too_many_pairs_before_reading_the_corpus():
    vocab = list(map(str, range(20_000)))
    with pytest.raises(ValueError, match="limit of 50,000,000 pairs"):
        coherence(np.ones((1, 20_000)), "no such file", 20_000, vocab=vocab)


@pytest.mark.parametrize("row_count", [0, 1])
def test_a_long_corpus_without_terms_is_rejected(row_count):
    schema = {"document": pl.Int64, "term": pl.String, "n": pl.Int64}
    corpus = pl.DataFrame([(1, None, 2)] * row_count, schema, orient="row")
    with pytest.raises(ValueError, match="corpus is a table with no non-null terms"):
        coherence([["war", "peace"]], corpus)
