//! A matrix in compressed sparse row (CSR) format.

use super::dense::validate_shape;
use crate::error::{Error, Result};

#[derive(Clone, Copy)]
pub struct Sparse<'a> {
    pub(crate) values: &'a [f64],
    indices: &'a [u32],
    row_offsets: &'a [u64],
    pub(crate) term_count: usize,
}

impl<'a> Sparse<'a> {
    /// Borrows SciPy's `data`, `indices` and `indptr`. The indices of each row must be strictly
    /// increasing.
    pub fn new(
        values: &'a [f64],
        indices: &'a [u32],
        row_offsets: &'a [u64],
        term_count: usize,
    ) -> Result<Self> {
        validate_shape(row_offsets.len().saturating_sub(1), term_count)?;
        if values.len() != indices.len() {
            return Err(Error::InvalidArgument(format!(
                "the sparse matrix's data and indices must have the same length; got {} and {}. \
                 Rebuild the matrix",
                values.len(),
                indices.len()
            )));
        }
        let is_valid_row = |bounds: &[u64]| {
            let row_indices = indices.get(bounds[0] as usize..bounds[1] as usize);
            row_indices.is_some_and(|row_indices| {
                row_indices.is_sorted_by(|a, b| a < b)
                    && row_indices.last().is_none_or(|&last| (last as usize) < term_count)
            })
        };
        if let Some(topic) = row_offsets.windows(2).position(|bounds| !is_valid_row(bounds)) {
            return Err(Error::InvalidArgument(format!(
                "row {topic} of the sparse matrix is invalid: indptr must select strictly \
                 increasing indices less than {term_count}. Rebuild the matrix"
            )));
        }
        Ok(Self { values, indices, row_offsets, term_count })
    }

    pub(crate) fn topic_count(&self) -> usize {
        self.row_offsets.len() - 1
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        (self.topic_count(), self.term_count)
    }

    /// Returns the stored terms of `topic` and their values.
    pub(crate) fn row(&self, topic: usize) -> (&'a [u32], &'a [f64]) {
        let range = self.row_offsets[topic] as usize..self.row_offsets[topic + 1] as usize;
        (&self.indices[range.clone()], &self.values[range])
    }

    /// Iterates over each stored (topic, term, value) of `topic`.
    pub(crate) fn row_entries(&self, topic: usize) -> impl Iterator<Item = (usize, usize, f64)> {
        let (terms, values) = self.row(topic);
        terms.iter().zip(values).map(move |(&term, &value)| (topic, term as usize, value))
    }

    /// Iterates over every stored (topic, term, value), row by row.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        (0..self.topic_count()).flat_map(|topic| self.row_entries(topic))
    }
}
