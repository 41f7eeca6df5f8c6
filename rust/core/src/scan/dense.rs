//! The scan of a dense matrix.
//!
//! The scan is limited by memory bandwidth, so it reads the matrix once, tile by tile. While a tile
//! is in cache, it validates the values, computes the column statistics, adds to the row sums and
//! applies the prefilter.
//!
//! All of that depends on the scale, which is not known until the row sums are. The scan therefore
//! assumes the scale that the first `STRIP_WIDTH` columns suggest, and verifies it with the row
//! sums afterwards. Only weights need a second pass, because they must be divided by those sums.

use fearless_simd::{Simd, dispatch, f64x8, prelude::*};

use super::key_divisors::KeyDivisors;
use super::prefilter::Prefilter;
use super::scan_result::{CandidateMask, ScanResult};
use super::tile_summarizer::TileSummarizer;
use crate::column_statistics::ColumnStatistics;
use crate::error::{Error, Result, try_zeroed_vec};
use crate::executor::Executor;
use crate::matrix::block_sum::{BLOCK_WIDTH, BlockSum};
use crate::matrix::dense::{Dense, Float, Order};
use crate::matrix::scale::{Normalization, is_rounded_unit_sum, is_unit_sum, validate_weights};
use crate::matrix::strip::{STRIP_WIDTH, Strip, VECTORS_PER_STRIP, load_vectors};
use crate::request::Request;

pub fn scan_dense<T: Float>(
    executor: Executor,
    matrix: &Dense<T>,
    request: &Request,
) -> Result<ScanResult> {
    let iter_first_tile = || {
        let terms = 0..matrix.term_count.min(STRIP_WIDTH);
        (0..matrix.topic_count)
            .flat_map(move |topic| terms.clone().map(move |term| matrix.get(topic, term)))
    };
    if iter_first_tile().any(|value| value < 0.0) {
        let normalization = if request.exponentiate {
            Normalization::ExponentiatedLogs
        } else {
            Normalization::Logs
        };
        let (scan, row_sums) = run_pass(executor, matrix, normalization, request)?;
        return match row_sums.iter().position(|&sum| !is_rounded_unit_sum(sum)) {
            Some(topic) => Err(diagnose_invalid_logs(matrix, topic)),
            None => Ok(scan),
        };
    }

    // A value above 1 rules out probabilities, so the first pass needs to compute only row sums.
    let has_value_above_one = iter_first_tile().any(|value| value > 1.0 && !is_unit_sum(value));
    let (scan, row_sums) = if has_value_above_one && matrix.order == Order::C {
        let rows = matrix.values.chunks(matrix.term_count);
        (None, executor.map_jobs(rows, |row| Ok(sum_row(executor, row)))?)
    } else {
        let request = if has_value_above_one { &Request::EMPTY } else { request };
        let (scan, row_sums) = run_pass(executor, matrix, Normalization::Probabilities, request)?;
        (Some(scan), row_sums)
    };
    if row_sums.iter().any(|sum| !sum.is_finite()) {
        validate_weights(matrix.entries())?;
    }
    match (Normalization::from_row_sums(row_sums)?, scan) {
        (Normalization::Probabilities, Some(scan)) => Ok(scan),
        _ if is_transposed(matrix, |value| value, is_unit_sum) => Err(Error::Transposed),
        (normalization, first_scan) => {
            drop(first_scan);
            let (scan, _) = run_pass(executor, matrix, normalization, request)?;
            Ok(scan)
        }
    }
}

/// Returns the same sum as `run_pass` (see `matrix::block_sum`), or NaN if a value is negative.
///
/// A contiguous row is one sequential memory stream, which is faster to read than tiles.
fn sum_row<T: Float>(executor: Executor, row: &[T]) -> f64 {
    dispatch!(executor.simd_level, simd => {
        let zeros = f64x8::splat(simd, 0.0);
        let mut row_sum = 0.0;
        let mut minima = zeros;
        for block in row.chunks(BLOCK_WIDTH) {
            let mut lane_sums = zeros;
            let (chunks, remainder) = block.as_chunks::<8>();
            for chunk in chunks {
                let vector = f64x8::from_slice(simd, &chunk.map(Into::into));
                lane_sums += vector;
                minima = vector.min(minima);
            }
            let mut last_chunk = [0.0; 8];
            last_chunk.iter_mut().zip(remainder).for_each(|(lane, &value)| *lane = value.into());
            let last_vector = f64x8::from_slice(simd, &last_chunk);
            minima = last_vector.min(minima);
            row_sum += BlockSum((lane_sums + last_vector).to_array()).sum_lanes();
        }
        if minima.reduce_min() < 0.0 { f64::NAN } else { row_sum }
    })
}

/// Returns whether `matrix` is square and the probabilities of each column sum to one.
fn is_transposed<T: Float>(
    matrix: &Dense<T>,
    to_probability: fn(f64) -> f64,
    is_valid_sum: fn(f64) -> bool,
) -> bool {
    let sum_column =
        |term| (0..matrix.topic_count).map(|topic| to_probability(matrix.get(topic, term))).sum();
    matrix.topic_count == matrix.term_count
        && (0..matrix.term_count).all(|term| is_valid_sum(sum_column(term)))
}

/// Returns the error for a matrix that has negative values but is not a valid matrix of logs.
/// `topic` is the first row whose exponentials do not sum to one.
fn diagnose_invalid_logs<T: Float>(matrix: &Dense<T>, topic: usize) -> Error {
    let iter_row = || (0..matrix.term_count).map(|term| (topic, term, matrix.get(topic, term)));
    let is_constant_row = |constant: f64| iter_row().all(|(_, _, value)| value == constant);
    if is_constant_row(f64::NEG_INFINITY) || is_constant_row(0.0) {
        return Error::EmptyTopic { topic };
    }
    if is_transposed(matrix, f64::exp, is_rounded_unit_sum) {
        return Error::Transposed;
    }
    // If positive values are rare, the matrix probably has logs, and the first positive value is
    // the error. Otherwise it probably has weights, and the first negative value is the error.
    let iter_positive = || matrix.entries().filter(|&(_, _, value)| value > 0.0);
    let is_probably_logs = iter_positive().count() < matrix.topic_count * matrix.term_count / 4;
    let nan_or_infinite_entries =
        matrix.entries().filter(|&(_, _, value)| value.is_nan() || value == f64::INFINITY);
    let positive_entries = iter_positive().take(is_probably_logs.into());
    let negative_entries = iter_row().chain(matrix.entries()).filter(|&(_, _, value)| value < 0.0);
    match nan_or_infinite_entries.chain(positive_entries).chain(negative_entries).next() {
        Some((topic, term, value)) => Error::InvalidValue { topic, term, value },
        None => Error::InvalidArgument(
            "the matrix was modified during the call; do not write to it from another thread"
                .into(),
        ),
    }
}

/// Reads the matrix once with the given `normalization`. Returns the result and each topic's Σβ.
/// All sums are NaN if any value has a sign that is invalid for the scale.
fn run_pass<T: Float>(
    executor: Executor,
    matrix: &Dense<T>,
    normalization: Normalization,
    request: &Request,
) -> Result<(ScanResult, Vec<f64>)> {
    let topic_count = matrix.topic_count;
    let summarizer = TileSummarizer::new(request, topic_count);
    let prefilter = Prefilter::from_sample(executor, matrix, &normalization, &summarizer)?;
    let block_count = matrix.term_count.div_ceil(BLOCK_WIDTH);
    let mut statistics = ColumnStatistics::zeroed(matrix.term_count, summarizer.required)?;
    let mask_count = if prefilter.is_some() { block_count * topic_count } else { 0 };
    let mut candidate_masks = try_zeroed_vec::<CandidateMask>(mask_count)?;
    let mut block_sums = try_zeroed_vec::<f64>(block_count * topic_count)?;

    let mut masks_by_block = candidate_masks.chunks_mut(topic_count);
    let outputs = block_sums.chunks_mut(topic_count).zip(statistics.chunks_mut(BLOCK_WIDTH));
    let jobs = outputs.enumerate().map(|(block_index, (row_sums, statistics))| BlockJob {
        first_term: block_index * BLOCK_WIDTH,
        statistics,
        candidate_masks: masks_by_block.next().unwrap_or_default(),
        row_sums,
    });
    let scanner = BlockScanner {
        matrix,
        normalization: &normalization,
        summarizer: &summarizer,
        prefilter: prefilter.as_ref(),
    };
    executor.map_jobs_with_scratch(
        jobs,
        || vec![Strip::splat(0.0); topic_count],
        |buffer, job| {
            dispatch!(executor.simd_level, simd => scanner.scan_block(simd, buffer, job));
            Ok(())
        },
    )?;

    let mut row_sums = vec![0.0; topic_count];
    for block in block_sums.chunks(topic_count) {
        row_sums.iter_mut().zip(block).for_each(|(row_sum, block_sum)| *row_sum += block_sum);
    }
    let corpus_size = summarizer.corpus_size;
    let scan = ScanResult { normalization, statistics, corpus_size, prefilter, candidate_masks };
    Ok((scan, row_sums))
}

/// One block of columns, and the output slices that belong to it.
struct BlockJob<'a> {
    first_term: usize,
    statistics: ColumnStatistics<&'a mut [f64]>,
    /// One mask for each topic. Empty if there is no prefilter.
    candidate_masks: &'a mut [CandidateMask],
    /// Each topic's Σβ within the block.
    row_sums: &'a mut [f64],
}

/// The read-only state that all jobs of a pass share.
struct BlockScanner<'a, T> {
    matrix: &'a Dense<'a, T>,
    normalization: &'a Normalization,
    summarizer: &'a TileSummarizer<'a>,
    prefilter: Option<&'a Prefilter>,
}

impl<T: Float> BlockScanner<'_, T> {
    /// Fills the outputs of `job`. `buffer` is scratch space for one tile.
    #[inline(always)]
    fn scan_block<S: Simd>(&self, simd: S, buffer: &mut [Strip], mut job: BlockJob) {
        let Self { matrix, normalization, summarizer, prefilter } = *self;
        let is_log_scale = normalization.is_log_scale();
        let mut block_sums = vec![BlockSum::default(); matrix.topic_count];
        // The masks as bytes, indexed by topic, tile and vector.
        let masks: &mut [[[u8; VECTORS_PER_STRIP]; BLOCK_WIDTH / STRIP_WIDTH]] =
            bytemuck::cast_slice_mut(job.candidate_masks);
        let terms = job.first_term..matrix.term_count.min(job.first_term + BLOCK_WIDTH);
        let counts = summarizer.gather_counts(terms.clone());
        for (tile_index, first_term) in terms.step_by(STRIP_WIDTH).enumerate() {
            let prefetcher = matrix.create_prefetcher(first_term);
            let mut tile = matrix.load_tile(simd, first_term, normalization, buffer, prefetcher);
            let columns = summarizer.summarize_tile(
                simd,
                &mut tile,
                is_log_scale,
                counts[tile_index],
                prefetcher,
            );
            columns.write_to(&mut job.statistics, tile_index * STRIP_WIDTH);

            let mut has_invalid_sign = false;
            for i in 0..STRIP_WIDTH {
                has_invalid_sign |=
                    if is_log_scale { columns.max[i] > 0.0 } else { columns.min[i] < 0.0 };
            }
            if has_invalid_sign {
                return job.row_sums.fill(f64::NAN);
            }

            let (measures, thresholds) = prefilter.map_or((&[][..], &[][..]), |prefilter| {
                (&prefilter.measures, &prefilter.thresholds)
            });
            let divisors = KeyDivisors::new(measures, &columns, summarizer.request);
            let mark_candidates = divisors.make_candidate_marker(simd, measures);
            let strips = tile.strips();
            for (topic, block_sum) in block_sums.iter_mut().enumerate() {
                let beta = load_vectors(simd, strips.get(topic));
                let mut lane_sums = f64x8::from_slice(simd, &block_sum.0);
                for vector in beta {
                    lane_sums += vector;
                }
                lane_sums.store_slice(&mut block_sum.0);
                if let Some(thresholds) = thresholds.get(topic) {
                    mark_candidates(thresholds, beta, &mut masks[topic][tile_index]);
                }
                // A borrowed tile has no copy loop, which would have prefetched quarter 0.
                if tile.borrowed.is_some() {
                    prefetcher.prefetch_quarter(topic, 0);
                }
                prefetcher.prefetch_quarter(topic, 3);
            }
        }
        for (row_sum, block_sum) in job.row_sums.iter_mut().zip(block_sums) {
            *row_sum = block_sum.sum_lanes();
        }
    }
}
