//! The input of a measure: one topic's row, either complete or reduced to its candidates.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::OnceLock;

use fearless_simd::dispatch;

use crate::column_statistics::ColumnStatistics;
use crate::executor::Executor;
use crate::math::{exp, ln};
use crate::matrix::scale::Normalization;
use crate::request::{Measure, Request};
use crate::select::{gather_values, select_top_k};
use crate::thresholds::Thresholds;

/// Describes the values of a topic that are not in `TopicRow::values`.
#[derive(Clone, Copy)]
pub enum OmittedValues<'a> {
    /// The row is complete.
    None,
    /// The row is sparse, so the omitted values are zero. The slice has the exclusivity of a zero
    /// in each column of the matrix, sorted in ascending order. It is filled only for FREX.
    Zeros(&'a [f64]),
    /// The prefilter dropped the omitted values, because their keys do not exceed these thresholds.
    BelowThresholds(&'a Thresholds),
}

/// Some or all values of one topic, with the context that a measure needs to rank them.
pub struct TopicRow<'a> {
    pub executor: Executor<'a>,
    pub request: &'a Request<'a>,
    pub normalization: &'a Normalization,
    /// The number of rows of the matrix.
    pub topic_count: usize,
    /// The number of columns of the matrix, which can exceed `values.len()`.
    pub term_count: usize,
    /// The results of `MeasureKernel::precompute`, indexed by measure.
    pub precomputed: &'a [Vec<f64>; Measure::COUNT],
    pub topic: usize,
    /// The term of each value, in ascending order. `None` means that the row has every term.
    pub terms: Option<Cow<'a, [u32]>>,
    /// β, or log β if `is_log_scale()`.
    pub values: Cow<'a, [f64]>,
    /// A copy of `values` in which rare and excluded terms have probability zero. `None` if the
    /// request filters no terms.
    pub filtered_values: Option<Vec<f64>>,
    /// The statistics of the column of each value.
    pub statistics: ColumnStatistics<Cow<'a, [f64]>>,
    pub corpus_size: f64,
    /// Caches `log_marginals()` of all terms, since it is the same in every topic.
    pub log_marginal_cache: &'a OnceLock<Vec<f64>>,
    pub omitted: OmittedValues<'a>,
    /// Caches whichever of `beta()` and `log_beta()` is not `values`.
    pub converted_values: OnceCell<Vec<f64>>,
}

/// Pairs of an index into `TopicRow::values` and the measure's value there, in rank order.
pub type TopTerms = Vec<(u32, f64)>;

impl TopicRow<'_> {
    pub fn is_log_scale(&self) -> bool {
        self.normalization.is_log_scale()
    }

    /// Returns the term of `values[index]`.
    pub fn get_term(&self, index: u32) -> u32 {
        self.terms.as_ref().map_or(index, |terms| terms[index as usize])
    }

    /// Returns `values` as probabilities.
    pub fn beta(&self) -> &[f64] {
        let compute_beta = || {
            self.executor.map_elements(
                [&self.values],
                #[inline(always)]
                |[log_beta]| exp(log_beta),
            )
        };
        if self.is_log_scale() {
            self.converted_values.get_or_init(compute_beta)
        } else {
            &self.values
        }
    }

    /// Returns `values` as log probabilities.
    pub fn log_beta(&self) -> &[f64] {
        let compute_log_beta = || {
            self.executor.map_elements(
                [&self.values],
                #[inline(always)]
                |[beta]| ln(beta),
            )
        };
        if self.is_log_scale() {
            &self.values
        } else {
            self.converted_values.get_or_init(compute_log_beta)
        }
    }

    /// Returns log p for each value, where the marginal probability p is the term's corpus count
    /// divided by the corpus size.
    pub fn log_marginals(&self) -> Cow<'_, [f64]> {
        let counts = self.request.counts.unwrap_or_default();
        let log_corpus_size = ln(self.corpus_size);
        let compute_log_marginals = |counts: &[f64]| {
            self.executor.map_elements(
                [counts],
                #[inline(always)]
                move |[count]| ln(count) - log_corpus_size,
            )
        };
        let get_all = || self.log_marginal_cache.get_or_init(|| compute_log_marginals(counts));
        match &self.terms {
            None => get_all().into(),
            // The rows together have more values than there are terms, so the cache saves logs.
            Some(terms) if terms.len() * self.request.topics.len() > self.term_count => {
                gather_values(get_all(), terms).into()
            }
            Some(terms) => compute_log_marginals(&gather_values(counts, terms)).into(),
        }
    }

    /// Returns `values`, with probability zero for each term that must not be in the result.
    pub fn reportable_values(&self) -> &[f64] {
        self.filtered_values.as_deref().unwrap_or(&self.values)
    }

    /// Selects the `n_terms` reportable terms with the largest `measure_values`. A term whose
    /// measure is −∞ is never selected.
    pub fn select_top_terms(&self, mut measure_values: Vec<f64>) -> TopTerms {
        let zero = self.normalization.zero_value();
        dispatch!(self.executor.simd_level, _ => {
            for (key, &value) in measure_values.iter_mut().zip(self.reportable_values()) {
                *key = if value > zero { *key } else { f64::NEG_INFINITY };
            }
        });
        self.select_terms_above(&measure_values, f64::NEG_INFINITY)
    }

    /// Selects the `n_terms` most probable reportable terms.
    ///
    /// Log probabilities are compared without conversion, which preserves the order of those whose
    /// `exp` would underflow.
    pub fn select_most_probable_terms(&self) -> TopTerms {
        self.select_terms_above(self.reportable_values(), self.normalization.zero_value())
    }

    fn select_terms_above(&self, keys: &[f64], floor: f64) -> TopTerms {
        let indices = select_top_k(self.executor, keys, self.request.n_terms, floor);
        indices.into_iter().map(|index| (index, keys[index as usize])).collect()
    }

    /// Returns `top_terms` if no value that the prefilter dropped could be among them.
    ///
    /// `upper_bound` computes the largest measure that a dropped value can have. The list must
    /// have `n_terms` entries, and the last must be strictly above that bound, because a dropped
    /// term could otherwise win a tie. A row that was not prefiltered needs no verification.
    pub fn verify_top_terms(
        &self,
        top_terms: TopTerms,
        upper_bound: impl FnOnce(&Thresholds) -> f64,
    ) -> Option<TopTerms> {
        let OmittedValues::BelowThresholds(thresholds) = self.omitted else {
            return Some(top_terms);
        };
        let &(_, last_value) = top_terms.get(self.request.n_terms - 1)?;
        (last_value > upper_bound(thresholds)).then_some(top_terms)
    }

    /// Converts `probability` to the scale of `values`.
    pub fn convert_to_row_scale(&self, probability: f64) -> f64 {
        if self.is_log_scale() { ln(probability) } else { probability }
    }
}
