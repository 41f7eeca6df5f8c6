"""Escapes labels for Altair, and defines the style that all figures share."""

from typing import Any

from topicterms._display.layout import FONT, FONT_SIZE, PADDING

# These control characters cannot occur in a label after `escape_control_characters`.
_LESS_THAN_PLACEHOLDER = "\x01"
_LINE_SEPARATOR = "\x02"

DEFAULT_COLOUR = "#0072b2"
VALUE_AXIS_STYLE = {
    "tickSize": 3,
    "labelFontSize": FONT_SIZE,
    "labelFlush": 10,  # A label this close to the end of its axis does not extend beyond it.
    "labelLimit": 0,
    "labelSeparation": 3,
    "grid": False,
}


def escape_label(*lines: str) -> str:
    """Join `lines` into one label, and replace "<" with a placeholder.

    Altair embeds data in an HTML script element without escaping it.
    """
    return _LINE_SEPARATOR.join(lines).replace("<", _LESS_THAN_PLACEHOLDER)


def unescape_label(expression: str) -> str:
    """Return a Vega expression that restores "<" in the value of `expression`."""
    return f"replace({expression}, regexp('{_LESS_THAN_PLACEHOLDER}', 'g'), '<')"


def split_label_lines(expression: str) -> str:
    """Return a Vega expression that splits the value of `expression` into an array of lines."""
    return f"split({expression}, '{_LINE_SEPARATOR}')"


def configure_figure(figure: Any) -> Any:
    return figure.configure(font=FONT, padding=PADDING, view={"stroke": None})
