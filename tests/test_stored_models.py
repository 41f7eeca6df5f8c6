"""Pickles from earlier releases load completely and produce identical rankings."""

import datetime
import pickle

import numpy as np
import polars as pl
import pytest
import scipy.sparse
from helpers import DATA
from polars.testing import assert_frame_equal
from topicterms import GroupedModel, TopicModel, class_model, kappa_terms, topic_shares, topic_terms

TERMS, COUNTS = ("ant", "bee", "café", "河流"), [3, 1, 4, 2]
WEIGHTS = [[4, 3, 0, 1], [1, 0, 3, 5]]
parametrize_all_versions = pytest.mark.parametrize("version", [1, 2, 3])
parametrize_since_version_2 = pytest.mark.parametrize("version", [2, 3])


def load_pickle(name, version):
    return pickle.loads((DATA / "pickles" / f"{name}.v{version}.pickle").read_bytes())


def assert_model_equals(model, weights, topic_ids):
    beta = model.beta
    if not isinstance(beta, np.ndarray):
        beta = scipy.sparse.csr_array((beta.data, beta.indices, beta.indptr), beta.shape).toarray()
    assert type(model) is TopicModel
    assert (beta.tolist(), model.topic_ids) == (weights, topic_ids)
    assert (model.vocab, model.counts.tolist()) == (TERMS, COUNTS)


@parametrize_all_versions
def test_loads_dense_model(version):
    assert_model_equals(load_pickle("dense", version), WEIGHTS, ("war", "art"))
    assert load_pickle("dense", version).beta.dtype == np.float32


@parametrize_all_versions
def test_loads_sparse_model(version):
    assert_model_equals(load_pickle("sparse", version), WEIGHTS, (7, 3))
    assert len(load_pickle("sparse", version).beta.data) == 6


@parametrize_all_versions
def test_loads_grouped_model(version):
    model = load_pickle("grouped", version)
    assert type(model) is GroupedModel
    assert model.groups.to_dict(as_series=False) == {"year": [1990, 2000], "lang": ["en", "en"]}
    assert (model.documents, model.vocab, model.counts.tolist()) == ((30, 10), TERMS, COUNTS)
    for group_model, weights in zip(model.models, (WEIGHTS, WEIGHTS[::-1]), strict=True):
        assert_model_equals(group_model, weights, (1, 2))


@parametrize_since_version_2
def test_loads_class_model(version):
    model = load_pickle("classes", version)
    assert model.topic_ids == (datetime.date(2020, 1, 3), datetime.date(2020, 1, 9))
    assert (model.vocab, model.counts.tolist()) == (TERMS, [5, 3, 3, 6])
    assert model.to_frame()["count"].to_list() == [1, 3, 5, 4, 3, 1]


@parametrize_since_version_2
def test_loads_content_covariate_model(version):
    model = load_pickle("content", version)
    assert (model.keys, model.documents, model.topic_ids) == (["left", "right"], (1, 2), (1, 2))
    assert kappa_terms(model).equals(pl.read_json(DATA / "pickles" / f"kappa.v{version}.json"))


def test_loads_topic_shares():
    assert topic_shares(load_pickle("classes", 3))["share"].to_list() == [0.5, 0.5]


@pytest.mark.parametrize("path", sorted(DATA.glob("pickles/*.pickle")), ids=lambda path: path.stem)
def test_ranking_equals_the_stored_ranking(path):
    model = pickle.loads(path.read_bytes())
    by = model.groups.columns if isinstance(model, GroupedModel) else None
    table = topic_terms(model, ["prob", "frex", "score", "lift"], by=by)
    expected = pl.read_json(path.with_suffix(".json"), schema=table.schema)
    assert table.drop("value").equals(expected.drop("value"))
    # The content fit stores logs, and the last bit of `exp` depends on the version.
    tolerance = 1e-15 if path.stem.startswith("content") else 0
    np.testing.assert_allclose(table["value"], expected["value"], rtol=tolerance)


@pytest.mark.parametrize(
    "classes",
    [
        pl.Series([1, 2], dtype=pl.Datetime("ns", "Asia/Tokyo")),
        pl.Series([1, 2], dtype=pl.Duration("ms")),
        pl.Series([1, 2], dtype=pl.Time),
        pl.Series([1, 2], dtype=pl.UInt8),
        pl.Series([0.1, 2], dtype=pl.Float32),
        pl.Series([1, 2]).cast(pl.Decimal(9, 2)),
        pl.Series(["b", "a"], dtype=pl.Enum(["c", "b", "a"])),
        pl.Series(["b", "a"], dtype=pl.Categorical),
        pl.Series([True, False]),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_new_pickle_preserves_dtypes_and_references_only_public_classes(classes):
    model = class_model([["ant"], ["bee"]], classes)
    grouped = GroupedModel(pl.DataFrame({"key": classes, "tags": [[1], None]}), [model, model])
    data = pickle.dumps(grouped)
    assert_frame_equal(pickle.loads(data).to_frame(), grouped.to_frame())
    assert b"topicterms." not in data
    assert b"polars" not in data
