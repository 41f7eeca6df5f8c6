//! A dense matrix of `f32` or `f64`, in C or Fortran order.

use std::borrow::Cow;

use fearless_simd::{f64x8, prelude::*};

use super::scale::Normalization;
use super::strip::{STRIP_WIDTH, Strip, VECTORS_PER_STRIP, strip};
use super::tile::Tile;
use crate::error::{Error, Result};
use crate::prefetch::{TilePrefetcher, prefetch};

/// The memory layout of a dense matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    /// Row-major: each topic is contiguous.
    C,
    /// Column-major: each term is contiguous.
    Fortran,
}

pub fn validate_shape(topic_count: usize, term_count: usize) -> Result<()> {
    if topic_count == 0 || term_count == 0 || term_count > u32::MAX as usize {
        return Err(Error::InvalidArgument(format!(
            "the matrix must have at least 1 topic and 1 to 2^32 - 1 terms; \
             got shape ({topic_count}, {term_count})"
        )));
    }
    Ok(())
}

/// The element type of a dense matrix.
pub trait Float: Copy + Into<f64> + Sync {
    /// Returns the same slice if `Self` is `f64`, so that the caller can avoid a copy.
    fn as_f64_slice(_values: &[Self]) -> Option<&[f64]> {
        None
    }
}

impl Float for f32 {}

impl Float for f64 {
    fn as_f64_slice(values: &[f64]) -> Option<&[f64]> {
        Some(values)
    }
}

#[derive(Clone, Copy)]
pub struct Dense<'a, T> {
    pub(crate) values: &'a [T],
    pub(crate) topic_count: usize,
    pub(crate) term_count: usize,
    pub(crate) order: Order,
}

impl<'a, T: Float> Dense<'a, T> {
    pub fn new(
        values: &'a [T],
        topic_count: usize,
        term_count: usize,
        order: Order,
    ) -> Result<Self> {
        validate_shape(topic_count, term_count)?;
        if topic_count.checked_mul(term_count) != Some(values.len()) {
            return Err(Error::InvalidArgument(format!(
                "values has length {}, which does not match shape ({topic_count}, {term_count})",
                values.len()
            )));
        }
        Ok(Self { values, topic_count, term_count, order })
    }

    /// Returns the index of an element in `values`.
    #[inline(always)]
    fn compute_offset(&self, topic: usize, term: usize) -> usize {
        match self.order {
            Order::C => topic * self.term_count + term,
            Order::Fortran => term * self.topic_count + topic,
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self, topic: usize, term: usize) -> f64 {
        self.values[self.compute_offset(topic, term)].into()
    }

    /// Iterates over every (topic, term, value), in memory order.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let is_row_major = self.order == Order::C;
        let stride = if is_row_major { self.term_count } else { self.topic_count };
        self.values.chunks(stride).enumerate().flat_map(move |(i, chunk)| {
            chunk.iter().enumerate().map(move |(j, &value)| {
                if is_row_major { (i, j, value.into()) } else { (j, i, value.into()) }
            })
        })
    }

    /// Returns the raw values of `topic`. They are borrowed if they are contiguous `f64`.
    pub(crate) fn row(&self, topic: usize) -> Cow<'a, [f64]> {
        match self.order {
            Order::C => {
                let row = &self.values[topic * self.term_count..][..self.term_count];
                let convert_row = || row.iter().map(|&value| value.into()).collect();
                T::as_f64_slice(row).map_or_else(convert_row, Cow::from)
            }
            Order::Fortran => (0..self.term_count).map(|term| self.get(topic, term)).collect(),
        }
    }

    /// Copies the columns of up to `STRIP_WIDTH` arbitrary `terms` to `tile`, and fills the unused
    /// lanes with `padding`.
    pub(crate) fn gather_columns(&self, terms: &[usize], padding: f64, tile: &mut [Strip]) {
        const PREFETCH_DISTANCE_IN_ROWS: usize = 4;
        let row_stride = self.compute_offset(1, 0);
        let offsets = Vec::from_iter(terms.iter().map(|&term| self.compute_offset(0, term)));
        for (topic, strip) in tile.iter_mut().enumerate() {
            let values = &self.values[topic * row_stride..];
            for offset in offsets.iter().step_by(2) {
                let prefetch_offset = PREFETCH_DISTANCE_IN_ROWS * row_stride + offset;
                prefetch(values.as_ptr().wrapping_add(prefetch_offset).cast());
            }
            *strip = Strip::splat(padding);
            for (lane, &offset) in strip.iter_mut().zip(&offsets) {
                *lane = values[offset].into();
            }
        }
    }

    /// Returns the normalized tile that starts at column `first_term`.
    ///
    /// A full tile of C-ordered `f64` probabilities is borrowed from the matrix. Any other tile is
    /// converted into `buffer`, which must have one strip for each topic.
    #[inline(always)]
    pub(crate) fn load_tile<'t, S: Simd>(
        &'t self,
        simd: S,
        first_term: usize,
        normalization: &Normalization,
        buffer: &'t mut [Strip],
        prefetcher: TilePrefetcher,
    ) -> Tile<'t> {
        let values = &self.values[self.compute_offset(0, first_term)..];
        if first_term + STRIP_WIDTH > self.term_count {
            let terms = Vec::from_iter(first_term..self.term_count);
            self.gather_columns(&terms, normalization.padding_value(), buffer);
        } else if self.order == Order::Fortran {
            transpose_columns(simd, &values[..STRIP_WIDTH * self.topic_count], buffer, prefetcher);
        } else if let (Normalization::Probabilities, Some(values)) =
            (normalization, T::as_f64_slice(values))
        {
            return Tile { borrowed: Some((values, self.term_count)), buffer };
        } else if let Normalization::Weights(row_sums) = normalization {
            // Dividing during the copy overlaps the divisions with the memory latency.
            for (topic, (strip, &row_sum)) in buffer.iter_mut().zip(row_sums).enumerate() {
                prefetcher.prefetch_quarter(topic, 0);
                let values = &values[topic * self.term_count..][..STRIP_WIDTH];
                *strip = strip!(|i| values[i].into() / row_sum);
            }
            return Tile::from_buffer(buffer);
        } else {
            for (topic, strip) in buffer.iter_mut().enumerate() {
                prefetcher.prefetch_quarter(topic, 0);
                let values = &values[topic * self.term_count..][..STRIP_WIDTH];
                *strip = strip!(|i| values[i].into());
            }
        }
        normalization.normalize_tile(buffer);
        Tile::from_buffer(buffer)
    }

    /// Creates the prefetcher to use while processing the tile that starts at `first_term`.
    #[inline(always)]
    pub(crate) fn create_prefetcher(&self, first_term: usize) -> TilePrefetcher {
        // A distance of one tile is too short: rows are not aligned to cache lines, so a strip
        // shares a cache line with the next one.
        const PREFETCH_DISTANCE_IN_TILES: usize = 3;
        let offset = self.compute_offset(0, first_term + PREFETCH_DISTANCE_IN_TILES * STRIP_WIDTH);
        let stride = if self.order == Order::C { self.term_count } else { STRIP_WIDTH };
        TilePrefetcher {
            start_address: self.values.as_ptr().wrapping_add(offset).cast(),
            strip_stride: stride * size_of::<T>(),
            quarter_size: STRIP_WIDTH / 4 * size_of::<T>(),
        }
    }
}

/// Transposes `STRIP_WIDTH` contiguous `columns` into one strip for each topic.
///
/// Groups of eight topics are transposed as 8 × 8 submatrices in SIMD registers, and the remaining
/// topics element by element.
#[inline(always)]
fn transpose_columns<S: Simd, T: Float>(
    simd: S,
    columns: &[T],
    strips: &mut [Strip],
    prefetcher: TilePrefetcher,
) {
    let topic_count = strips.len();
    let (strip_groups, remainder) = strips.as_chunks_mut::<8>();
    for (first_topic, strips) in (0..).step_by(8).zip(strip_groups) {
        for vector_index in 0..VECTORS_PER_STRIP {
            let mut submatrix = [f64x8::splat(simd, 0.0); 8];
            for (i, vector) in submatrix.iter_mut().enumerate() {
                let values = &columns[(8 * vector_index + i) * topic_count + first_topic..][..8];
                let mut lanes = [0.0; 8];
                for (lane, &value) in lanes.iter_mut().zip(values) {
                    *lane = value.into();
                }
                *vector = f64x8::from_slice(simd, &lanes);
            }
            // Three perfect shuffles transpose an 8 × 8 matrix.
            for _ in 0..3 {
                let inputs = submatrix;
                for i in 0..4 {
                    (submatrix[2 * i], submatrix[2 * i + 1]) = inputs[i].interleave(inputs[i + 4]);
                }
            }
            for (strip, vector) in strips.iter_mut().zip(submatrix) {
                vector.store_slice(&mut strip[8 * vector_index..][..8]);
            }
            prefetcher.prefetch_quarter(first_topic + 2 * vector_index, 0);
            prefetcher.prefetch_quarter(first_topic + 2 * vector_index + 1, 0);
        }
    }
    for (topic, strip) in (topic_count - remainder.len()..).zip(remainder) {
        prefetcher.prefetch_quarter(topic, 0);
        *strip = strip!(|i| columns[i * topic_count + topic].into());
    }
}
