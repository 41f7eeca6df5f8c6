"""Pairs the rows of a metadata table with a model's documents, by name or else by position."""

import re

import numpy as np
import polars as pl

from topicterms._data.documents import DocumentWeights, Metadata
from topicterms._io.column_names import DOCUMENT_NAMES, normalize_column_name
from topicterms._io.table import convert_ids
from topicterms._utils.errors import Argument, InputValueError
from topicterms._utils.introspection import format_preview

_METADATA_ARGUMENT = Argument("metadata")
# The names that tm and stm (1), quanteda (text1) and topica (doc_0) give to a first document.
_FIRST_GENERATED_NAME_PATTERN = re.compile(r"(|text|doc_)([01])")


def align_metadata(metadata: Metadata, documents: DocumentWeights) -> pl.DataFrame:
    """Return the row of `metadata` for each of `documents`.

    Row names that are strings become the column `doc_id`, unless the table has one.
    """
    frame = metadata.frame
    id_columns = [
        convert_ids(column)
        for name in DOCUMENT_NAMES
        for column in frame
        if normalize_column_name(column.name) == name and _has_id_dtype(column)
    ]
    row_numbers = None
    if (labels := metadata.row_labels) is not None and _has_id_dtype(labels):
        # An unnamed integer index is a row number in some earlier table, and not a name.
        if labels.dtype.is_integer() and not labels.name:
            row_numbers = convert_ids(labels)
        else:
            id_columns.append(convert_ids(labels))
            if not labels.name and "doc_id" not in frame.columns:
                frame = pl.DataFrame({"doc_id": labels, **frame.to_dict()})

    # A column that is named like the corpus's index takes precedence over other id columns.
    id_columns = [
        convert_ids(column)
        for column in frame
        if column.name == documents.index_name and _has_id_dtype(column)
    ] or id_columns

    if (names := _convert_names(documents)) is not None:
        are_generated = documents.index_name is None and _are_generated(names)
        if (row_indices := _match_names(names, id_columns, are_generated)) is not None:
            return frame[row_indices] if frame.width else frame
    if not metadata.has_row_order:
        raise InputValueError(
            _METADATA_ARGUMENT,
            " is a LazyFrame, a directory or a glob, which has no guaranteed row order, and it "
            "cannot be joined by document name; pass a DataFrame in the order of the documents",
        )
    _check_row_count(metadata.row_count, len(documents.weights))
    for ids in id_columns:
        if ids.dtype.is_integer() and not ids.has_nulls():
            _reject_reordered_rows(ids, names, documents.row_labels)
    if row_numbers is not None and not row_numbers.has_nulls():
        _reject_reordered_rows(row_numbers, names, documents.row_labels)
        _check_row_numbers(row_numbers, names, documents.row_labels)
    return frame


def _has_id_dtype(column: pl.Series) -> bool:
    return not column.dtype.is_nested() and column.dtype not in (pl.Object, pl.Binary)


def _convert_names(documents: DocumentWeights) -> pl.Series | None:
    if documents.names is None:
        return None
    names = pl.Series(documents.names, strict=False)
    return convert_ids(names) if _has_id_dtype(names) and names.null_count() < len(names) else None


def _are_generated(names: pl.Series) -> bool:
    """Return True if `names` are consecutive row numbers, with a library's default prefix."""
    match = _FIRST_GENERATED_NAME_PATTERN.fullmatch(str(names.first()))
    if match is None:
        return False
    numbers = pl.int_range(int(match[2]), int(match[2]) + len(names), eager=True)
    return names.equals(match[1] + numbers.cast(pl.String) if match[1] else numbers)


def _match_names(
    names: pl.Series, id_columns: list[pl.Series], are_generated: bool
) -> pl.Series | None:
    """Return the metadata row of each of `names`, or None if the rows must be paired by position.

    A library may have generated its names after documents were dropped. They therefore identify
    rows only in a table that has exactly the same names, and never if they are plain numbers.
    """
    if are_generated and names.dtype.is_integer():
        return None
    mismatches = []
    for ids in id_columns:
        if are_generated and len(ids) != len(names):
            continue
        keys, column = names, ids
        if keys.dtype != column.dtype:
            keys, column = keys.cast(pl.String), column.cast(pl.String)
        if keys.equals(column):
            return pl.int_range(len(keys), eager=True)
        if (row_indices := _find_rows(keys, column)) is not None:
            return row_indices
        has_common_names = keys.is_in(column.implode()).any()
        if has_common_names or not (are_generated or _are_generated(ids)):
            mismatches.append((keys, column))
    if mismatches:
        raise _make_name_error(*mismatches[0])
    return None


def _find_rows(names: pl.Series, ids: pl.Series) -> pl.Series | None:
    """Return the index in `ids` of each of `names`, or None unless each has one row of its own."""
    if names.n_unique() < len(names):
        return None
    rows = ids.to_frame("name").with_row_index()
    row_indices = names.to_frame("name").join(rows, "name", "left", maintain_order="left")["index"]
    return row_indices if len(row_indices) == len(names) and not row_indices.has_nulls() else None


def _make_name_error(names: pl.Series, ids: pl.Series) -> InputValueError:
    location = f"column {ids.name!r}" if ids.name else "row names"
    missing_names = names.filter(~names.is_in(ids.implode()).fill_null(False))
    if len(missing_names):
        problem = (
            f"{len(missing_names):,} of the {len(names):,} document names "
            f"({format_preview(missing_names, 3)}) are not among its {len(ids):,} values "
            f"({format_preview(ids, 3)})"
        )
    elif names.is_duplicated().any():
        duplicates = names.filter(names.is_duplicated()).unique(maintain_order=True)
        problem = f"several documents have the same name ({format_preview(duplicates, 3)})"
    else:
        duplicates = ids.filter(ids.is_duplicated() & ids.is_in(names.implode()))
        duplicates = duplicates.unique(maintain_order=True)
        problem = f"several rows have the same name ({format_preview(duplicates, 3)})"
    return InputValueError(
        _METADATA_ARGUMENT,
        f" cannot be joined by its {location}: {problem}. Give it one row for each document's "
        f"name or, to pair the rows by position, drop its {location}",
    )


def _check_row_count(row_count: int, document_count: int) -> None:
    if row_count == document_count:
        return
    if row_count > document_count:
        cause = (
            f"{row_count - document_count:,} were probably dropped as empty, as stm's "
            "textProcessor() and prepDocuments() and tomotopy's add_doc() do. Pass only the rows "
            "of the remaining documents, such as the meta that prepDocuments() returned"
        )
    else:
        cause = (
            "The table was probably filtered, or describes another corpus. Pass one row for each "
            "document, in the same order"
        )
    raise InputValueError(
        _METADATA_ARGUMENT,
        f" has {row_count:,} rows, but there are {document_count:,} documents. {cause}",
    )


def _reject_reordered_rows(
    ids: pl.Series, names: pl.Series | None, corpus_index: pl.Series | None
) -> None:
    """Reject integer `ids` that are a permutation of the documents' numbers.

    The table may have been reordered before the fit, or after it, and the pairings differ.
    """
    values = ids.to_numpy()
    candidates = [np.arange(len(values)), np.arange(1, len(values) + 1)]
    document_ids = names if corpus_index is None else corpus_index
    if document_ids is not None and document_ids.dtype.is_integer():
        candidates.insert(0, document_ids.to_numpy())
    sorted_values = np.sort(values)
    for candidate in candidates:
        if np.array_equal(values, candidate):
            return
        if np.array_equal(sorted_values, np.sort(candidate)):
            location = f"column {ids.name!r}" if ids.name else "index (row names in R)"
            action = f"drop its {location}"
            if corpus_index is not None and not ids.name:
                action = "call reset_index(drop=True) on both the corpus and metadata"
            raise InputValueError(
                _METADATA_ARGUMENT,
                f" may be out of order: its {location} has {format_preview(ids)}, a permutation of "
                f"the documents' numbers ({format_preview(candidate[:6].tolist())}). Put its rows "
                f"in the order of the documents or, if they already are, {action}",
            )


def _check_row_numbers(
    row_numbers: pl.Series, names: pl.Series | None, corpus_index: pl.Series | None
) -> None:
    """Reject the `row_numbers` of a filtered table if it was sorted, or filtered differently."""
    document_ids = names if corpus_index is None else corpus_index
    if document_ids is not None and np.array_equal(row_numbers, document_ids):
        return
    if corpus_index is not None and not any(map(_is_default_index, (row_numbers, corpus_index))):
        raise InputValueError(
            _METADATA_ARGUMENT,
            f" may describe other documents: its index ({format_preview(row_numbers)}) differs "
            f"from that of the corpus ({format_preview(corpus_index)}). Select the same rows of "
            "both or, if they already correspond, call reset_index(drop=True) on both",
        )
    # Repeated numbers result from concatenating tables, and do not indicate a reordering.
    if not row_numbers.is_sorted() and row_numbers.is_unique().all():
        raise InputValueError(
            _METADATA_ARGUMENT,
            f" may be out of order: its index (row names in R) has {format_preview(row_numbers)}, "
            "which is not ascending. Put its rows in the order of the documents or, if they "
            "already are, call reset_index(drop=True), or set its row names to NULL in R",
        )


def _is_default_index(index: pl.Series) -> bool:
    """Return True if `index` counts from 0, as in pandas, or from 1, as in R."""
    return any(np.array_equal(index, np.arange(len(index)) + start) for start in (0, 1))
