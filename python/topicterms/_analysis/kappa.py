"""Ranks terms by kappa, the deviation from the baseline in an stm fit with a content covariate.

The kappa matrix has a row for each topic, followed by a row for each group. If the fit has
interactions, a row for each (group, topic) pair follows, ordered by group and then by topic.
"""

import numpy as np
import polars as pl

from topicterms._analysis.frames import Ranking, TopicKeys, build_long_frame
from topicterms._analysis.selection import Selection
from topicterms._core import RankedTerms, select_top_terms
from topicterms._data.model_data import AnyModelData, GroupedModelData, get_group_keys
from topicterms._data.options import RankOptions
from topicterms._utils.type_aliases import TopicIds

# stm lists only the terms whose kappa exceeds this value.
_KAPPA_THRESHOLD = 1e-3


def build_kappa_frame(
    model: AnyModelData, topics: TopicIds | None, options: RankOptions
) -> pl.DataFrame:
    """Return the top terms of each selected topic, each group, and their interactions."""
    if not isinstance(model, GroupedModelData) or model.kappa is None:
        raise ValueError(
            "the model has no kappa; expected an stm fit with a content covariate and "
            "beta$kappa$params. Rank other models by a measure, such as frex"
        )
    first_model = model.models[0]
    topic_ids, terms = first_model.topic_ids, first_model.terms
    group_keys = get_group_keys(model.group_columns)
    topic_count, group_count = len(topic_ids), len(group_keys)
    topic_indices = Selection(first_model, None, topics).rows[0]

    # Each effect is a tuple of (row index in `model.kappa`, group key, topic id).
    effects = [(index, None, topic_ids[index]) for index in topic_indices]
    effects += [(topic_count + index, key, None) for index, key in enumerate(group_keys)]
    if len(model.kappa) > topic_count + group_count:
        for group_index, key in enumerate(group_keys):
            offset = topic_count + group_count + group_index * topic_count
            effects += [(offset + index, key, topic_ids[index]) for index in topic_indices]

    is_excluded = options.find_excluded(terms)
    term_id_lists, value_lists = [], []
    for row_index, _, _ in effects:
        kappa = model.kappa[row_index]
        term_ids = select_top_terms(kappa, options.n_terms, _KAPPA_THRESHOLD, is_excluded)
        term_id_lists.append(term_ids)
        value_lists.append(kappa[term_ids])
    keys = TopicKeys(
        [pl.Series("group", [key for _, key, _ in effects], model.groups.dtypes[0])],
        pl.Series("topic", [topic_id for _, _, topic_id in effects], pl.Int64),
    )
    ranked_terms = RankedTerms(
        list(map(len, term_id_lists)),
        terms,
        np.concatenate(term_id_lists).astype(np.uint32),
        np.concatenate(value_lists),
    )
    return build_long_frame(Ranking(keys, ["kappa"], ranked_terms))
