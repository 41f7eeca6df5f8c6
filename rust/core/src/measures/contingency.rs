//! Shared code of the measures that treat the matrix as a contingency table of integer counts.

use crate::error::{Error, Result, try_zeroed_vec};
use crate::matrix::Matrix;
use crate::request::Measure;
use crate::select::gather_values;
use crate::topic_row::TopicRow;

/// Returns the sum of each column, followed by the grand total. Fails if a value is not a count.
pub fn compute_margins(matrix: &Matrix) -> Result<Vec<f64>> {
    let (_, term_count) = matrix.shape();
    let mut margins = try_zeroed_vec::<f64>(term_count + 1)?;
    let mut first_error = None;
    matrix.for_each_entry(|topic, term, value| {
        if value != value as u64 as f64 && first_error.is_none() {
            first_error = Some(Error::InvalidCount { topic, term, value });
        }
        margins[term] += value;
    });
    margins[term_count] = margins.iter().sum();
    first_error.map_or(Ok(margins), Err)
}

/// Computes `statistic([count, column_sum, row_sum, grand_total])` for each value of `row`.
///
/// The `precompute` of `measure` must be `compute_margins`.
#[inline(always)]
pub fn map_counts(
    row: &TopicRow,
    measure: Measure,
    statistic: impl Fn([f64; 4]) -> f64 + Copy,
) -> Option<Vec<f64>> {
    let (&grand_total, column_sums) = row.precomputed[measure as usize].split_last()?;
    let gathered_sums = row.terms.as_ref().map(|terms| gather_values(column_sums, terms));
    let row_sum = row.normalization.row_divisor(row.topic);
    Some(row.executor.map_elements(
        [&row.values, gathered_sums.as_deref().unwrap_or(column_sums)],
        // β is count / row_sum, so multiplying and rounding recovers the count exactly.
        #[inline(always)]
        move |[beta, column_sum]| {
            statistic([(beta * row_sum).round_ties_even(), column_sum, row_sum, grand_total])
        },
    ))
}
