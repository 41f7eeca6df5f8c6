"""Converts each supported form of vocabulary to unique strings in column order."""

import os
from collections.abc import Mapping, Sequence, Set
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import InvalidStringError, Terms
from topicterms._utils.errors import Argument, InputTypeError, InputValueError
from topicterms._utils.introspection import format_value, is_library_instance, is_missing

_TO_LIST_METHODS = ("to_list", "to_pylist", "tolist")


class VocabNotNeeded:
    """The sentinel passed as `vocab` when the result contains no terms."""


NOT_NEEDED = VocabNotNeeded()
# The caller's `vocab`, as `_api` passes it to the readers.
type ResolvedVocab = Terms | VocabNotNeeded | None


def parse_vocabulary(vocab: object) -> Terms:
    """Return the terms of `vocab` in column order, and reject duplicates."""
    terms = convert_to_terms(_extract_ordered_terms(vocab))
    if (duplicate_index := terms.find_duplicate()) is not None:
        term = terms[duplicate_index]
        raise InputValueError(
            Argument("vocab"),
            f" contains the term {term!r} twice, at indices {terms.find_index(term)} and "
            f"{duplicate_index}; merge the two columns, or rename one",
        )
    return terms


def convert_to_terms(values: Any, argument: str = "vocab") -> Terms:
    """Convert a sequence or column of strings to `Terms`. Duplicates are allowed."""
    if isinstance(values, Terms):
        return values
    if getattr(getattr(values, "dtype", None), "storage", None) == "pyarrow":
        values = pl.Series(getattr(values, "array", values).__arrow_array__())
    try:
        if isinstance(values, pl.Series) and values.dtype in (pl.String, pl.Categorical, pl.Enum):
            return Terms.from_arrow(values.cast(pl.String))
        if (
            type(values) is np.ndarray
            and values.dtype.kind == "U"
            and values.dtype.isnative
            and values.size
        ):
            code_points = np.require(values, requirements=["C", "A"]).view(np.uint32)
            return Terms.from_code_points(code_points.reshape(len(values), -1))
        for method_name in _TO_LIST_METHODS:
            if hasattr(values, method_name):
                values = getattr(values, method_name)()
                break
        return Terms(values)
    except InvalidStringError as error:
        invalid_index = error.args[0]
    term = values[invalid_index]
    is_missing_term = is_missing(term) or isinstance(term, float)
    error_type = InputValueError if is_missing_term or isinstance(term, str) else InputTypeError
    advice = '. Check whether a CSV reader parsed the word "NA" or "null" as a missing value'
    raise error_type(
        Argument(argument),
        f" contains {format_value(term)} at index {invalid_index}; every term must be a string of "
        f"valid Unicode{advice if is_missing_term else ''}",
    )


def convert_to_series(terms: Terms, name: str = "term") -> pl.Series:
    return pl.Series(terms.to_arrow()).alias(name)


def build_term_lists(terms: Terms, lengths: list[int], sep: str | None) -> pl.Series:
    """Split `terms` into lists of the given `lengths`. Join each with `sep` unless it is None."""
    if sep is None:
        return pl.Series(terms.to_arrow_lists(lengths))
    # polars' `list.join` would deadlock in a forked child process.
    strings = iter(terms.tolist())
    return pl.Series([sep.join(islice(strings, length)) for length in lengths], dtype=pl.String)


def _extract_ordered_terms(vocab: Any) -> Any:
    """Return the terms of `vocab` in column order, in a form that `convert_to_terms` accepts."""
    if type(vocab) in (list, tuple, Terms):
        return vocab
    if is_library_instance(vocab, "sklearn", "CountVectorizer") and hasattr(vocab, "vocabulary_"):
        # Reading the mapping directly avoids the sort in `get_feature_names_out`.
        return _extract_ordered_terms(vocab.vocabulary_)
    if hasattr(vocab, "get_feature_names_out"):
        if hasattr(vocab[-1] if hasattr(vocab, "steps") else vocab, "components_"):
            raise InputTypeError(
                Argument("vocab"),
                " is a topic model, whose feature names are topics instead of terms; pass the "
                "vectorizer",
            )
        return _extract_ordered_terms(vocab.get_feature_names_out())
    if is_library_instance(vocab, "pandas", "Series"):
        if vocab.dtype.kind in "iu":
            return _sort_by_column_index(convert_to_terms(vocab.index), vocab.to_numpy())
        if vocab.index.dtype.kind in "iu" and not vocab.index.is_monotonic_increasing:
            raise InputValueError(
                Argument("vocab"),
                " is a Series with an unsorted index; pass vocab.to_dict() if the index contains "
                "the column indices, or vocab.tolist() if the terms are in column order",
            )
    if isinstance(vocab, Mapping):
        return _parse_mapping(vocab if type(vocab) is dict else dict(vocab.items()))
    for method_name in _TO_LIST_METHODS:
        if hasattr(vocab, method_name) and getattr(vocab, "ndim", 1) == 1:
            return vocab
    if isinstance(vocab, Sequence) and not isinstance(vocab, str | bytes):
        return vocab
    if isinstance(vocab, Set):
        description = "a set, which is unordered"
    elif isinstance(vocab, str | os.PathLike):
        description = "a single string or path (a path is accepted only if the model is a path)"
    elif isinstance(vocab, np.ndarray):
        description = f"an array of shape {vocab.shape}"
    else:
        description = format_value(vocab)
    raise InputTypeError(
        Argument("vocab"),
        f" is {description}; pass a list of terms in column order, a mapping between terms and "
        "column indices, or a fitted vectorizer",
    )


def _parse_mapping(mapping: dict[Any, Any]) -> Terms:
    """Return the terms of a term-to-index or index-to-term `mapping`, in column order."""
    keys_are_terms = not isinstance(next(iter(mapping), None), Integral)
    terms_and_indices = Terms.from_dict(mapping, keys_are_terms)
    if terms_and_indices is None:
        raise InputTypeError(
            Argument("vocab"),
            " is a mapping with an invalid key or value; expected a mapping between valid Unicode "
            "strings and column indices",
        )
    return _sort_by_column_index(*terms_and_indices)


def _sort_by_column_index(terms: Terms, column_indices: NDArray[Any]) -> Terms:
    """Order `terms` by `column_indices`, which must be a permutation of `range(len(terms))`."""
    term_count = len(terms)
    # Out-of-range indices are clipped to -1 or `term_count`, which address two extra elements.
    clipped_indices = column_indices.astype(np.float64).clip(-1, term_count).astype(np.intp)
    term_indices = np.full(term_count + 2, term_count, np.uint32)
    term_indices[clipped_indices] = np.arange(term_count)
    if (is_unassigned := term_indices[:term_count] == term_count).any():
        raise InputValueError(
            Argument("vocab"),
            f" is a mapping with no term for column {is_unassigned.argmax()}; expected each index "
            f"from 0 to {term_count - 1} exactly once",
        )
    return terms.take(term_indices[:term_count])


def sort_by_code_point(unique_terms: Terms) -> tuple[Terms, NDArray[np.uint32]]:
    """Return `unique_terms` sorted by code point, and each input term's index in that result."""
    order = unique_terms.argsort()
    sorted_indices = np.empty_like(order)
    sorted_indices[order] = np.arange(len(order))
    return unique_terms.take(order), sorted_indices
