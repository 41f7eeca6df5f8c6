"""Pickles of versions 1 and 2 refer to `SparseRows` in this module."""

from topicterms._data.matrix import SparseRows

__all__ = ["SparseRows"]
