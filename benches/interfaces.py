"""Benchmarks the other public functions, the readers of libraries and files, and start-up time."""

import gzip
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
import topicterms as tt
from baselines import MEASURES, assert_matches_naive, compute_agreement, rank_with_polars
from measurement import (
    format_ratio,
    format_size,
    format_time,
    measure_min_times,
    measure_peak_memory,
    print_comparison,
    print_header,
    print_row,
)
from models import build_long_table, generate_corpus
from ranking import make_ranking_call

DATA_DIRECTORY = Path(__file__).parents[1] / "tests" / "data"


def benchmark_functions(models):
    name, model = next(iter(models.items()))
    _, vocab, counts = model
    long_table = build_long_table(model)
    count_table = pl.DataFrame({"term": vocab, "count": counts})
    array_call = make_ranking_call(model)
    table_call = partial(tt.topic_terms, long_table, MEASURES, counts=count_table)
    polars_call = partial(rank_with_polars, long_table, count_table)

    assert_matches_naive(table_call(), model)
    polars_result = polars_call().sort("topic")
    polars_terms = [polars_result[measure].to_list() for measure in MEASURES]
    assert min(compute_agreement(polars_terms, make_ranking_call(model, n_terms=None)())) > 0.99

    ranking = array_call()
    stop_words = [vocab[column] for column in np.argsort(-counts)[:300]]
    exclude_call = make_ranking_call(model, exclude=stop_words)
    cases = [
        ("`label_topics`", partial(tt.label_topics, *model, n=10), "`topic_terms`", array_call),
        ("`show_terms`", lambda: repr(tt.show_terms(ranking)), "`topic_terms`", array_call),
        ("`exclude=`, 300 terms", exclude_call, "without `exclude=`", array_call),
        ("a long table", table_call, "polars", polars_call),
    ]
    print_comparison(f"Functions ({name})", cases)


def make_gensim_case(token_lists):
    import gensim

    dictionary = gensim.corpora.Dictionary(token_lists)
    bags = list(map(dictionary.doc2bow, token_lists[:2000]))
    gensim_model = gensim.models.LdaModel(bags, 100, dictionary)
    return (
        "gensim",
        gensim_model,
        None,
        lambda: (
            gensim_model.get_topics(),
            [(dictionary[term_id], dictionary.cfs[term_id]) for term_id in range(len(dictionary))],
        ),
    )


def iter_library_cases(model):
    """Yield each library's name, a minimally trained model, its `vocab`, and a baseline call.

    The baseline exports the matrix and the terms through the library's API.
    """
    import lda
    import tomotopy
    import topica
    from bertopic import BERTopic
    from bertopic.cluster import BaseCluster
    from bertopic.dimensionality import BaseDimensionalityReduction
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.pipeline import make_pipeline

    token_lists, dtm = generate_corpus(model)
    vectorizer = CountVectorizer(analyzer=list)
    sklearn_model = LatentDirichletAllocation(100, max_iter=1)
    yield (
        "scikit-learn",
        make_pipeline(vectorizer, sklearn_model).fit(token_lists),
        None,
        lambda: (sklearn_model.components_, vectorizer.get_feature_names_out()),
    )

    if find_spec("gensim"):
        yield make_gensim_case(token_lists)

    tomotopy_model = tomotopy.LDAModel(k=100)
    for tokens in token_lists:
        tomotopy_model.add_doc(tokens)
    tomotopy_model.train(1, workers=1)
    yield (
        "tomotopy",
        tomotopy_model,
        None,
        lambda: (
            np.array([tomotopy_model.get_topic_word_dist(topic) for topic in range(100)]),
            list(tomotopy_model.used_vocabs),
        ),
    )

    lda_model = lda.LDA(100, n_iter=1).fit(dtm)
    yield "lda", lda_model, model.vocab, lambda: (lda_model.topic_word_, lda_model.nzw_.sum(0))

    topica_model = topica.LDA(100)
    topica_model.fit(token_lists, iters=1, num_samples=1, sample_interval=1)
    yield "topica", topica_model, None, lambda: (topica_model.topic_word, topica_model.vocabulary)

    texts = list(map(" ".join, token_lists))
    bertopic_model = BERTopic(umap_model=BaseDimensionalityReduction(), hdbscan_model=BaseCluster())
    bertopic_model.fit(texts, np.zeros((len(texts), 2)), y=np.arange(len(texts)) % 100)
    yield (
        "BERTopic",
        bertopic_model,
        None,
        lambda: (bertopic_model.c_tf_idf_, bertopic_model.vectorizer_model.get_feature_names_out()),
    )


def iter_file_cases(model, directory):
    """Yield each format's name, a file in `directory`, its `vocab`, and a call that parses it."""
    long_table = build_long_table(model)
    vocab = np.array(model.vocab)
    for suffix, format_name in (("parquet", "parquet"), ("arrow", "ipc"), ("csv", "csv")):
        path = directory / f"long.{suffix}"
        getattr(long_table, f"write_{format_name}")(path)
        yield f"long `.{suffix}`", path, None, partial(getattr(pl, f"read_{format_name}"), path)

    npz_path = directory / "fit.npz"
    np.savez(npz_path, beta=model.beta, vocab=vocab, counts=model.counts)
    yield "`.npz`", npz_path, None, lambda: dict(np.load(npz_path))

    npy_path = directory / "fit.npy"
    np.save(npy_path, model.beta)
    yield (
        "`.npy`, memory-mapped and read once",
        npy_path,
        model.vocab,
        lambda: np.load(npy_path, mmap_mode="r").max(),
    )

    write_options = {"include_header": False, "quote_style": "never"}
    read_csv = partial(pl.read_csv, has_header=False, quote_char=None)
    weights_path = directory / "weights.txt"
    sorted_table = long_table.sort("topic", maintain_order=True)
    sorted_table.write_csv(weights_path, separator="\t", **write_options)
    yield "MALLET weights", weights_path, None, partial(read_csv, weights_path, separator="\t")

    term_ids = np.random.default_rng(0).permutation(np.repeat(np.arange(len(vocab)), model.counts))
    token_table = pl.DataFrame(
        {
            "doc": 0,
            "source": "NA",
            "pos": 0,
            "index": term_ids,
            "term": vocab[term_ids],
            "topic": model.beta.argmax(0)[term_ids],
        }
    )
    header = (
        f"#doc source pos typeindex type topic\n#alpha :{' 0.1' * len(model.beta)}\n#beta : 0.01\n"
    )
    state_text = header + token_table.write_csv(separator=" ", **write_options)
    state_path = directory / "state.gz"
    state_path.write_bytes(gzip.compress(state_text.encode(), 6))
    read_state = partial(read_csv, state_path, separator=" ", skip_lines=3)
    yield "MALLET state", state_path, None, read_state


def benchmark_sources(models):
    name, model = next(iter(models.items()))
    print_header(
        f"Libraries and files ({name})",
        "Source",
        "Export or parse time",
        "Total time",
        "Difference, relative to the array",
        "Extra memory",
    )
    with tempfile.TemporaryDirectory() as directory, warnings.catch_warnings(action="ignore"):
        cases = chain(iter_library_cases(model), iter_file_cases(model, Path(directory)))
        for title, source, vocab, baseline_call in cases:
            call = partial(tt.topic_terms, source, ["prob", "frex", "score"], vocab=vocab)
            baseline_time, time, array_time = measure_min_times(
                baseline_call, call, make_ranking_call(model)
            )
            print_row(
                title,
                format_time(baseline_time),
                format_time(time),
                format_ratio((time - baseline_time) / array_time),
                format_size(measure_peak_memory(call)),
            )


def run_python(*arguments):
    return subprocess.check_output([sys.executable, *arguments])


def make_command_call(*arguments):
    return partial(run_python, "-m", "topicterms", *arguments)


def benchmark_cold_start(models):
    print_header("Cold start", "Step", "Time")
    script = (
        "import numpy, polars, time; start = time.perf_counter(); import topicterms; "
        "print(time.perf_counter() - start)"
    )
    import_time = min(float(run_python("-c", script)) for _ in range(9))
    print_row("`import topicterms`, after NumPy and polars", format_time(import_time))
    with tempfile.TemporaryDirectory() as directory:
        npz_path = Path(directory, "fit.npz")
        np.savez(npz_path, **next(iter(models.values()))._asdict())
        rds_path = DATA_DIRECTORY / "inaugural_stm.rds"
        texts_path = DATA_DIRECTORY / "inaugural_paragraphs.parquet"
        calls = {
            "Python with only NumPy and polars": partial(run_python, "-c", "import numpy, polars"),
            "`topicterms --example`": make_command_call("--example"),
            "`topicterms fit.npz`, the first model": make_command_call(npz_path),
            "`topicterms fit.rds`, 10 × 2,572": make_command_call(rds_path),
            "`topicterms --classes`, 601 texts": make_command_call(
                texts_path, "--classes", "year", "--language", "english"
            ),
        }
        for title, time in zip(calls, measure_min_times(*calls.values(), seconds=6), strict=True):
            print_row(title, format_time(time))
