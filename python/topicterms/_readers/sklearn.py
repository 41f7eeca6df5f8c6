"""Reader for scikit-learn's LatentDirichletAllocation, NMF and MiniBatchNMF.

The model may be nested in a pipeline, a union or a search, whose earlier steps supply its terms.
"""

import copy
import re
from functools import partial
from typing import Any

from topicterms._data.model_data import ModelData
from topicterms._data.shares import reject_shares
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._io.sklearn_steps import (
    flatten_pipeline,
    get_parallel_steps,
    is_topic_model,
    is_vectorizer,
    iter_steps,
)
from topicterms._readers.fitted import build_fitted_model, find_unused_online_topics
from topicterms._utils.introspection import is_library_instance

# The names that scikit-learn, polars and pandas generate for unnamed columns, and that a
# decomposition generates for its components.
_GENERATED_NAME_PATTERN = re.compile(
    r"(.*__)?(x|column_|pca|truncatedsvd|[a-z]*nmf|latentdirichletallocation|)\d+"
)


def read_model(estimator: Any, vocab: ResolvedVocab) -> ModelData:
    """Read the one topic model in `estimator`. `vocab` applies if no step has feature names."""
    steps = list(iter_steps(estimator, []))
    model_steps = [(step, upstream_steps) for step, upstream_steps in steps if is_topic_model(step)]
    if len(model_steps) != 1:
        class_names = ", ".join(type(step).__name__ for step, _ in steps)
        has_signed_loadings = any(
            is_library_instance(step, "sklearn", "TruncatedSVD", "PCA") for step, _ in steps
        )
        reason = ", whose loadings are signed and are not probabilities"
        raise ValueError(
            f"found {len(model_steps)} topic models in {class_names}"
            f"{reason if has_signed_loadings else ''}; expected one LatentDirichletAllocation, NMF "
            "or MiniBatchNMF, alone or in a Pipeline"
        )
    model, upstream_steps = model_steps[0]
    if not hasattr(model, "components_"):
        raise ValueError(f"the {type(model).__name__} is not fitted: call fit() first")
    weights = model.components_
    terms = _find_input_terms(upstream_steps, model)
    if terms is None:
        terms = vocab
    if not hasattr(model, "topic_word_prior_"):
        return build_fitted_model(weights, terms)
    token_counts = weights.sum(axis=1, dtype=float) - model.topic_word_prior_ * weights.shape[1]
    is_empty = token_counts < 1
    online_method = _find_online_method(model)
    if online_method is None:
        return build_fitted_model(
            weights, terms, is_empty=is_empty, read_sizes=lambda: token_counts.clip(min=0)
        )
    message = (
        f"the {type(model).__name__} was fitted with {online_method}, so its topic sizes are a "
        "running average over batches, not totals over the corpus. Pass the documents as well, "
        'with topic_shares(model, corpus), or call fit() with learning_method="batch"'
    )
    is_empty = find_unused_online_topics(weights, model.topic_word_prior_, is_empty)
    return build_fitted_model(
        weights, terms, is_empty=is_empty, read_sizes=partial(reject_shares, message)
    )


def _find_online_method(model: Any) -> str | None:
    """Return the setting or call that updated the LDA online, or None after a batch update."""
    if model.learning_method == "online":
        return 'learning_method="online"'
    # `fit` takes one step for each iteration, but omits from `n_iter_` the one that stops it early.
    # Any other step is from `partial_fit`, which does not set `bound_`.
    step_count = model.n_batch_iter_ - 1
    stopped_early = step_count == model.n_iter_ + 1 <= model.max_iter
    is_batch = hasattr(model, "bound_") and (step_count == model.n_iter_ or stopped_early)
    return None if is_batch else "partial_fit()"


def get_vocabulary(estimator: Any) -> Any:
    """Return the input terms of the one topic model in `estimator`, or else `estimator` itself."""
    vocabularies = [
        _find_input_terms(upstream_steps, step)
        for step, upstream_steps in iter_steps(estimator, [])
        if is_topic_model(step)
    ]
    if len(vocabularies) == 1 and vocabularies[0] is not None:
        return vocabularies[0]
    return estimator


def _find_input_terms(upstream_steps: list[Any], model: Any) -> Any:
    """Return the vectorizer or the feature names of `model`'s input, or None if it has no terms.

    `model.get_feature_names_out` is not used, because it names the topics.
    """
    if upstream_steps and is_vectorizer(upstream_steps[-1]):
        return upstream_steps[-1]
    feature_names = _compute_output_names(upstream_steps)
    if feature_names is None:
        feature_names = getattr(model, "feature_names_in_", None)
    if feature_names is None or all(map(_GENERATED_NAME_PATTERN.fullmatch, feature_names)):
        return None
    return feature_names


def _compute_output_names(steps: list[Any]) -> Any:
    """Return the output feature names of `steps`.

    The result is None if a step, such as a HashingVectorizer, has no `get_feature_names_out`.
    """
    # The steps before the last vectorizer process text, so they need not support feature names.
    start_index = max(
        (index for index, step in enumerate(steps) if _has_vocabulary(step)), default=0
    )
    feature_names = None
    for step in steps[start_index:]:
        branches = get_parallel_steps(step)
        if len(branches) == 1 and _has_vocabulary(step):
            feature_names = _compute_output_names(flatten_pipeline(branches[0]))
        else:
            if len(branches) == 1:  # By default, the branch's name is prefixed to each term.
                step = copy.copy(step)
                step.verbose_feature_names_out = False
            try:
                feature_names = step.get_feature_names_out(feature_names)
            except AttributeError:
                return None
        if feature_names is None:
            return None
    return feature_names


def _has_vocabulary(step: Any) -> bool:
    return any(hasattr(nested_step, "vocabulary_") for nested_step, _ in iter_steps(step, []))
