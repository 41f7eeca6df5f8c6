use std::{fmt, io};

/// Every `line` is the 1-based number of a physical line in the file.
#[derive(Debug)]
pub enum Error {
    Io(io::Error),
    InvalidUtf8 { line: u64 },
    FieldCount { line: u64, actual: usize, expected: usize, is_first_row: bool },
    MalformedQuote { line: u64 },
    JoinedRows { line: u64 },
    RepeatedHeader { line: u64 },
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

const QUOTING_ADVICE: &str = "Save the file with its texts in quotation marks";

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Io(ref error) => error.fmt(formatter),
            Self::InvalidUtf8 { line } => {
                write!(formatter, "line {line} is not UTF-8: save the file in UTF-8")
            }
            Self::FieldCount { line, actual, expected, is_first_row } => {
                let noun = if actual == 1 { "field" } else { "fields" };
                write!(formatter, "line {line} has {actual} {noun}; expected {expected}. ")?;
                let cause = if actual < expected {
                    "The row is incomplete, or an unquoted text contains a line break"
                } else {
                    "A text may contain the separator, unquoted or after a stray quotation mark"
                };
                write!(formatter, "{cause}. {QUOTING_ADVICE}")?;
                if is_first_row && actual == expected + 1 {
                    formatter.write_str(
                        ". If the rows start with row names, as R's write.table writes them, add \
                         a column name for those or save with row.names = FALSE",
                    )?;
                }
                Ok(())
            }
            Self::MalformedQuote { line } => write!(
                formatter,
                "line {line} has a stray quotation mark: a quoted field is not closed, or text \
                 follows its closing mark. {QUOTING_ADVICE}, and with each mark in a text doubled"
            ),
            Self::JoinedRows { line } => write!(
                formatter,
                "line {line} starts a quoted text that runs over several rows, so stray quotation \
                 marks may have joined them. Pass polars.scan_csv(path, separator=...), with \
                 quote_char=None if the file has no quoting"
            ),
            Self::RepeatedHeader { line } => write!(
                formatter,
                "line {line} repeats the header, as in concatenated files: remove that line, or \
                 pass the original files as a list of paths"
            ),
        }
    }
}

impl std::error::Error for Error {}
