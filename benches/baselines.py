"""Other implementations of the ranking, and the checks that compare results with them."""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import rankdata

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import naive

MEASURES = ["prob", "frex", "lift", "score"]


def rank_with_topica(beta, vocab, counts):
    import topica

    return topica.inspect.label_topics(beta, vocab, n=10, word_counts=counts)


def extract_topica_terms(labels):
    return [[[term for term, _ in topic[measure]] for topic in labels] for measure in MEASURES]


def compute_agreement(baseline_terms, full_ranking):
    """Return, for each measure, the fraction of `baseline_terms` that are in topicterms' top ten.

    A term that ties with the tenth also counts. `baseline_terms` is indexed by measure and then by
    topic. `full_ranking` is the result of `topic_terms` for every term.
    """
    fractions = []
    for measure, term_lists in zip(MEASURES, baseline_terms, strict=True):
        ranking = full_ranking.filter(measure=measure)
        thresholds = ranking.filter(rank=10).select("topic", threshold="value")
        baseline = pl.DataFrame({"topic": range(len(term_lists)), "term": term_lists})
        matches = baseline.explode("term").join(ranking, on=["topic", "term"], how="left")
        matches = matches.join(thresholds, on="topic")
        is_top_term = pl.col("value") >= pl.col("threshold") - 1e-9 * pl.col("threshold").abs()
        fractions.append(matches.select(is_top_term.fill_null(False).mean()).item())
    return fractions


@np.errstate(all="ignore")
def compute_frex_with_numpy(beta):
    frequency_ranks = rankdata(beta, axis=1)
    exclusivity_ranks = rankdata(np.nan_to_num(beta / beta.sum(0)), axis=1)
    return 1 / (0.5 / frequency_ranks + 0.5 / exclusivity_ranks) / beta.shape[1]


def rank_all_terms_with_numpy(beta):
    """Return the column order and the sorted values of FREX. No DataFrame is built."""
    frex = compute_frex_with_numpy(beta)
    order = np.argsort(-frex, axis=1, kind="stable")
    return order, np.take_along_axis(frex, order, axis=1)


@np.errstate(all="ignore")
def rank_with_partial_selection(beta, vocab, counts, depth=500):
    """Rank with `argpartition`, which is the fastest method in NumPy.

    FREX is correct only if its top terms are among the first `depth` of both orderings.
    """

    def select_top_columns(keys, count):
        return np.argpartition(keys, -count, axis=1)[:, -count:]

    def sort_top_ten(keys, columns):
        return np.take_along_axis(columns, np.argsort(-keys, axis=1)[:, :10], axis=1)

    def find_top_ten(keys):
        columns = select_top_columns(keys, 10)
        return sort_top_ten(np.take_along_axis(keys, columns, axis=1), columns)

    def compute_ranks(keys, candidates):
        """Return the rank of each of `candidates`, or 1 if it is below the top `depth` keys."""
        top_keys = np.sort(np.partition(keys, -depth, axis=1)[:, -depth:], axis=1)
        candidate_keys = np.take_along_axis(keys, candidates, axis=1)
        index_sums = [
            sorted_row.searchsorted(queries) + sorted_row.searchsorted(queries, "right")
            for sorted_row, queries in zip(top_keys, candidate_keys, strict=True)
        ]
        ranks = len(vocab) - depth + (np.array(index_sums) + 1) / 2
        return np.where(candidate_keys >= top_keys[:, :1], ranks, 1)

    candidates = select_top_columns(beta, depth)
    exclusivity = beta / np.maximum(beta.sum(axis=0), 1e-300)
    frequency_ranks = compute_ranks(beta, candidates)
    exclusivity_ranks = compute_ranks(exclusivity, candidates)
    frex = 1 / (0.5 / frequency_ranks + 0.5 / exclusivity_ranks)
    log_beta = np.maximum(np.log(beta), -1000)
    orders = (
        sort_top_ten(np.take_along_axis(beta, candidates, axis=1), candidates),
        sort_top_ten(frex, candidates),
        find_top_ten(beta / counts),
        find_top_ten(beta * (log_beta - log_beta.mean(axis=0))),
    )
    return [[[vocab[column] for column in row] for row in order] for order in orders]


def rank_with_polars(long_table, count_table):
    beta, count, log_beta = pl.col("beta"), pl.col("count"), pl.col("log_beta")
    frequency_rank = beta.rank().over("topic") / count_table.height
    exclusivity_rank = pl.col("exclusivity").rank().over("topic") / count_table.height
    return (
        long_table.lazy()
        .join(count_table.lazy().select("term", marginal=count / count.sum()), on="term")
        .with_columns(log_beta=beta.log(), exclusivity=beta / beta.sum().over("term"))
        .with_columns(
            prob=beta,
            frex=1 / (0.5 / frequency_rank + 0.5 / exclusivity_rank),
            lift=log_beta - pl.col("marginal").log(),
            score=beta * (log_beta - log_beta.mean().over("term")),
        )
        .group_by("topic")
        .agg(pl.col("term").top_k_by(measure, 10).alias(measure) for measure in MEASURES)
        .collect()
    )


def assert_matches_naive(ranking, model, n_terms=10, tolerance=1e-11, **options):
    """Compare the first, middle and last topics of `ranking` with a full sort of `model`.

    Raise `tolerance` if the ranked matrix was converted from `model.beta`, which rounds its values.
    """
    beta, vocab, counts = model
    topics = sorted({0, len(beta) // 2, len(beta) - 1})
    column_by_term = {term: column for column, term in enumerate(vocab)}
    for measure in ranking["measure"].unique():
        naive_rows = naive.compute_values(beta, measure, counts, rows=topics, **options)
        for topic, naive_values in zip(topics, naive_rows, strict=True):
            topic_ranking = ranking.filter(measure=measure, topic=topic)
            expected = -np.sort(-naive_values[np.isfinite(naive_values)])[:n_terms]
            columns = [column_by_term[term] for term in topic_ranking["term"]]
            for actual in (topic_ranking["value"], naive_values[columns]):
                np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)
