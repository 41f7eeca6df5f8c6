//! Dunning's (1993) log-likelihood ratio G², for terms that are overrepresented in a topic.
//!
//! G² = 2 Σ O ln(O/E) over a 2 × 2 table: this term or any other, in this topic or any other. O is
//! the observed count, and E is the count expected from the margins. The measure has no prefilter
//! key, so it always ranks full rows.

use super::contingency::{compute_margins, map_counts};
use super::kernel::MeasureKernel;
use crate::error::Result;
use crate::math::ln_1p;
use crate::matrix::Matrix;
use crate::request::Measure;
use crate::topic_row::{TopTerms, TopicRow};

pub struct LogLikelihood;

impl MeasureKernel for LogLikelihood {
    const COMPARES_TOPICS: bool = true;

    fn precompute(matrix: &Matrix) -> Result<Vec<f64>> {
        compute_margins(matrix)
    }

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        Some(row.select_top_terms(map_counts(row, Measure::LogLikelihood, compute_g_squared)?))
    }
}

/// Returns G², or −∞ if `count` does not exceed its expected value.
#[inline(always)]
fn compute_g_squared([count, column_sum, row_sum, grand_total]: [f64; 4]) -> f64 {
    let other_columns_sum = grand_total - column_sum;
    let other_rows_sum = grand_total - row_sum;
    // For all four entries of the table, O − E = ±excess / grand_total. Computing ln(O/E) as
    // ln_1p((O − E)/E) preserves the precision that the log of a ratio near 1 would lose.
    let excess = count * grand_total - row_sum * column_sum;
    let sum = compute_summand(count, excess / (row_sum * column_sum))
        + compute_summand(row_sum - count, -excess / (row_sum * other_columns_sum))
        + compute_summand(column_sum - count, -excess / (other_rows_sum * column_sum))
        + compute_summand(
            other_rows_sum - column_sum + count,
            excess / (other_rows_sum * other_columns_sum),
        );
    if excess > 0.0 { 2.0 * sum } else { f64::NEG_INFINITY }
}

/// Returns O ln(O/E), where `relative_excess` is (O − E)/E.
#[inline(always)]
fn compute_summand(observed: f64, relative_excess: f64) -> f64 {
    let log_ratio = ln_1p(relative_excess);
    if observed > 0.0 { observed * log_ratio } else { 0.0 }
}
