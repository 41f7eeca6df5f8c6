"""`class_model` and the log-odds measure."""

import datetime
import pickle

import hypothesis
import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from helpers import ANIMALS, BETA, list_term_values
from hypothesis import strategies as st
from topicterms import TopicModel, class_model, coherence, exclusivity, label_topics, topic_terms

TOKENS = [["bee", "ant", "ant"], ["dog", "cat"], ["elk"], ["ant", "cat"], []]


def to_dense_array(model):
    beta = model.beta
    return scipy.sparse.csr_array((beta.data, beta.indices, beta.indptr), beta.shape).toarray()


def test_documents_are_summed_by_class():
    model = class_model(TOKENS, [7, -1, None, 7, -1])
    assert (model.topic_ids, model.vocab) == ((-1, 7), tuple(ANIMALS))
    assert to_dense_array(model).tolist() == [[0, 0, 1, 1], [3, 1, 1, 0]]
    assert model.counts.tolist() == [3, 1, 2, 1]
    assert class_model(TOKENS, [7, -1, None, 7, -1], ["fox", "cat"]).counts.tolist() == [0, 2]


@pytest.mark.slow
@hypothesis.given(st.integers(0, 2**32), st.sampled_from([3, 64, 129, 3000]), st.integers(1, 30))
def test_class_counts_equal_row_sums_for_any_order_and_input_type(seed, term_count, class_count):
    rng, vocab = np.random.default_rng(seed), [f"t{index:04}" for index in range(term_count)]
    dtm, classes = rng.poisson(0.5, (60, term_count)), rng.integers(class_count, size=60)
    dtm[:, 0] += 1
    dtm[0] += 1
    expected = [dtm[classes == class_id].sum(axis=0).tolist() for class_id in np.unique(classes)]
    order = rng.permutation(60)
    tokens = [rng.permutation(np.repeat(vocab, row)).tolist() for row in dtm[order]]
    for model in (
        class_model(scipy.sparse.csc_array(dtm), classes, vocab),
        class_model(iter(tokens), classes[order]),
        class_model(pl.Series(tokens), pl.Series(classes[order])),
    ):
        assert (to_dense_array(model).tolist(), model.vocab) == (expected, tuple(vocab))


DAYS = [datetime.date(2020, 1, day) for day in (9, 3, 9, 3, 3)]
CLASS_NAMES = ["b", "a", "b", None, "a"]


@pytest.mark.parametrize(
    "classes",
    [
        pl.Series(DAYS),
        pl.Series([5000, 3000, 5000, 3000, 3000]).cast(pl.Datetime("ns", "Asia/Tokyo")),
        pl.Series([True, False, True, False, None]),
        pl.Series([1, -1, 1, -1, 1], dtype=pl.Int8),
        pl.Series([0.5, 0.25, 0.5, float("nan"), 0.5]),
        pl.Series(CLASS_NAMES),
        pl.Series(CLASS_NAMES, dtype=pl.Categorical),
        pl.Series(CLASS_NAMES[::-1], dtype=pl.Enum(["b", "unused", "a"]))
        .reverse()
        .replace({"a": "b", "b": "a"}),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_topic_column_keeps_the_dtype_and_values_of_classes(classes):
    model = class_model(TOKENS, classes)
    documents = classes.to_frame("topic")
    unpickled = pickle.loads(pickle.dumps(model))
    for table in (
        label_topics(model),
        exclusivity(model),
        coherence(model, TOKENS),
        topic_terms(model, n_terms=1),
    ):
        assert table["topic"].dtype == classes.dtype
        assert table["topic"].to_list() == [classes[1], classes[0]]
        assert documents.join(table, on="topic").height >= 4
    assert topic_terms(unpickled).rows() == topic_terms(model).rows()
    assert topic_terms(model, n_terms=1, topics=classes[0])["term"].to_list() == ["ant"]


@pytest.mark.parametrize(
    "classes",
    [
        CLASS_NAMES,
        np.array(CLASS_NAMES),
        pd.Series(CLASS_NAMES),
        pd.Categorical(CLASS_NAMES),
        iter(CLASS_NAMES),
        pd.Series(CLASS_NAMES).values,
        pd.array(CLASS_NAMES, "string[python]"),
        [*CLASS_NAMES[:3], pd.NA, "a"],
        [*CLASS_NAMES[:3], np.nan, "a"],
    ],
)
def test_accepts_every_container_of_classes(classes):
    assert topic_terms(class_model(TOKENS, classes)).equals(
        topic_terms(class_model(TOKENS, pl.Series(CLASS_NAMES)))
    )


def test_class_without_tokens_is_dropped_with_a_warning():
    with pytest.warns(UserWarning, match="have no tokens and are omitted: 1$"):
        assert class_model(TOKENS, [0, 2, 2, 0, 1]).topic_ids == (0, 2)


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        ([1, 2], "2 values for 5 documents"),
        ([None] * 5, "contains only nulls"),
        ([1, "a", 1, 1, 1], "must have one type.*got int and str"),
        ([[1]] * 5, "expected one scalar for each document"),
        ("abcde", "names the column 'abcde', but corpus contains"),
    ],
)
def test_rejects_invalid_classes(classes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        class_model(TOKENS, classes)


@pytest.mark.parametrize("classes", [[0, 1, 0], ["a", "b", "a"], np.array([-1, -1, 1])])
def test_rejects_document_classes_passed_as_topic_ids(classes):
    with pytest.raises(ValueError, match=r"use class_model\(corpus, classes\)"):
        topic_terms(np.ones((3, 4)), vocab=ANIMALS, topics=classes)
    with pytest.raises(ValueError, match=r"use class_model\(corpus, classes\)"):
        TopicModel(np.ones((3, 4)), ANIMALS, topic_ids=classes)


def test_log_odds_worked_example():
    table = topic_terms([[3, 2, 1, 0], [1, 0, 1, 4]], "log_odds", vocab=ANIMALS)
    assert list_term_values(table, topic=0) == [("bee", 0.9545662), ("ant", 0.8599349), ("cat", 0)]
    assert list_term_values(table, topic=1)[0] == ("dog", 1.6813615)


@pytest.mark.slow
@hypothesis.given(
    st.integers(0, 2**32),
    st.integers(2, 6),
    st.sampled_from([2, 40, 3000]),
    st.sampled_from([0.2, 3, 1e9]),
)
def test_log_odds_matches_its_definition(seed, topic_count, term_count, mean):
    rng, vocab = np.random.default_rng(seed), [f"t{index}" for index in range(term_count)]
    counts = rng.poisson(mean * rng.random(term_count), (topic_count, term_count)) + (
        np.arange(term_count) < 2
    )
    table = topic_terms(counts, ["prob", "log_odds"], vocab=vocab)
    sparse = topic_terms(scipy.sparse.csr_array(counts), "log_odds", vocab=vocab)
    assert table.filter(measure="log_odds").equals(sparse)
    for topic, expected in enumerate(naive.compute_log_odds(counts)):
        topic_table = sparse.filter(topic=topic)
        top_values = -np.sort(-expected[counts[topic] > 0])[:10]
        for values in (topic_table["value"], expected[list(map(vocab.index, topic_table["term"]))]):
            np.testing.assert_allclose(values, top_values, atol=1e-8)


@pytest.mark.parametrize("counts", [[[1, 0], [3, 0]], [[1, 0], [0, 1]]])
def test_log_odds_is_never_nan(counts):
    table = topic_terms(counts, "log_odds", vocab=["a", "b"])
    assert table.height == len(counts)
    assert table["value"].is_finite().all()


@pytest.mark.parametrize("beta", [BETA, np.log(BETA), BETA * 10 + 0.01])
def test_log_odds_requires_integer_counts(beta):
    with pytest.raises(ValueError, match=r"integer counts, such as the result of class_model\(\)"):
        topic_terms(beta, "log_odds", vocab=ANIMALS)


@pytest.mark.parametrize(
    ("classes", "expected_ids"),
    [
        (pd.array([9, 3, 9, None, 3], "Int64"), (3, 9)),
        (pd.Series([9, 3, 9, None, 3], dtype="Int8"), (3, 9)),
        (
            pd.Categorical(["high", "low", "high", None, "low"], ["low", "high"], True),
            ("low", "high"),
        ),
        (pd.Series(pd.cut([11, 6, 11, 0, 6], [5, 10, 15])), ("(5, 10]", "(10, 15]")),
        (
            pd.IntervalIndex(pd.cut([11, 6, 11, 0, 6], [5.0, 10, 15])),
            ("(5.0, 10.0]", "(10.0, 15.0]"),
        ),
    ],
)
def test_pandas_classes_keep_their_sort_order(classes, expected_ids):
    model = class_model(TOKENS, classes)
    assert (model.topic_ids, to_dense_array(model)[0].tolist()) == (expected_ids, [0, 0, 1, 1, 0])


def test_accepts_pandas_arrays_as_vocabulary():
    for vocab in (pd.Series(ANIMALS).values, pd.Series(ANIMALS * 2).unique()):
        assert TopicModel(BETA, vocab).vocab == tuple(ANIMALS)


def test_rejects_series_with_differently_ordered_indexes():
    table = pd.DataFrame({"tokens": TOKENS, "k": [0, 1, 0, 1, 1]})
    with pytest.raises(ValueError, match="same index in a different order"):
        class_model(table["tokens"], table["k"].sort_values())


def test_single_class_has_no_terms_for_comparative_measures():
    with pytest.warns(
        UserWarning, match="only one topic, so no terms are ranked by score or log_odds"
    ):
        labels = label_topics(
            class_model(TOKENS, [0] * 5), n=1, measure=["score", "prob", "log_odds"]
        )
    assert labels.rows() == [(0, [], ["ant"], [])]


def test_single_topic_group_has_no_score_terms():
    table = pl.DataFrame({"g": [*"aabbbb"], "topic": [0, 0, 0, 0, 1, 1], "term": [*"xyxyxy"]})
    with pytest.warns(UserWarning, match=r"some groups \('a'\) have only one topic"):
        terms = topic_terms(table.with_columns(n=pl.Series([1, 2, 3, 1, 1, 5])), "score", by="g")
    assert set(terms["g"]) == {"b"}


@pytest.mark.parametrize("error", [TypeError("user " * 200), ValueError("user")])
def test_iterator_exception_propagates_unchanged(error):
    def yield_then_raise(first_item):
        yield first_item
        raise error

    message = str(error)
    for call in (
        lambda: class_model(yield_then_raise([(0, 1)]), [0, 1], ANIMALS),
        lambda: class_model(yield_then_raise(["ant"]), [0, 1]),
        lambda: class_model(TOKENS, yield_then_raise(0)),
    ):
        with pytest.raises(type(error)) as exc_info:
            call()
        assert (exc_info.value, str(exc_info.value)) == (error, message)
