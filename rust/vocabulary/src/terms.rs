//! An immutable array of terms, and its builder.

use std::ops::Range;

use arrow_array::{Array, StringViewArray};

use crate::term::{MAX_INLINE_LENGTH, Term};

/// The maximum number of code points that `decode_short_ascii` accepts.
const SHORT_ROW_WIDTH: usize = 16;

/// An array of terms without nulls. Clones share their buffers.
#[derive(Clone)]
pub struct Terms(pub(crate) StringViewArray);

impl Terms {
    /// Decodes rows of `width` code points, each padded with zeros.
    ///
    /// The error is the index of the first row that contains an invalid code point.
    pub fn from_code_points(code_points: &[u32], width: usize) -> Result<Self, usize> {
        let mut builder = TermsBuilder::with_capacity(code_points.len() / width);
        let mut text = String::new();
        for (row_index, row) in code_points.chunks_exact(width).enumerate() {
            // The longest term determines `width`, so `suffix` is only padding in most rows.
            let (prefix, suffix) = row.split_at(width.min(SHORT_ROW_WIDTH));
            let row = if reduce_bitwise_or(suffix) == 0 { prefix } else { row };
            let mut buffer = [0; SHORT_ROW_WIDTH];
            if let Some(ascii_text) = decode_short_ascii(row, &mut buffer) {
                builder.push(Term::new(ascii_text));
                continue;
            }
            let last_index = row.iter().rposition(|&code_point| code_point > 0);
            let length = last_index.map_or(0, |index| index + 1);
            text.clear();
            for &code_point in &row[..length] {
                text.push(char::from_u32(code_point).ok_or(row_index)?);
            }
            builder.push(Term::new(&text));
        }
        Ok(builder.finish())
    }

    /// Returns the integers in `0..term_count` as decimal strings.
    pub fn from_range(term_count: usize) -> Self {
        let mut builder = TermsBuilder::with_capacity(term_count);
        let mut buffer = itoa::Buffer::new();
        (0..term_count).for_each(|index| builder.push(Term::new(buffer.format(index))));
        builder.finish()
    }

    pub fn array(&self) -> &StringViewArray {
        &self.0
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn text(&self, index: usize) -> &str {
        self.0.value(index)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Term<'_> {
        resolve_view(&self.0, index, self.0.views()[index])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Term<'_>> {
        self.iter_range(0..self.len())
    }

    pub(crate) fn iter_range(&self, rows: Range<usize>) -> impl ExactSizeIterator<Item = Term<'_>> {
        let views = rows.clone().zip(&self.0.views()[rows]);
        views.map(|(index, &view)| resolve_view(&self.0, index, view))
    }

    /// Returns the terms at `indices`.
    ///
    /// The result shares the data buffers unless a copy of its text is smaller, so that a small
    /// selection does not retain the memory of a large column.
    pub fn take(&self, indices: impl Iterator<Item = usize>) -> Self {
        let all_views = &self.0.views()[..];
        let views = Vec::from_iter(indices.map(|index| all_views[index]));
        let buffers = self.0.data_buffers().clone();
        let shared_size: usize = buffers.iter().map(|buffer| buffer.len()).sum();
        let mut copy_size = 0;
        let is_copy_smaller = views.iter().map(|&view| view as u32 as usize).all(|length| {
            copy_size += if length > MAX_INLINE_LENGTH { length } else { 0 };
            copy_size < shared_size
        });
        // SAFETY: `views` and `buffers` come from the same valid array.
        let array = unsafe { StringViewArray::new_unchecked(views.into(), buffers, None) };
        Self(if is_copy_smaller { array.gc() } else { array })
    }

    /// Returns the indices that sort the terms by code point, which equals UTF-8 byte order.
    pub fn argsort(&self) -> Vec<u32> {
        // Integers compare much faster than strings, and an 8-byte prefix orders most pairs.
        let encode_prefix = |text: &str| {
            let mut bytes = [0; 8];
            let length = text.len().min(8);
            bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
            u64::from_be_bytes(bytes)
        };
        let mut entries = Vec::from_iter(
            (0..self.len()).map(|index| (encode_prefix(self.text(index)), index as u32)),
        );
        entries.sort_unstable_by_key(|&(prefix, _)| prefix);
        for tied_entries in entries.chunk_by_mut(|a, b| a.0 == b.0) {
            tied_entries.sort_unstable_by_key(|&(_, index)| self.text(index as usize));
        }
        entries.into_iter().map(|(_, index)| index).collect()
    }
}

#[inline(always)]
fn reduce_bitwise_or(code_points: &[u32]) -> u32 {
    code_points.iter().fold(0, |bits, code_point| bits | code_point)
}

/// Decodes a zero-padded `row` into `buffer`, or returns `None` if it is too wide or not ASCII.
///
/// No loop depends on the length of the text, which avoids a branch misprediction for each term.
#[inline(always)]
fn decode_short_ascii<'a>(row: &[u32], buffer: &'a mut [u8; SHORT_ROW_WIDTH]) -> Option<&'a str> {
    if row.len() > SHORT_ROW_WIDTH || reduce_bitwise_or(row) >= 128 {
        return None;
    }
    buffer.iter_mut().zip(row).for_each(|(byte, &code_point)| *byte = code_point as u8);
    let padding_length = u128::from_le_bytes(*buffer).leading_zeros() as usize / 8;
    // SAFETY: every byte is ASCII.
    Some(unsafe { str::from_utf8_unchecked(&buffer[..SHORT_ROW_WIDTH - padding_length]) })
}

/// Returns the term for `view`, which must be the view of `array` at `index`.
#[inline(always)]
fn resolve_view(array: &StringViewArray, index: usize, view: u128) -> Term<'_> {
    if view as u32 as usize <= MAX_INLINE_LENGTH {
        Term { view, long_text: &[] }
    } else {
        Term { view: view as u64 as u128, long_text: array.value(index).as_bytes() }
    }
}

/// Yields the terms in `rows` of `array`, and skips nulls.
pub fn iter_non_null_terms(
    array: &StringViewArray,
    rows: Range<usize>,
) -> impl Iterator<Item = Term<'_>> {
    let views = rows.clone().zip(&array.views()[rows]);
    views
        .filter(|&(index, _)| array.is_valid(index))
        .map(|(index, &view)| resolve_view(array, index, view))
}

impl PartialEq for Terms {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other.iter()).all(|(a, b)| a == b)
    }
}

#[derive(Clone, Default)]
pub struct TermsBuilder {
    views: Vec<u128>,
    buffers: Vec<Vec<u8>>,
}

impl TermsBuilder {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { views: Vec::with_capacity(capacity), buffers: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }

    pub fn is_empty(&self) -> bool {
        self.views.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Term<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Term<'_> {
        let view = self.views[index];
        let [length, _, buffer_index, offset] =
            [0, 32, 64, 96].map(|shift| (view >> shift) as u32 as usize);
        if length <= MAX_INLINE_LENGTH {
            Term { view, long_text: &[] }
        } else {
            let long_text = &self.buffers[buffer_index][offset..][..length];
            Term { view: view as u64 as u128, long_text }
        }
    }

    #[inline]
    pub(crate) fn text(&self, index: usize) -> &str {
        let term = self.get(index);
        let view_bytes = bytemuck::bytes_of(&self.views[index]);
        let bytes = if term.long_text.is_empty() {
            &view_bytes[4..][..term.view as u32 as usize]
        } else {
            term.long_text
        };
        // SAFETY: every `Term` is constructed from valid UTF-8.
        unsafe { str::from_utf8_unchecked(bytes) }
    }

    /// Returns true if `get(index) == term`. For an inline term, only the views are compared.
    #[inline(always)]
    pub(crate) fn matches_term(&self, index: usize, term: Term) -> bool {
        if term.long_text.is_empty() {
            self.views[index] == term.view
        } else {
            self.get(index) == term
        }
    }

    #[inline(always)]
    pub fn push(&mut self, term: Term) {
        let view = self.create_view(term);
        self.views.push(view);
    }

    /// Appends `term` `repeat_count` times. Its text is stored once.
    pub fn push_repeated(&mut self, term: Term, repeat_count: usize) {
        let view = self.create_view(term);
        self.views.resize(self.views.len() + repeat_count, view);
    }

    #[inline(always)]
    fn create_view(&mut self, term: Term) -> u128 {
        let location = if term.long_text.is_empty() { 0 } else { self.store_text(term.long_text) };
        term.view | (location as u128) << 64
    }

    /// Appends `text` to a data buffer. Returns the buffer index and the offset, packed as the
    /// upper 64 bits of a view.
    fn store_text(&mut self, text: &[u8]) -> u64 {
        if self.buffers.last().is_none_or(|buffer| buffer.len() + text.len() > i32::MAX as usize) {
            self.buffers.push(Vec::new());
        }
        let buffer_index = self.buffers.len() - 1;
        let offset = self.buffers[buffer_index].len();
        self.buffers[buffer_index].extend_from_slice(text);
        (offset as u64) << 32 | buffer_index as u64
    }

    pub fn finish(self) -> Terms {
        let buffers = Vec::from_iter(self.buffers.into_iter().map(Into::into));
        // SAFETY: every `Term` is valid UTF-8, and `create_view` follows Arrow's view layout.
        Terms(unsafe { StringViewArray::new_unchecked(self.views.into(), buffers.into(), None) })
    }
}
