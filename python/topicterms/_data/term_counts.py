"""Counts that are labelled with their terms, and their alignment with a vocabulary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import Terms
from topicterms._data.counts import Counts, check_count_length
from topicterms._data.matrix import make_read_only
from topicterms._data.vocabulary import convert_to_series
from topicterms._utils.errors import warn
from topicterms._utils.introspection import format_preview


class TermCounts(NamedTuple):
    """One count per element of `terms`, which may contain duplicates."""

    terms: Terms
    counts: Counts

    def sum_duplicates(self) -> "TermCounts":
        unique_terms, term_ids = self.terms.encode()
        sums = np.bincount(term_ids, self.counts)
        return TermCounts(unique_terms, make_read_only(sums, np.float64))

    def align_to(self, vocab: Terms) -> tuple[Counts, NDArray[np.uint32]]:
        """Return the counts in the order of `vocab`, and the indices of its terms that have none.

        `self.terms` must be unique; call `sum_duplicates` first.
        """
        source_indices = self.terms.find(vocab)
        missing_indices = np.flatnonzero(source_indices == len(self.terms)).astype(np.uint32)
        if len(missing_indices) == len(vocab):
            raise make_disjoint_vocab_error(self.terms, vocab)
        counts = self.counts.take(source_indices, mode="clip")
        counts[missing_indices] = 0
        return make_read_only(counts, np.float64), missing_indices


def make_disjoint_vocab_error(terms: Terms, vocab: Terms) -> ValueError:
    return ValueError(
        f"the corpus ({format_preview(terms)}) has no term in common with the vocabulary "
        f"({format_preview(vocab)}); pass the tokens that the model was fitted on, or their counts"
    )


def align_counts(term_counts: TermCounts, vocabularies: Sequence[Terms]) -> list[Counts]:
    """Return `term_counts` in the order of each vocabulary, and warn about terms with no count.

    `term_counts` is indexed once, so each vocabulary takes time linear in its length.
    """
    aligned_counts: list[Counts] = []
    missing_terms: dict[str, None] = {}
    unique_counts = None
    for index, vocab in enumerate(vocabularies):
        if index and vocab == vocabularies[index - 1]:
            aligned_counts.append(aligned_counts[-1])
            continue
        counts = term_counts.counts
        if vocab != term_counts.terms:
            unique_counts = unique_counts or term_counts.sum_duplicates()
            counts, missing_indices = unique_counts.align_to(vocab)
            missing_terms |= dict.fromkeys(vocab.take(missing_indices).tolist())
        check_count_length(counts, len(vocab))
        aligned_counts.append(counts)
    if missing_terms:
        size_text = f" {len(vocabularies[0]):,}" if len(vocabularies) == 1 else ""
        warn(
            f"{len(missing_terms):,} of the model's{size_text} terms are not in counts and are "
            f"assigned a count of 0: {format_preview(missing_terms)}"
        )
    return aligned_counts


def build_count_frame(term_counts: TermCounts, vocab: Terms | None) -> pl.DataFrame:
    terms, counts = term_counts
    if vocab is None and terms.find_duplicate() is not None:
        terms, counts = term_counts.sum_duplicates()
    elif vocab is not None and vocab != terms:
        terms = vocab
        counts, _ = term_counts.sum_duplicates().align_to(vocab)
    fits_int64 = counts.max(initial=0) < 2**63
    count_column = pl.Series("count", counts.astype(np.int64) if fits_int64 else counts)
    return pl.DataFrame([convert_to_series(terms), count_column])
