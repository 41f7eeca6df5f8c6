//! Vectorised counting of keys. For a small number of rank queries, it is faster than sorting.

use fearless_simd::{dispatch, i64x8, prelude::*};

use crate::executor::Executor;
use crate::math::next_greater;
use crate::matrix::strip::{STRIP_WIDTH, Strip, VECTORS_PER_STRIP};

/// Counts the keys that satisfy `predicate`.
pub fn count_matching(
    executor: Executor,
    keys: &[f64],
    predicate: impl Fn(f64) -> bool + Copy,
) -> usize {
    dispatch!(executor.simd_level, _ => keys.iter().filter(|&&key| predicate(key)).count())
}

/// For each lane of `queries`, counts the keys that are ≥ that lane.
#[inline(always)]
pub fn count_at_least<S: Simd>(
    simd: S,
    keys: &[f64],
    queries: &Strip,
) -> [i64x8<S>; VECTORS_PER_STRIP] {
    let queries = queries.as_vectors(simd);
    let mut counts = [i64x8::splat(simd, 0); VECTORS_PER_STRIP];
    for &key in keys {
        for (count, queries) in counts.iter_mut().zip(queries) {
            // A true lane of a mask is −1, so the subtraction increments the count.
            *count -= queries.simd_le(key).to_vector();
        }
    }
    counts
}

/// Returns the doubled rank offset of each query: 2 × (keys greater than it) + (keys equal to it).
///
/// `measures::ranks` explains how this gives an average rank.
pub fn count_doubled_rank_offsets(executor: Executor, keys: &[f64], queries: &[f64]) -> Vec<usize> {
    // Each query takes two lanes: one counts the keys ≥ it, and one counts the keys > it.
    const BATCH_SIZE: usize = STRIP_WIDTH / 2;
    let mut offsets = Vec::with_capacity(queries.len());
    for batch in queries.chunks(BATCH_SIZE) {
        let mut lanes = Strip::splat(0.0);
        for (i, &query) in batch.iter().enumerate() {
            lanes[i] = query;
            lanes[BATCH_SIZE + i] = next_greater(query);
        }
        let counts = dispatch!(executor.simd_level, simd => {
            count_at_least(simd, keys, &lanes).map(|vector| vector.to_array())
        });
        let counts = counts.as_flattened();
        offsets.extend((0..batch.len()).map(|i| (counts[i] + counts[BATCH_SIZE + i]) as usize));
    }
    offsets
}
