"""Property tests that compare the public functions with the reference implementations."""

import hypothesis
import naive
import numpy as np
import polars as pl
import pytest
import scipy.sparse
from hypothesis import strategies as st
from naive import MEASURES
from topicterms import _core, exclusivity, topic_terms

pytestmark = pytest.mark.filterwarnings("ignore:.*only one topic")

# Each function maps a matrix of uniform samples in (0, 1] to weights.
WEIGHT_DISTRIBUTIONS = {
    "ties": lambda samples: np.floor(0.1 / samples) + 0.01,
    "zeros": lambda samples: np.where(samples < 0.2, samples**9, 0),
    "subnormals": lambda samples: np.exp(-750 * samples),
    "uniform": np.ones_like,
    "opposed": lambda samples: (
        np.arange(1.0, samples.shape[1] + 1) ** (1 + 2 * np.eye(len(samples), 1))
        * (1 + samples / 99)
    ),
}


@st.composite
def generate_models(draw, term_counts):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    topic_count, term_count = draw(st.integers(1, 7)), draw(term_counts)
    weights = WEIGHT_DISTRIBUTIONS[draw(st.sampled_from(list(WEIGHT_DISTRIBUTIONS)))](
        1 - rng.random((topic_count, term_count))
    )
    weights[weights.sum(axis=1) < 1e-9, rng.integers(term_count)] = 1
    counts = np.floor(0.9 / (1 - rng.random(term_count))) + (np.arange(term_count) == 0)
    return (
        weights / weights.sum(axis=1, keepdims=True),
        [f"t{index}" for index in range(term_count)],
        counts,
    )


TERM_COUNTS = st.integers(1, 70) | st.integers(505, 520) | st.integers(2000, 6000)
RANK_OPTIONS = st.fixed_dictionaries(
    {
        "frexw": st.sampled_from([0, 0.3, 0.5, 1]),
        "shrink": st.booleans(),
        "relevance_weight": st.sampled_from([0, 0.6, 1]),
    }
)


@pytest.mark.slow
@hypothesis.settings(max_examples=150)
@hypothesis.given(generate_models(TERM_COUNTS), st.sampled_from([1, 3, 10, 40, None]), RANK_OPTIONS)
def test_ranking_matches_a_full_sort(model, n_terms, options):
    beta, vocab, counts = model
    table = topic_terms(beta, MEASURES, n_terms, counts=counts, vocab=vocab, **options)
    naive.assert_matches(table, MEASURES, beta, vocab, n_terms, counts=counts, **options)


@pytest.mark.slow
@hypothesis.given(generate_models(TERM_COUNTS), st.sampled_from([1, 10, 150, None]))
def test_exclusivity_matches_a_full_sort(model, n_terms):
    beta = model[0]
    top_indices = np.argsort(-beta, axis=1, kind="stable")[:, :n_terms]
    frex = np.take_along_axis(naive.compute_values(beta, "frex", frexw=0.3), top_indices, axis=1)
    np.testing.assert_allclose(exclusivity(beta, n_terms)["exclusivity"], np.nansum(frex, axis=1))


@pytest.mark.slow
@hypothesis.settings(max_examples=25)
@hypothesis.given(
    generate_models(st.integers(50_000, 51_000)), st.sampled_from([1, 1e3]), RANK_OPTIONS
)
def test_results_are_bit_identical_across_storage_and_threads(model, scale, options):
    beta, vocab, counts = model
    beta_float32 = (beta * scale).astype(np.float32)
    beta_float64 = beta_float32.astype(np.float64)

    def rank_matrix(matrix, threads=None):
        return topic_terms(matrix, MEASURES, counts=counts, vocab=vocab, threads=threads, **options)

    expected = rank_matrix(beta_float64, threads=1)
    for matrix in (beta_float32, beta_float64):
        for convert_storage in (np.array, np.asfortranarray, scipy.sparse.csr_array):
            assert rank_matrix(convert_storage(matrix)).equals(expected)


def test_results_are_bit_identical_across_instruction_sets(monkeypatch):
    rng = np.random.default_rng(0)
    beta, vocab = rng.random((9, 7001)) ** 30, [f"t{index}" for index in range(7001)]
    log_beta, counts = np.log(naive.normalize_rows(beta)), rng.integers(1, 99, 7001)

    def rank_both_scales():
        return [
            topic_terms(matrix, MEASURES, counts=counts, vocab=vocab, shrink=True)
            for matrix in (beta, log_beta)
        ]

    expected = rank_both_scales()
    monkeypatch.setenv("TOPICTERMS_SIMD", "unknown")
    with pytest.raises(ValueError, match="use one of") as exc_info:
        rank_both_scales()
    for instruction_set in str(exc_info.value).partition("use one of ")[2].split(", "):
        monkeypatch.setenv("TOPICTERMS_SIMD", instruction_set)
        assert _core.get_instruction_set() == instruction_set
        assert all(
            table.equals(expected_table)
            for table, expected_table in zip(rank_both_scales(), expected, strict=True)
        )


@pytest.mark.slow
@hypothesis.given(
    generate_models(TERM_COUNTS), st.sampled_from([1, 10]), st.sampled_from([0, 3, 900])
)
def test_exclude_does_not_change_the_remaining_values(model, n_terms, excluded_rank_limit):
    beta, vocab, counts = model
    full_ranking = topic_terms(beta, MEASURES, None, counts=counts, vocab=vocab)
    exclude = {*full_ranking.filter(pl.col("rank") <= excluded_rank_limit)["term"], "not a term"}
    remaining = full_ranking.filter(~pl.col("term").is_in(list(exclude)))
    expected = remaining.filter(pl.int_range(pl.len()).over("measure", "topic") < n_terms)
    table = topic_terms(beta, MEASURES, n_terms, counts=counts, vocab=vocab, exclude=exclude)
    assert table.drop("rank").equals(expected.drop("rank"))
