"""Formats a table as a LaTeX `longtable`."""

import math
import re
import unicodedata

from topicterms._display.table import MAX_WORD_WIDTH, Cell, Table

# The encoding OT1, which is pdfLaTeX's default, has no straight double quote.
_PROLOGUE = r"""% Requires \usepackage{array,booktabs,longtable}
\begingroup
\small
\setlength{\tabcolsep}{4pt}
\ProvideTextCommandDefault{\textquotedbl}{\UseTextSymbol{T1}{\textquotedbl}}"""
# These control characters cannot occur in a cell.
_LIGATURE_BREAK = "\x01"
_WORD_BREAK = "\x02"
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # At the start of a row, these would be arguments of the preceding command.
        **{character: f"{{{character}}}" for character in "[*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # In LuaTeX an empty group does not prevent a ligature.
        _LIGATURE_BREAK: r"\kern0pt{}",
        _WORD_BREAK: r"\penalty5000{}",
    }
)
# Matches the first character of a pair that TeX fonts replace with a dash, a quote, ¡ or ¿.
_LIGATURE_PATTERN = re.compile(r"[-–](?=-)|['’](?=['’])|[!?‘](?=‘)|([,<>])(?=\1)")
# TeX does not hyphenate an address or an identifier, which would overlap the next column.
_LONG_WORD_PATTERN = re.compile(rf"(?<![!-~])[!-~]{{{MAX_WORD_WIDTH + 2},}}")


def _add_word_breaks(match: re.Match[str]) -> str:
    word = match[0]
    return word if word.rstrip(",.").isalpha() else _WORD_BREAK.join(word)


def _escape_latex(text: str) -> str:
    # pdfLaTeX supports precomposed letters, but no combining accents.
    text = unicodedata.normalize("NFC", text)
    text = _LONG_WORD_PATTERN.sub(_add_word_breaks, text)
    text = _LIGATURE_PATTERN.sub(lambda match: match[0] + _LIGATURE_BREAK, text)
    return text.translate(_ESCAPES)


def _format_row(cells: list[Cell]) -> str:
    return " & ".join(r"\newline ".join(map(_escape_latex, cell)) for cell in cells) + r" \\"


def _format_column(width: float, is_numeric: bool) -> str:
    alignment = r"\raggedleft" if is_numeric else r"\raggedright"
    # The width is rounded down, so that the table never exceeds the line.
    length = rf"\dimexpr{math.floor(width * 1000) / 1000}\linewidth-2\tabcolsep\relax"
    # TeX hyphenates the first word of a paragraph only after glue.
    return rf"  >{{{alignment}\arraybackslash\hspace{{0pt}}}}p{{{length}}}"


def format_latex(table: Table) -> str:
    """Return a fragment for `\\input`, whose header is repeated on each page."""
    lines = [
        _PROLOGUE,
        r"\begin{longtable}{",
        *map(_format_column, table.widths, table.is_numeric),
        "}",
        r"\toprule",
        _format_row(table.header),
        r"\midrule",
        r"\endhead",
        r"\bottomrule",
        r"\endfoot",
        "\n\\addlinespace[3pt]\n".join(map(_format_row, table.rows)),
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "".join(f"{line}\n" for line in lines if line)
