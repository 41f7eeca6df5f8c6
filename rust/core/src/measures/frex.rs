//! FREX: the weighted harmonic mean of a term's frequency rank and exclusivity rank.
//!
//! FREX = 1 / (w/F + (1 − w)/E), where F and E are normalized ranks in (0, 1] (see `ranks`).
//! Computing it for every term would take two full sorts of each row. FREX increases with both
//! ranks, however, so the top terms are near the top of both orderings.
//!
//! # Iterative deepening
//!
//! Each round computes exact ranks for the first `depth` keys of each ordering, and an upper bound
//! for the rank of all lower keys. The candidates are the terms with an exact rank in both
//! orderings. The best `n_terms` candidates are the result if the last of them has a higher FREX
//! than any other term can have. There are three kinds of other term:
//!
//! - A term below the depth by exclusivity has E ≤ the exclusivity bound. Its FREX is first bounded
//!   with F = 1. If that is not sufficient, it is bounded with the highest F of any such term.
//! - A term below the depth by frequency is the symmetric case.
//! - A term that the prefilter dropped is below the depth in both orderings, so both bounds apply.
//!
//! If a check fails, the next round uses a greater depth, up to a full sort of the row. If the row
//! had only the prefilter's candidates and that fails too, the caller retries with the full row.
//!
//! # Prefilter keys
//!
//! FREX has no single key. The prefilter keeps a value if either its probability (the key of
//! `Prob`) or its exclusivity (the key of `Frex`) exceeds the threshold. All values above either
//! threshold are therefore present, so their ranks in that ordering are exact. With the shrinkage
//! weight L, the exclusivity is L/K + β / divisor, where the divisor is Σβ / (1 − L).

use super::exclusivity::{compute_exclusivities, compute_zero_exclusivities};
use super::kernel::MeasureKernel;
use super::ranks::{ImplicitZeros, KeyOrdering, PartialRanks, convert_offset_to_rank};
use crate::column_statistics::TileStatistics;
use crate::math::{exp, max, next_greater};
use crate::matrix::strip::{Strip, strip};
use crate::request::{Measure, Request, RequiredStatistics};
use crate::select::{
    count_matching, find_max, find_set_bits, gather_values, mask_at_least, select_top_k,
};
use crate::thresholds::UNDERFLOW_LIMIT;
use crate::topic_row::{OmittedValues, TopTerms, TopicRow};

/// Returns a depth in both orderings that nearly always contains the top `n_terms` of real models.
pub fn estimate_search_depth(n_terms: usize) -> usize {
    380 + 13 * n_terms
}

#[inline(always)]
fn compute_frex(frequency_weight: f64, frequency_rank: f64, exclusivity_rank: f64) -> f64 {
    1.0 / (frequency_weight / frequency_rank + (1.0 - frequency_weight) / exclusivity_rank)
}

pub struct Frex;

impl MeasureKernel for Frex {
    const HAS_PREFILTER: bool = true;

    fn require_statistics(required: &mut RequiredStatistics, request: &Request) {
        required.sum = true;
        required.shrinkage |= request.shrink;
    }

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        let exclusivities = compute_exclusivities(row);
        let orderings = build_orderings(row, &exclusivities);
        let mut depth = choose_initial_depth(row);
        loop {
            let [frequency, exclusivity] =
                orderings.each_ref().map(|ordering| ordering.rank_to_depth(row.executor, depth));
            let top_terms = find_top_terms_at_depth(row, &frequency, &exclusivity);
            if top_terms.is_some()
                || depth >= row.values.len()
                || row.executor.check_cancelled().is_err()
            {
                return top_terms;
            }
            // Ranking by counting is quadratic in the depth, so small depths grow more slowly.
            depth *= if depth < 500 { 2 } else { 4 };
        }
    }

    #[inline(always)]
    fn compute_key_divisors(columns: &TileStatistics, _: &Request) -> Strip {
        let sum = columns.sum;
        let sum = if columns.is_log_scale { strip!(|i| exp(sum[i])) } else { sum };
        let divisors = strip!(|i| sum[i] / max(1e-30, 1.0 - columns.shrinkage[i]));
        // The prefilter detects an underflowed sum by its small divisor, so shrinkage must not
        // increase that divisor.
        strip!(|i| if sum[i] < UNDERFLOW_LIMIT { sum[i] } else { divisors[i] })
    }
}

/// Returns the depth of the first round. A small vocabulary needs less than the estimated depth.
/// A long row, for which the prefilter's candidates were insufficient, needs more.
fn choose_initial_depth(row: &TopicRow) -> usize {
    let n_terms = row.request.n_terms;
    (estimate_search_depth(n_terms) / 3)
        .min(3 * n_terms + row.term_count / 64)
        .max(row.values.len() / 64)
}

/// Runs one round: returns the best terms among those with an exact rank in both orderings, or
/// `None` if another term could have a FREX as high as the last of them.
fn find_top_terms_at_depth(
    row: &TopicRow,
    frequency: &PartialRanks,
    exclusivity: &PartialRanks,
) -> Option<TopTerms> {
    let executor = row.executor;
    let weight = row.request.frex_weight;
    let n_terms = row.request.n_terms;

    // An ordering with a weight of zero does not restrict the candidates.
    let min_frequency = if weight == 0.0 { f64::NEG_INFINITY } else { frequency.min_exact_key };
    let min_exclusivity = if weight == 1.0 { f64::NEG_INFINITY } else { exclusivity.min_exact_key };
    let zero = row.normalization.zero_value();
    let mut candidate_mask =
        mask_at_least(executor, row.reportable_values(), max(min_frequency, next_greater(zero)));
    let exclusivity_mask = mask_at_least(executor, exclusivity.keys(), min_exclusivity);
    candidate_mask.iter_mut().zip(exclusivity_mask).for_each(|(word, other)| *word &= other);
    let candidates = find_set_bits(executor, &candidate_mask);
    let count_reportable_terms =
        || count_matching(executor, row.reportable_values(), move |value| value > zero);
    if candidates.len() < n_terms && candidates.len() != count_reportable_terms() {
        return None;
    }

    let frequency_ranks = frequency.compute_ranks(&candidates);
    executor.check_cancelled().ok()?;
    let exclusivity_ranks = exclusivity.compute_ranks(&candidates);
    executor.check_cancelled().ok()?;
    let frex_values = executor.map_elements(
        [&frequency_ranks, &exclusivity_ranks],
        move |[frequency_rank, exclusivity_rank]| {
            compute_frex(weight, frequency_rank, exclusivity_rank)
        },
    );
    let top_terms = TopTerms::from_iter(
        select_top_k(executor, &frex_values, n_terms, f64::NEG_INFINITY)
            .into_iter()
            .map(|index| (candidates[index as usize], frex_values[index as usize])),
    );

    let frequency_bound = frequency.rank_upper_bound;
    let exclusivity_bound = exclusivity.rank_upper_bound;
    if let Some(&(_, last_frex)) = top_terms.get(n_terms - 1) {
        // Every non-candidate is below the depth in one ordering. Even a rank of 1 in the other
        // ordering rarely compensates for that, so the search for its actual rank rarely runs.
        let frequent_term_may_qualify = compute_frex(weight, 1.0, exclusivity_bound) >= last_frex
            && find_best_excluded_rank(row, frequency, exclusivity.keys(), min_exclusivity)
                .is_some_and(|rank| compute_frex(weight, rank, exclusivity_bound) >= last_frex);
        if frequent_term_may_qualify {
            return None;
        }
        let exclusive_term_may_qualify = compute_frex(weight, frequency_bound, 1.0) >= last_frex
            && find_best_excluded_rank(row, exclusivity, frequency.keys(), min_frequency)
                .is_some_and(|rank| compute_frex(weight, frequency_bound, rank) >= last_frex);
        if exclusive_term_may_qualify {
            return None;
        }
    }
    row.verify_top_terms(top_terms, |_| compute_frex(weight, frequency_bound, exclusivity_bound))
}

/// Returns the highest rank in `ranks` of a reportable term that the other ordering excludes from
/// the candidates, because its element of `other_keys` is below `min_other_key`.
fn find_best_excluded_rank(
    row: &TopicRow,
    ranks: &PartialRanks,
    other_keys: &[f64],
    min_other_key: f64,
) -> Option<f64> {
    let zero = row.normalization.zero_value();
    let excluded_keys = row.executor.map_elements(
        [row.reportable_values(), ranks.keys(), other_keys],
        move |[value, key, other_key]| {
            if (value > zero) & (other_key < min_other_key) { key } else { f64::NEG_INFINITY }
        },
    );
    let max_key = find_max(row.executor, &excluded_keys);
    (max_key > f64::NEG_INFINITY).then(|| ranks.compute_key_rank(max_key))
}

/// The frequency ranks and the exclusivities of a topic's most probable terms.
pub struct MostProbableTerms {
    frequency_ranks: Vec<f64>,
    pub exclusivities: Vec<f64>,
}

impl MostProbableTerms {
    /// Returns `None` if the candidates in `row` may not contain all of the most probable terms.
    pub fn from_candidates(row: &TopicRow) -> Option<Self> {
        let top_terms = row.verify_top_terms(row.select_most_probable_terms(), |thresholds| {
            thresholds.upper_bound(Measure::Prob)
        })?;
        let indices = Vec::from_iter(top_terms.into_iter().map(|(index, _)| index));
        let exclusivities = compute_exclusivities(row);
        let [frequency, _] = build_orderings(row, &exclusivities);
        Some(Self {
            frequency_ranks: frequency.compute_ranks(row.executor, &indices),
            exclusivities: gather_values(&exclusivities, &indices),
        })
    }

    /// Returns the sum of the terms' FREX, given the doubled rank offset of each exclusivity.
    pub fn sum_frex(
        &self,
        frequency_weight: f64,
        doubled_rank_offsets: &[usize],
        term_count: usize,
    ) -> f64 {
        let exclusivity_ranks =
            doubled_rank_offsets.iter().map(|&offset| convert_offset_to_rank(offset, term_count));
        sum_frex_from_ranks(frequency_weight, &self.frequency_ranks, exclusivity_ranks)
    }
}

/// Computes the same sum as `MostProbableTerms::sum_frex` from a full row.
pub fn sum_frex_of_most_probable_terms(row: &TopicRow, frequency_weight: f64) -> f64 {
    let top_terms = row.select_most_probable_terms();
    let indices = Vec::from_iter(top_terms.into_iter().map(|(index, _)| index));
    let exclusivities = compute_exclusivities(row);
    let [frequency_ranks, exclusivity_ranks] = build_orderings(row, &exclusivities)
        .map(|ordering| ordering.compute_ranks(row.executor, &indices));
    sum_frex_from_ranks(frequency_weight, &frequency_ranks, exclusivity_ranks.into_iter())
}

fn sum_frex_from_ranks(
    frequency_weight: f64,
    frequency_ranks: &[f64],
    exclusivity_ranks: impl Iterator<Item = f64>,
) -> f64 {
    frequency_ranks
        .iter()
        .zip(exclusivity_ranks)
        .map(|(&frequency_rank, exclusivity_rank)| {
            compute_frex(frequency_weight, frequency_rank, exclusivity_rank)
        })
        .sum()
}

/// Returns the orderings of `row` by frequency and by exclusivity.
fn build_orderings<'a>(row: &'a TopicRow, exclusivities: &'a [f64]) -> [KeyOrdering<'a>; 2] {
    let [mut frequency, mut exclusivity] = [&row.values, exclusivities].map(|keys| KeyOrdering {
        keys,
        term_count: row.term_count,
        floor: f64::NEG_INFINITY,
        implicit_zeros: None,
    });
    match row.omitted {
        OmittedValues::None => {}
        OmittedValues::Zeros(all_columns) => {
            let stored_columns = compute_zero_exclusivities(&row.statistics, row.topic_count);
            exclusivity.implicit_zeros = Some(ImplicitZeros { all_columns, stored_columns });
        }
        OmittedValues::BelowThresholds(thresholds) => {
            frequency.floor = row.convert_to_row_scale(thresholds.upper_bound(Measure::Prob));
            let upper_bound = thresholds.upper_bound(Measure::Frex);
            // Shrunk exclusivities are never logs.
            exclusivity.floor = if row.request.shrink {
                upper_bound
            } else {
                row.convert_to_row_scale(upper_bound)
            };
        }
    }
    [frequency, exclusivity]
}
