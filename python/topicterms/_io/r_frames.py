"""Reads the tables of documents in an R file: data frames, stm's `meta` and a dfm's docvars."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from topicterms._core import CorruptFileError
from topicterms._io.column_matching import ColumnSelector, has_columns
from topicterms._io.r import RObject, open_r_file
from topicterms._utils.introspection import format_preview

# quanteda's internal docvars, which its `docvars()` does not list.
_INTERNAL_DOCVARS = ("docname_", "docid_", "segid_")


class RFrame(NamedTuple):
    """An R data frame, whose columns are decoded on request.

    Attributes:
        corpus: The dfm or the result of `prepDocuments` that contains `frame`, if any.
    """

    frame: RObject
    corpus: RObject | None = None

    def list_names(self) -> list[str]:
        names = [name for name in self.frame.names if isinstance(name, str)]
        return [name for name in names if self.corpus is None or name not in _INTERNAL_DOCVARS]

    def count_rows(self) -> int:
        row_names = self._list_row_names()
        # R stores automatic row names as NA followed by the row count, which may be negated.
        if len(row_names) == 2 and row_names[0] is None and isinstance(row_names[1], int):
            return abs(row_names[1])
        return len(row_names)

    def read_row_labels(self) -> pl.Series | None:
        """Return the documents' names, or integer row numbers, or None if there are neither."""
        names = self._list_row_names()
        if self.corpus is not None:
            documents = self.corpus.get("documents")
            names = documents.names if documents else self.corpus.get_dimnames("Dimnames")[0] or []
        if not names or names[0] is None or len(names) != self.count_rows():
            return None
        return pl.Series(names, strict=False)

    def read_column(self, name: str) -> pl.Series | None:
        """Return the column `name`, or None if its R type is unsupported."""
        value = self.frame.get(name)
        column = None if value is None else _convert_column(value, name)
        if column is not None and len(column) != self.count_rows():
            raise CorruptFileError(
                f"column {name!r} has {len(column):,} values for {self.count_rows():,} rows"
            )
        return column

    def require_column(self, name: str) -> pl.Series:
        if (column := self.read_column(name)) is None:
            raise ValueError(
                f"column {name!r} has an unsupported R type; convert it with as.character() or "
                "as.numeric(), and save it again"
            )
        return column

    def _list_row_names(self) -> list[object]:
        row_names = self.frame.get_attribute("row.names")
        return [] if row_names is None else row_names.tolist()


def _convert_column(value: RObject, name: str) -> pl.Series | None:
    classes = set(value.classes)
    if value.kind == "list" and classes <= {"AsIs", "list"}:
        return _convert_string_lists(value, name)
    if "POSIXct" in classes and value.is_numeric:
        microseconds = pl.Series(name, np.round(value.read_numbers() * 1e6))
        return microseconds.cast(pl.Int64, strict=False).cast(pl.Datetime("us", "UTC"))
    column = value.read_column(name)
    if column is not None and "ordered" in classes and (levels := value.get_attribute("levels")):
        categories = [level for level in dict.fromkeys(levels.tolist()) if isinstance(level, str)]
        return column.cast(pl.Enum(categories))
    return column


def _convert_string_lists(value: RObject, name: str) -> pl.Series | None:
    """Convert a list of character vectors to texts if each has one string, or else to lists."""
    items = value.list_items()
    if any(item.kind != "strings" for item in items):
        return None
    column = pl.Series(name, [item.tolist() for item in items], pl.List(pl.String), strict=False)
    return column.list.first() if (column.list.len() == 1).all() else column


def _is_data_frame(value: RObject) -> bool:
    return value.kind == "list" and "data.frame" in value.classes


def select_r_frame(
    path: Path,
    root: RObject,
    is_workspace: bool,
    column_names: Sequence[str],
    row_count: int | None = None,
) -> RFrame:
    """Return the file's only table of documents, or the only one that matches the arguments."""
    objects = dict(zip(root.names, root.list_items(), strict=False)) if is_workspace else {"": root}
    frames = {name: RFrame(value) for name, value in objects.items() if _is_data_frame(value)}
    for name, corpus in root.find_lists_with_names("meta", "docvars"):
        frame = corpus.get("docvars" if "dfm" in corpus.classes else "meta")
        is_corpus = "dfm" in corpus.classes or "documents" in corpus.names
        if is_corpus and frame and _is_data_frame(frame) and not (is_workspace and name == ""):
            frames[name] = RFrame(frame, corpus)
    if not frames:
        raise ValueError(
            f"{path} contains no table of documents; save a data frame, a dfm with docvars, or the "
            "result of prepDocuments() with its meta, with saveRDS()"
        )
    names = [name for name in frames if has_columns(frames[name].list_names(), column_names)]
    names = names or list(frames)
    names = [name for name in names if frames[name].count_rows() == row_count] or names
    if len(names) > 1:
        raise ValueError(
            f"{path} contains several tables of documents ({format_preview(names)}); expected "
            "one. Save it separately with saveRDS()"
        )
    return frames[names[0]]


def iter_r_batches(
    path: Path, column_names: Sequence[str], select_columns: ColumnSelector
) -> Iterator[pl.DataFrame]:
    """Yield the selected columns of the table of documents at `path`, as one batch."""
    with open_r_file(path) as (root, is_workspace):
        frame = select_r_frame(path, root, is_workspace, column_names)
        columns = {name: frame.require_column(name) for name in select_columns(frame.list_names())}
    yield pl.DataFrame(columns)
