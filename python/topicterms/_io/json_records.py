"""Reads JSON Lines and JSON arrays that have one object per document."""

import codecs
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import polars as pl

from topicterms._core import CorruptFileError, JsonRecordParser
from topicterms._io.column_matching import ColumnSelector
from topicterms._io.files import check_memory_limit, open_decompressed
from topicterms._utils.errors import InputError

_BLOCK_BYTES = 8 << 20
# Parsing allocates this many bytes per input byte if a block contains lists of short tokens.
_ALLOCATION_FACTOR = 12
# The dtypes for each JSON type are tried in order. Values that fit none of them remain strings.
_NUMERIC_DTYPES = {"integer": (pl.Int64, pl.UInt64, pl.Int128), "float": (pl.Float64,)}


def iter_json_batches(
    path: Path, column_names: Sequence[str], select_columns: ColumnSelector
) -> Iterator[pl.DataFrame]:
    """Yield the selected fields. A field is null where it is absent or `NaN`."""
    selected_names = _select_fields(path, select_columns)
    string_names = set()
    for parsed_columns in _iter_parsed_blocks(path, JsonRecordParser(selected_names)):
        columns = {}
        for name, (strings, type_name) in zip(selected_names, parsed_columns, strict=True):
            if type_name == "string":
                string_names.add(name)
            columns[name] = strings if name in string_names else _convert_type(strings, type_name)
        if (frame := pl.DataFrame(columns)).height:
            yield frame


def _select_fields(path: Path, select_columns: ColumnSelector) -> list[str]:
    """Read until the fields seen satisfy `select_columns`, since writers may omit null fields."""
    parser = JsonRecordParser([])
    with closing(_iter_parsed_blocks(path, parser)) as blocks:
        for _ in blocks:
            with suppress(InputError):
                return select_columns(sorted(parser.field_names))
    if not parser.field_names:
        raise ValueError(f"{path} has no records; expected a JSON object for each document")
    return select_columns(sorted(parser.field_names))


def _iter_parsed_blocks(
    path: Path, parser: JsonRecordParser
) -> Generator[list[tuple[pl.Series, str]]]:
    """Yield each block's columns as strings, each with the name of its JSON type."""
    with open_decompressed(path) as file:
        remainder = file.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        is_last = False
        while not is_last:
            # The block doubles until it contains a record that is longer than `_BLOCK_BYTES`.
            read_size = max(_BLOCK_BYTES, len(remainder))
            if len(remainder) > _BLOCK_BYTES:
                check_memory_limit(path, _ALLOCATION_FACTOR * read_size)
            block = remainder + file.read(read_size)
            is_last = len(block) == len(remainder)
            try:
                columns, parsed_size = parser.parse_block(block, is_last)
            except CorruptFileError as error:
                raise ValueError(
                    f"{path} cannot be read as JSON records ({error}); save it in UTF-8 with an "
                    'object for each document, as pandas\' to_json(orient="records") does'
                ) from None
            remainder = block[parsed_size:]
            if parsed_size:
                yield [(pl.Series(array), type_name) for array, type_name in columns]


def _convert_type(strings: pl.Series, type_name: str) -> pl.Series:
    if strings.dtype == pl.List:
        # Numeric lists are cast so that token ids are not interpreted as tokens.
        is_numeric = type_name in _NUMERIC_DTYPES
        return strings.cast(pl.List(pl.Float64)) if is_numeric else strings
    if type_name == "null":
        return pl.Series(dtype=pl.Null).extend_constant(None, len(strings))
    if type_name == "boolean":
        return strings == "true"
    for dtype in _NUMERIC_DTYPES[type_name]:
        numbers = strings.cast(dtype, strict=False)
        if numbers.null_count() == strings.null_count():
            return numbers
    return strings
