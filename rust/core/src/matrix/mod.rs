//! Borrowed views of a topics × terms matrix.
//!
//! This module abstracts over the element type and the memory layout. The kernels receive `f64`
//! values in three units: a strip is `STRIP_WIDTH` terms of one topic, a tile is one strip for each
//! topic, and a block is `BLOCK_WIDTH` consecutive columns, which are processed tile by tile.

pub mod block_sum;
pub mod dense;
pub mod scale;
pub mod sparse;
pub mod strip;
pub mod tile;

use self::dense::Dense;
use self::sparse::Sparse;
use crate::math::exp;

/// A borrowed matrix whose shape is valid. Its values are validated by the scan.
#[derive(Clone, Copy)]
pub enum Matrix<'a> {
    F32(Dense<'a, f32>),
    F64(Dense<'a, f64>),
    Sparse(Sparse<'a>),
}

impl Matrix<'_> {
    /// Returns (topic count, term count).
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::F32(dense) => (dense.topic_count, dense.term_count),
            Self::F64(dense) => (dense.topic_count, dense.term_count),
            Self::Sparse(sparse) => sparse.shape(),
        }
    }

    /// Returns the number of elements, including the implicit zeros of a sparse matrix.
    pub fn element_count(&self) -> usize {
        let (topic_count, term_count) = self.shape();
        topic_count.saturating_mul(term_count)
    }

    /// Returns the unnormalized probability of `term`, which must be in a ranking of `topic`.
    pub fn weight(&self, topic: usize, term: usize) -> f64 {
        let value = match self {
            Self::F32(dense) => dense.get(topic, term),
            Self::F64(dense) => dense.get(topic, term),
            Self::Sparse(sparse) => {
                let (terms, values) = sparse.row(topic);
                return terms.binary_search(&(term as u32)).map_or(0.0, |index| values[index]);
            }
        };
        // A ranking never has a term with weight zero, so a value ≤ 0 is a log probability.
        if value <= 0.0 { exp(value) } else { value }
    }

    /// Calls `visit` with the (topic, term, value) of every stored entry.
    pub(crate) fn for_each_entry(&self, mut visit: impl FnMut(usize, usize, f64)) {
        let visit = |(topic, term, value)| visit(topic, term, value);
        match self {
            Self::F32(dense) => dense.entries().for_each(visit),
            Self::F64(dense) => dense.entries().for_each(visit),
            Self::Sparse(sparse) => sparse.entries().for_each(visit),
        }
    }

    /// Returns the number of stored values in the row of `topic`.
    pub fn stored_count(&self, topic: usize) -> usize {
        match self {
            Self::Sparse(sparse) => sparse.row(topic).0.len(),
            _ => self.shape().1,
        }
    }
}
