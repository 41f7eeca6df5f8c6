//! `Strip`, the fixed-width array on which the SIMD kernels operate.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f64x8, prelude::*};

use crate::math::exp_array;

/// The number of terms that a kernel processes together.
pub const STRIP_WIDTH: usize = 32;
/// The number of `f64x8` vectors in a strip.
pub const VECTORS_PER_STRIP: usize = STRIP_WIDTH / 8;

/// One value for each of `STRIP_WIDTH` terms, aligned to a cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Strip(pub [f64; STRIP_WIDTH]);

/// Builds a strip from an expression for lane `i`, as in `strip!(|i| a[i] + b[i])`.
///
/// This is a macro because a closure is not guaranteed to be inlined into the SIMD kernel.
macro_rules! strip {
    (|$i:ident| $value:expr) => {{
        let mut lanes = $crate::matrix::strip::Strip::splat(0.0);
        for $i in 0..$crate::matrix::strip::STRIP_WIDTH {
            lanes[$i] = $value;
        }
        lanes
    }};
}
pub(crate) use strip;

impl Strip {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; STRIP_WIDTH])
    }

    #[inline(always)]
    pub fn as_vectors<S: Simd>(&self, simd: S) -> [f64x8<S>; VECTORS_PER_STRIP] {
        load_vectors(simd, self)
    }

    #[inline(always)]
    pub fn from_vectors<S: Simd>(vectors: [f64x8<S>; VECTORS_PER_STRIP]) -> Self {
        let mut strip = Self::splat(0.0);
        for (vector, lanes) in vectors.iter().zip(strip.as_chunks_mut::<8>().0) {
            vector.store_slice(lanes);
        }
        strip
    }
}

/// Loads `values`, which need not be aligned, into SIMD vectors.
#[inline(always)]
pub fn load_vectors<S: Simd>(
    simd: S,
    values: &[f64; STRIP_WIDTH],
) -> [f64x8<S>; VECTORS_PER_STRIP] {
    let mut vectors = [f64x8::splat(simd, 0.0); VECTORS_PER_STRIP];
    for (vector, lanes) in vectors.iter_mut().zip(values.as_chunks::<8>().0) {
        *vector = f64x8::from_slice(simd, lanes);
    }
    vectors
}

/// Calls `visit(strip, exp(strip − shift))` for each strip of `tile`, in order.
#[inline(always)]
pub fn for_each_exp(tile: &mut [Strip], shift: &Strip, mut visit: impl FnMut(&mut Strip, &Strip)) {
    for strip in tile {
        let shifted_logs = strip!(|i| strip[i] - shift[i]);
        visit(strip, &Strip(exp_array(shifted_logs.0)));
    }
}

impl Deref for Strip {
    type Target = [f64; STRIP_WIDTH];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Strip {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
