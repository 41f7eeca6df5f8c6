//! The order of summation that makes row sums bit-identical.
//!
//! Floating-point addition is not associative, so a sum depends on the order of its operands. A
//! row of weights is divided by its sum, and a difference in the last bit of that sum can reorder
//! nearly equal terms. Every code path therefore uses one order, whatever the memory layout, SIMD
//! level or thread count:
//!
//! 1. The row is divided into blocks of `BLOCK_WIDTH` terms.
//! 2. Within a block, each value is added to lane `term % 8`, in ascending order of terms.
//! 3. The eight lanes are added in order, which gives the sum of the block.
//! 4. The sums of the blocks are added in order.
//!
//! The lanes allow SIMD, and the blocks allow threads. Adding zero changes no sum, so a sparse row
//! gives the same bits as its dense equivalent.

/// The number of terms in a block. The scan of a dense matrix has one job for each block.
pub const BLOCK_WIDTH: usize = 512;

/// The eight partial sums of one topic's values in one block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct BlockSum(pub [f64; 8]);

impl BlockSum {
    #[inline(always)]
    pub fn sum_lanes(self) -> f64 {
        self.0.iter().sum()
    }
}
