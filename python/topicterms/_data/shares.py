"""Each topic's share of the corpus.

A source's shares are valid, absent (`None`), or unusable. Unusable shares raise `SharesError` only
when they are requested, so the model can still be ranked, stored and pickled.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from topicterms._data.documents import DocumentWeights

# Larger values could overflow when they are summed.
_MAX_VALUE = 1e290

# The share of each topic id, the message of a `SharesError`, or None if the source has no shares.
type EvaluatedShares = dict[Any, float] | str | None


class SharesError(ValueError):
    """The source's topic sizes are biased, malformed or unreadable."""


def _read_nothing() -> None:
    return None


class Shares(NamedTuple):
    """Topic shares that are read lazily, so that ranking does not incur the cost of reading them.

    Attributes:
        topic_ids: The source's topic ids, including those that the model omits.
        read: Returns a vector of topic sizes, a documents × topics matrix, or None.
        read_names: Returns each document's name, or None.
        read_groups: Returns the index of each document's group in a grouped model, or None.
        build_weights: Returns the documents × topics matrix, if `read` returns only topic sizes.
            It must not refer to a mutable source, because `freeze_shares` does not call it.
    """

    topic_ids: Sequence[Any]
    read: Callable[[], Any]
    read_names: Callable[[], Any] = _read_nothing
    read_groups: Callable[[], Any] = _read_nothing
    build_weights: Callable[[], Any] | None = None

    def read_proportions(self) -> NDArray[np.float64] | None:
        """Return the validated result of `read`, or None if the source has no shares.

        An empty document's row may be all zero or all NaN.
        """
        try:
            values = self.read()
            rows = np.asarray(() if values is None else values, np.float64)
        except SharesError:
            raise
        except (ValueError, TypeError, OSError) as error:
            raise SharesError(f"the model's topic proportions cannot be read: {error}") from None
        if not rows.size:
            return None
        _validate_rows(rows, self.topic_ids)
        return rows

    def read_documents(self) -> DocumentWeights | None:
        """Return the weights of each document, or None if the source has only topic sizes."""
        weights = self._replace(read=self.build_weights or self.read).read_proportions()
        if weights is None or weights.ndim != 2:
            return None
        names, groups = self.read_names(), self.read_groups()
        return DocumentWeights(
            self.topic_ids,
            weights,
            names if names is not None and len(names) == len(weights) else None,
            np.array(groups) if groups is not None and len(groups) == len(weights) else None,
        )

    def compute_by_topic(self) -> dict[Any, float] | None:
        """Return each topic's mean normalized proportion over the non-empty documents."""
        if (rows := self.read_proportions()) is None:
            return None
        rows = np.atleast_2d(rows)
        row_sums = rows.sum(axis=1)
        if not (is_nonempty := row_sums > 0).all():
            rows = rows[is_nonempty]
            row_sums = row_sums[is_nonempty]
        means = (1 / row_sums) @ rows / len(rows)
        return dict(zip(self.topic_ids, means.tolist(), strict=True))


def _validate_rows(rows: NDArray[np.float64], topic_ids: Sequence[Any]) -> None:
    advice = "Correct them in the fit (theta or gamma in R), or refit the model"
    if rows.ndim not in (1, 2) or rows.shape[-1] != len(topic_ids):
        raise SharesError(
            f"the model's topic proportions have shape {rows.shape}; expected documents × "
            f"{len(topic_ids):,} topics. {advice}"
        )
    rows = np.atleast_2d(rows)
    is_valid = (rows >= 0) & (rows < _MAX_VALUE) | np.isnan(rows).all(axis=1, keepdims=True)
    if not is_valid.all():
        row_index, column_index = divmod(int(is_valid.argmin()), len(topic_ids))
        raise SharesError(
            f"the model's topic proportions have {rows[row_index, column_index]} in row "
            f"{row_index} (from 0) for topic {topic_ids[column_index]!r}; expected a number from "
            f"0 to {_MAX_VALUE}. {advice}"
        )
    if not (rows > 0).any():
        raise SharesError(
            f"the model's topic proportions are all 0 or NaN; expected positive values. {advice}"
        )


def reject_shares(message: str) -> NoReturn:
    """Raise `SharesError`. With `message` bound, this is the `read` of unusable shares."""
    raise SharesError(message)


def evaluate_shares(shares: Shares | None) -> EvaluatedShares:
    """Evaluate `shares` to a picklable value. An error is returned as its message."""
    try:
        return None if shares is None else shares.compute_by_topic()
    except SharesError as error:
        return str(error)
    except MemoryError as error:
        return f"the model's topic proportions did not fit in memory: {error}"


def make_constant_shares(evaluated_shares: EvaluatedShares) -> Shares | None:
    """Wrap the result of `evaluate_shares` in `Shares` that hold no reference to the source."""
    if evaluated_shares is None:
        return None
    if isinstance(evaluated_shares, str):
        return Shares((), partial(reject_shares, evaluated_shares))
    return Shares(tuple(evaluated_shares), list(evaluated_shares.values()).copy)


def freeze_shares(shares: Shares | None) -> Shares | None:
    """Return a copy of `shares` that holds no reference to the source, with its documents."""
    if shares is not None and shares.build_weights is not None:
        return shares
    with suppress(ValueError, OSError, MemoryError):  # `evaluate_shares` records these errors.
        if shares is not None and (documents := shares.read_documents()) is not None:
            weights = documents.weights.copy(order="K")
            names, group_indices = documents.names, documents.group_indices
            return Shares(shares.topic_ids, lambda: weights, lambda: names, lambda: group_indices)
    return make_constant_shares(evaluate_shares(shares))
