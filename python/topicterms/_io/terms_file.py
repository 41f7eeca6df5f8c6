"""Reads vocabulary and stop word files, which have one term per line."""

import re
from collections.abc import Set
from pathlib import Path

from topicterms._io.files import TextFile, resolve_input_path, wrap_parse_errors
from topicterms._utils.type_aliases import PathLike

_BYTES_PER_TERM = 100
# Snowball comments start with "|", and Lucene comment lines start with "#".
_COMMENT_PATTERN = re.compile(r"(^|\s)\|.*|^#(\s|#|$).*")
_LIST_SYNTAX_PATTERN = re.compile(r"""[,;|\t"]|^\[|^'.+'$""")
_SEPARATOR_PATTERN = re.compile(r".[,;].")
_QUOTED_PATTERN = re.compile(r'"(.*)"')
_TERM_WITH_NUMBER_PATTERN = re.compile(r'"?[0-9]+"?[,;: ].*[^0-9.,].*|.*[^0-9.,].*[,;: ][0-9]+')
_FORMAT_ADVICE = "save only the terms, one per line"


def _read_lines(path: Path) -> list[str]:
    file = TextFile(path)
    file.check_memory_limit(_BYTES_PER_TERM)
    advice = "save it in UTF-8, with one term per line"
    with (
        file.open_text() as stream,
        wrap_parse_errors(path, "a list of terms", UnicodeError, advice),
    ):
        return re.split(r"\r\n|\r|\n", stream.read().rstrip("\r\n"))


def read_terms(path: PathLike) -> list[str]:
    """Read a vocabulary file. Reject one whose lines have other fields, such as ids or counts."""
    path = resolve_input_path(path)
    lines = _read_lines(path)

    def make_line_error(line: str, reason: str) -> ValueError:
        return ValueError(
            f"{path}, line {lines.index(line) + 1:,} is {line!r}, {reason}; {_FORMAT_ADVICE}"
        )

    for line in lines:
        if "\t" in line:
            raise make_line_error(line, "which has a tab between a term and its id or count")
    delimited_lines = list(filter(_SEPARATOR_PATTERN.search, lines))
    if 2 * len(delimited_lines) > len(lines):
        raise make_line_error(
            delimited_lines[0], "and most lines have a row number or other fields besides the term"
        )
    numbered_lines = list(filter(_TERM_WITH_NUMBER_PATTERN.fullmatch, lines))
    if 2 * len(numbered_lines) > len(lines):
        raise make_line_error(numbered_lines[0], "and most lines have a row number, id or count")
    quoted_lines = list(filter(_QUOTED_PATTERN.fullmatch, lines))
    if len(quoted_lines) == len(lines):
        return [re.sub(r'["\\]"', '"', line[1:-1]) for line in lines]
    if quoted_lines:
        raise make_line_error(
            quoted_lines[0], "whose quotation marks are ambiguous because other lines are unquoted"
        )
    return lines


def read_stop_words(path: PathLike, terms: Set[str]) -> list[str]:
    """Read a stop word file for a model whose vocabulary is `terms`.

    A stop word that is not in `terms` has no effect, so a line that may contain several terms is
    rejected, and not silently ignored.
    """
    path = resolve_input_path(path, allow_empty=True)
    stop_words = []
    for line_number, line in enumerate(_read_lines(path), 1):
        if line and line in terms:
            stop_words.append(line)
            continue
        word = _COMMENT_PATTERN.sub("", line.strip()).strip()
        if (
            word not in terms
            and word.count('"') == 2
            and (match := _QUOTED_PATTERN.fullmatch(word))
        ):
            word = match[1]
        has_list_syntax = _LIST_SYNTAX_PATTERN.search(word) and re.search(r"[^\W\d]", word)
        if word not in terms and (has_list_syntax or not terms.isdisjoint(word.split())):
            raise ValueError(
                f"{path}, line {line_number:,} is {line!r}, which is not a term of the model but "
                f"may be a list of terms; {_FORMAT_ADVICE}"
            )
        if word:
            stop_words.append(word)
    return stop_words
