"""Labels Dask and Spark DataFrames on a real local cluster of each, bound to loopback."""

import os
import re
import shutil
import sys
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import topicterms
from helpers import ROOT, load_paragraphs
from polars.testing import assert_frame_equal
from topicterms import count_classes, label_classes, topic_terms
from topicterms._classes.labels import counting, examples

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas:FutureWarning"),
]

# With this many partitions, the results need more than one level of merges.
PARTITION_COUNT = 11
EXAMPLE_OPTIONS = {"language": "english", "examples": 2, "id_column": "id"}
SPARK_EXAMPLE_PATTERN = re.compile(r"<!-- needs Spark -->\n```python\n(.*?)```", re.DOTALL)


@pytest.fixture(scope="module")
def documents():
    """Return texts with Int32 classes. The first 60 classes are null, as are some other values."""
    index = pl.int_range(pl.len())
    return (
        load_paragraphs()
        .head(330)
        .select(
            id=index,
            era=pl.when(index % 7 > 0).then(pl.format("era {}", index % 2)),
            cluster=pl.when(index >= 60, index % 13 > 0).then(index // 25).cast(pl.Int32),
            text=pl.when(index % 17 > 0).then("text"),
        )
    )


@pytest.fixture(scope="module")
def dask_client():
    from dask.distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            # Without a dashboard, the scheduler still serves HTTP, by default on port 8787.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def dask_cluster(dask_client):
    import dask

    with dask.config.set(scheduler=dask_client):
        yield


@pytest.fixture
def dask_threads():
    import dask

    with dask.config.set(scheduler="threads"):
        yield


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    pytest.importorskip("pyspark")
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

    if not shutil.which("java") and "JAVA_HOME" not in os.environ:
        pytest.skip("Spark needs Java")
    settings = {
        "spark.master": "local[2]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "20",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
        # The JVM resolves the examples' relative paths against the directory in which it starts.
        monkeypatch.chdir(ROOT)
        session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
    # The JVM outlives the session, and exits when its standard input is closed.
    gateway = SparkContext._gateway
    gateway.shutdown()
    gateway.proc.communicate(timeout=60)
    SparkContext._gateway = SparkContext._jvm = None


def make_dask_frame(partitions, meta=None):
    """Return a Dask DataFrame of `partitions`, whose data types may differ from those of `meta`."""
    import dask
    import dask.dataframe as dd

    meta = partitions[0].iloc[:0] if meta is None else meta
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_delayed(list(map(dask.delayed, partitions)), meta, verify_meta=False)


def convert_to_dask(table):
    """Split `table`, and add empty partitions. An integer column with a null becomes float."""
    row_count = max(table.height // PARTITION_COUNT, 1)
    partitions = [part.to_pandas() for part in table.iter_slices(row_count)]
    empty = pd.DataFrame({name: [] for name in table.columns})
    return make_dask_frame([empty, *partitions, empty], table.clear().to_pandas())


def convert_to_spark(spark, table):
    """Split `table` by a hash with few values, which leaves some partitions empty."""
    from pyspark.sql import functions

    aliases = [f"c{index}" for index in range(table.width)]
    frame = spark.createDataFrame(table.to_arrow().rename_columns(aliases))
    frame = frame.repartition(PARTITION_COUNT + 3, functions.hash(*aliases) % 12)
    return frame.toDF(*table.columns)


@pytest.fixture(params=["dask_cluster", "dask_threads", "spark"])
def distribute(request):
    """Return a function that converts a polars DataFrame to that of each backend."""
    backend = request.getfixturevalue(request.param)
    if request.param == "spark":
        return lambda table: convert_to_spark(backend, table)
    return convert_to_dask


def assert_same_result(function, frame, table, *arguments, **options):
    actual = function(frame, *arguments, **options)
    assert_frame_equal(actual, function(table, *arguments, **options), check_exact=True)
    return actual


def test_labels_and_examples_by_group_equal_the_local_result(distribute, documents):
    frame = distribute(documents)
    labels = assert_same_result(
        label_classes, frame, documents, "cluster", by="era", **EXAMPLE_OPTIONS
    )
    assert labels.schema["cluster"] == pl.Int32
    assert labels["era"].has_nulls()
    assert labels["example_ids"].list.len().max() == 2


def test_counts_equal_the_local_result(distribute, documents):
    frame = distribute(documents)
    counts = assert_same_result(
        count_classes, frame, documents, "cluster", by="era", language="english"
    )
    assert (
        counts.filter(pl.col("term").is_null())["documents"].sum() == documents["cluster"].count()
    )


def test_token_lists_and_unusual_column_names(distribute, documents):
    table = documents.select(
        pl.col("cluster").alias("term"),
        pl.col("id").cast(pl.String).alias("ticket.`id`"),
        pl.col("text").str.split(" ").alias("body.tokens"),
        pl.col("era").alias("TERM"),
    )
    options = {"examples": 1, "id_column": "ticket.`id`"}
    assert_same_result(label_classes, distribute(table), table, "term", "body.tokens", **options)


@pytest.mark.parametrize("row_count", [0, 3], ids=["no rows", "only null classes"])
def test_a_frame_without_classes_has_empty_counts_and_no_labels(distribute, documents, row_count):
    table = documents.head(row_count)
    frame = distribute(table)
    assert assert_same_result(count_classes, frame, table, "cluster", by="era").is_empty()
    with pytest.raises(ValueError, match="classes is empty or contains only nulls"):
        label_classes(frame, "cluster")


def test_invalid_columns_are_rejected_on_the_driver(distribute, documents):
    frame = distribute(documents)
    with pytest.raises(ValueError, match=r"no columns named 'topic'.*'id', 'era', 'cluster'"):
        label_classes(frame, "topic")
    with pytest.raises(TypeError, match="column 'id' has dtype Int64; expected texts"):
        count_classes(frame, "cluster", "id")


@pytest.mark.parametrize("distribute", ["dask_cluster", "spark"], indirect=True)
def test_the_driver_reads_no_documents(distribute, documents, monkeypatch):
    document_counts = []
    iter_document_columns = counting.iter_document_columns

    def record_document_counts(source, options):
        for batch, corpus in iter_document_columns(source, options):
            document_counts.append(batch.columns[0].count())
            yield batch, corpus

    # The workers are other processes, so these patches apply to the driver alone.
    for module in (counting, examples):
        monkeypatch.setattr(module, "iter_document_columns", record_document_counts)
    labels = label_classes(distribute(documents), "cluster", **EXAMPLE_OPTIONS)
    assert sum(document_counts) == 0
    assert_frame_equal(labels, label_classes(documents, "cluster", **EXAMPLE_OPTIONS))
    assert sum(document_counts) == 2 * documents["cluster"].count()


@pytest.mark.usefixtures("dask_cluster")
def test_dask_reads_parquet_with_pyarrow_strings_and_a_named_index(documents, tmp_path):
    import dask.dataframe as dd

    table = documents.drop_nulls("cluster")
    for index, part in enumerate(table.iter_slices(100)):
        part.to_pandas().set_index("id").to_parquet(tmp_path / f"{index}.parquet")
    assert_same_result(label_classes, dd.read_parquet(tmp_path), table, "era", **EXAMPLE_OPTIONS)


@pytest.mark.usefixtures("dask_threads")
@pytest.mark.parametrize("function", [label_classes, count_classes])
@pytest.mark.parametrize(
    "convert_tokens",
    [list, tuple, np.array, lambda tokens: list(np.array(tokens))],
    ids=["list", "tuple", "array", "list of NumPy strings"],
)
def test_dask_rejects_token_lists_converted_to_strings(function, convert_tokens):
    import dask
    import dask.dataframe as dd

    token_lists = [[], ["tax"], ["it's", '"no"', "'\"\\\n", "война"], ["navy"] * 2000]
    table = pd.DataFrame({"tokens": [None, *map(convert_tokens, token_lists)], "cluster": 0})
    with pytest.raises(ValueError, match=r"column 'tokens' .*tax.*dataframe\.convert-string"):
        function(dd.from_pandas(table, npartitions=1), "cluster", "tokens")
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_pandas(table, npartitions=1)
    assert_same_result(function, frame, table, "cluster", "tokens")


@pytest.mark.usefixtures("dask_threads")
@pytest.mark.parametrize(
    "texts",
    [["['tax', 'wage']", "tax law"], ["[deleted]", "['tax'] or ['wage']"], ["[]", "[None]"]],
)
def test_dask_accepts_texts_with_brackets(texts):
    import dask.dataframe as dd

    table = pd.DataFrame({"text": texts, "cluster": 0})
    assert_same_result(count_classes, dd.from_pandas(table, npartitions=1), table, "cluster")


@pytest.mark.usefixtures("dask_threads")
def test_dask_keeps_token_lists_with_a_pyarrow_type(documents):
    import dask.dataframe as dd

    table = documents.with_columns(pl.col("text").str.split(" "))
    frame = dd.from_pandas(table.to_pandas(use_pyarrow_extension_array=True), npartitions=3)
    assert_same_result(label_classes, frame, table, "cluster", **EXAMPLE_OPTIONS)


@pytest.mark.usefixtures("dask_threads")
@pytest.mark.parametrize("name", ["era", "id"])
def test_dask_categoricals_may_have_other_categories_in_each_partition(documents, name):
    table = documents.with_columns(pl.col("id") // 40)
    partitions = [part.to_pandas().astype({name: "category"}) for part in table.iter_slices(30)]
    assert_same_result(label_classes, make_dask_frame(partitions), table, name, examples=1)


@pytest.mark.usefixtures("dask_threads")
@pytest.mark.parametrize("has_all_categories", [True, False])
def test_dask_ordered_categoricals_keep_their_order(documents, has_all_categories):
    levels = ["low", "medium", "high"]
    level = (pl.col("id") // 115).replace_strict(range(3), levels, return_dtype=pl.Enum(levels))
    table = documents.with_columns(level=level, id=level)
    partitions = [part.to_pandas() for part in table.iter_slices(30)]
    for partition in partitions:
        for name in ("level", "id"):
            column = partition[name].cat.as_ordered()
            partition[name] = (
                column if has_all_categories else column.cat.remove_unused_categories()
            )
    frame = make_dask_frame(partitions)
    labels = assert_same_result(label_classes, frame, table, "level", **EXAMPLE_OPTIONS)
    assert labels["level"].to_list() == levels


@pytest.mark.usefixtures("dask_threads")
def test_dask_intervals_keep_their_order():
    table = pd.DataFrame({"age": pd.cut([12, 3, 7], [0, 5, 10, 15]), "text": "tax"})
    labels = label_classes(make_dask_frame([table[:1], table[1:]]), "age")
    assert labels["age"].to_list() == ["(0, 5]", "(5, 10]", "(10, 15]"]


@pytest.mark.usefixtures("dask_threads")
def test_dask_object_columns_may_be_all_null_in_a_partition(documents):
    table = pl.concat([documents.clear(30), documents]).with_columns(
        pl.col("cluster").fill_null(0), pl.col("id").cast(pl.String)
    )
    dtypes = dict.fromkeys(["id", "era", "text"], object)
    frame = make_dask_frame([part.to_pandas().astype(dtypes) for part in table.iter_slices(30)])
    assert_same_result(label_classes, frame, table, "cluster", by="era", **EXAMPLE_OPTIONS)


@pytest.mark.usefixtures("dask_threads")
def test_dask_fractions_in_a_column_declared_as_integers_are_not_truncated():
    partitions = [pd.DataFrame({"cluster": [value], "text": "tax"}) for value in (1, 1.5)]
    labels = label_classes(make_dask_frame(partitions), "cluster", examples=1)
    assert labels["cluster"].to_list() == [1.0, 1.5]


@pytest.mark.usefixtures("dask_cluster")
def test_dask_partitions_with_conflicting_types_are_rejected():
    partitions = [pd.DataFrame({"cluster": [value], "text": "tax"}) for value in (1, "1")]
    with pytest.raises(TypeError, match="'cluster' contains Int64 in one table and String in"):
        label_classes(make_dask_frame(partitions), "cluster")


@pytest.mark.skipif(
    not pd.__version__.startswith("2."), reason="pyspark.pandas 4.3 fails to import with pandas 3.1"
)
def test_pandas_on_spark_with_a_named_index(spark, documents):
    # pandas-on-Spark warns about its own settings.
    with warnings.catch_warnings(action="ignore"):
        frame = spark.createDataFrame(documents.to_arrow()).pandas_api(index_col="cluster")
    assert_same_result(count_classes, frame, documents, "cluster")


def run_spark_example(page_name, **variables):
    """Run the one Spark example of a page, and return its variables."""
    (code,) = SPARK_EXAMPLE_PATTERN.findall((ROOT / "docs" / page_name).read_text("utf-8"))
    namespace = vars(topicterms) | variables
    exec(code, namespace)
    return namespace


def test_every_spark_example_has_a_test():
    pages = [
        page for page in (ROOT / "docs").glob("*.md") if "needs Spark" in page.read_text("utf-8")
    ]
    assert {page.name for page in pages} == {"clusters.md", "recipes.md", "sources.md"}


def test_the_spark_example_of_labels(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = run_spark_example("clusters.md", spark=spark)["labels"]
    paragraphs = load_paragraphs()
    expected = label_classes(paragraphs, "president", language="english", examples=2)
    assert_frame_equal(labels, expected)
    counts = count_classes(paragraphs, "president", language="english")
    assert_frame_equal(pl.read_parquet("counts.parquet"), counts)


def test_the_spark_example_of_many_models(spark):
    table = pl.DataFrame(
        {
            "model": np.repeat(["a", "b"], 6),
            "topic": np.tile(np.repeat([1, 2], 3), 2),
            "term": ["tax", "war", "law"] * 4,
            "beta": np.random.default_rng(0).dirichlet(np.ones(3), 4).ravel(),
        }
    )
    terms = run_spark_example("recipes.md", betas=spark.createDataFrame(table.to_arrow()))["terms"]
    expected = topic_terms(table, "frex", by="model")
    actual = pl.DataFrame(terms.toArrow())
    assert_frame_equal(actual, expected, check_row_order=False, check_dtypes=False)


def test_the_spark_example_of_lda(spark):
    from pyspark.ml.clustering import LDA
    from pyspark.ml.feature import CountVectorizer

    tokens = pa.table({"tokens": [["tax", "wage", "tax"], ["war", "navy", "war"]]})
    frame = spark.createDataFrame(tokens)
    vectorizer = CountVectorizer(inputCol="tokens", outputCol="features").fit(frame)
    spark_lda = LDA(k=2, maxIter=2, seed=0, subsamplingRate=1.0).fit(vectorizer.transform(frame))
    terms = run_spark_example("sources.md", spark_lda=spark_lda, vectorizer=vectorizer)["terms"]
    assert terms["topic"].n_unique() == 2
    assert set(terms["term"]) == {"tax", "wage", "war", "navy"}
