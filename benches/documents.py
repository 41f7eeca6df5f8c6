"""Benchmarks the functions that read a corpus: `coherence`, `class_model` and `term_counts`."""

from collections import Counter
from functools import partial
from importlib.util import find_spec
from itertools import chain

import numpy as np
import polars as pl
import scipy.sparse
import scipy.stats
import topicterms as tt
from measurement import (
    format_ratio,
    format_size,
    format_time,
    measure_min_times,
    measure_peak_memory,
    print_comparison,
    print_header,
    print_row,
)


def count_pairs_with_scipy(dtm, top_columns):
    """Return the co-occurrence counts for each row of `top_columns`. No score is computed."""
    unique_columns, indices = np.unique(top_columns, return_inverse=True)
    occurrences = (dtm[:, unique_columns] > 0).astype(np.int32)
    pair_counts = (occurrences.T @ occurrences).toarray()
    return [pair_counts[np.ix_(row, row)] for row in indices.reshape(top_columns.shape)]


def make_gensim_call(dtm, vocab, term_lists):
    from gensim.corpora import Dictionary
    from gensim.models import CoherenceModel

    bags = [list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in dtm]
    dictionary = Dictionary.from_corpus(bags, dict(enumerate(vocab)))
    options = {"corpus": bags, "dictionary": dictionary, "coherence": "u_mass", "topn": 10}
    return lambda: CoherenceModel(topics=term_lists, **options).get_coherence_per_topic()


def compute_umass_with_topica(term_lists, token_lists):
    import topica

    return topica.coherence(term_lists, token_lists, coherence_type="u_mass")


def sum_by_class(dtm, classes):
    indicator_matrix = scipy.sparse.csr_array(
        (np.ones(len(classes), np.int64), (classes, np.arange(len(classes))))
    )
    return indicator_matrix @ dtm


def rank_by_log_odds(corpus, classes, vocab=None):
    return tt.topic_terms(tt.class_model(corpus, classes, vocab), "log_odds")


def count_tokens_with_polars(frame, *keys):
    return frame.explode("tokens").group_by(*keys, "tokens").len()


def iter_corpus_cases(model, dtm):
    """Yield the cases of `print_comparison`, after checking coherence against the baselines."""
    beta, vocab, _ = model
    terms = np.array(vocab, object)
    spans = list(map(slice, dtm.indptr[:-1], dtm.indptr[1:]))
    token_lists = [terms[dtm.indices[span]].repeat(dtm.data[span]).tolist() for span in spans]
    top_columns = np.argsort(-beta, axis=1, kind="stable")[:, :10]
    term_lists = terms[top_columns].tolist()
    matrix_call = partial(tt.coherence, beta, dtm, vocab=vocab)
    scipy_call = partial(count_pairs_with_scipy, dtm, top_columns)
    topica_call = partial(compute_umass_with_topica, term_lists, token_lists)

    umass = matrix_call()["umass"]
    pair_counts = scipy_call()[0]
    rows, columns = np.triu_indices(10, 1)
    ratios = (pair_counts[rows, columns] + 0.01) / (pair_counts.diagonal()[rows] + 0.01)
    assert abs(umass[0] - np.log(ratios).sum()) < 1e-9
    # gensim and topica use different smoothing and take a mean, so only the ranks are comparable.
    assert scipy.stats.spearmanr(topica_call(), umass).statistic > 0.9

    yield "`coherence`, CSR", matrix_call, "SciPy, pair counts only", scipy_call
    if find_spec("gensim"):
        gensim_call = make_gensim_call(dtm, vocab, term_lists)
        assert scipy.stats.spearmanr(gensim_call(), umass).statistic > 0.9
        yield "the same", matrix_call, "gensim's `u_mass`", gensim_call
    token_call = partial(tt.coherence, beta, token_lists, vocab=vocab)
    yield "`coherence`, token lists", token_call, "topica", topica_call

    token_column = pl.Series("tokens", token_lists)
    for class_count in (20, 500):
        classes = np.random.default_rng(0).integers(class_count, size=len(token_lists))
        frame = token_column.to_frame().with_columns(label=classes)
        yield (
            f"`class_model` and `log_odds`, {class_count} classes, CSR",
            partial(rank_by_log_odds, dtm, classes, vocab),
            "SciPy, sum only",
            partial(sum_by_class, dtm, classes),
        )
        yield (
            "the same, a polars column",
            partial(rank_by_log_odds, token_column, classes),
            "`explode`, `group_by`",
            partial(count_tokens_with_polars, frame, "label"),
        )
    yield (
        "`term_counts`, a polars column",
        partial(tt.term_counts, token_column),
        "`explode`, `group_by`",
        partial(count_tokens_with_polars, frame),
    )
    yield (
        "`term_counts`, token lists",
        partial(tt.term_counts, token_lists),
        "`Counter`",
        lambda: Counter(chain.from_iterable(token_lists)),
    )
    yield (
        "`term_counts`, CSR",
        partial(tt.term_counts, dtm, vocab),
        "SciPy, sum only",
        partial(dtm.sum, axis=0),
    )


def benchmark_documents(models, dtm):
    name, model = next(iter(models.items()))
    print_comparison(
        f"Corpus functions ({name}; {dtm.shape[0]:,} documents, {dtm.sum():,} tokens)",
        iter_corpus_cases(model, dtm),
    )

    print_header(
        "Ten times the documents", "Call", "Time", "Relative to the original", "Extra memory"
    )
    large_dtm = scipy.sparse.vstack([dtm] * 10, "csr")
    call_factories = {
        "`coherence`": lambda dtm: partial(tt.coherence, model.beta, dtm, vocab=model.vocab),
        "`class_model` and `log_odds`, 20 classes": lambda dtm: partial(
            rank_by_log_odds, dtm, np.arange(dtm.shape[0]) % 20, model.vocab
        ),
    }
    for title, make_call in call_factories.items():
        call = make_call(large_dtm)
        time, original_time = measure_min_times(call, make_call(dtm))
        print_row(
            title,
            format_time(time),
            format_ratio(time / original_time),
            format_size(measure_peak_memory(call)),
        )
