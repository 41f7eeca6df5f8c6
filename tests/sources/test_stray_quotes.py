"""Tables saved with quoting off, in which a term starts with a quotation mark."""

import polars as pl
import pytest
from topicterms import read_model


def make_count_table(term, term_index):
    """Return a vocabulary with `term` at `term_index`, and a long table of counts for it."""
    terms = [f"term{index}x" for index in range(400)]
    terms[term_index] = term
    rows = [
        (topic, term, 1 + (index + topic) % 7)
        for topic in range(4)
        for index, term in enumerate(terms)
    ]
    return terms, pl.DataFrame(rows, schema=["topic", "term", "count"], orient="row")


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("term_index", [0, 5, 399])
@pytest.mark.parametrize("term", ['"', '"so'])
def test_stray_quote_error_suggests_quoting_and_quoted_file_is_read(
    tmp_path, term, term_index, separator
):
    terms, table = make_count_table(term, term_index)
    path = tmp_path / "model.csv"
    table.write_csv(path, separator=separator, quote_style="never")
    with pytest.raises(ValueError, match="with quoting enabled"):
        read_model(path)

    table.write_csv(path, separator=separator)
    assert list(read_model(path).vocab) == terms


def test_quoted_term_may_contain_line_break(tmp_path):
    terms, table = make_count_table("two\nlines", 399)
    table.write_csv(tmp_path / "model.csv")
    assert list(read_model(tmp_path / "model.csv").vocab) == terms


def test_quoted_title_may_contain_line_break(tmp_path):
    terms, table = make_count_table("term", 0)
    (tmp_path / "model.csv").write_text('"Topics\nof 2020"\n' + table.write_csv())
    assert list(read_model(tmp_path / "model.csv").vocab) == terms
