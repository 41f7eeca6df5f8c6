"""Detecting a stale matrix in a BERTopic model whose representation has no c-TF-IDF weights."""

import pickle

import numpy as np
import pytest
from bertopic import BERTopic
from bertopic.backend import BaseEmbedder
from bertopic.representation import BaseRepresentation, KeyBERTInspired, MaximalMarginalRelevance
from bertopic.vectorizers import ClassTfidfTransformer, OnlineCountVectorizer
from helpers import load_paragraphs
from sklearn.cluster import DBSCAN, MiniBatchKMeans
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from topicterms import topic_terms
from topicterms.bertopic import Representation

PARAGRAPHS = load_paragraphs()["text"].to_list()
TEXTS = PARAGRAPHS[:200]
OTHER_TEXTS = PARAGRAPHS[-200:]


class HashingEmbedder(BaseEmbedder):
    def embed(self, documents, verbose=False):
        return HashingVectorizer(n_features=8, analyzer="char").transform(documents).toarray()


class GeneratedLabels(BaseRepresentation):
    """Returns labels in the format of BERTopic's language model representations."""

    def extract_topics(self, topic_model, documents, c_tf_idf, topics):
        return {topic_id: [(f"Label {topic_id}", 1)] + [("", 0)] * 9 for topic_id in topics}


class CustomScores(BaseRepresentation):
    def extract_topics(self, topic_model, documents, c_tf_idf, topics):
        return {
            topic_id: [(word.title(), 0.5) for word, _ in pairs[:10]]
            for topic_id, pairs in topics.items()
        }


REPRESENTATIONS = {
    "topicterms": Representation("english"),
    "keybert": KeyBERTInspired(),
    "keybert_chain": {"Main": [KeyBERTInspired(top_n_words=20), MaximalMarginalRelevance()]},
    "generated_labels": GeneratedLabels(),
    "custom_scores": [KeyBERTInspired(), CustomScores()],
}
parametrize_representation = pytest.mark.parametrize(
    "representation", REPRESENTATIONS.values(), ids=REPRESENTATIONS
)


def make_embeddings(outlier_count=9):
    rng = np.random.default_rng(0)
    embeddings = 10 * np.eye(8)[np.repeat(range(4), [80, 60, 40, 20])] + rng.random((200, 8)) / 9
    embeddings[:outlier_count] = rng.normal(0, 30, (outlier_count, 8))
    return embeddings


def fit_bertopic(representation, vectorizer, texts=TEXTS, outlier_count=9, **options):
    return BERTopic(
        embedding_model=HashingEmbedder(),
        umap_model=PCA(5),
        hdbscan_model=DBSCAN(),
        vectorizer_model=vectorizer,
        representation_model=representation,
        **options,
    ).fit(texts, make_embeddings(outlier_count))


def reload_from_directory(model, directory):
    model.save(directory, "safetensors", save_embedding_model=False, save_ctfidf=True)
    return BERTopic.load(str(directory))


def assert_rejected(model):
    with pytest.raises(ValueError, match="no longer matches its topics or vectorizer"):
        topic_terms(model)


def assert_top_terms_match_matrix(model):
    weights = model.c_tf_idf_.toarray()[int(-1 in model.topic_sizes_) :]
    terms = topic_terms(model, n_terms=1)["term"]
    column_indices = [model.vectorizer_model.vocabulary_[term] for term in terms]
    np.testing.assert_array_equal(weights[range(len(weights)), column_indices], weights.max(axis=1))


@parametrize_representation
def test_rejects_vectorizer_refitted_to_same_size(representation):
    vectorizer = CountVectorizer(max_features=300)
    model = fit_bertopic(representation, vectorizer)
    other_model = fit_bertopic(representation, vectorizer, OTHER_TEXTS)
    assert model.c_tf_idf_.shape == other_model.c_tf_idf_.shape
    assert_top_terms_match_matrix(other_model)
    assert_rejected(model)
    assert_rejected(pickle.loads(pickle.dumps(model)))
    model.update_topics(
        TEXTS, vectorizer_model=CountVectorizer(), representation_model=representation
    )
    assert_top_terms_match_matrix(model)


def test_rejects_refit_that_preceded_saving_to_directory(tmp_path):
    vectorizer = CountVectorizer(max_features=300)
    model = fit_bertopic(Representation("english"), vectorizer)
    vectorizer.fit(OTHER_TEXTS)
    # BERTopic cannot serialize the NumPy integers that `max_features` produces.
    vectorizer.vocabulary_ = {term: int(index) for term, index in vectorizer.vocabulary_.items()}
    assert_rejected(reload_from_directory(model, tmp_path))


def test_topicterms_representation_detects_one_replaced_term():
    vectorizer = CountVectorizer()
    model = fit_bertopic(Representation(), vectorizer, [f"{text} zzza" for text in TEXTS])
    fit_bertopic(None, vectorizer, [f"{text} zzzb" for text in TEXTS])
    assert_rejected(model)


def test_rejects_keybert_words_outside_candidates_of_dense_matrix():
    texts = [f"{text} {' '.join(TEXTS[:20])}" for text in TEXTS]
    vectorizer = CountVectorizer(max_features=100)
    model = fit_bertopic(KeyBERTInspired(top_n_words=3, nr_candidate_words=5), vectorizer, texts)
    assert model.c_tf_idf_.toarray().all()
    # Replacing the last term with one that sorts first shifts every other term by one column.
    vectorizer.fit([" ".join(["00", *vectorizer.get_feature_names_out()[:-1]])])
    assert_rejected(model)


@pytest.mark.parametrize("name", ["topicterms", "keybert", "keybert_chain"])
def test_accepts_vectorizer_refitted_to_same_vocabulary(name):
    vectorizer = CountVectorizer()
    model = fit_bertopic(REPRESENTATIONS[name], vectorizer)
    expected = topic_terms(model)
    fit_bertopic(None, vectorizer, TEXTS[::-1])
    assert topic_terms(model).equals(expected)


@parametrize_representation
def test_accepts_updated_merged_reduced_and_reloaded_models(representation, tmp_path):
    model = fit_bertopic(representation, CountVectorizer(min_df=2, ngram_range=(1, 2)))
    assert_top_terms_match_matrix(model)
    model.merge_topics(TEXTS, [2, 3])
    assert_top_terms_match_matrix(model)
    model.reduce_topics(TEXTS, nr_topics=3)
    assert_top_terms_match_matrix(model)
    model.update_topics(
        OTHER_TEXTS,
        topics=model.topics_[::-1],
        ctfidf_model=ClassTfidfTransformer(bm25_weighting=True),
        representation_model=representation,
    )
    assert_top_terms_match_matrix(model)
    assert_top_terms_match_matrix(pickle.loads(pickle.dumps(model)))
    assert_top_terms_match_matrix(reload_from_directory(model, tmp_path))


def test_accepts_fixed_vocabulary():
    vocabulary = {"war": 2, "people": 0, "the": 3, "constitution": 1}
    model = fit_bertopic(GeneratedLabels(), CountVectorizer(vocabulary=vocabulary))
    assert_top_terms_match_matrix(model)


@pytest.mark.parametrize("name", ["topicterms", "generated_labels"])
def test_accepts_online_vectorizer(name):
    model = BERTopic(
        umap_model=IncrementalPCA(5),
        hdbscan_model=MiniBatchKMeans(4, random_state=0),
        vectorizer_model=OnlineCountVectorizer(delete_min_df=2),
        representation_model=REPRESENTATIONS[name],
    )
    for texts in (TEXTS, OTHER_TEXTS):
        model.partial_fit(texts, make_embeddings(0))
        assert_top_terms_match_matrix(model)


@parametrize_representation
def test_rejects_stale_matrix_after_delete_topics_without_outliers(representation):
    model = fit_bertopic(representation, CountVectorizer(max_features=50), outlier_count=0)
    model.delete_topics([2])
    assert_rejected(model)
