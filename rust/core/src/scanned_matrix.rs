//! Builds the `TopicRow` of each topic from a matrix and the result of its scan.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::OnceLock;

use fearless_simd::dispatch;

use crate::error::{Error, Result};
use crate::executor::Executor;
use crate::matrix::Matrix;
use crate::matrix::dense::{Dense, Float};
use crate::measures::exclusivity::compute_zero_exclusivities;
use crate::memory::can_allocate;
use crate::request::{Measure, Request};
use crate::scan::ScanResult;
use crate::topic_row::{OmittedValues, TopicRow};

/// A matrix with the state that all topics of one request share.
pub struct ScannedMatrix<'a> {
    pub executor: Executor<'a>,
    matrix: &'a Matrix<'a>,
    request: &'a Request<'a>,
    pub scan: ScanResult,
    /// See `OmittedValues::Zeros`. Empty unless the matrix is sparse and FREX is requested.
    zero_exclusivities: Vec<f64>,
    log_marginal_cache: OnceLock<Vec<f64>>,
    precomputed: [Vec<f64>; Measure::COUNT],
}

/// Checks that every thread can rank a row of `value_count` values at the same time. The measures
/// use ordinary vectors, whose allocation failure would abort the process.
fn check_memory_limit(executor: Executor, value_count: usize) -> Result<()> {
    const BYTES_PER_VALUE: usize = 120;
    if can_allocate(value_count * BYTES_PER_VALUE * executor.thread_count) {
        Ok(())
    } else {
        Err(Error::OutOfMemory)
    }
}

fn gather_row_values<T: Float>(matrix: &Dense<T>, topic: usize, terms: &[u32]) -> Vec<f64> {
    terms.iter().map(|&term| matrix.get(topic, term as usize)).collect()
}

impl<'a> ScannedMatrix<'a> {
    pub fn new(
        executor: Executor<'a>,
        matrix: &'a Matrix,
        request: &'a Request,
        scan: ScanResult,
    ) -> Result<Self> {
        let (topic_count, _) = matrix.shape();
        let mut zero_exclusivities = Vec::new();
        if matches!(matrix, Matrix::Sparse(_)) && request.has_measure(Measure::Frex) {
            zero_exclusivities = compute_zero_exclusivities(&scan.statistics, topic_count);
        }
        let mut precomputed = [const { Vec::new() }; Measure::COUNT];
        for &measure in request.measures {
            precomputed[measure as usize] = measure.precompute(matrix)?;
        }
        Ok(Self {
            executor,
            matrix,
            request,
            scan,
            zero_exclusivities,
            log_marginal_cache: OnceLock::new(),
            precomputed,
        })
    }

    /// Returns the candidates of `topic`, or `None` if the scan used no prefilter.
    pub fn gather_candidates(&self, topic: usize) -> Result<Option<TopicRow<'_>>> {
        let Some((terms, thresholds)) = self.scan.collect_candidates(self.executor, topic) else {
            return Ok(None);
        };
        check_memory_limit(self.executor, terms.len())?;
        let values = match self.matrix {
            Matrix::F32(dense) => gather_row_values(dense, topic, &terms),
            Matrix::F64(dense) => gather_row_values(dense, topic, &terms),
            Matrix::Sparse(_) => return Ok(None),
        };
        let omitted = OmittedValues::BelowThresholds(thresholds);
        Ok(Some(self.build_row(topic, Some(terms.into()), values.into(), omitted)))
    }

    /// Returns every stored value of `topic`.
    pub fn read_full_row(&self, topic: usize) -> Result<TopicRow<'_>> {
        check_memory_limit(self.executor, self.matrix.stored_count(topic))?;
        Ok(match self.matrix {
            Matrix::F32(dense) => {
                self.build_row(topic, None, dense.row(topic), OmittedValues::None)
            }
            Matrix::F64(dense) => {
                self.build_row(topic, None, dense.row(topic), OmittedValues::None)
            }
            Matrix::Sparse(sparse) => {
                let (terms, values) = sparse.row(topic);
                let omitted = OmittedValues::Zeros(&self.zero_exclusivities);
                self.build_row(topic, Some(terms.into()), values.into(), omitted)
            }
        })
    }

    /// Normalizes the raw `values` of `terms`, and applies the request's term filters.
    fn build_row<'s>(
        &'s self,
        topic: usize,
        terms: Option<Cow<'s, [u32]>>,
        mut values: Cow<'s, [f64]>,
        omitted: OmittedValues<'s>,
    ) -> TopicRow<'s> {
        let normalization = &self.scan.normalization;
        if normalization.changes_values() {
            let values = values.to_mut();
            dispatch!(self.executor.simd_level, _ => normalization.normalize_row(topic, values));
        }
        let filtered_values = self.request.has_term_filter().then(|| {
            let zero = normalization.zero_value();
            let filter_value = |(index, &value)| {
                let term = terms.as_ref().map_or(index, |terms| terms[index] as usize);
                if self.request.excludes_term(term) { zero } else { value }
            };
            values.iter().enumerate().map(filter_value).collect()
        });
        let statistics = self.scan.statistics.select_terms(terms.as_deref());
        let (topic_count, term_count) = self.matrix.shape();
        TopicRow {
            executor: self.executor,
            request: self.request,
            normalization,
            topic_count,
            term_count,
            precomputed: &self.precomputed,
            topic,
            terms,
            values,
            filtered_values,
            statistics,
            corpus_size: self.scan.corpus_size,
            log_marginal_cache: &self.log_marginal_cache,
            omitted,
            converted_values: OnceCell::new(),
        }
    }
}
