"""Makes error messages use the parameter names of the public function that was called."""

import functools
from collections.abc import Callable

from topicterms._utils.errors import InputError, truncate_errors

# The first name of each tuple is the canonical one, which `Argument` objects use.
_SYNONYMS = (
    ("n_terms", "n", "top_n", "topn", "num_words"),
    ("frexw", "frex_weight", "frexweight"),
    ("counts", "wordcounts", "word_counts"),
    ("measure", "measures"),
    ("vocab", "vocabulary"),
    ("model", "beta", "path"),
    ("topics", "topic"),
)


def translate_keywords[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Decorate `function` so that errors refer to its parameter names.

    A keyword that is a synonym from another function or from R raises a `TypeError` that names the
    correct keyword. Canonical names in an `InputError` are replaced with those of `function`.
    """
    code = function.__code__
    parameter_names = set(code.co_varnames[: code.co_argcount + code.co_kwonlyargcount])
    parameter_by_synonym = {
        synonym: parameter_name
        for synonyms in _SYNONYMS
        for parameter_name in parameter_names & set(synonyms)
        for synonym in synonyms
    }

    @truncate_errors
    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        for keyword in kwargs.keys() - parameter_names:
            if keyword in parameter_by_synonym:
                raise TypeError(
                    f"{function.__name__}() has no argument {keyword!r}; "
                    f"use {parameter_by_synonym[keyword]!r}"
                )
        try:
            return function(*args, **kwargs)
        except InputError as error:
            error.rename_arguments(parameter_by_synonym)
            raise

    return wrapper
