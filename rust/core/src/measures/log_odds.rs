//! Monroe, Colaresi and Quinn's (2008) weighted log-odds, with the corpus as the prior.
//!
//! The measure has no prefilter key, so it always ranks full rows.

use super::contingency::{compute_margins, map_counts};
use super::kernel::MeasureKernel;
use crate::error::Result;
use crate::math::ln;
use crate::matrix::Matrix;
use crate::request::Measure;
use crate::topic_row::{TopTerms, TopicRow};

pub struct LogOdds;

impl MeasureKernel for LogOdds {
    const COMPARES_TOPICS: bool = true;

    fn precompute(matrix: &Matrix) -> Result<Vec<f64>> {
        compute_margins(matrix)
    }

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        Some(row.select_top_terms(map_counts(row, Measure::LogOdds, compute_z_score)?))
    }
}

#[inline(always)]
fn compute_z_score([count, column_sum, row_sum, grand_total]: [f64; 4]) -> f64 {
    // The term's counts in this topic and in all others, each plus the prior count `column_sum`.
    let count_in_topic = count + column_sum;
    let count_in_others = 2.0 * column_sum - count;
    let odds_ratio = (count_in_topic * (2.0 * grand_total - row_sum - count_in_others))
        / (count_in_others * (row_sum + grand_total - count_in_topic));
    let z_score = ln(odds_ratio) / (1.0 / count_in_topic + 1.0 / count_in_others).sqrt();
    // The odds are undefined if the corpus has only one term.
    if column_sum < grand_total { z_score } else { 0.0 }
}
