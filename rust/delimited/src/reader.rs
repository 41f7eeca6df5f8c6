//! Buffers a stream and splits it into records.

use std::io::{self, Read};

use memchr::memchr_iter;

use crate::decompress::Decompressed;
use crate::error::Error;
use crate::record::{Dialect, Escape, Field, Record, Split, split_record};
use crate::source::Source;

const READ_BYTES: usize = 1 << 19;

/// `parse_quoted` and `parse_unquoted` split the current record, and can be repeated until
/// `advance` is called.
pub struct RecordReader {
    input: Decompressed,
    dialect: Dialect,
    before_read: fn(usize) -> io::Result<()>,
    buffer: Vec<u8>,
    is_input_exhausted: bool,
    /// The current record is `buffer[offset..][..length]`, and starts on `line`.
    offset: usize,
    length: usize,
    line: u64,
    fields: Vec<Field>,
}

impl RecordReader {
    pub fn open(source: &Source) -> io::Result<Self> {
        Ok(Self {
            input: source.open_data()?,
            dialect: source.dialect,
            before_read: source.before_read,
            buffer: Vec::new(),
            is_input_exhausted: false,
            offset: 0,
            length: 0,
            line: source.data_line,
            fields: Vec::new(),
        })
    }

    pub fn has_record(&mut self) -> io::Result<bool> {
        if self.offset == self.buffer.len() && !self.is_input_exhausted {
            self.fill_buffer()?;
        }
        Ok(self.offset < self.buffer.len())
    }

    /// Parses the current record with every quotation mark as an ordinary character.
    pub fn parse_unquoted(&mut self) -> Result<Record<'_>, Error> {
        self.split(None)?;
        self.get_record()
    }

    /// Parses the current record with quoting. Backslash escapes apply only to a record that is
    /// invalid without them, and has `field_count` fields with them.
    pub fn parse_quoted(&mut self, field_count: usize) -> Result<Record<'_>, Error> {
        for escape in [Escape::Doubled, Escape::Backslash] {
            if self.split(Some(escape))? && self.fields.len() == field_count {
                return self.get_record();
            }
        }
        if self.split(Some(Escape::Doubled))? {
            self.get_record()
        } else {
            Err(Error::MalformedQuote { line: self.line })
        }
    }

    /// Moves past the record that was last parsed.
    pub fn advance(&mut self) {
        let record = &self.buffer[self.offset..][..self.length];
        let quoted = self.fields.iter().filter(|field| field.is_quoted);
        let line_breaks = quoted.map(|field| {
            memchr_iter(self.dialect.line_terminator, &record[field.range.clone()]).count() as u64
        });
        self.line += 1 + line_breaks.sum::<u64>();
        self.offset += self.length;
    }

    /// Returns false if the record's quoting is malformed.
    fn split(&mut self, escape: Option<Escape>) -> io::Result<bool> {
        self.length = loop {
            let input = &self.buffer[self.offset..];
            match split_record(input, self.dialect, escape, &mut self.fields) {
                Split::Complete(length) => break length,
                Split::TextAfterQuote => return Ok(false),
                _ if !self.is_input_exhausted => self.fill_buffer()?,
                Split::Unterminated => break input.len(),
                Split::UnclosedQuote => return Ok(false),
            }
        };
        Ok(true)
    }

    fn get_record(&self) -> Result<Record<'_>, Error> {
        let bytes = &self.buffer[self.offset..][..self.length];
        match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => Ok(Record { text, fields: &self.fields, line: self.line }),
            Err(error) => {
                let valid = &bytes[..error.valid_up_to()];
                let line_breaks = memchr_iter(self.dialect.line_terminator, valid).count();
                Err(Error::InvalidUtf8 { line: self.line + line_breaks as u64 })
            }
        }
    }

    /// Doubles the buffer for a long record, so that repeated splitting takes linear total time.
    fn fill_buffer(&mut self) -> io::Result<()> {
        self.buffer.drain(..self.offset);
        self.offset = 0;
        let requested_bytes = READ_BYTES.max(self.buffer.len());
        (self.before_read)(self.buffer.len() + requested_bytes)?;
        self.buffer.reserve(requested_bytes);
        let received_bytes =
            self.input.by_ref().take(requested_bytes as u64).read_to_end(&mut self.buffer)?;
        self.is_input_exhausted = received_bytes < requested_bytes;
        Ok(())
    }
}
