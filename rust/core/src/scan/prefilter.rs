//! The prefilter, which reduces each row of a dense matrix to a small set of candidates.
//!
//! Computing a measure for every value is expensive, and only the top `n_terms` are returned. Each
//! measure therefore defines a cheap key, β / divisor, with one divisor for each term. The key
//! either increases with the measure or is an upper bound on it. The scan marks a value as a
//! candidate if any of its keys exceeds the topic's threshold for that key (`key_divisors`). The
//! measure then ranks only the candidates, and verifies that the last of its top terms is above the
//! bound that the threshold implies for all other values. If it is not, the full row is ranked.
//! The thresholds therefore affect only the speed, and never the result.
//!
//! # Threshold sampling
//!
//! The thresholds must exist before the scan, so they are estimated from a sample of the columns.
//! The sample is evenly spaced, with a deterministic jitter, and each sampled column represents
//! about a twelfth of FREX's search depth. The sampled columns get the same statistics and keys as
//! in the scan. For each topic and key, the threshold is then a value that a target number of
//! sampled keys reach: 5 for most measures, and up to 48 for FREX, which needs more depth. For a
//! typical `n_terms`, some hundreds of terms of the full row pass each threshold.
//!
//! Smoothed counts produce large groups of equal keys. If the threshold falls on such a group, it
//! is moved just above the group, since the group would otherwise make much of the row candidates.

use fearless_simd::dispatch;

use super::key_divisors::KeyDivisors;
use super::tile_summarizer::TileSummarizer;
use crate::error::{Result, try_zeroed_vec};
use crate::executor::Executor;
use crate::math::min;
use crate::matrix::dense::{Dense, Float};
use crate::matrix::scale::Normalization;
use crate::matrix::strip::{STRIP_WIDTH, Strip};
use crate::matrix::tile::Tile;
use crate::measures::frex::estimate_search_depth;
use crate::prefetch::TilePrefetcher;
use crate::request::{Measure, Request};
use crate::select::{count_matching, find_threshold};
use crate::thresholds::{RELATIVE_TOLERANCE, Thresholds, UNDERFLOW_LIMIT};

/// The threshold of a key that is not in use, which is too large for that key to exceed. It is also
/// the upper limit of every other threshold.
const MAX_THRESHOLD: f64 = 1.0 / UNDERFLOW_LIMIT;

pub struct Prefilter {
    /// The measures whose keys are tested, in the order of `Measure::ALL`.
    pub measures: Vec<Measure>,
    /// The thresholds of each topic.
    pub thresholds: Vec<Thresholds>,
}

impl Prefilter {
    /// Estimates the thresholds from a sample of the columns of `matrix`.
    ///
    /// Returns `None` if no requested measure has a key, if `n_terms` is zero, or if the rows are
    /// so short that a large fraction of their values would be candidates.
    pub fn from_sample<T: Float>(
        executor: Executor,
        matrix: &Dense<T>,
        normalization: &Normalization,
        summarizer: &TileSummarizer,
    ) -> Result<Option<Self>> {
        let request = summarizer.request;
        let search_depth = estimate_search_depth(request.n_terms);
        let is_key_required = |&measure: &Measure| {
            let is_used_by_frex = measure == Measure::Prob && request.has_measure(Measure::Frex);
            measure.has_prefilter() && (request.has_measure(measure) || is_used_by_frex)
        };
        let measures = Vec::from_iter(Measure::ALL.into_iter().filter(is_key_required));
        if measures.is_empty() || request.n_terms == 0 || search_depth > matrix.term_count / 4 {
            return Ok(None);
        }

        // Copy the sampled columns into tiles, and compute the key divisors of each tile.
        let topic_count = matrix.topic_count;
        let sampled_terms = sample_terms(matrix.term_count, search_depth);
        let is_log_scale = normalization.is_log_scale();
        let mut tiles = try_zeroed_vec::<Strip>(sampled_terms.len() / STRIP_WIDTH * topic_count)?;
        let jobs = sampled_terms.chunks(STRIP_WIDTH).zip(tiles.chunks_mut(topic_count));
        let divisors_by_tile = executor.map_jobs(jobs, |(terms, buffer)| {
            matrix.gather_columns(terms, normalization.padding_value(), buffer);
            Ok(dispatch!(executor.simd_level, simd => {
                normalization.normalize_tile(buffer);
                let counts = summarizer.gather_counts(terms.iter().copied())[0];
                let tile = &mut Tile::from_buffer(buffer);
                let prefetcher = TilePrefetcher::DISABLED;
                let columns =
                    summarizer.summarize_tile(simd, tile, is_log_scale, counts, prefetcher);
                KeyDivisors::new(&measures, &columns, request)
            }))
        })?;

        // For each topic and measure, compute the sampled keys and choose a threshold among them.
        let thresholds = executor.map_jobs_with_scratch(
            0..topic_count,
            || vec![[0.0; STRIP_WIDTH]; divisors_by_tile.len()],
            |sampled_keys, topic| {
                let mut thresholds = Thresholds([MAX_THRESHOLD; Measure::COUNT]);
                for &measure in &measures {
                    dispatch!(executor.simd_level, _ => {
                        let strips = tiles[topic..].iter().step_by(topic_count);
                        for ((keys, strip), divisors) in
                            sampled_keys.iter_mut().zip(strips).zip(&divisors_by_tile)
                        {
                            *keys = *divisors.compute_keys(measure, strip);
                        }
                    });
                    let threshold = choose_threshold(
                        executor,
                        sampled_keys.as_flattened(),
                        choose_target_count(measure, request),
                        topic_count,
                    );
                    thresholds.0[measure as usize] = min(MAX_THRESHOLD, threshold);
                }
                Ok(thresholds)
            },
        )?;
        Ok(Some(Self { measures, thresholds }))
    }
}

/// Returns the indices of the columns to sample. Their number is a multiple of `STRIP_WIDTH`.
///
/// Each represents `search_depth / 12` terms, or more in very long rows, where the sample size is
/// limited to 6 √`term_count`.
fn sample_terms(term_count: usize, search_depth: usize) -> Vec<usize> {
    let sample_size =
        (12 * term_count / search_depth).min(6 * term_count.isqrt()).next_multiple_of(STRIP_WIDTH);
    let stride = term_count as f64 / sample_size as f64;
    let choose_term = |i: usize| {
        // The jitter prevents aliasing with any periodic pattern in the vocabulary.
        let jitter = ((i + 2) * 157 % 512) as f64 / 512.0;
        ((i as f64 + jitter) * stride) as usize
    };
    // Terms are sampled in adjacent pairs, which share a cache line.
    (0..sample_size).step_by(2).flat_map(|i| [choose_term(i) & !1, choose_term(i) | 1]).collect()
}

/// Returns a threshold just below a key that at least `target_count` of `sampled_keys` reach, or
/// just above that key if too many others tie with it.
fn choose_threshold(
    executor: Executor,
    sampled_keys: &[f64],
    target_count: usize,
    topic_count: usize,
) -> f64 {
    let pivot = find_threshold(executor, sampled_keys, target_count);
    let below_pivot = pivot * (1.0 - 10.0 * RELATIVE_TOLERANCE);
    let above_pivot = pivot * (1.0 + 10.0 * RELATIVE_TOLERANCE);
    let greater_count = count_matching(executor, sampled_keys, move |key| key > above_pivot);
    let at_least_count = count_matching(executor, sampled_keys, move |key| key > below_pivot);
    // If no key is greater, the ties may be the top terms, so more of them are accepted. This is
    // common: about 1/K of the rarest terms occur only in this topic, and their keys are equal.
    let max_tie_count =
        if greater_count == 0 { sampled_keys.len() / topic_count.min(8) } else { 3 * target_count };
    if at_least_count - greater_count > max_tie_count { above_pivot } else { below_pivot }
}

/// Returns the number of sampled keys that should reach the threshold of `measure`.
fn choose_target_count(measure: Measure, request: &Request) -> usize {
    const DEFAULT_TARGET_COUNT: usize = 5;
    // The lower the weight of an ordering, the deeper FREX searches it. An ordering with a weight
    // of zero is not searched at all.
    let choose_frex_count = |weight: f64| {
        if weight == 0.0 { DEFAULT_TARGET_COUNT } else { (6.0 / weight).clamp(8.0, 48.0) as usize }
    };
    match measure {
        Measure::Prob if request.has_measure(Measure::Frex) => {
            choose_frex_count(request.frex_weight)
        }
        Measure::Frex => choose_frex_count(1.0 - request.frex_weight),
        _ => DEFAULT_TARGET_COUNT,
    }
}
