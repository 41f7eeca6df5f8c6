"""The input types of `counts=`, and `term_counts`."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from helpers import ANIMALS, BETA, DATA
from topicterms import (
    TopicModel,
    class_model,
    coherence,
    example_model,
    label_topics,
    term_counts,
    topic_terms,
)

COUNTS = [3, 1, 4, 2]
DTM = np.array([[2, 0, 1, 2], [1, 1, 3, 0]])
TOKENS = [["ant", "ant", "cat", "dog", "dog"], [], ["bee", "cat", "ant", "cat", "cat"]]
LONG_CORPUS = pl.DataFrame(
    {"document": [*"aaabbb"], "term": ["ant", "cat", "dog", *ANIMALS[:3]], "n": [2, 1, 2, 1, 1, 3]}
)
STM_CORPUS = {
    "documents": [np.array([[1, 3, 4], [2, 1, 2]]), [[1, 2, 3], [1, 1, 3]]],
    "vocab": ANIMALS,
}


@pytest.mark.parametrize(
    "counts",
    [
        pl.Series(COUNTS),
        pd.Series(COUNTS),
        DTM,
        scipy.sparse.csc_array(DTM),
        scipy.sparse.csr_matrix(DTM).sum(0),
        pd.DataFrame(DTM, columns=ANIMALS).iloc[:, ::-1],
        pl.DataFrame(
            {"Term": ["dog", "cat", "elk", "ant", "bee", "cat"], "COUNT": [2, 1, 9, 3, 1, 3]}
        ),
        pl.LazyFrame({"word": ANIMALS[::-1], "n": COUNTS[::-1]}),
        pd.DataFrame({"count": COUNTS[::-1]}, index=pd.Index(ANIMALS[::-1], name="term")),
        Counter(token for document in TOKENS for token in document),
        pd.Series(COUNTS, index=ANIMALS).sort_values(),
        pd.Series(COUNTS, index=ANIMALS).sort_values().to_frame(),
        pd.DataFrame(DTM),
        pd.DataFrame(DTM, ["d1", "d2"], ANIMALS).assign(term=[1, 2], count=[3, 4]),
    ],
)
def test_accepts_every_input_type_of_counts(counts):
    assert TopicModel(BETA, ANIMALS, counts).counts.tolist() == COUNTS


@pytest.mark.parametrize("counts", [DATA / "inaugural_stm_data.rds", STM_CORPUS, TOKENS, DTM])
def test_counts_stm_data_and_stored_counts_are_equivalent(counts):
    beta, vocab = BETA, ANIMALS
    if isinstance(counts, Path):
        beta, vocab = example_model().beta, example_model().vocab
    expected = topic_terms(beta, "lift", counts=term_counts(counts, vocab), vocab=vocab)
    assert topic_terms(TopicModel(beta, vocab, counts), "lift").equals(expected)
    assert topic_terms(beta, "lift", counts=counts, vocab=vocab).equals(expected)
    assert topic_terms(beta, "lift", stm_data=counts, vocab=vocab).equals(expected)


def test_reads_counts_from_a_pandas_series_csv(tmp_path):
    pd.Series(COUNTS, index=ANIMALS).to_csv(tmp_path / "counts.csv")
    assert TopicModel(BETA, ANIMALS, tmp_path / "counts.csv").counts.tolist() == COUNTS


def test_small_integers_do_not_overflow():
    dtm = np.full((300, 4), 100, dtype=np.int8)
    for counts in (dtm, scipy.sparse.csr_array(dtm)):
        assert TopicModel(BETA, ANIMALS, counts).counts.tolist() == [30_000] * 4


def test_missing_term_gets_zero_count_with_a_warning():
    with pytest.warns(
        UserWarning, match="2 of the model's 4 terms .*'bee', 'dog'"
    ) as warning_records:
        table = topic_terms(BETA, "lift", counts={"ant": 1, "cat": 1}, vocab=ANIMALS)
    assert set(table["term"]) == {"ant", "cat"}
    assert warning_records[0].filename == __file__


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"elk": 1}, "no term in common"),
        ([1, -1, 1, 1], "contains -1.*non-negative"),
        (DTM - np.eye(2, 4, dtype=int) * 2, "non-negative integer counts; got -1"),
        ([1, np.nan, 1, 1], "contains nan"),
        (pl.DataFrame({"term": ANIMALS, "count": [1, None, 1, 1]}), "contains nan"),
        ([1, 0.5, 1, 1], r"integer counts; got 0\.5"),
        ({"ant": 2, "bee": 0, "cat": 3, "dog": 1}, "looks like a vocabulary"),
        ([0, 0, 0, 0], "only zeros"),
        ([1, 2, 3], "counts has 3 terms; expected 4"),
        (DTM.T, "counts has 2 terms"),
        (pl.DataFrame({"token": ANIMALS, "total": COUNTS}), "expected 'term' and 'count'"),
        (pd.Series(COUNTS).sort_values(), "unsorted integer index"),
    ],
)
def test_rejects_invalid_counts(counts, message):
    with pytest.raises(ValueError, match=message):
        topic_terms(BETA, "lift", counts=counts, vocab=ANIMALS)


@pytest.mark.parametrize(
    "options", [{"measure": "lift"}, {"measure": "relevance"}, {"shrink": True}, {"min_count": 2}]
)
def test_count_based_options_require_counts(options):
    with pytest.raises(ValueError, match="pass counts="):
        topic_terms(BETA, vocab=ANIMALS, **options)
    with pytest.raises(ValueError, match="pass wordcounts="):
        label_topics(BETA, ANIMALS, **options)


def test_precedence_is_counts_then_stm_data_then_stored_counts():
    def rank_by_lift(stored_counts, **options):
        return topic_terms(TopicModel(BETA, ANIMALS, stored_counts), "lift", **options)

    assert rank_by_lift([9, 9, 9, 9], stm_data=STM_CORPUS).equals(rank_by_lift(COUNTS))
    assert rank_by_lift([9, 9, 9, 9], stm_data=STM_CORPUS, counts=[1, 2, 3, 4]).equals(
        rank_by_lift([1, 2, 3, 4])
    )


@pytest.mark.parametrize(
    "corpus",
    [
        STM_CORPUS,
        [np.array(document) for document in STM_CORPUS["documents"]],
        DTM,
        pa.array(TOKENS),
        [None, *TOKENS],
        pl.Series([*TOKENS, None, [None]]),
        scipy.sparse.csr_array(DTM),
        pd.DataFrame(DTM, columns=ANIMALS),
        TOKENS,
        iter(TOKENS),
        pd.DataFrame(DTM, [5, 6]),
        pd.Series(TOKENS),
        pd.DataFrame({"tokens": TOKENS}, [4, 5, 6]),
        pl.Series(TOKENS),
        pl.DataFrame({"tokens": TOKENS}),
        LONG_CORPUS,
        LONG_CORPUS.to_pandas().pivot(index="document", columns="term", values="n"),
        [[(0, 2), (2, 1), (3, 2)], [], [(0, 1), (1, 1), (2, 3)]],
    ],
)
def test_accepts_every_input_type_of_corpus(corpus):
    assert term_counts(corpus, ANIMALS).equals(pl.DataFrame({"term": ANIMALS, "count": COUNTS}))


def test_tokens_are_counted_in_order_of_first_appearance():
    expected = [("ant", 3), ("cat", 4), ("dog", 2), ("bee", 1)]
    assert term_counts(TOKENS).rows() == term_counts(pl.Series(TOKENS)).rows() == expected


def test_counts_of_stm_corpus_match_the_fit():
    model = example_model()
    table = term_counts(DATA / "inaugural_stm_data.rds")
    assert table.rows() == list(zip(model.vocab, model.counts, strict=True))


@pytest.mark.parametrize(
    ("corpus", "vocab", "message"),
    [
        (["the ant", "the bee"], None, "pass a list of tokens for each"),
        (DTM, None, "term ids and no vocabulary; pass vocab="),
        (DTM.T, ANIMALS, "2 terms; expected 4"),
        ([[(4, 1)]], ANIMALS, "term id 4; expected an integer from 0 to 3"),
        (
            {"documents": [[[0], [1]]], "vocab": ANIMALS},
            None,
            "term id 0; expected an integer from 1 to 4",
        ),
        ([["elk"]], ANIMALS, "no term in common"),
        ([[]], None, "no tokens"),
        (pl.Series([1, 2]), None, r"numeric array of shape \(2,\); expected documents"),
        (DATA / "inaugural_stm.rds", None, "contains no corpus"),
        (pl.Series(["the ant ran", "a bee", "cat"]), None, "contains raw texts"),
        (pl.DataFrame({"text": ["the ant", "a bee"]}), ANIMALS, "contains raw texts"),
        (DTM.tolist(), ANIMALS, "may be token ids"),
        ([[0, 2, 2], [1]], ANIMALS, "may be token ids"),
        (pl.Series([[0, 2], [1]]), ANIMALS, "Convert token ids to terms"),
        (DTM / 3, ANIMALS, "integer counts; got 0.666667.*TF-IDF"),
        ([[(0, 0.5)]], ANIMALS, "TF-IDF"),
        (
            pl.DataFrame({"id": [11, 7], "text": ["an ant", "a bee"], "x": [2, 3]}),
            None,
            "pass only that column",
        ),
        (pl.DataFrame({"lemma": ANIMALS, "freq": COUNTS, "docs": COUNTS}), None, "expected 'term'"),
        (pd.DataFrame(DTM.T, ANIMALS, ["a.txt", "b.txt"]), None, "Transpose the table"),
        ([["ant", 1]], None, "strings as tokens; got 1"),
    ],
)
def test_rejects_invalid_corpora(corpus, vocab, message):
    with pytest.raises((TypeError, ValueError), match=message):
        term_counts(corpus, vocab)


def test_rejects_total_rows_and_columns():
    table = pd.DataFrame(DTM + 1, ["a", "b"], ANIMALS)
    totals = pl.DataFrame({"term": [*ANIMALS, "total"], "n": [*COUNTS, 10]})
    for corpus in (table.assign(All=table.sum(axis=1)), table.T.assign(c=table.sum()).T, totals):
        with pytest.raises(ValueError, match="is the sum of the others"):
            term_counts(corpus)
    assert TopicModel(BETA, ANIMALS, totals).counts.tolist() == COUNTS


def test_nested_lists_beyond_the_id_range_are_read_as_a_matrix():
    assert term_counts((DTM * 9).tolist(), ANIMALS)["count"].to_list() == [
        9 * count for count in COUNTS
    ]


@pytest.mark.parametrize("texts", [["ant bee", "cat", "dog"], ["河流很长", "我喜欢猫"]])
def test_rejects_raw_texts_in_any_container(texts):
    for corpus in (texts, pl.Series(texts), pd.Series(texts), pl.DataFrame({"token": texts})):
        with pytest.raises(ValueError, match="contains raw texts"):
            term_counts(corpus)
    assert term_counts(pl.Series(texts).implode())["term"].to_list() == texts


def test_long_document_table_is_read_as_a_corpus(tmp_path):
    expected = coherence(BETA, DTM, vocab=ANIMALS)
    LONG_CORPUS.write_csv(tmp_path / "corpus.csv")
    for corpus in (
        LONG_CORPUS,
        LONG_CORPUS.sort("term"),
        LONG_CORPUS.reverse(),
        tmp_path / "corpus.csv",
    ):
        assert coherence(BETA, corpus, vocab=ANIMALS).equals(expected)
    class_frame = class_model(DTM, ["x", "y"], ANIMALS).to_frame()
    assert (
        class_model(LONG_CORPUS.sort("term", "document"), ["x", "y"], ANIMALS)
        .to_frame()
        .equals(class_frame)
    )
    with pytest.raises(ValueError, match="classes are ambiguous: sort it by 'document'"):
        class_model(LONG_CORPUS.reverse(), ["x", "y"])
    with pytest.raises(ValueError, match="it is a corpus, not a model"):
        topic_terms(LONG_CORPUS)


@pytest.mark.parametrize(
    ("column_name", "document_ids"), [("post_id", [7, 3]), ("respondent", [101, 107])]
)
def test_rejects_an_id_like_column_in_a_document_term_table(column_name, document_ids):
    table = pl.DataFrame(DTM, ANIMALS).insert_column(0, pl.Series(column_name, document_ids))
    with pytest.raises(
        ValueError, match=f"'{column_name}' appears to contain ids.*rename it to 'doc_id'"
    ):
        term_counts(table)
    assert term_counts(table.rename({column_name: "doc_id"}))["count"].to_list() == COUNTS


@pytest.mark.parametrize("name", ["dfm", "tm", "tm_transposed"])
def test_reads_r_document_term_matrices(name):
    path = DATA / "r" / f"{name}.rds"
    assert term_counts(path, ANIMALS)["count"].to_list() == COUNTS
    assert coherence(BETA, path, vocab=ANIMALS).equals(coherence(BETA, TOKENS, vocab=ANIMALS))


def test_counts_conditional_and_large_list_columns():
    frame = pl.DataFrame({"tokens": TOKENS * 50, "mask": [True, False, False] * 50})
    conditional_tokens = pl.when("mask").then("tokens").otherwise(pl.lit(["bee"]))
    for column in (
        frame.select(conditional_tokens).to_series(),
        frame.select(pl.when("mask").then("tokens")),
    ):
        rows = column.to_series() if isinstance(column, pl.DataFrame) else column
        expected = Counter(token for tokens in rows.to_list() for token in tokens or ())
        assert dict(term_counts(column).rows()) == expected
    large_lists = pa.array(TOKENS, pa.large_list(pa.large_string()))
    for column in (
        large_lists,
        pa.chunked_array([large_lists[:1], large_lists[1:]]),
        pa.table({"tokens": large_lists}),
    ):
        assert term_counts(column, ANIMALS)["count"].to_list() == COUNTS
