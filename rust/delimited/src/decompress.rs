//! Streaming decompression of gzip and zstd files.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const INPUT_BUFFER_BYTES: usize = 1 << 16;

pub type Decompressed = Box<dyn Read + Send + Sync>;

/// Returns the name of the compression format whose magic number starts `prefix`.
pub fn detect_compression(prefix: &[u8]) -> Option<&'static str> {
    match prefix {
        [0x1f, 0x8b, ..] => Some("gzip"),
        // The second pattern is a skippable frame, with which pzstd starts its output.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some("zstd"),
        _ => None,
    }
}

/// Opens a plain, gzip or zstd file. An error for corrupt data has no `raw_os_error`.
pub fn open_decompressed(path: &Path) -> io::Result<Decompressed> {
    let mut input = BufReader::with_capacity(INPUT_BUFFER_BYTES, File::open(path)?);
    Ok(match detect_compression(input.fill_buf()?) {
        Some("gzip") => Box::new(MultiGzDecoder::new(input)),
        Some(_) => Box::new(MultiZstdDecoder { input, frame: FrameDecoder::new() }),
        None => Box::new(input),
    })
}

/// ruzstd's `StreamingDecoder` stops after the first frame, and verifies no checksum.
struct MultiZstdDecoder {
    input: BufReader<File>,
    frame: FrameDecoder,
}

impl MultiZstdDecoder {
    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let mut skipped = self.input.by_ref().take(length.into());
                if io::copy(&mut skipped, &mut io::sink())? < length.into() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                Ok(())
            }
            result => result.map_err(io::Error::other),
        }
    }

    fn verify_checksum(&self) -> io::Result<()> {
        match self.frame.get_checksum_from_data() {
            Some(expected) if Some(expected) != self.frame.get_calculated_checksum() => {
                Err(io::Error::other(format!(
                    "a zstd frame does not match its checksum {expected:#010x}"
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Read for MultiZstdDecoder {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if self.frame.is_finished() {
                self.verify_checksum()?;
                if self.input.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.start_frame()?;
            } else {
                let strategy = BlockDecodingStrategy::UptoBlocks(1);
                self.frame.decode_blocks(&mut self.input, strategy).map_err(io::Error::other)?;
            }
        }
        self.frame.read(buffer)
    }
}
