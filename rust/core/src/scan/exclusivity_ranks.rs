//! A second pass over a dense matrix, which ranks a small number of values of each topic by
//! exclusivity. It counts the greater and equal values, so its cost does not depend on the ranks.

use fearless_simd::{dispatch, i64x8, prelude::*};

use super::scan_result::ScanResult;
use crate::error::{Result, try_zeroed_vec};
use crate::executor::Executor;
use crate::matrix::dense::{Dense, Float};
use crate::matrix::strip::{STRIP_WIDTH, Strip, strip};
use crate::measures::exclusivity::divide_by_column_sum;

/// Returns the doubled rank offset (see `measures::ranks`) of each query among the exclusivities
/// of its topic, concatenated in the order of `queries`.
///
/// Each element of `queries` is a topic and the exclusivities to rank in it, which must be
/// positive. `scan` must have column sums, and must not be on the log scale.
pub fn count_exclusivity_rank_offsets<T: Float>(
    executor: Executor,
    matrix: &Dense<T>,
    scan: &ScanResult,
    queries: &[(usize, &[f64])],
) -> Result<Vec<usize>> {
    let query_count = queries.iter().map(|(_, topic_queries)| topic_queries.len()).sum();
    let terms_per_job =
        matrix.term_count.div_ceil(executor.thread_count).next_multiple_of(STRIP_WIDTH);
    let job_starts = (0..matrix.term_count).step_by(terms_per_job);
    let counts_by_job = executor.map_jobs(job_starts, |start| {
        // Each query has one counter for each SIMD lane.
        let mut lane_counts = try_zeroed_vec::<[i64; 8]>(query_count)?;
        let mut buffer = try_zeroed_vec::<Strip>(matrix.topic_count)?;
        dispatch!(executor.simd_level, simd => {
            let end = matrix.term_count.min(start + terms_per_job);
            for first_term in (start..end).step_by(STRIP_WIDTH) {
                let prefetcher = matrix.create_prefetcher(first_term);
                let column_sums = &scan.statistics.sum[first_term..];
                let column_sums = strip!(|i| column_sums.get(i).copied().unwrap_or(1.0));
                let normalization = &scan.normalization;
                let tile =
                    matrix.load_tile(simd, first_term, normalization, &mut buffer, prefetcher);
                let strips = tile.strips();
                let mut counters = lane_counts.iter_mut();
                for &(topic, topic_queries) in queries {
                    let strip = strips.get(topic);
                    let exclusivities =
                        strip!(|i| divide_by_column_sum(strip[i], column_sums[i])).as_vectors(simd);
                    (0..4).for_each(|quarter| prefetcher.prefetch_quarter(topic, quarter));
                    for (&query, counter) in topic_queries.iter().zip(&mut counters) {
                        let mut counts = i64x8::from_slice(simd, counter);
                        for vector in exclusivities {
                            // A true lane of a mask is −1, so the subtraction increments the count.
                            counts -= vector.simd_ge(query).to_vector();
                            counts -= vector.simd_gt(query).to_vector();
                        }
                        counts.store_slice(counter);
                    }
                }
                executor.check_cancelled()?;
            }
            Ok(lane_counts)
        })
    })?;
    let sum_counts = |query_index: usize| {
        counts_by_job.iter().flat_map(|counts| counts[query_index]).sum::<i64>() as usize
    };
    Ok((0..query_count).map(sum_counts).collect())
}
