//! Validates each row of a file of documents, and collects the selected columns in batches.

use arrow_array::StringViewArray;
use arrow_array::builder::StringViewBuilder;

use crate::error::Error;
use crate::quoting::{ClassSet, detect_quoting, find_enclosed_classes};
use crate::reader::RecordReader;
use crate::record::Record;
use crate::source::Source;

/// Replaces an unquoted `NA` in a key column of a file that does not quote its strings. It is
/// missing among integers and a name among strings, which is known only after the last file.
pub const UNQUOTED_NA: &str = "\0NA";
/// The size of a value in an Arrow string view array, without its text.
const VIEW_BYTES: usize = 16;

pub struct DocumentReader {
    reader: RecordReader,
    /// Whether the file uses quoting. It is `None` until a field starts with a quotation mark,
    /// since quoting does not affect earlier records.
    is_quoted: Option<bool>,
    rows: RowConverter,
}

impl DocumentReader {
    /// `column_indices` are indices into the header: any groups, the classes, and the texts last.
    ///
    /// # Panics
    /// If `column_indices` is empty.
    pub fn open(source: Source, mut column_indices: Vec<usize>) -> Result<Self, Error> {
        let mut reader = RecordReader::open(&source)?;
        let row_name_count = usize::from(has_row_names(&source, &mut reader)?);
        column_indices.iter_mut().for_each(|index| *index += row_name_count);
        let is_quoted = source.is_header_quoted.then_some(true);
        let rows = RowConverter {
            field_count: source.header.len() + row_name_count,
            class_index: column_indices[column_indices.len().saturating_sub(2)],
            builders: column_indices.iter().map(|_| StringViewBuilder::new()).collect(),
            column_indices,
            source,
            classes: ClassSet::default(),
            is_first_row: true,
            joined_rows_line: None,
        };
        Ok(Self { reader, is_quoted, rows })
    }

    /// Reads rows until their selected values take `max_bytes`. Returns `None` after the last row.
    pub fn read_batch(&mut self, max_bytes: usize) -> Result<Option<Vec<StringViewArray>>, Error> {
        let mut byte_count = 0;
        while byte_count < max_bytes && self.reader.has_record()? {
            let parsed = match self.is_quoted {
                Some(false) => self.reader.parse_unquoted(),
                _ => self.reader.parse_quoted(self.rows.field_count),
            };
            let starts_quoting = || match &parsed {
                Ok(record) => record.has_quoted_field(),
                Err(error) => matches!(error, Error::MalformedQuote { .. }),
            };
            if self.is_quoted.is_none() && starts_quoting() {
                self.is_quoted = Some(detect_quoting(&self.rows.source, self.rows.class_index)?);
                continue;
            }
            let record = parsed?;
            if !record.is_blank() {
                self.rows.validate(&record, self.is_quoted)?;
                byte_count += self.rows.append(&record);
            }
            self.reader.advance();
        }
        let columns = self.rows.builders.iter_mut().map(StringViewBuilder::finish);
        Ok((byte_count > 0).then(|| columns.collect()))
    }

    /// Describes the first record that looks like joined rows in a file that does use quoting.
    /// A correct writer can produce such a record, so it is read as one row.
    pub fn get_warning(&self) -> Option<Error> {
        self.rows.joined_rows_line.map(|line| Error::JoinedRows { line })
    }
}

/// R's `write.table` quotes the header and the row names, and gives the row names no column name.
fn has_row_names(source: &Source, reader: &mut RecordReader) -> Result<bool, Error> {
    let field_count = source.header.len() + 1;
    while source.is_header_quoted && reader.has_record()? {
        let record = reader.parse_quoted(field_count)?;
        if !record.is_blank() {
            let last_index = record.fields.len() - 1;
            let has_trailing_separator =
                !record.fields[last_index].is_quoted && record.get_value(last_index).is_empty();
            return Ok(record.fields.len() == field_count
                && record.fields[0].is_quoted
                && !has_trailing_separator);
        }
        reader.advance();
    }
    Ok(false)
}

struct RowConverter {
    source: Source,
    field_count: usize,
    column_indices: Vec<usize>,
    class_index: usize,
    builders: Vec<StringViewBuilder>,
    classes: ClassSet,
    is_first_row: bool,
    joined_rows_line: Option<u64>,
}

impl RowConverter {
    fn validate(&mut self, record: &Record, is_quoted: Option<bool>) -> Result<(), Error> {
        let line = record.line;
        if self.repeats_header(record) {
            return Err(Error::RepeatedHeader { line });
        }
        let (actual, expected) = (record.fields.len(), self.field_count);
        if actual != expected {
            let is_first_row = self.is_first_row;
            return Err(Error::FieldCount { line, actual, expected, is_first_row });
        }
        self.is_first_row = false;
        let class = record.get_value(self.class_index);
        // Such a class is part of a quoted field, in a file that is read without quoting.
        if is_quoted == Some(false) && (class.starts_with('"') || class.ends_with('"')) {
            return Err(Error::MalformedQuote { line });
        }
        if self.joined_rows_line.is_none() {
            self.classes.insert(&class);
            let separator = self.source.dialect.separator;
            let enclosed = find_enclosed_classes(record, separator, self.class_index);
            if enclosed.is_some_and(|enclosed| self.classes.contains_any(&enclosed)) {
                self.joined_rows_line = Some(line);
            }
        }
        Ok(())
    }

    /// Returns true if `record` has the header's names, in any order, case or quoting.
    fn repeats_header(&self, record: &Record) -> bool {
        let header = &self.source.header;
        let has_name = |name: &String| {
            record.fields.iter().any(|field| {
                let value = field.decode(record.text);
                value.trim_matches(['\u{feff}', '"']).eq_ignore_ascii_case(name)
            })
        };
        record.fields.len() == header.len() && header.iter().rev().all(has_name)
    }

    /// Appends the selected values of `record`, and returns their size in bytes.
    fn append(&mut self, record: &Record) -> usize {
        let text_index = self.column_indices[self.column_indices.len() - 1];
        let are_strings_quoted = self.source.is_header_quoted
            && (record.fields[text_index].is_quoted
                || matches!(&*record.get_value(text_index), "" | "NA"));
        let mut byte_count = 0;
        for (&index, builder) in self.column_indices.iter().zip(&mut self.builders) {
            let value = record.get_value(index);
            let is_unquoted_na = value == "NA" && !record.fields[index].is_quoted;
            if value.is_empty() || (is_unquoted_na && are_strings_quoted) {
                builder.append_null();
            } else if is_unquoted_na && index != text_index {
                builder.append_value(UNQUOTED_NA);
            } else {
                builder.append_value(&value);
            }
            byte_count += VIEW_BYTES + value.len();
        }
        byte_count
    }
}
