//! Software prefetching of a later tile while the current tile is processed.
//!
//! A tile of a C-ordered matrix reads one memory stream for each topic, which is more streams than
//! the hardware prefetcher tracks. The scan makes up to four loops over each tile: to copy it, to
//! sum its columns, to compute mean logs, and to apply the prefilter. Each loop prefetches one
//! quarter of every strip of the later tile, which spreads the memory traffic evenly over time.
//! When a loop is skipped, such as the copy of a borrowed tile, another prefetches its quarter too.

/// The address and layout of the tile to prefetch.
#[derive(Clone, Copy)]
pub struct TilePrefetcher {
    pub start_address: *const i8,
    /// The distance between consecutive strips, in bytes.
    pub strip_stride: usize,
    /// The size of a quarter of a strip, in bytes.
    pub quarter_size: usize,
}

/// The address that `TilePrefetcher::DISABLED` prefetches, so that the loops need no branch.
static DUMMY_BYTE: i8 = 0;

impl TilePrefetcher {
    /// A prefetcher with no effect, for tiles that are not consecutive in memory.
    pub const DISABLED: Self =
        Self { start_address: &raw const DUMMY_BYTE, strip_stride: 0, quarter_size: 0 };

    #[inline(always)]
    pub fn prefetch_quarter(self, strip_index: usize, quarter_index: usize) {
        let offset = strip_index * self.strip_stride + quarter_index * self.quarter_size;
        prefetch(self.start_address.wrapping_add(offset));
    }
}

/// Prefetches the cache line at an address, which need not be valid. Has an effect only on x86-64.
#[inline(always)]
#[allow(clippy::not_unsafe_ptr_arg_deref, reason = "the address is not dereferenced")]
pub fn prefetch(_address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch is a hint that cannot fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address);
    }
}
