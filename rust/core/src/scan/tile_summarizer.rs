//! Computes the column statistics of a tile.
//!
//! Each column is one SIMD lane, and its values are accumulated in ascending order of topics. The
//! results are therefore bit-identical for every layout, SIMD level and thread count. A zero leaves
//! every sum unchanged, so a sparse matrix can pass a shorter tile that omits its zeros and get the
//! same bits.

use fearless_simd::prelude::*;

use crate::column_statistics::TileStatistics;
use crate::math::{exp, ln, ln_1p, max};
use crate::matrix::strip::{STRIP_WIDTH, Strip, for_each_exp, load_vectors, strip};
use crate::matrix::tile::Tile;
use crate::measures::collect_required_statistics;
use crate::measures::exclusivity::compute_shrinkage;
use crate::measures::score::compute_mean_log;
use crate::prefetch::TilePrefetcher;
use crate::request::{Request, RequiredStatistics};

/// Computes the statistics that one request needs.
pub struct TileSummarizer<'a> {
    pub request: &'a Request<'a>,
    pub required: RequiredStatistics,
    topic_count: usize,
    pub corpus_size: f64,
}

impl<'a> TileSummarizer<'a> {
    pub fn new(request: &'a Request<'a>, topic_count: usize) -> Self {
        let required = collect_required_statistics(request);
        Self { request, required, topic_count, corpus_size: request.compute_corpus_size(required) }
    }

    /// Returns the corpus counts of `terms` as strips, with the last strip padded with zeros. All
    /// counts are zero if the request has none.
    #[inline(always)]
    pub fn gather_counts(&self, terms: impl ExactSizeIterator<Item = usize>) -> Vec<Strip> {
        let mut strips = vec![Strip::splat(0.0); terms.len().div_ceil(STRIP_WIDTH)];
        if let Some(counts) = self.request.counts {
            for (count, term) in bytemuck::cast_slice_mut(&mut strips).iter_mut().zip(terms) {
                *count = counts[term];
            }
        }
        strips
    }

    /// Returns the statistics of the columns of `tile`, whose corpus counts are `counts`.
    ///
    /// A tile of logs is overwritten with approximate probabilities, which the prefilter reads.
    #[inline(always)]
    pub fn summarize_tile<S: Simd>(
        &self,
        simd: S,
        tile: &mut Tile,
        is_log_scale: bool,
        counts: Strip,
        prefetcher: TilePrefetcher,
    ) -> TileStatistics {
        let zeros = Strip::splat(0.0);
        let needs_mean_log = self.required.mean_log;
        let strips = tile.strips();
        // If the tile has fewer strips than topics, every column has an omitted zero.
        let initial_min = if strips.len() < self.topic_count { 0.0 } else { f64::INFINITY };
        let mut sums = zeros.as_vectors(simd);
        let mut minima = Strip::splat(initial_min).as_vectors(simd);
        let mut maxima = Strip::splat(f64::NEG_INFINITY).as_vectors(simd);
        for topic in 0..strips.len() {
            prefetcher.prefetch_quarter(topic, 1);
            // Otherwise `compute_mean_log` prefetches quarter 2.
            if !needs_mean_log {
                prefetcher.prefetch_quarter(topic, 2);
            }
            for (i, vector) in load_vectors(simd, strips.get(topic)).into_iter().enumerate() {
                sums[i] += vector;
                minima[i] = vector.min(minima[i]);
                maxima[i] = vector.max(maxima[i]);
            }
        }
        let sums = Strip::from_vectors(sums);
        let minima = Strip::from_vectors(minima);
        let maxima = Strip::from_vectors(maxima);
        let mut columns = TileStatistics {
            sum: sums,
            shrinkage: zeros,
            mean_log: zeros,
            min: minima,
            max: maxima,
            counts,
            max_log: maxima,
            corpus_size: self.corpus_size,
            topic_count: self.topic_count,
            is_log_scale,
        };
        if needs_mean_log {
            if !is_log_scale {
                columns.max_log = strip!(|i| ln(maxima[i]));
            }
            columns.mean_log = compute_mean_log(strips, &columns, prefetcher);
        }
        let needs_shrinkage = self.required.shrinkage;
        if is_log_scale {
            // `compute_shrinkage` needs the ratios, and overwrites them with probabilities itself.
            columns.sum = compute_log_sum_exp(tile.buffer, &maxima, !needs_shrinkage);
        }
        if needs_shrinkage {
            columns.shrinkage = compute_shrinkage(tile, &columns);
        }
        columns
    }
}

/// Returns log Σβ for each column of a tile of logs. It overwrites the tile with approximate
/// probabilities if `convert_to_probabilities`, and otherwise with ratios to each column's largest.
///
/// The formula is `max + ln_1p(Σ exp(other − max))`, as in stm. Mathematically equivalent formulas
/// reorder the terms whose exclusivity is within rounding error of 1.
#[inline(always)]
fn compute_log_sum_exp(
    tile: &mut [Strip],
    maxima: &Strip,
    convert_to_probabilities: bool,
) -> Strip {
    // A column of −∞ gets a finite sum, so that its exclusivity is zero and not NaN.
    let max_log = strip!(|i| max(maxima[i], f64::MIN));
    let factors = match convert_to_probabilities {
        true => strip!(|i| exp(max_log[i])),
        false => Strip::splat(1.0),
    };
    // Values that equal the maximum are counted, and only the smaller values are summed.
    let mut ratio_sums = Strip::splat(0.0);
    let mut max_counts = Strip::splat(0.0);
    for_each_exp(
        tile,
        &max_log,
        #[inline(always)]
        |strip, ratios| {
            for i in 0..STRIP_WIDTH {
                let ratio = ratios[i];
                ratio_sums[i] += if strip[i] == max_log[i] { 0.0 } else { ratio };
                max_counts[i] += if strip[i] == max_log[i] { 1.0 } else { 0.0 };
                strip[i] = ratio * factors[i];
            }
        },
    );
    strip!(|i| max_log[i] + ln_1p(ratio_sums[i] + max(max_counts[i] - 1.0, 0.0)))
}
