//! Parses the rows of a wide table of numbers.
//!
//! This is a fast path for regular rows. It rejects any other row without giving a reason, and the
//! caller then uses a parser that accepts more and reports errors.

use crate::record::{Dialect, Escape, Split, split_record};

pub struct NumberRowParser {
    pub dialect: Dialect,
    /// Whether each column is numeric.
    pub numeric_mask: Vec<bool>,
    /// The columns whose text is returned.
    pub text_indices: Vec<usize>,
    /// `None` if the numbers must be integers.
    pub decimal_separator: Option<char>,
}

impl NumberRowParser {
    /// Writes the values of the numeric columns of `line` to `numbers`, and returns the fields at
    /// `text_indices`. Returns `None` for an irregular row, after writing only some of `numbers`.
    pub fn parse_line<'a>(&self, line: &'a str, numbers: &mut [f64]) -> Option<Vec<&'a str>> {
        let mut line = line.trim_end_matches(['\r', '\n']);
        if self.dialect.separator == b' ' {
            line = line.trim_matches(' ');
        }
        let mut fields = Vec::with_capacity(self.numeric_mask.len());
        let split = split_record(line.as_bytes(), self.dialect, Some(Escape::Doubled), &mut fields);
        if !matches!(split, Split::Unterminated) || fields.len() != self.numeric_mask.len() {
            return None;
        }
        let get_text = |index: usize| &line[fields[index].range.clone()];
        let numeric_indices = (0..fields.len()).filter(|&index| self.numeric_mask[index]);
        let mut buffer = String::new();
        for (index, number) in numeric_indices.zip(numbers) {
            *number = self.parse_number(get_text(index).trim_ascii(), &mut buffer)?;
        }
        let texts = self.text_indices.iter().map(|&index| get_text(index));
        texts.map(|text| (!text.contains(['"', '\\'])).then_some(text)).collect()
    }

    #[inline(always)]
    fn parse_number(&self, text: &str, buffer: &mut String) -> Option<f64> {
        let number: f64 = if self.decimal_separator == Some('.') {
            text.parse().ok()?
        } else if text.contains('.') {
            return None;
        } else if let Some((integer, fraction)) =
            self.decimal_separator.and_then(|separator| text.split_once(separator))
        {
            buffer.clear();
            buffer.extend([integer, ".", fraction]);
            buffer.parse().ok()?
        } else {
            text.parse().ok()?
        };
        (!number.is_nan()).then_some(number)
    }
}
