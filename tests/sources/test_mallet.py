"""Reading MALLET's output files."""

import gzip

import numpy as np
import pytest
from helpers import CASES, DATA
from topicterms import read_model, topic_terms

STATE_PATH = DATA / "inaugural_mallet.state.gz"
WEIGHTS_PATH = DATA / "inaugural_mallet.weights.txt"


def read_lines(kind):
    return (DATA / f"inaugural_mallet.{kind}.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("path", [STATE_PATH, WEIGHTS_PATH])
def test_top_terms_match_mallet_keys(path):
    model = read_model(path)
    for line in read_lines("keys"):
        topic, _, *terms = line.split()
        table = topic_terms(model, n_terms=None, topics=int(topic)).with_row_index()
        # MALLET breaks ties in reverse vocabulary order.
        assert table.sort("value", "index", descending=True)["term"].head(20).to_list() == terms


def test_state_file_matches_weights_and_counts_files():
    state_model, weights_model = read_model(STATE_PATH), read_model(WEIGHTS_PATH)
    assert state_model.vocab == weights_model.vocab
    assert {'"quoted', "#tag", "NA"} < set(state_model.vocab)
    np.testing.assert_array_equal(state_model.beta, weights_model.beta)
    expected_counts = [
        sum(int(pair.split(":")[1]) for pair in line.split()[2:]) for line in read_lines("counts")
    ]
    assert state_model.counts.tolist() == expected_counts


def test_state_sources_and_terms_may_contain_spaces(tmp_path):
    text = gzip.decompress(STATE_PATH.read_bytes()).decode()
    text = text.replace("\n7 NA ", "\n7 file:/My 2 3 Texts/a.txt ").replace(
        " union ", " the union "
    )
    (tmp_path / "state").write_text(text, "utf-8")
    model, expected = read_model(tmp_path / "state"), read_model(STATE_PATH)
    np.testing.assert_array_equal(model.beta, expected.beta)
    assert model.vocab[expected.vocab.index("union")] == "the union"


@pytest.mark.parametrize("kind", ["keys", "counts"])
def test_rejects_keys_and_counts_files(kind):
    with pytest.raises(ValueError, match="--output-state or --topic-word-weights-file"):
        read_model(DATA / f"inaugural_mallet.{kind}.txt")


def test_phrase_may_start_with_number():
    state_model, weights_model = (
        read_model(CASES / "mallet" / f"phrase.{suffix}") for suffix in ("state.gz", "weights.txt")
    )
    assert "2016 election" in state_model.vocab
    assert topic_terms(state_model, ["prob", "frex"]).equals(
        topic_terms(weights_model, ["prob", "frex"])
    )


@pytest.mark.parametrize("kind", ["state.gz", "weights.txt"])
def test_topics_with_no_tokens_are_excluded(kind):
    with pytest.warns(
        UserWarning, match="2 of the 6 topics have no tokens.*: 1, 5$"
    ) as warning_records:
        table = topic_terms(CASES / "mallet" / f"empty_topics.{kind}", n_terms=1)
    keys = [
        line.split()
        for line in (CASES / "mallet" / "empty_topics.keys.txt").read_text().splitlines()
    ]
    assert table["topic", "term"].rows() == [(int(line[0]), line[2]) for line in keys if line[2:]]
    assert [warning.filename for warning in warning_records] == [__file__]
