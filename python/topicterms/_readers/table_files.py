"""Reader for tables in delimited text, Excel, Parquet and Arrow IPC files."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from topicterms._data.model_data import AnyModelData, GroupedModelData
from topicterms._data.options import ReadOptions
from topicterms._io.formats import detect_format, read_table
from topicterms._io.table import convert_ids
from topicterms._readers.tables.shape import read_table_model


def read_model(path: Path, options: ReadOptions) -> AnyModelData:
    key_columns = [*options.columns[:2], *(options.by or ())] if options.columns else []
    model = read_table_model(read_table(path, key_columns), options)
    file_format = detect_format(path)
    is_untyped = file_format is not None and not file_format.has_types
    if isinstance(model, GroupedModelData) and is_untyped:
        # Group keys such as years were read as strings, and are expected as integers.
        groups = pl.DataFrame([convert_ids(column) for column in model.groups])
        return replace(model, groups=groups)
    return model
