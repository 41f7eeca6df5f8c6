//! The exclusivity of a term in a topic, and its James-Stein shrinkage. FREX ranks these values.
//!
//! The exclusivity is e = β / Σβ, where the sum is over the K topics. For a rare term it is mostly
//! noise, so shrinkage replaces it with L/K + (1 − L) · e. The weight L of a term with corpus count
//! c is Σ e(1 − e) / (c − 1) / Σ (e − 1/K)², clamped to [0, 1].

use std::ops::Deref;

use crate::column_statistics::{ColumnStatistics, TileStatistics};
use crate::math::{exp, max, min};
use crate::matrix::strip::{STRIP_WIDTH, Strip, strip};
use crate::matrix::tile::Tile;
use crate::topic_row::TopicRow;

/// Returns `beta / column_sum`, or zero for a column of zeros.
///
/// This must be a division. Multiplying by the reciprocal reorders terms whose exclusivity is
/// within rounding error of 1.
#[inline(always)]
pub fn divide_by_column_sum(beta: f64, column_sum: f64) -> f64 {
    beta / if column_sum > 0.0 { column_sum } else { 1.0 }
}

#[inline(always)]
fn apply_shrinkage(exclusivity: f64, shrinkage: f64, topic_count: usize) -> f64 {
    shrinkage * (1.0 / topic_count as f64) + (1.0 - shrinkage) * exclusivity
}

/// Returns the exclusivity of each value of `row`, with shrinkage if it is requested. For a row of
/// logs without shrinkage, it returns log exclusivities.
pub fn compute_exclusivities(row: &TopicRow) -> Vec<f64> {
    let executor = row.executor;
    let topic_count = row.topic_count;
    let values = &row.values[..];
    let ColumnStatistics { sum, shrinkage, .. } = &row.statistics;
    match (row.is_log_scale(), row.request.shrink) {
        (true, false) => {
            executor.map_elements([values, sum], |[log_beta, log_sum]| log_beta - log_sum)
        }
        (false, false) => {
            executor.map_elements([values, sum], |[beta, sum]| divide_by_column_sum(beta, sum))
        }
        (true, true) => executor.map_elements(
            [values, sum, shrinkage],
            #[inline(always)]
            move |[log_beta, log_sum, shrinkage]| {
                apply_shrinkage(exp(log_beta - log_sum), shrinkage, topic_count)
            },
        ),
        (false, true) => executor.map_elements(
            [values, sum, shrinkage],
            #[inline(always)]
            move |[beta, sum, shrinkage]| {
                apply_shrinkage(divide_by_column_sum(beta, sum), shrinkage, topic_count)
            },
        ),
    }
}

/// Returns the exclusivity that β = 0 has in each column, sorted in ascending order. It is L/K with
/// shrinkage, and zero without.
pub fn compute_zero_exclusivities(
    statistics: &ColumnStatistics<impl Deref<Target = [f64]>>,
    topic_count: usize,
) -> Vec<f64> {
    if statistics.shrinkage.is_empty() {
        return vec![0.0; statistics.sum.len()];
    }
    let mut exclusivities = Vec::from_iter(
        statistics.shrinkage.iter().map(|&shrinkage| apply_shrinkage(0.0, shrinkage, topic_count)),
    );
    // Non-negative floats have the same order as their bits, which are faster to compare.
    exclusivities.sort_unstable_by_key(|exclusivity| exclusivity.to_bits());
    exclusivities
}

/// Returns the James-Stein weight L of each column of `tile`.
///
/// On the log scale, `tile` must contain each β divided by its column's largest. It is overwritten
/// with approximate probabilities, which the prefilter reads.
#[inline(always)]
pub fn compute_shrinkage(tile: &mut Tile, columns: &TileStatistics) -> Strip {
    let TileStatistics { is_log_scale, topic_count, sum, .. } = *columns;
    let uniform = 1.0 / topic_count as f64;
    let mut moments = [Strip::splat(0.0); 3];
    if is_log_scale {
        // exp(log β − log Σβ) is the ratio times this, so no value needs a second `exp`.
        let max_exclusivity = strip!(|i| exp(columns.max[i] - sum[i]));
        let max_probability = strip!(|i| exp(columns.max[i]));
        for ratios in tile.buffer.iter_mut() {
            accumulate_moments(&mut moments, &strip!(|i| ratios[i] * max_exclusivity[i]), uniform);
            *ratios = strip!(|i| ratios[i] * max_probability[i]);
        }
    } else {
        let strips = tile.strips();
        for topic in 0..strips.len() {
            let strip = strips.get(topic);
            let exclusivities = strip!(|i| divide_by_column_sum(strip[i], sum[i]));
            accumulate_moments(&mut moments, &exclusivities, uniform);
        }
    }
    let [variance, deviation, positive_count] = moments;
    strip!(|i| {
        let zero_count = topic_count as f64 - positive_count[i];
        let deviation = deviation[i] + zero_count * (uniform * uniform);
        let weight = min(1.0, max(0.0, variance[i] / (columns.counts[i] - 1.0) / deviation));
        let weight = if deviation == 0.0 { 0.0 } else { weight };
        let weight = if columns.counts[i] <= 1.0 { 1.0 } else { weight };
        if positive_count[i] == 0.0 { 0.0 } else { weight }
    })
}

/// Accumulates Σ e(1 − e), Σ (e − uniform)² and Σ 1 over the positive exclusivities e of each
/// column.
///
/// The caller adds the contribution of all zeros in one step. A sparse tile, which omits its zeros,
/// therefore gives the same bits as a dense one.
#[inline(always)]
fn accumulate_moments(
    [variance, deviation, positive_count]: &mut [Strip; 3],
    exclusivities: &Strip,
    uniform: f64,
) {
    for i in 0..STRIP_WIDTH {
        let e = exclusivities[i];
        let indicator = if e > 0.0 { 1.0 } else { 0.0 };
        variance[i] += e * (1.0 - e);
        deviation[i] += indicator * ((e - uniform) * (e - uniform));
        positive_count[i] += indicator;
    }
}

/// Returns L/K for each column: the constant that shrinkage adds to FREX's prefilter key.
#[inline(always)]
pub fn compute_shrinkage_offsets(columns: &TileStatistics) -> Strip {
    strip!(|i| columns.shrinkage[i] / columns.topic_count as f64)
}
