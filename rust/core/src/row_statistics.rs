//! Statistics of each row of an unvalidated matrix, which Python uses to validate input tables.

use fearless_simd::dispatch;

use crate::error::Result;
use crate::executor::Executor;
use crate::math::{max, min};
use crate::matrix::Matrix;
use crate::matrix::dense::{Dense, Float, Order};

/// In order: the sum, the number of non-zero values, the minimum and the maximum of the non-zero
/// values, and the largest distance of a value from the nearest integer.
pub type RowStatistics = [f64; 5];

/// The statistics of an empty row, which are the identity of `merge_statistics`.
const EMPTY_STATISTICS: RowStatistics = [0.0, 0.0, f64::INFINITY, f64::NEG_INFINITY, 0.0];
/// The number of independent accumulators that the inner loop needs in order to vectorise.
const LANE_COUNT: usize = 128;

/// Returns the statistics of each row of `matrix`.
pub fn compute_row_statistics(executor: Executor, matrix: &Matrix) -> Result<Vec<RowStatistics>> {
    match matrix {
        Matrix::F32(dense) => summarize_dense_rows(executor, dense),
        Matrix::F64(dense) => summarize_dense_rows(executor, dense),
        Matrix::Sparse(sparse) => executor.map_jobs(0..sparse.topic_count(), |topic| {
            let (_, values) = sparse.row(topic);
            Ok(summarize_interleaved_rows(executor, values, 1)[0])
        }),
    }
}

fn summarize_dense_rows<T: Float>(
    executor: Executor,
    matrix: &Dense<T>,
) -> Result<Vec<RowStatistics>> {
    if matrix.order == Order::C {
        let rows = matrix.values.chunks(matrix.term_count);
        return executor.map_jobs(rows, |row| Ok(summarize_interleaved_rows(executor, row, 1)[0]));
    }
    let columns_per_chunk = matrix.term_count.div_ceil(16).max(1024);
    let chunks = matrix.values.chunks(matrix.topic_count * columns_per_chunk);
    let chunk_statistics = executor.map_jobs(chunks, |chunk| {
        Ok(summarize_interleaved_rows(executor, chunk, matrix.topic_count))
    })?;
    let merge_chunks = |topic: usize| {
        chunk_statistics.iter().map(|rows| rows[topic]).fold(EMPTY_STATISTICS, merge_statistics)
    };
    Ok((0..matrix.topic_count).map(merge_chunks).collect())
}

#[inline(always)]
fn merge_statistics(a: RowStatistics, b: RowStatistics) -> RowStatistics {
    [a[0] + b[0], a[1] + b[1], min(a[2], b[2]), max(a[3], b[3]), max(a[4], b[4])]
}

/// Returns the statistics of `row_count` rows, where `values[i]` belongs to row `i % row_count`.
fn summarize_interleaved_rows<T: Float>(
    executor: Executor,
    values: &[T],
    row_count: usize,
) -> Vec<RowStatistics> {
    // With a multiple of `row_count` lanes, each lane accumulates values of only one row.
    let lane_count = LANE_COUNT.min(values.len()).max(1).next_multiple_of(row_count);
    let mut accumulators = EMPTY_STATISTICS.map(|initial_value| vec![initial_value; lane_count]);
    let [sums, nonzero_counts, minima, maxima, distances] = &mut accumulators;
    dispatch!(executor.simd_level, _ => {
        for chunk in values.chunks(lane_count) {
            accumulate_chunk(chunk, sums, nonzero_counts, minima, maxima, distances);
        }
    });
    let read_lane = |lane: usize| accumulators.each_ref().map(|accumulator| accumulator[lane]);
    let merge_lanes = |row: usize| {
        (row..lane_count).step_by(row_count).map(read_lane).fold(EMPTY_STATISTICS, merge_statistics)
    };
    (0..row_count).map(merge_lanes).collect()
}

/// Adds `chunk[i]` to lane `i` of each accumulator. The accumulators are separate parameters so
/// that the compiler knows that they do not alias.
#[inline(always)]
fn accumulate_chunk<T: Float>(
    chunk: &[T],
    sums: &mut [f64],
    nonzero_counts: &mut [f64],
    minima: &mut [f64],
    maxima: &mut [f64],
    distances: &mut [f64],
) {
    let length = chunk.len();
    let sums = &mut sums[..length];
    let nonzero_counts = &mut nonzero_counts[..length];
    let minima = &mut minima[..length];
    let maxima = &mut maxima[..length];
    let distances = &mut distances[..length];
    for i in 0..length {
        let value: f64 = chunk[i].into();
        let value_statistics = if value == 0.0 {
            EMPTY_STATISTICS
        } else {
            [value, 1.0, value, value, (value - value.round_ties_even()).abs()]
        };
        let lane_statistics = [sums[i], nonzero_counts[i], minima[i], maxima[i], distances[i]];
        [sums[i], nonzero_counts[i], minima[i], maxima[i], distances[i]] =
            merge_statistics(lane_statistics, value_statistics);
    }
}
