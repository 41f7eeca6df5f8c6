"""Computes each document's topic weights with the inference of scikit-learn or gensim."""

import copy
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from itertools import batched
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._data.documents import DocumentWeights
from topicterms._data.matrix import are_integers
from topicterms._io.in_memory_tables import is_table
from topicterms._io.pandas import convert_pandas_column
from topicterms._io.sklearn_steps import is_topic_model, iter_steps
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, warn
from topicterms._utils.introspection import (
    format_value,
    is_collection,
    is_library_instance,
    is_missing,
    is_sparse,
)

_CORPUS_ARGUMENT = Argument("corpus")
_DOCUMENTS_PER_BATCH = 2000
# Inference uses a copy of the model with this seed, so it does not advance the model's generator.
_SEED = 0


def supports_inference(model: object) -> bool:
    if is_library_instance(model, "gensim", "AuthorTopicModel", "LdaSeqModel"):
        return False
    if is_library_instance(model, "sklearn"):
        return any(is_topic_model(step) for step, _ in iter_steps(model, []))
    return is_library_instance(model, "gensim")


def infer_document_weights(model: Any, corpus: Any) -> DocumentWeights:
    """Run the inference of `model`, which a reader has validated, on each document of `corpus`."""
    if not supports_inference(model):
        raise InputValueError(
            _CORPUS_ARGUMENT,
            " requires a scikit-learn or gensim model that infers the topics of documents; got "
            f"{format_value(model)}. Pass that model itself or, to use the proportions that a fit "
            "stores, omit the corpus. A table of covariates is passed as metadata=",
        )
    is_unordered = isinstance(corpus, pl.LazyFrame | Set | Mapping)
    if is_unordered or isinstance(corpus, os.PathLike) or not is_collection(corpus):
        raise InputTypeError(
            _CORPUS_ARGUMENT,
            f" must be an ordered collection of documents; got {format_value(corpus)}. Pass a "
            "list, a column or a matrix",
        )
    infer = _infer_with_gensim if is_library_instance(model, "gensim") else _infer_with_sklearn
    weights = infer(model, corpus)
    empty_count = np.count_nonzero(~weights.any(axis=1))
    if empty_count == len(weights):
        raise InputValueError(
            _CORPUS_ARGUMENT,
            f" has {len(weights):,} documents, and none has a term of the model's topics; pass "
            "documents that are preprocessed like those that it was fitted on",
        )
    if empty_count:
        warn(
            f"{empty_count:,} of the {len(weights):,} documents have no term of the model's "
            "topics; their shares are null, and are omitted from means"
        )
    documents = DocumentWeights(range(weights.shape[1]), weights)
    if not is_library_instance(corpus, "pandas", "Series", "DataFrame") or corpus.index.nlevels > 1:
        return documents
    index = convert_pandas_column("", corpus.index)
    if corpus.index.name is not None:
        return documents._replace(names=index, index_name=str(corpus.index.name))
    if index.dtype.is_integer():
        return documents._replace(row_labels=index)
    return documents._replace(names=index)


def _infer_with_sklearn(estimator: Any, corpus: Any) -> NDArray[np.float64]:
    model, steps = next(pair for pair in iter_steps(estimator, []) if is_topic_model(pair[0]))
    matrix = _transform_corpus(steps, corpus)
    if len(matrix.shape) != 2 or matrix.shape[1] != model.components_.shape[1]:
        raise InputValueError(
            _CORPUS_ARGUMENT,
            f" has shape {matrix.shape}; expected documents × {model.components_.shape[1]:,} "
            "terms. Transform the texts with the vectorizer that the model was fitted with",
        )
    values = matrix if is_sparse(matrix) else np.asarray(matrix)
    # `transform` gives an LDA's prior for a document without terms, and NMF rejects all zeros.
    is_nonempty = np.ravel((values != 0).sum(axis=1)) > 0
    if not is_nonempty.any():
        return np.zeros((len(is_nonempty), len(model.components_)))
    model = copy.copy(model)
    if not isinstance(model.random_state, Integral):
        model.random_state = _SEED
    weights = np.array(model.transform(matrix), np.float64)
    weights[~is_nonempty] = 0
    return weights


def _is_numeric_matrix(corpus: Any) -> bool:
    return is_sparse(corpus) or (isinstance(corpus, np.ndarray) and corpus.dtype.kind in "biuf")


def _transform_corpus(steps: list[Any], corpus: Any) -> Any:
    """Return the topic model's input, given the pipeline `steps` that precede it."""
    nested_steps = [nested_step for step in steps for nested_step, _ in iter_steps(step, [])]
    vectorizers = [step for step in nested_steps if hasattr(step, "build_analyzer")]
    if vectorizers and _is_numeric_matrix(corpus):
        _check_matrix_is_model_input(steps[-1], corpus)
        return corpus
    if not vectorizers and not steps and not (_is_numeric_matrix(corpus) or is_table(corpus)):
        raise InputTypeError(
            _CORPUS_ARGUMENT,
            f" is {format_value(corpus)}, but the model has no vectorizer; pass the matrix from "
            "the vectorizer's transform(), or pass the fitted pipeline as the model",
        )
    if vectorizers and steps[0] is vectorizers[0]:
        corpus = _list_texts(corpus, steps[0])
    elif isinstance(corpus, Iterator):
        corpus = list(corpus)
    for step in steps:
        corpus = step.transform(corpus)
    return corpus


def _check_matrix_is_model_input(last_step: Any, matrix: Any) -> None:
    """Reject a `matrix` that may be the output of a step other than `last_step`."""
    is_ambiguous = not hasattr(last_step, "build_analyzer")
    if is_library_instance(last_step, "sklearn", "TfidfVectorizer"):
        is_ambiguous = are_integers(matrix.tocsr().data if is_sparse(matrix) else matrix)
    if is_ambiguous:
        raise InputValueError(
            _CORPUS_ARGUMENT,
            f" is a matrix that may not have passed through the {type(last_step).__name__}; pass "
            "the texts, or pass the topic model alone, pipeline[-1], with its input matrix",
        )


def _list_texts(corpus: Any, vectorizer: Any) -> list[Any]:
    """Return the documents of `corpus` for `vectorizer`, with "" for a missing one."""
    _reject_table(corpus, "texts")
    texts = ["" if is_missing(text) else text for text in _convert_column(corpus)]
    has_default_analyzer = not callable(vectorizer.analyzer) and not (
        vectorizer.preprocessor or vectorizer.tokenizer
    )
    if has_default_analyzer and vectorizer.input == "content":
        for text in texts:
            if not isinstance(text, str | bytes):
                raise InputTypeError(
                    _CORPUS_ARGUMENT,
                    f" contains {format_value(text)}; expected a text for each document, as the "
                    f"pipeline's {type(vectorizer).__name__} was fitted on",
                )
    if not texts:
        raise InputValueError(_CORPUS_ARGUMENT, " is empty; expected at least one document")
    return texts


def _reject_table(corpus: Any, contents: str) -> None:
    if is_table(corpus) or _is_numeric_matrix(corpus):
        raise InputTypeError(
            _CORPUS_ARGUMENT,
            f" is a table or a matrix; expected {contents}. Pass only that column, and the table "
            "as metadata=",
        )


def _convert_column(corpus: Any) -> Any:
    """Convert a polars or Arrow column to a list, because its items are not built-in values."""
    if is_library_instance(corpus, "pyarrow"):
        corpus = pl.Series(corpus)
    return corpus.to_list() if isinstance(corpus, pl.Series) else corpus


def _infer_with_gensim(model: Any, corpus: Any) -> NDArray[np.float64]:
    _reject_table(corpus, "a list of tokens or a bag of words for each document")
    if is_library_instance(model, "gensim", "EnsembleLda"):
        model = (
            model.classic_model_representation or copy.copy(model).generate_gensim_representation()
        )
    model = copy.copy(model)
    model.random_state = np.random.RandomState(_SEED)
    if is_library_instance(model, "gensim", "HdpModel"):
        # The stored values are stale if `optimal_ordering` has renumbered the topics.
        model.lda_alpha, model.lda_beta = model.hdp_to_lda()
    topic_count, term_count = model.get_topics().shape
    bags = map(_make_bag_converter(model.id2word, term_count), _convert_column(corpus))
    chunks = [np.zeros((0, topic_count))]
    for batch in batched(bags, _DOCUMENTS_PER_BATCH, strict=False):
        weights = _infer_bags(model, batch, topic_count)
        weights[[not any(count for _, count in bag) for bag in batch]] = 0
        chunks.append(weights)
    return np.concatenate(chunks)


def _infer_bags(model: Any, bags: tuple[list[Any], ...], topic_count: int) -> NDArray[Any]:
    if is_library_instance(model, "gensim", "LdaModel"):
        return np.asarray(model.inference(bags)[0])
    if is_library_instance(model, "gensim", "HdpModel"):
        return np.asarray(model.inference(bags))
    weights = np.zeros((len(bags), topic_count))
    for row, bag in zip(weights, bags, strict=True):
        if bag:  # Nmf would interpret an empty list as an empty corpus.
            for topic_index, weight in model.get_document_topics(bag, 0, normalize=True):
                row[topic_index] = weight
    return weights


def _make_bag_converter(id2word: Any, term_count: int) -> Callable[[Any], list[Any]]:
    """Return a function that converts tokens to a bag of words, and validates a bag of words."""
    is_hashed = is_library_instance(id2word, "gensim", "HashDictionary")
    has_terms = not is_hashed and not is_library_instance(id2word, "gensim", "FakeDict")
    id_by_term = {term: term_id for term_id, term in id2word.items()} if has_terms else {}

    def convert_document(document: Any) -> list[Any]:
        if is_missing(document):
            return []
        if not is_collection(document) or isinstance(document, Mapping):
            raise InputTypeError(
                _CORPUS_ARGUMENT,
                " must contain a list of tokens or a bag of words for each document; got "
                f"{format_value(document)}. Tokenize the documents as for fitting the model",
            )
        items = list(document)
        if has_terms and all(isinstance(item, str) for item in items):
            counts = Counter(id_by_term[token] for token in items if token in id_by_term)
            return sorted(counts.items())
        return [_validate_entry(item, term_count) for item in items]

    return convert_document


def _validate_entry(entry: Any, term_count: int) -> tuple[int, float]:
    try:
        term_id, count = entry
        is_valid = 0 <= term_id < term_count and term_id % 1 == 0 and 0 <= count < np.inf
    except (TypeError, ValueError):
        is_valid = False
    if not is_valid:
        raise InputValueError(
            _CORPUS_ARGUMENT,
            f" contains {entry!r}; expected a pair of a term id from 0 to {term_count - 1} and a "
            "non-negative count. Convert the documents with the doc2bow() of the model's "
            "dictionary",
        )
    return int(term_id), count
