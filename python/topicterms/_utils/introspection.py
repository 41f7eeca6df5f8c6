"""Type checks and value formatting that do not import the library that a value comes from."""

import functools
import importlib
import reprlib
from collections.abc import Iterable
from itertools import islice
from types import ModuleType
from typing import Any


def is_library_instance(value: object, library: str, *class_names: str) -> bool:
    """Return True if the class of `value`, or a base class, is defined in the package `library`.

    If `class_names` is not empty, that class must also have one of those names.
    """
    value_type: type = type(value)
    return _is_library_subclass(value_type, library, class_names)


@functools.lru_cache(maxsize=1024)
def _is_library_subclass(value_type: type, library: str, class_names: tuple[str, ...]) -> bool:
    return any(
        str(base_class.__module__).partition(".")[0] == library
        and (not class_names or base_class.__name__ in class_names)
        for base_class in value_type.__mro__
    )


def is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr") and is_library_instance(value, "scipy")


def is_collection(value: object) -> bool:
    """Return True if `value` is iterable and is not a string, bytes or a 0-dimensional array."""
    is_iterable = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return is_iterable and getattr(value, "ndim", 1) != 0


def convert_to_list(value: Any) -> list[Any]:
    """Return the items of `value` if it is a collection, and otherwise `[value]`."""
    return list(value) if is_collection(value) else [value]


def format_value(value: object) -> str:
    """Format `value` for an error message: a short repr for a scalar, and otherwise its type."""
    if value is None or isinstance(value, str | bytes | int | float):
        return reprlib.repr(value)
    return f"a value of type {type(value).__name__}"


def is_nan(value: object) -> bool:
    return isinstance(value, float) and value != value


def is_missing(value: object) -> bool:
    """Return True if `value` is one of pandas' missing values: None, NaN, `NA` or `NaT`."""
    return (
        value is None or is_nan(value) or is_library_instance(value, "pandas", "NAType", "NaTType")
    )


def format_preview(values: Iterable[object], limit: int = 5) -> str:
    """Join the reprs of the first `limit` items of `values`, with "..." if there are more."""
    reprs = [_truncate_repr(repr(value)) for value in islice(values, limit + 1)]
    return ", ".join(reprs[:limit]) + (", ..." if len(reprs) > limit else "")


def _truncate_repr(text: str) -> str:
    return text if len(text) <= 40 else f"{text[:28]}…{text[-8:]}"


def import_extra(module_name: str, extra: str, feature: str) -> ModuleType:
    """Import an optional dependency, or raise `ImportError` that names the `extra` to install."""
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise ImportError(
            f'{feature} requires the "{extra}" extra. Run: pip install "topicterms[{extra}]"'
        ) from error
