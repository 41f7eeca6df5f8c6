//! The prefilter's SIMD kernel, which tests a tile's values against the thresholds.
//!
//! A key is β / divisor, and a value is a candidate if any of its keys exceeds its threshold (see
//! `prefilter`). The kernel evaluates the equivalent test β > threshold · divisor, which needs no
//! division. The divisors depend only on the columns, so they are computed once for each tile and
//! reused for every topic.

use fearless_simd::{f64x8, prelude::*};

use crate::column_statistics::TileStatistics;
use crate::math::{max, min};
use crate::matrix::strip::{STRIP_WIDTH, Strip, VECTORS_PER_STRIP, strip};
use crate::measures::exclusivity::compute_shrinkage_offsets;
use crate::request::{Measure, Request};
use crate::thresholds::{Thresholds, UNDERFLOW_LIMIT};

/// The coefficients that convert one tile's probabilities to prefilter keys.
pub struct KeyDivisors {
    /// Indexed by measure. The divisors of a key that is not in use are 1.
    divisors: [Strip; Measure::COUNT],
    /// FREX's key, the shrunk exclusivity, is `frex_offsets + β / divisor`.
    frex_offsets: Strip,
}

impl KeyDivisors {
    #[inline(always)]
    pub fn new(measures: &[Measure], columns: &TileStatistics, request: &Request) -> Self {
        let mut divisors = [Strip::splat(1.0); Measure::COUNT];
        let mut frex_offsets = Strip::splat(0.0);
        let mut min_divisors = Strip::splat(1.0);
        for &measure in measures {
            if measure == Measure::Prob {
                continue;
            }
            // Without `black_box`, the compiler hoists the divisors of every measure out of the
            // loop, and so computes those that were not requested.
            let columns = std::hint::black_box(columns);
            if measure == Measure::Frex && request.shrink {
                frex_offsets = compute_shrinkage_offsets(columns);
            }
            let raw_divisors = measure.compute_key_divisors(columns, request);
            // A term below `min_count` is never returned, so it gets the largest divisor. FREX is
            // the exception, because such a term still affects the other terms' exclusivity ranks.
            let min_count = if measure == Measure::Frex { 0.0 } else { request.min_count };
            let clamped_divisors = strip!(|i| {
                let lower_limit = if columns.counts[i] < min_count { f64::INFINITY } else { 0.0 };
                min(1.0 / UNDERFLOW_LIMIT, max(lower_limit, raw_divisors[i]))
            });
            min_divisors = strip!(|i| min(min_divisors[i], clamped_divisors[i]));
            divisors[measure as usize] = clamped_divisors;
        }
        let zero = if columns.is_log_scale { f64::NEG_INFINITY } else { 0.0 };
        for i in 0..STRIP_WIDTH {
            // The keys of a non-zero column with a tiny divisor are unreliable. An infinite FREX
            // key makes its term a candidate in every topic, whichever measures are requested.
            let is_unreliable = (min_divisors[i] < UNDERFLOW_LIMIT) & (columns.max[i] > zero);
            let frex_divisor = &mut divisors[Measure::Frex as usize][i];
            (frex_offsets[i], *frex_divisor) =
                if is_unreliable { (f64::INFINITY, 1.0) } else { (frex_offsets[i], *frex_divisor) };
        }
        Self { divisors, frex_offsets }
    }

    /// Returns the keys of `measure` for one topic's probabilities.
    #[inline(always)]
    pub fn compute_keys(&self, measure: Measure, beta: &Strip) -> Strip {
        let offsets = if measure == Measure::Frex { self.frex_offsets } else { Strip::splat(0.0) };
        let divisors = &self.divisors[measure as usize];
        strip!(|i| max(0.0, beta[i] / divisors[i] + offsets[i]))
    }

    /// Returns a function that takes a topic's thresholds and one strip of its probabilities, and
    /// writes a bitmask of the candidates in that strip.
    ///
    /// `measures` must be in the order of `Measure::ALL`.
    #[inline(always)]
    pub fn make_candidate_marker<S: Simd>(
        &self,
        simd: S,
        measures: &[Measure],
    ) -> impl Fn(&Thresholds, [f64x8<S>; VECTORS_PER_STRIP], &mut [u8; VECTORS_PER_STRIP]) {
        use Measure::{Frex, Lift, Prob, Score};
        // The four common keys are always tested, with their divisors in registers. One that is
        // not in use has a threshold that it cannot exceed. Other divisors are read from memory.
        let frex_divisors = self.divisors[Frex as usize].as_vectors(simd);
        let score_divisors = self.divisors[Score as usize].as_vectors(simd);
        let lift_divisors = self.divisors[Lift as usize].as_vectors(simd);
        let frex_offsets = self.frex_offsets.as_vectors(simd);
        let other_measures = &measures[measures.partition_point(|&measure| measure <= Lift)..];
        #[inline(always)]
        move |thresholds, beta, mask| {
            // A limit is the largest β that exceeds none of the four thresholds.
            let mut limits = [f64x8::splat(simd, thresholds[Prob]); VECTORS_PER_STRIP];
            for (i, limit) in limits.iter_mut().enumerate() {
                let frex_limit =
                    (f64x8::splat(simd, thresholds[Frex]) - frex_offsets[i]) * frex_divisors[i];
                let score_limit = score_divisors[i] * thresholds[Score];
                let lift_limit = lift_divisors[i] * thresholds[Lift];
                *limit = limit.min(frex_limit).min(score_limit.min(lift_limit));
            }
            for i in 0..VECTORS_PER_STRIP {
                mask[i] = beta[i].simd_gt(limits[i]).to_bitmask() as u8;
            }
            for &measure in other_measures {
                let divisors = self.divisors[measure as usize].as_vectors(simd);
                for (i, divisor) in divisors.into_iter().enumerate() {
                    mask[i] |= beta[i].simd_gt(divisor * thresholds[measure]).to_bitmask() as u8;
                }
            }
        }
    }
}
