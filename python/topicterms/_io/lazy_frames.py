"""Runs a polars LazyFrame in batches."""

from collections.abc import Iterator, Sequence

import polars as pl

_BATCH_ROW_COUNT = 20_000


def select_by_name(query: pl.LazyFrame, names: Sequence[str]) -> pl.LazyFrame:
    """Select `names` by index, because polars interprets a name such as "^x$" as a pattern."""
    available_names = query.collect_schema().names()
    return query.select(pl.nth([available_names.index(name) for name in names]))


def iter_query_batches(query: pl.LazyFrame) -> Iterator[pl.DataFrame]:
    """Yield all rows of `query`, or raise an error.

    `collect_batches` propagates errors, but if the query panics it ends as if there were no more
    rows. A sentinel row is therefore appended, whose absence shows that rows are missing.
    """
    # `sentinel_name` is unique because it is longer than every column name.
    sentinel_name = "_" + "".join(query.collect_schema().names())
    query = pl.concat([query, pl.LazyFrame({sentinel_name: [True]})], how="diagonal")
    is_complete = False
    for frame in query.collect_batches(chunk_size=_BATCH_ROW_COUNT, engine="streaming"):
        is_complete = frame.drop_in_place(sentinel_name).any()
        yield frame.head(-1) if is_complete else frame
    if not is_complete:
        raise RuntimeError(
            "the LazyFrame's query stopped before its last row, because polars panicked or was "
            "interrupted; call its collect() to see the cause"
        )
