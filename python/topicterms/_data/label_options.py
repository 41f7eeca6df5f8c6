"""The options of `label_classes`, `count_classes` and `label_counts`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from topicterms._core import Terms
from topicterms._data.languages import parse_excluded_terms, parse_languages
from topicterms._data.validation import (
    check_optional_string,
    check_positive_int,
    parse_names,
    parse_term_limit,
)
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import format_value
from topicterms._utils.type_aliases import ColumnNames, Languages

MAX_EXAMPLES = 1000


@dataclass(frozen=True)
class DocumentOptions:
    """The arguments that control how the documents are read.

    Attributes:
        example_count: The examples for each class, or 0 if none were requested.
        progress: Called after each batch with the number of documents read so far.
    """

    classes: str
    text: str | None
    by: list[str]
    languages: list[str]
    example_count: int
    id_column: str | None
    threads: int | None
    progress: Callable[[int], None] | None = None

    @property
    def key_names(self) -> list[str]:
        return [*self.by, self.classes]

    def list_requested_columns(self) -> list[tuple[str, str | None]]:
        """Return each column's parameter and name: the groups, the class, the id and the text."""
        return [
            *(("by", name) for name in self.by),
            ("classes", self.classes),
            *([] if self.id_column is None else [("id_column", self.id_column)]),
            ("text", self.text),
        ]


@dataclass(frozen=True)
class LabelOptions:
    """The arguments that control the ranking."""

    n_terms: int
    min_documents: int
    exclude: Terms | None


def parse_document_options(
    classes: str,
    text: str | None,
    by: ColumnNames | None,
    language: Languages | None,
    threads: int | None,
    examples: int | None = None,
    id_column: str | None = None,
) -> DocumentOptions:
    if not isinstance(classes, str):
        raise InputTypeError(
            Argument("classes"), f" is {format_value(classes)}; expected the name of a column"
        )
    example_count = check_positive_int(examples, "examples") or 0
    if example_count > MAX_EXAMPLES:
        raise InputValueError(
            Argument("examples"), f" must be at most the limit of {MAX_EXAMPLES:,}; got {examples}"
        )
    if check_optional_string(id_column, "id_column") is not None and not example_count:
        raise InputValueError(
            Argument("id_column"), " identifies examples, so it needs ", format_keyword("examples")
        )
    return DocumentOptions(
        classes=classes,
        text=check_optional_string(text, "text"),
        by=[] if by is None else parse_names(by, "by"),
        # The names are sorted so that counts with the same languages in any order can be summed.
        languages=[] if language is None else sorted(parse_languages(language, "language")),
        example_count=example_count,
        id_column=id_column,
        threads=check_positive_int(threads, "threads"),
    )


def parse_label_options(
    n_terms: int | None, min_documents: int, exclude: Iterable[str] | None
) -> LabelOptions:
    return LabelOptions(
        n_terms=parse_term_limit(n_terms, "n_terms"),
        min_documents=check_positive_int(min_documents, "min_documents") or 1,
        exclude=parse_excluded_terms(exclude),
    )
