"""The sizes of figures, and the measurement and wrapping of their text. Lengths are in pixels."""

from numbers import Real

from topicterms._core import measure_display_width
from topicterms._utils.introspection import format_value

PIXELS_PER_INCH = 96
COLUMN_INCHES = 3.3
PAGE_INCHES = 6.5
FONT_SIZE = 10  # 7.5 pt
LINE_HEIGHT = 12
PADDING = 2
FONT = "Arial, Helvetica, Liberation Sans, sans-serif"

_MIN_INCHES, _MAX_INCHES = 2, 100
# The advance widths of the fonts in `FONT`, in ems and rounded up. Other ASCII characters have
# `_DEFAULT_EMS`.
_EMS_BY_CHARACTER = {
    character: ems
    for characters, ems in (
        ("'ijl", 0.23),
        (" !,./:;I[\\]ft|", 0.28),
        ('"()*-`r{}', 0.36),
        ("Jcksvxyz", 0.5),
        ("+<=>FTZ~", 0.62),
        ("&ABEKPSVXY", 0.67),
        ("CDHNRUw", 0.73),
        ("GOQ", 0.78),
        ("%Mm", 0.89),
        ("@W…", 1.02),
    )
    for character in characters
}
_DEFAULT_EMS = 0.56
_NON_ASCII_EMS = 0.6
BOLD_WIDTH_RATIO = 1.1


def parse_width(width: object) -> float:
    """Convert the argument `width` from inches to pixels, without the figure's padding."""
    if not isinstance(width, Real) or not _MIN_INCHES <= float(width) <= _MAX_INCHES:
        raise ValueError(
            f"width must be a number of inches from {_MIN_INCHES} to {_MAX_INCHES}; got "
            f"{format_value(width)}"
        )
    # Vega rounds the bounds of a figure outwards, and adds the width of its strokes.
    return float(width) * PIXELS_PER_INCH - 2 * PADDING - 4


def estimate_text_width(text: str) -> float:
    """Return the approximate width of `text`. Vega can truncate a label, but cannot wrap it."""
    return FONT_SIZE * sum(
        _EMS_BY_CHARACTER.get(character, _DEFAULT_EMS)
        if character.isascii() or character == "…"
        else _NON_ASCII_EMS * measure_display_width(character)
        for character in text
    )


def wrap_text(text: str, width: float) -> list[str]:
    """Split `text` into lines of at most `width`, at spaces or within a word that is wider."""
    lines: list[str] = []
    remaining_width = 0.0
    for word in text.split(" "):
        word_width = estimate_text_width(f" {word}")
        if word_width <= remaining_width:
            lines[-1] += f" {word}"
            remaining_width -= word_width
            continue
        lines.append("")
        remaining_width = width
        for character in word:
            character_width = estimate_text_width(character)
            if character_width > remaining_width:
                lines.append("")
                remaining_width = width
            lines[-1] += character
            remaining_width -= character_width
    return lines
