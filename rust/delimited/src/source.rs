use std::io::{self, Read};
use std::path::PathBuf;

use crate::decompress::{Decompressed, open_decompressed};
use crate::record::Dialect;

/// A delimited file whose header has been located.
pub struct Source {
    pub path: PathBuf,
    pub dialect: Dialect,
    pub header: Vec<String>,
    /// Whether every header field is quoted, which shows that the writer quotes all strings.
    pub is_header_quoted: bool,
    /// The offset in decompressed bytes, and the line number, of the line after the header.
    pub data_offset: u64,
    pub data_line: u64,
    /// Called before each read with the size that the input buffer will have. An error, such as
    /// an interrupt or a memory limit, stops the reader.
    pub before_read: fn(usize) -> io::Result<()>,
}

impl Source {
    /// Opens a new stream that starts at `data_offset`.
    pub(crate) fn open_data(&self) -> io::Result<Decompressed> {
        let mut input = open_decompressed(&self.path)?;
        io::copy(&mut input.by_ref().take(self.data_offset), &mut io::sink())?;
        Ok(input)
    }
}
