//! Ranks each topic's terms by probability, FREX, score, lift and related measures.
//!
//! The input is a topics × terms matrix, and β is the probability of a term in a topic. `topic`
//! and `term` are row and column indices throughout the crate. A ranking has three stages:
//!
//! 1. One pass over the matrix (`scan`) validates its values and computes statistics of its
//!    columns. In the same pass a prefilter (`scan::prefilter`) marks the candidates: the small
//!    subset of each row that is likely to contain the top terms.
//! 2. Each measure (`measures`) ranks a topic's candidates exactly, and verifies with an upper
//!    bound that no other term could be in the result.
//! 3. If the verification fails, the same code ranks the topic's full row (`rank`).
//!
//! Work runs on the current rayon pool, or on the calling thread if `Executor::thread_count` is 1.

mod column_statistics;
mod corpus;
mod error;
mod exclusivity;
mod executor;
mod matching;
mod math;
mod matrix;
mod measures;
mod memory;
mod prefetch;
mod rank;
mod request;
mod row_statistics;
mod scan;
mod scanned_matrix;
mod select;
#[cfg(test)]
mod tests;
mod thresholds;
mod topic_row;

pub use corpus::coherence::{Coherence, Metric};
pub use corpus::document_term_matrix::{Counts, DocumentTermMatrix};
pub use corpus::sums::{ClassSums, sum_counts_by_class, sum_term_counts};
pub use error::Error;
pub use exclusivity::compute_exclusivity;
pub use executor::{Executor, detect_simd_levels};
pub use fearless_simd::Level;
pub use matching::find_best_matches;
pub use matrix::Matrix;
pub use matrix::dense::{Dense, Float, Order};
pub use matrix::scale::{ROUNDED_SUM_TOLERANCE, SUM_TOLERANCE, Scale};
pub use matrix::sparse::Sparse;
pub use memory::can_allocate;
pub use prefetch::prefetch;
pub use rank::{Ranking, rank_terms, validate_matrix};
pub use request::{Measure, Request};
pub use row_statistics::compute_row_statistics;
pub use select::select_top_k;
