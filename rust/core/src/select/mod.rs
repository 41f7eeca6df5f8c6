//! Top-k selection: finds the largest keys of an array without sorting the others.
//!
//! A heap or quickselect branches on every key, and the processor cannot predict those branches.
//! This module uses three vectorised steps instead:
//!
//! 1. `find_threshold` distributes the keys over at least 2k groups and takes the maximum of each.
//!    If k group maxima are ≥ some value, at least k keys are too. It tests `STRIP_WIDTH` of the
//!    maxima as that value, and keeps the largest one that passes.
//! 2. `select_top_candidates` compares all keys with the threshold, and converts the resulting
//!    bitmask to indices (`bitmask`). These are usually not many more than k.
//! 3. `select_top_k` sorts only those indices (`sort`).
//!
//! Keys that equal the threshold get separate treatment, because in a smoothed or mostly zero row
//! they can be the majority. They are never sorted, and are listed only until there are k indices.

mod bitmask;
mod counts;
mod sort;

use fearless_simd::{dispatch, f64x8, prelude::*};

pub use self::bitmask::{find_set_bits, mask_at_least};
use self::counts::count_at_least;
pub use self::counts::{count_doubled_rank_offsets, count_matching};
pub use self::sort::sort_by_descending_key;
use crate::executor::Executor;
use crate::math::{max, next_greater};
use crate::matrix::strip::{STRIP_WIDTH, Strip, strip};

/// Returns `values[index]` for each of `indices`.
pub fn gather_values(values: &[f64], indices: &[u32]) -> Vec<f64> {
    indices.iter().map(|&index| values[index as usize]).collect()
}

/// Returns a threshold such that at least `k` keys, and usually not many more, are ≥ it. Falls
/// back to the minimum key if `k` is over half of the keys, or if no tested value passes.
pub fn find_threshold(executor: Executor, keys: &[f64], k: usize) -> f64 {
    if k <= keys.len() / 2 {
        let maxima = compute_group_maxima(executor, keys, (2 * k).div_ceil(STRIP_WIDTH), 1.0);
        let pivots = strip!(|i| maxima[i * maxima.len() / STRIP_WIDTH]);
        let threshold = dispatch!(executor.simd_level, simd => {
            let negative_infinity = f64x8::splat(simd, f64::NEG_INFINITY);
            let mut thresholds = negative_infinity;
            let counts = count_at_least(simd, &maxima, &pivots);
            for (counts, pivots) in counts.iter().zip(pivots.as_vectors(simd)) {
                let passing_pivots = counts.simd_ge(k as i64).select(pivots, negative_infinity);
                thresholds = passing_pivots.max(thresholds);
            }
            thresholds.reduce_max()
        });
        if threshold > f64::NEG_INFINITY {
            return threshold;
        }
    }
    -find_signed_max(executor, keys, -1.0)
}

pub fn find_max(executor: Executor, keys: &[f64]) -> f64 {
    find_signed_max(executor, keys, 1.0)
}

/// Returns the maximum of `key * sign`.
fn find_signed_max(executor: Executor, keys: &[f64], sign: f64) -> f64 {
    compute_group_maxima(executor, keys, 1, sign).into_iter().fold(f64::NEG_INFINITY, max)
}

/// Distributes the keys round-robin over `strip_count * STRIP_WIDTH` groups, and returns the
/// maximum of `key * sign` in each group.
fn compute_group_maxima(
    executor: Executor,
    keys: &[f64],
    strip_count: usize,
    sign: f64,
) -> Vec<f64> {
    let mut group_maxima = Vec::with_capacity(strip_count);
    let (chunks, remainder) = keys.as_chunks::<STRIP_WIDTH>();
    dispatch!(executor.simd_level, simd => for strip_index in 0..strip_count {
        let mut maxima = Strip::splat(f64::NEG_INFINITY).as_vectors(simd);
        let mut chunk_index = strip_index;
        while let Some(chunk) = chunks.get(chunk_index) {
            for (maxima, keys) in maxima.iter_mut().zip(chunk.as_chunks::<8>().0) {
                *maxima = (f64x8::from_slice(simd, keys) * sign).max(*maxima);
            }
            chunk_index += strip_count;
        }
        group_maxima.push(Strip::from_vectors(maxima).0);
    });
    for (maximum, &key) in group_maxima[chunks.len() % strip_count].iter_mut().zip(remainder) {
        *maximum = max(*maximum, key * sign);
    }
    group_maxima.into_flattened()
}

/// A superset of the k largest keys above a floor. Equal keys are all included or all excluded.
pub struct TopCandidates {
    /// The indices of the keys that are strictly above `threshold`, in ascending order.
    pub indices: Vec<u32>,
    pub threshold: f64,
    /// Whether the keys that equal `threshold` are candidates too. They are not in `indices`.
    pub includes_ties: bool,
}

/// Selects at least `k` of the largest keys above `floor`, or all of them if there are fewer.
pub fn select_top_candidates(
    executor: Executor,
    keys: &[f64],
    k: usize,
    floor: f64,
) -> TopCandidates {
    // The search is for k + 1 keys, because the key that equals the threshold is not listed.
    let threshold = max(find_threshold(executor, keys, k.saturating_add(1)), floor);
    let indices = find_set_bits(executor, &mask_at_least(executor, keys, next_greater(threshold)));
    let includes_ties = indices.len() < k.min(keys.len()) && threshold > floor;
    TopCandidates { indices, threshold, includes_ties }
}

/// Returns the indices of the `k` largest keys above `floor`, by descending key. Equal keys are
/// ordered by ascending index.
pub fn select_top_k(executor: Executor, keys: &[f64], k: usize, floor: f64) -> Vec<u32> {
    const CHUNK_SIZE: usize = 512;
    let TopCandidates { mut indices, threshold, includes_ties } =
        select_top_candidates(executor, keys, k, floor);
    sort_by_descending_key(executor, keys, &mut indices);
    if includes_ties {
        // Search chunk by chunk, because the first chunks often have enough ties to reach k.
        for (chunk, chunk_start) in keys.chunks(CHUNK_SIZE).zip((0..).step_by(CHUNK_SIZE)) {
            let offsets = find_set_bits(executor, &mask_at_least(executor, chunk, threshold));
            let ties = offsets.into_iter().filter(|&offset| chunk[offset as usize] == threshold);
            indices.extend(ties.map(|offset| chunk_start + offset).take(k - indices.len()));
            if indices.len() == k {
                break;
            }
        }
    }
    indices.truncate(k);
    indices
}
