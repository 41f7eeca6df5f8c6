//! Streams the columns of a delimited text file of documents, and validates every row. It also
//! parses the rows of a wide table of numbers.
//!
//! General CSV readers do not report line numbers, malformed quoting and whether a field was
//! quoted. All three are required to distinguish quoted fields from stray quotation marks.

mod decompress;
mod documents;
mod error;
mod numbers;
mod quoting;
mod reader;
mod record;
mod source;

pub use decompress::{Decompressed, detect_compression, open_decompressed};
pub use documents::{DocumentReader, UNQUOTED_NA};
pub use error::Error;
pub use numbers::NumberRowParser;
pub use quoting::may_join_rows;
pub use record::Dialect;
pub use source::Source;
