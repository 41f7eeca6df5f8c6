//! Score: β · (log β − m), where m is the mean of log β over topics.
//!
//! # Prefilter bound
//!
//! An exact score needs a logarithm for each value, which is too slow for the scan. The prefilter
//! key replaces log β with the largest log β of the column: β · (|max log β − m| + ε). The second
//! factor depends only on the term, and the key is never less than the score. The threshold
//! therefore bounds the score of every dropped value.
//!
//! # Mean log
//!
//! For the same reason, the scan computes m without a logarithm for each value: a sum of logs is
//! the log of a product. The product of a column would underflow, so it is stored as a mantissa and
//! an integer exponent, and is renormalized after each batch of eight factors. If a batch
//! underflows nonetheless, the tile is recomputed with batches of one factor, which cannot.
//! Scaling by a power of two is exact, so both batch sizes give the same bits otherwise.

use super::kernel::MeasureKernel;
use crate::column_statistics::TileStatistics;
use crate::math::{decompose_float, ln_scaled, power_of_two};
use crate::matrix::strip::{STRIP_WIDTH, Strip, strip};
use crate::matrix::tile::Strips;
use crate::prefetch::TilePrefetcher;
use crate::request::{Measure, Request, RequiredStatistics};
use crate::topic_row::{TopTerms, TopicRow};

/// The value that replaces log 0 in the mean, as in stm.
const LOG_OF_ZERO: f64 = -1000.0;
/// The ε of the prefilter key. Rounding can make `ln` of a smaller value exceed `ln` of the
/// column's maximum, but by less than this margin.
const LN_ERROR_MARGIN: f64 = 1e-12;

pub struct Score;

impl MeasureKernel for Score {
    const HAS_PREFILTER: bool = true;
    const COMPARES_TOPICS: bool = true;

    fn require_statistics(required: &mut RequiredStatistics, _: &Request) {
        required.mean_log = true;
    }

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        let scores = row.executor.map_elements(
            [row.beta(), row.log_beta(), &row.statistics.mean_log],
            |[beta, log_beta, mean_log]| beta * (log_beta - mean_log),
        );
        let top_terms = row.select_top_terms(scores);
        row.verify_top_terms(top_terms, |thresholds| thresholds.upper_bound(Measure::Score))
    }

    #[inline(always)]
    fn compute_key_divisors(columns: &TileStatistics, _: &Request) -> Strip {
        strip!(|i| 1.0 / ((columns.max_log[i] - columns.mean_log[i]).abs() + LN_ERROR_MARGIN))
    }
}

/// Returns the mean of log β over topics for each column of a tile.
#[inline(always)]
pub fn compute_mean_log(
    strips: Strips,
    columns: &TileStatistics,
    prefetcher: TilePrefetcher,
) -> Strip {
    let mean_log = if columns.is_log_scale {
        compute_mean_log_from_logs(strips, prefetcher)
    } else {
        compute_mean_log_from_probabilities(strips, columns, prefetcher)
    };
    // A term with the same β in every topic must score exactly 0, without rounding error.
    strip!(|i| if columns.min[i] == columns.max[i] { columns.max_log[i] } else { mean_log[i] })
}

#[inline(always)]
fn compute_mean_log_from_logs(strips: Strips, prefetcher: TilePrefetcher) -> Strip {
    // The scaling is exact. It keeps the sum finite if the input has `f64::MIN` instead of −∞.
    const SCALE: f64 = power_of_two(-40);
    let mut sum = Strip::splat(0.0);
    for topic in 0..strips.len() {
        let strip = strips.get(topic);
        prefetcher.prefetch_quarter(topic, 2);
        for i in 0..STRIP_WIDTH {
            sum[i] += SCALE * if strip[i] > f64::NEG_INFINITY { strip[i] } else { LOG_OF_ZERO };
        }
    }
    strip!(|i| sum[i] / (SCALE * strips.len() as f64))
}

#[inline(always)]
fn compute_mean_log_from_probabilities(
    strips: Strips,
    columns: &TileStatistics,
    prefetcher: TilePrefetcher,
) -> Strip {
    let has_zeros = columns.min.iter().fold(false, |has_zeros, &min| has_zeros | (min == 0.0));
    let batched_products = if has_zeros {
        multiply_columns::<8, true>(strips, prefetcher)
    } else {
        multiply_columns::<8, false>(strips, prefetcher)
    };
    let ColumnProducts { mantissas, exponents, zero_counts, .. } = if batched_products.is_exact {
        batched_products
    } else {
        multiply_columns::<1, true>(strips, TilePrefetcher::DISABLED)
    };
    let topic_count = columns.topic_count as f64;
    // The tile of a sparse matrix omits zeros, so it can have fewer strips than there are topics.
    let omitted_count = (columns.topic_count - strips.len()) as f64;
    strip!(|i| {
        let log_product = ln_scaled(mantissas[i], exponents[i]);
        (log_product + LOG_OF_ZERO * (zero_counts[i] + omitted_count)) / topic_count
    })
}

/// The product of each column's positive values, as mantissa · 2^exponent.
struct ColumnProducts {
    mantissas: Strip,
    exponents: [i64; STRIP_WIDTH],
    zero_counts: Strip,
    /// False if a batch underflowed in any column, which invalidates the products.
    is_exact: bool,
}

/// Multiplies the positive values of each column, and renormalizes after every `BATCH_SIZE`
/// factors. `HAS_ZEROS` may be false only if the tile has no zero.
#[inline(always)]
fn multiply_columns<const BATCH_SIZE: usize, const HAS_ZEROS: bool>(
    strips: Strips,
    prefetcher: TilePrefetcher,
) -> ColumnProducts {
    /// Each batch starts at this exponent, so that even a subnormal factor gives a normal product.
    const INITIAL_EXPONENT: i64 = 900;
    let mut mantissas = Strip::splat(1.0);
    let mut zero_counts = Strip::splat(0.0);
    let mut exponents = [0i64; STRIP_WIDTH];
    // The sign bit of a lane is set once a product has had a biased exponent below 2.
    let mut underflow_flags = [0i64; STRIP_WIDTH];
    for first_topic in (0..strips.len()).step_by(BATCH_SIZE) {
        let mut product = strip!(|i| mantissas[i] * power_of_two(INITIAL_EXPONENT));
        for topic in first_topic..strips.len().min(first_topic + BATCH_SIZE) {
            let strip = strips.get(topic);
            prefetcher.prefetch_quarter(topic, 2);
            for i in 0..STRIP_WIDTH {
                // Adding the indicator replaces a factor of 0 with 1.
                let zero_indicator = if HAS_ZEROS && strip[i] == 0.0 { 1.0 } else { 0.0 };
                product[i] *= if HAS_ZEROS { strip[i] + zero_indicator } else { strip[i] };
                if HAS_ZEROS {
                    zero_counts[i] += zero_indicator;
                }
            }
        }
        for i in 0..STRIP_WIDTH {
            let (mantissa, biased_exponent) = decompose_float(product[i]);
            mantissas[i] = mantissa;
            exponents[i] += biased_exponent - (1023 + INITIAL_EXPONENT);
            underflow_flags[i] |= biased_exponent - 2;
        }
    }
    let is_exact = underflow_flags.iter().fold(0, |combined, flag| combined | flag) >= 0;
    ColumnProducts { mantissas, exponents, zero_counts, is_exact }
}
