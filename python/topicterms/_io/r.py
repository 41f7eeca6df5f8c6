"""Reads R's `.rds` files and saved workspaces. An object is decoded only when it is requested."""

import bz2
import gzip
import lzma
import math
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import CorruptFileError, RFile
from topicterms._data.vocabulary import convert_to_terms
from topicterms._io.files import make_memory_error, resolve_input_path, wrap_parse_errors
from topicterms._io.table import Table, convert_polars_frame
from topicterms._utils.fork_safety import check_fork_safety
from topicterms._utils.introspection import format_preview
from topicterms._utils.type_aliases import PathLike

_OPENERS_BY_MAGIC: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}
_PARSE_ERRORS = (CorruptFileError, EOFError, OSError, zlib.error, lzma.LZMAError)
_NA_INTEGER64 = -(2**63)
_DTYPES_BY_KIND = {"logicals": pl.Boolean, "integers": pl.Int64, "reals": pl.Float64}
# These R classes do not change the interpretation of numeric values.
_IGNORED_CLASSES = {"AsIs", "table", "labelled", "haven_labelled", "vctrs_vctr"}
_IGNORED_CLASSES |= {"numeric", "double", "integer"}
_SAVE_ADVICE = "save it again, with the default settings of saveRDS() or save()"


class _Source:
    """The decompressed stream of an R file, from which `RFile` rereads the vectors it skipped."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._version: tuple[int, int] | None = None

    @contextmanager
    def open(self) -> Iterator[Any]:
        """Open the stream, and convert the block's parse errors to ones that name the file."""
        path = self._path
        with path.open("rb") as raw_file:
            status = os.fstat(raw_file.fileno())
            version = status.st_size, status.st_mtime_ns
            if self._version not in (None, version):
                raise ValueError(f"{path} was modified while it was being read; read it again")
            self._version = version
            opener = _OPENERS_BY_MAGIC.get(raw_file.peek(2)[:2])
            with (
                opener(raw_file) if opener else raw_file as self._file,
                wrap_parse_errors(path, "an R file", _PARSE_ERRORS, _SAVE_ADVICE),
            ):
                try:
                    yield self._file
                except MemoryError:
                    raise make_memory_error(path) from None

    def read(self, size: int) -> bytes:
        return bytes(self._file.read(size))

    def seek(self, offset: int) -> None:
        self._file.seek(offset)


class RObject:
    """An R vector, list or S4 object. `get` accesses list items and S4 slots by name."""

    def __init__(self, source: _Source, file: RFile, object_id: int) -> None:
        self._source = source
        self._file = file
        self._id = object_id
        self.kind = file.kind(object_id)

    def _get_object(self, object_id: int) -> "RObject":
        return RObject(self._source, self._file, object_id)

    def defer_read[T](self, read: Callable[["RObject"], T]) -> Callable[[], T]:
        """Return a function that calls `read(self)` after the block of `open_r_file` has ended.

        It reopens the file, but does not parse it again.
        """

        def reopen_and_read() -> T:
            with self._source.open():
                return read(self)

        return reopen_and_read

    def get_attribute(self, name: str) -> "RObject | None":
        object_id = self._file.attribute(self._id, name)
        return None if object_id is None else self._get_object(object_id)

    @cached_property
    def names(self) -> list[Any]:
        return self._file.names(self._id)

    @cached_property
    def shape(self) -> tuple[int, ...]:
        """The dimensions of a matrix or array, or an empty tuple for any other object."""
        dimensions = self.get_attribute("dim")
        if dimensions is None:
            return ()
        return tuple(map(int, np.nan_to_num(dimensions.read_numbers(), posinf=0, neginf=0)))

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("logicals", "integers", "reals")

    @property
    def is_matrix(self) -> bool:
        return self.is_numeric and len(self.shape) == 2

    @property
    def classes(self) -> list[Any]:
        classes = self.get_attribute("class")
        return [] if classes is None else self._file.strings(classes._id)

    def list_items(self, limit: int | None = None) -> list["RObject"]:
        return [self._get_object(object_id) for object_id in self._file.items(self._id)[:limit]]

    def read_item_numbers(self) -> tuple[NDArray[np.float64], NDArray[Any]]:
        """Return the concatenated values of a list's items, and the length of each item."""
        numbers, end_offsets = self._file.read_numbers(self._file.items(self._id))
        return numbers, np.diff(np.array(end_offsets, np.intp), prepend=0)

    def get(self, *keys: str) -> "RObject | None":
        """Look up nested `keys`, like R's `x$a$b`.

        Return None if a key is missing or the result contains no data, such as NULL.
        """
        current = self
        for key in keys:
            entries = list(zip(current.names, self._file.items(current._id), strict=False))
            # The entries are reversed so that the first of any duplicate names takes precedence.
            ids_by_name = dict(reversed(entries))
            if key not in ids_by_name:
                return None
            current = self._get_object(ids_by_name[key])
        return None if current.kind == "other" else current

    def read_numbers(self) -> NDArray[np.float64]:
        numbers = self._file.read_numbers([self._id])[0]
        if "integer64" not in self.classes:
            return numbers
        integers = numbers.view(np.int64)
        return np.where(integers == _NA_INTEGER64, np.nan, integers)

    def get_vector_names(self) -> list[Any] | None:
        """Return a vector's element names. A one-dimensional `table()` has them in `dimnames`."""
        names = self.get_attribute("dimnames" if len(self.shape) == 1 else "names")
        if names is not None and len(self.shape) == 1:
            names = next(iter(names.list_items()), None)
        return None if names is None or names.kind == "other" else names.tolist()

    def read_array(self) -> NDArray[np.float64]:
        numbers = self.read_numbers()
        shape = self.shape
        if shape and (
            min(shape) < 0 or np.prod(shape, dtype=np.float64) != len(numbers) or len(shape) > 2
        ):
            raise CorruptFileError(
                f"dimensions {shape} do not describe a matrix of {len(numbers):,} values"
            )
        return numbers.reshape(shape or -1, order="F")

    def tolist(self) -> list[Any]:
        """Return the values as strings, factor labels or numbers, with None for NA."""
        levels = self.get_attribute("levels")
        if levels is None or "factor" not in self.classes:
            return self._read_values()
        return list(map(dict(enumerate(levels._read_values(), 1)).get, self._read_values()))

    def _read_values(self) -> list[Any]:
        if self.kind == "strings":
            return self._file.strings(self._id)
        numbers = self.read_numbers().tolist()
        if self.kind == "numbers as strings":
            return [None if math.isnan(number) else f"{number:.15g}" for number in numbers]
        return [
            None if math.isnan(number) else int(number) if number.is_integer() else number
            for number in numbers
        ]

    def read_column(self, name: str) -> pl.Series | None:
        """Return this data frame column as a Series, or None if its R type is unsupported."""
        classes = set(self.classes) - _IGNORED_CLASSES
        if len(self.shape) > 1 or self.kind in ("list", "other"):
            return None
        if not self.is_numeric or "factor" in classes:
            strings = [value if isinstance(value, str) else None for value in self.tolist()]
            return pl.Series(name, strings, pl.String)
        if "integer64" in classes:
            integers = self._file.read_numbers([self._id])[0].view(np.int64)
            return pl.Series(name, integers).scatter(
                np.flatnonzero(integers == _NA_INTEGER64), None
            )
        numbers = pl.Series(name, self.read_numbers(), nan_to_null=True)
        if "Date" in classes:
            return numbers.floor().cast(pl.Int32, strict=False).cast(pl.Date)
        if classes:
            return None
        return numbers.cast(_DTYPES_BY_KIND[self.kind])

    def get_dimnames(
        self, attribute: str = "dimnames"
    ) -> tuple[list[Any] | None, list[Any] | None]:
        """Return the row names and the column names of a matrix. Either may be None."""
        dimnames = self.get_attribute(attribute)
        axes = dimnames.list_items() if dimnames else []
        names = [None if axis.kind == "other" else axis.tolist() for axis in axes]
        return (names[0], names[1]) if len(names) == 2 else (None, None)

    def find_lists_with_names(self, *names: str) -> Iterator[tuple[str, "RObject"]]:
        """Yield each list in the file that has one of `names`, with its path, such as `fits$k5`."""
        for object_id, path in self._file.find_lists_with_names(names):
            yield path, self._get_object(object_id)


@contextmanager
def open_r_file(path: PathLike) -> Iterator[tuple[RObject, bool]]:
    """Open the R file at `path`, and yield its root object and whether it is a workspace.

    Outside the block, the object can be read only through `RObject.defer_read`.
    """
    source = _Source(resolve_input_path(path))
    with source.open() as file:
        is_workspace = file.peek(2)[:2] == b"RD"
        parsed_file = RFile(source)
        yield RObject(source, parsed_file, parsed_file.root), is_workspace


def is_r_table(value: RObject) -> bool:
    return value.is_matrix or (value.kind == "list" and "data.frame" in value.classes)


def convert_r_table(value: RObject) -> Table:
    check_fork_safety()
    return _convert_matrix(value) if value.is_matrix else _convert_data_frame(value)


def _convert_matrix(value: RObject) -> Table:
    row_names, column_names = value.get_dimnames()
    matrix = value.read_array()
    if not matrix.size:
        raise ValueError(
            f"the matrix is empty, with shape {matrix.shape}; expected a row for each topic"
        )
    row_labels = _build_row_labels(row_names or list(range(1, len(matrix) + 1)))
    column_names = column_names or [str(index + 1) for index in range(matrix.shape[1])]
    dimnames_lengths = (len(row_labels), len(column_names))
    if dimnames_lengths != matrix.shape:
        raise ValueError(
            f"dimnames lengths {dimnames_lengths} do not match shape {matrix.shape}; save the "
            "matrix again"
        )
    return Table([row_labels], convert_to_terms(column_names), matrix)


def _convert_data_frame(value: RObject) -> Table:
    items = dict(zip(value.names, value.list_items(), strict=False))
    columns = {}
    unsupported_columns = {}
    for name, item in items.items():
        if isinstance(name, str) and (column := item.read_column(name)) is not None:
            columns[name] = column
        else:
            default_type = "matrix" if item.shape else item.kind
            unsupported_columns[str(name)] = next(iter(item.classes), default_type)
    column_lengths = set(map(len, columns.values()))
    if len(column_lengths) != 1 or len(items) < len(value.names):
        raise ValueError(
            "the data frame must have columns of equal length with unique names; got lengths "
            f"[{format_preview(sorted(column_lengths))}] and names "
            f"[{format_preview(value.names)}]. Correct it in R and save it again"
        )
    row_names_attribute = value.get_attribute("row.names")
    row_names = row_names_attribute.tolist() if row_names_attribute else []
    # R stores automatic row names as NA followed by the row count.
    if len(row_names) not in column_lengths or row_names[:1] == [None]:
        row_labels = pl.Series("", np.arange(1, column_lengths.pop() + 1))
    else:
        row_labels = _build_row_labels(row_names)
    table = convert_polars_frame(pl.DataFrame(columns), [row_labels])
    return table._replace(unsupported_columns=unsupported_columns)


def _build_row_labels(names: list[object]) -> pl.Series:
    return pl.Series(
        "", [str(name) if isinstance(name, str | int) else None for name in names], pl.String
    )
