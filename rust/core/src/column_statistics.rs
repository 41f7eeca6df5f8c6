//! Statistics of each term's column, which the scan computes and the measures read.

use std::borrow::Cow;

use crate::error::{Result, try_zeroed_vec};
use crate::matrix::strip::{STRIP_WIDTH, Strip};
use crate::request::RequiredStatistics;
use crate::select::gather_values;

/// Arrays with one element for each term. An array is empty if no requested measure needs it.
pub struct ColumnStatistics<T> {
    /// Σβ over topics, or its log if the matrix is on the log scale.
    pub sum: T,
    /// The James-Stein weight of the uniform distribution.
    pub shrinkage: T,
    /// The mean of log β over topics.
    pub mean_log: T,
}

impl ColumnStatistics<Vec<f64>> {
    pub fn zeroed(term_count: usize, required: RequiredStatistics) -> Result<Self> {
        let allocate_array = |is_required| try_zeroed_vec(if is_required { term_count } else { 0 });
        Ok(Self {
            sum: allocate_array(required.sum)?,
            shrinkage: allocate_array(required.shrinkage)?,
            mean_log: allocate_array(required.mean_log)?,
        })
    }

    /// Splits the arrays into chunks of `chunk_size` terms. The iterator is infinite: an array
    /// that is empty or exhausted yields empty slices.
    pub fn chunks_mut(
        &mut self,
        chunk_size: usize,
    ) -> impl Iterator<Item = ColumnStatistics<&mut [f64]>> {
        let Self { sum, shrinkage, mean_log } = self;
        let mut chunks = [sum, shrinkage, mean_log].map(|array| array.chunks_mut(chunk_size));
        std::iter::repeat_with(move || {
            let [sum, shrinkage, mean_log] =
                chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default());
            ColumnStatistics { sum, shrinkage, mean_log }
        })
    }

    /// Copies the statistics of `terms`, or borrows those of all terms if `terms` is `None`.
    pub fn select_terms(&self, terms: Option<&[u32]>) -> ColumnStatistics<Cow<'_, [f64]>> {
        let Self { sum, shrinkage, mean_log } = self;
        let [sum, shrinkage, mean_log] = [sum, shrinkage, mean_log].map(|array| match terms {
            Some(terms) if !array.is_empty() => gather_values(array, terms).into(),
            _ => Cow::from(array),
        });
        ColumnStatistics { sum, shrinkage, mean_log }
    }
}

/// The statistics of the `STRIP_WIDTH` columns of one tile.
///
/// `sum`, `shrinkage` and `mean_log` are stored in `ColumnStatistics`. The other fields are needed
/// only while the tile is processed.
pub struct TileStatistics {
    pub sum: Strip,
    pub shrinkage: Strip,
    pub mean_log: Strip,
    pub min: Strip,
    pub max: Strip,
    /// Each term's count in the corpus, or zero if the request has no counts.
    pub counts: Strip,
    /// Each column's largest log β. Valid only if score is requested.
    pub max_log: Strip,
    pub corpus_size: f64,
    pub topic_count: usize,
    pub is_log_scale: bool,
}

impl TileStatistics {
    /// Copies the tile's statistics to `output`, starting at index `offset`. The last tile of a
    /// matrix is truncated to the length of `output`.
    #[inline(always)]
    pub fn write_to(&self, output: &mut ColumnStatistics<&mut [f64]>, offset: usize) {
        for (array, strip) in [
            (&mut output.sum, &self.sum),
            (&mut output.shrinkage, &self.shrinkage),
            (&mut output.mean_log, &self.mean_log),
        ] {
            let destination = array.get_mut(offset..).unwrap_or_default();
            match destination.first_chunk_mut::<STRIP_WIDTH>() {
                Some(full_strip) => *full_strip = strip.0,
                None => destination.copy_from_slice(&strip[..destination.len()]),
            }
        }
    }
}
