"""The public class for an ungrouped model."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from topicterms._corpus.forms import make_corpus_context
from topicterms._corpus.reading import read_term_counts
from topicterms._data.builders import build_model
from topicterms._data.counts import Counts
from topicterms._data.long_frame import build_model_frame
from topicterms._data.matrix import Matrix, SparseRows
from topicterms._data.model_data import ModelData
from topicterms._data.serialization import State, deserialize_model, serialize_model
from topicterms._data.term_counts import align_counts
from topicterms._utils.errors import truncate_errors
from topicterms._utils.type_aliases import CountsLike, MatrixLike, TopicIds, VocabLike


class TopicModel:
    """An immutable, validated topics × terms matrix with its vocabulary.

    Args:
        beta: Probabilities, weights or natural logs, dense or SciPy sparse. A contiguous float32
            or float64 array is borrowed, not copied.
        vocab: The term of each column: a sequence, a mapping to or from column indices, or a
            fitted vectorizer.
        counts: Each term's count in the corpus, in any form that `topic_terms` accepts.
        topic_ids: An integer or a string for each row. The default is the row index.
    """

    __module__ = "topicterms"  # This makes pickles refer to the class by its public path.
    _record: ModelData

    @truncate_errors
    def __init__(
        self,
        beta: MatrixLike,
        vocab: VocabLike,
        counts: CountsLike | None = None,
        topic_ids: TopicIds | None = None,
    ) -> None:
        model = build_model(beta, vocab, topic_ids=topic_ids)
        if counts is not None:
            context = make_corpus_context("counts", model.terms, vocab)
            term_counts = read_term_counts(counts, context)
            model = replace(model, counts=align_counts(term_counts, [model.terms])[0])
        model.detect_scale()
        object.__setattr__(self, "_record", model)

    @property
    def beta(self) -> Matrix:
        """The matrix, on the scale of its source. Use `to_frame` to get probabilities."""
        return self._record.beta

    @cached_property
    def vocab(self) -> tuple[str, ...]:
        """The term of each column."""
        return tuple(self._record.terms.tolist())

    @property
    def counts(self) -> Counts | None:
        """Each term's count in the corpus, or None if the model has no counts."""
        return self._record.counts

    @property
    def topic_ids(self) -> tuple[Any, ...]:
        """The id of each row."""
        return self._record.topic_ids

    @property
    def scale(self) -> str:
        """The detected scale of `beta`: "probabilities", "weights" or "log probabilities"."""
        return self._record.detect_scale()

    def to_frame(self) -> pl.DataFrame:
        """Return the non-zero entries as a long table of `topic`, `term` and a value column.

        The value column is `count` if every value is an integer, and otherwise `beta`, the term's
        probability in the topic. For a grouped model, the key columns come first.
        """
        return build_model_frame(self._record)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"TopicModel is immutable; create a new instance to change {name!r}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __getstate__(self) -> State:
        return serialize_model(self._record)

    def __setstate__(self, state: State) -> None:
        object.__setattr__(self, "_record", deserialize_model(state))

    def __repr__(self) -> str:
        if not vars(self):  # A debugger may call `repr` before `__init__` has finished.
            return f"<{type(self).__name__}: not built>"
        return self._format_repr()

    def _format_repr(self) -> str:
        storage = "sparse" if isinstance(self.beta, SparseRows) else self.beta.dtype
        try:
            scale = self.scale
        except (ValueError, MemoryError, RuntimeError):
            # `beta` is borrowed, so its owner may have modified it since it was validated.
            scale = "values that cannot be ranked"
        return (
            f"<TopicModel: {len(self.topic_ids):,} topics × {len(self._record.terms):,} terms, "
            f"{storage} {scale}, {'no' if self.counts is None else 'with'} counts>"
        )


def wrap_plain_model(record: ModelData) -> TopicModel:
    model = TopicModel.__new__(TopicModel)
    object.__setattr__(model, "_record", record)
    return model
