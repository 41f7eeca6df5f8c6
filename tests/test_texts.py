"""From raw texts and their classes to counts and labels."""

import gzip
import pickle
import unicodedata
from collections import Counter

import naive
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from helpers import DATA, load_paragraphs
from polars.testing import assert_frame_equal
from topicterms import (
    class_model,
    get_stop_words,
    label_classes,
    label_topics,
    read_model,
    show_terms,
)

SPEECHES = load_paragraphs()
OPTIONS = {"ngrams": 3, "stop_words": "english", "binary": True}
COUNTS = class_model(SPEECHES, "year", **OPTIONS).to_frame()
LABELS = label_classes(SPEECHES, "year", language="english")


def load_udhr(language):
    return (DATA / "udhr" / f"{language}.txt").read_text("utf-8").splitlines()


def get_counts(model):
    return {(topic, term): count for topic, term, count in model.to_frame().rows()}


def list_terms(text, **options):
    return list(class_model([text], [0], **options).vocab)


@pytest.mark.parametrize("language", ["english", "russian", "german"])
@pytest.mark.parametrize("seed", range(4))
def test_counts_match_the_naive_version(language, seed):
    rng = np.random.default_rng(seed)
    texts = (
        SPEECHES["text"].sample(150, seed=seed).to_list()
        if language == "english"
        else load_udhr(language)
    )
    texts = [str(rng.choice([" ", "\n", "\r\n \r\n"])).join(rng.choice(texts, 2)) for _ in texts]
    classes, binary = (np.arange(len(texts)) % 3).tolist(), bool(seed % 2)
    stop_words, expected = set(get_stop_words(language)), Counter()
    for text, id in zip(texts, classes, strict=True):
        terms = naive.list_terms(naive.split_words(text), seed + 1, stop_words)
        expected.update((id, term) for term in (set(terms) if binary else terms))
    model = class_model(texts, classes, ngrams=seed + 1, stop_words=stop_words, binary=binary)
    assert get_counts(model) == expected
    assert list(model.vocab) == sorted(model.vocab)


@pytest.mark.parametrize(
    ("language", "expected_terms"),
    [("japanese", {"権利", "自由", "人権"}), ("chinese", {"权利", "自由"}), ("thai", {"สิทธิ"})],
)
def test_scripts_without_spaces_are_split_by_dictionary(language, expected_terms):
    texts = load_udhr(language)
    words = class_model(texts, [0] * len(texts)).to_frame()
    assert expected_terms <= set(words["term"])
    # Every letter is in one word, and every phrase occurs in a text.
    letters = Counter("".join(term * count for _, term, count in words.rows()))
    full_text = unicodedata.normalize("NFC", "".join(texts))
    assert {letter: n for letter, n in letters.items() if letter.isalpha()} == Counter(
        filter(str.isalpha, full_text)
    )
    phrases = class_model(texts, [0] * len(texts), ngrams=3).vocab
    assert any(" " in term for term in phrases)
    assert all(term.replace(" ", "") in full_text.replace(" ", "") for term in phrases)


def test_one_case_and_one_normal_form():
    assert list_terms("Café CAFE\u0301 ｃａｆé ca\u00adfé") == ["café"]
    assert list_terms("It’s IT'S İz ΟΔΟΣ οδος Debian™ 42 3.5 x11") == [
        *("debian", "it's", "iz", "x11", "οδος")
    ]


def test_phrase_boundaries():
    text = "bank of\nEngland, 5 gas; price\n\nport\u00a0of"
    assert list_terms(text, ngrams=3, stop_words=["OF"]) == [
        *("bank", "bank of england", "england", "gas", "port", "price")
    ]


def test_tokens_are_kept_as_they_are():
    tokens = ["The", "New York", "Times", ",", "7", "days"]
    assert list_terms(tokens, stop_words="english") == [",", "7", "New York", "Times", "days"]
    assert list_terms(tokens, ngrams=2, stop_words="english") == [
        *(",", "7", "New", "New York", "Times", "York", "York Times", "days")
    ]


def test_a_matrix_takes_stop_words_and_counts_documents():
    matrix = scipy.sparse.csr_array(([2, 1, 3, 4], [1, 1, 0, 1], [0, 3, 4]), (2, 2))
    model = class_model(matrix, [0, 0], ["The", "gas"], stop_words="english", binary=True)
    assert get_counts(model) == {(0, "gas"): 2}
    with pytest.raises(ValueError, match="do not record word order"):
        class_model(matrix, [0, 0], ["The", "gas"], ngrams=2)


def test_a_vectorizer_still_splits_the_texts_and_a_vocabulary_selects():
    text = pytest.importorskip("sklearn.feature_extraction.text")
    vectorizer = text.CountVectorizer(ngram_range=(1, 2), min_df=5).fit(SPEECHES["text"])
    by_matrix = class_model(vectorizer.transform(SPEECHES["text"]), SPEECHES["year"], vectorizer)
    assert class_model(SPEECHES, "year", vectorizer).to_frame().equals(by_matrix.to_frame())
    with pytest.raises(ValueError, match="set its ngram_range"):
        class_model(SPEECHES, "year", vectorizer, ngrams=2)
    model = class_model(SPEECHES, "year", ["war", "united states"], ngrams=2)
    assert model.vocab == ("war", "united states")
    assert model.counts.all()


def write_partitioned_directory(path):
    SPEECHES.write_parquet(path / "parts [1]", partition_by="year")
    (path / "parts [1]" / "_temporary").mkdir()
    SPEECHES.write_parquet(path / "parts [1]" / "_temporary" / "0.parquet")
    (path / "parts [1]" / "_SUCCESS").touch()
    return path / "parts [1]"


def write_glob_parts(path):
    for index, part in enumerate(SPEECHES.iter_slices(250)):
        part.write_parquet(path / f"part{index}.parquet")
    SPEECHES.write_parquet(path / "other.parquet")
    return str(path / "part*.parquet")


def make_file_source(name, write):
    def write_file(path):
        write(path / name)
        return path / name

    return write_file


def write_titled_csv(path):
    text = "Speeches;;\r\n\r\n" + SPEECHES.rename(str.title).write_csv(separator=";") + ";;\n"
    path.write_text(text, "utf-8-sig")


SOURCES = {
    "shuffled": lambda _: SPEECHES.sample(fraction=1, shuffle=True, seed=0),
    "lazy": lambda _: SPEECHES.lazy(),
    "pandas": lambda _: SPEECHES.to_pandas(),
    "pandas objects": lambda _: SPEECHES.to_pandas().astype({"text": object}).set_index("year"),
    "arrow": lambda _: SPEECHES.to_arrow(),
    "arrow batches": lambda _: SPEECHES.to_arrow().to_reader(100),
    "frames": lambda _: iter([SPEECHES.clear(), *SPEECHES.iter_slices(77)][::-1]),
    "pandas frames": lambda _: [part.to_pandas() for part in SPEECHES.iter_slices(300)],
    "directory": write_partitioned_directory,
    "glob": write_glob_parts,
    "parquet": make_file_source("a [1].parquet", SPEECHES.write_parquet),
    "ipc": make_file_source("a.arrow", SPEECHES.write_ipc),
    "json lines": make_file_source("a.jsonl", SPEECHES.write_ndjson),
    "csv": make_file_source("a.csv", SPEECHES.write_csv),
    "gzip": make_file_source(
        "a.csv.gz", lambda path: path.write_bytes(gzip.compress(SPEECHES.write_csv().encode()))
    ),
    "old line ends": make_file_source(
        "a.csv", lambda path: SPEECHES.write_csv(path, line_terminator="\r")
    ),
    "titled": make_file_source("a.csv", write_titled_csv),
    "workbook": make_file_source("a.xlsx", SPEECHES.write_excel),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_form_of_table(name, tmp_path):
    assert class_model(SOURCES[name](tmp_path), "year", **OPTIONS).to_frame().equals(COUNTS)


def test_separate_classes_and_columns_of_tokens():
    for corpus, text in (
        (SPEECHES, "text"),
        (SPEECHES["text"], None),
        (iter(SPEECHES["text"]), None),
    ):
        assert class_model(corpus, SPEECHES["year"], text=text, **OPTIONS).to_frame().equals(COUNTS)
    tokens = SPEECHES.with_columns(pl.col("text").str.split(" "))
    expected = class_model(tokens["text"].to_list(), tokens["year"]).to_frame()
    for table in (tokens, tokens.lazy(), tokens.to_pandas()):
        assert class_model(table, "year").to_frame().equals(expected)


def test_batches_add_up():
    frames = [class_model(part, "year", **OPTIONS).to_frame() for part in SPEECHES.iter_slices(200)]
    total = pl.concat(frames).group_by("topic", "term").agg(pl.sum("count"))
    assert read_model(total).to_frame().equals(COUNTS)


def test_a_corpus_of_many_batches():
    large_table = pl.concat(
        [SPEECHES["year", "text"].with_columns(pl.col("text").str.head(40))] * 100
    )
    single_counts = class_model(large_table.head(len(SPEECHES)), "year").to_frame()
    for model in (
        class_model(large_table.lazy(), "year"),
        class_model(iter(large_table["text"]), large_table["year"]),
    ):
        assert model.to_frame().equals(single_counts.with_columns(pl.col("count") * 100))
    tokens = large_table["text"].str.split(" ")
    assert get_counts(class_model(tokens, large_table["year"])) == get_counts(
        class_model(iter(tokens.to_list()), large_table["year"])
    )


def test_each_group_is_the_model_of_only_its_documents():
    table = SPEECHES.with_columns(late=pl.col("year") > 1970).reverse()
    model = pickle.loads(pickle.dumps(class_model(table, "president", by="late", **OPTIONS)))
    assert (model.keys, sum(model.documents)) == ([False, True], len(table))
    labels = label_classes(table, "president", by="late", language="english")
    for late, group in zip(model.keys, model.models, strict=True):
        group_table = table.filter(late=late)
        assert label_topics(group).equals(
            label_topics(class_model(group_table, "president", **OPTIONS))
        )
        group_labels = label_classes(group_table, "president", language="english")
        assert labels.filter(late=late).drop("late").equals(group_labels)


def test_labels_have_class_sizes_and_follow_their_options():
    assert LABELS["year", "documents"].rows() == sorted(Counter(SPEECHES["year"]).items())
    assert "free nations" in LABELS.filter(year=1949)["terms"][0]
    assert "year: 1949, documents" in repr(show_terms(LABELS))
    labels = label_classes(
        SPEECHES, "year", language="English", exclude=["Countries"], sep="|", n=2
    )
    assert labels["terms"].str.count_matches(r"\|").unique().to_list() == [1]
    assert not labels["terms"].str.contains("countries").any()
    assert label_classes(SPEECHES, "year", language="english", threads=1).equals(LABELS)


def test_every_class_has_a_row_and_keeps_its_dtype():
    kinds = pl.Enum(["war", "art", "none"])
    table = pl.DataFrame(
        {"kind": pl.Series(["art", "none", "war", None, "none"], dtype=kinds)}
    ).with_columns(body=pl.Series(["paint", None, "guns", "guns", "42"]))
    expected = table[[2, 0, 1]].select("kind", documents=pl.Series([1, 1, 2]))
    expected = expected.with_columns(terms=pl.Series([["guns"], ["paint"], []]))
    assert_frame_equal(label_classes(table, "kind", "body", min_documents=1), expected)
    ordered = table.to_pandas().astype({"kind": pd.CategoricalDtype(kinds.categories, True)})
    assert label_classes(ordered, "kind", "body", min_documents=1).rows() == expected.rows()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: class_model(SPEECHES.lazy().select("text"), SPEECHES["year"]),
            "passed separately",
        ),
        (
            lambda: class_model(SPEECHES.iter_slices(), SPEECHES["year"], text="text"),
            "passed separately",
        ),
        (lambda: class_model(SPEECHES, "year", ngrams=6), "limit of 5"),
        (lambda: class_model(SPEECHES["text"], [1, 2]), "2 values for 601 documents"),
        (lambda: class_model(["ant", 3], [1, 2]), "only strings as texts; got 3"),
        (lambda: class_model(["the", "42"], [1, 2], stop_words="english"), "only stop words"),
        (
            lambda: class_model(["ant"] * 100_001, range(100_001)),
            "limit of 100,000 distinct values",
        ),
        (
            lambda: label_classes(SPEECHES, "year", language="x"),
            "languages: albanian, .* vietnamese$",
        ),
        (lambda: label_classes(SPEECHES, "cluster"), "no columns named 'cluster'.*classes="),
        (lambda: label_classes(SPEECHES, "year", "body"), "one of 'text', .* with text="),
        (lambda: label_classes(SPEECHES, "president", "year"), "has dtype Int"),
        (lambda: label_classes(SPEECHES, SPEECHES["year"]), "expected the name of a column"),
        (lambda: label_classes(SPEECHES.rename({"year": "terms"}), "terms"), "rename"),
        (lambda: label_classes([SPEECHES, SPEECHES.cast(pl.String)], "year"), "to one type"),
        (lambda: label_classes(DATA / "udhr", "year"), "has no Parquet files"),
        (lambda: label_classes(DATA / "udhr" / "thai.txt", "year"), "no header with the columns"),
    ],
)
def test_rejected_input(call, message):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        call()


@pytest.mark.parametrize("text", ['"a quote', 'a 5" disk', '"so" it is'])
def test_a_stray_quotation_mark_never_drops_a_row_silently(text, tmp_path):
    rows = [f"{index % 2}\t{text if index in (3, 6) else 'plain words'}\n" for index in range(10)]
    (tmp_path / "a.tsv").write_text("kind\ttext\n" + "".join(rows))
    try:
        assert label_classes(tmp_path / "a.tsv", "kind")["documents"].sum() == 10
    except ValueError as error:
        assert "quotation marks" in str(error)  # noqa: PT017


def test_two_stray_marks_do_not_join_rows(tmp_path):
    (tmp_path / "a.tsv").write_text('c\ttext\n1\t"so he said\n1\tgas\n2\tand so on"\n2\ttree\n')
    with pytest.raises(ValueError, match="runs over several rows"):
        label_classes(tmp_path / "a.tsv", "c")


def test_parquet_is_detected_by_content_and_other_formats_need_a_list(tmp_path):
    (tmp_path / "_kept" / "_temporary").mkdir(parents=True)
    for name, part in zip(("a.parq", "part-1"), SPEECHES.iter_slices(301), strict=True):
        part.write_parquet(tmp_path / "_kept" / name)
        part.write_parquet(tmp_path / "_kept" / "_temporary" / name)
        part.write_csv(tmp_path / f"{name}.csv")
    for source in (tmp_path / "_kept", tmp_path / "_kept/**/*", map(str, tmp_path.glob("*.csv"))):
        assert label_classes(source, "president")["documents"].sum() == len(SPEECHES)


def test_exclude_drops_phrases_that_contain_the_word():
    def list_label_words(**options):
        labels = label_classes(SPEECHES, "year", language="english", n=30, sep=" ", **options)
        return " ".join(labels["terms"]).split()

    assert "free" in list_label_words()
    assert "free" not in list_label_words(exclude=["Free"])
