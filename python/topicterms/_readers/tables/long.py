"""Reader for long tables, which have a row for each pair of topic and term."""

import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.builders import assign_classes, group_models
from topicterms._data.groups import find_groups
from topicterms._data.matrix import (
    are_integers,
    compute_row_statistics,
    convert_to_matrix,
    make_read_only,
    sum_columns,
)
from topicterms._data.model_data import AnyModelData, ModelData, add_group_context
from topicterms._data.options import COMPLETE_ARGUMENT, ReadOptions
from topicterms._data.vocabulary import convert_to_series, sort_by_code_point
from topicterms._io.column_matching import match_columns
from topicterms._io.column_names import (
    COUNT_NAMES,
    PROBABILITY_NAMES,
    LongColumns,
    is_index_name,
    normalize_column_name,
)
from topicterms._io.table import Table, convert_ids
from topicterms._readers.tables.pivot import DuplicatePairError, LongRows, PivotedMatrix, pivot_rows
from topicterms._readers.tables.validation import reject_equal_term_counts, validate_table_values
from topicterms._utils.errors import Argument, InputValueError, format_setting
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import format_preview


def read_model(table: Table, columns: LongColumns, options: ReadOptions) -> AnyModelData:
    """Pivot `table` into a model, with groups if `options.by` is set or if pairs are duplicated."""
    check_fork_safety()
    by = options.by
    extra_columns = [
        name for name in table.list_names() if name not in columns and not is_index_name(name)
    ]
    for name in by or ():
        if len(match_columns(extra_columns, name)) != 1:
            raise InputValueError(
                Argument("by"),
                f" names {name!r}, but the columns to group by are: "
                f"{format_preview(extra_columns) or 'none'}",
            )
    by_columns = [table.resolve_name(name, Argument("by")) for name in by or ()]
    rows = _read_rows(table, columns)
    try:
        return _pivot_table(table, rows, columns, options)
    except DuplicatePairError:
        has_counts = _has_count_values(columns, rows)
        key_columns = _find_key_columns(table, rows, by_columns, extra_columns, has_counts)
    if by is not None:
        raise InputValueError(
            f"the table has duplicate (topic, term) pairs when grouped by {format_preview(by)}: "
            "pass ",
            format_setting("by", by + key_columns),
        )
    # Ranking this grouped model without `by` raises an error that names the argument.
    return _pivot_table(table, rows, columns, replace(options, by=key_columns))


def _read_rows(table: Table, columns: LongColumns) -> LongRows:
    """Validate the three `columns` of `table`, and encode the topics as integers."""
    for name in columns:
        if table.list_names().count(name) > 1:
            raise ValueError(f"the table has two columns named {name!r}: rename one")
        column = table.get_column(name)
        if column.null_count():
            location = table.format_location(column.is_null().arg_true()[0])
            raise ValueError(
                f"column {name!r} is missing a value in {location}: fill it in or drop the row. "
                'If the word "NA" or "null" was read as missing, pass the path of the file instead'
            )
        if column.dtype.is_nested() or column.dtype == pl.Object:
            raise TypeError(
                f"column {name!r} has dtype {column.dtype}; expected scalars. Call "
                f"explode({name!r}) to get a row for each topic and term"
            )
    topics = table.get_column(columns.topic)
    values = table.get_numeric_values(columns.value)
    terms = table.get_column(columns.term).cast(pl.String).alias("term")
    has_fractions = topics.dtype.is_float() and not are_integers(topics.to_numpy())
    if has_fractions or topics.dtype.is_temporal() or topics.dtype == pl.Boolean:
        ranks = topics.to_physical().rank("dense").cast(pl.Int64) - 1
        return LongRows(ranks.to_numpy(), terms, values, topics.unique().sort())
    topics = convert_ids(topics)
    if topics.dtype == pl.Int64:
        return LongRows(topics.to_numpy(), terms, values)
    distinct_names, name_codes = Terms.encode_arrow(topics)
    sorted_names, sorted_indices = sort_by_code_point(distinct_names)
    topic_codes = sorted_indices.astype(np.int64)[name_codes]
    return LongRows(topic_codes, terms, values, convert_to_series(sorted_names))


def list_distinct_names(column: pl.Series) -> list[str]:
    """Return the distinct non-null values of `column` as strings, or none if it is not scalar."""
    check_fork_safety()
    if column.dtype.is_nested() or column.dtype == pl.Object:
        return []
    return convert_ids(column.unique().drop_nulls()).cast(pl.String).to_list()


def _has_count_values(columns: LongColumns, rows: LongRows) -> bool:
    has_weight_name = normalize_column_name(columns.value) in (*PROBABILITY_NAMES, "weight")
    return not has_weight_name and are_integers(rows.values)


def _pivot_table(
    table: Table, rows: LongRows, columns: LongColumns, options: ReadOptions
) -> AnyModelData:
    """Pivot and validate `rows` for each group of `options.by`, or as one model if it is None."""
    group_keys = None
    offsets = [0, table.height]
    if options.by is not None:
        group_columns = [_get_group_column(table, name) for name in options.by]
        group_keys, row_order, offsets = find_groups(group_columns)
        if row_order is not None:
            rows = rows.take(row_order)
    # All groups are pivoted before any is validated, because duplicate pairs may be the cause of
    # any other error.
    matrices = list(pivot_rows(rows, offsets))
    models: list[ModelData] = []
    for group_index, (start, end) in enumerate(pairwise(offsets)):
        try:
            model = _build_validated_model(
                matrices[group_index],
                rows.topic_codes[start:end],
                rows.topic_names,
                columns,
                options,
            )
        except ValueError as error:
            key_columns = [] if group_keys is None else group_keys.get_columns()
            raise add_group_context(key_columns, group_index, error) from None
        models.append(model)
    return models[0] if group_keys is None else group_models(group_keys, models)


def _get_group_column(table: Table, name: str) -> pl.Series:
    """Return the column under the caller's spelling `name`, which `by` is later compared with."""
    return table.get_column(table.resolve_name(name, Argument("by"))).alias(name)


def _build_validated_model(
    matrix: PivotedMatrix,
    topic_codes: NDArray[np.int64],
    topic_names: pl.Series | None,
    columns: LongColumns,
    options: ReadOptions,
) -> ModelData:
    """Build one group's model. `topic_codes` has the topic of each of the group's table rows."""
    beta = convert_to_matrix(matrix.beta)
    value_name = normalize_column_name(columns.value)
    statistics = compute_row_statistics(beta)
    topic_count, term_count = beta.shape
    has_counts = (
        value_name in COUNT_NAMES and statistics.is_integer and float(statistics.minima.min()) > 0
    )
    counts = make_read_only(sum_columns(beta), np.float64) if has_counts else None
    model = ModelData(
        beta,
        matrix.terms,
        tuple(matrix.topic_ids),
        counts,
        are_terms_sorted=matrix.are_terms_sorted,
        is_count_matrix=has_counts,
    )
    if topic_names is not None:
        model = assign_classes(model, topic_names[matrix.topic_ids])
    if not options.complete:
        row_count = len(topic_codes)
        has_missing_pairs = row_count < topic_count * term_count
        may_have_equal_lengths = has_missing_pairs and row_count % topic_count == 0
        if may_have_equal_lengths:
            _reject_spelling_variants(model.terms, row_count // topic_count)
        validate_table_values(model, statistics, has_missing_pairs, value_name in PROBABILITY_NAMES)
        if may_have_equal_lengths:
            # A top-n export pads a small topic with zeros, which the matrix cannot distinguish from
            # missing pairs, so the table's rows are counted too.
            reject_equal_term_counts(np.unique_counts(topic_codes).counts, term_count)
    return model


def _reject_spelling_variants(terms: Terms, rows_per_topic: int) -> None:
    """Reject a table that would be complete if the spelling variants in `terms` were merged.

    Such a table has a typing error. The reader itself never merges terms.
    """
    spellings: dict[str, list[str]] = {}
    for term in terms.tolist():
        normalized_term = unicodedata.normalize("NFKC", term).casefold().strip(" .")
        spellings.setdefault(normalized_term, []).append(term)
    if len(spellings) == rows_per_topic:
        variants = next(variants for variants in spellings.values() if len(variants) > 1)
        raise InputValueError(
            f"the topics spell a term differently ({format_preview(variants)}): use one spelling "
            "or, if these are different terms, use ",
            COMPLETE_ARGUMENT,
        )


def _find_key_columns(
    table: Table, rows: LongRows, by_columns: list[str], extra_columns: list[str], has_counts: bool
) -> list[str]:
    """Return the `extra_columns` that, with `by_columns`, make every (topic, term) pair unique."""

    def find_duplicate_rows(column_names: list[str]) -> pl.Series:
        keys = [pl.Series(rows.topic_codes), rows.terms, *map(table.get_column, column_names)]
        return pl.DataFrame({str(index): key for index, key in enumerate(keys)}).is_duplicated()

    usable_columns = [
        name
        for name in extra_columns
        if name not in by_columns and table.get_column(name).dtype != pl.Object
    ]
    distinct_counts = {name: table.get_column(name).n_unique() for name in usable_columns}
    # A group key repeats over many rows, unlike a row number or a second value column.
    candidates = sorted(
        (name for name in usable_columns if 1 < distinct_counts[name] <= table.height // 2),
        key=distinct_counts.__getitem__,
    )
    for key_columns in (*([name] for name in candidates), candidates):
        if not find_duplicate_rows(by_columns + key_columns).any():
            return key_columns
    row_index = find_duplicate_rows(by_columns + candidates).arg_true()[0]
    topic_code = int(rows.topic_codes[row_index])
    topic_id = topic_code if rows.topic_names is None else rows.topic_names[topic_code]
    advice = "sum their counts" if has_counts else "keep one of the rows"
    raise ValueError(
        f"topic {topic_id!r} has the term {rows.terms[row_index]!r} more than once: {advice}, or "
        "add the column that distinguishes them"
    )
