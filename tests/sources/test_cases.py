"""One 4 × 12 model in realistic export formats. Each file covers one class of input defect."""

import numpy as np
import polars as pl
import pytest
from helpers import CASES, CASES_MODEL, assert_same_ranking
from topicterms import TopicModel, read_model, term_counts, topic_terms

VOCAB_PATH = CASES / "vocab.txt"


def parametrize_files(directory):
    paths = sorted((CASES / directory).iterdir())
    return pytest.mark.parametrize("path", paths, ids=[path.name for path in paths])


@parametrize_files("same")
def test_reads_self_contained_files(path):
    assert_same_ranking(read_model(path), CASES_MODEL)


@parametrize_files("same_with_vocab")
def test_matrix_without_header_requires_vocab(path):
    assert_same_ranking(read_model(path, vocab=VOCAB_PATH), CASES_MODEL)
    with pytest.raises(ValueError, match="no header: pass vocab="):
        read_model(path)


AMBIGUOUS_TABLE_ERRORS = {
    "pivot_margins.csv": "the topic 'All' is the sum of the others: drop it",
    "terms_in_rows_no_header.csv": "no header: its first row, with 'number', contains values. Add",
    "total_column.csv": "the column 'Total' is not numbered, as the other topics are: drop it",
    "total_row.csv": "sums to 1 only without 'Total': drop it",
    "wide_counts_cluster_column.csv": "'cluster' appears to contain ids.*rename it to 'topic_id'",
    "wide_counts_word_index_first.csv": "'index' appears to contain ids.*complete=True",
    "wide_share_column.csv": "sums to 1 only without 'Marginal Topic Probability': drop it",
}


@parametrize_files("same_or_rejected")
def test_reads_model_or_names_ambiguous_label(path):
    if path.name in AMBIGUOUS_TABLE_ERRORS:
        with pytest.raises(ValueError, match=AMBIGUOUS_TABLE_ERRORS[path.name]):
            read_model(path)
    else:
        assert_same_ranking(path, CASES_MODEL)


@parametrize_files("tables/with_complete")
def test_ambiguous_complete_table_requires_complete(path):
    with pytest.raises(ValueError, match=r"read_model\(source, complete=True\)"):
        topic_terms(path)
    assert_same_ranking(read_model(path, complete=True), CASES_MODEL)


@parametrize_files("tables/rejected")
def test_rejects_tables_with_extra_or_missing_values(path):
    expected_errors = {
        "count_column.csv": "'Count' has only positive integers among fractional weights",
        "n_docs_column.csv": "'n_docs' has only positive integers among fractional weights",
        "remarks_column.csv": "if 'Remarks' does not label the rows, drop it",
        "top_20_counts.csv": "truncated to its top terms: each of the 10 topics has exactly 20 of",
        "period_column.csv": "'period' appears to contain ids",
        "post_id_column.csv": "'post_id' appears to contain ids",
        "size_column_two_topics.csv": "sums to 1 only without 'n_docs'",
        "some_terms_only.csv": "topic . sums to only 0.",
    }
    with pytest.raises(ValueError, match=expected_errors[path.name]):
        read_model(path)


@parametrize_files("tables/same")
def test_two_standard_column_names_determine_the_third(path):
    assert_same_ranking(path, CASES_MODEL)


def test_fixes_in_error_messages_resolve_ambiguity():
    directory = CASES / "same_or_rejected"
    cluster_table = pl.read_csv(directory / "wide_counts_cluster_column.csv")
    assert_same_ranking(cluster_table.rename({"cluster": "topic_id"}), CASES_MODEL)
    assert_same_ranking(pl.read_csv(directory / "total_column.csv").drop("Total"), CASES_MODEL)
    word_index_path = directory / "wide_counts_word_index_first.csv"
    assert_same_ranking(read_model(word_index_path, complete=True), CASES_MODEL)


NON_MODEL_ERRORS = {
    "cut_count_threshold.csv": "truncated to its top terms",
    "cut_top_4_pivoted.csv": "truncated to its top terms",
    "cut_weight_threshold.csv": "truncated to its top terms",
    "document_topics.csv": "looks like documents × topics",
    "lda.model.expElogbeta.npy": (
        "gensim's auxiliary file, and not the probabilities: load the model"
    ),
    "mallet_doc_topics.txt": "looks like documents × topics",
    "top_words.csv": "contains only word lists: export the full matrix",
    "topic_given_term.csv": r"each term sums to 1 over the topics.*P\(topic given term\)",
    "word_list.csv": "contains terms and ids, not a model",
}


@parametrize_files("rejected")
@pytest.mark.parametrize("vocab", [None, VOCAB_PATH], ids=["alone", "with vocab"])
def test_rejects_files_without_topic_term_matrix(path, vocab):
    with pytest.raises(ValueError, match=NON_MODEL_ERRORS[path.name]):
        read_model(path, vocab=vocab)


@parametrize_files("counts")
def test_reads_count_files_unless_number_format_is_ambiguous(path):
    if path.name == "rejected_thousands.csv":
        with pytest.raises(
            ValueError, match=r"line 3: '1\.170' .* decimal separator or a thousands separator"
        ):
            topic_terms(CASES_MODEL, "lift", counts=path)
    else:
        expected = topic_terms(CASES_MODEL, "lift", counts=CASES / "counts.csv")
        assert topic_terms(CASES_MODEL, "lift", counts=path).equals(expected)


@parametrize_files("vocab")
def test_reads_vocab_files_unless_lines_have_ids(path):
    matrix_path = CASES / "same_with_vocab" / "savetxt.csv"
    if path.name == "write_table.txt":
        assert read_model(matrix_path, vocab=path).vocab == CASES_MODEL.vocab
    else:
        with pytest.raises(
            ValueError, match=r"line \d is .*(its id|a row number).*save only the terms"
        ):
            read_model(matrix_path, vocab=path)


@pytest.mark.parametrize("first_term", ["no", "number", "index", "k", "word", "^x$"])
def test_first_term_may_equal_reserved_column_name(first_term, tmp_path):
    terms = [first_term, *(term for term in CASES_MODEL.vocab if term != first_term)][:12]
    counts = (CASES_MODEL.beta * 800).round().astype(int)
    table = pl.DataFrame(counts, terms, orient="row").to_pandas().set_axis([1, 2, 3, 4])
    table.to_csv(tmp_path / "fit.csv")
    for source in (table, tmp_path / "fit.csv", table.rename_axis("topic").reset_index()):
        assert_same_ranking(source, TopicModel(counts, terms))
    assert term_counts(table).rows() == list(zip(terms, np.sum(counts, axis=0), strict=True))
