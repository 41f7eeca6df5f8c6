"""Validates the arguments that name languages, or that list terms in place of a language."""

from collections.abc import Iterable, Set
from typing import Any

from topicterms._core import Terms, list_languages, list_stop_words, normalize_terms
from topicterms._data.validation import parse_names
from topicterms._data.vocabulary import convert_to_terms
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview, format_value, is_collection

_NAMES_BY_CODE = {code: name for name, code in list_languages()}
LANGUAGE_NAMES = tuple(_NAMES_BY_CODE.values())


def parse_languages(value: object, argument: str) -> list[str]:
    """Return the names of one language or several, each passed by name or by ISO 639-1 code."""
    names = []
    for entry in parse_names(value, argument):
        name = _NAMES_BY_CODE.get(entry.lower(), entry.lower())
        if name not in LANGUAGE_NAMES:
            raise InputValueError(
                Argument(argument),
                f" has {entry!r}; expected an ISO 639-1 code or one of the languages: ",
                ", ".join(LANGUAGE_NAMES),
            )
        names.append(name)
    return list(dict.fromkeys(names))


def parse_language_name(value: str, argument: str) -> str:
    """Return the language name that was passed instead of a list of terms.

    Codes are rejected here, because a caller who passes "no" or "it" may mean the word.
    """
    if value.lower() not in LANGUAGE_NAMES:
        raise InputValueError(
            Argument(argument),
            f" is {format_value(value)}; expected a list of terms or one of the languages: ",
            ", ".join(LANGUAGE_NAMES),
        )
    return value.lower()


def parse_term_list(value: Any, argument: str) -> Terms:
    """Return the distinct terms of a collection."""
    if not is_collection(value) or hasattr(value, "columns"):
        raise InputTypeError(
            Argument(argument), f" must be a list of terms or a language; got {format_value(value)}"
        )
    return convert_to_terms(list(value), argument).encode()[0]


def parse_excluded_terms(value: Iterable[str] | None) -> Terms | None:
    """Return the terms of `exclude`, which may name a language for its stop words."""
    if isinstance(value, str):
        languages = [parse_language_name(value, "exclude")]
        # A model's terms may have the list's own spelling, or the tokenizer's.
        stop_words = list_stop_words(languages)
        value = [*stop_words, *normalize_terms(Terms(stop_words), languages).tolist()]
    return None if value is None else parse_term_list(value, "exclude")


def parse_stop_words(value: Iterable[str]) -> Terms:
    """Return the terms of a `stop_words` collection, which must not be a list of languages."""
    terms = parse_term_list(value, "stop_words")
    names = [term.lower() for term in terms.tolist()]
    if names and set(names) <= set(LANGUAGE_NAMES) and not isinstance(value, Set):
        raise InputValueError(
            Argument("stop_words"),
            f" is a list of languages ({format_preview(terms)}), and would remove only those "
            "words: pass it as ",
            format_keyword("language"),
            ". If they are the words to remove, pass them as a set",
        )
    return terms
