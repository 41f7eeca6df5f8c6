"""Reader for an stm fit that is stored as nested mappings. Its topic ids start at 1."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._data.builders import build_grouped_model, build_model
from topicterms._data.matrix import convert_to_matrix, convert_to_real_array, make_read_only
from topicterms._data.model_data import AnyModelData
from topicterms._data.shares import Shares
from topicterms._utils.introspection import convert_to_list, format_preview, format_value


def read_model(
    fit: Mapping[str, Any],
    read_theta: Callable[[], object] | None = None,
    read_names: Callable[[], object] = lambda: None,
) -> AnyModelData:
    """Read `fit`, with a group for each level of its content covariate, if it has one.

    `read_theta` returns the document-topic proportions if `fit` omits them, and `read_names`
    returns the documents' names.
    """
    logbeta = _get_nested_value(fit, "beta", "logbeta")
    if logbeta is None or "vocab" not in fit:
        raise ValueError(
            f"the model is a mapping with the keys {format_preview(fit)}; expected stm's "
            'structure, {"beta": {"logbeta": [matrix]}, "vocab": [...]}'
        )
    if isinstance(logbeta, Mapping):
        logbeta = list(logbeta.values())
    if getattr(logbeta, "ndim", None) == 2:
        logbeta = [logbeta]
    is_sequence = isinstance(logbeta, list | tuple | np.ndarray)
    if not is_sequence or not len(logbeta):
        actual = "an empty list" if is_sequence else format_value(logbeta)
        raise ValueError(
            f"beta.logbeta must be a list with one matrix, or one for each group; got {actual}"
        )
    matrices = [convert_to_matrix(matrix) for matrix in logbeta]
    topic_ids = range(1, matrices[0].shape[0] + 1)
    counts = _get_nested_value(fit, "settings", "dim", "wcounts", "x")
    # Old fits store the counts in a data frame whose index is not the terms.
    counts = None if counts is None else np.asarray(counts)
    shares = Shares(topic_ids, read_theta or (lambda: fit.get("theta")), read_names)
    if len(matrices) == 1:
        return replace(build_model(matrices[0], fit["vocab"], counts, topic_ids), shares=shares)

    level_codes = list(range(1, len(matrices) + 1))
    levels = _get_nested_value(fit, "settings", "covariates", "yvarlevels")
    document_codes = _get_nested_value(fit, "settings", "covariates", "betaindex")
    levels = level_codes if levels is None else convert_to_list(levels)
    levels = [level.item() if isinstance(level, np.generic) else level for level in levels]
    if len(set(map(type, levels))) > 1:
        raise ValueError(
            "the covariate's levels (settings.covariates.yvarlevels) must all be valid strings; "
            f"got {format_preview(levels)}"
        )
    document_counts = None
    if document_codes is not None:
        document_codes = np.asarray(document_codes)
        if len(levels) > len(matrices):  # stm fits only the levels that occur in a document.
            level_codes = [code for code in range(1, len(levels) + 1) if code in document_codes]
            levels = [levels[code - 1] for code in level_codes]
        document_counts = [np.sum(document_codes == code) for code in level_codes]
        if np.isin(document_codes, level_codes).all():
            group_indices = np.searchsorted(level_codes, document_codes.ravel())
            shares = shares._replace(read_groups=lambda: group_indices)
    model = build_grouped_model(levels, matrices, fit["vocab"], counts, topic_ids, document_counts)
    kappa_params = _get_nested_value(fit, "beta", "kappa", "params")
    kappa = _parse_kappa(kappa_params, len(matrices), *matrices[0].shape)
    return replace(model, kappa=kappa, shares=shares)


def _parse_kappa(
    params: object, group_count: int, topic_count: int, term_count: int
) -> NDArray[np.float64] | None:
    """Return `params` as a matrix, or None if it does not have the shape that stm produces.

    A mismatch is not an error, because the rest of the fit is usable without kappa.
    """
    vectors = list(params.values()) if isinstance(params, Mapping) else convert_to_list(params)
    main_effect_count = topic_count + group_count
    expected_lengths = (main_effect_count, main_effect_count + topic_count * group_count)
    if len(vectors) not in expected_lengths:
        return None
    if any(np.shape(vector) != (term_count,) for vector in vectors):
        return None
    return make_read_only(convert_to_real_array(vectors, "kappa"), np.float64)


def _get_nested_value(value: Any, *keys: str) -> Any:
    """Look up `keys` in nested mappings or pandas objects. Return None if a key is missing."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) or hasattr(value, "iloc") else None
    return value
