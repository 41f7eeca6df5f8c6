"""Benchmarks the ranking of a matrix, from the array and its terms to the DataFrame."""

import os
import tempfile
from functools import partial
from pathlib import Path

import baselines
import numpy as np
import scipy.sparse
from baselines import MEASURES, assert_matches_naive
from measurement import (
    format_number,
    format_ratio,
    format_size,
    format_time,
    measure_min_times,
    measure_peak_memory,
    print_header,
    print_row,
)
from models import Model, generate_adversarial_matrices, generate_model, generate_vocabulary
from topicterms import _core, exclusivity, read_model, topic_terms


def make_ranking_call(model, beta=None, measure=MEASURES, n_terms=10, **options):
    """Return a call of `topic_terms` on `model`, in which `beta` replaces its matrix if passed."""
    beta = model.beta if beta is None else beta
    return partial(
        topic_terms, beta, measure, n_terms, counts=model.counts, vocab=model.vocab, **options
    )


@np.errstate(divide="ignore")
def make_stm_call(model):
    """Return a call that imitates an stm fit: logs in Fortran order, ranked with shrinkage."""
    return make_ranking_call(model, np.log(np.asfortranarray(model.beta)), shrink=True)


def format_shape(model):
    return "{:,} × {:,}".format(*model.beta.shape)


def run_with_avx2(call):
    os.environ["TOPICTERMS_SIMD"] = "avx2"
    call()
    del os.environ["TOPICTERMS_SIMD"]


def benchmark_baselines(models):
    """Compare `topic_terms` with the baselines, and return the times by model and tool."""
    baseline_functions = {
        "topica": baselines.rank_with_topica,
        "NumPy, partial selection": baselines.rank_with_partial_selection,
    }
    tools = ["topicterms", *baseline_functions, "one read"]
    print_header(
        "Four measures, top 10",
        "Model",
        *tools,
        "Speed-up over topica",
        "With AVX2",
        "Speed-up over partial selection",
        "Time in stm's form, relative to the array",
    )
    times_by_model = {}
    agreement_rows = []
    for name, model in models.items():
        call = make_ranking_call(model)
        assert_matches_naive(call(), model)
        baseline_calls = [partial(function, *model) for function in baseline_functions.values()]
        has_avx512 = _core.get_instruction_set() == "avx512"
        avx2_call = partial(run_with_avx2, call) if has_avx512 else call
        *tool_times, avx2_time, stm_time = measure_min_times(
            call, *baseline_calls, model.beta.max, avx2_call, make_stm_call(model), seconds=3
        )
        time, topica_time, selection_time, _ = tool_times
        print_row(
            f"{name}, {format_shape(model)}",
            *map(format_time, tool_times),
            format_ratio(topica_time / time),
            format_ratio(topica_time / avx2_time),
            format_ratio(selection_time / time),
            format_ratio(stm_time / time),
        )
        times_by_model[name] = dict(zip(tools, tool_times, strict=True))
        agreement_rows.append([name, *format_agreements(model, baseline_calls)])
    title = f"Agreement of each baseline's terms with topicterms, by {', '.join(MEASURES)}"
    print_header(title, "Model", *baseline_functions)
    for fields in agreement_rows:
        print_row(*fields)
    return times_by_model


def format_agreements(model, baseline_calls):
    topica_labels, selection_terms = (call() for call in baseline_calls)
    ranking_without_shrinkage = make_ranking_call(model, n_terms=None)()
    # topica shrinks FREX, as stm does, if it receives counts.
    ranking_with_shrinkage = make_ranking_call(model, n_terms=None, shrink=True)()
    agreements = [
        baselines.compute_agreement(
            baselines.extract_topica_terms(topica_labels), ranking_with_shrinkage
        ),
        baselines.compute_agreement(selection_terms, ranking_without_shrinkage),
    ]
    return list(map(format_fractions, agreements))


def format_fractions(fractions):
    return ", ".join(f"{fraction:.0%}" for fraction in fractions)


def benchmark_stm_fits(paths):
    """Rank each fit's logs as stm stores them. topica gets probabilities, converted beforehand."""
    print_header(
        "Fits by stm, four measures with `shrink=True`, top 10",
        *("Fit", "topicterms", "topica", "Speed-up", "topicterms, from the file"),
        f"Agreement of topica's terms, by {', '.join(MEASURES)}",
    )
    for path in paths:
        fit = read_model(path)
        if getattr(fit, "scale", None) != "log probabilities" or fit.counts is None:
            raise SystemExit(f"--stm must be an stm fit without a content covariate; got {path}")
        model = Model(np.exp(fit.beta, order="C"), list(fit.vocab), fit.counts.astype(np.int64))
        call = make_ranking_call(model, fit.beta, shrink=True)
        file_call = partial(topic_terms, path, MEASURES, 10, shrink=True)
        topica_call = partial(baselines.rank_with_topica, *model)
        assert call().drop("topic").equals(file_call().drop("topic"))
        agreements = baselines.compute_agreement(
            baselines.extract_topica_terms(topica_call()),
            make_ranking_call(model, fit.beta, n_terms=None, shrink=True)(),
        )
        # stm stores logs down to -1000, and topica's score differs for terms that have such a log.
        assert min(agreements[: MEASURES.index("score")]) > 0.99
        time, topica_time, file_time = measure_min_times(call, topica_call, file_call)
        print_row(
            f"{path.stem}, {format_shape(model)}",
            format_time(time),
            format_time(topica_time),
            format_ratio(topica_time / time),
            format_time(file_time),
            format_fractions(agreements),
        )


def benchmark_shapes(_models):
    print_header(
        "Shapes", "Gibbs-like model", "Time", "Reads", "Speed-up over one thread", "Extra memory"
    )
    large_shapes = [(100, 61_038), (100, 488_304), (1000, 61_038)]
    for shape in [*large_shapes, (37, 100_003), (7, 12_347), (2, 2_000_000), (5000, 2000)]:
        model = generate_model("gibbs", *shape)
        call = make_ranking_call(model)
        assert_matches_naive(call(), model)
        time, single_thread_time, read_time = measure_min_times(
            call, make_ranking_call(model, threads=1), model.beta.max
        )
        print_row(
            format_shape(model),
            format_time(time),
            format_number(time / read_time),
            format_ratio(single_thread_time / time),
            format_size(measure_peak_memory(call)),
        )


def benchmark_options(models):
    print_header("Time relative to the array", "Call", *models)
    ratios_by_title = {}
    for model in models.values():
        beta = model.beta
        stm_call = make_stm_call(model)
        weights = beta * np.linspace(9e3, 2e4, len(beta))[:, None]
        calls = {
            "stm's form": stm_call,
            "unnormalized weights, as in scikit-learn": make_ranking_call(model, weights),
            "float32": make_ranking_call(model, beta.astype(np.float32)),
            "`shrink=True`": make_ranking_call(model, shrink=True),
            "the top 100 terms": make_ranking_call(model, n_terms=100),
            '`distinct="english"`': make_ranking_call(model, distinct="english"),
            "`exclusivity`": partial(exclusivity, beta),
            "`exclusivity` of logs": partial(exclusivity, stm_call.args[0]),
        }
        assert_matches_naive(stm_call(), model, tolerance=1e-3, shrink=True)
        assert_matches_naive(make_ranking_call(model, weights)(), model, tolerance=1e-3)
        for title, call in calls.items():
            time, array_time = measure_min_times(call, make_ranking_call(model))
            ratios_by_title.setdefault(title, []).append(format_ratio(time / array_time))
    for title, ratios in ratios_by_title.items():
        print_row(title, *ratios)


def benchmark_full_ranking(models):
    print_header("Every term by FREX", "Model", "Time", "NumPy", "Speed-up")
    for name, model in models.items():
        call = make_ranking_call(model, measure="frex", n_terms=None)
        assert_matches_naive(call(), model, n_terms=None)
        numpy_call = partial(baselines.rank_all_terms_with_numpy, model.beta)
        time, numpy_time = measure_min_times(call, numpy_call)
        print_row(name, format_time(time), format_time(numpy_time), format_ratio(numpy_time / time))

    name, model = next(iter(models.items()))
    print_header(
        "Adversarial input, four measures", "Input", "Time", f"Relative to every term of {name}"
    )
    full_ranking_call = make_ranking_call(model, measure="frex", n_terms=None)
    cases = {
        title: (model._replace(beta=beta), 0.5)
        for title, beta in generate_adversarial_matrices(*model.beta.shape).items()
    }
    cases |= {"w = 0": (model, 0), "w = 1": (model, 1)}
    for title, (case_model, frex_weight) in cases.items():
        call = make_ranking_call(case_model, frexw=frex_weight)
        assert_matches_naive(call(), case_model, frexw=frex_weight)
        time, full_ranking_time = measure_min_times(call, full_ranking_call)
        print_row(title, format_time(time), format_ratio(time / full_ranking_time))


def benchmark_sparse_matrix(_models):
    print_header("Sparse 2,000 × 500,000, density 0.1%", "Call", "Time", "Extra memory")
    rng = np.random.default_rng(0)
    beta = scipy.sparse.random_array((2000, 500_000), density=0.001, format="csr", rng=rng)
    model = Model(beta, generate_vocabulary(500_000, rng), rng.integers(1, 99, 500_000))
    calls = {
        "four measures": make_ranking_call(model),
        "`shrink=True`": make_ranking_call(model, shrink=True),
    }
    for title, call in calls.items():
        assert call().filter(measure="prob")["term"][0] == model.vocab[beta[[0]].argmax()]
        (time,) = measure_min_times(call)
        print_row(title, format_time(time), format_size(measure_peak_memory(call)))


def benchmark_memory_mapped_file(_models):
    print_header("A memory-mapped float32 file, in the page cache", "Shape", "Time", "Reads")
    block_model = generate_model("gibbs", 100, 1_000_000)
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "beta.npy")
        beta = np.lib.format.open_memmap(path, "w+", np.float32, (1000, 1_000_000))
        for block in np.split(beta, 10):
            block[:] = np.roll(block_model.beta, rng.integers(1_000_000), axis=1)
        beta.flush()
        call = make_ranking_call(block_model, path)
        expected_term = block_model.vocab[beta[999].argmax()]
        assert call().filter(measure="prob", topic=999)["term"][0] == expected_term
        time, read_time = measure_min_times(call, lambda: np.load(path, mmap_mode="r").max())
        print_row("1,000 × 1,000,000", format_time(time), format_ratio(time / read_time))
