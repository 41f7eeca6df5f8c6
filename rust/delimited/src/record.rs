//! Splits one record into fields.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

/// `separator` and `line_terminator` are ASCII. With `b'\n'`, a preceding `\r` is white space.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    pub line_terminator: u8,
    /// Whether spaces may precede a field's opening quotation mark.
    pub is_padded: bool,
}

/// How a quotation mark is escaped inside a quoted field.
#[derive(Clone, Copy, PartialEq)]
pub enum Escape {
    /// `""`, as in RFC 4180.
    Doubled,
    /// `\"`, as R's `write.table` and Spark write by default.
    Backslash,
}

pub struct Field {
    /// The field's bytes in its record, without enclosing quotation marks.
    pub range: Range<usize>,
    pub is_quoted: bool,
    /// The escape sequence that occurs in the field, if any does.
    pub escape: Option<Escape>,
}

impl Field {
    /// Returns the unescaped value, without surrounding white space.
    pub fn decode<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let value = record[self.range.clone()].trim();
        match self.escape {
            None => value.into(),
            Some(Escape::Doubled) => value.replace("\"\"", "\"").into(),
            Some(Escape::Backslash) => value.replace("\\\"", "\"").into(),
        }
    }
}

pub struct Record<'a> {
    /// The record as it is in the file, with its line terminator.
    pub text: &'a str,
    pub fields: &'a [Field],
    pub line: u64,
}

impl<'a> Record<'a> {
    pub fn get_value(&self, index: usize) -> Cow<'a, str> {
        self.fields[index].decode(self.text)
    }

    pub fn is_blank(&self) -> bool {
        self.fields.iter().all(|field| field.decode(self.text).is_empty())
    }

    pub fn has_quoted_field(&self) -> bool {
        self.fields.iter().any(|field| field.is_quoted)
    }
}

pub enum Split {
    /// The record has this length in bytes, with its line terminator.
    Complete(usize),
    /// The input ends before a line terminator does.
    Unterminated,
    /// The input ends inside a quoted field.
    UnclosedQuote,
    TextAfterQuote,
}

/// Splits the first record of `input` into `fields`. Quoting is disabled if `escape` is `None`.
///
/// A quotation mark that does not start a field is always an ordinary character.
pub fn split_record(
    input: &[u8],
    dialect: Dialect,
    escape: Option<Escape>,
    fields: &mut Vec<Field>,
) -> Split {
    let Dialect { separator, line_terminator, is_padded } = dialect;
    let skip_padding = |offset: usize| {
        let is_padding =
            |byte: &&u8| b" \r".contains(byte) && ![separator, line_terminator].contains(byte);
        offset + input[offset..].iter().take_while(is_padding).count()
    };
    fields.clear();
    let mut start = 0;
    loop {
        if is_padded {
            start = skip_padding(start);
        }
        let end = if let (Some(escape), Some(b'"')) = (escape, input.get(start)) {
            let Some(field) = find_quoted_field(input, start + 1, escape) else {
                return Split::UnclosedQuote;
            };
            let end = skip_padding(field.range.end + 1);
            fields.push(field);
            end
        } else {
            let length = memchr2(separator, line_terminator, &input[start..]);
            let end = length.map_or(input.len(), |length| start + length);
            fields.push(Field { range: start..end, is_quoted: false, escape: None });
            end
        };
        match input.get(end) {
            None => return Split::Unterminated,
            Some(&byte) if byte == separator => start = end + 1,
            Some(&byte) if byte == line_terminator => return Split::Complete(end + 1),
            Some(_) => return Split::TextAfterQuote,
        }
    }
}

/// `start` is the offset after the opening quotation mark.
fn find_quoted_field(input: &[u8], start: usize, escape: Escape) -> Option<Field> {
    let mut offset = start;
    loop {
        let quote = offset + memchr(b'"', &input[offset..])?;
        offset = match escape {
            Escape::Doubled if input.get(quote + 1) == Some(&b'"') => quote + 2,
            Escape::Backslash if input[quote - 1] == b'\\' => quote + 1,
            _ => {
                let escape = (offset > start).then_some(escape);
                return Some(Field { range: start..quote, is_quoted: true, escape });
            }
        };
    }
}
