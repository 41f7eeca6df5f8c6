//! Distinguishes quoted fields from stray quotation marks in a file written without quoting.

use foldhash::HashSet;
use memchr::{memchr, memchr_iter, memchr2};

use crate::error::Error;
use crate::reader::RecordReader;
use crate::record::{Field, Record};
use crate::source::Source;

fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.trim().is_empty())
}

/// Returns true if `record` has several lines, and each has enough separators to be a row.
///
/// Two stray quotation marks in one column enclose the rows between them, and the result is a
/// valid record of `field_count` fields. Every such record satisfies this test.
pub fn may_join_rows(record: &str, separator: u8, field_count: usize) -> bool {
    let separator_count = field_count.max(2) - 1;
    let is_row = |line: &str| memchr_iter(separator, line.as_bytes()).count() >= separator_count;
    split_lines(record).all(is_row) && split_lines(record).nth(1).is_some()
}

/// If `record` may join rows, returns the values that the other rows have in the class column.
pub fn find_enclosed_classes<'a>(
    record: &Record<'a>,
    separator: u8,
    class_index: usize,
) -> Option<Vec<&'a str>> {
    let (text, field_count) = (record.text, record.fields.len());
    let is_multiline = |field: &Field| {
        field.is_quoted && memchr2(b'\n', b'\r', &text.as_bytes()[field.range.clone()]).is_some()
    };
    let multiline_index = record.fields.iter().position(is_multiline)?;
    if !may_join_rows(text, separator, field_count) {
        return None;
    }
    // The record's own class is on its first line or its last. Fields are counted from that side,
    // since the enclosed texts may contain separators.
    let (separator, mut lines) = (char::from(separator), Vec::from_iter(split_lines(text)));
    if class_index <= multiline_index {
        lines[1..].iter().map(|line| line.split(separator).nth(class_index)).collect()
    } else {
        lines.pop();
        lines.iter().map(|line| line.rsplit(separator).nth(field_count - 1 - class_index)).collect()
    }
}

/// The distinct values of the class column.
#[derive(Default)]
pub struct ClassSet(HashSet<Box<str>>);

impl ClassSet {
    pub fn insert(&mut self, class: &str) {
        if !self.0.contains(class) {
            self.0.insert(class.into());
        }
    }

    pub fn contains_any(&self, values: &[impl AsRef<str>]) -> bool {
        values.iter().any(|value| self.0.contains(value.as_ref().trim()))
    }
}

/// Returns whether the file uses quoting, as decided by the first record that is valid only with
/// quoting or only without it.
///
/// If every record is valid in both modes, the modes differ only in records that may join rows.
/// Such a record is an error if the enclosed lines have plausible classes, and otherwise a quoted
/// text.
pub fn detect_quoting(source: &Source, class_index: usize) -> Result<bool, Error> {
    let (separator, field_count) = (source.dialect.separator, source.header.len());
    let mut reader = RecordReader::open(source)?;
    let mut classes = ClassSet::default();
    let mut ambiguous_records = Vec::new();
    while reader.has_record()? {
        let record = match reader.parse_quoted(field_count) {
            Err(Error::MalformedQuote { .. }) => return Ok(false),
            result => result?,
        };
        if record.is_blank() {
            reader.advance();
            continue;
        }
        if record.fields.len() != field_count {
            // If the field count is wrong in both modes, the caller reports the row.
            return Ok(reader.parse_unquoted()?.fields.len() != field_count);
        }
        classes.insert(&record.get_value(class_index));
        if let Some(enclosed) = find_enclosed_classes(&record, separator, class_index) {
            let enclosed = Vec::from_iter(enclosed.into_iter().map(String::from));
            ambiguous_records.push((record.line, enclosed));
        } else if record.fields[class_index].is_quoted || requires_quoting(&record, source) {
            return Ok(true);
        }
        reader.advance();
    }
    let is_number = |value: &String| value.trim().parse::<f64>().is_ok();
    for (line, enclosed) in ambiguous_records {
        if classes.contains_any(&enclosed) || enclosed.iter().all(is_number) {
            return Err(Error::JoinedRows { line });
        }
    }
    Ok(true)
}

/// Returns true if a quoted field contains a separator, a line break or an escaped quotation mark.
fn requires_quoting(record: &Record, source: &Source) -> bool {
    record.fields.iter().filter(|field| field.is_quoted).any(|field| {
        let bytes = &record.text.as_bytes()[field.range.clone()];
        field.escape.is_some()
            || memchr(source.dialect.separator, bytes).is_some()
            || memchr(source.dialect.line_terminator, bytes).is_some()
    })
}
