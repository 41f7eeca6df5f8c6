"""Converts label counts to and from the table that `count_classes` returns.

The table is a stored format, which docs/stored-counts.md specifies. A row with a null `term` has
the size of a class and the settings. Every other row has the counts of one form of a term.
"""

import json
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._classes.encoder import NO_CLASS, ClassEncoder
from topicterms._classes.labels.counting import ClassIndex, LabelCounts, finish_counts
from topicterms._classes.labels.frames import build_keyed_frame, select_key_rows
from topicterms._core import TOKENIZER_VERSION, LabelCounter, Terms
from topicterms._data.languages import parse_languages
from topicterms._data.vocabulary import convert_to_series
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import format_preview, format_value

_FORMAT_VERSION = 1
COUNT_SCHEMA = pl.Schema(
    {
        "term": pl.String(),
        "starts_sentence": pl.Boolean(),
        "documents": pl.Int64(),
        "occurrences": pl.Int64(),
        "settings": pl.String(),
    }
)
_ROWS_PER_BATCH = 1_000_000
_ARGUMENT = Argument("counts")
_ADVICE = "Pass complete tables from count_classes(), concatenated"


class _Settings(NamedTuple):
    """The fields of the JSON object in the column `settings`."""

    format: int
    tokenizer: int
    languages: list[str]
    by: list[str]
    classes: str


def build_count_table(counts: LabelCounts) -> pl.DataFrame:
    """Return the size row of each class, followed by the rows of all terms."""
    *by, classes = (key.name for key in counts.keys)
    settings = _Settings(_FORMAT_VERSION, TOKENIZER_VERSION, counts.languages, by, classes)
    size_rows = pl.DataFrame({"documents": counts.document_counts}).with_columns(
        settings=pl.lit(json.dumps(settings._asdict()))
    )
    class_rows, terms, starts_sentence, documents, occurrences = counts.counter.to_rows()
    term_rows = pl.DataFrame(
        {
            "term": convert_to_series(terms),
            "starts_sentence": starts_sentence,
            "documents": documents.view(np.int64),
            "occurrences": occurrences.view(np.int64),
        }
    )
    rows = pl.concat([COUNT_SCHEMA.to_frame(), size_rows, term_rows], how="diagonal")
    key_rows = np.concatenate([np.arange(size_rows.height, dtype=np.uint32), class_rows])
    return build_keyed_frame(select_key_rows(counts.keys, key_rows), rows.get_columns())


def sum_count_table(table: pl.DataFrame, threads: int | None) -> LabelCounts:
    """Sum the rows of `table`, which is a concatenation of results of `build_count_table`."""
    check_fork_safety()
    rows = _cast_count_columns(table)
    encoder = ClassEncoder()
    if rows.is_empty():
        keys = [column for column in table if column.name not in COUNT_SCHEMA]
        if not keys:
            raise InputValueError(_ARGUMENT, f" has no column of classes. {_ADVICE}")
        encoder.encode(keys)
        classes = ClassIndex(encoder, encoder.make_empty_keys([]))
        return finish_counts(classes, LabelCounter([], threads), [])
    is_size_row = rows["term"].is_null()
    settings = _parse_settings(rows["settings"].filter(is_size_row))
    key_names = [*settings.by, settings.classes]
    _check_columns(table, key_names)
    key_ids = encoder.encode([table.get_column(name) for name in key_names])
    if (key_ids == NO_CLASS).any():
        raise InputValueError(_ARGUMENT, f" has a null in {settings.classes!r}. {_ADVICE}")
    sorted_keys = encoder.sort_keys()
    size_mask = is_size_row.to_numpy()
    document_counts = np.zeros_like(sorted_keys.document_counts)
    class_sizes = _convert_counts(rows["documents"].filter(is_size_row)).view(np.int64)
    np.add.at(document_counts, sorted_keys.find_rows(key_ids[size_mask]), class_sizes)
    if not document_counts.all():
        class_id = sorted_keys.columns[-1][int(document_counts.argmin())]
        raise InputValueError(
            _ARGUMENT, f" lacks the row with the size of class {format_value(class_id)}. {_ADVICE}"
        )
    term_rows, term_key_ids = rows.filter(~is_size_row), key_ids[~size_mask]
    _check_document_counts(term_rows, document_counts[sorted_keys.find_rows(term_key_ids)])
    counter = LabelCounter(settings.languages, threads)
    _add_term_rows(counter, term_rows, term_key_ids)
    classes = ClassIndex(encoder, sorted_keys._replace(document_counts=document_counts))
    return finish_counts(classes, counter, settings.languages)


def _check_document_counts(term_rows: pl.DataFrame, class_sizes: NDArray[np.int64]) -> None:
    """Reject a row with more documents than its class has, which is its entry of `class_sizes`."""
    is_invalid = term_rows["documents"] > pl.Series(class_sizes)
    if is_invalid.any():
        index = is_invalid.arg_true()[0]
        row = term_rows.row(index, named=True)
        raise InputValueError(
            _ARGUMENT,
            f" has the term {format_value(row['term'])} in {row['documents']:,} documents of a "
            f"class of {class_sizes[index]:,}. {_ADVICE}",
        )


def _add_term_rows(counter: LabelCounter, rows: pl.DataFrame, key_ids: NDArray[np.uint32]) -> None:
    if rows["starts_sentence"].has_nulls():
        raise InputValueError(_ARGUMENT, f" has a null in 'starts_sentence'. {_ADVICE}")
    for start in range(0, rows.height, _ROWS_PER_BATCH):
        batch = rows.slice(start, _ROWS_PER_BATCH)
        counter.add_rows(
            key_ids[start : start + _ROWS_PER_BATCH],
            Terms.from_arrow(batch["term"]),
            batch["starts_sentence"].to_numpy(),
            _convert_counts(batch["documents"]),
            _convert_counts(batch["occurrences"]),
        )


def _check_columns(table: pl.DataFrame, names: list[str]) -> None:
    if missing_names := [name for name in names if name not in table.columns]:
        raise InputValueError(
            _ARGUMENT, f" has no column {format_preview(missing_names)}. {_ADVICE}"
        )


def _cast_count_columns(table: pl.DataFrame) -> pl.DataFrame:
    _check_columns(table, COUNT_SCHEMA.names())
    columns = []
    for name, dtype in COUNT_SCHEMA.items():
        column = table.get_column(name)
        # A cast would truncate fractions, such as those of weighted counts.
        if column.dtype.is_float() and (column != column.floor()).any():
            raise _make_dtype_error(column, dtype)
        try:
            columns.append(column.cast(dtype))
        except pl.exceptions.PolarsError:
            raise _make_dtype_error(column, dtype) from None
    return pl.DataFrame(columns)


def _make_dtype_error(column: pl.Series, expected: pl.DataType) -> InputValueError:
    return InputValueError(
        _ARGUMENT, f" has dtype {column.dtype} in {column.name!r}; expected {expected}. {_ADVICE}"
    )


def _convert_counts(column: pl.Series) -> NDArray[np.uint64]:
    if column.has_nulls() or (column < 0).any():
        raise InputValueError(
            _ARGUMENT, f" has a null or a negative number in {column.name!r}. {_ADVICE}"
        )
    return column.to_numpy().astype(np.uint64)


def _parse_settings(column: pl.Series) -> _Settings:
    """Return the settings that all rows of `column` share, if this version can sum their counts."""
    if column.is_empty():
        raise InputValueError(
            _ARGUMENT, f" lacks the rows with a null term, which have the classes' sizes. {_ADVICE}"
        )
    first, *others = map(_parse_settings_text, column.unique(maintain_order=True))
    for other in others:
        for name, first_value, other_value in zip(_Settings._fields, first, other, strict=True):
            if first_value != other_value:
                raise InputValueError(
                    _ARGUMENT,
                    f" mixes tables whose {name} setting is {first_value!r} and {other_value!r}; "
                    "count all documents again with the same arguments",
                )
    return first


def _convert_settings(fields: dict[str, Any]) -> _Settings:
    """Raise a `TypeError` unless `fields` has the names and types of the current format."""
    settings = _Settings(**fields)
    names = [*settings.languages, *settings.by, settings.classes]
    if not all(isinstance(name, str) for name in names):
        raise TypeError(f"expected strings; got {names}")
    return settings


def _parse_settings_text(text: Any) -> _Settings:
    try:
        fields = json.loads(text)
        format_version = fields["format"]
        settings = _convert_settings(fields) if format_version == _FORMAT_VERSION else None
    except (TypeError, ValueError, KeyError):
        raise InputValueError(
            _ARGUMENT, f" has {format_value(text)} in 'settings'. {_ADVICE}"
        ) from None
    if settings is None:
        raise InputValueError(
            _ARGUMENT,
            f" has format version {format_version!r}; expected {_FORMAT_VERSION}. Upgrade "
            "topicterms",
        )
    if settings.tokenizer != TOKENIZER_VERSION:
        raise InputValueError(
            _ARGUMENT,
            f" was counted with tokenizer version {settings.tokenizer!r}, and this release has "
            f"version {TOKENIZER_VERSION}; count those documents again",
        )
    if not settings.languages:
        return settings
    return settings._replace(languages=parse_languages(settings.languages, "language"))
