"""Reader for the lda package's Gibbs sampler, which stores no vocabulary."""

from typing import Any

from topicterms._data.model_data import ModelData
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._readers.fitted import build_fitted_model


def read_model(model: Any, vocab: ResolvedVocab) -> ModelData:
    if not hasattr(model, "topic_word_"):
        raise ValueError(f"the {type(model).__name__} is not fitted: call fit() first")
    return build_fitted_model(
        model.topic_word_,
        vocab,
        counts=model.nzw_.sum(axis=0),
        is_empty=model.nz_ < 1,
        read_sizes=lambda: model.doc_topic_,
    )
