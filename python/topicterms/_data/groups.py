"""Partitions the rows of a long table into groups by their key columns.

The rows of a group are almost always contiguous. The keys are therefore run-length encoded, and
only the first row of each run is hashed. If no two runs have the same key, the runs are the groups.
Otherwise a stable sort by group index gives the permutation that makes each group contiguous.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._utils.errors import Argument, InputTypeError


class Groups(NamedTuple):
    """The groups of a table, in order of first appearance.

    Attributes:
        keys: One row per group.
        order: The row permutation that makes each group contiguous, or None if none is required.
        offsets: The start of each group in the permuted rows, followed by the row count.
    """

    keys: pl.DataFrame
    order: NDArray[np.uint32] | None
    offsets: list[int]


def find_groups(columns: list[pl.Series]) -> Groups:
    # The columns are renamed because polars interprets a name such as "^x$" as a regex.
    frame = pl.DataFrame({str(index): column for index, column in enumerate(columns)})
    row_count = frame.height
    is_run_start = np.zeros(row_count, dtype=bool)
    is_run_start[0] = True
    for column, key_column in zip(columns, frame, strict=True):
        if column.dtype == pl.Object:
            raise InputTypeError(
                Argument("by"),
                f" column {column.name!r} has dtype Object, which cannot be a group key; "
                "convert it to strings",
            )
        is_run_start[1:] |= key_column[1:].ne_missing(key_column[:-1]).to_numpy()
    run_starts = np.flatnonzero(is_run_start)
    run_keys = frame[run_starts]
    # For each run, this is the index of the first run that has the same key.
    first_run_indices = (
        run_keys.with_row_index()
        .select(pl.col("index").min().over(run_keys.columns))
        .to_series()
        .to_numpy()
    )
    is_first_run = first_run_indices == np.arange(len(run_starts))
    keys = frame[run_starts[is_first_run]]
    keys.columns = [column.name for column in columns]
    if is_first_run.all():
        return Groups(keys, None, [*run_starts.tolist(), row_count])
    group_codes = (np.cumsum(is_first_run) - 1).astype(np.min_scalar_type(keys.height))
    run_lengths = np.diff(run_starts, append=row_count)
    group_indices = np.repeat(group_codes[first_run_indices], run_lengths)
    order = np.argsort(group_indices, kind="stable").astype(np.uint32)
    return Groups(keys, order, [0, *np.bincount(group_indices).cumsum().tolist()])
