"""Traverses the steps of scikit-learn pipelines, unions, parameter searches and wrappers."""

from collections.abc import Iterator
from typing import Any

from topicterms._utils.introspection import is_library_instance


def is_vectorizer(step: object) -> bool:
    return hasattr(step, "vocabulary_") and hasattr(step, "build_analyzer")


def is_topic_model(step: object) -> bool:
    return is_library_instance(step, "sklearn", "LatentDirichletAllocation", "NMF", "MiniBatchNMF")


def flatten_pipeline(estimator: Any) -> list[Any]:
    """Return the sequential steps of `estimator`, with their wrappers removed."""
    if is_library_instance(estimator, "sklearn", "FrozenEstimator"):
        return flatten_pipeline(estimator.estimator)
    if hasattr(estimator, "best_estimator_"):
        return flatten_pipeline(estimator.best_estimator_)
    if is_library_instance(estimator, "sklearn", "Pipeline"):
        return [substep for _, step in estimator.steps for substep in flatten_pipeline(step)]
    return [] if estimator is None or isinstance(estimator, str) else [estimator]


def get_parallel_steps(step: Any) -> list[Any]:
    """Return the transformers of a `FeatureUnion` or `ColumnTransformer`, except dropped ones."""
    entries = []
    if is_library_instance(step, "sklearn", "FeatureUnion"):
        entries = step.transformer_list
    elif is_library_instance(step, "sklearn", "ColumnTransformer"):
        entries = getattr(step, "transformers_", step.transformers)
    return [entry[1] for entry in entries if entry[1] != "drop"]


def iter_steps(estimator: Any, upstream_steps: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """Yield each step of `estimator`, with the upstream steps whose full output it receives."""
    for step in flatten_pipeline(estimator):
        yield step, upstream_steps
        for transformer in get_parallel_steps(step):
            is_union = is_library_instance(step, "sklearn", "FeatureUnion")
            yield from iter_steps(transformer, upstream_steps if is_union else [])
        upstream_steps = [*upstream_steps, step]
