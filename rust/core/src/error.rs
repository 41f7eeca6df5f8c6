//! The crate's error type.

/// `topic` and `term` are indices. The caller maps them to names in its message.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// An argument is out of range or inconsistent with another, as the message describes.
    InvalidArgument(String),
    /// A matrix value is NaN or +∞, or has a sign that is invalid for the matrix's scale.
    InvalidValue { topic: usize, term: usize, value: f64 },
    /// A matrix value is not a non-negative integer, and a requested measure needs counts.
    InvalidCount { topic: usize, term: usize, value: f64 },
    /// All probabilities of a topic are zero.
    EmptyTopic { topic: usize },
    /// The sum of a topic's weights overflows `f64`.
    Overflow { topic: usize },
    /// The matrix is square, and its columns sum to one but its rows do not.
    Transposed,
    /// An allocation failed, or would exceed the memory limit.
    OutOfMemory,
    /// `Executor::cancelled` was set during the call.
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Allocates a vector of zeros. Returns `Error::OutOfMemory` where `vec!` would abort the process.
pub fn try_zeroed_vec<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory)
}

/// Checks that the argument called `name` has one element for each term.
pub fn check_length_is_term_count(name: &str, length: usize, term_count: usize) -> Result<()> {
    if length == term_count {
        return Ok(());
    }
    Err(Error::InvalidArgument(format!(
        "{name} must have one element for each term; got {length} elements for {term_count} terms"
    )))
}
