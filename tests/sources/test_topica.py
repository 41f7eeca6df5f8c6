"""Reading topica models."""

import naive
import numpy as np
import pytest
import topica
from helpers import load_token_lists
from topicterms import topic_terms

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

DOCUMENTS = [tokens[:20] for tokens in load_token_lists()[:80]]
GROUPS = ["old"] * 50 + ["new"] * 30


def fit_model(model, *arguments, **options):
    model.fit(DOCUMENTS, *arguments, **options)
    return model


@pytest.mark.parametrize("model_class", [topica.LDA, topica.CTM, topica.NMF])
def test_ranking_matches_reference_implementation(model_class):
    model = fit_model(model_class(3), iters=20)
    table = topic_terms(model, ["prob", "frex", "score"])
    naive.assert_matches(
        table, ["prob", "frex", "score"], naive.normalize_rows(model.topic_word), model.vocabulary
    )
    for topic, labels in enumerate(topica.inspect.label_topics(model, n=30)):
        expected_weights = dict(labels["prob"])
        top_terms = table.filter(measure="prob", topic=topic)["term"]
        weights = [expected_weights[term] for term in top_terms]
        assert weights == list(expected_weights.values())[:10]


def test_content_levels_and_time_slices_are_groups():
    sage = fit_model(topica.SAGE(3), GROUPS, iters=20)
    stm = fit_model(topica.STM(3), content=GROUPS, iters=3)
    dtm = fit_model(topica.DTM(3), [0] * 50 + [1] * 30, iters=2)
    for model, group, beta in [
        (sage, sage.groups[1], sage.topic_word[:, 1]),
        (stm, stm.groups[1], stm.topic_word_by_group[:, 1]),
        (dtm, 1, dtm.topic_word(1)),
    ]:
        table = topic_terms(model, "frex", by="group").filter(group=group)
        naive.assert_matches(table, ["frex"], naive.normalize_rows(beta), model.vocabulary)
        with pytest.raises(ValueError, match='by="group"'):
            topic_terms(model)


def test_rejects_unfitted_and_signed_models():
    with pytest.raises(ValueError, match="not fitted"):
        topic_terms(topica.LDA(3))
    with pytest.raises(ValueError, match="signed"):
        topic_terms(fit_model(topica.LSA(3)))


def test_reads_experimental_models():
    topica.enable_experimental()
    terms = sorted({token for tokens in DOCUMENTS for token in tokens})
    embeddings = np.random.default_rng(0).normal(size=(len(terms), 5))
    for model in (
        fit_model(topica.TreeFieldTM(3), parents=list(range(-1, 79))),
        fit_model(topica.EmbeddingLDA(3, embeddings=embeddings, vocabulary=terms), iters=20),
    ):
        inner_model = getattr(model, "model", model)
        table = topic_terms(model, ["prob", "frex"])
        naive.assert_matches(
            table,
            ["prob", "frex"],
            naive.normalize_rows(inner_model.topic_word),
            inner_model.vocabulary,
        )


def test_topics_with_no_tokens_are_excluded():
    model = topica.LDA(30)
    model.fit(
        [
            [f"w{topic_index}_{term_index}" for term_index in range(15)] * 9
            for topic_index in range(3)
        ]
        * 15
    )
    with pytest.warns(UserWarning, match="of the 30 topics have no tokens"):
        retained_ids = topic_terms(model, n_terms=1)["topic"].to_list()
    assert set(model.doc_topic.argmax(axis=1)) <= set(retained_ids)
    assert np.delete(model.doc_topic, retained_ids, axis=1).max() < 0.02
