//! Lift: log β − log p, where p is the term's marginal probability in the corpus.
//!
//! This is relevance with λ = 0, so it uses that module's code and bound. Its prefilter key is β/p.

use super::kernel::MeasureKernel;
use super::relevance::{compute_relevance_divisors, rank_by_relevance};
use crate::column_statistics::TileStatistics;
use crate::matrix::strip::Strip;
use crate::request::{Measure, Request, RequiredStatistics};
use crate::topic_row::{TopTerms, TopicRow};

pub struct Lift;

impl MeasureKernel for Lift {
    const HAS_PREFILTER: bool = true;

    fn require_statistics(required: &mut RequiredStatistics, _: &Request) {
        required.log_marginals = true;
    }

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        rank_by_relevance(row, Measure::Lift, 1.0)
    }

    #[inline(always)]
    fn compute_key_divisors(columns: &TileStatistics, _: &Request) -> Strip {
        compute_relevance_divisors(columns, 1.0)
    }
}
