"""Times topicterms and its baselines, checks the results, and prints Markdown tables."""

import argparse
import compileall
import logging
import os
import platform
from importlib.metadata import version
from pathlib import Path

import documents
import input_formats
import interfaces
import label_quality
import label_speed
import measurement
import numpy as np
import ranking
import reports
import topic_comparison
import topicterms
import window_coherence
from baselines import naive
from corpora import load_texts
from models import FIT_METHODS, Model, generate_corpus, generate_model, load_dtm
from topicterms import TopicModel, _core, read_model

DEFAULT_TEXTS = f"{interfaces.DATA_DIRECTORY / 'inaugural_paragraphs.parquet'}:president"
DEFAULT_STM_FIT = interfaces.DATA_DIRECTORY / "inaugural_stm.rds"
DEFAULT_SECTION = "baselines"
SECTIONS = {
    "baselines": ranking.benchmark_baselines,
    "stm": ranking.benchmark_stm_fits,
    "shapes": ranking.benchmark_shapes,
    "options": ranking.benchmark_options,
    "full_ranking": ranking.benchmark_full_ranking,
    "sparse": ranking.benchmark_sparse_matrix,
    "memory_mapped": ranking.benchmark_memory_mapped_file,
    "input_formats": input_formats.benchmark_input_formats,
    "wide_files": input_formats.benchmark_wide_files,
    "documents": documents.benchmark_documents,
    "from_texts": label_speed.benchmark_label_speed,
    "threads": label_speed.benchmark_label_threads,
    "directory": label_speed.benchmark_label_directory,
    "label_options": label_speed.benchmark_label_options,
    "quality": label_quality.benchmark_label_quality,
    "windows": window_coherence.benchmark_window_coherence,
    "topic_comparison": topic_comparison.benchmark_topic_comparison,
    "reports": reports.benchmark_reports,
    "functions": interfaces.benchmark_functions,
    "sources": interfaces.benchmark_sources,
    "cold_start": interfaces.benchmark_cold_start,
}
# These sections take the corpora of `--texts` instead of models.
TEXT_SECTIONS = ("from_texts", "threads", "directory", "label_options", "quality")


def load_model(path, vocab, counts):
    """Return the model at `path` as dense probabilities with counts, as the baselines require."""
    model = read_model(path, vocab=vocab)
    if counts is not None:
        model = TopicModel(model.beta, model.vocab, counts)
    if not isinstance(getattr(model, "beta", None), np.ndarray):
        raise SystemExit(f"--model must have one dense matrix; {path} is sparse or grouped")
    if model.counts is None:
        raise SystemExit(f"--model must have term counts; {path} has none. Pass --counts")
    beta = np.exp(model.beta) if model.scale == "log probabilities" else model.beta
    beta = np.ascontiguousarray(naive.normalize_rows(beta))
    return Model(beta, list(model.vocab), model.counts.round().astype(np.int64))


def load_aligned_dtm(path, model):
    """Load the matrix at `path` in the column order of `model`. Generate one if `path` is None."""
    if path is None:
        return generate_corpus(model)[1]
    dtm, vocab = load_dtm(path)
    column_by_term = {term: column for column, term in enumerate(vocab.tolist())}
    return dtm[:, [column_by_term[term] for term in model.vocab]].sorted_indices()


def save_chart(times_by_model, path):
    import altair as alt

    points = [
        {"model": model, "tool": tool, "ms": seconds * 1e3}
        for model, times_by_tool in times_by_model.items()
        for tool, seconds in times_by_tool.items()
    ]
    chart = alt.Chart({"values": points}, width=480, height=150, title="Four measures, top 10")
    chart.mark_point(size=70).encode(
        alt.X("ms:Q").scale(type="log").title("Milliseconds (log scale)"),
        alt.Y("tool:N").sort(None).title(None).axis(grid=True),
        alt.Color("model:N"),
        alt.Shape("model:N"),
    ).save(path)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        default=[DEFAULT_SECTION],
        help=f"'all', or any of {', '.join(SECTIONS)} (default: {DEFAULT_SECTION})",
    )
    parser.add_argument(
        "--model", action="append", type=Path, help="a model file (default: generated models)"
    )
    parser.add_argument("--vocab", help="a file with one term per line, if the model has no terms")
    parser.add_argument("--counts", help="a table of term and count, if the model has no counts")
    parser.add_argument(
        "--corpus", help="the first model's document-term matrix, in the format of fit_models.py"
    )
    parser.add_argument(
        "--texts",
        action="append",
        metavar="FILE:CLASSES[:SOURCE[:LANGUAGE]]",
        help="a Parquet file with a column 'text', the names of its class and source columns, and "
        "its language (default: english)",
    )
    parser.add_argument(
        "--stm", action="append", type=Path, help="a fit by stm (default: the inaugural addresses)"
    )
    parser.add_argument(
        "--lda", help="a model of the first --texts, from fit_models.py (default: fit one)"
    )
    parser.add_argument(
        "--rounds",
        type=int,
        default=measurement.round_count,
        help="the minimum number of runs of each call (default: %(default)s)",
    )
    parser.add_argument("--chart", help="the output path for a chart of the section 'baselines'")
    args = parser.parse_args()
    if args.sections == ["all"]:
        args.sections = list(SECTIONS)
    if invalid_names := set(args.sections) - set(SECTIONS):
        parser.error(f"sections must be among {', '.join(SECTIONS)}; got {invalid_names.pop()!r}")
    if args.rounds < 1:
        parser.error(f"--rounds must be at least 1; got {args.rounds}")
    return args


def main():
    args = parse_arguments()
    logging.disable(logging.WARNING)
    measurement.round_count = args.rounds
    # pip compiles the bytecode at installation, except for an editable install.
    compileall.compile_dir(topicterms.__path__[0], quiet=1)

    models = {path.stem: load_model(path, args.vocab, args.counts) for path in args.model or ()}
    if not models:
        models = {f"{method}-like": generate_model(method, 100, 61_038) for method in FIT_METHODS}
        models["typical"] = generate_model("variational", 25, 12_000)
    corpora = dict(map(load_texts, args.texts or [DEFAULT_TEXTS]))
    libraries = ["numpy", "scipy", "polars", "topica"]
    if "from_texts" in args.sections:
        libraries.append("duckdb")
    library_versions = ", ".join(f"{name} {version(name)}" for name in libraries)
    machine = f"{os.cpu_count()} cores, {_core.get_instruction_set()}"
    print(f"{machine}; Python {platform.python_version()}, {library_versions}")
    for name in args.sections:
        run_section = SECTIONS[name]
        if name == "documents":
            run_section(models, load_aligned_dtm(args.corpus, next(iter(models.values()))))
        elif name in TEXT_SECTIONS:
            run_section(corpora)
        elif name == "windows":
            run_section(corpora, args.lda)
        elif name == "stm":
            run_section(args.stm or [DEFAULT_STM_FIT])
        elif name == "baselines" and args.chart:
            save_chart(run_section(models), args.chart)
        else:
            run_section(models)


if __name__ == "__main__":
    main()
