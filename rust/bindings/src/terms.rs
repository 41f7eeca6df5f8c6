//! The Python class `Terms`: a sequence of strings in Arrow buffers, without a Python object for
//! each string.

use std::sync::{Arc, OnceLock};

use arrow_array::cast::AsArray;
use arrow_array::{Array, LargeListArray};
use arrow_buffer::OffsetBuffer;
use arrow_schema::Field;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use topicterms_vocabulary::{self as vocabulary, Term, TermColumn, TermIndex, TermsBuilder};

use crate::arrow::{Exported, import_chunks, make_dtype_error};
use crate::errors::InvalidStringError;
use crate::objects::{extract_term, for_each_dict_item, for_each_list_item};

type IndexArray<'py> = Bound<'py, PyArray1<u32>>;

#[pyclass(frozen, sequence)]
pub struct Terms {
    pub terms: vocabulary::Terms,
    /// Built on the first call of `find`, unless the terms come from an index.
    term_index: OnceLock<TermIndex>,
    /// The cached result of `find_duplicate`.
    first_duplicate: OnceLock<Option<usize>>,
}

impl From<vocabulary::Terms> for Terms {
    fn from(terms: vocabulary::Terms) -> Self {
        Self { terms, term_index: OnceLock::new(), first_duplicate: OnceLock::new() }
    }
}

impl From<TermIndex> for Terms {
    fn from(term_index: TermIndex) -> Self {
        let terms = term_index.to_terms();
        Self { term_index: term_index.into(), ..Self::from_distinct(terms) }
    }
}

/// Imports `column`, a polars Series of strings. Raises `InvalidStringError` if it has a null.
pub fn import_term_column(column: &Bound<PyAny>) -> PyResult<TermColumn> {
    let chunks = import_chunks(column)?;
    let string_chunks: Option<Vec<_>> =
        chunks.iter().map(|chunk| chunk.as_string_view_opt().cloned()).collect();
    let string_chunks = string_chunks.ok_or_else(|| make_dtype_error(column, "String"))?;
    TermColumn::new(string_chunks).map_err(InvalidStringError::new_err)
}

#[pymethods]
impl Terms {
    #[new]
    fn new(values: &Bound<PyAny>) -> PyResult<Self> {
        let list = values.cast::<PyList>().cloned().or_else(|_| {
            PyList::new(values.py(), values.try_iter()?.collect::<PyResult<Vec<_>>>()?)
        })?;
        let mut builder = TermsBuilder::with_capacity(list.len());
        for_each_list_item(&list, |item| {
            let term =
                extract_term(item).ok_or_else(|| InvalidStringError::new_err(builder.len()))?;
            builder.push(term);
            PyResult::Ok(())
        })?;
        Ok(builder.finish().into())
    }

    /// Returns the integers in `range(term_count)` as decimal strings.
    #[staticmethod]
    fn from_range(term_count: usize) -> Self {
        Self::from_distinct(vocabulary::Terms::from_range(term_count))
    }

    /// Decodes a NumPy string array, viewed as one zero-padded row of code points for each string.
    #[staticmethod]
    fn from_code_points(rows: PyReadonlyArray2<u32>) -> PyResult<Self> {
        let terms = vocabulary::Terms::from_code_points(rows.as_slice()?, rows.shape()[1]);
        Ok(terms.map_err(InvalidStringError::new_err)?.into())
    }

    /// Returns the terms and the integers of `mapping`, which maps terms to integers if
    /// `keys_are_terms`, and otherwise integers to terms. Returns `None` for any other types.
    #[staticmethod]
    fn from_dict<'py>(
        mapping: &Bound<'py, PyDict>,
        keys_are_terms: bool,
    ) -> Option<(Self, Bound<'py, PyArray1<f64>>)> {
        let mut builder = TermsBuilder::with_capacity(mapping.len());
        let mut integers = Vec::with_capacity(mapping.len());
        for_each_dict_item(mapping, |key, value| {
            let (term, integer) = if keys_are_terms { (key, value) } else { (value, key) };
            builder.push(extract_term(term).ok_or(())?);
            integers.push(integer.extract::<i64>().map_err(drop)? as f64);
            Ok::<(), ()>(())
        })
        .ok()?;
        Some((builder.finish().into(), integers.into_pyarray(mapping.py())))
    }

    /// Imports `column`, a polars Series of strings.
    #[staticmethod]
    fn from_arrow(column: &Bound<PyAny>) -> PyResult<Self> {
        Ok(import_term_column(column)?.concatenate_chunks().into())
    }

    fn to_arrow(&self) -> Exported {
        Exported(Arc::new(self.terms.array().clone()))
    }

    /// Returns an array of consecutive lists of the terms. `lengths` gives their sizes.
    fn to_arrow_lists(&self, lengths: Vec<usize>) -> PyResult<Exported> {
        let terms = Arc::new(self.terms.array().clone());
        let field = Arc::new(Field::new_list_field(terms.data_type().clone(), true));
        let lists =
            LargeListArray::try_new(field, OffsetBuffer::from_lengths(lengths), terms, None);
        Ok(Exported(Arc::new(lists.map_err(|error| PyValueError::new_err(error.to_string()))?)))
    }

    fn __len__(&self) -> usize {
        self.terms.len()
    }

    fn __getitem__(&self, index: isize) -> PyResult<&str> {
        let term_count = self.terms.len();
        let absolute_index = if index < 0 { index + term_count as isize } else { index } as usize;
        if absolute_index >= term_count {
            return Err(PyIndexError::new_err(format!(
                "index {index} is out of range for {term_count} terms"
            )));
        }
        Ok(self.terms.text(absolute_index))
    }

    fn __eq__(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.terms == other.terms
    }

    fn tolist<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, (0..self.terms.len()).map(|index| self.terms.text(index)))
    }

    fn take(&self, indices: PyReadonlyArray1<u32>) -> PyResult<Self> {
        Ok(self.terms.take(indices.as_slice()?.iter().map(|&index| index as usize)).into())
    }

    /// Returns the index of the first occurrence of `term`, by linear search.
    fn find_index(&self, term: &str) -> Option<usize> {
        let term = Term::new(term);
        self.terms.iter().position(|other| other == term)
    }

    /// Returns the index of the first term that equals an earlier one.
    fn find_duplicate(&self) -> Option<usize> {
        *self.first_duplicate.get_or_init(|| vocabulary::find_duplicate(&self.terms))
    }

    fn argsort<'py>(&self, py: Python<'py>) -> IndexArray<'py> {
        self.terms.argsort().into_pyarray(py)
    }

    /// Returns the distinct terms in order of first occurrence, and each term's index in them.
    fn encode<'py>(&self, py: Python<'py>) -> (Self, IndexArray<'py>) {
        Self::encode_chunks(py, std::slice::from_ref(&self.terms))
    }

    /// Like `encode`, for a polars Series of strings. Its chunks are not concatenated.
    #[staticmethod]
    fn encode_arrow<'py>(column: &Bound<'py, PyAny>) -> PyResult<(Self, IndexArray<'py>)> {
        Ok(Self::encode_chunks(column.py(), import_term_column(column)?.chunks()))
    }

    /// Returns the index in `self` of each of `query_terms`, or `len(self)` for a term that is not
    /// found. `self` must have no duplicates.
    fn find<'py>(&self, py: Python<'py>, query_terms: &Self) -> IndexArray<'py> {
        let term_index = self.get_or_build_index();
        let term_count = self.terms.len() as u32;
        let find_indices = || {
            let term_ids = term_index.find_all(&query_terms.terms);
            Vec::from_iter(term_ids.into_iter().map(|term_id| term_id.min(term_count)))
        };
        py.detach(find_indices).into_pyarray(py)
    }
}

impl Terms {
    fn encode_chunks<'py>(
        py: Python<'py>,
        chunks: &[vocabulary::Terms],
    ) -> (Self, IndexArray<'py>) {
        let (term_index, term_ids) = py.detach(|| TermIndex::encode(chunks));
        (term_index.into(), term_ids.into_pyarray(py))
    }

    /// Wraps `terms`, which must have no duplicates, so that `find_duplicate` needs no search.
    pub fn from_distinct(terms: vocabulary::Terms) -> Self {
        Self { first_duplicate: None.into(), ..terms.into() }
    }

    pub fn get_or_build_index(&self) -> &TermIndex {
        self.term_index.get_or_init(|| TermIndex::encode(std::slice::from_ref(&self.terms)).0)
    }
}
