"""Pickles of versions 1 and 2 refer to `GroupedModel` in this module."""

from topicterms._api.grouped_model import GroupedModel

__all__ = ["GroupedModel"]
