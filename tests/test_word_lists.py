"""Sliding-window coherence, and the coherence of term lists without a model."""

import hypothesis
import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import load_paragraphs
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from topicterms import class_model, coherence, label_classes, label_topics, read_model, topic_terms

SPEECHES = load_paragraphs().with_columns(
    tokens=pl.col("text").str.to_lowercase().str.extract_all(r"\w+")
)
TOKENS = SPEECHES["tokens"].to_list()
MODEL = class_model(TOKENS, SPEECHES["president"], stop_words="english")
TERM_LISTS = label_topics(MODEL, n=10, measure="prob")["prob"].to_list()
WINDOW_METRICS, ALL_METRICS = ["c_npmi", "c_v"], ["c_v", "umass", "c_npmi", "npmi"]


def fit_nmf_pipeline(**vectorizer_options):
    # Importing scikit-learn takes about a second, so it is deferred until after test collection.
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline

    pipeline = make_pipeline(CountVectorizer(**vectorizer_options), NMF(3, max_iter=999))
    return pipeline.fit(SPEECHES["text"])


def test_worked_example():
    documents = [text.split() for text in ("a b x c a", "a b", "c x x b")]
    table = coherence([list("abc")], documents, metrics=WINDOW_METRICS, window=3)
    assert table.columns == ["topic", *WINDOW_METRICS]
    assert table.row(0) == pytest.approx((0, -0.2043824, 0.3389965), abs=1e-7)


@pytest.mark.filterwarnings("ignore:.*occur in no document")
@hypothesis.given(st.integers(0, 2**32), st.integers(2, 30), st.integers(1, 12))
def test_windows_match_the_definition(seed, window, list_length):
    rng = np.random.default_rng(seed)
    documents = [rng.choice(list("abcdefghijklmnop"), rng.integers(40)).tolist() for _ in range(9)]
    documents.append(["a", "z"])
    term_lists = [
        rng.permutation(list("abcdefghijkl"))[:list_length].tolist() for _ in range(4)
    ] + [["a", "q"]]
    table = coherence(term_lists, iter(documents), 12, metrics=WINDOW_METRICS, window=window)
    for row, words in zip(table.rows(), term_lists, strict=True):
        assert row[1:] == pytest.approx(
            naive.compute_window_coherence(words, documents, window), abs=1e-6
        )


@pytest.mark.parametrize("window", [2, 63, 64, 65, 130, 700, 5000])
def test_windows_that_span_blocks_and_jobs_match_the_definition(window):
    rng = np.random.default_rng(window)
    words = [f"w{index}" for index in range(300)]
    weights = 1 / np.arange(1, 301) ** 1.5
    lengths = [3000, 0, 511, 1, 513, 1500, *rng.integers(200, size=12)]
    documents = [rng.choice(words, size, p=weights / weights.sum()).tolist() for size in lengths]
    term_lists = [words[:5], words[2:30:4], words[20:25]]
    expected = [naive.compute_window_coherence(terms, documents, window) for terms in term_lists]
    for corpus in (documents, pl.Series(documents, dtype=pl.List(pl.String))):
        table = coherence(term_lists, corpus, metrics=WINDOW_METRICS, window=window)
        np.testing.assert_allclose(table.drop("topic").rows(), expected, atol=1e-6)


@pytest.mark.parametrize("threads", [1, 2])
def test_null_tokens_and_null_documents_of_a_large_column_are_skipped(threads):
    documents = [[None, *tokens[:3], None, *tokens[3:]] for tokens in TOKENS * 3]
    column = pl.concat([pl.Series([*documents[:900], None]), pl.Series(documents[900:])])
    options = {"metrics": ALL_METRICS, "threads": threads}
    expected = coherence(TERM_LISTS, [*TOKENS * 3, []], **options)
    assert_frame_equal(coherence(TERM_LISTS, column, **options), expected)


@pytest.mark.parametrize("convert", [list, pl.Series])
def test_corpus_with_only_unlisted_terms_of_the_model_has_null_scores(convert):
    model = class_model([["a", "a", "b", "b", "rare"], ["c", "c", "d", "d"]], [0, 1])
    with pytest.warns(UserWarning, match="occur in no document"):
        table = coherence(model, convert([["x", "y", "z", "rare"]]), 2, measure="prob")
    assert table["umass"].to_list() == [None, None]


@pytest.mark.parametrize("metric", WINDOW_METRICS)
def test_window_metrics_match_topica(metric):
    import topica

    expected = topica.evaluate.coherence(TERM_LISTS, TOKENS, coherence_type=metric)
    for corpus in (TOKENS, SPEECHES["tokens"]):
        np.testing.assert_allclose(
            coherence(TERM_LISTS, corpus, metrics=metric)[metric], expected, atol=1e-9
        )


def test_window_metrics_match_gensim_without_repeated_tokens():
    gensim = pytest.importorskip("gensim")
    texts = [list(dict.fromkeys(tokens)) for tokens in TOKENS]
    table = coherence(TERM_LISTS, texts, metrics=ALL_METRICS)
    dictionary = gensim.corpora.Dictionary(texts)
    options = {"topics": TERM_LISTS, "texts": texts, "dictionary": dictionary, "processes": 1}
    for metric in WINDOW_METRICS:
        gensim_model = gensim.models.CoherenceModel(coherence=metric, **options)
        expected = gensim_model.get_coherence_per_topic()
        np.testing.assert_allclose(table[metric], expected, atol=1e-6)


def test_corpus_repeated_over_many_batches_has_the_same_scores():
    expected = coherence(TERM_LISTS, TOKENS, metrics=["c_v", "npmi"])
    repeated_series = pl.concat([SPEECHES["tokens"]] * 130)
    for corpus in (repeated_series, (tokens for _ in range(130) for tokens in TOKENS)):
        assert_frame_equal(coherence(TERM_LISTS, corpus, metrics=["c_v", "npmi"]), expected)


TOPIC_IDS = list(MODEL.topic_ids)
LIST_VARIANTS = {
    "lists": [[*words, "", ""] for words in TERM_LISTS],
    "padded and long": [["", *words, words[0], "war"] for words in TERM_LISTS],
    "array": np.array(TERM_LISTS),
    "polars": pl.Series(TERM_LISTS),
    "pandas": pd.Series(TERM_LISTS, TOPIC_IDS),
    "mapping": dict(zip(TOPIC_IDS, TERM_LISTS, strict=True)),
    "weights": {
        topic_id: [(word, 0.1) for word in words] for topic_id, words in enumerate(TERM_LISTS)
    },
    "gensim's pairs": [
        (topic_id, [(word, 0.1) for word in words]) for topic_id, words in enumerate(TERM_LISTS)
    ],
    "long result": topic_terms(MODEL, n_terms=15).sort("topic", "term"),
    "labels": label_topics(MODEL, n=15, measure="prob"),
}


@pytest.mark.parametrize("variant", LIST_VARIANTS)
@pytest.mark.parametrize("pair_order", ["rank", "stm"])
def test_accepts_every_input_type_of_term_lists(variant, pair_order):
    expected = coherence(MODEL, TOKENS, metrics=ALL_METRICS, pair_order=pair_order)
    table = coherence(LIST_VARIANTS[variant], TOKENS, metrics=ALL_METRICS, pair_order=pair_order)
    assert table.drop("topic").equals(expected.drop("topic"))
    assert table["topic"].to_list() in (TOPIC_IDS, list(range(len(TOPIC_IDS))))


def test_result_table_keeps_key_columns_and_accepts_selection_options():
    labels = label_classes(
        SPEECHES.with_columns(late=pl.col("year") > 1970), "year", "tokens", by="late"
    )
    assert coherence(labels, TOKENS).columns == ["late", "year", "documents", "umass", "npmi"]
    assert coherence(labels, TOKENS, topics=1949)["year"].to_list() == [1949]
    options = {"n_terms": 4, "topics": ["Bush"], "exclude": ["us", "america"]}
    assert coherence(LIST_VARIANTS["labels"], TOKENS, **options).equals(
        coherence(MODEL, TOKENS, **options)
    )


def test_pipeline_tokenizes_texts_and_keeps_repeated_tokens():
    pipeline = fit_nmf_pipeline(stop_words="english", binary=True)
    vectorizer = pipeline[0]
    tokens = list(map(vectorizer.build_analyzer(), SPEECHES["text"]))
    term_lists = label_topics(pipeline, None, SPEECHES["text"], 10, measure="relevance")
    expected = coherence(term_lists, tokens, metrics=ALL_METRICS)
    assert coherence(
        pipeline, iter(SPEECHES["text"]), metrics=ALL_METRICS, measure="relevance"
    ).equals(expected)
    assert coherence(term_lists, SPEECHES["text"], metrics=ALL_METRICS, vocab=pipeline).equals(
        expected
    )
    matrix_scores = coherence(term_lists, vectorizer.transform(SPEECHES["text"]), vocab=vectorizer)
    assert matrix_scores.equals(expected["topic", "umass", "npmi"])


def test_absent_terms_produce_nulls_and_one_warning():
    with pytest.warns(UserWarning, match=r"1 of the 3 top terms occur in no document \('zebra'\)"):
        table = coherence([["war", "peace"], ["war", "zebra"], ["war"], []], TOKENS, metrics="c_v")
    assert table["c_v"].is_null().to_list() == [False, True, True, True]


def test_window_metrics_reject_an_ngram_vectorizer():
    from sklearn.feature_extraction.text import CountVectorizer

    vectorizer = CountVectorizer(ngram_range=(1, 2)).fit(["war and peace"])
    with pytest.raises((ValueError, TypeError), match="produces n-grams"):
        coherence(TERM_LISTS, ["war and peace"], metrics="c_v", vocab=vectorizer)


@pytest.mark.parametrize(
    ("term_lists", "corpus", "options", "message"),
    [
        *(
            (TERM_LISTS, TOKENS, {name: value}, f"^{name}= requires a model")
            for name, value in {
                "measure": "frex",
                "frexw": 0.2,
                "counts": [1],
                "shrink": True,
                "min_count": 2,
                "by": "a",
                "distinct": True,
            }.items()
        ),
        (
            TERM_LISTS,
            np.eye(2),
            {"metrics": "c_v", "vocab": ["war", "us"]},
            "in order, but corpus contains only counts",
        ),
        (
            TERM_LISTS,
            [[(0, 1)]],
            {"metrics": "c_npmi", "vocab": ["us"]},
            "in order, but corpus contains only counts",
        ),
        (TERM_LISTS, ["war and peace"], {}, "contains raw texts"),
        (TERM_LISTS, [["zebra"]], {}, "no term in common"),
        (TERM_LISTS, TOKENS, {"metrics": "u_mass"}, "choose from umass, npmi, c_npmi, c_v"),
        (TERM_LISTS, TOKENS, {"window": 5}, "needs c_npmi or c_v"),
        (TERM_LISTS, TOKENS, {"topics": 99}, r"topics contains unknown ids \(99\)"),
        (TERM_LISTS[0], TOKENS, {}, "one flat list"),
        (
            ["war, peace", "tax, law"],
            TOKENS,
            {},
            "'war, peace' are separated by commas or semicolons; expected only spaces",
        ),
        (pl.Series(TERM_LISTS[0]), TOKENS, {}, "one flat list"),
        ([["war", 3]], TOKENS, {}, "must contain strings .*; got 3"),
        (label_topics(MODEL), TOKENS, {}, "5 measures .*Select one"),
        (label_topics(MODEL, measure="prob", sep=" "), TOKENS, {}, "Omit sep"),
    ],
)
def test_rejects_invalid_arguments(term_lists, corpus, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        coherence(term_lists, corpus, **options)


def test_per_term_column_is_not_a_grouping_key():
    table = topic_terms(MODEL)
    annotated_table = table.with_columns(letters=pl.col("term").str.len_chars())
    assert coherence(annotated_table, TOKENS).equals(coherence(table, TOKENS))
    two_runs = pl.concat(table.with_columns(run=run) for run in (1, 2))
    assert coherence(two_runs, TOKENS).columns == ["topic", "run", "umass", "npmi"]


def test_loaded_model_tokenizes_texts_with_the_vocab_pipeline():
    pipeline = fit_nmf_pipeline()
    expected = coherence(pipeline, SPEECHES["text"])
    assert coherence(read_model(pipeline), SPEECHES["text"], vocab=pipeline).equals(expected)


@pytest.mark.parametrize(
    "container", [list, pl.Series, np.array, lambda strings: dict(enumerate(strings))]
)
def test_accepts_one_space_separated_string_per_topic(container):
    strings = container([" ".join(words) for words in TERM_LISTS])
    assert coherence(strings, TOKENS).equals(coherence(TERM_LISTS, TOKENS))
