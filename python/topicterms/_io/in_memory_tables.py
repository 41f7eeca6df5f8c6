"""Converts a polars, pandas or Arrow object to a `Table`."""

from typing import Any

import polars as pl

from topicterms._io.arrow import convert_arrow_stream
from topicterms._io.pandas import convert_pandas_frame
from topicterms._io.table import Table, convert_polars_frame
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import is_library_instance


def is_table(value: object) -> bool:
    """Return True if `convert_to_table` accepts `value`."""
    if isinstance(value, Table | pl.DataFrame | pl.LazyFrame) or is_library_instance(
        value, "pandas", "DataFrame"
    ):
        return True
    # A Series or a ChunkedArray also implements the Arrow stream interface, but is not a table.
    return hasattr(value, "__arrow_c_stream__") and not (
        hasattr(value, "dtype") or is_library_instance(value, "pyarrow", "ChunkedArray")
    )


def convert_to_table(source: Any) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pl.DataFrame):
        return convert_polars_frame(source)
    if is_library_instance(source, "pandas", "DataFrame"):
        return convert_pandas_frame(source)
    check_fork_safety()
    return (
        convert_polars_frame(source.collect())
        if isinstance(source, pl.LazyFrame)
        else convert_arrow_stream(source)
    )
