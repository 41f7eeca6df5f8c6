//! The prefilter's thresholds, and the upper bounds that they imply for the values that it drops.
//!
//! `scan::prefilter` explains how the thresholds are chosen and applied.

use crate::request::Measure;

/// A relative margin that is much larger than the rounding error of a prefilter key.
pub const RELATIVE_TOLERANCE: f64 = 1e-9;
/// Keys and divisors are reliable only above this limit, where their products cannot underflow.
pub const UNDERFLOW_LIMIT: f64 = 1e-150;

/// One topic's threshold for the prefilter key of each measure.
///
/// FREX uses two thresholds: that of `Frex` for exclusivity, and that of `Prob` for frequency.
#[derive(Clone, Copy)]
pub struct Thresholds(pub [f64; Measure::COUNT]);

impl std::ops::Index<Measure> for Thresholds {
    type Output = f64;

    #[inline(always)]
    fn index(&self, measure: Measure) -> &f64 {
        &self.0[measure as usize]
    }
}

impl Thresholds {
    /// Returns an upper bound on the exact key of every value that the prefilter dropped. It is
    /// the threshold plus margins for rounding error and underflow.
    pub fn upper_bound(&self, measure: Measure) -> f64 {
        self[measure] * (1.0 + RELATIVE_TOLERANCE) + UNDERFLOW_LIMIT
    }
}
