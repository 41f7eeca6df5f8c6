"""Escapes characters that are unsafe to display."""

import re

# Matches control characters, line separators, bidirectional overrides, surrogates, U+FFFE and
# U+FFFF. Zero-width joiners and non-joiners are not matched, because Persian text requires them.
_UNSAFE_CHARACTER_PATTERN = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def escape_control_characters(text: str) -> str:
    """Replace each character of `text` that could control a terminal with its escape sequence."""
    return _UNSAFE_CHARACTER_PATTERN.sub(
        lambda match: match[0].encode("unicode_escape").decode(), text
    )
