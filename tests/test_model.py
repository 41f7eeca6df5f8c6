"""Validation of matrices and vocabularies, `TopicModel` and `GroupedModel`."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from helpers import ANIMALS, BETA, SKEWED_BETA, list_term_values
from topicterms import GroupedModel, TopicModel, example_model, exclusivity, read_model, topic_terms


def make_unaligned_copy(matrix):
    buffer = np.zeros(matrix.nbytes + 1, np.uint8)
    view = buffer[1:].view(np.float64).reshape(matrix.shape)
    view[:] = matrix
    return view


MATRIX_VARIANTS = {
    "lists": SKEWED_BETA.tolist(),
    "rows": list(SKEWED_BETA),
    "fortran": np.asfortranarray(SKEWED_BETA),
    "strided": np.repeat(SKEWED_BETA, 2, axis=1)[:, ::2],
    "reversed": SKEWED_BETA[::-1, ::-1].copy()[::-1, ::-1],
    "big-endian": SKEWED_BETA.astype(">f8"),
    "unaligned": make_unaligned_copy(SKEWED_BETA),
    "float16": SKEWED_BETA.astype(np.float16),
    "long double": SKEWED_BETA.astype(np.longdouble),
    "integers": (SKEWED_BETA * 100).round().astype(np.uint8),
    "objects": SKEWED_BETA.astype(object),
    "nothing masked": np.ma.array(SKEWED_BETA, mask=False),
    "logs": np.log(SKEWED_BETA),
    "rounded logs": np.log(SKEWED_BETA).round(3),
    "sparse logs": scipy.sparse.csr_array(np.log(SKEWED_BETA)),
    "csc": scipy.sparse.csc_matrix(SKEWED_BETA),
    "data frame": pd.DataFrame(SKEWED_BETA),
}


def serialize_matrix(matrix):
    """Pickle the data of `matrix`, without the sorted-indices flag that SciPy caches on it."""
    is_sparse = scipy.sparse.issparse(matrix)
    return pickle.dumps((matrix.data, matrix.indices, matrix.indptr) if is_sparse else matrix)


@pytest.mark.parametrize("variant", MATRIX_VARIANTS)
def test_accepts_every_matrix_variant_without_modifying_it(variant):
    original_bytes = serialize_matrix(MATRIX_VARIANTS[variant])
    table, expected = (
        topic_terms(matrix, ["prob", "frex"], vocab=ANIMALS)
        for matrix in (MATRIX_VARIANTS[variant], SKEWED_BETA)
    )
    assert table.drop("value").equals(expected.drop("value"))
    np.testing.assert_allclose(table["value"], expected["value"], atol=1e-3)
    assert serialize_matrix(MATRIX_VARIANTS[variant]) == original_bytes


def test_unsorted_and_duplicate_sparse_indices_are_not_modified():
    beta = scipy.sparse.csr_matrix(([3.0, 1, 4, 2], [3, 0, 3, 1], [0, 3, 4]), shape=(2, 4))
    assert list_term_values(topic_terms(beta, vocab=ANIMALS)) == [
        ("dog", 0.875),
        ("ant", 0.125),
        ("bee", 1),
    ]
    assert beta.indices.tolist() == [3, 0, 3, 1]


@pytest.mark.slow
def test_large_sparse_matrix_is_not_densified():
    topic_count, term_count = 50_000, 1_000_000
    beta = scipy.sparse.eye_array(topic_count, term_count, format="csr")
    options = {
        "vocab": list(map(str, range(term_count))),
        "counts": np.full(term_count, 1),
        "shrink": True,
    }
    table = topic_terms(beta, ["frex", "score"], None, **options)
    assert table["term"].cast(pl.Int64).equals(table["topic"])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_float_matrix_is_not_copied(dtype, order):
    beta = BETA.astype(dtype, order=order)
    model = TopicModel(beta, ANIMALS)
    assert np.shares_memory(model.beta, beta)
    assert beta.flags.writeable
    assert not model.beta.flags.writeable


def test_mutated_matrix_is_revalidated_on_each_call():
    beta = BETA * 10
    model = TopicModel(beta, ANIMALS)
    beta[0] = [1, 1, 1, 97]
    assert list_term_values(topic_terms(model))[0] == ("dog", 0.97)
    beta[0, 0] = np.nan
    with pytest.raises(ValueError, match="'ant' is nan"):
        topic_terms(model)


def copy_with_value(matrix, value):
    """Return a copy of `matrix` with `value` at topic 1, term 'cat'."""
    modified_matrix = matrix.copy()
    modified_matrix[1, 2] = value
    return modified_matrix


@pytest.mark.parametrize(
    ("beta", "message"),
    [
        (BETA.T, r"4 topics × 2 terms and appears to be transposed; pass beta\.T"),
        (np.vstack([BETA, SKEWED_BETA]).T, "appears to be transposed"),
        (np.log(np.vstack([BETA, SKEWED_BETA]).T), "appears to be transposed"),
        (scipy.sparse.csr_array(np.eye(4)[[0, 0, 1, 1]].T + 0), "topic 2 contains only zeros"),
        (np.hstack([BETA, BETA[:, :1]]), "vocab has 4 terms, but the matrix is 2 topics × 5 terms"),
        (np.vstack([BETA, np.zeros(4)]), "topic 2 contains only zeros"),
        (np.vstack([np.log(BETA), [-np.inf] * 4]), "topic 2 contains only zeros"),
        ([[0.6, -0.2, 0.5, 0.1]], r"topic 0, term 'bee' is -0\.2; .*Signed loadings"),
        (np.log10(BETA), "topic 0, term 'ant' is -0.39.*log10"),
        (copy_with_value(BETA, np.nan), "topic 1, term 'cat' is nan"),
        (copy_with_value(BETA, np.inf), "topic 1, term 'cat' is inf"),
        (copy_with_value(BETA, -np.inf), "topic 1, term 'cat' is -inf"),
        (copy_with_value(np.log(BETA), np.nan), "topic 1, term 'cat' is nan"),
        (scipy.sparse.csr_array(copy_with_value(np.eye(2, 4), -1)), "topic 1, term 'cat' is -1"),
        (
            np.ma.masked_equal(SKEWED_BETA, 0.19),
            "topic 1, term 'cat' is nan; .*Replace missing, masked",
        ),
        (list(np.ma.masked_equal(SKEWED_BETA, 0.19)), "topic 1, term 'cat' is nan"),
        (
            copy_with_value(np.log(BETA), 1e-17),
            "topic 1, term 'cat' is 1e-17, but the matrix contains log probabilities",
        ),
        (np.full((1, 4), 1e308), "sum of the weights of topic 0 overflows"),
        (BETA[0], r"shape \(4,\)"),
        (np.zeros((0, 4)), "at least one of each"),
        ([[0.5, 0.5], [1]], "rows of equal length"),
        (
            np.broadcast_to(0.5, (10**6, 10**6)),
            "the limits are 100,000 topics and 100,000,000 terms",
        ),
    ],
)
def test_rejects_invalid_matrices(beta, message):
    for function in (TopicModel, topic_terms):
        with pytest.raises(ValueError, match=message):
            function(beta, vocab=ANIMALS)


@pytest.mark.parametrize("beta", [BETA.astype(complex), BETA.astype(str), object(), None, 3])
def test_rejects_invalid_matrix_types(beta):
    with pytest.raises(TypeError, match=r"real numbers|topics × terms matrix"):
        topic_terms(beta, vocab=ANIMALS)


@pytest.mark.parametrize(
    "vocab",
    [
        tuple(ANIMALS),
        np.array(ANIMALS),
        list(np.array(ANIMALS)),
        np.array(ANIMALS, dtype=object),
        pl.Series(ANIMALS, dtype=pl.Categorical),
        pd.Series(ANIMALS, index=[2, 5, 6, 9]),
        pd.Index(ANIMALS),
        pa.chunked_array([ANIMALS]),
        pd.Series({"dog": 3, "ant": 0, "cat": 2, "bee": 1}),
        {3: "dog", 0: "ant", 2: "cat", 1: "bee"},
        {"dog": np.int64(3), "ant": 0, "cat": np.uint8(2), "bee": 1},
    ],
)
def test_accepts_every_input_type_of_vocabulary(vocab):
    assert topic_terms(BETA, vocab=vocab).equals(topic_terms(BETA, vocab=ANIMALS))


@pytest.mark.parametrize(
    ("vocab", "error", "message"),
    [
        (None, ValueError, "pass vocab="),
        (set(ANIMALS), TypeError, "a set, which is unordered"),
        (dict.fromkeys(ANIMALS).keys(), TypeError, "a set"),
        ("abcd", TypeError, "a single string"),
        (["ant", None, "cat", "dog"], ValueError, "None at index 1"),
        (["ant", np.nan, "cat", "dog"], ValueError, '"NA" or "null"'),
        (["ant", "\ud800", "cat", "dog"], ValueError, "valid Unicode"),
        ([0, 1, 2, 3], TypeError, "must be a string"),
        (["ant", "bee", "cat", "bee"], ValueError, "'bee' twice, at indices 1 and 3"),
        ({"ant": 1, "bee": 2, "cat": 3, "dog": 4}, ValueError, "no term for column 0"),
        ({"ant": 0, "bee": 1, "cat": 1, "dog": 3}, ValueError, "no term for column 2"),
        (pd.Series(ANIMALS, index=[3, 0, 1, 2]), ValueError, "unsorted index"),
    ],
)
def test_rejects_invalid_vocabularies(vocab, error, message):
    with pytest.raises(error, match=message):
        topic_terms(BETA, vocab=vocab)


def test_accepts_numpy_strings_of_any_length():
    terms = ["", "a\0b", "河" * 17, "a" * 16 + "\0" * 9 + "b"]
    for array in (np.array(terms), np.array(terms, ">U40"), np.array(terms[::-1])[::-1]):
        assert TopicModel(BETA, array).vocab == tuple(terms)


@pytest.mark.parametrize("term_count", [63, 64, 65, 128, 1000])
def test_long_vocabulary_keeps_each_term_index(term_count):
    terms = [f"{'é' * (index % 9)}{index}" for index in range(term_count)]
    index_by_term = {
        term: index for index, term in sorted(enumerate(terms), key=lambda pair: pair[1])
    }
    for vocab in (terms, index_by_term):
        assert TopicModel(np.ones((1, term_count)), vocab).vocab == tuple(terms)
    with pytest.raises(TypeError, match=f"contains 5 at index {term_count - 1}"):
        TopicModel(np.ones((1, term_count)), [*terms[:-1], 5])


def test_detects_one_duplicate_in_a_large_vocabulary():
    vocab = [f"term{index}" for index in range(200_000)]
    assert len(TopicModel(np.ones((1, 200_000)), vocab).vocab) == 200_000
    vocab[150_001] = "term77"
    for function in (
        TopicModel,
        topic_terms,
        exclusivity,
        partial(topic_terms, counts={"term1": 1}),
    ):
        with pytest.raises(ValueError, match="'term77' twice, at indices 77 and 150001"):
            function(np.ones((1, 200_000)), vocab=vocab)


def test_rejects_vocab_that_differs_from_the_model_vocabulary():
    model = TopicModel(BETA, ANIMALS)
    assert topic_terms(model, vocab=ANIMALS).equals(topic_terms(model))
    with pytest.raises(ValueError, match="omit vocab="):
        topic_terms(model, vocab=ANIMALS[::-1])


def test_topic_ids_keep_their_order_and_must_be_unique():
    assert topic_terms(TopicModel(BETA, ANIMALS, topic_ids=[7, 3]), n_terms=1)[
        "topic"
    ].to_list() == [
        7,
        3,
    ]
    named_model = TopicModel(BETA, ANIMALS, topic_ids=np.array(["war", "peace"]))
    assert topic_terms(named_model, n_terms=1, topics="peace").row(0) == (
        "peace",
        "prob",
        1,
        "dog",
        0.4,
    )
    for topic_ids, message in (
        ([1], "must be 2 unique ids"),
        ([1, 1], "topic ids must be unique"),
        ([1, "a"], "all integers or all strings"),
    ):
        with pytest.raises(ValueError, match=message):
            TopicModel(BETA, ANIMALS, topic_ids=topic_ids)


def test_a_model_is_immutable():
    vocab, counts = list(ANIMALS), np.ones(4)
    model = TopicModel(BETA, vocab, counts)
    vocab[0], counts[0] = "elk", 9
    assert (model.vocab[0], model.counts[0]) == ("ant", 1)
    with pytest.raises(AttributeError, match="immutable"):
        model.vocab = vocab


@pytest.mark.parametrize(
    "model", [example_model(), TopicModel(scipy.sparse.eye_array(2, 4) * 3, ANIMALS, [1, 2, 3, 4])]
)
def test_model_round_trips_through_pickle(model):
    unpickled = pickle.loads(pickle.dumps(model))
    assert topic_terms(unpickled, ["frex", "lift"]).equals(topic_terms(model, ["frex", "lift"]))


def test_repr_shows_the_detected_scale():
    assert repr(example_model()) == (
        "<TopicModel: 10 topics × 2,572 terms, float64 log probabilities, with counts>"
    )
    assert "float32 weights, no counts" in repr(TopicModel(np.float32(BETA * 2), ANIMALS))
    assert TopicModel(BETA * (1 + 5e-7), ANIMALS).scale == "probabilities"
    assert TopicModel(np.log([[0.33] * 3]), ANIMALS[:3]).scale == "log probabilities"
    assert TopicModel(BETA * (1 + 5e-6), ANIMALS).scale == "weights"


def test_repr_never_raises():
    beta = BETA.copy()
    model = TopicModel(beta, ANIMALS)
    grouped = GroupedModel(pl.DataFrame({"year": [1]}), [model])
    beta[0, 0] = np.nan
    assert "values that cannot be ranked" in repr(model)
    assert repr(grouped) == f"<GroupedModel by year: 1; the first is {model!r}>"
    assert repr(object.__new__(GroupedModel)) == "<GroupedModel: not built>"


YEARS, GROUP_MODEL = pl.DataFrame({"year": [1, 2]}), TopicModel(BETA, ANIMALS, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([1, 2], [GROUP_MODEL] * 2), TypeError, "groups must be a polars DataFrame"),
        ((YEARS, GROUP_MODEL), TypeError, "models must be a list"),
        ((YEARS, [BETA, BETA]), TypeError, "one ungrouped TopicModel per group"),
        (
            (YEARS[0], [GroupedModel(YEARS, [GROUP_MODEL] * 2)]),
            TypeError,
            "one ungrouped TopicModel per group",
        ),
        ((YEARS, [GROUP_MODEL]), ValueError, "2 rows for 1 models"),
        ((YEARS.clear(), []), ValueError, "0 rows for 0 models"),
        ((YEARS[[0, 0]], [GROUP_MODEL] * 2), ValueError, "duplicate rows"),
        (
            (YEARS, [GROUP_MODEL, TopicModel(BETA, ANIMALS, None, ["a", "b"])]),
            ValueError,
            "topic ids of all groups must have one type",
        ),
        ((YEARS, [GROUP_MODEL] * 2, [5]), ValueError, "for each of the 2 groups"),
        ((YEARS, [GROUP_MODEL] * 2, [5, -1]), ValueError, "non-negative count"),
    ],
)
def test_rejects_invalid_grouped_models(arguments, error, message):
    with pytest.raises(error, match=message):
        GroupedModel(*arguments)


@pytest.mark.parametrize("change_case", [str.lower, str.upper, str.swapcase])
@pytest.mark.parametrize("suffix", [None, ".csv", ".parquet"])
def test_read_model_matches_columns_and_by_in_any_letter_case(tmp_path, change_case, suffix):
    # None of these names is detected by default, so only `columns` and `by` can select them.
    source = pl.DataFrame(
        {
            "Units": [3, 1, 1, 3, 1, 4, 4, 1],
            "Product": ["ant", "bee"] * 4,
            "Region": ["north"] * 4 + ["south"] * 4,
            "Shop": [1, 1, 2, 2] * 2,
        }
    )
    if suffix:
        write_table = source.write_csv if suffix == ".csv" else source.write_parquet
        source = tmp_path / f"sales{suffix}"
        write_table(source)
    columns = [change_case(name) for name in ("Shop", "Product", "Units")]
    by = change_case("Region")
    table = topic_terms(read_model(source, columns=columns, by=by), n_terms=1, by=by)
    assert table[by, "topic", "term", "value"].rows() == [
        ("north", 1, "ant", 0.75),
        ("north", 2, "bee", 0.75),
        ("south", 1, "bee", 0.8),
        ("south", 2, "ant", 0.8),
    ]


def test_grouped_model_exposes_only_attributes_common_to_all_groups():
    model = GroupedModel(YEARS, [GROUP_MODEL, TopicModel(BETA, ANIMALS, None, [5, 6])])
    assert (model.vocab, model.counts) == (tuple(ANIMALS), None)
    with pytest.raises(AttributeError, match=r"\.models\[i\]\.beta, or .*marginal_topic_model"):
        _ = model.beta
    with pytest.raises(AttributeError, match="the groups differ in topic_ids"):
        _ = model.topic_ids
    with pytest.raises(ValueError, match="pass counts="):
        topic_terms(model, "lift", by="year")
