"""Arbitrary arguments and corrupt files produce a valid result or a validation error."""

import gzip
import io
from pathlib import Path

import hypothesis
import naive
import numpy as np
import polars as pl
import pytest
import topicterms as tt
from helpers import ANIMALS, BETA, DATA, TABLES
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_strategies
from topicterms._io.files import get_format_suffix, wrap_parse_errors
from validation_errors import allow_validation_errors

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*(are not in counts|have no tokens|only one topic|occur in no document)"
)

SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(-1, 4),
    st.floats(),
    st.text("ab.\0\ud800", max_size=4),
    st.binary(max_size=3),
    st.sampled_from([*ANIMALS, "frex", "lift", "group", 10**400, 1j, ...]),
)
ARRAYS = numpy_strategies.arrays(
    numpy_strategies.scalar_dtypes(),
    numpy_strategies.array_shapes(min_dims=0, min_side=0, max_side=4),
)
COLUMN_NAMES = st.sampled_from(
    ["topic", "term", "beta", "count", "group", "", "ant", "value", "document"]
)
COLUMNS = st.one_of(
    st.lists(values | st.none(), min_size=3, max_size=3)
    for values in (
        st.integers(-1, 2),
        st.floats(),
        st.sampled_from(ANIMALS),
        st.booleans(),
        st.just([1]),
    )
)
FRAMES = st.dictionaries(COLUMN_NAMES, COLUMNS).map(pl.DataFrame)
MAPPING_KEYS = st.sampled_from(["beta", "logbeta", "vocab", "documents", "terms", "ant", 0, 1])
ARBITRARY_VALUES = st.recursive(
    SCALARS | ARRAYS | FRAMES | st.sampled_from([BETA, ANIMALS]),
    lambda children: (
        st.lists(children, max_size=4)
        | st.tuples(children, children)
        | st.dictionaries(MAPPING_KEYS, children)
    ),
    max_leaves=8,
)
GROUPED_MODEL = tt.read_model(TABLES / "long_grouped.csv")
LABELS = tt.label_topics(BETA, ANIMALS).with_columns(share=0.5)
DOCUMENTS = pl.DataFrame({"topic": [1, 2], "text": ["ant", "bee"]})
# Maps each function to valid keyword arguments and the names of its other parameters.
CALLS = {
    tt.topic_terms: (
        {"model": BETA, "vocab": ANIMALS, "measure": naive.MEASURES, "counts": [1, 2, 3, 4]},
        "n_terms frexw stm_data topics shrink min_count relevance_weight by threads exclude "
        "distinct",
    ),
    tt.label_topics: (
        {"beta": BETA, "vocab": ANIMALS, "wordcounts": [1, 2, 3, 4]},
        "n measure topics sep",
    ),
    tt.exclusivity: ({"model": BETA}, "n_terms exclusivity_weight vocab by"),
    tt.coherence: (
        {"model": BETA, "corpus": [ANIMALS], "vocab": ANIMALS},
        "n_terms measure pair_order exclude topics metrics window",
    ),
    tt.class_model: (
        {"corpus": [ANIMALS] * 3, "classes": [1, 2, 1]},
        "vocab text by language ngrams stop_words binary",
    ),
    tt.label_classes: (
        {"documents": DOCUMENTS, "classes": "topic"},
        "text language n min_documents examples id_column by exclude sep threads",
    ),
    tt.count_classes: ({"documents": DOCUMENTS, "classes": "topic"}, "text language by threads"),
    tt.label_counts: (
        {"counts": tt.count_classes(DOCUMENTS, "topic")},
        "n min_documents exclude sep threads",
    ),
    tt.get_stop_words: ({"language": "english"}, ""),
    tt.term_counts: ({"corpus": [ANIMALS], "vocab": ANIMALS}, ""),
    tt.marginal_topic_model: ({"model": GROUPED_MODEL, "weights": {"a": 1, "b": 2}}, ""),
    tt.read_model: ({"source": DATA / "worked_example.rds"}, "name vocab by columns complete"),
    tt.TopicModel: ({"beta": BETA, "vocab": ANIMALS}, "counts topic_ids"),
    tt.GroupedModel: (
        {"groups": GROUPED_MODEL.groups, "models": GROUPED_MODEL.models},
        "documents",
    ),
    tt.plot_terms: ({"terms": tt.topic_terms(BETA, vocab=ANIMALS)}, "columns width"),
    tt.topic_shares: ({"model": tt.example_model()}, "corpus metadata by"),
    tt.document_topics: ({"model": DATA / "inaugural_topicmodels.rds"}, "corpus metadata name"),
    tt.contrast_terms: (
        {"model": BETA, "a": 0, "b": 1, "vocab": ANIMALS},
        "n_terms topic exclude distinct",
    ),
    tt.match_topics: ({"a": GROUPED_MODEL.models[0], "b": GROUPED_MODEL.models[1]}, ""),
    tt.plot_topics: ({"labels": LABELS, "width": 6.5}, ""),
    tt.show_terms: ({"result": LABELS}, ""),
    tt.kappa_terms: (
        {"model": tt.read_model(DATA / "inaugural_stm_content.rds")},
        "n_terms topics exclude",
    ),
}


def test_wrapped_internal_exception_is_not_a_validation_error():
    with pytest.raises(ValueError, match="cannot be read"), allow_validation_errors():  # noqa: SIM117
        with wrap_parse_errors(Path("fit"), "a table", AttributeError):
            get_format_suffix(None)


@pytest.mark.slow
def test_arbitrary_arguments_are_accepted_or_rejected():
    for function, (valid_arguments, _) in CALLS.items():
        function(**valid_arguments)
    outcomes = {function: [] for function in CALLS}

    # Generating an example costs more than a call, so every function receives each example. An
    # example is one or two (parameter index, value) pairs that override the valid arguments.
    @hypothesis.settings(max_examples=400)
    @hypothesis.given(
        st.lists(st.tuples(st.integers(0, 2**16), ARBITRARY_VALUES), min_size=1, max_size=2)
    )
    def call_every_function(indexed_values):
        for function, (valid_arguments, other_parameters) in CALLS.items():
            # The parameters of `valid_arguments` are listed twice, to double their sampling weight.
            parameters = [*valid_arguments, *valid_arguments, *other_parameters.split()]
            overrides = {
                parameters[index % len(parameters)]: value for index, value in indexed_values
            }
            hypothesis.note(f"{function.__name__} with arbitrary {', '.join(overrides)}")
            outcomes[function].append("rejected")
            with allow_validation_errors():
                result = function(**valid_arguments | overrides)
                if function is tt.topic_terms:
                    assert result["value"].is_finite().all()
                outcomes[function][-1] = "accepted"

    call_every_function()
    for function, (_, other_parameters) in CALLS.items():
        assert "rejected" in outcomes[function], function.__name__
        # An arbitrary value is rarely a valid model or result, but is often a valid option.
        if other_parameters:
            assert "accepted" in outcomes[function], function.__name__


@pytest.mark.slow
@hypothesis.settings(max_examples=300)
@hypothesis.given(
    numpy_strategies.arrays(
        np.float64, (2, 4), elements=st.floats(0, 9) | st.floats(min_value=0) | st.floats()
    )
)
def test_arbitrary_matrix_values_are_ranked_or_rejected(beta):
    try:
        table = tt.topic_terms(beta, naive.MEASURES, counts=[1, 2, 3, 4], vocab=ANIMALS)
    except ValueError:
        with np.errstate(all="ignore"):
            row_sums = beta.sum(axis=1)
        assert not ((beta >= 0).all() and (row_sums > 0).all() and np.isfinite(row_sums).all())
        return
    if (beta >= 0).all():
        naive.assert_matches(
            table, naive.MEASURES, naive.normalize_rows(beta), ANIMALS, counts=np.arange(1, 5)
        )


def write_to_bytes(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


LONG_TABLE = pl.read_csv(TABLES / "long.csv")
FILE_CONTENTS = {
    **{path.name: path.read_bytes() for path in sorted(TABLES.iterdir())},
    "fit.rds": (DATA / "worked_example.rds").read_bytes(),
    "uncompressed.RData": gzip.decompress((DATA / "workspace_two_models.RData").read_bytes()),
    "state": gzip.decompress((DATA / "inaugural_mallet.state.gz").read_bytes())[:900].rpartition(
        b"\n"
    )[0],
    "weights": b"0\ta\t1.5\n0\tb\t0.5\n1\ta\t0.5\n1\tb\t2.5\n",
    "fit.npy": write_to_bytes(lambda file: np.save(file, BETA)),
    "fit.npz": write_to_bytes(lambda file: np.savez(file, beta=BETA, vocab=ANIMALS)),
    "fit.parquet": write_to_bytes(LONG_TABLE.write_parquet),
    "fit.arrow": write_to_bytes(LONG_TABLE.write_ipc),
}
# A mutation is (relative offset, length to replace, replacement). Length 0 keeps the file size.
MUTATIONS = st.tuples(
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=4) | st.text(',;"\n\t 1.', max_size=3).map(str.encode),
)


READ_OPTIONS = {"fit.npy": {"vocab": ANIMALS}, "uncompressed.RData": {"name": "fit_a"}}
NON_MODEL_FILES = ("counts.csv", "rejected_top_terms_only.csv")


def write_and_rank(path, data):
    path.write_bytes(data)
    model = tt.read_model(path, **READ_OPTIONS.get(path.name, {}))
    by = model.groups.columns if isinstance(model, tt.GroupedModel) else None
    return tt.topic_terms(model, ["prob", "frex", "score"], by=by)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in FILE_CONTENTS if name not in NON_MODEL_FILES])
def test_corrupt_files_are_read_or_rejected(tmp_path, name):
    assert write_and_rank(tmp_path / name, FILE_CONTENTS[name]).height
    outcomes = []

    @hypothesis.given(
        mutations=st.lists(MUTATIONS, min_size=1, max_size=3),
        retained_fraction=st.just(1) | st.floats(0, 1),
    )
    def read_corrupt_file(mutations, retained_fraction):
        data = bytearray(FILE_CONTENTS[name])
        for relative_offset, length, replacement in mutations:
            offset = int(relative_offset * len(data))
            data[offset : offset + (length or len(replacement))] = replacement
        outcomes.append("rejected")
        with allow_validation_errors():
            table = write_and_rank(tmp_path / name, data[: int(retained_fraction * len(data))])
            assert table["value"].is_finite().all()
            outcomes[-1] = "read"

    read_corrupt_file()
    assert set(outcomes) == {"read", "rejected"}
