//! Reads big-endian primitives from the decompressed stream.
//!
//! A length in the file is untrusted, so memory is allocated only for bytes that have been read.

use std::collections::TryReserveError;
use std::io::{self, BufRead};

#[derive(Debug)]
pub enum Error {
    /// The stream is truncated, invalid or in an unsupported format, as the message describes.
    Corrupt(String),
    Io(io::Error),
    OutOfMemory,
}

pub type Result<T> = std::result::Result<T, Error>;

#[cold]
fn make_truncation_error() -> Error {
    Error::Corrupt("unexpected end of file".into())
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof {
            make_truncation_error()
        } else {
            Self::Io(error)
        }
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

pub struct Stream<R> {
    pub source: R,
    /// The position in `source` of the next byte to read.
    pub offset: u64,
}

impl<R: BufRead> Stream<R> {
    pub fn read_array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.source.read_exact(&mut bytes)?;
        self.offset += N as u64;
        Ok(bytes)
    }

    pub fn read_i32(&mut self) -> Result<i32> {
        Ok(i32::from_be_bytes(self.read_array()?))
    }

    /// Reads the length of a vector: 32 bits, or −1 followed by 64 bits for a long vector.
    pub fn read_length(&mut self) -> Result<u64> {
        match self.read_i32()? {
            -1 => Ok(u64::from_be_bytes(self.read_array()?)),
            length => length.try_into().map_err(|_| {
                Error::Corrupt(format!("expected a non-negative length; got {length}"))
            }),
        }
    }

    /// Appends the next `byte_count` bytes to `output`, or skips them if `output` is `None`.
    pub fn consume_bytes(
        &mut self,
        byte_count: u64,
        mut output: Option<&mut Vec<u8>>,
    ) -> Result<()> {
        let mut remaining_bytes = byte_count;
        while remaining_bytes > 0 {
            let available = self.source.fill_buf()?;
            let chunk = &available[..remaining_bytes.min(available.len() as u64) as usize];
            if chunk.is_empty() {
                return Err(make_truncation_error());
            }
            if let Some(output) = &mut output {
                output.try_reserve(chunk.len())?;
                output.extend_from_slice(chunk);
            }
            let chunk_length = chunk.len();
            self.source.consume(chunk_length);
            remaining_bytes -= chunk_length as u64;
        }
        self.offset += byte_count;
        Ok(())
    }

    /// Discards the rest of the stream. A decompressor verifies its checksum only at the end.
    pub fn skip_to_end(&mut self) -> Result<()> {
        io::copy(&mut self.source.by_ref(), &mut io::sink())?;
        Ok(())
    }
}
