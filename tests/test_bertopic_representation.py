"""`topicterms.bertopic.Representation` in a real BERTopic model."""

import gc
import pickle
import subprocess
import sys
import warnings
import weakref

import numpy as np
import polars as pl
import pytest
from bertopic import BERTopic
from bertopic.backend import BaseEmbedder
from bertopic.representation import BaseRepresentation, MaximalMarginalRelevance
from bertopic.vectorizers import OnlineCountVectorizer
from helpers import load_paragraphs
from sklearn.base import clone
from sklearn.cluster import DBSCAN, MiniBatchKMeans
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.feature_extraction.text import HashingVectorizer
from topicterms import coherence, label_classes, topic_shares, topic_terms
from topicterms.bertopic import Representation

TEXTS = load_paragraphs()["text"].to_list()[:200]
PADDING = ("", 0.00001)


class HashingEmbedder(BaseEmbedder):
    def embed(self, documents, verbose=False):
        return HashingVectorizer(n_features=8, analyzer="char").transform(documents).toarray()


class CaptionModel(BaseRepresentation):
    """Replaces BERTopic's image captioning. The caption of image "7" is `TEXTS[7]`."""

    image_to_text_model = True

    def image_to_text(self, documents, embeddings):
        return documents.assign(Document=[TEXTS[int(image)] for image in documents["Image"]])

    def extract_topics(self, topic_model, documents, c_tf_idf, topics):
        return topics


def make_embeddings(outlier_count=9):
    rng = np.random.default_rng(0)
    embeddings = 10 * np.eye(8)[np.repeat(range(4), [80, 60, 40, 20])] + rng.random((200, 8)) / 9
    embeddings[:outlier_count] = rng.normal(0, 30, (outlier_count, 8))
    return embeddings


def make_bertopic(representation, **options):
    return BERTopic(
        umap_model=PCA(5), hdbscan_model=DBSCAN(), representation_model=representation, **options
    )


def fit_bertopic(representation, texts=TEXTS, outlier_count=9, **options):
    return make_bertopic(representation, **options).fit(texts, make_embeddings(outlier_count))


def compute_labels(topic_ids, texts=TEXTS, language="english", n=10):
    documents = pl.DataFrame({"text": texts, "topic": topic_ids})
    return dict(label_classes(documents, "topic", language=language, n=n)["topic", "terms"].rows())


def get_terms(representations):
    return {
        topic_id: [term for term, _ in pairs if term] for topic_id, pairs in representations.items()
    }


def assert_parent_names_are_distinctive(model, texts=TEXTS):
    hierarchy = model.hierarchical_topics(texts)
    assert len(hierarchy) == 3
    for merged_ids, name in zip(hierarchy["Topics"], hierarchy["Parent_Name"], strict=True):
        classes = [None if topic == -1 else int(topic in merged_ids) for topic in model.topics_]
        assert name == "_".join(compute_labels(classes, texts, n=5)[1])


@pytest.mark.parametrize("outlier_count", [0, 9])
@pytest.mark.parametrize(
    ("language", "n"), [(None, 10), ("english", 3), (["en", "fr"], 40), ("english", None)]
)
def test_fit_matches_label_classes(outlier_count, language, n):
    model = fit_bertopic(Representation(language, n), outlier_count=outlier_count)
    expected = compute_labels(model.topics_, language=language, n=n)
    assert list(expected) == [-1, 0, 1, 2, 3][not outlier_count :]
    assert get_terms(model.get_topics()) == expected
    assert len({len(pairs) for pairs in model.get_topics().values()}) == 1
    assert model.topic_labels_[0] == "_".join(["0", *expected[0][:4]])


def test_weights_are_document_shares_and_short_lists_are_padded():
    texts = [*TEXTS[:180], *["zebra zebra okapi"] * 5, *["zebra"] * 10, *[""] * 5]
    model = fit_bertopic(Representation(n=3), texts)
    assert model.get_topic(3) == [("zebra", 0.75), ("okapi", 0.25), PADDING]


@pytest.mark.parametrize("text", ["", "the of and", "?!"])
def test_topic_without_terms_has_only_padding(text):
    texts = [*TEXTS[:180], *[text] * 20]
    model = fit_bertopic(Representation("english"), texts)
    assert model.get_topic(3) == [PADDING] * 10
    assert get_terms(model.get_topics()) == compute_labels(model.topics_, texts)
    assert model.get_topic_info(3)["Representation"].tolist() == [[""] * 10]


@pytest.mark.parametrize(("n", "length"), [(4, 4), (None, 1)])
def test_corpus_of_stop_words_has_only_padding(n, length):
    model = fit_bertopic(Representation("english", n), ["the of and"] * 200)
    assert model.get_topics() == {topic_id: [PADDING] * length for topic_id in range(-1, 4)}


@pytest.mark.parametrize("reassigns_outliers", [False, True])
def test_update_topics_matches_label_classes(reassigns_outliers):
    model = fit_bertopic(None)
    topic_ids = [max(topic_id, 0) for topic_id in model.topics_] if reassigns_outliers else None
    model.update_topics(TEXTS, topics=topic_ids, representation_model=Representation("english"))
    assert get_terms(model.get_topics()) == compute_labels(topic_ids or model.topics_)
    assert_parent_names_are_distinctive(model)


def test_padded_terms_give_a_topic_embedding():
    # With more `nr_topics` than clusters, BERTopic averages the embeddings of each topic's terms.
    texts = [*TEXTS[:180], *["zebra"] * 20]
    model = fit_bertopic(
        Representation("english"), texts, nr_topics=10, embedding_model=HashingEmbedder()
    )
    expected_embedding = HashingEmbedder().embed(["zebra"])[0]
    embedding = model.topic_embeddings_[model.topics_[-1] + 1]
    assert embedding == pytest.approx(expected_embedding, abs=1e-3)


@pytest.mark.parametrize(
    "reduce",
    [
        lambda model: model.reduce_topics(TEXTS, 3),
        lambda model: model.merge_topics(TEXTS, [1, 2, 3]),
    ],
    ids=["reduce_topics", "merge_topics"],
)
def test_merged_topics_match_label_classes(reduce):
    model = fit_bertopic(Representation("english"))
    reduce(model)
    assert set(model.topics_) == {-1, 0, 1}
    assert get_terms(model.get_topics()) == compute_labels(model.topics_)


def test_fit_with_nr_topics_matches_label_classes():
    model = fit_bertopic(Representation("english"), nr_topics=3)
    assert set(model.topics_) == {-1, 0, 1}
    assert get_terms(model.get_topics()) == compute_labels(model.topics_)


@pytest.mark.parametrize(
    ("method", "column"), [("topics_over_time", "Timestamp"), ("topics_per_class", "Class")]
)
def test_subsets_match_label_classes_by_group(method, column):
    model = fit_bertopic(Representation("english"))
    groups = [2 if index >= 190 else index % 2 for index in range(200)]  # Group 2 has one topic.
    result = getattr(model, method)(TEXTS, groups)
    documents = pl.DataFrame({"text": TEXTS, "topic": model.topics_, "group": groups})
    expected = label_classes(documents, "topic", language="english", n=5, by="group")
    assert {
        (group, topic_id): [term for term in words.split(", ") if term]
        for group, topic_id, words in result[[column, "Topic", "Words"]].to_numpy()
    } == {(group, topic_id): terms for group, topic_id, _, terms in expected.rows()}
    assert_parent_names_are_distinctive(model)


@pytest.mark.parametrize("outlier_count", [0, 9])
def test_hierarchical_topics_compares_merged_topics_with_the_others(outlier_count):
    texts = [f"{text} Regards, Acme." for text in TEXTS]
    model = fit_bertopic(Representation("english"), texts, outlier_count)
    assert_parent_names_are_distinctive(model, texts)
    names = model.hierarchical_topics(texts)["Parent_Name"]
    assert ["acme" in name.lower() for name in names] == [True, False, False]  # The root is first.


@pytest.mark.slow
def test_models_can_share_a_representation():
    representation = Representation("english")
    first_model = fit_bertopic(representation)
    second_model = fit_bertopic(representation, TEXTS[::-1])
    assert_parent_names_are_distinctive(first_model)
    assert_parent_names_are_distinctive(second_model, TEXTS[::-1])


def test_hierarchical_topics_warns_about_different_documents():
    model = fit_bertopic(Representation("english"))
    texts = TEXTS[::-1]
    with pytest.warns(UserWarning, match="most widespread terms"):
        hierarchy = model.hierarchical_topics(texts)
    for merged_ids, name in zip(hierarchy["Topics"], hierarchy["Parent_Name"], strict=True):
        classes = [0 if topic_id in merged_ids else None for topic_id in model.topics_]
        assert name == "_".join(compute_labels(classes, texts, n=5)[0])


def test_stored_texts_do_not_keep_the_model_alive():
    model_reference = weakref.ref(fit_bertopic(Representation()))
    gc.collect()
    assert model_reference() is None


def test_aspects_match_label_classes():
    aspects = {"Main": Representation("english"), "Words": [Representation(n=3)]}
    model = fit_bertopic(aspects)
    assert get_terms(model.get_topics()) == compute_labels(model.topics_)
    expected = compute_labels(model.topics_, language=None, n=3)
    assert model.get_topic_info()["Words"].tolist() == list(expected.values())
    assert_parent_names_are_distinctive(model)


def test_aspect_leaves_the_main_representation_unchanged():
    model = fit_bertopic({"Label": Representation("english")})
    assert model.get_topics() == fit_bertopic(None).get_topics()
    assert get_terms(model.topic_aspects_["Label"]) == compute_labels(model.topics_)


def test_next_model_in_a_chain_selects_from_the_terms():
    chain = [Representation("english", 20), MaximalMarginalRelevance(top_n_words=5)]
    model = fit_bertopic(chain, outlier_count=0, embedding_model=HashingEmbedder())
    candidates = compute_labels(model.topics_, n=20)
    for topic_id, terms in get_terms(model.get_topics()).items():
        assert len(terms) == 5
        assert set(terms) < set(candidates[topic_id])


def test_images_are_labelled_by_their_captions():
    model = make_bertopic([CaptionModel(), Representation("english")])
    model.fit(None, make_embeddings(), images=list(map(str, range(200))))
    assert get_terms(model.get_topics()) == compute_labels(model.topics_)


def test_partial_fit_labels_the_last_batch():
    model = BERTopic(
        umap_model=IncrementalPCA(5),
        hdbscan_model=MiniBatchKMeans(4, random_state=0),
        vectorizer_model=OnlineCountVectorizer(),
        representation_model=Representation("english"),
    )
    embeddings = make_embeddings(0)
    model.partial_fit(TEXTS, embeddings).partial_fit(TEXTS[:140], embeddings[:140])
    # BERTopic adds a blank document for each topic that the batch lacks.
    absent_ids = sorted(set(range(4)) - set(model.topics_))
    expected = compute_labels([*model.topics_, *absent_ids], TEXTS[:140] + [" "] * len(absent_ids))
    assert [] in expected.values()
    assert get_terms(model.get_topics()) == expected


def test_pickle_keeps_the_arguments_and_omits_the_texts(tmp_path):
    model = fit_bertopic(Representation("english"))
    assert pickle.dumps(model.representation_model) == pickle.dumps(Representation("english"))
    model.save(tmp_path / "model.pickle")
    loaded_model = BERTopic.load(str(tmp_path / "model.pickle"))
    assert loaded_model.get_topics() == model.get_topics()
    with pytest.warns(UserWarning, match=r"first call update_topics\(docs"):
        loaded_model.hierarchical_topics(TEXTS)
    loaded_model.update_topics(TEXTS, representation_model=loaded_model.representation_model)
    assert_parent_names_are_distinctive(loaded_model)


def test_safetensors_keeps_the_terms_and_weights(tmp_path):
    model = fit_bertopic(Representation("english"))
    model.save(tmp_path, "safetensors", save_embedding_model=False)
    assert BERTopic.load(str(tmp_path)).get_topics() == {
        topic_id: list(map(list, pairs)) for topic_id, pairs in model.get_topics().items()
    }


def test_reader_ranks_the_c_tf_idf_matrix():
    model, default_model = fit_bertopic(Representation("english")), fit_bertopic(None)
    assert topic_terms(model, ["prob", "frex"]).equals(topic_terms(default_model, ["prob", "frex"]))
    assert topic_shares(model).equals(topic_shares(default_model))


def test_coherence_scores_the_representation_terms():
    model = fit_bertopic(Representation("english"))
    labels = compute_labels(model.topics_)
    del labels[-1]
    # The vectorizer produces no capitalized words or phrases, so topics with one have no score.
    with warnings.catch_warnings(action="ignore"):
        scores = coherence(model, TEXTS)
        assert scores.equals(coherence(labels, TEXTS, vocab=model))
    assert scores["npmi"].count() > 0
    assert coherence(model, TEXTS, measure="prob").equals(coherence(fit_bertopic(None), TEXTS))


@pytest.mark.parametrize(
    ("arguments", "error_type", "message"),
    [
        ({"n": 0}, ValueError, "^n must be at least 1; got 0"),
        ({"n": 2.5}, TypeError, "^n must be an integer"),
        ({"language": "klingon"}, ValueError, "^language has 'klingon'"),
        ({"language": 5}, TypeError, "^language"),
    ],
)
def test_constructor_rejects_invalid_arguments(arguments, error_type, message):
    with pytest.raises(error_type, match=message):
        Representation(**arguments)


def test_supports_clone_and_set_params():
    model = fit_bertopic(clone(Representation("en")).set_params(n=2))
    assert get_terms(model.get_topics()) == compute_labels(model.topics_, n=2)


def test_language_can_be_an_iterator():
    model = fit_bertopic(Representation(iter(["en"])))
    assert get_terms(model.get_topics()) == compute_labels(model.topics_)


@pytest.mark.slow
def test_bertopic_is_an_optional_dependency():
    code = (
        "import sys, topicterms; assert 'bertopic' not in sys.modules; "
        "sys.modules['bertopic'] = None; import topicterms.bertopic"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stderr.splitlines()[-1] == (
        "ImportError: topicterms.bertopic requires BERTopic. Run: pip install bertopic"
    )
