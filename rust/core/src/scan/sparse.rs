//! The scan of a sparse matrix.
//!
//! There is no prefilter, because a topic's stored values already are its candidates. The column
//! statistics come from the same code as for a dense matrix. Each job transposes a range of
//! columns, and packs the stored values of each column at the top of a tile. The tile is only as
//! tall as its longest column, and the shorter columns are padded with zeros.

use std::ops::Range;

use fearless_simd::dispatch;

use super::scan_result::ScanResult;
use super::tile_summarizer::TileSummarizer;
use crate::column_statistics::ColumnStatistics;
use crate::error::{Error, Result, try_zeroed_vec};
use crate::executor::Executor;
use crate::matrix::block_sum::{BLOCK_WIDTH, BlockSum};
use crate::matrix::scale::{Normalization, is_unit_sum, validate_weights};
use crate::matrix::sparse::Sparse;
use crate::matrix::strip::{STRIP_WIDTH, Strip};
use crate::matrix::tile::Tile;
use crate::prefetch::TilePrefetcher;
use crate::request::Request;

pub fn scan_sparse(executor: Executor, matrix: &Sparse, request: &Request) -> Result<ScanResult> {
    let normalization = detect_normalization(matrix)?;
    let summarizer = TileSummarizer::new(request, matrix.topic_count());
    let mut statistics = ColumnStatistics::zeroed(matrix.term_count, summarizer.required)?;
    if summarizer.required.needs_column_statistics() {
        let terms_per_job = choose_terms_per_job(matrix);
        let job_starts = (0..matrix.term_count).step_by(terms_per_job);
        let jobs = job_starts.zip(statistics.chunks_mut(terms_per_job));
        executor.map_jobs(jobs, |(first_term, output)| {
            let terms = first_term..matrix.term_count.min(first_term + terms_per_job);
            summarize_columns(executor, matrix, terms, &normalization, &summarizer, output)
        })?;
    }
    Ok(ScanResult {
        normalization,
        statistics,
        corpus_size: summarizer.corpus_size,
        prefilter: None,
        candidate_masks: Vec::new(),
    })
}

/// Sums the row of `topic` in the order that `matrix::block_sum` specifies.
fn sum_row(matrix: &Sparse, topic: usize) -> f64 {
    let mut row_sum = 0.0;
    let mut block_sum = BlockSum::default();
    let mut block_index = 0;
    for (_, term, value) in matrix.row_entries(topic) {
        if term / BLOCK_WIDTH != block_index {
            row_sum += std::mem::take(&mut block_sum).sum_lanes();
            block_index = term / BLOCK_WIDTH;
        }
        block_sum.0[term % 8] += value;
    }
    row_sum + block_sum.sum_lanes()
}

/// Validates the stored values, and detects whether they are probabilities or weights.
fn detect_normalization(matrix: &Sparse) -> Result<Normalization> {
    let (topic_count, term_count) = matrix.shape();
    validate_weights(matrix.entries())?;
    let row_sums = (0..topic_count).map(|topic| sum_row(matrix, topic)).collect();
    let normalization = Normalization::from_row_sums(row_sums)?;
    if topic_count == term_count && matches!(normalization, Normalization::Weights(_)) {
        let mut column_sums = vec![0.0; term_count];
        matrix.entries().for_each(|(_, term, value)| column_sums[term] += value);
        if column_sums.into_iter().all(is_unit_sum) {
            return Err(Error::Transposed);
        }
    }
    Ok(normalization)
}

/// Returns the normalized stored values of the columns `terms` in column-major order, and the
/// offset at which each column starts.
fn transpose_columns(
    matrix: &Sparse,
    terms: Range<usize>,
    normalization: &Normalization,
) -> Result<(Vec<f64>, Vec<usize>)> {
    let slice_row = |topic| {
        let (row_terms, row_values) = matrix.row(topic);
        let [start, end] = [terms.start, terms.end]
            .map(|bound| row_terms.partition_point(|&term| (term as usize) < bound));
        (&row_terms[start..end], &row_values[start..end])
    };
    let rows = Vec::from_iter((0..matrix.topic_count()).map(slice_row));

    // This is a counting sort. After the prefix sum, `column_offsets[c + 1]` is the start of column
    // c. It serves as that column's write cursor, and so ends as the start of column c + 1.
    let mut column_offsets = try_zeroed_vec::<usize>(terms.len() + 2)?;
    for &term in rows.iter().flat_map(|&(row_terms, _)| row_terms) {
        column_offsets[term as usize - terms.start + 2] += 1;
    }
    for column in 2..column_offsets.len() {
        column_offsets[column] += column_offsets[column - 1];
    }
    let mut column_values = try_zeroed_vec::<f64>(column_offsets[terms.len() + 1])?;
    for (topic, (row_terms, row_values)) in rows.into_iter().enumerate() {
        for (&term, &value) in row_terms.iter().zip(row_values) {
            let cursor = &mut column_offsets[term as usize - terms.start + 1];
            let destination = &mut column_values[*cursor..][..1];
            destination[0] = value;
            normalization.normalize_row(topic, destination);
            *cursor += 1;
        }
    }
    Ok((column_values, column_offsets))
}

/// Each job runs a binary search in every row, and needs many values per row to amortise it.
fn choose_terms_per_job(matrix: &Sparse) -> usize {
    let min_values_per_job = (32 * matrix.topic_count()).max(10_000);
    let job_count = matrix.values.len() / min_values_per_job;
    matrix.term_count.div_ceil(job_count.max(1)).next_multiple_of(STRIP_WIDTH)
}

/// Writes the statistics of the columns `terms` to `output`.
fn summarize_columns(
    executor: Executor,
    matrix: &Sparse,
    terms: Range<usize>,
    normalization: &Normalization,
    summarizer: &TileSummarizer,
    mut output: ColumnStatistics<&mut [f64]>,
) -> Result<()> {
    let (values, column_offsets) = transpose_columns(matrix, terms.clone(), normalization)?;
    let mut buffer = Vec::new();
    let counts_by_tile = summarizer.gather_counts(terms.clone());
    for (first_column, counts) in (0..).step_by(STRIP_WIDTH).zip(counts_by_tile) {
        executor.check_cancelled()?;
        buffer.clear();
        let tile_columns = first_column..terms.len().min(first_column + STRIP_WIDTH);
        for (lane, column) in tile_columns.enumerate() {
            let column_values = &values[column_offsets[column]..column_offsets[column + 1]];
            buffer.resize(buffer.len().max(column_values.len()), Strip::splat(0.0));
            buffer.iter_mut().zip(column_values).for_each(|(strip, &value)| strip[lane] = value);
        }
        let tile = &mut Tile::from_buffer(&mut buffer);
        dispatch!(executor.simd_level, simd => {
            let prefetcher = TilePrefetcher::DISABLED;
            let columns = summarizer.summarize_tile(simd, tile, false, counts, prefetcher);
            columns.write_to(&mut output, first_column)
        });
    }
    Ok(())
}
