"""Reading scikit-learn estimators and pipelines."""

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import load_token_lists
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation, MiniBatchNMF, TruncatedSVD
from sklearn.feature_extraction.text import (
    CountVectorizer,
    HashingVectorizer,
    TfidfTransformer,
    TfidfVectorizer,
)
from sklearn.feature_selection import VarianceThreshold
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import Binarizer, FunctionTransformer, Normalizer
from topicterms import (
    class_model,
    coherence,
    exclusivity,
    label_topics,
    read_model,
    term_counts,
    topic_terms,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

TEXTS = [" ".join(tokens) for tokens in load_token_lists()]
VECTORIZER = CountVectorizer(min_df=3)
COUNT_MATRIX = VECTORIZER.fit_transform(TEXTS)
VOCAB = VECTORIZER.get_feature_names_out()


def make_lda():
    return LatentDirichletAllocation(4, max_iter=3, random_state=0)


def get_expected_top_terms(model, terms):
    return [terms[np.argsort(-row, kind="stable")[:8]].tolist() for row in model.components_]


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [make_lda(), NMF(4, random_state=0), MiniBatchNMF(4, random_state=0)]
)
def test_reads_pipeline_and_standalone_estimator(model):
    pipeline = make_pipeline(CountVectorizer(min_df=3), model).fit(TEXTS)
    table = topic_terms(pipeline, naive.MEASURES, counts=COUNT_MATRIX)
    beta = naive.normalize_rows(model.components_)
    naive.assert_matches(table, naive.MEASURES, beta, VOCAB, counts=np.ravel(COUNT_MATRIX.sum(0)))
    labels = label_topics(pipeline, wordcounts=COUNT_MATRIX)
    assert labels["prob"].to_list() == get_expected_top_terms(model, VOCAB)
    for vocab in (VECTORIZER, VECTORIZER.vocabulary_):
        assert topic_terms(model, naive.MEASURES, counts=COUNT_MATRIX, vocab=vocab).equals(table)


def test_reads_pipeline_with_steps_before_and_after_model():
    model, selector = make_lda(), VarianceThreshold(0.05)
    features = make_pipeline(FunctionTransformer(list), CountVectorizer(min_df=3), selector)
    pipeline = make_pipeline(features, "passthrough", TfidfTransformer(), model, Normalizer())
    labels = label_topics(pipeline.fit(TEXTS), measure="prob")
    assert selector.get_support().sum() < len(VOCAB)
    assert labels["prob"].to_list() == get_expected_top_terms(model, VOCAB[selector.get_support()])


@pytest.mark.slow
def test_column_transformer_prefix_is_removed_from_terms():
    model = make_lda()
    column_transformer = ColumnTransformer([("words", CountVectorizer(min_df=3), "text")])
    pipeline = make_pipeline(column_transformer, model).fit(pd.DataFrame({"text": TEXTS}))
    labels = label_topics(pipeline, measure="prob")
    assert labels["prob"].to_list() == get_expected_top_terms(model, VOCAB)
    assert exclusivity(model).equals(exclusivity(pipeline))


@pytest.mark.slow
def test_reads_grid_search_fitted_on_data_frame():
    search = GridSearchCV(make_lda(), {"n_components": [2, 3]}, cv=2)
    labels = label_topics(
        search.fit(pd.DataFrame(COUNT_MATRIX.toarray(), columns=VOCAB)), measure="prob"
    )
    assert labels["prob"].to_list() == get_expected_top_terms(search.best_estimator_, VOCAB)


@pytest.mark.slow
def test_generated_feature_names_are_not_terms():
    hashing_vectorizer = HashingVectorizer(n_features=64, alternate_sign=False)
    for model in (
        make_lda().fit(COUNT_MATRIX),
        make_pipeline(TfidfTransformer(), make_lda()).fit(COUNT_MATRIX),
        make_pipeline(hashing_vectorizer, make_lda()).fit(TEXTS),
    ):
        with pytest.raises(ValueError, match="pass vocab="):
            topic_terms(model)


@pytest.mark.slow
def test_rejects_signed_unfitted_and_invalid_vocab_estimators():
    with pytest.raises(ValueError, match="TruncatedSVD, whose loadings are signed"):
        topic_terms(TruncatedSVD(1).fit(COUNT_MATRIX), vocab=VOCAB)
    with pytest.raises(ValueError, match="not fitted"):
        topic_terms(make_pipeline(CountVectorizer(), make_lda()))
    with pytest.raises(TypeError, match="pass the vectorizer"):
        topic_terms(make_lda().fit(COUNT_MATRIX), vocab=make_lda().fit(COUNT_MATRIX))


@pytest.mark.slow
@pytest.mark.parametrize("topic_count", [2, 4, 20])
@pytest.mark.parametrize("scale", [1, 1e-4])
def test_wide_nmf_table_with_exact_zeros_is_not_truncated(topic_count, scale):
    tf_idf = TfidfTransformer().fit_transform(COUNT_MATRIX)
    weights = scale * NMF(topic_count, random_state=0).fit(tf_idf).components_
    assert not weights.all()
    table = pd.DataFrame(weights, columns=VOCAB)
    model = read_model(table, complete=scale < 1)
    assert topic_terms(model, "frex").equals(topic_terms(weights, "frex", vocab=VOCAB))
    with pytest.raises(ValueError, match="truncated to its top terms"):
        topic_terms(table.where(table.rank(axis=1, ascending=False) <= 20, 0))


@pytest.mark.slow
@pytest.mark.parametrize("output", ["pandas", "polars"])
def test_generated_feature_names_in_model_input_are_not_terms(output):
    pipeline = make_pipeline(VarianceThreshold(0.05).set_output(transform=output), make_lda()).fit(
        COUNT_MATRIX.toarray()
    )
    terms, model = VOCAB[pipeline[0].get_support()], pipeline[-1]
    unnamed_model = make_lda().fit(pl.DataFrame(COUNT_MATRIX.toarray()[:, : len(terms)]))
    for source, estimator in ((pipeline, model), (model, model), (unnamed_model, unnamed_model)):
        with pytest.raises(ValueError, match="pass vocab="):
            topic_terms(source)
        labels = label_topics(source, terms, measure="prob")
        assert labels["prob"].to_list() == get_expected_top_terms(estimator, terms)


@pytest.mark.slow
def test_reads_column_transformer_steps_without_feature_names():
    def fit_pipeline(*steps):
        column_transformer = ColumnTransformer([("words", make_pipeline(*steps), "text")])
        return make_pipeline(column_transformer, make_lda()).fit(pd.DataFrame({"text": TEXTS}))

    count_pipeline = fit_pipeline(FunctionTransformer(list), CountVectorizer(min_df=3))
    labels = label_topics(count_pipeline, measure="prob")
    assert labels["prob"].to_list() == get_expected_top_terms(count_pipeline[-1], VOCAB)
    hashing_pipeline = fit_pipeline(HashingVectorizer(n_features=40, alternate_sign=False))
    bucket_names = VOCAB[:40]
    labels = label_topics(hashing_pipeline, bucket_names, measure="prob")
    assert labels["prob"].to_list() == get_expected_top_terms(hashing_pipeline[-1], bucket_names)
    with pytest.raises(ValueError, match="pass vocab="):
        topic_terms(hashing_pipeline)


@pytest.mark.slow
def test_reads_model_nested_in_meta_estimators():
    def make_topic_pipeline():
        return make_pipeline(CountVectorizer(min_df=3), make_lda())

    pipeline = make_topic_pipeline().fit(TEXTS)
    for meta_estimator in (
        FrozenEstimator(pipeline),
        make_pipeline(FrozenEstimator(pipeline[0]), FrozenEstimator(pipeline[1])),
        make_union(make_topic_pipeline(), CountVectorizer()).fit(TEXTS),
        make_pipeline(CountVectorizer(min_df=3), make_union(TfidfTransformer(), make_lda())).fit(
            TEXTS
        ),
        ColumnTransformer([("topics", make_topic_pipeline(), "text")]).fit(
            pd.DataFrame({"text": TEXTS})
        ),
    ):
        assert topic_terms(meta_estimator).equals(topic_terms(pipeline))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*onvergence")
@pytest.mark.parametrize(
    "model",
    [
        NMF(12, alpha_W=0.02, l1_ratio=1, random_state=0),
        LatentDirichletAllocation(90, random_state=0),
    ],
)
def test_empty_topics_are_excluded(model):
    used_ids = np.flatnonzero(np.ptp(model.fit(COUNT_MATRIX).components_, axis=1) > 1e-3).tolist()
    with pytest.warns(
        UserWarning, match=f"{model.n_components - len(used_ids)} of the"
    ) as warning_records:
        table = topic_terms(model, "frex", vocab=VOCAB)
    assert len(warning_records) == 1
    naive.assert_matches(
        table, ["frex"], naive.normalize_rows(model.components_[used_ids]), VOCAB, ids=used_ids
    )


def transform_texts(texts):
    return [text.upper().replace("E", "3") for text in texts]


@pytest.mark.slow
def test_raw_texts_are_tokenized_by_pipeline():
    options = {"min_df": 3, "ngram_range": (1, 2), "stop_words": ["upon"]}
    steps = FunctionTransformer(transform_texts), TfidfVectorizer(**options), NMF(3, random_state=0)
    pipeline = make_pipeline(*steps).fit(TEXTS)
    raw_counts = CountVectorizer(**options).fit_transform(transform_texts(TEXTS))
    expected = topic_terms(pipeline, "lift", counts=raw_counts)
    for texts in (TEXTS, iter(TEXTS), pl.Series([*TEXTS, None]), pd.Series([np.nan, *TEXTS])):
        assert topic_terms(pipeline, "lift", counts=texts).equals(expected)
    assert coherence(pipeline, TEXTS).equals(coherence(pipeline, raw_counts))
    for vocab in (pipeline, pipeline[1:2], pipeline[1]):
        texts = TEXTS if vocab is pipeline else transform_texts(TEXTS)
        assert term_counts(texts, vocab)["count"].to_list() == np.ravel(raw_counts.sum(0)).tolist()
    assert (
        class_model(TEXTS, [0] * 200, pipeline).counts.tolist()
        == np.ravel(raw_counts.sum(0)).tolist()
    )
    with pytest.raises(ValueError, match="For TF-IDF values, pass the raw counts"):
        topic_terms(pipeline, "lift", counts=pipeline[:2].transform(TEXTS))


@pytest.mark.slow
@pytest.mark.parametrize(
    "steps",
    [
        [CountVectorizer(min_df=3, binary=True)],
        [CountVectorizer(min_df=3), Binarizer()],
        [make_pipeline(TfidfVectorizer(min_df=3), Binarizer())],
    ],
)
def test_binary_pipeline_counts_term_once_per_document(steps):
    pipeline = make_pipeline(*steps, make_lda()).fit(TEXTS)
    assert (
        term_counts(TEXTS, pipeline)["count"].to_list()
        == np.ravel((COUNT_MATRIX > 0).sum(0)).tolist()
    )


@pytest.mark.slow
def test_binarizer_applies_only_before_model():
    binarized_output = make_pipeline(
        CountVectorizer(min_df=3), make_lda(), Binarizer(threshold=0.2)
    ).fit(TEXTS)
    assert (
        term_counts(TEXTS, binarized_output)["count"].to_list()
        == np.ravel(COUNT_MATRIX.sum(0)).tolist()
    )
    binarized_input = make_pipeline(CountVectorizer(), Binarizer(threshold=1), make_lda()).fit(
        TEXTS
    )
    with pytest.raises(ValueError, match="Binarizer has threshold=1; expected 0"):
        term_counts(TEXTS, binarized_input)


def test_vectorizer_accepts_bytes_and_file_paths(tmp_path):
    paths = [tmp_path / f"{index}.txt" for index in range(len(TEXTS))]
    for path, text in zip(paths, TEXTS, strict=True):
        path.write_text(text)
    encoded_texts = [text.encode() for text in TEXTS]
    expected = np.ravel(COUNT_MATRIX.sum(0)).tolist()
    for input_type, corpus in [
        ("content", encoded_texts),
        ("content", pl.Series(encoded_texts)),
        ("filename", [*paths, None]),
        ("filename", list(map(str, paths))),
    ]:
        vectorizer = CountVectorizer(input=input_type, min_df=3).fit(corpus[: len(TEXTS)])
        assert term_counts(corpus, vectorizer)["count"].to_list() == expected
    with pytest.raises(TypeError, match="input='content' does not accept"):
        term_counts(paths, CountVectorizer().fit(TEXTS))


@pytest.mark.slow
@pytest.mark.parametrize("verbose", [True, False, "{feature_name}@{transformer_name}"])
def test_column_transformer_preserves_underscores_in_terms(verbose):
    table = pd.DataFrame(COUNT_MATRIX.toarray()[:, :3] + 1, columns=["a__b", "__init__", "c"])
    column_transformer = ColumnTransformer(
        [("kept", "passthrough", list(table))], verbose_feature_names_out=verbose
    )
    assert set(
        topic_terms(make_pipeline(column_transformer, make_lda()).fit(table))["term"]
    ) == set(table)
