"""Validates the scalar arguments of the public functions."""

from collections.abc import Sequence
from numbers import Integral, Real

import numpy as np

from topicterms._data.matrix import MAX_TERMS
from topicterms._utils.errors import Argument, InputTypeError, InputValueError
from topicterms._utils.introspection import convert_to_list, format_value


def parse_names(value: object, argument: str) -> list[str]:
    """Return one name or several as a list, in order and without duplicates."""
    names = [value] if isinstance(value, set | frozenset) else convert_to_list(value)
    for name in names:
        if not isinstance(name, str):
            raise InputTypeError(
                Argument(argument), f" must be a name or a list of names; got {format_value(name)}"
            )
    if not names:
        raise InputValueError(Argument(argument), " is empty: pass at least one name")
    return list(dict.fromkeys(map(str, names)))


def parse_choices(value: object, argument: str, choices: Sequence[str]) -> list[str]:
    names = parse_names(value, argument)
    for name in names:
        if name not in choices:
            raise InputValueError(
                Argument(argument), f" {name!r} is unknown: choose from {', '.join(choices)}"
            )
    return names


def check_positive_int(value: object, argument: str) -> int | None:
    """Return `value`, capped at `MAX_TERMS` so that it fits the core's integer types."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputTypeError(
            Argument(argument), f" must be an integer or None; got {format_value(value)}"
        )
    if value < 1:
        raise InputValueError(Argument(argument), f" must be at least 1; got {value}")
    return min(int(value), MAX_TERMS)


def parse_term_limit(value: object, argument: str) -> int:
    """Return the maximum number of terms, where None means all of them."""
    return check_positive_int(value, argument) or MAX_TERMS


def check_range(value: object, argument: str, maximum: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        advice = ". Pass corpus counts by keyword" if hasattr(value, "__len__") else ""
        raise InputTypeError(
            Argument(argument), f" must be a single number; got {format_value(value)}{advice}"
        )
    if not 0 <= value <= maximum:  # type: ignore[operator]
        raise InputValueError(
            Argument(argument), f" must be between 0 and {maximum:g}; got {format_value(value)}"
        )
    return float(value)


def check_bool(value: object, argument: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputTypeError(
            Argument(argument), f" must be True or False; got {format_value(value)}"
        )
    return bool(value)


def check_optional_string(value: object, argument: str) -> str | None:
    if not isinstance(value, str | None):
        raise InputTypeError(
            Argument(argument), f" must be a string or None; got {format_value(value)}"
        )
    return value
