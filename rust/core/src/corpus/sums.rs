//! Sums of a corpus's counts, in total and by class.
//!
//! The counts are integers, whose floating-point sums are exact. The results therefore do not
//! depend on how the documents are divided among threads.

use std::ops::Range;

use super::document_term_matrix::{DocumentTermMatrix, validate_term_mapping};
use crate::error::{Error, Result, try_zeroed_vec};
use crate::executor::Executor;
use crate::select::find_set_bits;

/// Returns each term's total count over all documents.
pub fn sum_term_counts(executor: Executor, documents: &DocumentTermMatrix) -> Result<Vec<f64>> {
    let chunks = split_range(documents.document_count(), executor.thread_count);
    let mut totals_by_chunk = executor.map_jobs(chunks, |chunk| {
        let mut totals = try_zeroed_vec::<f64>(documents.term_count)?;
        chunk.for_each(|document| {
            documents.for_each_entry(document, |term, count| totals[term] += count)
        });
        Ok(totals)
    })?;
    let mut totals = totals_by_chunk.swap_remove(0);
    for chunk_totals in totals_by_chunk {
        totals.iter_mut().zip(chunk_totals).for_each(|(total, count)| *total += count);
    }
    Ok(totals)
}

/// Splits `0..length` into `chunk_count` ranges of nearly equal size.
fn split_range(length: usize, chunk_count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..chunk_count).map(move |i| i * length / chunk_count..(i + 1) * length / chunk_count)
}

/// A CSR matrix with one row for each class. Each row has ascending indices and no stored zeros.
pub struct ClassSums {
    pub values: Vec<f64>,
    pub indices: Vec<u32>,
    pub row_offsets: Vec<u64>,
}

impl ClassSums {
    /// Concatenates rows, each of which is its column indices and their values.
    pub fn from_rows(rows: Vec<(Vec<u32>, Vec<f64>)>) -> Self {
        let entry_count = rows.iter().map(|(indices, _)| indices.len()).sum();
        let mut sums = Self {
            values: Vec::with_capacity(entry_count),
            indices: Vec::with_capacity(entry_count),
            row_offsets: vec![0],
        };
        for (indices, values) in rows {
            sums.indices.extend(indices);
            sums.values.extend(values);
            sums.row_offsets.push(sums.values.len() as u64);
        }
        sums
    }
}

/// The per-thread buffers of `sum_counts_by_class`. Each has an extra element for omitted terms,
/// so that the inner loop needs no branch for them.
struct ClassScratch {
    column_sums: Vec<f64>,
    /// A bitmask of the columns with a positive sum.
    nonzero_mask: Vec<u64>,
    /// The last document that was counted in each column. Empty unless `binary` is set.
    last_documents: Vec<usize>,
}

/// Sums the documents of each class into a `class_count` × `column_count` matrix.
///
/// `classes` has the class of each document. A document whose class is ≥ `class_count` is omitted.
/// `columns` maps each term to its output column, or to `column_count` to omit the term. If
/// `binary` is set, a column counts at most once for each document.
pub fn sum_counts_by_class(
    executor: Executor,
    documents: &DocumentTermMatrix,
    (classes, class_count): (&[u32], usize),
    (columns, column_count): (&[u32], usize),
    binary: bool,
) -> Result<ClassSums> {
    if classes.len() != documents.document_count() {
        return Err(Error::InvalidArgument(format!(
            "classes must have one element for each document; got {} elements for {} documents",
            classes.len(),
            documents.document_count()
        )));
    }
    validate_term_mapping("columns", columns, documents.term_count, column_count)?;
    let mut documents_by_class = vec![Vec::new(); class_count];
    for (document, &class) in classes.iter().enumerate() {
        if let Some(class_documents) = documents_by_class.get_mut(class as usize) {
            class_documents.push(document);
        }
    }
    let create_scratch = || ClassScratch {
        column_sums: vec![0.0; column_count + 1],
        nonzero_mask: vec![0; column_count / 64 + 1],
        last_documents: vec![usize::MAX; if binary { column_count + 1 } else { 0 }],
    };
    let sum_class = |scratch: &mut ClassScratch, class_documents: Vec<usize>| {
        let ClassScratch { column_sums, nonzero_mask, last_documents } = scratch;
        for document in class_documents {
            documents.for_each_entry(document, |term, count| {
                let column = columns[term] as usize;
                if !binary {
                    column_sums[column] += count;
                } else if count > 0.0 && last_documents[column] != document {
                    column_sums[column] += 1.0;
                    last_documents[column] = document;
                }
                nonzero_mask[column / 64] |= u64::from(count > 0.0) << (column % 64);
            });
        }
        // Drop the column of omitted terms. Then extract the row, and reset the buffers.
        nonzero_mask[column_count / 64] &= !(1 << (column_count % 64));
        let indices = find_set_bits(executor, nonzero_mask);
        nonzero_mask.fill(0);
        let values = Vec::from_iter(
            indices.iter().map(|&column| std::mem::take(&mut column_sums[column as usize])),
        );
        Ok((indices, values))
    };
    let jobs = documents_by_class.into_iter();
    Ok(ClassSums::from_rows(executor.map_jobs_with_scratch(jobs, create_scratch, sum_class)?))
}
