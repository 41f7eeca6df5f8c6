"""Tokenizes raw texts with the vectorizer of a fitted model."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import Any, NamedTuple

from topicterms._io.sklearn_steps import is_topic_model, is_vectorizer, iter_steps
from topicterms._utils.introspection import format_value, is_library_instance, is_missing

_TEXTS_PER_BATCH = 10_000


class Analyzer(NamedTuple):
    """The steps that convert a raw text to a model's tokens.

    Attributes:
        preprocessors: The functions that transform a list of texts before the vectorizer.
        vectorizer: A fitted scikit-learn vectorizer.
        binary: Whether a term is counted at most once per document.
    """

    preprocessors: list[Callable[[list[Any]], Any]]
    vectorizer: Any
    binary: bool

    def tokenize(self, texts: Iterable[object]) -> Iterator[list[str]]:
        """Yield the tokens of each of `texts`. A missing text yields an empty list."""
        analyze = self.vectorizer.build_analyzer()
        for batch in batched(texts, _TEXTS_PER_BATCH, strict=False):
            valid_texts = [self._validate_text(text) for text in batch if not is_missing(text)]
            preprocessed_texts = iter(self._preprocess_texts(valid_texts) if valid_texts else ())
            for text in batch:
                tokens = [] if is_missing(text) else analyze(next(preprocessed_texts))
                yield list(dict.fromkeys(tokens) if self.binary else tokens)

    def preserves_word_order(self) -> bool:
        """Return True if the tokens are unigrams in text order, as assumed for a callable."""
        analyzer = self.vectorizer.analyzer
        return callable(analyzer) or (analyzer == "word" and self.vectorizer.ngram_range[1] == 1)

    def _validate_text(self, text: object) -> object:
        input_mode = self.vectorizer.input
        if input_mode == "file":
            is_valid = hasattr(text, "read")
        else:
            is_path = input_mode == "filename" and isinstance(text, os.PathLike)
            is_valid = is_path or isinstance(text, str | bytes)
        if not is_valid:
            raise TypeError(
                f"the corpus contains {format_value(text)}, which a vectorizer with "
                f"input={input_mode!r} does not accept; pass texts of the type that the model was "
                "fitted on"
            )
        return text

    def _preprocess_texts(self, texts: list[Any]) -> Iterable[Any]:
        for preprocess in self.preprocessors:
            try:
                texts = preprocess(texts)
            except (AttributeError, KeyError, TypeError) as error:
                raise ValueError(
                    "the pipeline steps before the vectorizer do not accept a list of texts; pass "
                    "the vectorizer's raw counts instead"
                ) from error
        return texts


def find_analyzer(*sources: object) -> Analyzer | None:
    """Return the analyzer of the first of `sources` (models or `vocab` values) that has one."""
    for source in sources:
        if is_library_instance(source, "bertopic", "BERTopic"):
            return _build_bertopic_analyzer(source)
        steps = list(iter_steps(source, [])) if is_library_instance(source, "sklearn") else []
        vectorizers = [(step, upstream) for step, upstream in steps if is_vectorizer(step)]
        if len(vectorizers) == 1:
            vectorizer, upstream_steps = vectorizers[0]
            binary = vectorizer.binary or _is_binarized(steps)
            return Analyzer([step.transform for step in upstream_steps], vectorizer, binary)
    return None


def _build_bertopic_analyzer(model: Any) -> Analyzer:
    vectorizer = model.vectorizer_model
    # Fitting sets `fixed_vocabulary_`. `BERTopic.load` does not: it creates an unfitted vectorizer
    # and assigns only the saved vocabulary.
    if not hasattr(vectorizer, "fixed_vocabulary_"):
        raise ValueError(
            "cannot tokenize texts with a BERTopic model loaded from a directory, which does not "
            "store the language or tokenizer; pass a list of tokens for each document, or set "
            "model.language and call update_topics(docs, vectorizer_model=...) with the original "
            "settings"
        )
    # BERTopic strips punctuation in `_preprocess_text` before it calls the vectorizer.
    return Analyzer([model._preprocess_text], vectorizer, vectorizer.binary)


def _is_binarized(steps: list[tuple[Any, list[Any]]]) -> bool:
    """Return True if a Binarizer precedes the topic model, or is in `steps` if there is none."""
    upstream_lists = [upstream for step, upstream in steps if is_topic_model(step)]
    upstream_steps = upstream_lists[0] if upstream_lists else [step for step, _ in steps]
    thresholds = {
        step.threshold
        for outer_step in upstream_steps
        for step, _ in iter_steps(outer_step, [])
        if is_library_instance(step, "sklearn", "Binarizer")
    }
    if nonzero_thresholds := thresholds - {0}:
        raise ValueError(
            f"the pipeline's Binarizer has threshold={nonzero_thresholds.pop()}; expected 0 to "
            "compute counts from texts. Pass the topic model's input matrix instead"
        )
    return bool(thresholds)
