"""Ranks terms by the difference in probability between two topics, or two groups of one topic."""

import numpy as np
import polars as pl

from topicterms._analysis.frames import Ranking, TopicKeys, build_long_frame
from topicterms._core import RankedTerms, Terms, select_distinct_indices, select_top_terms
from topicterms._data.model_data import AnyModelData, GroupedModelData, ModelData, get_group_keys
from topicterms._data.options import RankOptions
from topicterms._utils.errors import Argument, InputValueError, format_keyword
from topicterms._utils.introspection import format_preview, is_collection


def build_contrast_frame(
    model: AnyModelData, a: object, b: object, topic: object, options: RankOptions
) -> pl.DataFrame:
    """Contrast the topics `a` and `b`, or the groups `a` and `b` within `topic` if grouped."""
    if isinstance(model, GroupedModelData):
        if topic is None:
            raise InputValueError(
                "the model is grouped; select one topic with ",
                format_keyword("topic"),
                " to contrast two groups, or contrast two topics of ",
                Argument("marginal_topic_model", after="(model)"),
            )
        group_keys = get_group_keys(model.group_columns)
        group_indices = [_find_key_index(group_keys, key, "group") for key in (a, b)]
        operands = [(model.models[index], topic) for index in group_indices]
        # polars would interpret a column name such as "^x$" as a regular expression.
        group_columns = [
            column.alias("")[group_indices].alias(column.name) for column in model.groups
        ]
    elif topic is not None:
        raise InputValueError("the model has no groups to contrast; omit ", format_keyword("topic"))
    else:
        operands = [(model, a), (model, b)]
        group_columns = []
    topic_rows = [
        (group_model, _find_key_index(list(group_model.topic_ids), topic_id, "topic"))
        for group_model, topic_id in operands
    ]
    if a == b:
        raise ValueError(f"a and b must differ; got {a!r} for both")
    topic_ids = [group_model.topic_ids[row_index] for group_model, row_index in topic_rows]
    first_model, _ = topic_rows[0]
    keys = TopicKeys(group_columns, pl.Series("topic", topic_ids, first_model.get_topic_dtype()))
    return build_long_frame(Ranking(keys, ["contrast"], _rank_differences(topic_rows, options)))


def _find_key_index(keys: list[object], key: object, key_kind: str) -> int:
    if (is_collection(key) and not isinstance(key, tuple)) or key not in keys:
        raise ValueError(
            f"the model has no {key_kind} {key!r}; expected one of {format_preview(keys)}"
        )
    return keys.index(key)


def _rank_differences(topic_rows: list[tuple[ModelData, int]], options: RankOptions) -> RankedTerms:
    """For each of two (model, row index) pairs, rank the terms that are more probable in it."""
    (a_model, _), (b_model, _) = topic_rows
    terms = a_model.terms
    if b_model.terms != terms:
        terms = Terms([*terms.tolist(), *b_model.terms.tolist()]).encode()[0]
    a_row, b_row = np.zeros((2, len(terms)))
    scales = {model: model.detect_scale() for model in {a_model, b_model}}
    for probabilities, (model, row_index) in zip((a_row, b_row), topic_rows, strict=True):
        column_indices = slice(None) if model.terms == terms else terms.find(model.terms)
        probabilities[column_indices] = model.compute_row_probabilities(row_index, scales[model])

    is_excluded = options.find_excluded(terms, a_model.is_count_matrix)
    term_id_lists, value_lists = [], []
    for probabilities, differences in ((a_row, a_row - b_row), (b_row, b_row - a_row)):
        candidate_count = len(terms) if options.distinct is not None else options.n_terms
        term_ids = select_top_terms(differences, candidate_count, 0, is_excluded)
        if options.distinct is not None:
            term_ids = term_ids[
                select_distinct_indices(
                    terms, term_ids, probabilities, options.n_terms, options.distinct
                )
            ]
        term_id_lists.append(term_ids)
        value_lists.append(differences[term_ids])
    lengths = list(map(len, term_id_lists))
    return RankedTerms(lengths, terms, np.concatenate(term_id_lists), np.concatenate(value_lists))
