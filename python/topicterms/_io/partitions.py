"""Reads Parquet files as one table, with a column for each `key=value` directory level."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import polars as pl

from topicterms._io.arrow import BATCH_BYTES
from topicterms._io.column_matching import ColumnSelector, has_columns
from topicterms._io.parquet import iter_parquet_batches

_NULL_VALUES = ("__HIVE_DEFAULT_PARTITION__", "")
_DATE_PATTERN = r"^\d{4}-\d\d-\d\d$"
_DATETIME_PATTERN = r"^\d{4}-\d\d-\d\d[ T]\d\d:\d\d"


class PartitionedBatch(NamedTuple):
    """`untyped_names` names the String columns of `frame` that come from directory names."""

    frame: pl.DataFrame
    untyped_names: frozenset[str]


def iter_partitioned_batches(
    files: Sequence[Path],
    column_names: Sequence[str],
    make_selector: Callable[[Path], ColumnSelector],
) -> Iterator[PartitionedBatch]:
    """Yield the selected columns of `files`. A stored column overrides a partition key."""
    partitions = [_parse_partition(file) for file in files]
    values_by_key = defaultdict(list)
    for partition in partitions:
        for key, value in partition.items():
            values_by_key[key].append(value)
    scalars = {key: _convert_values(values) for key, values in values_by_key.items()}
    yield from _merge_small_batches(
        batch
        for file, partition in zip(files, partitions, strict=True)
        for batch in _iter_file_batches(
            file,
            {key: scalars[key][value] for key, value in partition.items()},
            column_names,
            make_selector(file),
        )
    )


def _parse_partition(file: Path) -> dict[str, str | None]:
    """Return the partition keys and values of `file`. A repeated key takes its innermost value."""
    pairs = (name.partition("=") for name in file.parent.parts)
    return {
        unquote(key): None if value in _NULL_VALUES else unquote(value)
        for key, separator, value in pairs
        if key and separator
    }


def _convert_values(values: list[str | None]) -> dict[str | None, pl.Series]:
    """Map each value of one key to a Series of length 1, in a type that keeps them distinct."""
    strings = pl.Series(values, dtype=pl.String).unique()
    parsed_values = _parse_values(strings)
    if parsed_values.null_count() != strings.null_count() or not parsed_values.is_unique().all():
        parsed_values = strings
    return {value: parsed_values.slice(index, 1) for index, value in enumerate(strings)}


def _parse_values(strings: pl.Series) -> pl.Series:
    """Parse dates, Booleans and floats. The caller parses integers, as it does for a text file."""
    non_null = strings.drop_nulls()
    if non_null.is_empty():
        return strings
    if non_null.str.contains(_DATE_PATTERN).all():
        return strings.str.to_date("%Y-%m-%d", strict=False)
    if non_null.str.contains(_DATETIME_PATTERN).all():
        with suppress(pl.exceptions.PolarsError):  # polars cannot infer the format.
            return strings.str.to_datetime(strict=False)
    if non_null.str.to_lowercase().is_in(["true", "false"]).all():
        return strings.str.to_lowercase() == "true"
    # "1.10" is a version, since no writer formats a float with a trailing zero.
    formatted_values = non_null.cast(pl.Float64, strict=False).cast(pl.String)
    is_canonical = formatted_values.eq_missing(non_null) | formatted_values.eq_missing(
        non_null + ".0"
    )
    if is_canonical.all() and non_null.str.contains(".", literal=True).any():
        return strings.cast(pl.Float64)
    return strings


def _iter_file_batches(
    file: Path,
    partition: dict[str, pl.Series],
    column_names: Sequence[str],
    select_columns: ColumnSelector,
) -> Iterator[PartitionedBatch]:
    selected_names: list[str] = []

    def select_stored_columns(stored_names: list[str]) -> list[str]:
        keys = [key for key in partition if not has_columns(stored_names, [key])]
        if has_columns([*stored_names, *keys], column_names):
            # Unrequested keys are not candidates for the text column.
            keys = [key for key in keys if has_columns(column_names, [key])]
        selected_names.extend(select_columns([*stored_names, *keys]))
        # Without a stored column, the frames would have no row count.
        return [name for name in selected_names if name in stored_names] or stored_names[:1]

    for frame in iter_parquet_batches(file, column_names, select_stored_columns):
        columns = {}
        untyped_names = set()
        for name in selected_names:
            if name in frame:
                columns[name] = _erase_dtype_if_null(frame[name])
            else:
                columns[name] = partition[name].new_from_index(0, frame.height)
                if columns[name].dtype == pl.String:
                    untyped_names.add(name)
        yield PartitionedBatch(pl.DataFrame(columns), frozenset(untyped_names))


def _erase_dtype_if_null(column: pl.Series) -> pl.Series:
    """Return `column` with the Null dtype if all of its values are null.

    Writers assign such a column an arbitrary dtype, which may differ from that in other files.
    """
    if column.null_count() < len(column):
        return column
    return pl.Series(dtype=pl.Null).extend_constant(None, len(column))


def _merge_small_batches(batches: Iterable[PartitionedBatch]) -> Iterator[PartitionedBatch]:
    """Concatenate consecutive batches of one schema, to amortize the per-batch overhead."""
    for (_, untyped_names), group in groupby(
        batches, lambda batch: (batch.frame.dtypes + batch.frame.columns, batch.untyped_names)
    ):
        frames = []
        byte_count = 0.0
        for frame, _ in group:
            frames.append(frame)
            byte_count += frame.estimated_size()
            if byte_count >= BATCH_BYTES / 4:
                yield PartitionedBatch(pl.concat(frames), untyped_names)
                frames = []
                byte_count = 0
        if frames:
            yield PartitionedBatch(pl.concat(frames), untyped_names)
