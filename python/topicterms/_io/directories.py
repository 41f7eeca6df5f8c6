"""Lists the Parquet files of a directory or a glob."""

import glob
import os
from pathlib import Path

from topicterms._io.files import get_format_suffix
from topicterms._io.formats import PARQUET, R, detect_format
from topicterms._utils.type_aliases import PathLike

_UNSUPPORTED_DATA_SUFFIXES = (".avro", ".orc", ".ods", ".xls")
_DOCUMENTATION_PREFIXES = ("readme", "license", "licence", "checksum", "md5sum", "sha256sum")


def list_parquet_files(path: PathLike) -> list[str] | None:
    """Return the Parquet files of a directory or a glob, or None if `path` names one file."""
    files = _list_files(path)
    if files is None:
        return None
    parquet_files = []
    other_data_files = []
    for file in files:
        format = detect_format(file)
        if format is PARQUET:
            parquet_files.append(str(file))
        elif (
            (format and format.iter_batches and format is not R)  # An R file is often a fit.
            or get_format_suffix(file) in _UNSUPPORTED_DATA_SUFFIXES
        ) and not _is_auxiliary(file):
            other_data_files.append(file)
    if not parquet_files:
        raise ValueError(
            f"{path} has no Parquet files; check the path or, for files in another format, pass a "
            "list of their paths"
        )
    if other_data_files:
        raise ValueError(
            f"{path} has a data file that is not Parquet, {other_data_files[0]}; move it, "
            "exclude it with a glob that ends in **/*.parquet, or pass a list of all paths to read"
        )
    return parquet_files


def _list_files(path: PathLike) -> list[Path] | None:
    pattern = os.path.expanduser(path)
    if os.path.isdir(os.path.join(pattern, "_delta_log")):
        raise ValueError(
            f"{path} is a Delta table, not a Parquet directory; pass polars.scan_delta(path)"
        )
    if os.path.isdir(pattern):
        pattern = os.path.join(glob.escape(pattern), "**", "*")
    elif os.path.exists(pattern) or glob.escape(pattern) == pattern:
        return None
    # Spark writes incomplete files to a directory whose name starts with "_".
    explicit_names = set(Path(pattern.replace("[[]", "[")).parts)
    return [
        file
        for file in map(Path, sorted(glob.glob(pattern, recursive=True)))
        if not any(name.startswith("_") for name in set(file.parts) - explicit_names)
        and file.is_file()
    ]


def _is_auxiliary(file: Path) -> bool:
    """Return True if `file` is documentation, a checksum or an empty marker file."""
    return file.name.lower().startswith(_DOCUMENTATION_PREFIXES) or not file.stat().st_size
