//! Normalized ranks of a topic's values, for FREX.
//!
//! Among V terms, the smallest key has rank 1 and the largest has rank V. Equal keys share their
//! average rank, and every rank is then divided by V.
//!
//! Ranks are computed from the top, so that lower keys need not be sorted or even present. If g
//! keys are greater than a key and q keys equal it (itself included), its average rank is
//! V − g − (q − 1)/2. The integer 2g + q is called the doubled rank offset. It is additive over
//! disjoint sets of keys, so it can be counted in parallel or corrected for keys that are not
//! stored. A small number of ranks is computed by counting, and a large number by sorting.

use crate::executor::Executor;
use crate::math::next_greater;
use crate::select::{
    TopCandidates, count_doubled_rank_offsets, count_matching, gather_values,
    select_top_candidates, sort_by_descending_key,
};

/// Counting compares each query with every key. Above this number of queries, sorting is faster.
const MAX_QUERIES_FOR_COUNTING: usize = 128;

/// The keys by which one topic's terms are ordered: frequencies or exclusivities.
pub struct KeyOrdering<'a> {
    pub keys: &'a [f64],
    /// The size of the vocabulary, which can exceed `keys.len()`.
    pub term_count: usize,
    /// An upper bound on the keys that the prefilter dropped. Ranks are exact only above it.
    pub floor: f64,
    pub implicit_zeros: Option<ImplicitZeros<'a>>,
}

/// The keys of the zeros that a sparse row does not store.
///
/// With shrinkage, a zero has a positive exclusivity and can outrank a stored value. The keys are
/// the multiset difference `all_columns` − `stored_columns`, which avoids a list of size V for each
/// row. Both are sorted in ascending order.
pub struct ImplicitZeros<'a> {
    /// The key of a zero in each column of the matrix.
    pub all_columns: &'a [f64],
    /// The key of a zero in each column in which the row stores a value.
    pub stored_columns: Vec<f64>,
}

/// Exact ranks for the largest keys of an ordering, and an upper bound for the others.
pub struct PartialRanks<'a> {
    executor: Executor<'a>,
    ordering: &'a KeyOrdering<'a>,
    candidates: TopCandidates,
    /// The rank of a key that equals `candidates.threshold`. It is exact if
    /// `candidates.includes_ties`, and `rank_upper_bound` otherwise.
    threshold_rank: f64,
    /// Keys ≥ this value have an exact rank.
    pub min_exact_key: f64,
    /// An upper bound on the rank of every key below `min_exact_key`.
    pub rank_upper_bound: f64,
}

impl KeyOrdering<'_> {
    /// Prepares exact ranks for at least the `depth` largest keys, or for all keys above `floor` if
    /// there are fewer.
    pub fn rank_to_depth<'a>(&'a self, executor: Executor<'a>, depth: usize) -> PartialRanks<'a> {
        let candidates = select_top_candidates(executor, self.keys, depth, self.floor);
        let greater_count = candidates.indices.len();
        let threshold = candidates.threshold;
        let compute_next_rank =
            |ranked_count: usize| (self.term_count - ranked_count) as f64 / self.term_count as f64;
        let (min_exact_key, threshold_rank, rank_upper_bound) = if candidates.includes_ties {
            let tie_count = count_matching(executor, self.keys, move |key| key == threshold);
            let threshold_rank = self.compute_rank(threshold, 2 * greater_count + tie_count);
            (threshold, threshold_rank, compute_next_rank(greater_count + tie_count))
        } else {
            let rank_upper_bound = compute_next_rank(greater_count);
            (next_greater(threshold), rank_upper_bound, rank_upper_bound)
        };
        PartialRanks {
            executor,
            ordering: self,
            candidates,
            threshold_rank,
            min_exact_key,
            rank_upper_bound,
        }
    }

    /// Returns the exact ranks of the keys at `indices`, at any depth. They must exceed `floor`.
    pub fn compute_ranks(&self, executor: Executor, indices: &[u32]) -> Vec<f64> {
        if indices.len() > MAX_QUERIES_FOR_COUNTING {
            return self.rank_to_depth(executor, self.keys.len()).compute_ranks(indices);
        }
        let queries = gather_values(self.keys, indices);
        let offsets = count_doubled_rank_offsets(executor, self.keys, &queries);
        queries
            .into_iter()
            .zip(offsets)
            .map(|(key, offset)| self.compute_rank(key, offset))
            .collect()
    }

    /// Returns the rank of `key`, given its doubled rank offset among `keys`.
    #[inline(always)]
    fn compute_rank(&self, key: f64, mut doubled_rank_offset: usize) -> f64 {
        if let Some(ImplicitZeros { all_columns, stored_columns }) = &self.implicit_zeros {
            doubled_rank_offset += search_doubled_rank_offset(all_columns, key)
                - search_doubled_rank_offset(stored_columns, key);
        }
        convert_offset_to_rank(doubled_rank_offset, self.term_count)
    }
}

/// Converts a key's doubled rank offset among all `term_count` keys to its normalized rank.
#[inline(always)]
pub fn convert_offset_to_rank(doubled_rank_offset: usize, term_count: usize) -> f64 {
    (term_count as f64 - 0.5 * (doubled_rank_offset - 1) as f64) / term_count as f64
}

impl PartialRanks<'_> {
    /// Returns the ranks of the keys at `indices`. A key below `min_exact_key` gets
    /// `rank_upper_bound`.
    pub fn compute_ranks(&self, indices: &[u32]) -> Vec<f64> {
        if indices.len() > MAX_QUERIES_FOR_COUNTING {
            self.rank_by_sorting(indices)
        } else {
            self.rank_by_counting(indices)
        }
    }

    pub fn keys(&self) -> &[f64] {
        self.ordering.keys
    }

    /// Like `compute_ranks`, for a single `key`, which must be an element of `keys()`.
    pub fn compute_key_rank(&self, key: f64) -> f64 {
        if key <= self.candidates.threshold {
            return self.make_below_threshold_ranker()(key);
        }
        let greater_count = count_matching(self.executor, self.keys(), move |other| other > key);
        let at_least_count = count_matching(self.executor, self.keys(), move |other| other >= key);
        self.ordering.compute_rank(key, greater_count + at_least_count)
    }

    /// Returns a function that ranks a key ≤ `candidates.threshold`. It captures only floats, so a
    /// loop over it vectorises.
    fn make_below_threshold_ranker(&self) -> impl Fn(f64) -> f64 + Copy {
        let threshold = self.candidates.threshold;
        let threshold_rank = self.threshold_rank;
        let rank_upper_bound = self.rank_upper_bound;
        move |key| if key == threshold { threshold_rank } else { rank_upper_bound }
    }

    fn rank_by_counting(&self, indices: &[u32]) -> Vec<f64> {
        let ordering = self.ordering;
        let rank_below_threshold = self.make_below_threshold_ranker();
        // `ranks` initially has the keys, each of which is then replaced by its rank.
        let mut ranks = gather_values(ordering.keys, indices);
        let candidate_keys = gather_values(ordering.keys, &self.candidates.indices);
        let offsets = count_doubled_rank_offsets(self.executor, &candidate_keys, &ranks);
        for (rank, offset) in ranks.iter_mut().zip(offsets) {
            let key = *rank;
            *rank = if key > self.candidates.threshold {
                ordering.compute_rank(key, offset)
            } else {
                rank_below_threshold(key)
            };
        }
        ranks
    }

    fn rank_by_sorting(&self, indices: &[u32]) -> Vec<f64> {
        let keys = self.ordering.keys;
        let mut sorted_indices = self.candidates.indices.clone();
        sort_by_descending_key(self.executor, keys, &mut sorted_indices);
        let rank_below_threshold = self.make_below_threshold_ranker();
        let mut ranks = self.executor.map_elements([keys], move |[key]| rank_below_threshold(key));
        let mut greater_count = 0;
        for ties in sorted_indices.chunk_by(|&a, &b| keys[a as usize] == keys[b as usize]) {
            let key = keys[ties[0] as usize];
            let rank = self.ordering.compute_rank(key, 2 * greater_count + ties.len());
            ties.iter().for_each(|&index| ranks[index as usize] = rank);
            greater_count += ties.len();
        }
        gather_values(&ranks, indices)
    }
}

/// Returns the doubled rank offset of `query` among the ascending `sorted_keys`, by binary search.
fn search_doubled_rank_offset(sorted_keys: &[f64], query: f64) -> usize {
    if sorted_keys.last().is_none_or(|&max_key| max_key < query) {
        return 0;
    }
    2 * sorted_keys.len()
        - sorted_keys.partition_point(|&key| key < query)
        - sorted_keys.partition_point(|&key| key <= query)
}
