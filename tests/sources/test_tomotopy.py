"""Reading tomotopy models."""

from collections import Counter

import naive
import numpy as np
import pytest
import tomotopy as tp
from helpers import load_token_lists
from topicterms import coherence, marginal_topic_model, topic_terms

pytestmark = pytest.mark.filterwarnings("ignore:The training result may differ")

DOCUMENTS = load_token_lists()
COUNTS = Counter(token for tokens in DOCUMENTS for token in tokens)
COMMON_OPTIONS = {"min_cf": 3, "rm_top": 2, "seed": 1}


def train_model(model):
    for tokens in DOCUMENTS:
        model.add_doc(tokens)
    model.train(30, workers=1)
    return model


def assert_ranking_matches(model, topic_ids):
    table = topic_terms(model, naive.MEASURES)
    vocab = list(model.used_vocabs)
    beta = naive.normalize_rows([model.get_topic_word_dist(topic_id) for topic_id in topic_ids])
    naive.assert_matches(
        table,
        naive.MEASURES,
        beta,
        vocab,
        ids=topic_ids,
        counts=np.array([COUNTS[term] for term in vocab]),
    )
    for topic_id in topic_ids:
        expected_weights = dict(model.get_topic_words(topic_id, top_n=len(vocab)))
        top_terms = table.filter(measure="prob", topic=topic_id)["term"]
        weights = [expected_weights[term] for term in top_terms]
        assert weights == list(expected_weights.values())[:10]


@pytest.mark.parametrize(
    ("model", "topic_count"),
    [
        (tp.LDAModel(k=4, **COMMON_OPTIONS), 4),
        (tp.LDAModel(k=4, tw=tp.TermWeight.IDF, **COMMON_OPTIONS), 4),
        (tp.CTModel(k=3, **COMMON_OPTIONS), 3),
        (tp.PAModel(k1=2, k2=5, **COMMON_OPTIONS), 5),
        (tp.HPAModel(k1=2, k2=3, **COMMON_OPTIONS), 6),
        (tp.MGLDAModel(k_g=1, k_l=1, **COMMON_OPTIONS), 2),
    ],
)
def test_ranking_matches_reference_implementation(model, topic_count):
    assert_ranking_matches(train_model(model), range(topic_count))


@pytest.mark.slow
@pytest.mark.parametrize(
    "model", [tp.HDPModel(initial_k=30, **COMMON_OPTIONS), tp.HLDAModel(depth=3, **COMMON_OPTIONS)]
)
def test_dead_topics_are_dropped_and_ids_preserved(model):
    live_ids = [
        topic_id for topic_id in range(train_model(model).k) if model.is_live_topic(topic_id)
    ]
    assert live_ids != list(range(len(live_ids)))
    assert_ranking_matches(model, live_ids)


def test_time_points_are_groups():
    model = tp.DTModel(k=3, t=2, **COMMON_OPTIONS)
    for document_index, tokens in enumerate(DOCUMENTS):
        model.add_doc(tokens, timepoint=int(document_index >= 150))
    model.train(10, workers=1)
    top_terms = topic_terms(model, by="group").filter(group=1, topic=2)["term"]
    assert top_terms.to_list() == [term for term, _ in model.get_topic_words(2, timepoint=1)]
    expected = 0.75 * model.get_topic_word_dist(0, 0) + 0.25 * model.get_topic_word_dist(0, 1)
    np.testing.assert_allclose(marginal_topic_model(model).beta[0], expected, rtol=1e-5)


def test_rejects_untrained_model_without_crashing():
    model = tp.LDAModel(k=2)
    for advance_state in (
        lambda: None,
        lambda: model.add_doc(["a", "b"]),
        lambda: model.train(0, workers=1),
    ):
        advance_state()
        with pytest.raises(ValueError, match="not trained"):
            topic_terms(model)


@pytest.mark.slow
def test_reads_hdp_model_converted_to_lda():
    model, _ = train_model(tp.HDPModel(initial_k=5, **COMMON_OPTIONS)).convert_to_lda()
    assert_ranking_matches(model, range(model.k))


def test_rejects_randomly_initialized_model():
    model = tp.LDAModel(k=5, **COMMON_OPTIONS)
    for tokens in DOCUMENTS:
        model.add_doc(tokens)
    model.train(0, workers=1)
    with pytest.raises(ValueError, match="not trained"):
        topic_terms(model)


@pytest.mark.parametrize("full", [True, False])
def test_topics_with_no_tokens_are_excluded(full):
    model = tp.LDAModel(k=12, seed=1)
    for document_index in range(30):
        model.add_doc([f"w{document_index % 3}{token_index % 4}" for token_index in range(40)])
    model.train(200, workers=1)
    used_ids = np.flatnonzero(model.get_count_by_topics()).tolist()
    with pytest.warns(
        UserWarning, match=f"{12 - len(used_ids)} of the 12 topics"
    ) as warning_records:
        table = topic_terms(tp.LDAModel.loads(model.saves(full)), "frex")
    assert len(warning_records) == 1
    beta = naive.normalize_rows([model.get_topic_word_dist(topic_id) for topic_id in used_ids])
    naive.assert_matches(table, ["frex"], beta, list(model.used_vocabs), ids=used_ids)


def test_model_documents_are_accepted_as_corpus():
    model = tp.LDAModel(k=3, rm_top=5, seed=0)
    for tokens in load_token_lists():
        model.add_doc(tokens)
    model.train(5, workers=1)
    assert coherence(model, model.docs).equals(coherence(model, load_token_lists()))
