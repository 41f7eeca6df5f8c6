//! `Tile`, one strip for each topic. It is the scan's working set, and is sized to stay in cache.

use super::strip::{STRIP_WIDTH, Strip};

/// `STRIP_WIDTH` columns, borrowed from the matrix if they need no conversion and copied otherwise.
pub struct Tile<'a> {
    /// The matrix's values from the tile's first element onwards, and the matrix's row stride.
    pub borrowed: Option<(&'a [f64], usize)>,
    /// One strip for each topic. Only its length is meaningful if `borrowed` is set.
    pub buffer: &'a mut [Strip],
}

impl<'a> Tile<'a> {
    #[inline(always)]
    pub fn from_buffer(buffer: &'a mut [Strip]) -> Self {
        Self { borrowed: None, buffer }
    }

    #[inline(always)]
    pub fn strips(&self) -> Strips<'_> {
        let (values, stride) =
            self.borrowed.unwrap_or((bytemuck::cast_slice(self.buffer), STRIP_WIDTH));
        let len = self.buffer.len();
        assert!(len == 0 || (len - 1) * stride + STRIP_WIDTH <= values.len());
        Strips { values, stride, len }
    }
}

/// A read-only view of a tile's strips, whether they are borrowed or copied.
#[derive(Clone, Copy)]
pub struct Strips<'a> {
    values: &'a [f64],
    stride: usize,
    len: usize,
}

impl<'a> Strips<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(self, topic: usize) -> &'a [f64; STRIP_WIDTH] {
        assert!(topic < self.len);
        // SAFETY: `Tile::strips` has checked that the last strip is within `values`. The compiler
        // removes the assertion above from a loop over the topics. It cannot remove a bounds check
        // on `values`, which would spill the loop's accumulators from registers.
        unsafe { &*self.values.as_ptr().add(topic * self.stride).cast() }
    }
}
