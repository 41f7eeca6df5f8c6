"""Loads the topic proportions of a model's documents, and the metadata that describes them."""

from typing import Any

import polars as pl

from topicterms._api.inputs import ModelLike
from topicterms._api.topic_model import TopicModel
from topicterms._classes.encoder import convert_key_column
from topicterms._corpus.alignment import align_metadata
from topicterms._corpus.frames import select_columns
from topicterms._data.documents import DocumentWeights
from topicterms._data.model_data import AnyModelData
from topicterms._io.metadata import read_metadata
from topicterms._readers.inference import infer_document_weights, supports_inference
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview


def load_documents(source: ModelLike, model: AnyModelData, corpus: Any) -> DocumentWeights:
    if corpus is not None:
        return infer_document_weights(source, corpus)
    if model.shares is not None and (documents := model.shares.read_documents()) is not None:
        return documents
    if supports_inference(source):
        advice = "pass the documents as corpus="
    elif isinstance(source, TopicModel):
        advice = (
            "a TopicModel has them only if its source stores them, and pickling omits them. Pass "
            "the original fit, with corpus= for scikit-learn and gensim"
        )
    else:
        advice = (
            "pass a source that has them, such as an R fit with a matrix theta or gamma, or "
            "MALLET's state file"
        )
    raise ValueError(f"the model stores no document-topic proportions; {advice}")


def load_metadata(source: Any, documents: DocumentWeights, names: list[str]) -> pl.DataFrame:
    return align_metadata(read_metadata(source, names, len(documents.weights)), documents)


def load_group_keys(
    model: AnyModelData, documents: DocumentWeights, metadata: Any, names: list[str]
) -> list[pl.Series]:
    """Return each document's value for each of `names`: a column of the model or of `metadata`."""
    group_columns = {}
    if documents.group_indices is not None:
        indices = documents.group_indices
        group_columns = {column.name: column[indices] for column in model.group_columns}
    metadata_names = [name for name in names if name not in group_columns]
    if metadata is None:
        if metadata_names:
            raise InputValueError(
                Argument("by"),
                f" names {format_preview(metadata_names)}, which the model does not record for its "
                "documents; pass a table with a row for each document as ",
                format_keyword("metadata"),
            )
        return [group_columns[name] for name in names]
    frame = load_metadata(metadata, documents, metadata_names)
    for name, column in group_columns.items():
        if name in names and name in frame.columns and not _have_same_values(frame[name], column):
            raise InputValueError(
                Argument("by"),
                f" names {name!r}, which has different values in the model and in metadata; "
                "rename the column of metadata",
            )
    requests = [("by", name) for name in metadata_names]
    selected_names = select_columns("metadata", requests, frame.columns)
    columns = group_columns | {
        name: convert_key_column(frame[selected_name], Argument("by")).alias(selected_name)
        for name, selected_name in zip(metadata_names, selected_names, strict=True)
    }
    return [columns[name] for name in names]


def _have_same_values(first: pl.Series, second: pl.Series) -> bool:
    return first.to_list() == second.to_list()
