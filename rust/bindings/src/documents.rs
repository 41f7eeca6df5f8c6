//! Pairs the documents that Python passes with their classes, for the counters.

use arrow_array::cast::AsArray;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use topicterms_core::{Error, Executor};
use topicterms_tokenizer::Documents;

use crate::arrow::{import_chunks, make_dtype_error};
use crate::errors::convert_error;
use crate::pool::{get_max_thread_count, run_job};
use crate::terms::Terms;

/// The class of a document that is ignored.
const NO_CLASS: u32 = u32::MAX;
/// The bytes of text that are tokenized at a time bound the memory for their tokens. A batch has
/// this many for each thread, within the two limits.
const BATCH_BYTES_PER_THREAD: usize = 2 << 20;
const MIN_BATCH_BYTES: usize = 4 << 20;
const MAX_BATCH_BYTES: usize = 32 << 20;

/// Documents in either form that the counters take.
#[derive(FromPyObject)]
pub enum DocumentColumn<'py> {
    /// The attributes of a `DocumentTermMatrix` that has an entry for each token.
    Tokens {
        terms: Bound<'py, Terms>,
        indices: PyReadonlyArray1<'py, u32>,
        indptr: PyReadonlyArray1<'py, u64>,
    },
    /// A polars Series of strings.
    Texts(Bound<'py, PyAny>),
}

impl DocumentColumn<'_> {
    /// Calls `add_batch` with consecutive batches of the documents that have a class, with the GIL
    /// released.
    pub fn count(
        &self,
        classes: PyReadonlyArray1<u32>,
        thread_limit: Option<usize>,
        mut add_batch: impl FnMut(Executor, Documents) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let py = classes.py();
        let classes = classes.as_slice()?;
        match self {
            Self::Texts(texts) => {
                for_each_text_batch(texts, classes, thread_limit, |batch, byte_count| {
                    run_counting_job(py, thread_limit, byte_count, |executor| {
                        add_batch(executor, Documents::Texts(batch))
                    })
                })
            }
            Self::Tokens { terms, indices, indptr } => {
                let indices = indices.as_slice()?;
                let documents = split_documents(indices, indptr.as_slice()?, classes);
                let batch = Documents::Tokens(&terms.get().terms, documents);
                run_counting_job(py, thread_limit, indices.len(), |executor| {
                    add_batch(executor, batch)
                })
            }
        }
    }
}

pub fn run_counting_job<T: Send>(
    py: Python,
    thread_limit: Option<usize>,
    work_size: usize,
    job: impl FnOnce(Executor) -> Result<T, Error> + Send,
) -> PyResult<T> {
    let result = run_job(py, thread_limit, work_size, job)?.map_err(convert_counting_error)?;
    py.check_signals()?;
    Ok(result)
}

fn convert_counting_error(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory => PyMemoryError::new_err(
            "the classes have more distinct terms than this process has memory for: use shorter \
             phrases, fewer classes or groups, or a sample of the documents",
        ),
        other => convert_error(other),
    }
}

/// Calls `visit` with consecutive batches of `texts`, a polars Series of strings, and with their
/// sizes in bytes. Null texts and texts without a class are skipped.
pub fn for_each_text_batch(
    texts: &Bound<PyAny>,
    classes: &[u32],
    thread_limit: Option<usize>,
    mut visit: impl FnMut(Vec<(u32, &str)>, usize) -> PyResult<()>,
) -> PyResult<()> {
    let chunks = import_chunks(texts)?;
    let arrays: Option<Vec<_>> = chunks.iter().map(|chunk| chunk.as_string_view_opt()).collect();
    let arrays = arrays.ok_or_else(|| make_dtype_error(texts, "String"))?;
    let batch_bytes = (BATCH_BYTES_PER_THREAD * get_max_thread_count(thread_limit))
        .clamp(MIN_BATCH_BYTES, MAX_BATCH_BYTES);
    let mut batch = Vec::new();
    let mut byte_count = 0;
    for (&class, text) in classes.iter().zip(arrays.into_iter().flatten()) {
        let Some(text) = text.filter(|_| class != NO_CLASS) else { continue };
        batch.push((class, text));
        byte_count += text.len() + 1;
        if byte_count >= batch_bytes {
            visit(std::mem::take(&mut batch), std::mem::take(&mut byte_count))?;
        }
    }
    if batch.is_empty() { Ok(()) } else { visit(batch, byte_count) }
}

/// Returns the class and the token indices of each document that has a class.
fn split_documents<'a>(
    indices: &'a [u32],
    offsets: &[u64],
    classes: &[u32],
) -> Vec<(u32, &'a [u32])> {
    let rows = classes.iter().zip(offsets.windows(2)).filter(|&(&class, _)| class != NO_CLASS);
    rows.map(|(&class, bounds)| (class, &indices[bounds[0] as usize..bounds[1] as usize])).collect()
}
