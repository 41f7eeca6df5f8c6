"""Fits the real models of docs/speed.md.

Usage: python benches/fit_models.py DTM.npz OUTPUT_DIRECTORY
       python benches/fit_models.py TEXTS.parquet OUTPUT_DIRECTORY

DTM.npz contains a document-term matrix as SciPy's CSR arrays (`data`, `indices`, `indptr`), and
`vocab`. It gives four models for `run.py --model`. TEXTS.parquet has English texts in the column
`text`. It gives TEXTS_lda.npz, for `run.py windows --lda`.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
import tomotopy
from corpora import tokenize_texts
from models import load_dtm
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.feature_extraction.text import TfidfTransformer

TOPIC_COUNT = 100
TEXT_TOPIC_COUNT = 50


def save_model(path, weights, vocab, counts):
    beta = np.ascontiguousarray(weights, np.float64)
    beta /= beta.sum(axis=1, keepdims=True)
    np.savez(path, beta=beta, vocab=vocab, counts=counts)


def fit_gibbs_lda(token_lists, topic_count):
    model = tomotopy.LDAModel(k=topic_count, seed=1)
    for tokens in filter(None, token_lists):
        model.add_doc(tokens)
    model.train(300, workers=1)
    return model


def fit_text_lda(token_lists):
    return fit_gibbs_lda(token_lists, TEXT_TOPIC_COUNT)


def save_gibbs_lda(path, model):
    rows = [model.get_topic_word_dist(topic) for topic in range(model.k)]
    save_model(path, rows, list(model.used_vocabs), model.used_vocab_freq)


def save_text_model(texts_path, output_directory):
    token_lists = tokenize_texts(pl.read_parquet(texts_path)["text"], "english").to_list()
    save_gibbs_lda(output_directory / f"{texts_path.stem}_lda", fit_text_lda(token_lists))


def save_dtm_models(dtm_path, output_directory):
    dtm, vocab = load_dtm(dtm_path)
    counts = np.ravel(dtm.sum(axis=0))

    token_lists = (np.repeat(vocab[row.indices], row.data).tolist() for row in dtm)
    save_gibbs_lda(output_directory / "gibbs", fit_gibbs_lda(token_lists, TOPIC_COUNT))

    variational = LatentDirichletAllocation(TOPIC_COUNT, max_iter=10, random_state=0).fit(dtm)
    save_model(output_directory / "variational", variational.components_, vocab, counts)

    tf_idf = TfidfTransformer().fit_transform(dtm)
    nmf = NMF(TOPIC_COUNT, init="nndsvd", max_iter=60, random_state=0).fit(tf_idf)
    save_model(output_directory / "nmf", nmf.components_, vocab, counts)

    # A model of typical size has 25 topics and only the 12,000 most frequent terms.
    columns = np.sort(np.argsort(-counts, kind="stable")[:12_000])
    typical = LatentDirichletAllocation(25, max_iter=10, random_state=0).fit(dtm[:, columns])
    save_model(output_directory / "typical", typical.components_, vocab[columns], counts[columns])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    input_path, output_directory = map(Path, sys.argv[1:])
    save_models = save_text_model if input_path.suffix == ".parquet" else save_dtm_models
    save_models(input_path, output_directory)
