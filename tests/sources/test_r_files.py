"""R's serialization format, and the model layouts of R packages."""

import datetime
import gzip
import lzma
import os
import random
import struct

import numpy as np
import polars as pl
import pytest
from helpers import ANIMALS, BETA, CASES, CASES_MODEL, DATA, assert_same_ranking
from topicterms import coherence, label_topics, read_model, term_counts, topic_terms
from validation_errors import allow_validation_errors

R_DIRECTORY = DATA / "r"
MUTATION_COUNT = int(os.environ.get("MUTATIONS", "300"))
COUNTS = term_counts(CASES / "counts.csv")["count"].to_list()
MODEL_PATHS = [
    *(
        R_DIRECTORY / f"{name}.rds"
        for name in ("version_2", "bzip2", "plain", "wrapped", "factor_vocab")
    ),
    *(R_DIRECTORY / f"{name}.rds" for name in ("factors", "seededlda", "btm", "ldavis")),
    *(R_DIRECTORY / f"{name}.RData" for name in ("version_2_xz", "matrix_among_tables", "crowded")),
    *sorted((CASES / "r").glob("beside_*")),
]


@pytest.mark.parametrize("path", MODEL_PATHS, ids=lambda path: path.name)
def test_reads_model_from_each_r_layout(path):
    assert_same_ranking(path, CASES_MODEL)


def test_topic_names_and_counts_are_preserved():
    assert read_model(R_DIRECTORY / "seededlda.rds").topic_ids == (
        "work",
        "trade",
        "farms",
        "other",
    )
    assert read_model(R_DIRECTORY / "btm.rds").topic_ids == (1, 2, 3, 4)
    assert read_model(R_DIRECTORY / "ldavis.rds").counts.tolist() == COUNTS


def test_compact_sequences_are_expanded_on_demand():
    model = read_model(R_DIRECTORY / "sequences.rds")
    assert model.vocab == tuple(map(str, range(2001, 2013)))
    assert model.counts.tolist() == list(range(1, 13))


@pytest.mark.slow
def test_skipped_matrix_is_reread():
    beta = read_model(R_DIRECTORY / "large.RData").beta
    np.testing.assert_array_equal(beta, np.tile([3 / 2**18, 1 / 2**18], (2, 2**16)))


def test_name_selects_table_in_workspace_with_fit():
    assert read_model(R_DIRECTORY / "crowded.RData").topic_ids == (1, 2, 3, 4)
    assert read_model(R_DIRECTORY / "crowded.RData", name="named").topic_ids[0] == "work"


@pytest.mark.parametrize(
    ("name", "empty_topic", "topic_ids"),
    [
        ("keyatm", "'unused'", ("work", "trade", "farms", "other")),
        ("topicmodels_empty", "3", (1, 2, 4, 5)),
    ],
)
def test_topic_with_no_tokens_is_excluded(name, empty_topic, topic_ids):
    with pytest.warns(UserWarning, match=f"1 of the 5 topics have no tokens.*: {empty_topic}$"):
        model = read_model(R_DIRECTORY / f"{name}.rds")
    assert model.topic_ids == topic_ids
    assert_same_ranking(model, CASES_MODEL)


def test_topicmodels_fit_without_terms_requires_vocab():
    path = R_DIRECTORY / "topicmodels_no_terms.rds"
    assert_same_ranking(read_model(path, vocab=CASES_MODEL.vocab), CASES_MODEL)
    with pytest.raises(ValueError, match="pass vocab="):
        read_model(path)


def test_unused_covariate_level_is_excluded():
    path = CASES / "r" / "content_unused_level.rds"
    assert label_topics(path, by="group")["group"].to_list() == [*"aaabbb"]
    assert read_model(path).documents == (40, 40)
    with pytest.raises(ValueError, match=r"for each group \('a', 'b'\)"):
        topic_terms(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ascii.rds", "not in R's default binary format"),
        ("text2vec.RData", r"text2vec's WarpLDA.*list\(phi"),
    ],
)
def test_rejects_unsupported_files(name, message):
    with pytest.raises(ValueError, match=message):
        read_model(R_DIRECTORY / name)


@pytest.mark.parametrize("type_code", [10, 13, 14, 15, 16, 19, 24])
@pytest.mark.parametrize("length", [(2**31 - 1,), (-1, 2**20, 0), (-1, -1, -1), (-5,)])
def test_rejects_invalid_vector_length(tmp_path, type_code, length):
    integers = (2, 0, 0, type_code, *length, 0, 0)
    (tmp_path / "fit.rds").write_bytes(b"X\n" + struct.pack(f">{len(integers)}i", *integers))
    with pytest.raises(ValueError, match="cannot be read as an R file"):
        read_model(tmp_path / "fit.rds")


def test_rejects_excessive_sequence_length(tmp_path):
    data = gzip.decompress((R_DIRECTORY / "sequences.rds").read_bytes())
    (tmp_path / "fit.rds").write_bytes(data.replace(struct.pack(">d", 12), struct.pack(">d", 4e9)))
    with pytest.raises(ValueError, match="a sequence is longer than all the data"):
        read_model(tmp_path / "fit.rds")


def read_decompressed(path):
    data = path.read_bytes()
    return lzma.decompress(data) if data.startswith(b"\xfd7") else gzip.decompress(data)


def mutate_bytes(data, rng):
    """Return a copy of `data` with one to three random mutations.

    The format consists mostly of 32-bit words, so half of the mutations replace an entire word.
    """
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        offset = rng.randrange(len(data))
        word_offset = data.find(b"\0\0", offset)
        match rng.randrange(4):
            case 0:
                data[offset] = rng.randrange(256)
            case 1:
                data[offset : offset + rng.randrange(9)] = b""
            case _:
                value = rng.choice(
                    [-1, 0, 1, 2, 13, 14, 16, 19, 238, 254, 255, 531, 1026, 2**31 - 1]
                )
                data[word_offset : word_offset + 4] = struct.pack(">i", value)
    return data


FUZZ_SEED_PATHS = [
    *(
        R_DIRECTORY / f"{name}.rds"
        for name in ("wrapped", "sequences", "factors", "btm", "keyatm", "topicmodels_empty")
    ),
    *(R_DIRECTORY / f"{name}.RData" for name in ("matrix_among_tables", "crowded")),
    CASES / "r" / "content_unused_level.rds",
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*have no tokens")
@pytest.mark.parametrize("path", FUZZ_SEED_PATHS, ids=lambda path: path.name)
def test_mutated_files_return_model_or_raise_validation_error(tmp_path, path):
    data = read_decompressed(path)
    rng = random.Random(path.name)
    rejected_count = 0
    for _ in range(MUTATION_COUNT):
        (tmp_path / path.name).write_bytes(mutate_bytes(data, rng))
        rejected_count += 1
        with allow_validation_errors():
            assert read_model(tmp_path / path.name).scale
            rejected_count -= 1
    assert 0 < rejected_count < MUTATION_COUNT


FIT_CASES = CASES / "fits"


@pytest.mark.parametrize("name", ["named_counts.rds", "seeded.rds"])
def test_fit_counts_are_joined_by_name(name):
    assert_same_ranking(R_DIRECTORY / name, CASES_MODEL)
    assert read_model(R_DIRECTORY / name).counts.tolist() == COUNTS


@pytest.mark.parametrize("name", ["ldavis_named_counts.rds", "ldavis_numbered_columns.rds"])
def test_ldavis_vocab_supplies_term_names(name):
    model = read_model(FIT_CASES / name)
    assert (model.vocab, model.counts.tolist()) == (("wage", "labour", "trade"), [5, 3, 9])


def test_vocab_takes_precedence_over_mangled_column_names():
    model = read_model(R_DIRECTORY / "mangled.rds")
    assert model.vocab == tuple(f"{term}'s" for term in CASES_MODEL.vocab)
    assert model.counts.tolist() == COUNTS


@pytest.mark.parametrize("name", ["counts_vector.rds", "counts_table.RData"])
def test_reads_named_counts(name):
    assert term_counts(R_DIRECTORY / name, CASES_MODEL.vocab)["count"].to_list() == COUNTS


def test_fit_counts_select_matching_corpus():
    path = FIT_CASES / "two_corpora.RData"
    umass = coherence(path, path, pair_order="stm")["umass"].to_list()
    assert umass == pytest.approx([-125.0, -127.5, -98.5, -117.3], abs=0.05)
    fit = read_model(path)
    with pytest.raises(ValueError, match=r"several corpora (?=.*'train')(?=.*'newdocs')"):
        coherence(fit.beta, path, vocab=fit.vocab)


@pytest.mark.parametrize("name", ["loose_corpus.RData", "one_corpus.RData"])
def test_reads_only_corpus_in_workspace(name):
    assert term_counts(R_DIRECTORY / name).rows() == [
        ("ant", 3),
        ("bee", 1),
        ("cat", 4),
        ("dog", 2),
    ]


def test_corpus_with_merged_documents_is_distinct():
    with pytest.raises(ValueError, match="several corpora"):
        coherence(BETA, R_DIRECTORY / "merged_corpus.RData", vocab=ANIMALS)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("arrow_documents.rds", {"wage": 4, "labour": 5, "trade": 7, "port": 16}),
        ("triplet_documents.rds", {"wage": 4, "port": 4, "farm": 5}),
    ],
)
def test_reads_arrow_and_triplet_document_term_matrices(name, counts):
    assert dict(term_counts(FIT_CASES / name).rows()) == counts


def test_reads_arrow_backed_columns():
    assert topic_terms(FIT_CASES / "arrow_long.rds", n_terms=1)["term"].to_list() == [
        "wage",
        "trade",
    ]


def test_dates_logicals_and_integer64_values_are_preserved():
    assert topic_terms(FIT_CASES / "date_groups.rds", by="day")["day"][0] == datetime.date(
        2020, 1, 1
    )
    assert_same_ranking(R_DIRECTORY / "kinds.rds", CASES_MODEL)
    keys = topic_terms(R_DIRECTORY / "kinds.rds", by=["id", "checked"])["id", "checked"]
    assert (keys.row(0), keys.dtypes) == ((2**53 + 1, True), [pl.Int64, pl.Boolean])


@pytest.mark.parametrize(
    ("name", "by", "message"),
    [
        ("kinds.rds", "when", "'when' has the unsupported R type 'POSIXct'"),
        ("kinds.rds", "notes", "'notes' has the unsupported R type 'list'"),
        ("kinds_wide.rds", None, "'when' has the unsupported R type 'POSIXct'"),
    ],
)
def test_rejects_required_column_of_unsupported_type(name, by, message):
    with pytest.raises(ValueError, match=message):
        topic_terms(R_DIRECTORY / name, by=by)
