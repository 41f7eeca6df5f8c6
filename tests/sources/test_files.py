"""NumPy files, and behavior common to all file readers."""

import pickle
import sys

import numpy as np
import polars as pl
import pytest
from helpers import ANIMALS, BETA, CASES, DATA, TABLES
from topicterms import read_model, topic_terms


def test_npy_accepts_vocab_file_and_can_be_overwritten_after_reading(tmp_path):
    np.save(tmp_path / "beta.npy", np.asfortranarray(BETA))
    (tmp_path / "vocab.txt").write_bytes(b"\xef\xbb\xbfant\r\nbee\r\ncat\r\ndog\r\n")
    model = read_model(tmp_path / "beta.npy", vocab=tmp_path / "vocab.txt")
    np.save(tmp_path / "beta.npy", BETA[::-1])
    assert topic_terms(model).equals(topic_terms(BETA, vocab=ANIMALS))
    assert topic_terms(tmp_path / "beta.npy", vocab=ANIMALS)["term"][0] == "dog"
    with pytest.raises(ValueError, match="pass vocab="):
        read_model(tmp_path / "beta.npy")


def test_reads_npz_arrays_by_name(tmp_path):
    np.savez(tmp_path / "fit.npz", beta=BETA, vocab=ANIMALS, counts=[1, 2, 3, 4])
    expected = topic_terms(BETA, "lift", counts=[1, 2, 3, 4], vocab=ANIMALS)
    assert topic_terms(str(tmp_path / "fit.npz"), "lift").equals(expected)
    np.savez(tmp_path / "other.npz", phi=BETA)
    with pytest.raises(ValueError, match=r"got 'phi'\. Save the matrix as 'beta'"):
        read_model(tmp_path / "other.npz")


def test_pickles_are_never_loaded(tmp_path):
    np.savez(tmp_path / "fit.npz", beta=BETA, vocab=np.array(ANIMALS, dtype=object))
    np.save(tmp_path / "fit.npy", BETA.astype(object))
    (tmp_path / "fit.pkl").write_bytes(pickle.dumps(BETA))
    for name in ("fit.npz", "fit.npy", "fit.pkl"):
        with pytest.raises(ValueError, match="ickles are never loaded"):
            read_model(tmp_path / name, vocab=ANIMALS)


@pytest.mark.parametrize(
    "name",
    [
        "inaugural_stm.rds",
        "inaugural_mallet.state.gz",
        "inaugural_mallet.weights.txt",
        "tables/long.csv",
        "tables/wide.csv",
    ],
)
@pytest.mark.parametrize("retained_fraction", [0, 0.62, 0.7])
def test_rejects_truncated_file(tmp_path, name, retained_fraction):
    data = (DATA / name).read_bytes()
    path = tmp_path / (DATA / name).name
    path.write_bytes(data[: int(len(data) * retained_fraction)])
    # The word boundaries prevent a match in `tmp_path`, which contains the name of this test.
    with pytest.raises(ValueError, match=r"\b(empty|truncated|missing)\b"):
        read_model(path)


@pytest.mark.parametrize("suffix", [".rds", ".npy", ".npz", ".parquet", ".arrow"])
def test_rejects_content_that_does_not_match_suffix(tmp_path, suffix):
    (tmp_path / f"fit{suffix}").write_bytes((TABLES / "long.csv").read_bytes())
    with pytest.raises(ValueError, match="cannot be read as"):
        read_model(tmp_path / f"fit{suffix}")


def test_rejects_missing_path_directory_and_inapplicable_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"fit\.rds does not exist"):
        topic_terms(tmp_path / "fit.rds")
    with pytest.raises(ValueError, match="is a directory"):
        read_model(tmp_path)
    with pytest.raises(ValueError, match="omit name="):
        read_model(TABLES / "long.csv", name="fit")


def test_missing_extra_error_includes_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastexcel", None)
    with pytest.raises(ImportError, match=r'pip install "topicterms\[excel\]"'):
        read_model(CASES / "same" / "long.xlsx")


@pytest.mark.parametrize("error", [MemoryError(), KeyError("a bug"), OSError(5, "I/O error")])
def test_non_parser_errors_propagate_unchanged(monkeypatch, error):
    def raise_error(*_, **__):
        raise error

    monkeypatch.setattr(pl, "read_csv", raise_error)
    for path in (TABLES / "long.csv", DATA / "inaugural_mallet.weights.txt"):
        with pytest.raises(type(error)) as exception_info:
            read_model(path)
        assert exception_info.value is error


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("lda.json", '{"mdsDat": {"x": [0.1]}, "tinfo": {}}', "LDAvis's output.*pass the model"),
        ("saved/topics.json", "{}", r"saved BERTopic model: open it with BERTopic\.load"),
        ("final.gamma", "1 2\n3 4\n", "documents × topics matrix"),
        ("fit.docx", "text", "unsupported format; expected .* one of the suffixes"),
        ("fit.npy", "text", "cannot be read as NumPy arrays"),
    ],
)
def test_non_model_file_error_identifies_file_type(tmp_path, name, text, message):
    (tmp_path / "saved").mkdir()
    (tmp_path / name).write_text(text)
    with pytest.raises(ValueError, match=message) as exception_info:
        read_model(tmp_path / name.partition("/")[0])
    assert "pickle" not in str(exception_info.value).replace(str(tmp_path), "").lower()
