"""Each document's topics, their join with metadata, and tables of documents in R files."""

import datetime
import pickle
import struct

import lda
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tomotopy as tp
import topica
from helpers import ANIMALS, BETA, DATA, load_paragraphs, load_token_lists
from polars.testing import assert_frame_equal
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation, MiniBatchNMF
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from topicterms import (
    class_model,
    document_topics,
    label_classes,
    marginal_topic_model,
    read_model,
    topic_shares,
)
from topicterms._cli.command import main
from topicterms._io.r import open_r_file

FIT_PATH = DATA / "inaugural_stm.rds"
CONTENT_FIT_PATH = DATA / "inaugural_stm_content.rds"
CORPUS_PATH = DATA / "inaugural_stm_data.rds"
DFM_PATH = DATA / "inaugural_dfm.rds"
METADATA = pl.read_csv(DATA / "inaugural_meta.csv")
PARAGRAPHS = load_paragraphs().head(150)
TEXTS = PARAGRAPHS["text"].to_list()
TOKEN_LISTS = load_token_lists()
THETA = np.array([[0.1, 0.9], [0.2, 0.8], [0.6, 0.4]])

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def pack_integers(*integers):
    return struct.pack(f">{len(integers)}i", *integers)


def serialize_string(text):
    return pack_integers(9, len(text)) + text.encode()


def serialize_value(value):
    """Serialize `value` in R's XDR format. A tuple is a value and a dict of its attributes."""
    value, attributes = value if isinstance(value, tuple) else (value, {})
    if isinstance(value, dict):
        attributes, value = {"names": list(value), **attributes}, list(value.values())
        type_code, data = 19, b"".join(map(serialize_value, value))
    elif isinstance(value, np.ndarray):
        attributes = {"dim": list(value.shape), **attributes} if value.ndim == 2 else attributes
        type_code, data = 14, value.astype(">f8").tobytes("F")
    elif isinstance(value[0], str):
        type_code, data = 16, b"".join(map(serialize_string, value))
    elif isinstance(value[0], int):
        type_code, data = 13, pack_integers(*value)
    else:
        type_code, data = 19, b"".join(map(serialize_value, value))
    length = value.size if isinstance(value, np.ndarray) else len(value)
    header = pack_integers(type_code | bool(attributes) << 9, length)
    return header + data + (serialize_pairs(attributes) if attributes else b"")


def serialize_pairs(values):
    pairs = (
        pack_integers(2 | 1 << 10, 1) + serialize_string(name) + serialize_value(value)
        for name, value in values.items()
    )
    return b"".join(pairs) + pack_integers(254)


def write_rds(path, value):
    path.write_bytes(b"X\n" + pack_integers(2, 0, 0) + serialize_value(value))
    return path


def make_r_frame(columns, row_count=3, row_names=None):
    return columns, {"class": ["data.frame"], "row.names": row_names or [-(2**31), -row_count]}


@pytest.fixture
def write_fit(tmp_path):
    def write(names=None, theta=THETA):
        attributes = {"dimnames": [names, ["1", "2"]]} if names else {}
        fit = {"phi": BETA, "vocab": ANIMALS, "theta": (theta, attributes)}
        return write_rds(tmp_path / "fit.rds", fit)

    return write


def get_matrix(table):
    return table["share"].to_numpy().reshape(table["document"].n_unique(), -1)


def join_column(model, metadata, corpus=None, name="x"):
    """Return the value of the metadata column `name` for each document."""
    table = document_topics(model, corpus, metadata=metadata)
    return table.unique("document", maintain_order=True)[name].to_list()


@pytest.mark.parametrize(
    "metadata",
    [METADATA, METADATA.to_pandas(), pa.table(METADATA), DATA / "inaugural_meta.csv"],
    ids=["polars", "pandas", "arrow", "csv"],
)
def test_metadata_columns_follow_the_shares(metadata):
    expected = document_topics(FIT_PATH).hstack(METADATA[np.arange(1319).repeat(10)])
    assert_frame_equal(document_topics(FIT_PATH, metadata=metadata), expected)
    means = expected.group_by("party", "topic").agg(pl.mean("share")).sort("party", "topic")
    assert_frame_equal(topic_shares(FIT_PATH, metadata=metadata, by="party"), means)


@pytest.mark.parametrize("suffix", ["parquet", "ndjson", "ipc", "excel"])
def test_metadata_file_formats(tmp_path, write_fit, suffix):
    path = tmp_path / f"meta.{suffix.replace('excel', 'xlsx')}"
    getattr(pl.DataFrame({"x": [1.5, None, 3], "y": [*"abc"]}), f"write_{suffix}")(path)
    assert join_column(write_fit(), path) == [1.5, None, 3]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("x\na\nb\nc\n", ["a", "b", "c"]),
        ('x\n"a, b"\n"c, d"\ne\n', ["a, b", "c, d", "e"]),
        ('"","x","y"\n"1",1.5,"a"\n"2",NA,"b"\n"4",3,"c"\n', [1.5, None, 3]),
        ("x;y\n007;a\n7;b\n8;c\n", ["007", "7", "8"]),
        ("x,y\nNA,a\nEU,b\n,c\n", ["NA", "EU", None]),
    ],
)
def test_csv_metadata_types(tmp_path, write_fit, content, expected):
    (tmp_path / "meta.csv").write_text(content)
    assert join_column(write_fit(), tmp_path / "meta.csv") == expected


def test_prep_documents_meta_is_read():
    table = document_topics(FIT_PATH, metadata=CORPUS_PATH).filter(topic=1)
    assert table.columns == ["document", "topic", "share", "doc_id", "year", "century"]
    assert table["year"].equals(METADATA["year"])
    assert table["doc_id"][0] == "1789-Washington.2"


@pytest.mark.parametrize(
    ("row_count", "message"),
    [(1330, "1,330 rows.*1,319 documents. 11 were.*prepDocuments"), (1318, "1,318.*1,319.*filter")],
)
def test_row_count_mismatch_gives_both_numbers(row_count, message):
    metadata = pl.DataFrame({"x": [1] * row_count})
    with pytest.raises(ValueError, match=message):
        document_topics(FIT_PATH, metadata=metadata)
    with pytest.raises(ValueError, match=message):
        topic_shares(FIT_PATH, metadata=metadata, by="x")


def test_topicmodels_documents_are_joined_by_name():
    path = DATA / "inaugural_topicmodels.rds"
    metadata = document_topics(FIT_PATH, metadata=CORPUS_PATH).filter(topic=1)["doc_id", "year"]
    shuffled = metadata.sample(fraction=1, shuffle=True, seed=0)
    for source in (shuffled, shuffled.lazy(), shuffled.to_pandas().set_index("doc_id")):
        assert join_column(path, source, name="year") == METADATA["year"].to_list()
    assert join_column(read_model(path), shuffled, name="year") == METADATA["year"].to_list()


@pytest.mark.parametrize(
    ("names", "ids", "expected"),
    [
        (["a", "b", "c"], ["c", "dropped", "a", "b"], [2, 3, 0]),
        (["1", "2", "4"], [4, 3, 2, 1], [3, 2, 0]),
        (["1", "2", "4"], [4.0, 3.0, 2.0, 1.0], [3, 2, 0]),
        (["text1", "text2", "text3"], ["text3", "text1", "text2"], [1, 2, 0]),
        (["a", "a", "b"], ["a", "a", "b"], [0, 1, 2]),
        (["text1", "text2", "text3"], ["c", "a", "b"], [0, 1, 2]),
        (["1", "2", "3"], [1, 3, 4], [0, 1, 2]),
        (["a", "b", "c"], ["text1", "text2", "text3"], [0, 1, 2]),
    ],
)
def test_names_take_precedence_unless_generated(write_fit, names, ids, expected):
    metadata = pl.DataFrame({"doc_id": ids, "x": range(len(ids))})
    assert join_column(write_fit(names), metadata) == expected


@pytest.mark.parametrize(
    ("names", "ids", "message"),
    [
        (["a", "b", "c"], ["a", "b", "z"], r"1 of the 3 document names \('c'\)"),
        (["a", "b", "c"], ["x", "y", "z"], "3 of the 3 document names"),
        (["a", "b", "c"], ["a", None, "c"], r"1 of the 3 document names \('b'\)"),
        (["a", "b", "c"], ["a", "b", "c", "b"], r"several rows have the same name \('b'\)"),
        (["a", "a", "c"], ["c", "a", "a"], r"several documents have the same name \('a'\)"),
        (["text2", "text3", "text4"], ["text1", "text2", "text3"], r"names \('text4'\)"),
        (["text1", "text2", "text3"], ["text1", "text3", "text4"], r"names \('text2'\)"),
        (["1", "2", "3"], [1, 2, 3, 4], "4 rows.*3 documents"),
        (["text1", "text2", "text3"], ["text1", "text2", "text3", "text4"], "4 rows"),
        (["1", "2", "3"], [3, 1, 2], "may be out of order"),
        (None, [2, 0, 1], "may be out of order"),
    ],
)
def test_ambiguous_names_are_rejected(write_fit, names, ids, message):
    with pytest.raises(ValueError, match=message):
        document_topics(write_fit(names), metadata=pl.DataFrame({"doc_id": ids}))


def test_row_names_are_names_and_row_numbers_are_not(tmp_path, write_fit):
    def make_tables(labels):
        r_frame = make_r_frame({"x": [7, 8, 9]}, row_names=labels)
        pandas_frame = pd.DataFrame({"x": [7, 8, 9]}, labels)
        pandas_frame.to_csv(tmp_path / "meta.csv")
        pandas_frame.to_parquet(tmp_path / "meta.parquet")
        paths = tmp_path / "meta.csv", tmp_path / "meta.parquet"
        return pandas_frame, write_rds(tmp_path / "meta.rds", r_frame), *paths

    path = write_fit(["a", "b", "c"])
    for metadata in make_tables(["c", "a", "b"]):
        assert join_column(path, metadata) == [8, 9, 7]
    for metadata in make_tables([4, 17, 60]):
        assert join_column(path, metadata) == [7, 8, 9]
    assert join_column(path, pd.DataFrame({"x": [7, 8, 9]}, [0, 1, 0])) == [7, 8, 9]
    # The second table was filtered before it was sorted.
    for metadata in (*make_tables([3, 1, 2]), *make_tables([60, 4, 17])):
        with pytest.raises(ValueError, match="may be out of order"):
            join_column(path, metadata)


def test_source_without_row_order_requires_names(tmp_path, write_fit):
    metadata = pl.DataFrame({"doc_id": [*"cab"], "x": [7, 8, 9]})
    metadata.write_parquet(tmp_path / "parts", partition_by="x")
    write_rds(tmp_path / "parts" / "unrelated.rds", [1])
    for source in (metadata.lazy(), tmp_path / "parts"):
        assert join_column(write_fit([*"abc"]), source) == [8, 9, 7]
        with pytest.raises(ValueError, match="no guaranteed row order"):
            join_column(write_fit(), source)


@pytest.mark.parametrize("name", ["document", "topic", "share"])
def test_metadata_column_conflicts_with_output(write_fit, name):
    metadata = pl.DataFrame({name: [*"abc"], "x": [1, 1, 2]})
    with pytest.raises(ValueError, match=f"column '{name}', which conflicts"):
        document_topics(write_fit(), metadata=metadata)
    assert topic_shares(write_fit(), metadata=metadata, by="x").height == 4


def test_row_index_and_pattern_like_names_are_accepted(write_fit):
    metadata = pl.DataFrame({"^x$": [2, 2, 1], "*": [*"abc"]}).with_row_index("document")
    table = document_topics(write_fit(), metadata=metadata)
    assert table.columns == ["document", "topic", "share", "^x$", "*"]
    shares = topic_shares(write_fit(), metadata=metadata, by="^x$")
    assert shares["share"].to_list() == pytest.approx([0.6, 0.4, 0.15, 0.85])


def test_ordered_pandas_categories_keep_their_order(write_fit):
    sizes = pd.Categorical(["large", None, "small"], ["small", "large"], ordered=True)
    table = topic_shares(write_fit(), metadata=pd.DataFrame({"size": sizes}), by="size")
    assert table.filter(topic=1)["size", "share"].rows() == [
        ("small", 0.6),
        ("large", 0.1),
        (None, 0.2),
    ]


def test_null_groups_and_empty_documents(write_fit):
    path = write_fit(theta=np.vstack([THETA, [0, 0], [np.nan, np.nan]]))
    metadata = pl.DataFrame({"x": [None, 2.0, np.nan, 2.0, 1.0]})
    table = topic_shares(path, metadata=metadata, by="x").filter(topic=1)
    assert table["x", "share"].rows() == [(1, None), (2, 0.2), (None, pytest.approx(0.35))]
    assert document_topics(path)["share"].null_count() == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metadata": METADATA}, "name its columns with by="),
        ({"by": "party"}, "pass a table.*metadata="),
        ({"by": "group"}, "does not record"),
        ({"by": "nation", "metadata": METADATA}, "no columns named 'nation'.*'year', 'party'"),
        ({"by": "topic", "metadata": METADATA.rename({"year": "topic"})}, "conflicts"),
        ({"by": "party", "metadata": METADATA["party"]}, "must be a table or a path"),
        ({"by": "party", "metadata": FIT_PATH}, "contains no table of documents"),
        ({"corpus": CORPUS_PATH}, "omit the corpus.*metadata="),
    ],
)
def test_invalid_arguments(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        topic_shares(FIT_PATH, **arguments)


def test_content_fit_shares_by_group():
    with open_r_file(CONTENT_FIT_PATH) as (fit, _):
        theta = fit.get("theta").read_array()
    is_early = (METADATA["year"] < 1900).to_numpy()
    expected = [*theta[is_early].mean(axis=0), *theta[~is_early].mean(axis=0)]
    for source in (CONTENT_FIT_PATH, read_model(CONTENT_FIT_PATH)):
        table = topic_shares(source, by="group")
        assert table["group"].to_list() == ["before 1900"] * 5 + ["since 1900"] * 5
        assert table["share"].to_list() == pytest.approx(expected)
    marginal_model = marginal_topic_model(CONTENT_FIT_PATH)
    table = topic_shares(marginal_model, metadata=CORPUS_PATH, by="century")
    assert table["share"].to_list() == pytest.approx(expected)
    table = topic_shares(CONTENT_FIT_PATH, metadata=METADATA, by=["party", "group"])
    assert table.columns == ["party", "group", "topic", "share"]
    with pytest.raises(ValueError, match="different values in the model and in metadata"):
        topic_shares(CONTENT_FIT_PATH, metadata=METADATA.rename({"party": "group"}), by="group")


def test_grouped_class_model_shares_by_group():
    table = pl.DataFrame({"year": [1, 1, 1, 1, 2], "topic": [*"aaabb"], "text": ["ant"] * 5})
    shares = topic_shares(class_model(table, "topic", by="year"), by="year")
    assert shares.rows() == [(1, "a", 0.75), (1, "b", 0.25), (2, "b", 1)]


def test_read_model_copies_proportions_and_pickle_omits_them():
    theta = THETA.copy()
    model = read_model({"beta": {"logbeta": [np.log(BETA)]}, "vocab": ANIMALS, "theta": theta})
    theta[:] = 0.5
    np.testing.assert_array_equal(get_matrix(document_topics(model)), THETA)
    with pytest.raises(ValueError, match="pickling omits them"):
        document_topics(pickle.loads(pickle.dumps(model)))


@pytest.mark.parametrize(
    "model",
    [
        LatentDirichletAllocation(3, max_iter=2),
        LatentDirichletAllocation(3, max_iter=2, learning_method="online"),
        NMF(3, max_iter=50),
        MiniBatchNMF(3, max_iter=5),
    ],
    ids=["batch", "online", "nmf", "minibatch"],
)
def test_sklearn_shares_are_normalized_transform(model):
    pipeline = make_pipeline(CountVectorizer(), model).fit(TEXTS)
    weights = pipeline.transform(TEXTS)
    expected = weights / weights.sum(axis=1, keepdims=True)
    matrix = pipeline[0].transform(TEXTS)
    for source, corpus in [
        (pipeline, TEXTS),
        (pipeline, iter(TEXTS)),
        (pipeline, PARAGRAPHS["text"]),
        (pipeline, PARAGRAPHS["text"].to_arrow()),
        (pipeline, matrix),
        (model, matrix),
    ]:
        np.testing.assert_allclose(get_matrix(document_topics(source, corpus)), expected)
    np.testing.assert_allclose(topic_shares(pipeline, TEXTS)["share"], expected.mean(axis=0))
    with pytest.warns(UserWarning, match="3 of the 153 documents have no term"):
        table = topic_shares(pipeline, [*TEXTS, "", None, "zzz"])
    np.testing.assert_allclose(table["share"], expected.mean(axis=0), atol=0.01)
    with pytest.warns(UserWarning, match="1 of the 2 documents"):
        table = document_topics(pipeline, ["zzz", TEXTS[0]])
    assert table["share"].is_null().to_list() == [True] * 3 + [False] * 3


def test_random_inference_is_reproducible_and_does_not_modify_the_model():
    model = NMF(3, shuffle=True, random_state=np.random.RandomState(0))
    pipeline = make_pipeline(TfidfVectorizer(), model).fit(TEXTS)
    state = pickle.dumps(model)
    assert document_topics(pipeline, TEXTS).equals(document_topics(pipeline, TEXTS))
    assert pickle.dumps(model) == state


def test_pipelines_with_tables_tokens_and_later_steps():
    frame = PARAGRAPHS.to_pandas()
    columns = ColumnTransformer([("words", CountVectorizer(), "text")])
    for steps, corpus in [([columns], frame), ([CountVectorizer(analyzer=list)], TOKEN_LISTS)]:
        pipeline = make_pipeline(
            *steps, LatentDirichletAllocation(2, max_iter=1), TfidfTransformer()
        )
        pipeline.fit(corpus)
        shares = get_matrix(document_topics(pipeline, corpus))
        np.testing.assert_allclose(shares, pipeline[:-1].transform(corpus))


def test_pandas_corpus_index_identifies_documents():
    pipeline = make_pipeline(CountVectorizer(), NMF(2)).fit(TEXTS)
    frame = pd.DataFrame({"text": TEXTS[:3], "x": [7, 8, 9]}, [*"abc"])
    assert join_column(pipeline, frame[::-1], frame["text"]) == [7, 8, 9]
    shuffled = frame.reset_index(drop=True).iloc[[2, 0, 1]]
    assert join_column(pipeline, shuffled, shuffled["text"]) == [9, 7, 8]
    with pytest.raises(ValueError, match="may be out of order"):
        join_column(pipeline, shuffled.sort_index(), shuffled["text"])


def test_differently_filtered_corpus_and_metadata_are_rejected():
    pipeline = make_pipeline(CountVectorizer(), NMF(2)).fit(TEXTS)
    frame = pd.DataFrame({"text": TEXTS[:5], "x": range(5)})
    sample = frame.iloc[[4, 0, 2]]
    assert join_column(pipeline, sample, sample["text"]) == [4, 0, 2]
    assert join_column(pipeline, sample.reset_index(drop=True), sample["text"]) == [4, 0, 2]
    with pytest.raises(ValueError, match="may describe other documents"):
        join_column(pipeline, frame.drop(1), frame["text"].drop(3))


def test_named_corpus_index_is_joined_with_the_column_of_that_name():
    pipeline = make_pipeline(CountVectorizer(), NMF(2)).fit(TEXTS)
    frame = pd.DataFrame({"text": TEXTS[:4], "x": [6, 7, 8, 9]}).rename_axis("respondent")
    corpus = frame["text"].head(3)
    for metadata in (frame[::-1], pl.from_pandas(frame[2::-1].reset_index())):
        assert join_column(pipeline, metadata, corpus) == [6, 7, 8]
    with pytest.raises(ValueError, match="1 of the 3 document names"):
        join_column(pipeline, frame.tail(3), corpus)


def test_sklearn_corpus_that_does_not_match_the_model_is_rejected():
    pipeline = make_pipeline(TfidfVectorizer(), NMF(2)).fit(TEXTS)
    three_steps = make_pipeline(CountVectorizer(), TfidfTransformer(), NMF(2)).fit(TEXTS)
    counts = CountVectorizer().fit_transform(TEXTS)
    for model, corpus, message in [
        (pipeline, None, "pass the documents as corpus="),
        (pipeline, PARAGRAPHS, "Pass only that column"),
        (pipeline, PARAGRAPHS.lazy(), "ordered collection"),
        (pipeline, set(TEXTS), "ordered collection"),
        (pipeline, TEXTS[0], "ordered collection"),
        (pipeline, TOKEN_LISTS, "expected a text"),
        (pipeline, [], "is empty"),
        (pipeline, ["zzz"], "none has a term"),
        (pipeline, counts, "may not have passed through the TfidfVectorizer"),
        (three_steps, counts, "may not have passed through the TfidfTransformer"),
        (pipeline[-1], TEXTS, "no vectorizer"),
        (pipeline[-1], counts[:, :9], rf"\(150, 9\); expected documents × {counts.shape[1]:,}"),
        (read_model(pipeline), TEXTS, "Pass that model itself"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            document_topics(model, corpus)


@pytest.mark.filterwarnings("ignore")
def test_stored_proportions_of_python_libraries():
    counts = CountVectorizer(analyzer=list).fit_transform(TOKEN_LISTS)
    lda_model = lda.LDA(3, n_iter=5, random_state=0).fit(counts)
    topica_model = topica.LDA(3)
    topica_model.fit(TOKEN_LISTS, iters=5)
    dynamic_model = tp.DTModel(k=3, t=2, seed=1)
    for index, tokens in enumerate(TOKEN_LISTS):
        dynamic_model.add_doc(tokens, timepoint=index % 2)
    dynamic_model.train(5, workers=1)
    proportions = np.array([document.get_topic_dist() for document in dynamic_model.docs])
    for model, expected in [
        (lda_model, lda_model.doc_topic_),
        (topica_model, topica_model.doc_topic),
        (dynamic_model, proportions),
    ]:
        table = document_topics(model, metadata=pl.DataFrame({"doc_id": range(500, 700)}))
        np.testing.assert_allclose(get_matrix(table), expected, atol=1e-6)
    shares = topic_shares(dynamic_model, by="group").filter(group=1)["share"]
    np.testing.assert_allclose(shares, proportions[1::2].mean(axis=0), atol=1e-6)


@pytest.mark.slow
def test_bertopic_documents_belong_to_their_assigned_topic():
    from bertopic import BERTopic
    from sklearn.cluster import DBSCAN
    from sklearn.decomposition import PCA

    embeddings = 10 * np.eye(4)[np.arange(150) % 3]
    embeddings[0] = 99
    model = BERTopic(umap_model=PCA(3), hdbscan_model=DBSCAN()).fit(TEXTS, embeddings)
    assert model.topics_[0] == -1
    expected = np.array(model.topics_)[:, None] == np.arange(3)
    np.testing.assert_array_equal(get_matrix(document_topics(read_model(model))), expected)
    shares = topic_shares(model, metadata=pl.DataFrame({"x": [0] * 150}), by="x")
    assert_frame_equal(shares.drop("x"), topic_shares(model))
    model.topics_ = model.topics_[:10]
    with pytest.raises(ValueError, match="do not match its topic_sizes_"):
        document_topics(model)


def test_mallet_state_gives_smoothed_proportions(tmp_path):
    (tmp_path / "state").write_text(
        "#doc source pos typeindex type topic\n#alpha : 0.5 1.5 \n#beta : 0.01\n"
        "0 NA 0 0 ant 0\n0 NA 1 1 bee 0\n2 NA 0 1 bee 1\n"
    )
    shares = document_topics(tmp_path / "state")["share"].to_list()
    assert shares == pytest.approx([2.5 / 4, 1.5 / 4, None, None, 0.5 / 3, 2.5 / 3])
    assert document_topics(DATA / "inaugural_mallet.state.gz").height == 500 * 5


def test_class_model_reads_a_docvar():
    with open_r_file(DFM_PATH) as (dfm, _):
        parties = dfm.get("docvars", "Party").tolist()
    expected = class_model(DFM_PATH, parties).to_frame()
    assert_frame_equal(class_model(DFM_PATH, "Party").to_frame(), expected)
    assert class_model(DFM_PATH, "President", by="party").keys == ["Democratic", "Republican"]
    assert class_model(CORPUS_PATH, "century").topic_ids == ("before 1900", "since 1900")
    with pytest.raises(ValueError, match=r"no columns named 'x'.*'Year', 'President'"):
        class_model(DFM_PATH, "x")


def test_docvars_are_metadata(write_fit):
    path = write_fit(["1909-Taft", "1901-McKinley", "1905-Roosevelt"])
    assert join_column(path, DFM_PATH, name="Year") == [1909, 1901, 1905]


def test_r_data_frame_of_texts_is_labelled(tmp_path, capsys):
    texts = ["ant bee", "ant cat", "dog elk", "dog fox"]
    sizes = [2, 2, 1, 1], {"levels": ["small", "large"], "class": ["ordered", "factor"]}
    frame = make_r_frame({"size": sizes, "text": texts}, 4)
    path = write_rds(tmp_path / "texts.rds", frame)
    expected = [("small", ["dog"]), ("large", ["ant"])]
    assert label_classes(path, "size")["size", "terms"].rows() == expected
    assert class_model(path, "size").topic_ids == ("small", "large")
    workspace = tmp_path / "session.RData"
    objects = {"texts": frame, "other": make_r_frame({"x": [1, 2, 3]})}
    workspace.write_bytes(b"RDX2\nX\n" + pack_integers(2, 0, 0) + serialize_pairs(objects))
    assert main([str(workspace), "--classes", "size", "--examples", "1", "-o", "-"]) == 0
    table = pl.read_csv(capsys.readouterr().out.encode())
    assert table["terms"].to_list() == ["dog", "ant"]


def test_r_metadata_column_types(tmp_path, write_fit):
    columns = {
        "text": [["a"], ["b"], ["c"]],
        "time": (np.array([0, 1.5, np.nan]), {"class": ["POSIXct", "POSIXt"]}),
        "matrix": THETA,
    }
    path = write_rds(tmp_path / "meta.rds", make_r_frame(columns))
    with pytest.warns(UserWarning, match="'matrix'.*omitted"):
        table = document_topics(write_fit(), metadata=path).filter(topic=1)
    assert table["text"].to_list() == ["a", "b", "c"]
    assert table["time"][1] == datetime.datetime(1970, 1, 1, 0, 0, 1, 500_000, datetime.UTC)
    assert table["time"][2] is None


def test_workspace_with_several_tables(tmp_path, write_fit):
    path = tmp_path / "session.RData"
    objects = {"raw": make_r_frame({"x": [1, 2, 3, 4]}, 4), "meta": make_r_frame({"x": [1, 2, 4]})}
    path.write_bytes(b"RDX2\nX\n" + pack_integers(2, 0, 0) + serialize_pairs(objects))
    assert join_column(write_fit(), path) == [1, 2, 4]
    objects["sorted"] = make_r_frame({"x": [4, 2, 1]})
    path.write_bytes(b"RDX2\nX\n" + pack_integers(2, 0, 0) + serialize_pairs(objects))
    with pytest.raises(ValueError, match=r"several tables of documents \('meta', 'sorted'\)"):
        join_column(write_fit(), path)
