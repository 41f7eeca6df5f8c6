//! Bindings of the core's functions on topic models. All groups of a model share one call.

use numpy::ndarray::Dimension;
use numpy::{
    Element, IntoPyArray, PyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1,
    PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use topicterms_core::{
    Dense, Error, Executor, Float, Matrix, Measure, Order, Ranking, Request, Scale, Sparse,
};
use topicterms_tokenizer::rank_distinct_terms;
use topicterms_vocabulary::{self as vocabulary, TermsBuilder};

use crate::errors::{convert_error, convert_model_error};
use crate::languages::Languages;
use crate::lists::RankedTerms;
use crate::pool::run_job;
use crate::terms::Terms;

type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// A topics × terms matrix: a NumPy array, or the fields of Python's `SparseRows`.
#[derive(FromPyObject)]
pub enum PyMatrix<'py> {
    F64(Bound<'py, PyArray2<f64>>),
    F32(Bound<'py, PyArray2<f32>>),
    Sparse(Array<'py, f64>, Array<'py, u32>, Array<'py, u64>, (usize, usize)),
}

/// Borrows without the numpy crate's borrow tracking, which takes quadratic time for thousands of
/// views of one array.
///
/// # Safety
///
/// Nothing may write to `array` or resize it while the slice is alive, including other Python
/// threads while the GIL is released. Nothing can enforce that, so the manual requires it of the
/// package's caller, as NumPy does for its own functions. This crate writes only to new arrays.
unsafe fn borrow_slice<'a, T: Element, D: Dimension>(
    array: &'a Bound<PyArray<T, D>>,
) -> PyResult<&'a [T]> {
    // SAFETY: the caller guarantees that `array` is not modified.
    Ok(unsafe { array.as_slice() }?)
}

/// # Safety
///
/// `array` must meet the requirements of [`borrow_slice`].
unsafe fn borrow_dense<'a, T: Element + Float>(
    array: &'a Bound<PyArray2<T>>,
) -> PyResult<Dense<'a, T>> {
    let order = if array.is_c_contiguous() { Order::C } else { Order::Fortran };
    // SAFETY: the caller guarantees that `array` is not modified.
    let values = unsafe { borrow_slice(array) }?;
    Dense::new(values, array.shape()[0], array.shape()[1], order).map_err(convert_error)
}

impl PyMatrix<'_> {
    /// # Safety
    ///
    /// Each array of `self` must meet the requirements of [`borrow_slice`].
    unsafe fn borrow_matrix(&self) -> PyResult<Matrix<'_>> {
        // SAFETY: the caller guarantees that the arrays are not modified.
        Ok(unsafe {
            match self {
                Self::F64(array) => Matrix::F64(borrow_dense(array)?),
                Self::F32(array) => Matrix::F32(borrow_dense(array)?),
                Self::Sparse(values, indices, row_offsets, (_, term_count)) => {
                    let sparse = Sparse::new(
                        borrow_slice(values)?,
                        borrow_slice(indices)?,
                        borrow_slice(row_offsets)?,
                        *term_count,
                    );
                    Matrix::Sparse(sparse.map_err(convert_error)?)
                }
            }
        })
    }
}

/// The fields of Python's `RankInput`, in order.
#[derive(FromPyObject)]
pub struct RankInput<'py>(
    PyMatrix<'py>,
    /// The vocabulary.
    Bound<'py, Terms>,
    /// The row indices of the topics to rank.
    Vec<usize>,
    /// The corpus count of each term.
    Option<Array<'py, f64>>,
    /// A mask of the terms to exclude.
    Option<Array<'py, bool>>,
);

impl<'py> RankInput<'py> {
    fn vocab(&self) -> &Bound<'py, Terms> {
        &self.1
    }
}

/// The attributes of Python's `RankOptions` that the core reads.
#[derive(FromPyObject)]
pub struct RankOptions {
    measures: Vec<String>,
    n_terms: usize,
    frex_weight: f64,
    relevance_weight: f64,
    shrink: bool,
    min_count: f64,
    threads: Option<usize>,
    /// `None` if the terms of a list may share a word, and otherwise the languages by whose stems
    /// the words are compared.
    distinct: Option<Languages>,
}

/// Runs `job` for each of `inputs`, with the GIL released, and returns the results in order.
fn map_models<T: Send>(
    py: Python,
    inputs: &[RankInput],
    options: &RankOptions,
    job: impl Fn(Executor, &Matrix, &Request, &vocabulary::Terms) -> Result<T, Error> + Sync,
) -> PyResult<Vec<T>> {
    let measures: Result<Vec<Measure>, _> =
        options.measures.iter().map(|name| name.parse()).collect();
    let measures = measures.map_err(convert_error)?;
    let mut models = Vec::new();
    for RankInput(beta, terms, topics, counts, excluded) in inputs {
        // SAFETY: the manual forbids modifying an input during a call, and the borrows end with it.
        let (matrix, counts, excluded) = unsafe {
            (
                beta.borrow_matrix()?,
                counts.as_ref().map(|array| borrow_slice(array)).transpose()?,
                excluded.as_ref().map(|array| borrow_slice(array)).transpose()?,
            )
        };
        let request = Request {
            measures: &measures,
            topics,
            n_terms: options.n_terms,
            frex_weight: options.frex_weight,
            relevance_weight: options.relevance_weight,
            shrink: options.shrink,
            counts,
            min_count: options.min_count,
            excluded,
            exponentiate: false,
        };
        models.push((matrix, request, &terms.get().terms));
    }
    let element_count = models.iter().map(|(matrix, ..)| matrix.element_count()).sum();
    let process_models = |executor: Executor| {
        executor.map_models(&models, |executor, (matrix, request, terms)| {
            job(executor, matrix, request, terms)
        })
    };
    let results = run_job(py, options.threads, element_count, process_models)?;
    results
        .into_iter()
        .enumerate()
        .map(|(index, result)| result.map_err(|error| convert_model_error(index, error)))
        .collect()
}

/// Ranks the terms of `inputs`. The lists are ordered by measure, then by model, then by topic.
#[pyfunction]
pub fn rank_models(
    py: Python,
    inputs: Vec<RankInput>,
    options: RankOptions,
) -> PyResult<RankedTerms> {
    let tokenizer = options.distinct.as_ref().map(Languages::make_tokenizer);
    let mut rankings = map_models(py, &inputs, &options, |executor, matrix, request, terms| {
        if let Some(tokenizer) = &tokenizer {
            rank_distinct_terms(executor, matrix, request, terms, tokenizer)
        } else {
            topicterms_core::rank_terms(executor, matrix, request)
        }
    })?;
    let mut vocab = inputs[0].vocab().get().terms.clone();
    if inputs.iter().any(|input| !input.vocab().is(inputs[0].vocab())) {
        // The vocabularies differ, so the ranked terms are copied into a combined one.
        let mut combined_vocab = TermsBuilder::default();
        for (ranking, input) in rankings.iter_mut().zip(&inputs) {
            for term_id in &mut ranking.terms {
                combined_vocab.push(input.vocab().get().terms.get(*term_id as usize));
                *term_id = combined_vocab.len() as u32 - 1;
            }
        }
        vocab = combined_vocab.finish();
    }
    Ok(py.detach(|| {
        RankedTerms::from_ranking(
            Ranking::merge_by_measure(rankings, options.measures.len()),
            &vocab,
        )
    }))
}

/// Returns the exclusivity of each selected topic, ordered by model.
#[pyfunction]
pub fn compute_exclusivity(
    py: Python,
    inputs: Vec<RankInput>,
    options: RankOptions,
) -> PyResult<Vec<f64>> {
    let scores_by_model = map_models(py, &inputs, &options, |executor, matrix, request, _| {
        topicterms_core::compute_exclusivity(
            executor,
            matrix,
            request.topics,
            request.n_terms,
            request.frex_weight,
        )
    })?;
    Ok(scores_by_model.concat())
}

/// Validates every value of `beta`, and returns the name of its scale.
#[pyfunction]
#[pyo3(signature = (beta, thread_limit=None))]
pub fn validate_matrix(
    py: Python,
    beta: PyMatrix,
    thread_limit: Option<usize>,
) -> PyResult<&'static str> {
    // SAFETY: the manual forbids modifying an input during a call, and the borrow ends with it.
    let matrix = unsafe { beta.borrow_matrix() }?;
    let scale = run_job(py, thread_limit, matrix.element_count(), |executor| {
        topicterms_core::validate_matrix(executor, &matrix)
    })?;
    Ok(match scale.map_err(convert_error)? {
        Scale::Probabilities => "probabilities",
        Scale::Weights => "weights",
        Scale::Logs => "log probabilities",
    })
}

/// The similarity of each topic to each candidate.
#[derive(FromPyObject)]
pub enum Similarities<'py> {
    /// A C-ordered topics × candidates matrix.
    Computed(PyReadonlyArray2<'py, f64>),
    /// Two sparse matrices to multiply, and a mapping from the columns of the first to the columns
    /// of the second.
    Factors(PyMatrix<'py>, PyMatrix<'py>, PyReadonlyArray1<'py, u32>),
}

/// Returns the index, similarity and score of each topic's best candidate, as three arrays.
///
/// `topics` and `candidates` are C-ordered, with the core's `TopicSummary` of a topic in each row.
#[pyfunction]
pub fn find_best_matches<'py>(
    py: Python<'py>,
    similarities: Similarities,
    topics: PyReadonlyArray2<f64>,
    candidates: PyReadonlyArray2<f64>,
) -> PyResult<(Array<'py, u32>, Array<'py, f64>, Array<'py, u32>)> {
    let topics = topics.as_slice()?.as_chunks().0;
    let candidates = candidates.as_slice()?.as_chunks().0;
    let pair_count = topics.len() * candidates.len();
    let matches = match &similarities {
        Similarities::Computed(matrix) => {
            let values = matrix.as_slice()?;
            let get_row = |row: usize| &values[row * candidates.len()..][..candidates.len()];
            run_job(py, None, pair_count, |executor| {
                topicterms_core::find_best_matches(executor, topics, candidates, get_row)
            })?
        }
        Similarities::Factors(a, b, columns) => {
            // SAFETY: the manual forbids modifying an input during a call, and the borrows end
            // with it.
            let (Matrix::Sparse(a), Matrix::Sparse(b)) =
                (unsafe { (a.borrow_matrix()?, b.borrow_matrix()?) })
            else {
                return Err(convert_error(Error::InvalidArgument(
                    "similarities must be one array or two sparse matrices; got a dense factor"
                        .into(),
                )));
            };
            let columns = columns.as_slice()?;
            run_job(py, None, pair_count.max(Matrix::Sparse(a).element_count()), |executor| {
                let get_row = a.prepare_dot_products(&b, columns)?;
                topicterms_core::find_best_matches(executor, topics, candidates, get_row)
            })?
        }
    };
    let (indices, similarities, scores): (Vec<_>, Vec<_>, Vec<_>) =
        matches.map_err(convert_error)?.into_iter().collect();
    Ok((indices.into_pyarray(py), similarities.into_pyarray(py), scores.into_pyarray(py)))
}

/// Returns the core's five `RowStatistics` for each row of `beta`, as one flat array.
#[pyfunction]
#[pyo3(signature = (beta, thread_limit=None))]
pub fn summarize_rows<'py>(
    py: Python<'py>,
    beta: PyMatrix,
    thread_limit: Option<usize>,
) -> PyResult<Array<'py, f64>> {
    // SAFETY: the manual forbids modifying an input during a call, and the borrow ends with it.
    let matrix = unsafe { beta.borrow_matrix() }?;
    let statistics = run_job(py, thread_limit, matrix.element_count(), |executor| {
        topicterms_core::compute_row_statistics(executor, &matrix)
    })?;
    Ok(PyArray1::from_vec(py, statistics.map_err(convert_error)?.into_flattened()))
}

#[pyfunction]
pub fn compares_topics(measure: &str) -> PyResult<bool> {
    Ok(measure.parse::<Measure>().map_err(convert_error)?.compares_topics())
}

#[pyfunction]
pub fn needs_counts(measure: &str) -> PyResult<bool> {
    Ok(measure.parse::<Measure>().map_err(convert_error)?.needs_counts())
}

/// Returns the indices of the `n_terms` largest `values` above `floor`, ties in index order.
#[pyfunction]
pub fn select_top_terms<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<f64>,
    n_terms: usize,
    floor: f64,
    is_excluded: Option<PyReadonlyArray1<bool>>,
) -> PyResult<Array<'py, u32>> {
    let mut keys = values.to_vec()?;
    let is_excluded = is_excluded.as_ref().map(|mask| mask.as_slice()).transpose()?;
    for (key, _) in keys.iter_mut().zip(is_excluded.unwrap_or(&[])).filter(|(_, mask)| **mask) {
        *key = floor;
    }
    let select_indices =
        |executor: Executor| topicterms_core::select_top_k(executor, &keys, n_terms, floor);
    // Selection runs on one thread, so it needs no pool.
    Ok(run_job(py, None, 0, select_indices)?.into_pyarray(py))
}
