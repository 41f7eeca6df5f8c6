"""Topic shares, compared with the document-topic proportions that each library reports."""

import pickle

import lda
import numpy as np
import pytest
import tomotopy as tp
import topica
from helpers import load_token_lists
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from topicterms import document_topics, read_model, topic_shares, topic_terms

pytestmark = pytest.mark.filterwarnings("ignore")

DOCUMENTS = load_token_lists()
COUNT_MATRIX = CountVectorizer(analyzer=list).fit_transform(DOCUMENTS)
DOCUMENT_LENGTHS = np.ravel(COUNT_MATRIX.sum(axis=1))


def assert_shares(model, expected, tolerance=1e-6):
    shares = topic_shares(model)
    np.testing.assert_allclose(shares["share"], np.array(expected)[shares["topic"]], atol=tolerance)


@pytest.mark.slow
def test_sklearn_shares_match_transform():
    model = LatentDirichletAllocation(4, random_state=0, max_iter=30).fit(COUNT_MATRIX)
    assert_shares(model, np.average(model.transform(COUNT_MATRIX), 0, DOCUMENT_LENGTHS), 0.01)
    with pytest.raises(ValueError, match=r"topic_shares\(model, corpus\)"):
        topic_shares(NMF(2).fit(COUNT_MATRIX))
    with pytest.raises(ValueError, match="pass the documents as corpus="):
        document_topics(model)


@pytest.mark.slow
@pytest.mark.parametrize("max_iter", [3, 200])
def test_sklearn_shares_match_transform_with_perplexity_checks(max_iter):
    model = LatentDirichletAllocation(
        2, random_state=0, max_iter=max_iter, evaluate_every=1, perp_tol=5
    ).fit(COUNT_MATRIX)
    assert (model.n_iter_ < max_iter) == (max_iter == 200)
    assert_shares(model, np.average(model.transform(COUNT_MATRIX), 0, DOCUMENT_LENGTHS), 0.05)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fit_model", "message"),
    [
        (
            lambda model: model.set_params(learning_method="online").fit(COUNT_MATRIX),
            '"online"',
        ),
        (lambda model: model.partial_fit(COUNT_MATRIX[:50]), r"partial_fit\(\)"),
        (
            lambda model: model.fit(COUNT_MATRIX).partial_fit(COUNT_MATRIX[:50]),
            r"partial_fit\(\)",
        ),
    ],
)
def test_sklearn_online_updates_have_no_shares(fit_model, message):
    model = fit_model(LatentDirichletAllocation(2, random_state=0, max_iter=2))
    loaded_model = read_model(
        model, vocab=[f"term{index}" for index in range(COUNT_MATRIX.shape[1])]
    )
    assert topic_terms(loaded_model, n_terms=1).height == 2
    for source in (model, loaded_model, pickle.loads(pickle.dumps(loaded_model))):
        with pytest.raises(ValueError, match=f"{message}.*not totals.*corpus"):
            topic_shares(source)


def test_lda_shares_match_document_means():
    model = lda.LDA(4, n_iter=20, random_state=0).fit(COUNT_MATRIX)
    assert_shares(model, model.doc_topic_.mean(axis=0))


def train_model(model, **level_counts):
    for document_index, tokens in enumerate(DOCUMENTS):
        model.add_doc(
            tokens,
            **{name: document_index % level_count for name, level_count in level_counts.items()},
        )
    model.train(20, workers=1)
    return model


@pytest.mark.slow
def test_tomotopy_shares_match_document_means():
    for model in (
        train_model(tp.LDAModel(k=4, seed=1)),
        train_model(tp.HDPModel(initial_k=9, seed=1)),
        train_model(tp.MGLDAModel(k_g=2, k_l=2, seed=1)),
        train_model(tp.DTModel(k=3, t=2, seed=1), timepoint=2),
    ):
        assert_shares(
            model, np.mean([document.get_topic_dist() for document in model.docs], axis=0)
        )
    for model in (tp.PAModel(k1=2, k2=5), tp.HPAModel(k1=2, k2=3), tp.HLDAModel(depth=2)):
        shares = topic_shares(train_model(model))
        assert shares["topic"].equals(topic_terms(model, n_terms=1)["topic"])
        assert shares["share"].sum() == pytest.approx(1)


def test_tomotopy_empty_documents_are_skipped():
    model = tp.HDPModel(initial_k=3, min_cf=2, seed=1)
    model.add_doc(["unique"])
    proportions = np.array([document.get_topic_dist() for document in train_model(model).docs])
    assert np.isnan(proportions[0]).all()
    assert_shares(model, np.nanmean(proportions, axis=0))


def test_tomotopy_saved_without_documents_has_no_shares():
    for model in (tp.LDAModel(k=3), tp.PAModel(k1=2, k2=3)):
        with pytest.raises(ValueError, match="does not store topic shares"):
            topic_shares(type(model).loads(train_model(model).saves(full=False)))


def test_topica_shares_match_document_means():
    lda_model, sage_model = topica.LDA(3), topica.SAGE(3)
    lda_model.fit(DOCUMENTS, iters=20)
    sage_model.fit(DOCUMENTS, ["old", "new"] * 100, iters=20)
    for model in (lda_model, sage_model):
        assert_shares(model, model.doc_topic.mean(axis=0))


def test_online_lda_keeps_early_topic_and_drops_unused_topic():
    early_batch, late_batch = np.repeat(np.eye(2), 10, axis=1)[:, None] * np.arange(1, 21)
    model = LatentDirichletAllocation(
        3, topic_word_prior=0.01, learning_decay=0.5, total_samples=100, random_state=0
    )
    for batch in [np.vstack([early_batch, late_batch])] * 20 + [late_batch] * 120:
        model.partial_fit(batch)
    early_topic, late_topic = model.transform(np.vstack([early_batch, late_batch])).argmax(axis=1)
    assert (model.components_[early_topic] - 0.01).sum() < 1
    with pytest.warns(UserWarning, match="1 of the 3 topics have no tokens"):
        loaded_model = read_model(model, vocab=[f"term{index}" for index in range(20)])
    assert sorted(loaded_model.topic_ids) == sorted([early_topic, late_topic])


@pytest.mark.slow
def test_online_lda_drops_topics_with_only_initial_values():
    model = LatentDirichletAllocation(
        30, learning_method="online", batch_size=8, max_iter=4, learning_decay=0.5, random_state=0
    ).fit(COUNT_MATRIX)
    token_counts = (
        model.transform(COUNT_MATRIX, normalize=False).sum(axis=0) - COUNT_MATRIX.shape[0] / 30
    )
    loaded_model = read_model(
        model, vocab=[f"term{index}" for index in range(COUNT_MATRIX.shape[1])]
    )
    assert len(loaded_model.topic_ids) < 30
    assert list(loaded_model.topic_ids) == np.flatnonzero(token_counts >= 1).tolist()
