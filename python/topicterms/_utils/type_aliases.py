"""Parameter types of the public functions. Protocols avoid importing optional libraries."""

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol

import numpy as np
import polars as pl

# `Measure` is a plain assignment because `get_args` does not resolve a `type` statement.
Measure = Literal["prob", "frex", "score", "lift", "relevance", "log_odds", "log_likelihood"]
type Metric = Literal["umass", "npmi", "c_npmi", "c_v"]


class _Array(Protocol):
    """An array, series or frame from NumPy, pandas or polars."""

    def __array__(self) -> Any: ...


class _SparseMatrix(Protocol):
    """A SciPy sparse matrix or array."""

    @property
    def shape(self) -> Any: ...


class _ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class ClusterFrame(Protocol):
    """A Dask or Spark DataFrame."""

    def repartition(self, *args: Any, **kwargs: Any) -> Any: ...


class _Vectorizer(Protocol):
    def get_feature_names_out(self) -> Any: ...


class _Estimator(Protocol):
    """A model from scikit-learn, lda, topica or BERTopic."""

    def fit(self, *args: Any, **kwargs: Any) -> Any: ...


class _GensimModel(Protocol):
    def print_topics(self, *args: Any, **kwargs: Any) -> Any: ...


class _TomotopyModel(Protocol):
    def get_topic_word_dist(self, *args: Any, **kwargs: Any) -> Any: ...


type PathLike = str | os.PathLike[str]
type TopicId = int | str
# The topic ids of a class model are its class values, which can have additional types.
type _TopicOrClassId = TopicId | np.integer[Any] | datetime.date
type TopicIds = _TopicOrClassId | Iterable[_TopicOrClassId]
type Measures = Measure | Sequence[Measure]
type ColumnNames = str | Sequence[str]

type FrameLike = pl.DataFrame | pl.LazyFrame | _ArrowStream
type MatrixLike = _Array | _SparseMatrix | Sequence[Sequence[float] | _Array]
type FittedModel = _Estimator | _GensimModel | _TomotopyModel | Mapping[str, Any]
type VocabLike = (
    Sequence[str] | Mapping[str, int] | Mapping[int, str] | _Array | _ArrowStream | _Vectorizer
)
type CorpusLike = (
    PathLike | FrameLike | MatrixLike | Mapping[str, Any] | Iterable[Iterable[Any] | None]
)
type WordListsLike = Iterable[Iterable[Any]] | Mapping[Any, Iterable[Any]]
type TablesLike = PathLike | FrameLike | Iterable[FrameLike]
type CountsLike = Sequence[float] | Mapping[str, float] | CorpusLike
type Languages = str | Sequence[str]
