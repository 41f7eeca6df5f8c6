"""Reading BERTopic models."""

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
from bertopic import BERTopic
from bertopic.representation import BaseRepresentation
from bertopic.vectorizers import ClassTfidfTransformer
from helpers import load_token_lists
from sklearn.cluster import DBSCAN
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from topicterms import coherence, read_model, term_counts, topic_shares, topic_terms

TEXTS = [" ".join(tokens) for tokens in load_token_lists()]


def fit_bertopic(outlier_count, texts=TEXTS, **options):
    rng = np.random.default_rng(0)
    embeddings = 10 * np.eye(8)[np.repeat(range(4), [80, 60, 40, 20])] + rng.random((200, 8)) / 9
    embeddings[:outlier_count] = rng.normal(0, 30, (outlier_count, 8))
    return BERTopic(umap_model=PCA(5), hdbscan_model=DBSCAN(), **options).fit(texts, embeddings)


def assert_terms_match_get_topic(model, topic_ids):
    table = topic_terms(model, n_terms=5)
    assert table["topic"].unique().sort().to_list() == topic_ids
    for topic_id in topic_ids:
        expected_weights = dict(model.get_topic(topic_id))
        weights = [expected_weights[term] for term in table.filter(topic=topic_id)["term"]]
        assert weights == list(expected_weights.values())[:5]


@pytest.mark.parametrize("outlier_count", [0, 9])
def test_outlier_row_is_excluded(outlier_count):
    model = fit_bertopic(outlier_count)
    indices = model.c_tf_idf_.indices.copy()
    assert (-1 in model.topics_) == bool(outlier_count)
    assert_terms_match_get_topic(model, [0, 1, 2, 3])
    np.testing.assert_array_equal(model.c_tf_idf_.indices, indices)
    beta = naive.normalize_rows(model.c_tf_idf_.toarray()[bool(outlier_count) :])
    vocab = model.vectorizer_model.get_feature_names_out()
    measures = ["prob", "frex", "score"]
    naive.assert_matches(topic_terms(model, measures), measures, beta, vocab)


def test_c_tf_idf_wide_table_requires_complete():
    model = fit_bertopic(0)
    terms = model.vectorizer_model.get_feature_names_out()
    table = pd.DataFrame(model.c_tf_idf_.toarray(), columns=terms)
    with pytest.raises(ValueError, match=r"no value below .* complete=True"):
        read_model(table)
    assert topic_terms(read_model(table, complete=True), "frex").equals(topic_terms(model, "frex"))


def test_reads_merged_topics():
    model = fit_bertopic(9)
    model.merge_topics(TEXTS, [2, 3])
    assert_terms_match_get_topic(model, [0, 1, 2])


@pytest.mark.slow
@pytest.mark.parametrize("outlier_count", [0, 9])
@pytest.mark.parametrize("topic", [1, 2, 3])
def test_rejects_stale_matrix_after_delete_topics(outlier_count, topic):
    model = fit_bertopic(outlier_count)
    model.delete_topics([topic])
    with pytest.raises(ValueError, match="update_topics"):
        topic_terms(model)
    model.update_topics(TEXTS)
    assert_terms_match_get_topic(model, [0, 1, 2])


def test_saved_model_requires_save_ctfidf(tmp_path):
    model = fit_bertopic(9)
    for name, save_ctfidf in (("with", True), ("without", False)):
        model.save(
            tmp_path / name, "safetensors", save_embedding_model=False, save_ctfidf=save_ctfidf
        )
    assert topic_terms(model.load(str(tmp_path / "with"))).equals(topic_terms(model))
    with pytest.raises(ValueError, match="save_ctfidf=True"):
        topic_terms(model.load(str(tmp_path / "without")))


def test_rejects_vectorizer_refitted_by_another_model():
    shared_vectorizer = CountVectorizer(max_features=200)
    first_model = fit_bertopic(0, vectorizer_model=shared_vectorizer)
    assert_terms_match_get_topic(first_model, [0, 1, 2, 3])
    second_model = fit_bertopic(
        0, [text[:150] for text in TEXTS], vectorizer_model=shared_vectorizer
    )
    assert first_model.c_tf_idf_.shape == second_model.c_tf_idf_.shape
    assert_terms_match_get_topic(second_model, [0, 1, 2, 3])
    with pytest.raises(ValueError, match="another fit has used the same vectorizer"):
        topic_terms(first_model)


def test_negative_bm25_weights_are_clipped_to_zero():
    texts = [f"{text} {'the ' * 30}" for text in TEXTS]
    model = fit_bertopic(0, texts, ctfidf_model=ClassTfidfTransformer(bm25_weighting=True))
    assert_terms_match_get_topic(model, [0, 1, 2, 3])
    assert model.c_tf_idf_.min() < 0
    assert "the" not in topic_terms(model, n_terms=None)["term"]


def test_topic_with_only_pruned_terms_is_excluded():
    model = fit_bertopic(
        0, [*TEXTS[:180], *["the"] * 20], vectorizer_model=CountVectorizer(stop_words=["the"])
    )
    assert_terms_match_get_topic(model, [0, 1, 2])


def test_raw_texts_are_preprocessed_as_in_bertopic():
    texts = [text.replace("ti", "t-i").replace(" a", ", a") for text in TEXTS]
    model = fit_bertopic(9, texts)
    expected = term_counts(load_token_lists(), model.vectorizer_model.get_feature_names_out())
    assert term_counts(texts, model).equals(expected)
    assert expected["count"].min() > 0
    assert coherence(model, pl.Series(texts)).equals(coherence(model, load_token_lists()))


def test_loaded_model_rejects_raw_texts_until_tokenization_is_restored(tmp_path):
    texts = [text.replace("ti", "t-i") for text in TEXTS]
    model = fit_bertopic(9, texts)
    model.save(tmp_path, "safetensors", save_embedding_model=False, save_ctfidf=True)
    loaded_model = model.load(str(tmp_path))
    with pytest.raises(ValueError, match="does not store the language or tokenizer"):
        topic_terms(loaded_model, "lift", counts=texts)
    expected = topic_terms(model, "lift", counts=texts)
    assert topic_terms(loaded_model, "lift", counts=load_token_lists()).equals(expected)
    loaded_model.language = "english"
    loaded_model.update_topics(texts, vectorizer_model=CountVectorizer())
    assert topic_terms(loaded_model, "lift", counts=texts).equals(expected)


class ReversedRepresentation(BaseRepresentation):
    """A stub for an embedding-based representation, whose order differs from c-TF-IDF's."""

    def extract_topics(self, topic_model, documents, c_tf_idf, topics):
        return {topic_id: terms[::-1] for topic_id, terms in topics.items()}


def test_coherence_scores_representation_terms():
    default_model = fit_bertopic(9)
    model = fit_bertopic(9, representation_model=ReversedRepresentation())
    representation_scores = coherence(
        model.get_topics(), TEXTS, vocab=model, metrics=["npmi", "c_v"]
    )
    assert representation_scores["topic"].to_list() == [-1, 0, 1, 2, 3]
    assert coherence(model, TEXTS, metrics=["npmi", "c_v"]).equals(representation_scores[1:])
    assert coherence(model, TEXTS, measure="prob").equals(coherence(default_model, TEXTS))
    assert not coherence(model, TEXTS).equals(coherence(default_model, TEXTS))
    assert coherence(default_model, TEXTS, 25).equals(
        coherence(default_model, TEXTS, 25, measure="prob")
    )
    with pytest.raises(ValueError, match="pass measure="):
        coherence(model, TEXTS, distinct=True)


def test_shares_are_relative_to_all_documents():
    model = fit_bertopic(9)
    expected = {topic_id: model.topics_.count(topic_id) / 200 for topic_id in range(4)}
    assert dict(topic_shares(model).rows()) == pytest.approx(expected)
