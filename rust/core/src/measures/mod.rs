//! The measures, each of which implements `MeasureKernel` in its module.
//!
//! A measure is written once. It does not depend on the element type or layout of the matrix.

mod contingency;
pub mod exclusivity;
pub mod frex;
mod kernel;
mod lift;
mod log_likelihood;
mod log_odds;
mod prob;
mod ranks;
mod relevance;
pub mod score;

use self::kernel::MeasureKernel;
use crate::column_statistics::TileStatistics;
use crate::error::Result;
use crate::matrix::Matrix;
use crate::matrix::strip::Strip;
use crate::request::{Measure, Request, RequiredStatistics, with_measures};
use crate::topic_row::{TopTerms, TopicRow};

// Forwards each method of `Measure` to the variant's `MeasureKernel`. A `match`, unlike a table of
// function pointers, lets `compute_key_divisors` be inlined into the scan at each SIMD level.
macro_rules! define_dispatch {
    ($($measure:ident in $module:ident),*) => {
        impl Measure {
            pub(crate) fn has_prefilter(self) -> bool {
                match self { $(Self::$measure => $module::$measure::HAS_PREFILTER),* }
            }

            /// Returns whether the measure is undefined for a matrix with only one topic.
            pub fn compares_topics(self) -> bool {
                match self { $(Self::$measure => $module::$measure::COMPARES_TOPICS),* }
            }

            fn require_statistics(self, required: &mut RequiredStatistics, request: &Request) {
                match self {
                    $(Self::$measure => $module::$measure::require_statistics(required, request)),*
                }
            }

            pub(crate) fn precompute(self, matrix: &Matrix) -> Result<Vec<f64>> {
                match self { $(Self::$measure => $module::$measure::precompute(matrix)),* }
            }

            pub(crate) fn find_top_terms(self, row: &TopicRow) -> Option<TopTerms> {
                match self { $(Self::$measure => $module::$measure::find_top_terms(row)),* }
            }

            #[inline(always)]
            pub(crate) fn compute_key_divisors(
                self,
                columns: &TileStatistics,
                request: &Request,
            ) -> Strip {
                match self {
                    $(Self::$measure => $module::$measure::compute_key_divisors(columns, request)),*
                }
            }
        }
    };
}
with_measures!(define_dispatch);

/// Returns the union of the statistics that the measures of `request` need.
pub fn collect_required_statistics(request: &Request) -> RequiredStatistics {
    let mut required = RequiredStatistics::default();
    for measure in request.measures {
        measure.require_statistics(&mut required, request);
    }
    required
}

impl Measure {
    /// Returns whether the measure needs corpus counts regardless of the other options.
    pub fn needs_counts(self) -> bool {
        collect_required_statistics(&Request { measures: &[self], ..Request::EMPTY }).needs_counts()
    }
}
