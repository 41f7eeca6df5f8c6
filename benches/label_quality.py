"""Compares the held-out quality of `label_classes` with that of BERTopic's c-TF-IDF."""

from functools import partial
from statistics import geometric_mean

import numpy as np
import polars as pl
from corpora import UNSPACED_LANGUAGES
from label_evaluation import HeldOutEvaluator
from measurement import print_header, print_row
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer
from topicterms import class_model, label_classes
from topicterms._core import list_stop_words

TERM_COUNT = 10
SMALL_CLASS_SIZE = 15
SAMPLE_SEEDS = range(3)


def count_class_terms(frame, ngrams):
    """Return the classes, the terms and their matrix of counts, as BERTopic counts them."""
    language = frame["language"][0]
    if language in UNSPACED_LANGUAGES:  # CountVectorizer cannot segment these.
        model = class_model(frame, "label", language=language, ngrams=ngrams)
        rows = model.beta
        counts = csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape)
        return model.topic_ids, np.array(list(model.vocab)), counts
    class_texts = frame.group_by("label", maintain_order=True).agg(pl.col("text").str.join(" "))
    stop_words = "english"
    if language != "english":
        stop_words = list(filter(str.isalpha, list_stop_words([language])))
    vectorizer = CountVectorizer(stop_words=stop_words, ngram_range=(1, ngrams))
    counts = vectorizer.fit_transform(class_texts["text"])
    return class_texts["label"], vectorizer.get_feature_names_out(), counts


def label_with_c_tf_idf(frame, ngrams=1, is_tuned=False):
    """Return each class's terms by BERTopic's method: concatenate its texts, count and weight."""
    from bertopic.vectorizers import ClassTfidfTransformer

    labels, terms, counts = count_class_terms(frame, ngrams)
    transformer = ClassTfidfTransformer(bm25_weighting=is_tuned, reduce_frequent_words=is_tuned)
    weights = transformer.fit_transform(counts).tocsr()
    term_lists = [terms[row.indices[np.argsort(-row.data)[:TERM_COUNT]]] for row in weights]
    return {label: row.tolist() for label, row in zip(labels, term_lists, strict=True)}


def assert_c_tf_idf_matches_bertopic(frame):
    """Compare `label_with_c_tf_idf` with BERTopic itself. Terms with equal weights may differ."""
    from bertopic import BERTopic
    from bertopic.cluster import BaseCluster
    from bertopic.dimensionality import BaseDimensionalityReduction

    class_indices = frame["label"].rank("dense").to_numpy().astype(int) - 1
    model = BERTopic(
        language="multilingual",  # With "english", BERTopic would also strip punctuation.
        umap_model=BaseDimensionalityReduction(),
        hdbscan_model=BaseCluster(),
        vectorizer_model=CountVectorizer(stop_words="english"),
    ).fit(frame["text"].to_list(), np.zeros((frame.height, 2)), y=class_indices)
    terms_by_class = label_with_c_tf_idf(frame)
    topic_by_class = dict(zip(frame["label"], model.topics_, strict=True))
    matches = [
        term in terms_by_class[label]
        for label, topic in topic_by_class.items()
        for term, _ in model.get_topic(topic)
    ]
    assert np.mean(matches) > 0.9


def label_with_topicterms(frame):
    labels = label_classes(frame, "label", language=frame["language"][0], n=TERM_COUNT)
    return dict(labels["label", "terms"].rows())


C_TF_IDF_VARIANTS = {
    "words": label_with_c_tf_idf,
    "words, tuned": partial(label_with_c_tf_idf, is_tuned=True),
    "phrases": partial(label_with_c_tf_idf, ngrams=3),
    "phrases, tuned": partial(label_with_c_tf_idf, ngrams=3, is_tuned=True),
}


def sample_small_classes(frame, seed):
    """Return at most `SMALL_CLASS_SIZE` random documents of each class."""
    shuffled = frame[np.random.default_rng(seed).permutation(frame.height)]
    return shuffled.group_by("label", maintain_order=True).head(SMALL_CLASS_SIZE)


def build_trials(frame):
    """Return the full-size and the small-class trials, as (training table, evaluator) pairs."""
    halves = [frame.filter(half=half) for half in (0, 1)]
    full_trials = list(zip(halves, map(HeldOutEvaluator, reversed(halves)), strict=True))
    small_trials = [
        (sample_small_classes(half, seed), evaluator)
        for half, evaluator in full_trials
        for seed in SAMPLE_SEEDS
    ]
    return full_trials, small_trials


def evaluate_labels(compute_labels, trials):
    """Return the MAP and the dead term rate of `compute_labels`, as means over `trials`."""
    results = [(evaluator, compute_labels(frame)) for frame, evaluator in trials]
    return (
        np.mean([evaluator.compute_mean_average_precision(terms) for evaluator, terms in results]),
        np.mean([evaluator.compute_dead_term_rate(terms) for evaluator, terms in results]),
    )


def benchmark_label_quality(corpora):
    for frame in corpora.values():
        if frame["language"][0] == "english":
            assert_c_tf_idf_matches_bertopic(frame)
    trial_pairs = [build_trials(frame) for frame in corpora.values()]
    titles = ("full size", f"{SMALL_CLASS_SIZE} documents per class")
    for title, trial_lists in zip(titles, zip(*trial_pairs, strict=True), strict=True):
        print_header(
            f"Held-out quality, {title}",
            *("Corpus", "MAP", "Best c-TF-IDF", "Its MAP", "Ratio", "Dead terms", "Its dead terms"),
        )
        results = []
        for name, trials in zip(corpora, trial_lists, strict=True):
            score, dead_rate = evaluate_labels(label_with_topicterms, trials)
            (best_score, best_dead_rate), best_variant = max(
                (evaluate_labels(compute_labels, trials), variant)
                for variant, compute_labels in C_TF_IDF_VARIANTS.items()
            )
            results.append((score / best_score, dead_rate, best_dead_rate))
            print_row(
                *(name, f"{score:.3f}", best_variant, f"{best_score:.3f}"),
                *format_comparison(*results[-1]),
            )
        ratios, dead_rates, best_dead_rates = zip(*results, strict=True)
        means = geometric_mean(ratios), np.mean(dead_rates), np.mean(best_dead_rates)
        print_row("Mean (geometric for the ratio)", "", "", "", *format_comparison(*means))


def format_comparison(ratio, dead_rate, baseline_dead_rate):
    return f"{ratio:.3f}", f"{dead_rate:.1%}", f"{baseline_dead_rate:.1%}"
