//! Computations on a document-term matrix: sums of counts, and coherence.

pub mod coherence;
mod cooccurrence;
pub mod document_term_matrix;
pub mod sums;
