"""Generates synthetic models with the statistics of real fits.

Samples from a Dirichlet distribution would be unrealistically easy for any top-n method. These
models imitate 100-topic fits of 20 Newsgroups: the counts are Zipfian, and each term is in a small
number of topics. In a Gibbs row 97% of the values are equal, in a variational row 94% are equal
within rounding error, and in an NMF row 86% are zero.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
import scipy.sparse

FIT_METHODS = ("gibbs", "variational", "nmf")


class Model(NamedTuple):
    beta: np.ndarray
    vocab: list[str]
    counts: np.ndarray


def generate_vocabulary(term_count, rng):
    """Return `term_count` distinct terms of 3 to 13 characters."""
    letters = rng.integers(97, 123, (term_count, 13), dtype=np.uint8).tobytes().decode()
    lengths = rng.integers(1, 8, term_count).tolist()
    return [
        f"{letters[13 * index : 13 * index + length]}_{index:x}"
        for index, length in enumerate(lengths)
    ]


def generate_model(fit_method, topic_count, term_count, seed=0):
    rng = np.random.default_rng(seed)
    ranks = rng.permutation(term_count) + 1
    zipf_counts = 1.7 * (term_count / (ranks + term_count / 4000)) ** 1.12
    counts = np.maximum(2, zipf_counts).astype(np.int64)

    # A frequent term is assigned to more topics. Its concentration parameter determines whether
    # its tokens are divided evenly among them, or one topic dominates.
    base_rate = {"gibbs": 0.8, "variational": 1.2, "nmf": 4.6}[fit_method]
    rates = base_rate * (topic_count / 100) ** 0.3 * counts**0.6
    topics_per_term = 1 + rng.poisson(rates * rng.lognormal(-0.2, 0.6, term_count))
    term_indices = np.repeat(np.arange(term_count), np.minimum(topics_per_term, 2 * topic_count))
    concentrations = rng.lognormal(-2.2 if fit_method == "nmf" else -1.2, 1.1, term_count)
    proportions = rng.gamma(concentrations[term_indices]) + 1e-9
    proportions /= np.bincount(term_indices, proportions)[term_indices]
    topic_sizes = rng.lognormal(0, 0.35, topic_count)
    topic_indices = rng.choice(topic_count, len(term_indices), p=topic_sizes / topic_sizes.sum())
    token_counts = counts[term_indices] * proportions

    beta = np.zeros((topic_count, term_count))
    if fit_method == "gibbs":
        token_counts = np.floor(token_counts + rng.random(len(token_counts)))
    elif fit_method == "nmf":
        token_counts = token_counts * rng.lognormal(0, 0.5, len(token_counts))
    np.add.at(beta, (topic_indices, term_indices), token_counts)
    if fit_method != "nmf":
        counts = np.maximum(2, beta.sum(axis=0).round()).astype(np.int64)
        beta += 0.01
    beta /= beta.sum(axis=1, keepdims=True)
    return Model(beta, generate_vocabulary(term_count, rng), counts)


def generate_adversarial_matrices(topic_count, term_count):
    """Return matrices, by name, for which no prefilter threshold is sufficient for FREX."""
    ascending = np.arange(1.0, term_count + 1)
    noise = np.random.default_rng(0).random((topic_count, term_count))
    weights = {
        "all ties": np.ones((topic_count, term_count)),
        "sorted rows": ascending ** np.linspace(1, 2, topic_count)[:, None],
        # The first topic dominates each frequent term, so only rare terms are exclusive to others.
        "frequency and exclusivity anticorrelated": np.vstack(
            [ascending**40, ascending * (1 + noise[1:] / 1e3)]
        ),
    }
    return {name: beta / beta.sum(axis=1, keepdims=True) for name, beta in weights.items()}


def build_long_table(model):
    topic_count, term_count = model.beta.shape
    terms = pl.Series(model.vocab).gather(np.repeat(np.arange(term_count), topic_count))
    topics = np.tile(np.arange(topic_count), term_count)
    return pl.DataFrame({"topic": topics, "term": terms, "beta": model.beta.ravel("F")})


def generate_corpus(model, document_count=10_000, document_length=100):
    """Return token lists sampled from `model.counts`, and their document-term matrix."""
    term_count = len(model.vocab)
    term_ids = np.random.default_rng(0).choice(
        term_count, (document_count, document_length), p=model.counts / model.counts.sum()
    )
    row_indices = np.repeat(np.arange(document_count), document_length)
    entries = np.ones(term_ids.size), (row_indices, term_ids.ravel())
    dtm = scipy.sparse.csr_matrix(entries, (document_count, term_count), dtype=np.int64)
    token_lists = [[model.vocab[term_id] for term_id in row] for row in term_ids.tolist()]
    return token_lists, dtm


def load_dtm(path):
    """Return the matrix and terms of a `.npz` file with `data`, `indices`, `indptr` and `vocab`."""
    with np.load(path) as arrays:
        csr_arrays = arrays["data"], arrays["indices"], arrays["indptr"]
        return scipy.sparse.csr_matrix(csr_arrays), arrays["vocab"]
