//! A borrowed view of a document-term matrix.

use std::ops::Range;

use fearless_simd::dispatch;

use crate::error::{Error, Result, check_length_is_term_count};
use crate::executor::Executor;

/// The stored counts, which must be non-negative integers. They keep the caller's element type to
/// avoid a copy.
#[derive(Clone, Copy)]
pub enum Counts<'a> {
    /// Every entry is one token, with an implicit count of 1.
    Ones,
    I32(&'a [i32]),
    I64(&'a [i64]),
    F64(&'a [f64]),
}

/// A CSR matrix with one row for each document. A row's terms may be repeated and unsorted.
#[derive(Clone, Copy)]
pub struct DocumentTermMatrix<'a> {
    counts: Counts<'a>,
    indices: &'a [u32],
    row_offsets: &'a [u64],
    pub(crate) term_count: usize,
}

impl<'a> DocumentTermMatrix<'a> {
    /// Borrows SciPy's `data`, `indices` and `indptr`, and validates their structure.
    pub fn new(
        executor: Executor,
        counts: Counts<'a>,
        indices: &'a [u32],
        row_offsets: &'a [u64],
        term_count: usize,
    ) -> Result<Self> {
        let entry_count = match counts {
            Counts::Ones => indices.len(),
            Counts::I32(counts) => counts.len(),
            Counts::I64(counts) => counts.len(),
            Counts::F64(counts) => counts.len(),
        };
        let max_index =
            dispatch!(executor.simd_level, _ => indices.iter().fold(0, |a, &b| a.max(b)));
        let has_valid_offsets = row_offsets.is_sorted()
            && row_offsets.last().is_some_and(|&end| end as usize <= entry_count);
        let cause = if entry_count != indices.len() {
            let index_count = indices.len();
            format!(
                "data and indices must have the same length; got {entry_count} and {index_count}"
            )
        } else if !has_valid_offsets {
            format!("indptr must be non-empty, non-decreasing and at most {entry_count}")
        } else if !indices.is_empty() && max_index as usize >= term_count {
            format!("indices must be less than the term count {term_count}; got {max_index}")
        } else {
            return Ok(Self { counts, indices, row_offsets, term_count });
        };
        Err(Error::InvalidArgument(format!("the corpus's {cause}. Rebuild the matrix")))
    }

    pub(crate) fn document_count(&self) -> usize {
        self.row_offsets.len() - 1
    }

    #[inline(always)]
    pub(crate) fn count_entries(&self, document: usize) -> usize {
        (self.row_offsets[document + 1] - self.row_offsets[document]) as usize
    }

    /// Calls `visit` with the term and count of each entry of `document`.
    #[inline(always)]
    pub(crate) fn for_each_entry(&self, document: usize, visit: impl FnMut(usize, f64)) {
        self.for_each_entry_in(document, 0..self.count_entries(document), visit)
    }

    /// Like `for_each_entry`, for a range of the document's `entries`.
    #[inline(always)]
    pub(crate) fn for_each_entry_in(
        &self,
        document: usize,
        entries: Range<usize>,
        mut visit: impl FnMut(usize, f64),
    ) {
        let offset = self.row_offsets[document] as usize;
        let range = offset + entries.start..offset + entries.end;
        let terms = self.indices[range.clone()].iter().map(|&term| term as usize);
        match self.counts {
            Counts::Ones => terms.for_each(|term| visit(term, 1.0)),
            Counts::I32(counts) => {
                terms.zip(&counts[range]).for_each(|(term, &count)| visit(term, count.into()))
            }
            Counts::I64(counts) => {
                terms.zip(&counts[range]).for_each(|(term, &count)| visit(term, count as f64))
            }
            Counts::F64(counts) => {
                terms.zip(&counts[range]).for_each(|(term, &count)| visit(term, count))
            }
        }
    }
}

/// Checks that `mapping`, the argument called `name`, maps each term to an id of at most `max_id`.
pub fn validate_term_mapping(
    name: &str,
    mapping: &[u32],
    term_count: usize,
    max_id: usize,
) -> Result<()> {
    check_length_is_term_count(name, mapping.len(), term_count)?;
    match mapping.iter().find(|&&id| id as usize > max_id) {
        Some(id) => {
            Err(Error::InvalidArgument(format!("{name} must be at most {max_id}; got {id}")))
        }
        None => Ok(()),
    }
}
