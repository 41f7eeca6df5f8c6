"""Matches the column names that the user passed to the columns of a table."""

from collections.abc import Callable, Sequence

from topicterms._io.column_names import normalize_column_name

DEFAULT_TEXT_COLUMN = "text"
# A selector takes a table's column names and returns the names to read, with the text column last.
# It raises an `InputError` if a column is missing.
type ColumnSelector = Callable[[list[str]], list[str]]


def match_columns(available_names: Sequence[str], name: str) -> list[str]:
    """Return the exact matches of `name` or, if it has none, the matches after normalization."""
    exact_matches = [candidate for candidate in available_names if candidate == name]
    return exact_matches or [
        candidate
        for candidate in available_names
        if normalize_column_name(candidate) == normalize_column_name(name)
    ]


def has_columns(available_names: Sequence[str], names: Sequence[str]) -> bool:
    return all(match_columns(available_names, name) for name in names)
