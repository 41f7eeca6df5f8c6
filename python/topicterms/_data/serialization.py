"""Converts models to and from their pickled state.

The state contains a version number and only built-in and NumPy values, so that it does not depend
on this package's internal classes. polars objects are also converted, because their pickle format
may change between polars versions, and pickling one deadlocks in a forked child.
"""

from dataclasses import replace
from typing import Any

import polars as pl

from topicterms._data.builders import assign_classes, build_model
from topicterms._data.matrix import SparseRows
from topicterms._data.model_data import GroupedModelData, ModelData
from topicterms._data.shares import Shares, evaluate_shares, make_constant_shares

VERSION = 3
State = dict[str, Any]
_DTYPE_ARGUMENTS = ("time_unit", "time_zone", "precision", "scale")


def serialize_model(model: ModelData) -> State:
    return {
        "version": VERSION,
        "beta": tuple(model.beta) if isinstance(model.beta, SparseRows) else model.beta,
        "vocab": model.terms.tolist(),
        "counts": model.counts,
        "is_of_counts": model.is_count_matrix,
        **_serialize_shares(model.shares),
        "topic_ids": model.topic_ids if model.classes is None else None,
        "classes": None if model.classes is None else _serialize_column(model.classes),
    }


def deserialize_model(state: State) -> ModelData:
    _check_version(state)
    beta = SparseRows(*state["beta"]) if isinstance(state["beta"], tuple) else state["beta"]
    model = build_model(beta, state["vocab"], state["counts"], state["topic_ids"])
    model = replace(model, is_count_matrix=state["is_of_counts"], shares=_deserialize_shares(state))
    if state["classes"] is None:
        return model
    return assign_classes(model, _deserialize_column(*state["classes"]))


def serialize_grouped_model(model: GroupedModelData) -> State:
    return {
        "version": VERSION,
        "groups": list(map(_serialize_column, model.groups)),
        "models": list(map(serialize_model, model.models)),
        "documents": model.document_counts,
        "kappa": model.kappa,
        **_serialize_shares(model.shares),
    }


def deserialize_grouped_model(state: State) -> GroupedModelData:
    _check_version(state)
    groups = pl.DataFrame([_deserialize_column(*column) for column in state["groups"]])
    models = tuple(map(deserialize_model, state["models"]))
    return GroupedModelData(
        groups, models, state["documents"], state["kappa"], _deserialize_shares(state)
    )


def _serialize_shares(shares: Shares | None) -> State:
    """Return the state of `shares`. "shares_error" is present only if they are unusable."""
    value = evaluate_shares(shares)
    return {"shares": None, "shares_error": value} if isinstance(value, str) else {"shares": value}


def _deserialize_shares(state: State) -> Shares | None:
    return make_constant_shares(state.get("shares_error", state["shares"]))


def _check_version(state: State) -> None:
    if state["version"] > VERSION:
        raise ValueError(
            "the model was pickled by a later version of topicterms, in format "
            f"{state['version']}; expected format {VERSION} or earlier. Upgrade topicterms"
        )


def _serialize_column(column: pl.Series) -> tuple[str, list[Any], str | None, dict[str, Any]]:
    """Return the arguments from which `_deserialize_column` rebuilds `column`."""
    dtype = column.dtype
    dtype_arguments = {
        name: getattr(dtype, name) for name in _DTYPE_ARGUMENTS if hasattr(dtype, name)
    }
    if isinstance(dtype, pl.Enum):
        dtype_arguments["categories"] = dtype.categories.to_list()
    # Temporal values are stored as integers because Python's datetime types have no nanoseconds.
    values = column.to_physical() if dtype.is_temporal() else column
    dtype_name = None if dtype.is_nested() else dtype.base_type().__name__
    return column.name, values.to_list(), dtype_name, dtype_arguments


def _deserialize_column(
    name: str, values: list[Any], dtype_name: str | None, dtype_arguments: dict[str, Any]
) -> pl.Series:
    dtype = getattr(pl, dtype_name)(**dtype_arguments) if dtype_name else None
    if dtype is not None and dtype.is_temporal():
        return pl.Series(name, values, pl.Int64).cast(dtype)
    return pl.Series(name, values, dtype)
