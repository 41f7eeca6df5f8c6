"""Reading models from long and wide tables, in memory and in files."""

import gzip
import pickle

import hypothesis
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import ANIMALS, BETA, SKEWED_BETA, TABLES, list_term_values
from hypothesis import strategies as st
from topicterms import (
    TopicModel,
    example_model,
    exclusivity,
    label_topics,
    marginal_topic_model,
    read_model,
    topic_terms,
)

TERMS = ["wage", "NA", "null", "007", "café", "new york", 'a,"b"', "河流"]
TABLE_BETA = np.array(
    [
        [0.3, 0.25, 0.15, 0.12, 0.08, 0.05, 0.03, 0.02],
        [0.02, 0.04, 0.1, 0.06, 0.33, 0.2, 0.14, 0.11],
        [0.05, 0.07, 0.35, 0.01, 0.03, 0.09, 0.22, 0.18],
    ]
)
LONG_CSV, WIDE_CSV = ((TABLES / f"{name}.csv").read_text("utf-8") for name in ("long", "wide"))


def make_long_table(beta, terms, topic_ids=None):
    topic_ids = range(len(beta)) if topic_ids is None else topic_ids
    rows = [
        (topic_id, term, value)
        for topic_id, row in zip(topic_ids, beta, strict=True)
        for term, value in zip(terms, row, strict=True)
    ]
    return pl.DataFrame(rows, schema=["topic", "term", "beta"], orient="row")


LONG = make_long_table(TABLE_BETA, TERMS, [1, 2, 3])
WIDE = pd.DataFrame(TABLE_BETA, [1, 2, 3], TERMS)
COUNTS = (WIDE * 100).round().astype(int)


def assert_matches_table_model(source):
    table, expected = (
        topic_terms(model, ["prob", "frex", "score"])
        for model in (source, TopicModel(TABLE_BETA, TERMS, topic_ids=[1, 2, 3]))
    )
    assert table.drop("value").equals(expected.drop("value"))
    np.testing.assert_allclose(table["value"], expected["value"])


@pytest.mark.parametrize(
    "name", ["long", "long_log", "long_row_names", "long_semicolon", "wide", "wide_semicolon"]
)
def test_reads_csv_files_written_by_r(name):
    assert_matches_table_model(TABLES / f"{name}.csv")


def test_transposed_table_preserves_topic_labels():
    model = read_model(TABLES / "wide_terms_in_rows.csv")
    assert (model.vocab, model.topic_ids) == (tuple(TERMS), ("V1", "V2", "V3"))
    np.testing.assert_array_equal(model.beta, TABLE_BETA)


@pytest.mark.parametrize(
    "table",
    [
        LONG,
        LONG.lazy(),
        LONG.to_pandas(),
        LONG.to_pandas().astype({"term": object}).set_index(["topic", "term"]),
        LONG.to_arrow(),
        LONG.sort("topic", descending=True, maintain_order=True),
        LONG.rename({"topic": "Topic", "term": "WORD", "beta": "Phi"}),
        LONG.cast({"topic": pl.Float64, "term": pl.Categorical}),
        LONG.select("topic", "term", count=(pl.col("beta") * 100).round().cast(pl.Int32)),
        WIDE,
        WIDE.T,
        WIDE.T.rename_axis("term").reset_index(),
        WIDE.rename_axis("topic").reset_index(),
        WIDE.rename_axis("k"),
        (WIDE * 100).round().astype(int),
        (WIDE * 100).round().astype(int).rename_axis("topic_id").reset_index(),
        WIDE.T.rename_axis("term").reset_index().set_axis(range(9, 1, -1)),
        WIDE.T.rename_axis("term").reset_index().reset_index(),
        LONG.to_pandas().set_index(["topic", "term"]).unstack()[[("beta", term) for term in TERMS]],
        pa.table(WIDE.set_axis(range(1, 4))),
        pl.from_pandas(WIDE).with_columns(topic=pl.Series([1, 2, 3])),
    ],
)
def test_reads_each_table_layout(table):
    assert_matches_table_model(table)


WRITERS = {
    "a.parquet": LONG.write_parquet,
    "b [1].parquet": WIDE.to_parquet,
    "range.parquet": WIDE.set_axis(range(1, 4)).to_parquet,
    "range.feather": WIDE.set_axis(range(1, 4)).to_feather,
    "a.arrow": LONG.write_ipc,
    "stream.arrow": LONG.write_ipc_stream,
    "a.TSV": lambda path: LONG.write_csv(path, separator="\t"),
    "index.csv": LONG.to_pandas().to_csv,
    "wide.csv": WIDE.to_csv,
    "ids.csv": WIDE.rename_axis("topic_id").to_csv,
    "rows.csv": WIDE.T.to_csv,
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(LONG_CSV.encode())),
}


@pytest.mark.parametrize("name", WRITERS)
def test_reads_each_file_format(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_matches_table_model(tmp_path / name)


@pytest.mark.parametrize("text", [LONG_CSV, WIDE_CSV], ids=["long", "wide"])
@pytest.mark.parametrize(
    "transform_text",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text + ",,\n,,\n",
        lambda text: "Topics, January\n\n" + text,
        lambda text: "Topics,,\n,,\n" + text,
        lambda text: text.replace(",0.3", ", 0.3"),
        lambda text: text.removeprefix('"",'),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace('","', '", "').replace(',"w', ', "w').replace(",0", ", 0"),
    ],
)
def test_reads_spreadsheet_csv_variants(tmp_path, text, transform_text):
    (tmp_path / "fit.csv").write_bytes(transform_text(text).encode())
    assert_matches_table_model(tmp_path / "fit.csv")


@pytest.mark.parametrize("name", [None, "topic"])
def test_reads_wide_file_of_realistic_size(tmp_path, name):
    model = example_model()
    vocab = ["\n", "topic", *model.vocab[2:]]
    table = pd.DataFrame(np.exp(model.beta), pd.Index(range(1, 11), name=name), vocab)
    table.to_csv(tmp_path / "fit.csv")
    expected = topic_terms(
        TopicModel(table.to_numpy(), vocab, topic_ids=range(1, 11)), "frex", None
    )
    for source in (table, tmp_path / "fit.csv"):
        assert topic_terms(source, "frex", None).equals(expected)


def test_numbered_columns_accept_vocab():
    table = topic_terms(pd.DataFrame(BETA, ["war", "art"]), n_terms=1, vocab=ANIMALS)
    assert table["topic", "term"].rows() == [("war", "ant"), ("art", "dog")]


def test_reads_counts_from_file():
    model = TopicModel(TABLE_BETA, TERMS, TABLES / "counts.csv")
    assert model.counts.tolist() == [40, 35, 60, 19, 44, 34, 39, 31]


def test_first_row_with_missing_count_is_not_title(tmp_path):
    (tmp_path / "counts.csv").write_text("Counts, 2026\nterm,count\nant,\nbee,2\ncat,3\ndog,4\n")
    with pytest.raises(ValueError, match="counts contains nan for term 'ant'"):
        TopicModel(BETA, ANIMALS, tmp_path / "counts.csv")


def test_transposed_table_with_leading_numeric_terms_is_read(tmp_path):
    terms = [f"{index:03}" for index in range(300)] + ["ant"]
    beta = np.random.default_rng(0).random((7, 301))
    pd.DataFrame(beta.T, pd.Index(terms, name="term")).to_csv(tmp_path / "fit.csv")
    assert topic_terms(tmp_path / "fit.csv").equals(topic_terms(beta, vocab=terms))


@pytest.mark.parametrize("values", [TABLE_BETA, (TABLE_BETA * 100).round().astype(int)])
def test_wide_table_terms_may_equal_long_column_names(tmp_path, values):
    terms = ["term", "weight", "topic", "count", "word", "beta", "a", "b"]
    table = pd.DataFrame(values, columns=terms)
    table.to_csv(tmp_path / "fit.csv")
    for source in (table, pl.from_pandas(table), tmp_path / "fit.csv"):
        assert topic_terms(source).equals(topic_terms(values, vocab=terms))


@pytest.mark.slow
@hypothesis.given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from("abc")), min_size=1, max_size=9),
    st.integers(0, 2),
)
def test_ranking_is_independent_of_row_order(keys, order):
    keys = [keys, sorted(keys), sorted(keys, key=lambda key: key[::-1])][order]
    table = pl.DataFrame(keys, ["topic", "term"], orient="row")
    table = table.with_columns(weight=pl.int_range(1, pl.len() + 1))
    if len(set(keys)) < len(keys):
        with pytest.raises(ValueError, match="more than once"):
            topic_terms(table)
    else:
        probabilities = table.with_columns(
            value=pl.col("weight") / pl.col("weight").sum().over("topic")
        )
        expected = probabilities.sort("topic", "value", descending=[False, True])
        actual = topic_terms(read_model(table, complete=True))
        assert actual["topic", "term", "value"].equals(expected.drop("weight"))


def test_absent_pair_is_zero():
    beta = np.kron(np.eye(6), [0.75, 0.25])
    terms = list("abcdefghijkl")
    expected = topic_terms(beta, ["frex", "score"], vocab=terms)
    table = make_long_table(beta, terms).filter(pl.col("beta") > 0)
    assert topic_terms(read_model(table, complete=True), ["frex", "score"]).equals(expected)
    log_model = read_model(table.with_columns(pl.col("beta").log()), complete=True)
    assert list_term_values(topic_terms(log_model, ["frex", "score"])) == list_term_values(expected)


def test_string_ids_keep_input_order_and_integer_ids_are_sorted():
    assert exclusivity(make_long_table(BETA, ANIMALS, ["war", "art"]))["topic"].to_list() == [
        "war",
        "art",
    ]
    assert exclusivity(make_long_table(BETA, ANIMALS, [10, -2]))["topic"].to_list() == [-2, 10]


TOP_TERMS = LONG.sort("beta", descending=True).group_by("topic", maintain_order=True).head(4)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (
            TABLES / "rejected_top_terms_only.csv",
            "truncated to its top terms: topic . sums to only 0.67",
        ),
        (TOP_TERMS.with_columns(pl.col("beta").log()), "truncated to its top terms"),
        (
            TOP_TERMS.select("topic", "term", weight=pl.col("beta") * 7),
            "topic 1 has 4 of the 8 terms, and no value below 0.84",
        ),
        (TABLES / "counts.csv", "contains term counts, not a model: pass it as counts="),
        (topic_terms(LONG), "a long table needs"),
        (pl.concat([LONG, LONG.head(1)]), "topic 1 has the term 'wage' more than once"),
        (pd.read_csv(TABLES / "long.csv"), "'term' is missing a value in row 4"),
        (LONG.drop("term"), "a long table needs"),
        (WIDE.T.assign(total=range(8)), "'total' appears to contain ids"),
        (
            pd.DataFrame(BETA, columns=["ant", "", "cat", "dog"]),
            "an unnamed column contains values",
        ),
        (WIDE.T.assign(gloss=list("abcdefgh")), "several label columns .*Drop 'gloss'"),
        (
            COUNTS.set_axis([2019, 2020, 2024]).reset_index(names="year"),
            "'year' appears to contain ids",
        ),
        (COUNTS.assign(Total=COUNTS.sum(axis=1)).iloc[:, 2:], "'Total' is the sum of the others"),
        (COUNTS.assign(All=COUNTS.mean(axis=1) * 1.0).T * 0.3, "'All' is the mean of the others"),
        (pd.concat([WIDE, WIDE.mean().to_frame("mean").T]), "'mean' is the mean of the others"),
        (LONG.clear(), "the table is empty"),
        (pd.DataFrame(TABLE_BETA), "are numbers, not terms"),
        (pd.DataFrame(TABLE_BETA, ["war", "art", "law"]), "are numbers, not terms"),
        (pd.DataFrame(TABLE_BETA * 7, ["war", "art", "law"], TERMS).T, "could be topics or terms"),
    ],
)
def test_rejects_invalid_tables(table, message):
    with pytest.raises(ValueError, match=message):
        topic_terms(table)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (LONG_CSV.replace("0.25", "n/a").encode(), "line 5: 'n/a' in column 'beta'"),
        (
            b"topic;term;count\n1;a;1.234\n1;b;17\n",
            "'1.234' .* decimal separator or a thousands separator",
        ),
        (
            b'topic,term,count\n1,a,"1,234"\n1,b,17\n',
            "'1,234' .* decimal separator or a thousands separator",
        ),
        (WIDE_CSV.replace("0.3,", "n/a,").encode(), "line 2: 'n/a' in column 'wage'"),
        (LONG_CSV.replace("wage", "Wage ", 1).encode(), "spell a term differently"),
        (WIDE_CSV.replace('"null"', '""').encode(), "an unnamed column contains values"),
        (LONG_CSV.encode("utf-16"), "UTF-8"),
        (WIDE_CSV.replace("null", "wage").encode(), "two columns named 'wage'"),
    ],
)
def test_rejects_invalid_csv_contents(tmp_path, data, message):
    (tmp_path / "fit.csv").write_bytes(data)
    with pytest.raises(ValueError, match=message):
        read_model(tmp_path / "fit.csv")


YEARLY_TABLE = pl.concat(
    [
        make_long_table(BETA, ANIMALS).with_columns(year=2001, lang=pl.lit("en")),
        make_long_table(SKEWED_BETA, ["dog", "elk", "ant", "bee"]).with_columns(
            year=1999, lang=pl.lit("en")
        ),
    ]
)


def test_each_group_is_ranked_independently():
    counts = {"ant": 1, "bee": 2, "cat": 3, "dog": 4, "elk": 5}
    table = YEARLY_TABLE.lazy().pipe(
        topic_terms, ["lift", "frex"], counts=counts, by=["lang", "year"]
    )
    assert table.columns == ["lang", "year", "topic", "measure", "rank", "term", "value"]
    assert table["measure", "year"].unique(maintain_order=True).rows() == [
        ("lift", 2001),
        ("lift", 1999),
        ("frex", 2001),
        ("frex", 1999),
    ]
    for year in (2001, 1999):
        group_table = topic_terms(YEARLY_TABLE.filter(year=year), ["lift", "frex"], counts=counts)
        assert table.filter(year=year).drop("lang", "year").equals(group_table)
    assert label_topics(YEARLY_TABLE, measure="prob", by="year", topics=1).shape == (2, 3)
    assert exclusivity(YEARLY_TABLE, by="year").columns == ["year", "topic", "exclusivity"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (TABLES / "long_grouped.csv", {}, r'by="y\.level"'),
        (YEARLY_TABLE, {"by": "lang"}, r"by=\['lang', 'year'\]"),
        (YEARLY_TABLE, {"by": "month"}, "columns to group by are: 'lang', 'year'"),
        (YEARLY_TABLE, {"by": "year", "counts": [1, 2, 3, 4]}, "the groups list different terms"),
        (YEARLY_TABLE.rename({"year": "rank"}), {"by": "rank"}, "rename that column"),
    ],
)
def test_rejects_invalid_grouping(source, options, message):
    with pytest.raises(ValueError, match=message):
        topic_terms(source, **options)


def test_csv_group_keys_are_parsed_as_numbers(tmp_path):
    YEARLY_TABLE.write_csv(tmp_path / "fit.csv")
    assert topic_terms(tmp_path / "fit.csv", by="year").equals(topic_terms(YEARLY_TABLE, by="year"))


def test_reads_grouped_file():
    path = TABLES / "long_grouped.csv"
    table = topic_terms(pickle.loads(pickle.dumps(read_model(path))), by="y.level")
    assert table.equals(topic_terms(path, by="y.level"))
    assert table.filter(pl.col("y.level") == "a").drop("y.level").equals(topic_terms(LONG))


def test_groups_are_averaged_by_term():
    model = marginal_topic_model(YEARLY_TABLE, {2001: 3, 1999: 1})
    assert model.vocab == (*ANIMALS, "elk")
    np.testing.assert_allclose(model.beta[0], [0.3375, 0.2375, 0.15, 0.2, 0.075])
    for weights in (None, {2001: 1}, {2001: 1, 1999: -1}):
        with pytest.raises(ValueError, match="weights"):
            marginal_topic_model(YEARLY_TABLE, weights)


def test_sparse_groups_are_averaged_without_densifying():
    terms = list("abcdefghijkl")
    matrices = [np.diag([1.0] + [5] * 11), np.eye(12) + np.roll(np.eye(12), 1, axis=1)]
    table = pl.concat(
        make_long_table(beta, terms).with_columns(g=group_index)
        for group_index, beta in enumerate(matrices)
    )
    grouped = read_model(table.filter(pl.col("beta") > 0), complete=True)
    model = marginal_topic_model(grouped, {0: 3, 1: 1})
    assert "sparse probabilities" in repr(model)
    assert list_term_values(topic_terms(model, topics=11)) == [("l", 0.875), ("a", 0.125)]


@pytest.mark.parametrize("topic_ids", [[0, 1, 2], [-1, 0, 1], [1, 5, 9], [-(2**63), 0, 2**63 - 1]])
@pytest.mark.parametrize("dtype", [pl.Float64, pl.Float32])
def test_shuffled_table_values_map_to_correct_indices(topic_ids, dtype):
    terms = [f"term {index:04}{'s' * (index % 7)}" for index in range(900)]
    beta = np.random.default_rng(0).permutation(2700).reshape(3, 900) + 1.0
    table = (
        make_long_table(beta, terms, topic_ids).rename({"beta": "weight"}).cast({"weight": dtype})
    )
    table = table.sample(fraction=1, shuffle=True, seed=0)
    model = marginal_topic_model(pl.concat([table[:1000], table[1000:]], rechunk=False))
    assert (model.topic_ids, model.vocab) == (tuple(topic_ids), tuple(terms))
    assert np.array_equal(model.beta, beta)


def test_duplicate_topic_label_error_names_model_not_argument():
    table = pl.DataFrame(TABLE_BETA, TERMS).insert_column(0, pl.Series("topic", ["a", "a", "b"]))
    with pytest.raises(ValueError, match=r"^the model has an id for each of the 3 rows"):
        topic_terms(table)


def test_shuffled_table_ranking_is_deterministic():
    table = make_long_table(np.full((3, 8), 0.125), TERMS, ["c", "a", "b"])
    for seed in range(5):
        labels = label_topics(table.sample(fraction=1, shuffle=True, seed=seed), measure="prob")
        assert labels.rows() == [(topic, sorted(TERMS)) for topic in "abc"]
    assert label_topics(table, measure="prob").rows() == [(topic, TERMS) for topic in "cab"]


def test_reads_groups_with_interleaved_rows():
    interleaved_table = YEARLY_TABLE.sample(fraction=1, shuffle=True, seed=0)
    for year in (1999, 2001):
        table = topic_terms(interleaved_table, by="year").filter(year=year).drop("year")
        assert table.equals(topic_terms(YEARLY_TABLE.filter(year=year)))


@pytest.mark.parametrize(
    ("key", "names"),
    [
        (pd.PeriodIndex(YEARLY_TABLE["year"].cast(str).to_list(), freq="Y"), ["2001", "1999"]),
        (
            pd.cut(YEARLY_TABLE["year"].to_list(), [1990, 2000, 2010]),
            ["(2000, 2010]", "(1990, 2000]"],
        ),
        (pd.Categorical(YEARLY_TABLE["year"].to_list()), [2001, 1999]),
    ],
)
def test_pandas_extension_dtypes_are_valid_group_keys(key, names):
    table = topic_terms(YEARLY_TABLE.to_pandas().assign(when=key), by="when")
    assert table["when"].unique(maintain_order=True).to_list() == names
    assert table.drop("when").equals(topic_terms(YEARLY_TABLE, by="year").drop("year"))


def test_regex_like_column_names_are_literal():
    table = topic_terms(YEARLY_TABLE.rename({"year": "^y.*$"}), ["prob", "frex"], by="^y.*$")
    assert table.rows() == topic_terms(YEARLY_TABLE, ["prob", "frex"], by="year").rows()


@pytest.mark.parametrize("extra_columns", [{}, dict.fromkeys("abc", 1)])
def test_term_column_with_leading_numbers_is_read_as_strings(tmp_path, extra_columns):
    terms = [*(f"{index}.50" for index in range(300)), "007", "ant"]
    beta = np.random.default_rng(0).dirichlet(np.ones(302), 2)
    make_long_table(beta, terms).with_columns(**extra_columns).write_csv(tmp_path / "fit.csv")
    assert read_model(tmp_path / "fit.csv").vocab == tuple(terms)


def test_log_probabilities_with_absent_pairs_stay_sparse():
    rows = np.arange(100_000)
    table = pl.DataFrame({"topic": rows // 20, "term": rows.astype(str), "beta": np.log(0.05)})
    model = read_model(table, complete=True)
    assert (model.beta.shape, len(model.beta.data)) == ((5000, 100_000), 100_000)
    assert list_term_values(topic_terms(model, n_terms=1, topics=1)) == [("20", 0.05)]


@pytest.mark.parametrize("decimals", [4, 6])
def test_accepts_rounded_and_rejects_truncated_probabilities(decimals):
    model = example_model()
    beta = np.exp(model.beta)
    assert (
        marginal_topic_model(make_long_table(beta.round(decimals), model.vocab)).vocab
        == model.vocab
    )
    with pytest.raises(ValueError, match="truncated to its top terms"):
        topic_terms(make_long_table(np.where(beta > 0.003, beta, 0).round(decimals), model.vocab))


def test_rejects_truncation_with_small_missing_mass():
    model = example_model()
    table = make_long_table(np.exp(model.beta), model.vocab)
    with pytest.raises(ValueError, match="truncated to its top terms"):
        topic_terms(table.filter(pl.col("beta") > 1e-6))


def test_rejects_numbered_columns_out_of_order():
    with pytest.raises(ValueError, match="numbered columns must be consecutive and in order"):
        topic_terms(pd.DataFrame(BETA)[[0, 2, 1, 3]], vocab=ANIMALS)


def test_workbook_preserves_precision_and_strings(tmp_path):
    beta = np.array([[0.7, 0.3 - 1e-12, 1e-12], [0.125, 0.125, 0.75]])
    table = make_long_table(beta, ["007", "3.50", "NA"]).to_pandas()
    table.to_excel(tmp_path / "fit.xlsx", index=False, startrow=2, engine="openpyxl")
    model = read_model(tmp_path / "fit.xlsx")
    assert model.vocab == ("007", "3.50", "NA")
    np.testing.assert_allclose(model.beta, beta, rtol=1e-14)
    with pd.ExcelWriter(tmp_path / "two.xlsx", engine="openpyxl") as workbook:
        for name in ("k5", "k10"):
            table.to_excel(workbook, sheet_name=name)
    with pytest.raises(ValueError, match=r"several sheets \('k5', 'k10'\)"):
        read_model(tmp_path / "two.xlsx")


@pytest.mark.slow
def test_reads_workbook_with_many_columns(tmp_path):
    model = example_model()
    pd.DataFrame(np.exp(model.beta), columns=model.vocab).to_excel(tmp_path / "fit.xlsx")
    loaded_model = read_model(tmp_path / "fit.xlsx")
    assert loaded_model.vocab == model.vocab
    np.testing.assert_allclose(loaded_model.beta, np.exp(model.beta), rtol=1e-14)


def test_positional_counts_require_defined_term_order():
    shuffled_table = LONG.sample(fraction=1, shuffle=True, seed=0)
    counts = np.arange(1, 9)
    with pytest.raises(
        ValueError, match="does not define a term order; pass a table with the columns 'term'"
    ):
        topic_terms(shuffled_table, "lift", counts=counts)
    counts_by_term = dict(zip(sorted(TERMS), counts, strict=True))
    positional_result = topic_terms(shuffled_table, "lift", counts=counts, vocab=sorted(TERMS))
    assert positional_result.equals(topic_terms(shuffled_table, "lift", counts=counts_by_term))


@pytest.mark.parametrize("order", [["topic"], []], ids=["by topic", "by term"])
def test_reads_multi_chunk_table(order):
    table = pl.concat(pl.read_csv(TABLES / "long.csv").with_columns(year=year) for year in range(9))
    table = table.sort(["year", *order], maintain_order=True)
    chunked_table = pl.concat(
        [table[offset : offset + 7] for offset in range(0, table.height, 7)], rechunk=False
    )
    assert marginal_topic_model(chunked_table, dict.fromkeys(range(9), 1)).vocab == tuple(TERMS)
    assert topic_terms(chunked_table, ["prob", "frex"], by="year").equals(
        topic_terms(table, ["prob", "frex"], by="year")
    )
    assert_matches_table_model(chunked_table.filter(year=8).drop("year"))


@pytest.mark.parametrize(
    "values",
    [
        [[9, 4, 2, 1, 1, 0], [0, 1, 1, 3, 5, 8]],
        [[2.5, 3, 0.5, 1.5, 1, 0.1], [0.5, 1, 1.5, 0.2, 4, 0.3]],
    ],
)
def test_accepts_small_tables_with_coincidental_patterns(values):
    table = pd.DataFrame(values, columns=list("abcdef")).rename_axis("topic")
    assert topic_terms(table).equals(topic_terms(values, vocab=list("abcdef")))


def test_numbered_topic_columns_accept_any_prefix():
    table = (WIDE * 7).set_axis(["nmf0", "nmf1", "nmf2"]).T
    assert marginal_topic_model(table).vocab == tuple(TERMS)
