"""Pickles of versions 1 and 2 call these functions by name, so they must stay in this module."""

from dataclasses import replace

import polars as pl

from topicterms._api.topic_model import TopicModel, wrap_plain_model
from topicterms._data import builders
from topicterms._data.counts import Counts
from topicterms._data.matrix import Matrix, compute_row_statistics
from topicterms._utils.type_aliases import TopicIds, VocabLike


def assemble(
    beta: Matrix, vocab: VocabLike, counts: Counts | None, topic_ids: TopicIds
) -> TopicModel:
    """Restore a model from a pickle of version 1 or 2."""
    return wrap_plain_model(builders.build_model(beta, vocab, counts, topic_ids))


def assemble_classes(
    beta: Matrix, vocab: VocabLike, counts: Counts | None, classes: bytes
) -> TopicModel:
    """Restore a class model from a pickle of version 2. `classes` is in Arrow IPC format."""
    model = builders.build_model(beta, vocab, counts)
    model = replace(model, is_count_matrix=compute_row_statistics(model.beta).is_integer)
    return wrap_plain_model(builders.assign_classes(model, pl.read_ipc(classes).to_series()))
