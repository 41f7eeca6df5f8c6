//! Relevance: log β − (1 − λ) log p, where p is the term's marginal probability in the corpus.
//!
//! The prefilter key is e^relevance = β / p^(1 − λ). Its divisor depends only on the term, so the
//! scan needs no logarithm for each value. The key increases with relevance, so the log of the
//! threshold bounds the relevance of every dropped value. A term with a corpus count of zero has no
//! relevance: its divisor is infinite, and it is never returned.

use super::kernel::MeasureKernel;
use crate::column_statistics::TileStatistics;
use crate::math::{exp, ln};
use crate::matrix::strip::{Strip, strip};
use crate::request::{Measure, Request, RequiredStatistics};
use crate::topic_row::{TopTerms, TopicRow};

pub struct Relevance;

impl MeasureKernel for Relevance {
    const HAS_PREFILTER: bool = true;

    fn require_statistics(required: &mut RequiredStatistics, _: &Request) {
        required.log_marginals = true;
    }

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        rank_by_relevance(row, Measure::Relevance, 1.0 - row.request.relevance_weight)
    }

    #[inline(always)]
    fn compute_key_divisors(columns: &TileStatistics, request: &Request) -> Strip {
        compute_relevance_divisors(columns, 1.0 - request.relevance_weight)
    }
}

/// Returns the top terms by log β − `marginal_weight` · log p, verified against the threshold of
/// `measure`.
pub fn rank_by_relevance(
    row: &TopicRow,
    measure: Measure,
    marginal_weight: f64,
) -> Option<TopTerms> {
    let relevances = row.executor.map_elements(
        [row.log_beta(), &row.log_marginals()],
        #[inline(always)]
        move |[log_beta, log_marginal]| {
            let relevance = log_beta - marginal_weight * log_marginal;
            if log_marginal > f64::NEG_INFINITY { relevance } else { f64::NEG_INFINITY }
        },
    );
    let top_terms = row.select_top_terms(relevances);
    row.verify_top_terms(top_terms, |thresholds| ln(thresholds.upper_bound(measure)))
}

/// Returns p^`marginal_weight` for each column, or +∞ where p is zero.
#[inline(always)]
pub fn compute_relevance_divisors(columns: &TileStatistics, marginal_weight: f64) -> Strip {
    let divisors = if marginal_weight == 1.0 {
        strip!(|i| columns.counts[i] / columns.corpus_size)
    } else {
        strip!(|i| exp(marginal_weight * ln(columns.counts[i] / columns.corpus_size)))
    };
    strip!(|i| if columns.counts[i] > 0.0 { divisors[i] } else { f64::INFINITY })
}
