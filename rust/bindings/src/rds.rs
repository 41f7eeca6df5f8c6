//! The Python class `RFile`: a parsed R data file. Python decompresses the file, and refers to its
//! objects by node id.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use topicterms_core::can_allocate;
use topicterms_rds::{Encoding, Error, Kind, NodeId, RString, Tree};

use crate::errors::CorruptFileError;

const READ_BUFFER_BYTES: usize = 1 << 18;

/// Adapts a binary Python file object to `Read` and `Seek`.
struct PythonFile(Py<PyAny>);

impl Read for PythonFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| {
            py.check_signals()?;
            let bytes = self.0.call_method1(py, "read", (buffer.len(),))?;
            let bytes = bytes.bind(py).cast::<PyBytes>()?.as_bytes();
            buffer[..bytes.len()].copy_from_slice(bytes);
            Ok(bytes.len())
        })
        .map_err(io::Error::other::<PyErr>)
    }
}

impl Seek for PythonFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(offset) = position else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        Python::attach(|py| self.0.call_method1(py, "seek", (offset,)))
            .map_err(io::Error::other)?;
        Ok(offset)
    }
}

fn convert_rds_error(error: Error) -> PyErr {
    match error {
        Error::Corrupt(cause) => CorruptFileError::new_err(cause),
        Error::Io(error) => error.into(),
        Error::OutOfMemory => PyMemoryError::new_err(()),
    }
}

#[pyclass]
pub struct RFile {
    tree: Tree,
    source: BufReader<PythonFile>,
}

type FloatArray<'py> = Bound<'py, PyArray1<f64>>;
/// Each element is `str`, `bytes` if it cannot be decoded, or `None` for `NA`.
type StringList<'py> = Vec<Option<Bound<'py, PyAny>>>;

#[pymethods]
impl RFile {
    #[new]
    fn new(py: Python, file: Py<PyAny>) -> PyResult<Self> {
        let mut source = BufReader::with_capacity(READ_BUFFER_BYTES, PythonFile(file));
        let tree = py
            .detach(|| topicterms_rds::parse(&mut source, can_allocate))
            .map_err(convert_rds_error)?;
        Ok(Self { tree, source })
    }

    #[getter]
    fn root(&self) -> NodeId {
        self.tree.root
    }

    fn find_lists_with_names(&self, names: Vec<String>) -> PyResult<Vec<(NodeId, String)>> {
        self.tree.find_lists_with_names(&names).map_err(convert_rds_error)
    }

    fn kind(&self, id: NodeId) -> &'static str {
        match self.tree.kind(id) {
            Kind::Logicals => "logicals",
            Kind::Integers => "integers",
            Kind::Reals => "reals",
            Kind::Strings => "strings",
            Kind::NumbersAsStrings => "numbers as strings",
            Kind::List => "list",
            Kind::Other => "other",
        }
    }

    fn attribute(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self.tree.attribute(id, name)
    }

    fn items(&self, id: NodeId) -> PyResult<Vec<NodeId>> {
        self.tree.items(id).map_err(convert_rds_error)
    }

    fn names<'py>(&self, py: Python<'py>, id: NodeId) -> PyResult<StringList<'py>> {
        let names = self.tree.names(id).map_err(convert_rds_error)?;
        Ok(names.into_iter().map(|string| self.decode_string(py, string)).collect())
    }

    fn strings<'py>(&self, py: Python<'py>, id: NodeId) -> PyResult<StringList<'py>> {
        let strings = self.tree.strings(id).map_err(convert_rds_error)?;
        Ok(strings.into_iter().map(|string| self.decode_string(py, string)).collect())
    }

    /// Returns the concatenated values of the vectors `ids`, and the end offset of each vector.
    fn read_numbers<'py>(
        &mut self,
        py: Python<'py>,
        ids: Vec<NodeId>,
    ) -> PyResult<(FloatArray<'py>, Vec<usize>)> {
        let mut numbers = Vec::new();
        let mut end_offsets = Vec::new();
        for id in ids {
            self.tree
                .read_numbers(id, &mut self.source, &mut numbers)
                .map_err(convert_rds_error)?;
            end_offsets.push(numbers.len());
        }
        Ok((numbers.into_pyarray(py), end_offsets))
    }
}

impl RFile {
    /// Returns `bytes` if `string` cannot be decoded, so that it causes an error only if it is
    /// used as a term.
    fn decode_string<'py>(&self, py: Python<'py>, string: RString) -> Option<Bound<'py, PyAny>> {
        let (bytes, encoding) = string?;
        let native_encoding = self.tree.encoding.as_deref().unwrap_or_default();
        // In the C locale, R declares ASCII but stores non-ASCII bytes unchanged.
        let is_utf8 =
            ["", "UTF-8", "ASCII", "US-ASCII", "ANSI_X3.4-1968"].contains(&native_encoding);
        let codec_name = match encoding {
            Encoding::Latin1 => "cp1252",
            Encoding::Native if !is_utf8 && !bytes.is_ascii() => native_encoding,
            _ => match str::from_utf8(bytes) {
                Ok(text) => return Some(PyString::new(py, text).into_any()),
                Err(_) => "utf-8",
            },
        };
        let bytes = PyBytes::new(py, bytes).into_any();
        Some(bytes.call_method1("decode", (codec_name,)).unwrap_or(bytes))
    }
}
