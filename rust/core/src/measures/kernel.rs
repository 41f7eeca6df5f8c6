//! The trait that each measure implements.

use crate::column_statistics::TileStatistics;
use crate::error::Result;
use crate::matrix::Matrix;
use crate::matrix::strip::Strip;
use crate::request::{Request, RequiredStatistics};
use crate::topic_row::{TopTerms, TopicRow};

/// The implementation of a measure. Only `find_top_terms` is required.
pub trait MeasureKernel {
    /// Whether the measure has a prefilter key. If not, `find_top_terms` always gets full rows.
    const HAS_PREFILTER: bool = false;

    /// Whether the measure compares a topic with the other topics. If so, its list is empty for a
    /// matrix with only one topic.
    const COMPARES_TOPICS: bool = false;

    /// Sets the flags of the statistics that the measure reads.
    fn require_statistics(_required: &mut RequiredStatistics, _request: &Request) {}

    /// Computes any other data that the measure needs from the full matrix. It runs once for each
    /// request, and its result is available as `TopicRow::precomputed`.
    fn precompute(_matrix: &Matrix) -> Result<Vec<f64>> {
        Ok(Vec::new())
    }

    /// Returns the top terms of `row`.
    ///
    /// Returns `None` if the call was cancelled, or if `row` has only the prefilter's candidates
    /// and `TopicRow::verify_top_terms` cannot show that they contain the top terms.
    fn find_top_terms(row: &TopicRow) -> Option<TopTerms>;

    /// Returns a divisor for each column of a tile, such that the prefilter key is β / divisor.
    ///
    /// The key must be an increasing function of the measure, or an upper bound on it.
    #[inline(always)]
    fn compute_key_divisors(_columns: &TileStatistics, _request: &Request) -> Strip {
        Strip::splat(1.0)
    }
}
