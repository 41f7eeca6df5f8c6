//! The pass over a matrix that validates its values, detects its scale, computes its column
//! statistics and applies the prefilter.

mod dense;
mod exclusivity_ranks;
mod key_divisors;
mod prefilter;
mod scan_result;
mod sparse;
mod tile_summarizer;

use self::dense::scan_dense;
pub use self::exclusivity_ranks::count_exclusivity_rank_offsets;
pub use self::scan_result::ScanResult;
use self::sparse::scan_sparse;
use crate::error::Result;
use crate::executor::Executor;
use crate::matrix::Matrix;
use crate::request::Request;

pub fn scan_matrix(executor: Executor, matrix: &Matrix, request: &Request) -> Result<ScanResult> {
    match matrix {
        Matrix::F32(dense) => scan_dense(executor, dense, request),
        Matrix::F64(dense) => scan_dense(executor, dense, request),
        Matrix::Sparse(sparse) => scan_sparse(executor, sparse, request),
    }
}
