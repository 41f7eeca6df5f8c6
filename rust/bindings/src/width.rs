//! The display width of text in a terminal.

use pyo3::prelude::*;
use unicode_width::UnicodeWidthStr;

/// Returns the number of terminal columns that `text` occupies.
#[pyfunction]
pub fn measure_display_width(text: &str) -> usize {
    text.width()
}
