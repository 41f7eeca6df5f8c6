"""Document-topic proportions in R fits that are absent, malformed or too large to buffer."""

import gzip
import pickle
import struct

import numpy as np
import polars as pl
import pytest
from helpers import ANIMALS, BETA
from topicterms import (
    document_topics,
    marginal_topic_model,
    read_model,
    topic_shares,
    topic_terms,
)
from topicterms._cli.command import main
from topicterms._io import r as rds

# The parser skips a vector of more than 1 MiB that does not fit in its buffer of 128 MiB.
PADDING = bytes(2**27 - 2**19)
LARGE_THETA = np.tile([[0.25, 0.75], [0.5, 0.5]], (2**16, 1))
FIT_LAYOUTS = {
    "stm": ({"beta": {"logbeta": {"1": np.log(BETA)}}, "vocab": ANIMALS}, "theta"),
    "topicmodels": ({"beta": np.log(BETA), "terms": ANIMALS}, "gamma"),
    "phi": ({"phi": BETA, "vocab": ANIMALS}, "theta"),
}


def pack_integers(*integers):
    return struct.pack(f">{len(integers)}i", *integers)


def serialize_string(text):
    return pack_integers(9, len(text)) + text.encode()


def serialize_attribute(name, value):
    return (
        pack_integers(2 | 1 << 10, 1)
        + serialize_string(name)
        + serialize_value(value)
        + pack_integers(254)
    )


def serialize_value(value):
    """Serialize `value` in R's XDR format.

    A dict becomes a named list, a list a character vector, a tuple an integer vector, bytes a raw
    vector, and a NumPy array a numeric array.
    """
    has_attributes = 1 << 9
    match value:
        case bytes():
            return pack_integers(24, len(value)) + value
        case tuple():
            return pack_integers(13, len(value), *value)
        case list():
            return pack_integers(16, len(value)) + b"".join(map(serialize_string, value))
        case dict():
            items = b"".join(map(serialize_value, value.values()))
            names = serialize_attribute("names", list(value))
            return pack_integers(19 | has_attributes, len(value)) + items + names
    value_bytes = value.astype(">f8").tobytes("F")
    return (
        pack_integers(14 | has_attributes, value.size)
        + value_bytes
        + serialize_attribute("dim", value.shape)
    )


def write_fit(path, theta, kind="phi", padding=b""):
    fit, theta_key = FIT_LAYOUTS[kind]
    path.write_bytes(
        b"X\n"
        + pack_integers(2, 0, 0)
        + serialize_value({"padding": padding, **fit, theta_key: theta})
    )
    return path


@pytest.mark.slow
@pytest.mark.parametrize("kind", FIT_LAYOUTS)
def test_proportions_larger_than_buffer_are_read(tmp_path, capsys, kind):
    path = write_fit(tmp_path / "fit.rds", LARGE_THETA, kind, PADDING)
    expected = [(1, 0.375), (2, 0.625)]
    assert topic_shares(path).rows() == expected
    np.testing.assert_array_equal(document_topics(path)["share"], LARGE_THETA.ravel())
    assert main([str(path), "-o", "-"]) == 0
    table = pl.read_csv(capsys.readouterr().out.encode())
    assert table["topic", "share"].unique(maintain_order=True).rows() == expected
    models = read_model(path), marginal_topic_model(path)
    path.unlink()
    assert [topic_shares(model).rows() for model in models] == [expected, expected]


@pytest.mark.slow
def test_only_topic_shares_rereads_compressed_file(tmp_path, monkeypatch):
    path = write_fit(tmp_path / "fit.rds", LARGE_THETA, padding=PADDING)
    path.write_bytes(gzip.compress(path.read_bytes(), 1))
    offsets = []
    original_seek = rds._Source.seek

    def record_seek(source, offset):
        offsets.append(offset)
        original_seek(source, offset)

    monkeypatch.setattr(rds._Source, "seek", record_seek)
    assert topic_terms(path, n_terms=1)["term"].to_list() == ["ant", "dog"]
    assert offsets == []
    assert topic_shares(path)["share"].to_list() == [0.375, 0.625]
    assert len(offsets) == 1


def test_deferred_read_rejects_modified_file(tmp_path):
    path = write_fit(tmp_path / "fit.rds", np.eye(2))
    with rds.open_r_file(path) as (root, _):
        read_theta = root.defer_read(lambda fit: fit.get("theta").read_array())
    write_fit(path, np.ones((3, 2)))
    with pytest.raises(ValueError, match=r"fit\.rds was modified"):
        read_theta()


@pytest.mark.parametrize(
    ("theta", "message"),
    [
        (np.ones((4, 3)), r"shape \(4, 3\); expected documents × 2 topics"),
        (np.array([[0.5, 0.5], [1.5, -0.5]]), r"-0.5 in row 1 \(from 0\) for topic 2"),
        (np.array([[np.nan, 0.5]]), "nan in row 0"),
        (np.array([[np.inf, 0.5]]), "inf in row 0"),
        (np.zeros((3, 2)), "all 0 or NaN"),
        (["a", "b"], "theta has kind 'strings'; expected a numeric matrix"),
        (np.ones((2, 2, 2)), r"fit\.rds cannot be read as an R file"),
    ],
)
def test_malformed_proportions_raise_only_when_requested(tmp_path, capsys, theta, message):
    path = write_fit(tmp_path / "fit.rds", theta)
    model = read_model(path)
    for source in (path, model, pickle.loads(pickle.dumps(model))):
        assert topic_terms(source, n_terms=1)["term"].to_list() == ["ant", "dog"]
        with pytest.raises(ValueError, match=message):
            topic_shares(source)
    with pytest.raises(ValueError, match=message):
        document_topics(path)
    assert main([str(path), "-o", "-"]) == 0
    output = capsys.readouterr()
    assert "share" not in pl.read_csv(output.out.encode()).columns
    assert "warning: shares are omitted" in output.err


def test_empty_proportions_matrix_has_no_shares(tmp_path):
    with pytest.raises(ValueError, match="does not store topic shares"):
        topic_shares(write_fit(tmp_path / "fit.rds", np.zeros((0, 0)), "topicmodels"))


def test_empty_document_has_null_shares(tmp_path):
    path = write_fit(tmp_path / "fit.rds", np.array([[np.nan, np.nan], [0.25, 0.75]]))
    assert topic_shares(path)["share"].to_list() == [0.25, 0.75]
    assert document_topics(path)["share"].to_list() == [None, None, 0.25, 0.75]
