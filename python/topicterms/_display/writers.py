"""Writes a result to a file, in the format that the file's suffix selects."""

import io
import os
import shutil
import stat
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from topicterms._data.results import (
    EXAMPLE_SEPARATOR,
    find_list_columns,
    is_long_result,
    read_topics,
)
from topicterms._display.latex import format_latex
from topicterms._display.table import build_table
from topicterms._display.terms_figure import plot_terms
from topicterms._display.text import format_markdown
from topicterms._display.topics_figure import plot_topics
from topicterms._display.word import format_docx
from topicterms._utils.errors import InputValueError, format_keyword, truncate_errors, warn
from topicterms._utils.introspection import format_value, import_extra
from topicterms._utils.type_aliases import PathLike

FIGURE_SUFFIXES = (".html", ".svg", ".png", ".pdf")
_CSV_CHUNK_ROWS = 100_000
_EXCEL_MAX_ROWS = 1_048_576
_EXCEL_MAX_CELL_LENGTH = 32_767
# Excel stores 15 significant digits, so a larger integer, such as an id, is written as text.
_EXCEL_NUMBER_LIMITS = {int: 1e15, float: 1e308}
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def iter_csv_chunks(table: pl.DataFrame, separator: str = ",") -> Iterator[str]:
    """Yield the header and then the rows as CSV text, a bounded number of rows at a time."""
    yield table.clear().write_csv(separator=separator, quote_style="non_numeric")
    for rows in table.iter_slices(_CSV_CHUNK_ROWS):
        yield rows.write_csv(separator=separator, quote_style="non_numeric", include_header=False)


def _join_lists(table: pl.DataFrame) -> pl.DataFrame:
    """Join each list of terms with commas, and each other list with line breaks."""
    term_columns = find_list_columns(table)
    columns = {}
    for column in table:
        name = column.name
        if column.dtype == pl.List:
            # polars would interpret a column name such as "^x$" as a regular expression.
            lists = column.alias("lists").cast(pl.List(pl.String))
            separator = ", " if name in term_columns else EXAMPLE_SEPARATOR
            column = lists.list.eval(pl.element().fill_null("")).list.join(separator)
        columns[name] = column
    return pl.DataFrame(columns)


def _write_delimited(terms: pl.DataFrame, path: Path, separator: str) -> None:
    """Write `terms` as CSV or TSV, with an apostrophe before each value that starts a formula.

    Terms come from untrusted text, and spreadsheet programs evaluate formulas in these files.
    """
    columns = {}
    escaped_count = 0
    for column in _join_lists(terms):
        name = column.name
        if name.startswith(_FORMULA_PREFIXES):
            name = f"'{name}"
            escaped_count += 1
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            text = column.cast(pl.String).alias("text")
            is_formula = text.str.head(1).is_in(_FORMULA_PREFIXES).fill_null(False)
            column = ("'" + text).zip_with(is_formula, text)
            escaped_count += int(is_formula.sum())
        columns[name] = column
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(iter_csv_chunks(pl.DataFrame(columns), separator))
    if escaped_count:
        warn(
            f"{escaped_count:,} values were prefixed with an apostrophe, because a spreadsheet "
            "would evaluate them as formulas. For the exact text write .parquet, .json or .xlsx"
        )


def _write_excel(terms: pl.DataFrame, path: Path) -> None:
    xlsxwriter = import_extra("xlsxwriter", "excel", "Writing .xlsx")
    terms = _join_lists(terms)
    is_long = is_long_result(terms)
    term_columns = ["term"] if is_long else find_list_columns(terms)
    if terms.height >= _EXCEL_MAX_ROWS or any(
        (terms[name].cast(pl.String).str.len_chars() > _EXCEL_MAX_CELL_LENGTH).any()
        for name in term_columns
    ):
        raise InputValueError(
            f"the result ({terms.height:,} rows) exceeds Excel's limit of {_EXCEL_MAX_ROWS:,} rows "
            f"or {_EXCEL_MAX_CELL_LENGTH:,} characters per cell; request fewer terms with ",
            format_keyword("n_terms"),
            ", or write .csv or .parquet",
        )
    # The workbook is built in memory, because after a write error XlsxWriter leaves the file open
    # and reports a second error later.
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        _write_worksheet(workbook.add_worksheet("terms"), [terms.columns, *terms.iter_rows()])
        if is_long:
            _write_worksheet(workbook.add_worksheet("topics"), read_topics(terms).build_rows())
    path.write_bytes(buffer.getvalue())


def _write_worksheet(sheet: Any, rows: Iterable[Sequence[object]]) -> None:
    sheet.freeze_panes(1, 0)
    # XlsxWriter's generic `write`, which polars uses, converts some strings to formulas or links.
    for row_index, values in enumerate(rows):
        for column_index, value in enumerate(values):
            if isinstance(value, bool):
                sheet.write_boolean(row_index, column_index, value)
            elif isinstance(value, int | float) and abs(value) < _EXCEL_NUMBER_LIMITS[type(value)]:
                sheet.write_number(row_index, column_index, value)
            elif value is not None:
                _write_text(sheet, row_index, column_index, str(value))


def _write_text(sheet: Any, row_index: int, column_index: int, text: str) -> None:
    # A joined list of terms can be truncated, because the "terms" worksheet contains every term.
    if len(text) > _EXCEL_MAX_CELL_LENGTH:
        text = text[: _EXCEL_MAX_CELL_LENGTH - 1] + "…"
    # XlsxWriter would write a string that starts with "<r>" as unescaped rich-text XML.
    if text.startswith("<r>"):
        sheet.write_rich_string(row_index, column_index, "<", "r", text[2:])
    else:
        sheet.write_string(row_index, column_index, text)


def _write_plot(terms: pl.DataFrame, path: Path) -> None:
    """Render `terms` in a subprocess, because vl-convert aborts if it cannot reserve memory."""
    import_extra("vl_convert", "plot", f"Writing {path.suffix}")
    command = [sys.executable, "-P", str(Path(__file__).with_name("render.py")), path.suffix]
    chart = plot_terms(terms) if is_long_result(terms) else plot_topics(terms)
    process = subprocess.run(command, input=chart.to_json().encode(), capture_output=True)
    if process.returncode:
        stderr = process.stderr.decode(errors="replace").strip()
        if process.returncode < 0:
            raise OSError(
                f"the renderer was killed by signal {-process.returncode}: it reserves a large "
                "address space, so remove any limit set by ulimit -v"
            )
        cause = stderr.splitlines()[-1] if stderr else f"exit status {process.returncode}"
        raise OSError(f"the renderer failed: {cause}")
    path.write_bytes(process.stdout)


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": lambda terms, path: _write_delimited(terms, path, ","),
    ".tsv": lambda terms, path: _write_delimited(terms, path, "\t"),
    ".parquet": lambda terms, path: terms.write_parquet(path),
    ".json": lambda terms, path: terms.write_json(path),
    ".xlsx": _write_excel,
    ".md": lambda terms, path: path.write_text(format_markdown(read_topics(terms)), "utf-8"),
    ".tex": lambda terms, path: path.write_text(format_latex(build_table(terms)), "utf-8"),
    ".docx": lambda terms, path: path.write_bytes(format_docx(build_table(terms))),
    **dict.fromkeys(FIGURE_SUFFIXES, _write_plot),
}


def validate_output_path(output: Path, inputs: Iterable[Path]) -> str | None:
    """Return an error message if `output` cannot be written safely, or None if it can."""
    if output.suffix.lower() not in WRITERS:
        return f"the suffix must be one of {', '.join(WRITERS)}"
    try:
        status = output.stat()
    except (FileNotFoundError, NotADirectoryError):
        directory = os.path.dirname(os.path.realpath(output))
        if os.path.isdir(directory):
            return None
        return "the parent directory does not exist; create it or choose another path"
    except OSError as error:
        return f"{error.strerror}; choose another path"
    if not stat.S_ISREG(status.st_mode):
        return "it is not a regular file; choose another path"
    for path in inputs:
        # An inaccessible input is reported later, by its reader.
        with suppress(OSError):
            if os.path.samestat(status, path.stat()):
                return "it would overwrite an input; choose another path"
    # `os.replace` needs only write permission on the directory, and `os.access` always succeeds for
    # root, so the file's mode bits are checked too.
    if not status.st_mode & 0o222 or not os.access(output, os.W_OK):
        return "it is read-only; choose another path, or make it writable"
    return None


@truncate_errors
def write_terms(result: pl.DataFrame, path: PathLike) -> None:
    """Write a result, such as one of `label_topics`, in the format of the suffix of `path`.

    An existing file is replaced atomically, so it is unchanged after an error.

    Args:
        result: A table of terms, optionally joined with columns such as `name` and `share`.
        path: `.tex`, `.docx` and `.md` get a row for each topic. `.csv`, `.tsv`, `.xlsx`, `.json`
            and `.parquet` get the rows of `result`. `.svg`, `.png`, `.pdf` and `.html` get
            `plot_terms` if `result` has a row for each term, and otherwise `plot_topics`.
    """
    if not isinstance(result, pl.DataFrame):
        raise TypeError(
            f"result must be a polars DataFrame; got {format_value(result)}. Pass a result of "
            "label_topics() or topic_terms()"
        )
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must be a str or os.PathLike; got {format_value(path)}")
    output = Path(os.path.expanduser(path))
    if error_message := validate_output_path(output, ()):
        raise ValueError(f"path {str(output)!r} cannot be written: {error_message}")
    _write_atomically(result, output)


def _write_atomically(table: pl.DataFrame, output: Path) -> None:
    """Write `table` to a temporary file, and then replace `output` with that file."""
    suffix = output.suffix.lower()
    path = Path(os.path.realpath(output))
    # A regular file in the output directory inherits its default permissions, also on Windows.
    temporary_path = path.with_name(f".topicterms-{uuid.uuid4().hex}{suffix}")
    try:
        temporary_path.touch(0o600 if path.exists() else 0o666, exist_ok=False)
        try:
            WRITERS[suffix](table, temporary_path)
            if path.exists():
                shutil.copymode(path, temporary_path)
            os.replace(temporary_path, path)
        finally:
            temporary_path.unlink(missing_ok=True)
    except (OSError, pl.exceptions.PolarsError) as error:  # polars wraps some I/O errors.
        cause = getattr(error, "strerror", None) or error
        raise OSError(f"{output} could not be written, and is unchanged: {cause}") from None
