//! Maps terms to integer ids, in order to find duplicates, join counts and encode a table's keys.
//!
//! Terms are stored as Arrow string views, which polars exports without a copy. A view has 128
//! bits. The first 32 are the length of the text. A text of up to 12 bytes is inline: it fills the
//! remaining bits, padded with zeros. For a longer text they hold its first 4 bytes, the index of
//! a data buffer, and the text's offset in that buffer.

mod column;
mod grid;
mod index;
mod term;
mod terms;

pub use column::TermColumn;
pub use grid::{Grid, detect_grid};
pub use index::{NOT_FOUND, TermIndex, find_duplicate};
pub use term::Term;
pub use terms::{Terms, TermsBuilder, iter_non_null_terms};

#[cfg(test)]
mod tests;
