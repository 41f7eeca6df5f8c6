"""Reading gensim models."""

import pickle

import naive
import numpy as np
import polars as pl
import pytest
from helpers import load_token_lists
from topicterms import (
    coherence,
    document_topics,
    label_topics,
    marginal_topic_model,
    read_model,
    term_counts,
    topic_shares,
    topic_terms,
)

models = pytest.importorskip("gensim.models")
Dictionary = pytest.importorskip("gensim.corpora").Dictionary

DOCUMENTS = load_token_lists()


def build_dictionary():
    dictionary = Dictionary(DOCUMENTS)
    dictionary.filter_extremes(no_below=3)
    return dictionary


DICTIONARY = build_dictionary()
VOCAB = [DICTIONARY[index] for index in range(len(DICTIONARY))]
CORPUS = [DICTIONARY.doc2bow(tokens) for tokens in DOCUMENTS]
COUNTS = term_counts(DOCUMENTS, VOCAB)["count"].to_numpy()
COMMON_OPTIONS = {"corpus": CORPUS, "id2word": DICTIONARY, "random_state": 0}

MODEL_FACTORIES = {
    "lda": lambda: models.LdaModel(**COMMON_OPTIONS, num_topics=4),
    "float16": lambda: models.LdaModel(**COMMON_OPTIONS, num_topics=4, dtype=np.float16),
    "multicore": lambda: models.LdaMulticore(**COMMON_OPTIONS, num_topics=4, workers=1),
    "nmf": lambda: models.Nmf(**COMMON_OPTIONS, num_topics=4),
    "hdp": lambda: models.HdpModel(**COMMON_OPTIONS, T=8),
    "ensemble": lambda: fit_ensemble(epsilon=0.3),
}


def fit_ensemble(epsilon):
    return models.EnsembleLda(
        **COMMON_OPTIONS,
        num_topics=3,
        num_models=4,
        topic_model_class="lda",
        epsilon=epsilon,
        passes=4,
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning:gensim", "ignore::DeprecationWarning")
@pytest.mark.parametrize("name", MODEL_FACTORIES)
@pytest.mark.filterwarnings("ignore:.*only one topic")  # The ensemble has one stable topic.
def test_ranking_matches_reference_implementation(name):
    model = MODEL_FACTORIES[name]()
    table = topic_terms(model, naive.MEASURES)
    naive.assert_matches(
        table, naive.MEASURES, naive.normalize_rows(model.get_topics()), VOCAB, counts=COUNTS
    )
    display_model = model.classic_model_representation if name == "ensemble" else model
    for topic, terms in enumerate(label_topics(display_model, n=5)["prob"]):
        # gensim orders ties differently, so the test compares weights instead of terms.
        expected_weights = dict(display_model.show_topic(topic, topn=50))
        assert [expected_weights[term] for term in terms] == list(expected_weights.values())[:5]


def test_time_slices_are_groups():
    dictionary = Dictionary(DOCUMENTS[:12])
    dictionary.filter_extremes(no_below=3)
    corpus = [dictionary.doc2bow(tokens) for tokens in DOCUMENTS[:12]]
    with np.errstate(all="ignore"):
        model = models.LdaSeqModel(
            corpus, [8, 4], dictionary, num_topics=2, em_min_iter=1, em_max_iter=1, random_state=0
        )
    table = topic_terms(model, n_terms=3, by="group").filter(group=1, topic=0)
    assert table["term"].to_list() == [term for term, _ in model.print_topic(0, 1, 3)]
    assert marginal_topic_model(model).topic_ids == (0, 1)
    mean_shares = np.mean(
        [model.doc_topics(document_index) for document_index in range(12)], axis=0
    )
    assert topic_shares(model)["share"].to_list() == pytest.approx(mean_shares)
    late_shares = np.mean([model.doc_topics(index) for index in range(8, 12)], axis=0)
    table = topic_shares(model, by="group").filter(group=1)
    assert table["share"].to_list() == pytest.approx(late_shares)


def test_bags_of_words_are_counted():
    assert term_counts(CORPUS, DICTIONARY)["count"].to_list() == COUNTS.tolist()


def test_missing_or_stale_counts_are_not_used(tmp_path):
    DICTIONARY.save_as_text(tmp_path / "terms.txt")
    merged_dictionary = Dictionary(DOCUMENTS[:100])
    overlapping_dictionary = Dictionary([["a", "a", "a", "b", "b"]])
    merged_dictionary.merge_with(Dictionary(DOCUMENTS[100:]))
    overlapping_dictionary.merge_with(Dictionary([["a", "b"]]))
    for dictionary in (
        Dictionary.load_from_text(str(tmp_path / "terms.txt")),
        Dictionary.from_corpus(CORPUS, DICTIONARY),
        merged_dictionary,
        overlapping_dictionary,
    ):
        model = models.LdaModel([[(0, 1), (1, 2)]], 1, dictionary)
        assert topic_terms(model, n_terms=1).height == 1
        with pytest.raises(ValueError, match="pass counts="):
            topic_terms(model, "lift")


def test_model_without_dictionary_requires_vocab():
    model = models.LdaModel(CORPUS, 4, random_state=0)
    with pytest.raises(ValueError, match="pass vocab="):
        topic_terms(model)
    assert topic_terms(model, vocab=DICTIONARY).equals(topic_terms(MODEL_FACTORIES["lda"]()))


def test_rejects_unsupported_and_untrained_models():
    modified_model = models.LdaModel(CORPUS, 2, build_dictionary())
    modified_model.id2word.filter_n_most_frequent(3)
    cleared_model = MODEL_FACTORIES["lda"]()
    cleared_model.clear()
    for model, message in [
        (cleared_model, "has no state"),
        (modified_model, "dictionary has changed since fitting"),
        (models.LsiModel(CORPUS, 2, DICTIONARY), "loadings are signed"),
        (models.LdaModel(id2word=DICTIONARY), "not trained"),
        (models.Nmf(id2word=DICTIONARY), "not trained"),
        (models.HdpModel(None, DICTIONARY), "not trained"),
        (fit_ensemble(epsilon=1e-9), "no stable topics"),
    ]:
        with pytest.raises(ValueError, match=message):
            topic_terms(model)


SYNTHETIC_CORPUS = [
    [(12 * (index % 5) + term, 1 + (index + term) % 4) for term in range(12)]
    for index in range(300)
]
SYNTHETIC_VOCAB = {index: f"term{index}" for index in range(60)}


def count_tokens_by_topic(model, corpus):
    token_counts = np.zeros(len(model.get_topics()))
    for document in corpus:
        for topic, share in model[document]:
            token_counts[topic] += share * sum(count for _, count in document)
    return token_counts


@pytest.mark.filterwarnings("ignore::RuntimeWarning:gensim", "ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("corpus", "id2word"),
    [(CORPUS, DICTIONARY), (SYNTHETIC_CORPUS, SYNTHETIC_VOCAB)],
    ids=["real", "synthetic"],
)
def test_hdp_keeps_topics_used_by_documents(corpus, id2word):
    model = models.HdpModel(corpus, id2word, random_state=0, max_chunks=30)
    token_counts = count_tokens_by_topic(model, corpus)
    retained_ids = list(marginal_topic_model(model).topic_ids)
    assert (token_counts < 1).sum() > 40
    assert set(np.flatnonzero(token_counts >= 1)) <= set(retained_ids)
    assert (token_counts[retained_ids] < 1).sum() <= 3


def test_lda_topics_with_no_tokens_are_excluded():
    model = models.LdaModel(
        SYNTHETIC_CORPUS, 30, SYNTHETIC_VOCAB, passes=30, decay=0.01, random_state=0
    )
    with pytest.warns(UserWarning, match="of the 30 topics have no tokens"):
        retained_ids = marginal_topic_model(model).topic_ids
    assert (
        list(retained_ids)
        == np.flatnonzero(count_tokens_by_topic(model, SYNTHETIC_CORPUS)).tolist()
    )


def fit_lda(name="LdaModel", corpus=CORPUS, **options):
    return getattr(models, name)(corpus, 4, DICTIONARY, random_state=0, **options)


def fit_lda_in_two_calls():
    model = fit_lda(corpus=CORPUS[:150], update_every=0)
    model.update(CORPUS[150:])
    return model


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"chunksize": 200},
        {"chunksize": 50, "update_every": 0},
        {"chunksize": 50, "update_every": 4},
        {"name": "LdaMulticore", "workers": 1, "chunksize": 50, "batch": True},
        {"name": "LdaMulticore", "workers": 2, "chunksize": 100},
    ],
    ids=str,
)
def test_lda_has_shares_if_each_update_covers_the_corpus(options):
    model = fit_lda(passes=10, **options)
    token_counts = model.inference(CORPUS)[0].sum(axis=0) - model.alpha * len(CORPUS)
    np.testing.assert_allclose(
        topic_shares(model)["share"], token_counts / token_counts.sum(), atol=0.02
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("fit_model", "message"),
    [
        (
            lambda: fit_lda(chunksize=199),
            "online, on 200 documents in batches of 199.*update_every",
        ),
        (lambda: fit_lda("LdaMulticore", workers=1, chunksize=50), "batches of 50.*batch=True"),
        (lambda: fit_lda(offset=64), "offset=64"),
        (fit_lda_in_two_calls, r"a further call of update\(\)"),
    ],
)
def test_lda_has_no_shares_if_its_statistics_are_not_totals(fit_model, message):
    model = fit_model()
    loaded_model = read_model(model)
    for source in (model, loaded_model, pickle.loads(pickle.dumps(loaded_model))):
        assert topic_terms(source, n_terms=1).height == 4
        with pytest.raises(ValueError, match=f"not totals over the corpus.*{message}"):
            topic_shares(source)


def test_coherence_matches_gensim():
    model = MODEL_FACTORIES["lda"]()
    term_lists = label_topics(model, n=10)["prob"].to_list()
    table = coherence(model, CORPUS)
    max_document_length = max(map(len, DOCUMENTS))
    coherence_model = models.CoherenceModel(
        topics=term_lists,
        texts=DOCUMENTS,
        dictionary=DICTIONARY,
        coherence="c_npmi",
        window_size=max_document_length,
        topn=10,
        processes=1,
    )
    assert table["npmi"].to_list() == pytest.approx(
        coherence_model.get_coherence_per_topic(), abs=1e-12
    )
    assert coherence(model, DOCUMENTS).equals(table)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", MODEL_FACTORIES)
def test_document_topics_match_gensim_without_modifying_the_model(name):
    model = MODEL_FACTORIES[name]()
    state = pickle.dumps(model.classic_model_representation if name == "ensemble" else model)
    table = document_topics(model, CORPUS)
    assert table.equals(document_topics(model, iter(DOCUMENTS)))
    assert (
        pickle.dumps(model.classic_model_representation if name == "ensemble" else model) == state
    )
    expected = [dict(model[bag]) for bag in CORPUS]
    errors = [
        abs(share - expected[document].get(topic, 0))
        for document, topic, share in table.drop_nulls().rows()
    ]
    # gensim starts each inference at random values, so a few documents reach another optimum.
    assert np.quantile(errors, 0.8) < 0.03
    assert topic_shares(model, CORPUS)["share"].sum() == pytest.approx(1, abs=0.01)


def test_small_shares_are_kept_and_empty_documents_are_null():
    model = fit_lda(chunksize=20, alpha=0.001)
    with pytest.warns(UserWarning, match="3 of the 4 documents have no term"):
        table = document_topics(model, [DOCUMENTS[0], [], None, ["unknown"]])
    assert 0 < table["share"].min() < model.minimum_probability
    assert table["share"].is_null().to_list() == [False] * 4 + [True] * 12
    metadata = {"half": [0] * 100 + [1] * 100}
    shares = topic_shares(model, CORPUS, metadata=pl.DataFrame(metadata), by="half")
    assert shares["share"].sum() == pytest.approx(2)


def test_weighted_bags_of_words_are_accepted():
    table = document_topics(fit_lda(), models.TfidfModel(CORPUS)[CORPUS[:5]])
    assert table["share"].sum() == pytest.approx(5)


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        ([[(len(VOCAB), 1)]], f"term id from 0 to {len(VOCAB) - 1}"),
        ([[(-1, 1)]], "term id from 0"),
        ([[(0, -1)]], "non-negative count"),
        ([[3, 1, 2]], "expected a pair"),
        (["a raw text"], "Tokenize the documents"),
        (np.ones((2, len(VOCAB))), "is a table or a matrix"),
        ([["unknown"]], "none has a term"),
        ([], "has 0 documents"),
    ],
)
def test_corpus_that_does_not_match_the_model_is_rejected(corpus, message):
    with pytest.raises((ValueError, TypeError), match=message):
        document_topics(fit_lda(), corpus)
