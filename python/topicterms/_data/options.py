"""The options of each kind of call. Each constructor takes a caller's values and validates them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from topicterms._core import MAX_NGRAMS, Terms, needs_counts, normalize_terms
from topicterms._data.languages import (
    parse_excluded_terms,
    parse_language_name,
    parse_languages,
    parse_stop_words,
)
from topicterms._data.validation import (
    check_bool,
    check_optional_string,
    check_positive_int,
    check_range,
    parse_choices,
    parse_names,
    parse_term_limit,
)
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._utils.errors import Argument, InputTypeError, InputValueError, format_keyword
from topicterms._utils.introspection import format_value, is_collection
from topicterms._utils.type_aliases import ColumnNames, Languages, Measure, Measures, Metric

MEASURES: tuple[Measure, ...] = get_args(Measure)
# Each metric's default window size in tokens, or 0 if it counts documents.
_DEFAULT_WINDOWS = {"umass": 0, "npmi": 0, "c_npmi": 10, "c_v": 110}
# The two arguments with which a caller resolves an ambiguous table.
COMPLETE_ARGUMENT = Argument("complete", "read_model(source, ", "=True)")
COLUMNS_ARGUMENT = Argument("columns", "read_model(source, ", "=(topic, term, value))")


@dataclass(init=False)
class ReadOptions:
    """The arguments of `read_model`.

    Attributes:
        borrow: Whether the model is used only during the call, and so may be a view of its file.
    """

    vocab: ResolvedVocab
    by: list[str] | None
    name: str | None
    columns: list[str] | None
    complete: bool
    borrow: bool

    def __init__(
        self,
        vocab: ResolvedVocab = None,
        by: ColumnNames | None = None,
        name: str | None = None,
        columns: Sequence[str] | None = None,
        complete: bool = False,
        borrow: bool = False,
    ) -> None:
        self.columns = None if columns is None else parse_names(columns, "columns")
        if self.columns is not None and len(self.columns) != 3:
            raise InputValueError(
                Argument("columns"),
                f" must name three columns (the topic, the term and the value); got {self.columns}",
            )
        self.vocab = vocab
        self.by = None if by is None else parse_names(by, "by")
        self.name = check_optional_string(name, "name")
        self.complete = check_bool(complete, "complete")
        self.borrow = borrow


@dataclass(init=False)
class RankOptions:
    """The arguments of `topic_terms` that control the ranking. The core reads these attributes.

    Attributes:
        distinct: None if terms may share a word. Otherwise, the languages whose stems are compared.
    """

    measures: list[str]
    n_terms: int
    frex_weight: float
    relevance_weight: float
    shrink: bool
    min_count: float
    exclude: Terms | None
    distinct: list[str] | None
    threads: int | None

    def __init__(
        self,
        measure: Measures,
        n_terms: int | None,
        *,
        frexw: float = 0.5,
        relevance_weight: float = 0.6,
        shrink: bool = False,
        min_count: float = 0,
        exclude: Iterable[str] | None = None,
        distinct: bool | Languages = False,
        threads: int | None = None,
    ) -> None:
        self.measures = parse_choices(measure, "measure", MEASURES)
        self.n_terms = parse_term_limit(n_terms, "n_terms")
        self.frex_weight = check_range(frexw, "frexw")
        self.relevance_weight = check_range(relevance_weight, "relevance_weight")
        self.shrink = check_bool(shrink, "shrink")
        self.min_count = check_range(min_count, "min_count", maximum=1e300)
        self.exclude = parse_excluded_terms(exclude)
        if isinstance(distinct, str) or is_collection(distinct):
            self.distinct = parse_languages(distinct, "distinct")
        else:
            self.distinct = [] if check_bool(distinct, "distinct") else None
        self.threads = check_positive_int(threads, "threads")

    def find_excluded(self, terms: Terms, ignores_case: bool = False) -> NDArray[np.bool_] | None:
        """Return whether each of `terms` is excluded, or None if `exclude` was not passed."""
        exclude = self.exclude
        if exclude is None:
            return None
        if ignores_case:
            exclude, terms = normalize_terms(exclude, []).encode()[0], normalize_terms(terms, [])
        return exclude.find(terms) < len(exclude)

    def find_count_requirement(self) -> str | Argument | None:
        """Return the first measure or option that requires term counts, if there is one."""
        for measure in self.measures:
            if needs_counts(measure):
                return measure
        if self.shrink:
            return format_keyword("shrink", "True")
        if self.min_count > 0:
            return Argument("min_count")
        return None


@dataclass(init=False)
class CountOptions:
    """The arguments of `class_model` that control counting.

    Attributes:
        stop_words: None to use the stop lists of `languages`.
    """

    text: str | None
    by: list[str]
    ngrams: int
    languages: list[str]
    stop_words: Terms | None
    binary: bool

    def __init__(
        self,
        text: str | None,
        by: ColumnNames | None,
        ngrams: int,
        language: Languages | None,
        stop_words: str | Iterable[str] | None,
        binary: bool,
    ) -> None:
        self.ngrams = parse_term_limit(ngrams, "ngrams")
        if self.ngrams > MAX_NGRAMS:
            raise InputValueError(
                Argument("ngrams"), f" must be at most the limit of {MAX_NGRAMS}; got {ngrams}"
            )
        self.text = check_optional_string(text, "text")
        self.by = [] if by is None else parse_names(by, "by")
        self.languages = [] if language is None else parse_languages(language, "language")
        if isinstance(stop_words, str):
            name = parse_language_name(stop_words, "stop_words")
            if self.languages not in ([], [name]):
                raise InputValueError(
                    Argument("stop_words"),
                    f" is {stop_words!r}, but language is {self.languages}: list them all in ",
                    format_keyword("language"),
                    ", and omit ",
                    format_keyword("stop_words"),
                )
            self.languages, stop_words = [name], None
        self.stop_words = None if stop_words is None else parse_stop_words(stop_words)
        self.binary = check_bool(binary, "binary")


@dataclass(init=False)
class CoherenceOptions:
    """The arguments that only `coherence` has.

    Attributes:
        windows: The tokens in each metric's windows, or 0 for a metric that counts documents.
        uses_stm_order: Whether pairs of words are ordered as in `stm::semanticCoherence`.
    """

    windows: dict[str, int]
    uses_stm_order: bool

    def __init__(
        self,
        metrics: Metric | Sequence[Metric],
        window: int | None,
        measure: Measure | None,
        pair_order: str,
    ) -> None:
        if not isinstance(measure, str | None):
            raise InputTypeError(
                Argument("measure"), f" must be one name; got {format_value(measure)}"
            )
        if measure in _DEFAULT_WINDOWS:
            raise ValueError(f"measure={measure!r} is a coherence metric: pass metrics={measure!r}")
        if not isinstance(pair_order, str) or pair_order not in ("rank", "stm"):
            raise InputValueError(
                Argument("pair_order"), f' must be "rank" or "stm"; got {format_value(pair_order)}'
            )
        self.uses_stm_order = pair_order == "stm"
        metric_names = parse_choices(metrics, "metrics", list(_DEFAULT_WINDOWS))
        self.windows = {name: _DEFAULT_WINDOWS[name] for name in metric_names}
        if size := check_positive_int(window, "window"):
            if size < 2 or not self.has_windows():
                raise InputValueError(
                    Argument("window"),
                    f" is {size}; it must be at least 2, and needs c_npmi or c_v among the metrics",
                )
            self.windows = {name: size if default else 0 for name, default in self.windows.items()}

    def has_windows(self) -> bool:
        return any(self.windows.values())
