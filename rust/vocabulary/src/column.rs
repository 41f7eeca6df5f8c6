//! A column of terms that keeps its original Arrow chunks. Concatenating millions of rows would
//! take longer than detecting that they form a grid.

use std::ops::Range;

use arrow_array::{Array, StringViewArray};

use crate::term::Term;
use crate::terms::{Terms, TermsBuilder};

pub struct TermColumn {
    chunks: Vec<Terms>,
    /// The index of each chunk's first row, followed by the total row count.
    chunk_offsets: Vec<usize>,
}

impl TermColumn {
    /// If `chunks` contains a null, returns the row index of the first one as the error.
    pub fn new(chunks: Vec<StringViewArray>) -> Result<Self, usize> {
        if chunks.iter().any(|chunk| chunk.null_count() > 0) {
            return Err(chunks.iter().flatten().take_while(Option::is_some).count());
        }
        let mut chunk_offsets = vec![0];
        let mut row_count = 0;
        for chunk in &chunks {
            row_count += chunk.len();
            chunk_offsets.push(row_count);
        }
        Ok(Self { chunks: chunks.into_iter().map(Terms).collect(), chunk_offsets })
    }

    pub fn chunks(&self) -> &[Terms] {
        &self.chunks
    }

    /// Returns all rows as one array. A single chunk is shared, and not copied.
    pub fn concatenate_chunks(&self) -> Terms {
        match &self.chunks[..] {
            [chunk] => chunk.clone(),
            _ => self.take_strided(0..self.chunk_offsets[self.chunks.len()], 1),
        }
    }

    /// Copies every `step`-th row of `rows`, starting with the first.
    pub fn take_strided(&self, rows: Range<usize>, step: usize) -> Terms {
        let mut builder = TermsBuilder::with_capacity(rows.len().div_ceil(step));
        let mut skip_count = 0;
        for (chunk, chunk_rows) in self.iter_chunk_ranges(rows) {
            let mut row_index = chunk_rows.start + skip_count;
            while row_index < chunk_rows.end {
                builder.push(chunk.get(row_index));
                row_index += step;
            }
            skip_count = row_index - chunk_rows.end;
        }
        builder.finish()
    }

    /// Returns true if `predicate` is true for every term in `rows`. It is called in row order.
    #[inline(always)]
    pub fn all(&self, rows: Range<usize>, mut predicate: impl FnMut(Term) -> bool) -> bool {
        self.iter_chunk_ranges(rows)
            .all(|(chunk, chunk_rows)| chunk.iter_range(chunk_rows).all(&mut predicate))
    }

    /// Yields each chunk that overlaps `rows`, and the overlap as indices into that chunk.
    fn iter_chunk_ranges(
        &self,
        rows: Range<usize>,
    ) -> impl Iterator<Item = (&Terms, Range<usize>)> {
        let first_index = self.chunk_offsets.partition_point(|&offset| offset <= rows.start) - 1;
        let chunks = self.chunks[first_index..].iter().zip(&self.chunk_offsets[first_index..]);
        chunks.take_while(move |&(_, &offset)| offset < rows.end).map(move |(chunk, &offset)| {
            (chunk, rows.start.saturating_sub(offset)..chunk.len().min(rows.end - offset))
        })
    }
}
