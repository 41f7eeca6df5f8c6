//! Bindings of the core's functions on a document-term matrix.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use topicterms_core::{ClassSums, Coherence, Counts, DocumentTermMatrix, Error, Executor, Metric};

use crate::errors::convert_error;
use crate::pool::run_job;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// The `data`, `indices` and `indptr` arrays of a SciPy CSR matrix.
pub type CsrArrays<'py> = (Array<'py, f64>, Array<'py, u32>, Array<'py, u64>);

#[derive(FromPyObject)]
enum CountArray<'py> {
    I64(PyReadonlyArray1<'py, i64>),
    I32(PyReadonlyArray1<'py, i32>),
    F64(PyReadonlyArray1<'py, f64>),
}

/// The attributes of Python's `DocumentTermMatrix`.
#[derive(FromPyObject)]
pub struct PyDocumentTermMatrix<'py> {
    data: Option<CountArray<'py>>,
    indices: PyReadonlyArray1<'py, u32>,
    indptr: PyReadonlyArray1<'py, u64>,
    #[pyo3(attribute("width"))]
    term_count: usize,
}

impl PyDocumentTermMatrix<'_> {
    /// Validates the matrix and runs `job` on it, with the GIL released.
    fn run_job<T: Send>(
        &self,
        py: Python,
        thread_limit: Option<usize>,
        job: impl FnOnce(Executor, &DocumentTermMatrix) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let counts = match &self.data {
            None => Counts::Ones,
            Some(CountArray::I32(counts)) => Counts::I32(counts.as_slice()?),
            Some(CountArray::I64(counts)) => Counts::I64(counts.as_slice()?),
            Some(CountArray::F64(counts)) => Counts::F64(counts.as_slice()?),
        };
        let indices = self.indices.as_slice()?;
        let row_offsets = self.indptr.as_slice()?;
        let term_count = self.term_count;
        let result = run_job(py, thread_limit, indices.len(), |executor| {
            let documents =
                DocumentTermMatrix::new(executor, counts, indices, row_offsets, term_count)?;
            job(executor, &documents)
        })?;
        result.map_err(convert_error)
    }
}

/// Returns each term's total count over all documents of `corpus`.
#[pyfunction]
pub fn sum_term_counts<'py>(
    py: Python<'py>,
    corpus: PyDocumentTermMatrix,
    thread_limit: Option<usize>,
) -> PyResult<Array<'py, f64>> {
    Ok(corpus.run_job(py, thread_limit, topicterms_core::sum_term_counts)?.into_pyarray(py))
}

/// Sums the documents of each class into a CSR matrix of `shape`.
///
/// `classes` maps each document to its output row, and `columns` each term to its output column.
#[pyfunction]
pub fn sum_counts_by_class<'py>(
    py: Python<'py>,
    corpus: PyDocumentTermMatrix,
    classes: PyReadonlyArray1<u32>,
    columns: PyReadonlyArray1<u32>,
    shape: (usize, usize),
    binary: bool,
) -> PyResult<CsrArrays<'py>> {
    let (class_count, column_count) = shape;
    let classes = (classes.as_slice()?, class_count);
    let columns = (columns.as_slice()?, column_count);
    let sums = corpus.run_job(py, None, |executor, documents| {
        topicterms_core::sum_counts_by_class(executor, documents, classes, columns, binary)
    })?;
    Ok(export_csr_arrays(py, sums))
}

pub fn export_csr_arrays(py: Python, sums: ClassSums) -> CsrArrays {
    (sums.values.into_pyarray(py), sums.indices.into_pyarray(py), sums.row_offsets.into_pyarray(py))
}

fn parse_metric(name: &str, window_size: usize) -> PyResult<Metric> {
    match name {
        "umass" => Ok(Metric::Umass),
        "npmi" => Ok(Metric::Npmi),
        "c_npmi" => Ok(Metric::WindowNpmi(window_size)),
        "c_v" => Ok(Metric::Cv(window_size)),
        _ => Err(convert_error(Error::InvalidArgument(format!(
            "metric must be 'umass', 'npmi', 'c_npmi' or 'c_v'; got '{name}'"
        )))),
    }
}

/// Accumulates the co-occurrence counts of word lists, and computes the coherence of each list.
#[pyclass]
pub struct Cooccurrences {
    coherence: Coherence,
    metrics: Vec<Metric>,
    /// The total number of word pairs within lists, which estimates the cost of scoring.
    pair_count: usize,
    thread_limit: Option<usize>,
}

#[pymethods]
impl Cooccurrences {
    /// `word_ids` is the concatenation of all lists, and `lengths` gives their sizes. Each id is
    /// less than `word_count`. `metrics` has the name and the window size of each metric.
    #[new]
    fn new(
        word_ids: PyReadonlyArray1<u32>,
        lengths: Vec<usize>,
        word_count: usize,
        metrics: Vec<(String, usize)>,
        thread_limit: Option<usize>,
    ) -> PyResult<Self> {
        let metrics = metrics
            .iter()
            .map(|(name, window_size)| parse_metric(name, *window_size))
            .collect::<PyResult<Vec<_>>>()?;
        let mut remaining_ids = word_ids.as_slice()?;
        let word_lists = lengths
            .iter()
            .map(|&length| remaining_ids.split_off(..length).unwrap_or_default().to_vec())
            .collect();
        let coherence = Coherence::new(word_lists, word_count, &metrics).map_err(convert_error)?;
        let pair_count = lengths.iter().map(|length| length * length).sum();
        Ok(Self { coherence, metrics, pair_count, thread_limit })
    }

    /// Counts a batch of documents. `word_ids` maps each term of `corpus` to its word id, or to
    /// `word_count` if the term is in no list.
    fn add_documents(
        &mut self,
        py: Python,
        corpus: PyDocumentTermMatrix,
        word_ids: PyReadonlyArray1<u32>,
    ) -> PyResult<()> {
        let word_ids = word_ids.as_slice()?;
        let coherence = &mut self.coherence;
        corpus.run_job(py, self.thread_limit, |executor, documents| {
            coherence.add_documents(executor, documents, word_ids)
        })
    }

    fn find_absent_words<'py>(&self, py: Python<'py>) -> Array<'py, bool> {
        self.coherence.find_absent_words().into_pyarray(py)
    }

    /// Returns, for each metric, the score of each list.
    fn compute_scores(&self, py: Python) -> PyResult<Vec<Vec<Option<f64>>>> {
        let score_lists = |executor: Executor| {
            self.metrics
                .iter()
                .map(|&metric| self.coherence.compute_scores(executor, metric))
                .collect::<Result<_, _>>()
        };
        run_job(py, self.thread_limit, self.pair_count, score_lists)?.map_err(convert_error)
    }
}
