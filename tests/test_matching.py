"""`match_topics`: which topic it selects, in dense and sparse models."""

import tracemalloc

import hypothesis
import numpy as np
import polars as pl
import pytest
import scipy.sparse
from helpers import load_paragraphs
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from topicterms import TopicModel, class_model, match_topics
from topicterms._analysis import matching

parametrize_storage = pytest.mark.parametrize("is_sparse", [False, True], ids=["dense", "sparse"])


def build_model(weights, is_sparse=False, topic_ids=None):
    # A column of zeros keeps a sparse matrix from being stored as a dense one.
    weights = np.pad(weights, [(0, 0), (0, 1)])
    vocab = [f"term{index}" for index in range(weights.shape[1])]
    beta = scipy.sparse.csr_array(weights) if is_sparse else weights
    return TopicModel(beta, vocab, topic_ids=topic_ids)


@hypothesis.given(st.integers(0, 2**32), st.integers(1, 5), st.booleans(), st.booleans())
def test_matches_follow_the_definition(seed, a_topic_count, a_is_sparse, b_is_sparse):
    rng, models, sqrt_betas = np.random.default_rng(seed), [], []
    for topic_count, is_sparse in ((a_topic_count, a_is_sparse), (7, b_is_sparse)):
        terms = np.append(rng.permutation(29)[:19], 29)
        beta = rng.random((topic_count, 20)) * (rng.random((topic_count, 20)) < 0.4)
        beta[:, -1] = rng.random(topic_count)
        models.append(
            TopicModel(scipy.sparse.csr_array(beta) if is_sparse else beta, terms.astype(str))
        )
        sqrt_betas.append(np.zeros((topic_count, 30)))
        sqrt_betas[-1][:, terms] = np.sqrt(beta / beta.sum(axis=1, keepdims=True))
    centered = np.vstack(sqrt_betas) - np.vstack(sqrt_betas).mean(axis=0)
    centered /= np.linalg.norm(centered, axis=1, keepdims=True)
    scores = centered[:a_topic_count] @ centered[a_topic_count:].T
    expected, topics = scores.argmax(axis=1), np.arange(a_topic_count)

    table = match_topics(*models)
    assert table["match"].to_list() == expected.tolist()
    np.testing.assert_allclose(
        table["similarity"], (sqrt_betas[0] @ sqrt_betas[1].T)[topics, expected]
    )
    assert table["mutual"].to_list() == (scores.argmax(axis=0)[expected] == topics).tolist()
    reverse_matches = match_topics(*models[::-1])["match"].to_numpy()
    assert table["mutual"].to_list() == (reverse_matches[expected] == topics).tolist()


def test_split_halves_of_unequal_classes_match():
    table = load_paragraphs().with_columns(half=pl.int_range(pl.len()).over("president") % 2)
    a, b = (class_model(table.filter(half=half), "president") for half in (0, 1))
    matches = match_topics(a, b)
    assert matches["match"].to_list() == matches["topic"].to_list()
    assert matches["mutual"].all()


@parametrize_storage
@pytest.mark.parametrize("topic_count", [1, 2, 3, 12])
@pytest.mark.parametrize("noise", [0, 1e-12, 1e-8, 1e-4, 1e-3, 0.1])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_model_matches_itself(is_sparse, topic_count, noise, dtype):
    rng = np.random.default_rng(0)
    weights = rng.random(500) * (1 + noise * rng.random((topic_count, 500)))
    weights[2::3] = rng.random(500)
    model = build_model((weights / weights.sum(axis=1, keepdims=True)).astype(dtype), is_sparse)
    expected = [(topic_id, topic_id, pytest.approx(1), True) for topic_id in range(topic_count)]
    assert match_topics(model, model).rows() == expected


@parametrize_storage
def test_single_topic_matches_its_noisy_copy(is_sparse):
    rng = np.random.default_rng(0)
    weights = rng.random((6, 200)) ** 4
    for index, row in enumerate(weights * rng.uniform(0.5, 1.5, weights.shape)):
        table = match_topics(build_model([row], is_sparse), build_model(weights, is_sparse))
        assert table["match", "mutual"].rows() == [(index, True)]


@parametrize_storage
def test_a_candidate_without_a_shared_term_is_never_selected(is_sparse):
    # After centering, topic 0 of `a` is closer to topic 0 of `b`, but shares no term with it.
    a = build_model([[1, 0, 0, 0], *[[0, 0, 1, 0]] * 4, [0, 0, 0, 1]], is_sparse)
    b = build_model([[0, 1, 0, 0], [1, 0, 9999, 0]], is_sparse)
    table = match_topics(a, b)
    assert table.row(0) == (0, 1, pytest.approx(0.01), False)
    assert table.row(-1) == (5, None, 0, False)


@pytest.mark.parametrize("block_size", [3, 1024])
def test_dense_and_sparse_models_break_ties_identically(monkeypatch, block_size):
    monkeypatch.setattr(matching, "_BLOCK_SIZE", block_size)
    rng = np.random.default_rng(0)
    a = rng.random((10, 300)) ** 4
    b = np.tile(np.vstack([a[:2], rng.random((5, 300)) ** 4]), (3, 1))
    dense_matches, sparse_matches = (
        match_topics(build_model(a, is_sparse), build_model(b, is_sparse, range(100, 121)))
        for is_sparse in (False, True)
    )
    assert_frame_equal(dense_matches, sparse_matches)
    assert dense_matches["match"].max() < 107


@pytest.mark.slow
def test_dense_models_do_not_allocate_every_pair():
    topic_count = 4000
    model = build_model(np.random.default_rng(0).random((topic_count, 8)))
    tracemalloc.start()
    try:
        table = match_topics(model, model)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert table["match"].to_list() == list(range(topic_count))
    assert peak_bytes < 8 * topic_count**2 / 4
