//! Bindings for decompressing files, and for reading delimited text files.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::create_exception;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyBytes;
use topicterms_delimited::{Decompressed, Dialect, DocumentReader, Error, NumberRowParser, Source};

use crate::arrow::Exported;
use crate::errors::{self, CorruptFileError};
use crate::pool::run_job;

/// A record is held in the input buffer, unescaped, in a batch, and in the tokenizer.
const COPIES_PER_RECORD: usize = 4;
/// The limit of an Arrow string view.
const MAX_RECORD_BYTES: usize = i32::MAX as usize;

create_exception!(
    topicterms._core,
    InvalidRowError,
    PyValueError,
    "A row of a delimited file is invalid. The message starts with its line number."
);

/// Python exceptions and OS errors keep their types. Any other error comes from a decompressor.
fn convert_io_error(error: io::Error) -> PyErr {
    let is_python_error = error.get_ref().is_some_and(|inner| inner.is::<PyErr>());
    if is_python_error || error.raw_os_error().is_some() {
        error.into()
    } else {
        CorruptFileError::new_err(error.to_string())
    }
}

fn convert_error(error: Error) -> PyErr {
    match error {
        Error::Io(error) => convert_io_error(error),
        error => InvalidRowError::new_err(error.to_string()),
    }
}

fn check_signals_and_memory(buffer_bytes: usize) -> io::Result<()> {
    Python::attach(|py| py.check_signals()).map_err(io::Error::other)?;
    if buffer_bytes > MAX_RECORD_BYTES
        || !topicterms_core::can_allocate(buffer_bytes.saturating_mul(COPIES_PER_RECORD))
    {
        return Err(io::Error::other(PyMemoryError::new_err(())));
    }
    Ok(())
}

#[pyfunction]
pub fn detect_compression(prefix: &[u8]) -> Option<&'static str> {
    topicterms_delimited::detect_compression(prefix)
}

#[pyfunction]
pub fn may_join_rows(record: &str, separator: u8, field_count: usize) -> bool {
    topicterms_delimited::may_join_rows(record, separator, field_count)
}

/// The decompressed contents of a gzip or zstd file.
#[pyclass]
pub struct Decompressor(Decompressed);

#[pymethods]
impl Decompressor {
    #[new]
    fn new(path: PathBuf) -> PyResult<Self> {
        Ok(Self(topicterms_delimited::open_decompressed(&path)?))
    }

    /// Returns the next `size` bytes, or fewer at the end of the file.
    fn read<'py>(&mut self, py: Python<'py>, size: usize) -> PyResult<Bound<'py, PyBytes>> {
        let mut buffer = Vec::with_capacity(size);
        py.detach(|| self.0.by_ref().take(size as u64).read_to_end(&mut buffer))
            .map_err(convert_io_error)?;
        Ok(PyBytes::new(py, &buffer))
    }
}

/// The fields of Python's `CsvDialect`. Both characters are ASCII.
#[derive(FromPyObject)]
pub struct CsvDialect {
    separator: char,
    line_terminator: char,
    is_padded: bool,
}

impl From<CsvDialect> for Dialect {
    fn from(CsvDialect { separator, line_terminator, is_padded }: CsvDialect) -> Self {
        Self { separator: separator as u8, line_terminator: line_terminator as u8, is_padded }
    }
}

/// The requested texts of each row, and the concatenated numbers of all rows.
type NumberRows<'py> = (Vec<Vec<String>>, Bound<'py, PyArray1<f64>>);

/// Parses `lines` with a `NumberRowParser`. Returns `None` if it rejects any of them.
#[pyfunction]
pub fn parse_number_rows<'py>(
    py: Python<'py>,
    lines: Vec<PyBackedStr>,
    dialect: CsvDialect,
    numeric_mask: PyReadonlyArray1<bool>,
    decimal_separator: Option<char>,
    text_indices: Vec<usize>,
    thread_limit: Option<usize>,
) -> PyResult<Option<NumberRows<'py>>> {
    let (dialect, numeric_mask) = (dialect.into(), numeric_mask.to_vec()?);
    let row_length = numeric_mask.iter().filter(|&&is_numeric| is_numeric).count();
    if row_length == 0 {
        return Ok(None);
    }
    let parser = NumberRowParser { dialect, numeric_mask, text_indices, decimal_separator };
    let mut numbers = vec![0.0; lines.len() * row_length];
    let texts = run_job(py, thread_limit, numbers.len(), |executor| {
        executor.map_jobs(lines.iter().zip(numbers.chunks_mut(row_length)), |(line, numbers)| {
            let texts = parser.parse_line(line, numbers);
            Ok(texts.map(|texts| texts.into_iter().map(str::to_owned).collect()))
        })
    })?;
    let texts: Option<_> = texts.map_err(errors::convert_error)?.into_iter().collect();
    Ok(texts.map(|texts| (texts, numbers.into_pyarray(py))))
}

/// The fields of Python's `Header`.
#[derive(FromPyObject)]
struct Header {
    names: Vec<String>,
    dialect: CsvDialect,
    is_quoted: bool,
    data_offset: u64,
    data_line: u64,
}

#[pyclass]
pub struct DelimitedReader(DocumentReader);

#[pymethods]
impl DelimitedReader {
    #[new]
    fn new(py: Python, path: PathBuf, header: Header, indices: Vec<usize>) -> PyResult<Self> {
        let source = Source {
            path,
            dialect: header.dialect.into(),
            header: header.names,
            is_header_quoted: header.is_quoted,
            data_offset: header.data_offset,
            data_line: header.data_line,
            before_read: check_signals_and_memory,
        };
        py.detach(|| DocumentReader::open(source, indices)).map(Self).map_err(convert_error)
    }

    fn read_batch(&mut self, py: Python, max_bytes: usize) -> PyResult<Option<Vec<Exported>>> {
        let batch = py.detach(|| self.0.read_batch(max_bytes)).map_err(convert_error)?;
        let export = |column| Exported(Arc::new(column));
        Ok(batch.map(|columns| columns.into_iter().map(export).collect()))
    }

    fn get_warning(&self) -> Option<String> {
        self.0.get_warning().map(|warning| warning.to_string())
    }
}
