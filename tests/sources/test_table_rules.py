"""The documented rules for tables, each tested on both sides of its threshold."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from helpers import CASES_MODEL, DATA, assert_same_ranking, load_token_lists
from polars.testing import assert_frame_equal
from topicterms import (
    GroupedModel,
    TopicModel,
    class_model,
    example_model,
    label_topics,
    read_model,
    topic_terms,
)
from topicterms._cli.command import main

PROBABILITIES = pd.DataFrame(CASES_MODEL.beta, range(1, 5), CASES_MODEL.vocab)
COUNTS = (PROBABILITIES * 800).round().astype(int)
LONG = TopicModel(COUNTS.to_numpy(), CASES_MODEL.vocab).to_frame()
COMPLETE_HINT = r"read_model\(source, complete=True\)"
COLUMNS_HINT = r"read_model\(source, columns="


def rename_long_columns(*names):
    return LONG.rename(dict(zip(LONG.columns, names, strict=True)))


def assert_rejected(table, message):
    with pytest.raises(ValueError, match=message):
        read_model(table)


def make_long_table(rows, value_column="count"):
    """Return a long table with one topic for each item of `rows`, omitting zero values."""
    records = [
        (topic, f"term {term_index}", weight)
        for topic, row in enumerate(rows)
        for term_index, weight in enumerate(row)
        if weight
    ]
    return pl.DataFrame(records, ["topic", "term", value_column], orient="row")


@pytest.mark.parametrize(
    "table",
    [
        rename_long_columns("book", "word", "n"),
        rename_long_columns("topic", "lemma", "weight"),
        rename_long_columns("topic", "term", "len"),
        PROBABILITIES.rename(columns={"index": "x"})
        .reset_index()
        .melt("index")
        .replace("x", "index"),
        PROBABILITIES.T.reset_index().melt("index"),
        PROBABILITIES.rename_axis("topic").reset_index().melt("topic"),
        PROBABILITIES.T.rename_axis("term").reset_index().melt("term"),
        rename_long_columns("Var1", "Var2", "value"),
        rename_long_columns("Var2", "Var1", "Freq").select("Var1", "Var2", "Freq"),
        PROBABILITIES.set_axis(["work", "sea", "land", "figures"]) * 7,
        (PROBABILITIES * 7)
        .T.rename_axis("word")
        .set_axis(["work", "sea", "land", "figures"], axis=1),
        (PROBABILITIES * 7).T,
    ],
)
def test_column_names_determine_layout(table, tmp_path):
    if isinstance(table, pl.DataFrame):
        table.write_csv(tmp_path / "fit.csv")
    else:
        table.to_csv(tmp_path / "fit.csv")
    assert_same_ranking(table, CASES_MODEL)
    assert_same_ranking(tmp_path / "fit.csv", CASES_MODEL)


@pytest.mark.parametrize(
    "names", [("book", "lemma", "size"), ("document", "term", "n"), ("term", "topic", "rank")]
)
def test_columns_argument_selects_long_table_columns(names, tmp_path):
    table = rename_long_columns(*names).with_columns(pl.col(names[1]).replace("the", "007"))
    table.write_csv(tmp_path / "fit.csv")
    for source in (table, tmp_path / "fit.csv"):
        model = read_model(source, columns=names)
        assert model.to_frame()["term", "count"].rows() == table[names[1], names[2]].rows()
    with pytest.raises(ValueError, match=r"columns must name .* got 'x'\. Use one of"):
        read_model(table, columns=(*names[:2], "x"))


def test_rejects_third_column_invalid_for_inferred_role():
    rank = pl.col("count").rank("ordinal", descending=True).over("topic")
    assert_rejected(LONG.select("topic", "term", rank=rank), "only word lists")
    assert_rejected(
        LONG.select("topic", "term", position=rank), f"ranks of each topic's terms.*{COLUMNS_HINT}"
    )
    tied_rank = (pl.col("count") // 20).rank("min", descending=True).over("topic")
    assert_rejected(LONG.select("topic", "term", position=tied_rank), "ranks of each topic's terms")
    assert_rejected(
        LONG.filter(topic=0).select("term", "count").with_row_index("code"), COLUMNS_HINT
    )
    assert_rejected(LONG.select("term", "count", share=pl.col("count") / 800), COLUMNS_HINT)
    assert_rejected(
        rename_long_columns("Var1", "Var2", "value").with_columns(
            Var1="a" + pl.col("Var1").cast(str)
        ),
        COLUMNS_HINT,
    )


def test_numeric_terms_remain_strings_with_columns_argument(tmp_path):
    (tmp_path / "fit.csv").write_text("Sales\nshop,code,units\na,1.50,1\na,2,5\nb,1.50,3\nb,2,1\n")
    assert read_model(tmp_path / "fit.csv", columns=("shop", "code", "units")).vocab == (
        "1.50",
        "2",
    )


@pytest.mark.parametrize("value_column", ["beta", "weight"])
def test_probabilities_must_sum_to_one(value_column):
    read_model(make_long_table([[0.7, 0.2, 0.081], [0.1, 0.3, 0.619]], value_column))
    assert_rejected(
        make_long_table([[0.7, 0.2, 0.079], [0.1, 0.3, 0.6]], value_column),
        f"only 0.979.*{COMPLETE_HINT}",
    )
    read_model(make_long_table([[0.7, 0.2999995, 0], [0.1, 0.3, 0.6]], value_column))
    assert_rejected(
        make_long_table([[0.7, 0.299998, 0], [0.1, 0.3, 0.6]], value_column),
        f"only 0.999998.*{COMPLETE_HINT}",
    )


def test_values_summing_above_one_are_probabilities_only_by_column_name():
    rows = [[0.7, 0.2, 0.15], [0.1, 0.3, 0.45]]
    read_model(make_long_table(rows, "weight"))
    assert_rejected(
        make_long_table([rows[0], [0.1, 0.3, 0.6]], "beta"), f"sums to 1.05.*{COMPLETE_HINT}"
    )
    assert read_model(make_long_table(rows, "beta"), complete=True).scale == "weights"


def test_minimum_count_must_be_one_in_most_sparse_topics():
    rows_with_one = [[9, 1, 0, 5], [0, 7, 1, 2]]
    rows_without_one = [[0, 9000, 2, 4], [6, 0, 3, 3]]
    dense_row = [2, 3, 40, 8]
    read_model(make_long_table([*rows_with_one, rows_without_one[0], dense_row, dense_row[::-1]]))
    assert_rejected(
        make_long_table([*rows_with_one, *rows_without_one]),
        f"topic 2 has 3 of the 4 terms.*below 2.*{COMPLETE_HINT}",
    )


def test_minimum_weight_must_be_within_thousandth_of_maximum():
    read_model(make_long_table([[50.5, 0.0504, 0], [0, 2.5, 0.0024]], "weight"))
    assert_rejected(
        make_long_table([[50.5, 0.0506, 0], [0, 2.5, 0.0026]], "weight"), f"0.0506.*{COMPLETE_HINT}"
    )


@pytest.mark.parametrize("missing_marker", ["", "NA"])
def test_missing_pivot_values_are_absent_pairs(missing_marker, tmp_path):
    tokens = load_token_lists()
    model = class_model(tokens, np.arange(len(tokens)) % 4)
    pivot = model.to_frame().to_pandas().pivot(index="topic", columns="term", values="count")
    pivot.to_csv(tmp_path / "fit.csv", na_rep=missing_marker)
    for source in (pivot, pl.from_pandas(pivot, include_index=True), tmp_path / "fit.csv"):
        assert_same_ranking(source, model)
    probabilities = pivot.div(pivot.sum(axis=1), axis=0)
    assert_frame_equal(topic_terms(np.log(probabilities)), topic_terms(model))
    assert_rejected(pivot.where(pivot > 1), "no value below 2")
    assert_rejected(probabilities.iloc[:, 1:], "sums to only 0.99")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (COUNTS.assign(Summe=COUNTS.sum(axis=1)), "the term 'Summe' is the sum"),
        (pd.concat([COUNTS, COUNTS.sum().to_frame(9).T]), "the topic 9 is the sum"),
        (COUNTS.assign(share=[0.4, 0.3, 0.2, 0.1]), "'share' sums to 1 over the topics"),
        (
            (PROBABILITIES * 7).assign(members=[31, 12, 40, 9]),
            "'members' has only positive integers",
        ),
        (
            (PROBABILITIES * 7).assign(members=31).iloc[:, ::-1],
            "'members' has only positive integers",
        ),
        (COUNTS.assign(n_docs=[31, 12, 40, 9]), "'n_docs' is named like a size"),
        (COUNTS.assign(Size=[31, 12, 40, 9]).iloc[:, ::-1], "'Size' is named like a size"),
        (
            COUNTS.set_axis([*"abcd"]).T.assign(support=range(20, 8, -1)).rename_axis("term"),
            "'support' is named like a size",
        ),
        (PROBABILITIES / PROBABILITIES.sum(), r"P\(topic given term\)"),
        (PROBABILITIES.assign(size=[0.011, 0.003, 0.004, 0.002]), "only without 'size'"),
        ((PROBABILITIES * 0.99).assign(size=[31, 12, 40, 9]), "only without 'size'"),
        (PROBABILITIES.assign(size=9.5).iloc[:, ::-1].assign(share=0.3), "only without 'size'"),
        (PROBABILITIES.T.assign(**{"5": range(12)}), "the topic 5 sums to 66, and the others to 1"),
        (PROBABILITIES.T.set_axis(range(12)).set_axis([*"abcd"], axis=1), "documents × topics"),
    ],
)
def test_rejects_tables_with_non_model_values(table, message):
    assert_rejected(table, f"{message}.*{COMPLETE_HINT}")
    assert read_model(table, complete=True).beta.size == table.size


def test_size_like_term_is_accepted_in_inner_column_or_probability_table():
    assert "size" in read_model(COUNTS.rename(columns={"wage": "size"})).vocab
    assert read_model(PROBABILITIES.rename(columns={"index": "size"})).vocab[-1] == "size"


@pytest.mark.parametrize("normalize", [False, True])
def test_three_sparse_topics_with_equal_term_counts_are_truncated(normalize):
    rows = np.array([[9, 1, 0, 0], [0, 7, 1, 0], [0, 0, 3, 1]])
    rows, value_column = (
        (rows / rows.sum(axis=1, keepdims=True), "beta") if normalize else (rows, "n")
    )
    assert_rejected(
        make_long_table(rows, value_column),
        f"each of the 3 topics has exactly 2 of the 4.*{COMPLETE_HINT}",
    )
    assert len(read_model(make_long_table(rows, value_column), complete=True).topic_ids) == 3
    assert len(read_model(make_long_table(rows[:2], value_column)).topic_ids) == 2


def test_sparse_remarks_column_is_named_in_error():
    table = (
        PROBABILITIES.rename_axis("topic")
        .reset_index()
        .assign(Remarks=["checked", None, None, "new"])
    )
    assert_rejected(
        table, "row 2 has no label in column 'Remarks': if 'Remarks' does not .* drop it"
    )


def test_rejects_integer_columns_that_resemble_ids():
    def prepend_column(name, values, table=COUNTS):
        return pd.concat([pd.Series(values, name=name), table.reset_index(drop=True)], axis=1)

    for name in ("topic", "Topic ID"):
        assert read_model(prepend_column(name, [7, 2, 30, 4])).topic_ids == (7, 2, 30, 4)
    for name, values in (
        ("period", [3, 5, 8, 9]),
        ("id", [9, 2, 5, 5]),
        ("postId", [9, 2, 5, 5]),
        ("cluster", [9, 2, 5, 5]),
    ):
        assert_rejected(
            prepend_column(name, values),
            f"'{name}' appears to contain ids.*'topic_id'.*{COMPLETE_HINT}",
        )
        assert read_model(prepend_column(name, values), complete=True).vocab[0] == name
    for name, values in (("Nummer", [1, 2, 3, 4]), ("cluster", [2, 1, 2, 1])):
        assert_rejected(
            COUNTS.assign(**{name: values}).rename_axis("topic"), f"'{name}' appears to contain ids"
        )
    assert read_model(prepend_column("period", [3, 5, 5, 9])).vocab[0] == "period"
    assert (
        read_model(prepend_column("period", [3, 5, 8, 9]).set_axis([*"abcd"])).vocab[0] == "period"
    )


def test_duplicate_count_pair_error_suggests_summing():
    assert_rejected(pl.concat([LONG, LONG.head(1)]), "more than once: sum their counts")


def test_complete_does_not_skip_matrix_validation():
    with pytest.raises(ValueError, match="negative values are accepted only as natural logs"):
        read_model(PROBABILITIES - 0.1, complete=True)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"columns": ("a", "b", "c")}, "omit columns="),
        ({"name": "a"}, "omit name="),
        ({"by": "a"}, "by is 'a', but the model has no groups; omit it"),
    ],
)
def test_rejects_options_inapplicable_to_source(option, message):
    with pytest.raises(ValueError, match=message):
        read_model(example_model(), **option)


def test_cli_errors_name_flags(tmp_path, capsys):
    path = str(tmp_path / "fit.csv")
    rename_long_columns("book", "lemma", "size").filter(pl.col("size") > 2).write_csv(path)
    for flags, advice in (([], "--columns"), (["--columns", "book,lemma,size"], "--complete")):
        assert main([path, *flags]) == 1
        assert advice in capsys.readouterr().err
    assert main([path, "--columns", "book", "lemma", "size", "--complete"]) == 0
    assert "tariff" in capsys.readouterr().out


def build_class_model(class_labels):
    tokens = load_token_lists()
    return class_model(tokens, class_labels.gather(np.arange(len(tokens)) % len(class_labels)))


@pytest.mark.parametrize(
    ("make_model", "value_column"),
    [
        (example_model, "beta"),
        (lambda: read_model(DATA / "inaugural_mallet.state.gz"), "beta"),
        (
            lambda: TopicModel(scipy.sparse.csr_array(PROBABILITIES * 7.5), PROBABILITIES.columns),
            "beta",
        ),
        (lambda: build_class_model(pl.Series(["war", "art", "total"])), "count"),
        (
            lambda: build_class_model(pl.Series([datetime.date(2020, 1, day) for day in (9, 3)])),
            "count",
        ),
        (lambda: build_class_model(pl.Series([True, False])), "count"),
        (lambda: class_model([["ant"], ["bee", "cat"]], [0.5, 1.5]), "count"),
    ],
)
def test_to_frame_round_trips(make_model, value_column):
    model = make_model()
    frame = model.to_frame()
    assert frame.columns == ["topic", "term", value_column]
    assert frame[value_column].min() > 0
    reloaded_model = read_model(frame)
    assert reloaded_model.topic_ids == model.topic_ids
    assert_frame_equal(reloaded_model.to_frame(), frame, check_row_order=False)
    if value_column == "beta":
        np.testing.assert_allclose(frame.group_by("topic").agg(pl.sum("beta"))["beta"], 1)
    else:
        assert_frame_equal(label_topics(reloaded_model), label_topics(model))


def test_grouped_frame_starts_with_key_columns():
    model = read_model(DATA / "inaugural_stm_content.rds")
    frame = model.to_frame()
    assert frame.columns == ["group", "topic", "term", "beta"]
    reloaded_model = read_model(frame, by="group")
    assert isinstance(reloaded_model, GroupedModel)
    assert_frame_equal(topic_terms(reloaded_model, by="group"), topic_terms(model, by="group"))


def test_sum_just_above_tolerance_is_not_attributed_to_small_term():
    assert_rejected(
        make_long_table([[0.002, 0.7, 0.319], [0.001, 0.3, 0.7]], "beta"), "sums to 1.021"
    )
