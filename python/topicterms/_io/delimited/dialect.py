"""The CSV dialect that the readers of model tables and of documents share."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from topicterms._core import may_join_rows

# The candidate separators are in order of precedence.
SEPARATORS = "\t;,| "


class CsvDialect(NamedTuple):
    """How a delimited text file separates its fields and rows.

    Attributes:
        is_padded: Whether spaces after a separator are padding, and not part of the field.
        line_terminator: LF, which also covers CRLF, or CR.
    """

    separator: str
    is_padded: bool
    line_terminator: str = "\n"

    def iter_rows(self, lines: Iterable[str], strict: bool) -> Iterator[tuple[list[str], int]]:
        """Yield each row's fields, with the number of `lines` that have been consumed."""
        reader = csv.reader(
            lines, delimiter=self.separator, skipinitialspace=self.is_padded, strict=strict
        )
        return ((fields, reader.line_num) for fields in reader)

    def may_join_rows(self, fields: list[str]) -> bool:
        """Return True if `fields` may be several rows joined by unescaped quotation marks."""
        return may_join_rows(self.separator.join(fields), ord(self.separator), len(fields))


def detect_dialect(sample: bytes, separator: str) -> CsvDialect:
    """Return the dialect for `separator`.

    The dialect is padded if a space follows at least half of the separators in `sample`.
    """
    separator_bytes = separator.encode()
    is_padded = 2 * sample.count(separator_bytes + b" ") >= sample.count(separator_bytes) > 0
    return CsvDialect(separator, is_padded or separator == " ")
