"""Passes the selected models to the core in one call."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._analysis.frames import Ranking, build_topic_frame
from topicterms._analysis.memory import check_result_memory
from topicterms._analysis.selection import Selection
from topicterms._core import MatrixError, Terms, compares_topics, compute_exclusivity, rank_models
from topicterms._data.counts import Counts
from topicterms._data.matrix import Matrix
from topicterms._data.model_data import ModelData, add_group_context, get_group_keys
from topicterms._data.options import RankOptions
from topicterms._data.term_counts import TermCounts, align_counts
from topicterms._utils.errors import Argument, InputSizeError, InputValueError, format_keyword, warn
from topicterms._utils.introspection import format_preview
from topicterms._utils.type_aliases import Measure


class RankInput(NamedTuple):
    """The core's input for one model.

    Attributes:
        beta: The topics × terms matrix.
        terms: The term of each column of `beta`.
        rows: The row indices of the topics to rank.
        counts: The corpus count of each term, or None if the ranking does not use counts.
        excluded: Whether each term is excluded, or None if `exclude` was not passed.
    """

    beta: Matrix
    terms: Terms
    rows: Sequence[int]
    counts: Counts | None
    excluded: NDArray[np.bool_] | None


def rank_terms(
    selection: Selection,
    options: RankOptions,
    term_counts: TermCounts | None = None,
    *,
    ranks_every_topic: bool = False,
) -> Ranking:
    """Rank the selected topics. `term_counts` takes precedence over the models' counts.

    With `ranks_every_topic`, `lists` covers all topics, and `keys` only the selected topics.
    On a matrix of counts, `options.exclude` ignores letter case.
    """
    models = selection.models
    rows = selection.rows
    if ranks_every_topic:
        rows = [range(len(model.topic_ids)) for model in models]
    counts = _align_counts(selection, options, term_counts)
    inputs = [
        RankInput(
            model.beta,
            model.terms,
            model_rows,
            model_counts,
            options.find_excluded(model.terms, model.is_count_matrix),
        )
        for model, model_rows, model_counts in zip(models, rows, counts, strict=True)
    ]
    keys = selection.build_keys()
    check_result_memory([model.beta for model in models], rows, len(keys.groups), options)
    ranked_terms = _call_core(rank_models, selection, inputs, options)
    _warn_of_single_topics(selection, options.measures)
    return Ranking(keys, options.measures, ranked_terms)


def build_exclusivity_frame(selection: Selection, options: RankOptions) -> pl.DataFrame:
    inputs = [
        RankInput(model.beta, model.terms, rows, None, None)
        for model, rows in zip(selection.models, selection.rows, strict=True)
    ]
    scores = _call_core(compute_exclusivity, selection, inputs, options)
    return build_topic_frame(selection.build_keys(), pl.Series("exclusivity", scores, pl.Float64))


def _call_core[T](
    function: Callable[[list[RankInput], RankOptions], T],
    selection: Selection,
    inputs: list[RankInput],
    options: RankOptions,
) -> T:
    """Call `function`, and convert its errors to ones that name the group, topic or parameter."""
    try:
        return function(inputs, options)
    except MatrixError as error:
        model_index = error.args[1]
        value_error = selection.models[model_index].convert_matrix_error(error)
        raise add_group_context(selection.groups, model_index, value_error) from None
    except MemoryError:
        raise InputSizeError(
            "out of memory; request fewer terms with ",
            format_keyword("n_terms"),
            ", or use fewer ",
            format_keyword("threads"),
        ) from None


def _align_counts(
    selection: Selection, options: RankOptions, term_counts: TermCounts | None
) -> Sequence[Counts | None]:
    """Return each model's counts in the order of its terms, or None if `options` needs none."""
    requirement = options.find_count_requirement()
    counts: Sequence[Counts | None] = [model.counts for model in selection.models]
    if term_counts is not None:
        counts = align_counts(term_counts, [model.terms for model in selection.models])
    elif requirement and not selection.has_counts():
        alternative: list[str | Argument] = [", or omit it from ", format_keyword("measure")]
        raise InputValueError(
            requirement,
            " requires each term's count in the corpus, but the model has no counts; pass ",
            format_keyword("counts"),
            " (a table with the columns 'term' and 'count', or the corpus)",
            *(alternative if requirement in options.measures else []),
        )
    return counts if requirement else [None] * len(counts)


def _warn_of_single_topics(selection: Selection, measures: list[str]) -> None:
    indices = [index for index, model in enumerate(selection.models) if len(model.topic_ids) == 1]
    if indices and (comparative_measures := list(filter(compares_topics, measures))):
        subject = "the model has"
        if selection.groups:
            keys = get_group_keys(selection.groups)
            subject = f"some groups ({format_preview(keys[index] for index in indices)}) have"
        warn(
            f"{subject} only one topic, so no terms are ranked by "
            f"{' or '.join(comparative_measures)}; these measures require at least two topics"
        )


def get_default_measures(models: Sequence[ModelData], are_counts_given: bool) -> list[Measure]:
    """Return the measures of `stm::labelTopics`, without lift if there are no term counts.

    If all `models` are class models, log_likelihood is added as the first measure.
    """
    measures: list[Measure] = ["prob", "frex", "lift", "score"]
    if not are_counts_given and any(model.counts is None for model in models):
        measures.remove("lift")
    if all(model.is_count_matrix for model in models):
        return ["log_likelihood", *measures]
    return measures
