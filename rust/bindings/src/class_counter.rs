//! `ClassCounter`, which counts the terms of each class over batches of documents.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use topicterms_tokenizer::{CountOptions, Counter};

use crate::corpus::{CsrArrays, export_csr_arrays};
use crate::documents::{DocumentColumn, run_counting_job};
use crate::languages::{Languages, make_stop_words};
use crate::pool::get_max_thread_count;
use crate::terms::Terms;

#[pyclass]
pub struct ClassCounter {
    counter: Option<Counter>,
    thread_limit: Option<usize>,
}

fn make_finished_error() -> PyErr {
    PyValueError::new_err("the counter has already finished")
}

#[pymethods]
impl ClassCounter {
    /// Without `stop_words`, those of `languages` are used.
    #[new]
    fn new(
        ngrams: usize,
        binary: bool,
        languages: Languages,
        stop_words: Option<&Terms>,
        thread_limit: Option<usize>,
    ) -> Self {
        let tokenizer = languages.make_tokenizer();
        let stop_words = make_stop_words(&tokenizer, stop_words);
        let thread_count = get_max_thread_count(thread_limit);
        let options = CountOptions { ngrams, binary };
        Self {
            counter: Some(Counter::new(options, tokenizer, stop_words, thread_count)),
            thread_limit,
        }
    }

    /// Counts `documents`, each of which has its entry of `classes`.
    fn add_documents(
        &mut self,
        documents: DocumentColumn,
        classes: PyReadonlyArray1<u32>,
    ) -> PyResult<()> {
        let counter = self.counter.as_mut().ok_or_else(make_finished_error)?;
        documents.count(classes, self.thread_limit, |executor, batch| {
            counter.add_documents(executor, batch)
        })
    }

    /// Returns the terms, and a row of their counts for each of `classes`.
    fn finish<'py>(
        &mut self,
        py: Python<'py>,
        classes: PyReadonlyArray1<u32>,
    ) -> PyResult<(Terms, CsrArrays<'py>)> {
        let counter = self.counter.take().ok_or_else(make_finished_error)?;
        let classes = classes.as_slice()?;
        let pair_count = counter.count_pairs();
        let (terms, sums) = run_counting_job(py, self.thread_limit, pair_count, |executor| {
            counter.finish(executor, classes)
        })?;
        Ok((Terms::from_distinct(terms), export_csr_arrays(py, sums)))
    }
}
