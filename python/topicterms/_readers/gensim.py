"""Reader for gensim's LdaModel and its subclasses, Nmf, HdpModel, EnsembleLda and LdaSeqModel."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from topicterms._data.builders import build_grouped_model
from topicterms._data.model_data import AnyModelData
from topicterms._data.shares import Shares, SharesError
from topicterms._data.vocabulary import ResolvedVocab
from topicterms._readers.fitted import build_fitted_model, find_unused_online_topics
from topicterms._utils.introspection import is_library_instance

_SUPPORTED_CLASSES = ("LdaModel", "Nmf", "HdpModel", "EnsembleLda", "LdaSeqModel")


def read_model(model: Any, vocab: ResolvedVocab) -> AnyModelData:
    """Read a gensim model. An LdaSeqModel gives a group for each time slice."""
    class_name = type(model).__name__
    if not is_library_instance(model, "gensim", *_SUPPORTED_CLASSES):
        is_lsi = is_library_instance(model, "gensim", "LsiModel")
        reason = " (its loadings are signed)" if is_lsi else ""
        raise ValueError(
            f"gensim's {class_name} has no probabilities{reason}; expected one of "
            f"{', '.join(_SUPPORTED_CLASSES)}"
        )
    if is_library_instance(model, "gensim", "LdaModel") and model.state is None:
        raise ValueError(
            f"the {class_name} has no state: load it again with its .state file in the same "
            "directory"
        )
    if not _is_trained(model):
        raise ValueError(f"the {class_name} is not trained: train it on a corpus first")
    has_time_slices = is_library_instance(model, "gensim", "LdaSeqModel")
    if has_time_slices:
        beta = np.exp([chain.e_log_prob for chain in model.topic_chains])
    else:
        with np.errstate(invalid="ignore"):  # Nmf divides an all-zero topic by its sum.
            beta = model.get_topics()
    if not len(beta):
        raise ValueError(
            f"the {class_name} has no stable topics; expected at least one. Call recluster() with "
            "a larger eps"
        )

    terms = model.id2word
    counts = None
    if terms is None or is_library_instance(terms, "gensim", "FakeDict", "HashDictionary"):
        terms = vocab
    elif len(terms) != beta.shape[1]:
        raise ValueError(
            f"the {class_name} has {beta.shape[1]:,} terms, but id2word has {len(terms):,}. The "
            "dictionary has changed since fitting: set id2word to the original one, or refit"
        )
    elif is_library_instance(terms, "gensim", "Dictionary"):
        counts = _read_term_counts(terms)
        terms = terms.token2id
    if has_time_slices:
        time_indices = range(beta.shape[2])
        matrices = [beta[:, :, time_index] for time_index in time_indices]
        grouped_model = build_grouped_model(
            time_indices, matrices, terms, counts, documents=model.time_slice
        )
        read_groups = partial(np.repeat, time_indices, model.time_slice)
        shares = Shares(range(len(beta)), lambda: model.gammas, read_groups=read_groups)
        return replace(grouped_model, shares=shares)
    # A model converted from another type has no updates, and its `sstats` are probabilities, not
    # token counts.
    if is_library_instance(model, "gensim", "LdaModel") and model.num_updates:
        token_counts = model.state.sstats.sum(axis=1, dtype=np.float64)
        is_empty = token_counts < 1
        if is_empty.any() and _find_bias_cause(model, counts):
            weights = model.state.get_lambda()
            is_empty = find_unused_online_topics(weights, model.state.eta, is_empty)
        read_sizes = partial(_get_lda_sizes, model, token_counts, counts)
        return build_fitted_model(beta, terms, counts, is_empty=is_empty, read_sizes=read_sizes)
    return build_fitted_model(
        beta,
        terms,
        counts,
        is_empty=_find_empty_topics(model),
        is_topic_count_fixed=not is_library_instance(model, "gensim", "HdpModel"),
    )


def _get_lda_sizes(
    model: Any, token_counts: NDArray[np.float64], term_counts: NDArray[np.float64] | None
) -> NDArray[np.float64]:
    """Return `token_counts`, or raise `SharesError` if they are not totals over the corpus."""
    if cause := _find_bias_cause(model, term_counts):
        is_multicore = is_library_instance(model, "gensim", "LdaMulticore")
        raise SharesError(
            f"the {type(model).__name__}'s topic sizes are not totals over the corpus: {cause}. "
            "Pass the documents as well, with topic_shares(model, corpus), "
            f"or fit it in one call with {'batch=True' if is_multicore else 'update_every=0'}"
        )
    return token_counts


def _find_bias_cause(model: Any, term_counts: NDArray[np.float64] | None) -> str | None:
    """Return why `state.sstats` is not a total over the corpus, or None if it is one.

    Each update blends one batch's totals into `sstats`, and the first has the weight
    `offset ** -decay`. The result is a total only if every batch is the full corpus, and the first
    update replaces the random initial values.
    """
    if is_library_instance(model, "gensim", "LdaMulticore"):
        chunks_per_batch = 0 if model.batch else model.workers
    else:
        chunks_per_batch = (model.update_every or 0) * model.numworkers
    batch_size = chunks_per_batch * model.chunksize
    document_count = model.state.numdocs
    if 0 < batch_size < document_count:
        return (
            f"it was fitted online, on {document_count:,} documents in batches of {batch_size:,}, "
            "and the last batches have the most weight"
        )
    if model.offset**model.decay != 1:
        return f"with offset={model.offset} instead of 1, they include the random initial values"
    # gensim does not record calls of `update`. It scales a later call's documents up to the size of
    # the full corpus, so their terms exceed `term_counts` by more than rounding error.
    if term_counts is not None:
        sstats = model.state.sstats
        tolerance = float(np.finfo(sstats.dtype).eps) ** 0.5
        if (sstats.sum(axis=0, dtype=np.float64) > term_counts * (1 + tolerance)).any():
            return "they exceed the counts in its dictionary, as after a further call of update()"
    return None


def _find_empty_topics(model: Any) -> NDArray[np.bool_] | None:
    """Return the mask of empty topics for an Nmf or HdpModel, and None for any other `model`."""
    if is_library_instance(model, "gensim", "Nmf"):
        return np.asarray(~model._W.any(axis=0))
    if is_library_instance(model, "gensim", "HdpModel"):
        return _find_unused_hdp_topics(model)
    return None


def _find_unused_hdp_topics(model: Any) -> NDArray[np.bool_]:
    """Return the mask of an HdpModel's topics that have no tokens.

    `m_lambda_sum` is a running average that retains a fraction of the random initial values. Their
    expected contribution is subtracted, and their variance remains as noise.
    """
    retained_fraction = np.exp(model.m_r[-1])
    initial_sum = model.m_D * 100 / model.m_T
    token_counts = model.m_lambda_sum - retained_fraction * (initial_sum - model.m_eta * model.m_W)
    noise = retained_fraction * initial_sum / np.sqrt(model.m_W)
    is_unused: NDArray[np.bool_] = token_counts < max(1, 4 * noise)
    # Only inference on the training corpus can show that a topic within the noise is used.
    inferred_counts = np.zeros(len(token_counts))
    with suppress(OSError):  # The file of a streamed corpus may have been deleted.
        for document in () if model.corpus is None else model.corpus:
            if not is_unused.any():
                break
            document_length = sum(count for _, count in document)
            for topic_index, proportion in model[document]:
                inferred_counts[topic_index] += proportion * document_length
            is_unused &= inferred_counts < 1
    return is_unused


def _is_trained(model: Any) -> bool:
    if is_library_instance(model, "gensim", "LdaModel"):
        # A converted model also has no updates, but its `sstats` differ from the random initial
        # values, which are near 1.
        return bool(model.num_updates or not np.allclose(model.state.sstats, 1, atol=0.8))
    if is_library_instance(model, "gensim", "Nmf"):
        return model._W is not None
    if is_library_instance(model, "gensim", "LdaSeqModel"):
        return hasattr(model, "gammas")
    return bool(getattr(model, "m_num_docs_processed", True))


def _read_term_counts(dictionary: Any) -> NDArray[np.float64] | None:
    """Return `dictionary.cfs` as a vector.

    The result is None if `cfs` is empty (after `from_corpus`) or stale (after `merge_with`).
    """
    term_counts = np.zeros(len(dictionary))
    document_counts = np.zeros(len(dictionary))
    for vector, counts_by_id in (
        (term_counts, getattr(dictionary, "cfs", {})),
        (document_counts, dictionary.dfs),
    ):
        if len(counts_by_id) != len(vector) or max(counts_by_id) >= len(vector):
            return None
        vector[np.fromiter(counts_by_id, np.intp)] = np.fromiter(counts_by_id.values(), np.float64)
    is_unfiltered = document_counts.sum() == dictionary.num_nnz
    is_stale = (term_counts < document_counts).any() or (
        is_unfiltered and term_counts.sum() != dictionary.num_pos
    )
    return None if is_stale or not term_counts.any() else term_counts
