"""Infers the role of a column from its name."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# Each tuple is in order of precedence, and has names as `normalize_column_name` returns them.
TOPIC_NAMES = (
    "topic",
    "topic_id",
    "topicid",
    "topic_no",
    "topic_num",
    "topic_number",
    "topic_#",
    "topics",
)
TERM_NAMES = ("term", "word", "token", "feature", "terms", "words", "vocab", "var1")
PROBABILITY_NAMES = ("beta", "prob", "phi", "probability")
COUNT_NAMES = ("count", "n", "frequency", "freq")
VALUE_NAMES = (*PROBABILITY_NAMES, "weight", *COUNT_NAMES)
DOCUMENT_NAMES = (
    "doc_id",
    "document",
    "doc",
    "document_id",
    "docid",
    "doc_name",
    "file",
    "filename",
)
AGGREGATE_NAMES = ("total", "all", "sum", "totals", "grand_total", "mean", "average")
# These are the conventional names of a column with each topic's document count or token count.
SIZE_NAMES = (
    *COUNT_NAMES,
    *("counts", "size", "topic_size", "cluster_size", "class_size", "support"),
    *("docs", "documents", "n_docs", "ndocs", "num_docs", "n_documents", "num_documents"),
    *("doc_count", "document_count", "n_tokens", "num_tokens", "token_count", "n_words"),
    *("num_words", "word_count"),
)
# `melt` and `unpivot` give these names to the row and column keys of a matrix.
MELTED_NAMES = (("var1", "var2"), ("index", "variable"))

# A long table or a count table may have more columns than this only if its terms are non-numeric.
MAX_LONG_TABLE_COLUMNS = 5
_INDEX_NAME_PATTERN = re.compile(r"|unnamed: 0(\.\d+)?|__index_level_\d+__", re.IGNORECASE)
_FILE_NAME_PATTERN = re.compile(r".+\.(txt|pdf|docx?|html?|md|xml|json)", re.IGNORECASE)
_POSITIONAL_NAME_PATTERN = re.compile(
    r"(?:column_|v|x|t_|topic[ _.-]?|[a-z]*nmf|latentdirichletallocation)?(-?\d{1,18})",
    re.IGNORECASE,
)


class LongColumns(NamedTuple):
    """The names of the three required columns of a long table."""

    topic: str
    term: str
    value: str


def normalize_column_name(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace(".", "_")


def is_index_name(name: str) -> bool:
    """Return True if `name` is one that R, pandas or Arrow gives to an unnamed row index.

    `name` is not stripped, because whitespace can be a term.
    """
    return bool(_INDEX_NAME_PATTERN.fullmatch(name))


def find_column(column_names: Iterable[str], role_names: tuple[str, ...]) -> str | None:
    """Return the column name that matches the earliest of `role_names`, or None if none matches."""
    matches = [name for name in column_names if normalize_column_name(name) in role_names]
    return min(
        matches, key=lambda name: role_names.index(normalize_column_name(name)), default=None
    )


def find_long_columns(names: Iterable[str]) -> LongColumns | None:
    """Identify the columns of a long table from `names`, or return None.

    In a table of three columns, two conventional names determine the role of the third column.
    """
    names = [name for name in names if not is_index_name(name)]
    value_names = (*VALUE_NAMES, "value") if len(names) == 3 else VALUE_NAMES
    topic = find_column(names, TOPIC_NAMES)
    term = find_column(names, TERM_NAMES)
    value = find_column(names, value_names)
    unmatched_names = [name for name in names if name not in (topic, term, value)]
    if len(names) == 3 and len(unmatched_names) == 1:
        unmatched_name = unmatched_names[0]
        normalized_name = normalize_column_name(unmatched_name)
        reserved_names = (*TOPIC_NAMES, *TERM_NAMES, *value_names, *DOCUMENT_NAMES)
        if normalized_name not in reserved_names and "rank" not in normalized_name:
            topic = topic or unmatched_name
            term = term or unmatched_name
            value = value or unmatched_name
    return LongColumns(topic, term, value) if topic and term and value else None


def parse_positional_name(name: str) -> int | None:
    """Return the number in a positional `name` such as "0", "V1" or "Topic 2", or else None."""
    match = _POSITIONAL_NAME_PATTERN.fullmatch(name)
    return int(match[1]) if match else None


def are_positional_names(names: Iterable[str]) -> bool:
    return all(_POSITIONAL_NAME_PATTERN.fullmatch(name) for name in names)


def are_file_names(names: Iterable[str]) -> bool:
    return all(map(_FILE_NAME_PATTERN.fullmatch, names))


def find_term_column(names: Sequence[str]) -> str | None:
    """Return the column that `names` identify as the term column, even if its values are digits.

    In other tables, a numeric column named "term" or "word" has the values of that term.
    """
    is_narrow = len(names) <= MAX_LONG_TABLE_COLUMNS and find_column(names, VALUE_NAMES) is not None
    if is_narrow:
        return find_column(names, TERM_NAMES)
    remaining_names = (name for name in names if not is_index_name(name))
    first_name = next(remaining_names, "")
    if normalize_column_name(first_name) in TERM_NAMES and are_positional_names(remaining_names):
        return first_name
    return None
