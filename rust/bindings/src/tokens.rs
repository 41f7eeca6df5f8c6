//! Encodes tokenized documents as term ids. Missing tokens are skipped.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, StringViewArray};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::PyList;
use topicterms_core::{Error, Executor};
use topicterms_vocabulary::{NOT_FOUND, Term, TermIndex, iter_non_null_terms};

use crate::arrow::{import_chunks, make_dtype_error};
use crate::errors::{InvalidStringError, convert_error};
use crate::objects::{extract_term, for_each_list_item};
use crate::pool::run_job;
use crate::terms::Terms;

const IDS_PER_JOB: usize = 1 << 16;

/// The distinct terms in order of first occurrence, the term id of each token, and the offset of
/// each document's first token followed by the total token count.
type EncodedDocuments<'py> = (Terms, Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<u64>>);

/// Assigns ids to tokens in order of first occurrence.
///
/// A caller that needs only some terms can name them. After the first of those has occurred, all
/// other tokens get one id, which saves their lookups in a large index. Until then every token is
/// interned, so the terms show whether the documents share any with another vocabulary.
struct TokenEncoder<'a> {
    term_index: TermIndex,
    relevant_terms: Option<&'a TermIndex>,
    /// The id of each relevant term, and then that of all others. Each is `NOT_FOUND` at first.
    cached_ids: Vec<u32>,
    has_relevant_token: bool,
}

impl<'a> TokenEncoder<'a> {
    fn new(relevant_terms: Option<&'a TermIndex>) -> Self {
        let cached_ids = vec![NOT_FOUND; relevant_terms.map_or(0, |terms| terms.len() + 1)];
        Self {
            term_index: TermIndex::default(),
            relevant_terms,
            cached_ids,
            has_relevant_token: false,
        }
    }

    #[inline(always)]
    fn encode(&mut self, term: Term) -> u32 {
        let Some(relevant_terms) = self.relevant_terms else { return self.term_index.intern(term) };
        let index = relevant_terms.len().min(relevant_terms.find(term) as usize);
        if self.cached_ids[index] != NOT_FOUND {
            return self.cached_ids[index];
        }
        let term_id = self.term_index.intern(term);
        self.has_relevant_token |= index < relevant_terms.len();
        if self.has_relevant_token {
            self.cached_ids[index] = term_id;
        }
        term_id
    }
}

/// Calls `visit` with the term ids of each document until it returns false, and returns the
/// distinct terms.
///
/// Raises `InvalidStringError` with the first token that is neither a valid string nor `None`.
fn for_each_document(
    documents: &Bound<PyAny>,
    relevant_terms: Option<&Terms>,
    mut visit: impl FnMut(&[u32]) -> bool,
) -> PyResult<Terms> {
    let mut encoder = TokenEncoder::new(relevant_terms.map(Terms::get_or_build_index));
    let mut term_ids = Vec::new();
    for document in documents.try_iter()? {
        term_ids.clear();
        for_each_list_item(&document?.cast_into::<PyList>()?, |token| {
            match extract_term(token) {
                Some(term) => term_ids.push(encoder.encode(term)),
                None if token.is_none() => {}
                None => return Err(InvalidStringError::new_err((token.clone().unbind(),))),
            }
            Ok(())
        })?;
        if !visit(&term_ids) {
            break;
        }
        documents.py().check_signals()?;
    }
    Ok(encoder.term_index.into())
}

/// Consumes the iterator `documents` until the number of tokens plus offsets reaches `batch_size`.
#[pyfunction]
pub fn encode_documents<'py>(
    py: Python<'py>,
    documents: &Bound<PyAny>,
    batch_size: Option<usize>,
    relevant_terms: Option<&Terms>,
) -> PyResult<EncodedDocuments<'py>> {
    let mut term_ids = Vec::new();
    let mut document_offsets = vec![0];
    let terms = for_each_document(documents, relevant_terms, |document| {
        term_ids.extend_from_slice(document);
        document_offsets.push(term_ids.len() as u64);
        batch_size.is_none_or(|batch_size| term_ids.len() + document_offsets.len() < batch_size)
    })?;
    Ok((terms, term_ids.into_pyarray(py), document_offsets.into_pyarray(py)))
}

/// Returns the distinct terms and their counts. Memory use is independent of the document count.
#[pyfunction]
pub fn count_documents<'py>(
    py: Python<'py>,
    documents: &Bound<PyAny>,
) -> PyResult<(Terms, Bound<'py, PyArray1<f64>>)> {
    let mut counts = Vec::new();
    let terms = for_each_document(documents, None, |document| {
        for &term_id in document {
            match counts.get_mut(term_id as usize) {
                Some(count) => *count += 1.0,
                None => counts.push(1.0),
            }
        }
        true
    })?;
    Ok((terms, counts.into_pyarray(py)))
}

/// Encodes `column`, a polars Series of lists of strings. A null list is an empty document.
#[pyfunction]
pub fn encode_column<'py>(
    py: Python<'py>,
    column: &Bound<PyAny>,
    relevant_terms: Option<&Terms>,
    thread_limit: Option<usize>,
) -> PyResult<EncodedDocuments<'py>> {
    let chunks = import_chunks(column)?;
    let arrays = chunks.iter().map(|chunk| {
        let lists = chunk.as_list_opt::<i64>()?;
        Some((lists, lists.values().as_string_view_opt()?))
    });
    let arrays: Option<Vec<_>> = arrays.collect();
    let arrays = arrays.ok_or_else(|| make_dtype_error(column, "List(String)"))?;
    let documents = Vec::from_iter(arrays.into_iter().flat_map(|(lists, tokens)| {
        lists.value_offsets().windows(2).enumerate().map(move |(row_index, bounds)| {
            let end = if lists.is_null(row_index) { bounds[0] } else { bounds[1] };
            (tokens, bounds[0] as usize..end as usize)
        })
    }));
    let token_count = documents.iter().map(|(_, rows)| rows.len()).sum();
    let relevant_terms = relevant_terms.map(Terms::get_or_build_index);
    let (term_index, term_ids, document_offsets) =
        run_job(py, thread_limit, token_count, |executor| {
            encode_token_ranges(executor, &documents, token_count, relevant_terms)
        })?
        .map_err(convert_error)?;
    Ok((term_index.into(), term_ids.into_pyarray(py), document_offsets.into_pyarray(py)))
}

/// Encodes `documents`, which are ranges of arrays with `token_count` elements in total.
///
/// Each thread encodes a part of the documents with an index of its own. The indices are merged in
/// order, so the terms are in order of first occurrence.
fn encode_token_ranges(
    executor: Executor,
    documents: &[(&StringViewArray, Range<usize>)],
    token_count: usize,
    relevant_terms: Option<&TermIndex>,
) -> Result<(TermIndex, Vec<u32>, Vec<u64>), Error> {
    let mut document_offsets = vec![0];
    for (index, (tokens, rows)) in documents.iter().enumerate() {
        let nulls = tokens.nulls().map(|nulls| nulls.slice(rows.start, rows.len()));
        let length = rows.len() - nulls.map_or(0, |nulls| nulls.null_count());
        document_offsets.push(document_offsets[index] + length as u64);
    }
    let mut term_ids = vec![0; document_offsets[documents.len()] as usize];
    let mut unassigned_ids = &mut term_ids[..];
    let mut start = 0;
    let mut parts = Vec::from_iter((1..=executor.thread_count).map(|part_number| {
        let min_offset = (token_count * part_number / executor.thread_count) as u64;
        let end =
            document_offsets[..documents.len()].partition_point(|&offset| offset < min_offset);
        let length = (document_offsets[end] - document_offsets[start]) as usize;
        let part = &documents[std::mem::replace(&mut start, end)..end];
        (part, unassigned_ids.split_off_mut(..length).unwrap_or_default())
    }));
    let mut part_indices = executor.map_jobs(parts.iter_mut(), |(documents, term_ids)| {
        let mut encoder = TokenEncoder::new(relevant_terms);
        let mut offset = 0;
        for (tokens, rows) in documents.iter() {
            iter_non_null_terms(tokens, rows.clone()).for_each(|term| {
                term_ids[offset] = encoder.encode(term);
                offset += 1;
            });
        }
        Ok(encoder.term_index)
    })?;
    let mut term_index = part_indices.remove(0);
    for ((_, term_ids), part_index) in parts[1..].iter_mut().zip(part_indices) {
        let new_ids = Vec::from_iter(part_index.iter().map(|term| term_index.intern(term)));
        executor.map_jobs(term_ids.chunks_mut(IDS_PER_JOB), |term_ids| {
            term_ids.iter_mut().for_each(|term_id| *term_id = new_ids[*term_id as usize]);
            Ok(())
        })?;
    }
    Ok((term_index, term_ids, document_offsets))
}
