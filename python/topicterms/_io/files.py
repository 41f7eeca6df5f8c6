"""Path validation, decompression, memory checks and error conversion for all file readers."""

import errno
import io
import os
import re
from collections.abc import Buffer, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TextIO

import numpy as np
import polars as pl

from topicterms._core import CorruptFileError, Decompressor, can_allocate, detect_compression
from topicterms._utils.introspection import format_value
from topicterms._utils.type_aliases import PathLike


def resolve_input_path(path: PathLike, allow_empty: bool = False) -> Path:
    """Expand `~` in `path`, and check that it names a regular file."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a str or os.PathLike; got {format_value(path)}")
    path = Path(os.path.expanduser(path))
    if os.path.isdir(path):
        raise ValueError(f"{path} is a directory; expected a file. Pass the path of a file in it")
    if not os.path.exists(path):
        raise FileNotFoundError(f"{path} does not exist; check the path")
    if not path.is_file() or not (allow_empty or path.stat().st_size):
        raise ValueError(f"{path} is empty or is not a regular file; save it again")
    return path


type _ExceptionTypes = type[BaseException] | tuple[type[BaseException], ...]
# polars panics on some corrupt files.
POLARS_ERRORS = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
_COMPRESSION_SUFFIX_PATTERN = re.compile(r"\.(gz|zst)$")
_BLOCK_BYTES = 1 << 20


def make_parse_error(
    path: Path, format_name: str, cause: str, advice: str = "save it again"
) -> ValueError:
    return ValueError(
        f"{path} cannot be read as {format_name} ({cause}). It may be truncated, corrupt or in "
        f"another format; {advice}"
    )


@contextmanager
def wrap_parse_errors(
    path: Path, format_name: str, exception_types: _ExceptionTypes, advice: str = "save it again"
) -> Iterator[None]:
    """Convert a parser's `exception_types` to a `ValueError` that names `path` and `format_name`.

    The block should contain only the parser call, so that unrelated errors are not converted.
    """
    try:
        yield
    except exception_types as error:
        # An OS error does not imply a corrupt file, except EINVAL from a seek to an invalid offset.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise make_parse_error(path, format_name, cause, advice) from error


def get_format_suffix(path: Path) -> str:
    """Return the lowercase suffix of `path`, ignoring a final `.gz` or `.zst`."""
    name = _COMPRESSION_SUFFIX_PATTERN.sub("", path.name.lower())
    # `Path.suffix` would be empty for ".RData", the default name of an R workspace.
    return "." + name.rpartition(".")[2]


def make_memory_error(path: Path) -> MemoryError:
    return MemoryError(
        f"{path} exceeds the available memory when decoded; save only the required data, or "
        "raise the memory limit"
    )


def check_memory_limit(path: Path, size: int) -> None:
    """Raise `MemoryError` if `size` bytes cannot be allocated to read `path`.

    polars aborts the process when an allocation fails, and a small file can decompress to any size.
    """
    if not can_allocate(size):
        raise make_memory_error(path)


def _detect_file_compression(path: Path) -> str | None:
    with path.open("rb") as file:
        return detect_compression(file.read(4))


def wrap_decompression_errors(path: Path) -> AbstractContextManager[None]:
    """Convert a decoder's `CorruptFileError` to a `ValueError` that names `path`."""
    return wrap_parse_errors(path, _detect_file_compression(path) or "text", CorruptFileError)


class _DecompressedStream(io.RawIOBase):
    """Adapts `Decompressor` to Python's stream interface."""

    def __init__(self, path: Path, compression: str) -> None:
        self._path = path
        self._compression = compression
        self._decompressor = Decompressor(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        with wrap_parse_errors(self._path, self._compression, CorruptFileError):
            block = self._decompressor.read(min(len(view), _BLOCK_BYTES))
        view[: len(block)] = block
        return len(block)

    def close(self) -> None:
        vars(self).pop("_decompressor", None)  # Releasing the decompressor closes the file.
        super().close()


def open_decompressed(path: Path) -> BinaryIO:
    """Open a plain, gzip or zstd file as a binary stream, for use in a `with` statement.

    Reading corrupt or truncated compressed data raises a `ValueError` that names `path`.
    """
    compression = _detect_file_compression(path)
    if compression is None:
        return path.open("rb")
    return io.BufferedReader(_DecompressedStream(path, compression))


def _decompress_file(path: Path) -> bytes:
    # `BytesIO` grows in place, and its `getvalue` makes no copy.
    contents = io.BytesIO()
    with open_decompressed(path) as stream:
        while block := stream.read(_BLOCK_BYTES):
            # A reallocation that moves the buffer needs twice its size.
            check_memory_limit(path, 2 * (contents.tell() + len(block)))
            contents.write(block)
    return contents.getvalue()


class TextFile:
    """A text file, decompressed once if it is gzip or zstd."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._contents = None
        if _detect_file_compression(path):
            try:
                self._contents = _decompress_file(path)
            except MemoryError:
                raise make_memory_error(path) from None
        self.size = path.stat().st_size if self._contents is None else len(self._contents)

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self._contents is None else io.BytesIO(self._contents)

    def open_text(self) -> TextIO:
        return io.TextIOWrapper(self.open(), "utf-8-sig", newline="")

    @cached_property
    def line_count(self) -> int:
        newline_count = 0
        last_byte = b"\n"
        with self.open() as file:
            while block := file.read(1 << 18):
                newline_count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
                last_byte = block[-1:]
        return newline_count if last_byte == b"\n" else newline_count + 1

    def check_memory_limit(self, bytes_per_line: int) -> None:
        """Raise `MemoryError` unless the file and `bytes_per_line` per line fit in memory."""
        # Lines are counted only if the worst case, one line per two bytes, does not fit.
        if not can_allocate(self.size * (1 + bytes_per_line // 2)):
            check_memory_limit(self.path, self.size + self.line_count * bytes_per_line)


def read_prefix(path: Path, size: int) -> bytes:
    """Return the first `size` bytes of the file at `path`, after decompression."""
    with open_decompressed(path) as file:
        return file.read(size)
