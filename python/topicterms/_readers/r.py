"""Reader for fits, matrices and tables in R's `.rds` files and workspaces."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._corpus.forms import make_corpus_context
from topicterms._corpus.r import find_r_corpus_reader
from topicterms._data.counts import Counts, check_count_length, validate_counts
from topicterms._data.model_data import AnyModelData, ModelData
from topicterms._data.options import ReadOptions
from topicterms._data.term_counts import TermCounts, align_counts
from topicterms._data.vocabulary import (
    NOT_NEEDED,
    ResolvedVocab,
    convert_to_terms,
    parse_vocabulary,
)
from topicterms._io.column_matching import has_columns
from topicterms._io.column_names import find_long_columns
from topicterms._io.r import RObject, convert_r_table, is_r_table, open_r_file
from topicterms._readers import stm
from topicterms._readers.fitted import build_fitted_model, find_uniform_rows
from topicterms._readers.tables.shape import read_table_model
from topicterms._readers.tables.validation import are_rows_normalized
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview

_MAX_LISTED_MODELS = 12
# Every supported fit has an element with one of these names.
_MATRIX_KEYS = ("beta", "phi")
# The rows of `phi` in these classes may not sum to 1, because of pseudo-counts such as those of
# seededlda's seed words.
_PHI_CLASSES = {"textmodel_lda", "keyATM_output", "lda_topic_model", "BTM"}

type _FitReader = Callable[[RObject, ResolvedVocab], AnyModelData]


def read_model(path: Path, options: ReadOptions) -> AnyModelData:
    """Read the model that `options.name` selects, or the only model in the file at `path`."""
    with open_r_file(path) as (root, is_workspace):
        fits = {
            name: (fit, *fit_format)
            for name, fit in root.find_lists_with_names(*_MATRIX_KEYS)
            if not (is_workspace and name == "")
            and options.columns is None
            and (fit_format := _detect_fit_format(fit))
        }
        objects = (
            dict(zip(root.names, root.list_items(), strict=False)) if is_workspace else {"": root}
        )
        tables = {name: value for name, value in objects.items() if is_r_table(value)}
        descriptions = {
            name: f"{name!r} ({topic_count:,} topics)" for name, (_, _, topic_count) in fits.items()
        }
        # A workspace often has unrelated tables. A table is a candidate only if the file has no
        # fit, and the table's column names or dimnames match a model's.
        if not descriptions:
            descriptions = {
                name: repr(name)
                for name, table in tables.items()
                if len(objects) == 1 or _is_candidate_table(table, options.columns)
            }
        name = options.name
        if name is None and len(descriptions) == 1:
            name = next(iter(descriptions))
        if name is not None and name in fits:
            fit, read_fit, _ = fits[name]
            return read_fit(fit, options.vocab)
        if name in tables:
            return read_table_model(convert_r_table(tables[name]), options)
        if not descriptions:
            raise _make_no_model_error(path, root, list(objects.values()))
    if "" in descriptions:
        raise InputValueError(
            f"{path} contains one unnamed model, and no model named {name!r}: omit ",
            format_keyword("name"),
        )
    contents = "several models" if name is None else f"no model named {name!r}"
    preview = ", ".join(list(descriptions.values())[:_MAX_LISTED_MODELS])
    if len(descriptions) > _MAX_LISTED_MODELS:
        preview += ", ..."
    raise InputValueError(
        f"{path} contains {contents}: choose from {preview} with ",
        Argument("name", "read_model(source, ", "=...)"),
    )


def _is_candidate_table(table: RObject, columns: list[str] | None) -> bool:
    """Return True if `table` has `columns`, or by default if its names match a model's layout."""
    if columns is not None:
        return has_columns([name for name in table.names if isinstance(name, str)], columns)
    if table.is_matrix:
        dimnames = table.get_attribute("dimnames")
        return dimnames is not None and min(table.shape) > 1
    column_names = [name for name in table.names if isinstance(name, str)]
    return find_long_columns(column_names) is not None


def _make_no_model_error(path: Path, root: RObject, objects: list[RObject]) -> ValueError:
    for classes in (value.classes for value in objects):
        if "R6" in classes and "TopicModel" in classes:
            return ValueError(
                f"{path} contains text2vec's {classes[0]}, whose topics are not stored in the "
                "file: save list(phi = model$topic_word_distribution) with saveRDS()"
            )
    contents = format_preview(root.names) or "another object"
    return ValueError(
        f"{path} contains no topic model, only {contents}: save a fit, a list with a matrix named "
        "phi, or a table of topic, term and beta"
    )


def _detect_fit_format(fit: RObject) -> tuple[_FitReader, int] | None:
    """Return the reader for `fit` and its topic count, or None if it is not a supported fit."""
    logbeta = fit.get("beta", "logbeta")
    beta = fit.get("beta")
    phi = fit.get("phi")
    if logbeta and "vocab" in fit.names:
        first_matrix = next(iter(logbeta.list_items()), logbeta)
        return (_read_stm_fit, first_matrix.shape[0]) if first_matrix.is_matrix else None
    if beta and beta.is_matrix and "terms" in fit.names:
        return _read_topicmodels_fit, beta.shape[0]
    if phi and phi.is_matrix and 0 not in phi.shape:
        matrix = phi.read_array().T if _has_terms_in_rows(fit, phi) else phi.read_array()
        # Many models other than topic models have an element named `phi`.
        has_supported_class = not _PHI_CLASSES.isdisjoint(fit.classes)
        if has_supported_class or are_rows_normalized(
            matrix[matrix.any(axis=1)] if matrix.any() else matrix
        ):
            return _read_phi_fit, len(matrix)
    return None


def _read_list(fit: RObject, *keys: str) -> list[Any] | None:
    element = fit.get(*keys)
    return None if element is None else element.tolist()


def _read_array(fit: RObject, *keys: str) -> NDArray[np.float64] | None:
    element = fit.get(*keys)
    return None if element is None else element.read_array()


def _read_array_list(fit: RObject, *keys: str) -> list[NDArray[np.float64]] | None:
    """Read the element at `keys`, which is a list of arrays or a single array."""
    element = fit.get(*keys)
    if element is None:
        return None
    if element.kind == "list":
        return [item.read_array() for item in element.list_items()]
    return [element.read_array()]


def _read_stm_fit(fit: RObject, vocab: ResolvedVocab) -> AnyModelData:
    return stm.read_model(
        {
            "vocab": _read_list(fit, "vocab") or vocab,
            "beta": {
                "logbeta": _read_array_list(fit, "beta", "logbeta"),
                "kappa": {"params": _read_array_list(fit, "beta", "kappa", "params")},
            },
            "settings": {
                "dim": {"wcounts": {"x": _read_array(fit, "settings", "dim", "wcounts", "x")}},
                "covariates": {
                    "yvarlevels": _read_list(fit, "settings", "covariates", "yvarlevels"),
                    "betaindex": _read_array(fit, "settings", "covariates", "betaindex"),
                },
            },
        },
        read_theta=fit.defer_read(partial(_read_proportions, key="theta")),
        read_names=fit.defer_read(partial(_read_document_names, key="theta")),
    )


def _read_topicmodels_fit(fit: RObject, vocab: ResolvedVocab) -> ModelData:
    """Read a topicmodels fit. It has no term counts: `wordassignments` contains topic ids."""
    beta = np.asarray(_read_array(fit, "beta"))
    topic_ids = range(1, len(beta) + 1)
    assignments = _read_array(fit, "z")
    if assignments is None or not len(assignments):
        is_empty = find_uniform_rows(beta)
    else:
        is_empty = ~np.isin(topic_ids, assignments)
    terms = _read_list(fit, "terms") or vocab
    read_gamma = fit.defer_read(partial(_read_proportions, key="gamma"))
    read_names = fit.defer_read(partial(_read_document_names, key="gamma"))
    return build_fitted_model(
        beta,
        terms,
        None,
        topic_ids,
        is_empty=is_empty,
        read_sizes=read_gamma,
        read_names=read_names,
    )


def _has_terms_in_rows(fit: RObject, phi: RObject) -> bool:
    """Return True if `fit` is a BTM fit, or if its `vocab` matches only the row count of `phi`."""
    terms = _read_list(fit, "vocab") or ()
    return "BTM" in fit.classes or phi.shape[0] == len(terms) != phi.shape[1]


def _read_phi_fit(fit: RObject, vocab: ResolvedVocab) -> ModelData:
    """Read a fit from seededlda, keyATM, textmineR or BTM, or the input list of LDAvis."""
    phi = fit.get("phi")
    assert phi is not None
    topic_ids, phi_terms = phi.get_dimnames()
    beta = phi.read_array()
    if _has_terms_in_rows(fit, phi):
        topic_ids, phi_terms = phi_terms, topic_ids
        beta = beta.T
    fit_vocab = _read_list(fit, "vocab")
    term_names = _resolve_term_names(phi_terms, fit_vocab, "phi") or vocab
    read_theta = fit.defer_read(partial(_read_proportions, key="theta", topic_names=topic_ids))
    if topic_ids is None or all(
        isinstance(topic_id, str) and topic_id.isdecimal() for topic_id in topic_ids
    ):
        topic_ids = list(map(int, topic_ids or range(1, len(beta) + 1)))
    token_counts = _read_array(fit, "topic_counts")
    if token_counts is not None and token_counts.shape == (len(beta),):
        is_empty = token_counts < 1
    else:
        is_empty = find_uniform_rows(beta)
    terms: ResolvedVocab
    if term_names is None or term_names is NOT_NEEDED:
        terms, counts = term_names, None
    else:
        terms = parse_vocabulary(term_names)
        counts = _read_term_counts(fit, fit_vocab or terms.tolist(), terms)
    read_names = fit.defer_read(partial(_read_document_names, key="theta"))
    return build_fitted_model(
        beta,
        terms,
        counts,
        topic_ids,
        is_empty=is_empty,
        read_sizes=read_theta,
        read_names=read_names,
    )


def _read_document_names(fit: RObject, key: str) -> list[Any] | None:
    """Return the row names of the proportions at `key`, or else topicmodels' `documents`."""
    proportions = fit.get(key)
    if proportions is not None and (row_names := proportions.get_dimnames()[0]):
        return row_names
    documents = fit.get("documents") if key == "gamma" else None
    return None if documents is None or documents.kind == "list" else documents.tolist()


def _read_proportions(
    fit: RObject, key: str, topic_names: list[Any] | None = None
) -> NDArray[np.float64] | None:
    """Read the topic proportions at `key`: a row for each document, or one vector for BTM.

    If the column names are a permutation of `topic_names`, the columns are matched by name.
    """
    if (theta := fit.get(key)) is None:
        return None
    if not theta.is_numeric:
        raise ValueError(
            f"{key} has kind {theta.kind!r}; expected a numeric matrix. Convert it with "
            "as.matrix() and save the fit again"
        )
    column_names = theta.get_dimnames()[1] if theta.is_matrix else theta.get_vector_names()
    if (
        column_names
        and topic_names
        and len(column_names) == len(topic_names)
        and set(column_names) == set(topic_names)
    ):
        return theta.read_array()[..., list(map(column_names.index, topic_names))]
    return theta.read_array()


def _resolve_term_names(
    element_names: list[Any] | None, fit_vocab: list[Any] | None, key: str
) -> list[Any] | None:
    """Return the terms of the fit's element `key`, from `element_names` or from `fit_vocab`.

    `element_names` takes precedence, unless R generated or mangled them, as in `V1` and `can.t`.
    """
    if (
        not element_names
        or not fit_vocab
        or len(element_names) != len(fit_vocab)
        or set(element_names) == set(fit_vocab)
    ):
        return element_names or fit_vocab
    vocab_set = set(fit_vocab)
    for name, term in zip(element_names, fit_vocab, strict=True):
        if name != term and name in vocab_set:
            raise ValueError(
                f"{key} has the name {name!r} where vocab has {term!r}, and their sets of terms "
                "differ: set its names to the terms, or remove its names"
            )
    return fit_vocab


def _read_term_counts(fit: RObject, fit_vocab: list[Any], terms: Terms) -> Counts | None:
    """Return the corpus count of each of `terms`, or None if `fit` has no counts."""
    for key in ("term.frequency", "word_counts"):
        if vector := fit.get(key):
            term_names = _resolve_term_names(vector.get_vector_names(), fit_vocab, key)
            counted_terms = convert_to_terms(term_names, "counts")
            counts = validate_counts(vector.read_numbers())
            check_count_length(counts, len(counted_terms))
            return align_counts(TermCounts(counted_terms, counts), [terms])[0]
    # seededlda and textmineR store the corpus instead of counts.
    if (corpus := fit.get("data")) and (read_corpus := find_r_corpus_reader(corpus)):
        with suppress(InputValueError):  # A weighted matrix has no counts.
            term_counts = read_corpus(make_corpus_context("counts", terms)).sum_term_counts()
            return align_counts(term_counts, [terms])[0]
    return None
