//! Counts the windows that contain each pair of words of a list.
//!
//! A document has a window of `window_size` tokens at each position, or is one window if it is
//! shorter. With `FULL_DOCUMENT` as the size, the counts are therefore those of documents.
//!
//! The windows of a batch are numbered consecutively, so those that contain a token are a range.
//! Each job takes up to 64 blocks of 512 windows, and gives every word a bitset of the windows that
//! contain it. The count of a pair is the population count of the AND of two bitsets. Most words
//! are absent from most blocks, so each word also has a mask of its non-empty blocks, and a pair
//! reads only the blocks that are in both masks.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::dispatch;

use super::document_term_matrix::DocumentTermMatrix;
use crate::error::{Result, try_zeroed_vec};
use crate::executor::Executor;

/// The window size that makes each document one window.
pub const FULL_DOCUMENT: usize = usize::MAX;
const WINDOWS_PER_BLOCK: usize = 512;
const ELEMENTS_PER_BLOCK: usize = WINDOWS_PER_BLOCK / 64;
/// A word's mask has one bit for each block of a job.
const MAX_BLOCKS_PER_JOB: usize = u64::BITS as usize;
/// With many words, a job has only as many blocks as fit this size, and at least one.
const MAX_BYTES_PER_JOB: usize = 16 << 20;
const MIN_JOBS_PER_THREAD: usize = 4;

pub struct Cooccurrences {
    /// The number of tokens in a window.
    pub window_size: usize,
    pub window_count: u64,
    /// A lower triangular table for each list, in row-major order. Entry (m, l), with l ≤ m, is
    /// the number of windows that contain both word m and word l. All jobs add to the same tables.
    pair_tables: Vec<Vec<AtomicU64>>,
}

impl Cooccurrences {
    pub fn new(word_lists: &[Vec<u32>], window_size: usize) -> Result<Self> {
        let pair_tables =
            word_lists.iter().map(|list| try_zeroed_vec(list.len() * (list.len() + 1) / 2));
        Ok(Self { window_size, window_count: 0, pair_tables: pair_tables.collect::<Result<_>>()? })
    }

    /// Returns the number of windows that contain both word `m` and word `l` of a list.
    pub fn get_count(&self, list_index: usize, m: usize, l: usize) -> u64 {
        let row = m.max(l);
        let column = m.min(l);
        self.pair_tables[list_index][row * (row + 1) / 2 + column].load(Ordering::Relaxed)
    }

    /// Counts a batch of documents. `word_ids` maps each term to its id in `word_lists`, or to
    /// `word_count` if it is in no list. For sliding windows, each document must have one entry for
    /// each token, in text order.
    pub fn add_documents(
        &mut self,
        executor: Executor,
        documents: &DocumentTermMatrix,
        word_ids: &[u32],
        word_count: usize,
        word_lists: &[Vec<u32>],
    ) -> Result<()> {
        let windows = Windows::new(documents, word_ids, self.window_size);
        let window_count = windows.first_windows[documents.document_count()];
        let min_job_count = MIN_JOBS_PER_THREAD * executor.thread_count;
        let blocks_per_job = (window_count.div_ceil(WINDOWS_PER_BLOCK * min_job_count))
            .min(MAX_BYTES_PER_JOB / (word_count.max(1) * WINDOWS_PER_BLOCK / 8))
            .clamp(1, MAX_BLOCKS_PER_JOB);
        let windows_per_job = blocks_per_job * WINDOWS_PER_BLOCK;
        executor.map_jobs_with_scratch(
            (0..window_count).step_by(windows_per_job),
            || WordBitsets::new(word_count, blocks_per_job),
            |bitsets, start| {
                let bitsets = bitsets.as_mut().map_err(|error| error.clone())?;
                windows.fill_bitsets(start..window_count.min(start + windows_per_job), bitsets);
                for (list, table) in word_lists.iter().zip(&self.pair_tables) {
                    dispatch!(executor.simd_level, _ => bitsets.count_pairs(list, table));
                    executor.check_cancelled()?;
                }
                bitsets.clear();
                Ok(())
            },
        )?;
        self.window_count += window_count as u64;
        Ok(())
    }
}

/// The windows of one batch.
struct Windows<'a> {
    documents: &'a DocumentTermMatrix<'a>,
    word_ids: &'a [u32],
    size: usize,
    /// The index of each document's first window, followed by the window count.
    first_windows: Vec<usize>,
}

impl<'a> Windows<'a> {
    fn new(documents: &'a DocumentTermMatrix, word_ids: &'a [u32], size: usize) -> Self {
        let mut first_windows = vec![0];
        for document in 0..documents.document_count() {
            let window_count = documents.count_entries(document).saturating_sub(size) + 1;
            first_windows.push(first_windows[document] + window_count);
        }
        Self { documents, word_ids, size, first_windows }
    }

    /// Sets the bits of `windows`, the first of which is bit 0.
    fn fill_bitsets(&self, windows: Range<usize>, bitsets: &mut WordBitsets) {
        let first_document =
            self.first_windows.partition_point(|&first| first <= windows.start) - 1;
        let word_count = bitsets.block_masks.len() as u32;
        let mut occurrences = Vec::new();
        for (document, bounds) in self.first_windows.windows(2).enumerate().skip(first_document) {
            if bounds[0] >= windows.end {
                break;
            }
            // These are the document's windows in this job, and the entries that they contain.
            let bits = bounds[0].max(windows.start) - windows.start
                ..bounds[1].min(windows.end) - windows.start;
            let first_entry = windows.start.saturating_sub(bounds[0]);
            let entry_count = (self.documents.count_entries(document) - first_entry)
                .min(self.size.saturating_add(bits.len() - 1));

            // The loop is branchless, since it is unpredictable whether a word is in a list.
            occurrences.resize(occurrences.len().max(entry_count), (0, 0));
            let (mut position, mut occurrence_count) = (0, 0);
            let entries = first_entry..first_entry + entry_count;
            self.documents.for_each_entry_in(document, entries, |term, count| {
                let word_id = self.word_ids[term];
                occurrences[occurrence_count] = (position, word_id);
                occurrence_count += usize::from((word_id < word_count) & (count > 0.0));
                position += 1;
            });
            for &(position, word_id) in &occurrences[..occurrence_count] {
                if bits.len() == 1 {
                    bitsets.set_bit(word_id as usize, bits.start);
                } else {
                    let start = bits.start + (position + 1usize).saturating_sub(self.size);
                    let end = bits.end.min(bits.start + position + 1);
                    bitsets.set_bits(word_id as usize, start..end);
                }
            }
        }
    }
}

/// For each word, the windows of one job that contain it.
struct WordBitsets {
    /// The blocks of each word are consecutive.
    blocks: Vec<[u64; ELEMENTS_PER_BLOCK]>,
    blocks_per_word: usize,
    /// For each word, a bit for each of its blocks that is not all zeros.
    block_masks: Vec<u64>,
    /// For each word, the end of the last range that `set_bits` has set.
    range_ends: Vec<usize>,
}

impl WordBitsets {
    fn new(word_count: usize, blocks_per_word: usize) -> Result<Self> {
        Ok(Self {
            blocks: try_zeroed_vec(word_count * blocks_per_word)?,
            blocks_per_word,
            block_masks: try_zeroed_vec(word_count)?,
            range_ends: try_zeroed_vec(word_count)?,
        })
    }

    #[inline(always)]
    fn set_element_bits(&mut self, word_id: usize, element_index: usize, bits: u64) {
        let block_index = element_index / ELEMENTS_PER_BLOCK;
        self.block_masks[word_id] |= 1 << block_index;
        let block = &mut self.blocks[word_id * self.blocks_per_word + block_index];
        block[element_index % ELEMENTS_PER_BLOCK] |= bits;
    }

    #[inline(always)]
    fn set_bit(&mut self, word_id: usize, bit: usize) {
        self.set_element_bits(word_id, bit / 64, 1 << (bit % 64));
    }

    /// Sets a non-empty range of `bits`. Its start and end must not decrease between calls for
    /// one `word_id`.
    #[inline(always)]
    fn set_bits(&mut self, word_id: usize, bits: Range<usize>) {
        // Skipping the bits that are already set bounds the time for a frequent word in wide windows.
        let previous_end = std::mem::replace(&mut self.range_ends[word_id], bits.end);
        let (first, last) = (bits.start.max(previous_end.min(bits.end - 1)), bits.end - 1);
        let mut mask = u64::MAX << (first % 64);
        for element_index in first / 64..last / 64 {
            self.set_element_bits(word_id, element_index, std::mem::replace(&mut mask, u64::MAX));
        }
        self.set_element_bits(word_id, last / 64, mask & (u64::MAX >> (63 - last % 64)));
    }

    #[inline(always)]
    fn get_blocks(&self, word_id: u32) -> (u64, &[[u64; ELEMENTS_PER_BLOCK]]) {
        let blocks = &self.blocks[word_id as usize * self.blocks_per_word..];
        (self.block_masks[word_id as usize], &blocks[..self.blocks_per_word])
    }

    /// Adds the count of each pair of `word_list` to its entry of `table`.
    #[inline(always)]
    fn count_pairs(&self, word_list: &[u32], table: &[AtomicU64]) {
        for (m, &row_word_id) in word_list.iter().enumerate() {
            let (row_mask, row_blocks) = self.get_blocks(row_word_id);
            if row_mask == 0 {
                continue;
            }
            for (total, &word_id) in table[m * (m + 1) / 2..][..=m].iter().zip(word_list) {
                let (mask, blocks) = self.get_blocks(word_id);
                let mut lane_counts = [0; ELEMENTS_PER_BLOCK];
                for block_index in iter_set_bits(mask & row_mask) {
                    let (a, b) = (&row_blocks[block_index], &blocks[block_index]);
                    for i in 0..ELEMENTS_PER_BLOCK {
                        lane_counts[i] += u64::from((a[i] & b[i]).count_ones());
                    }
                }
                let count = lane_counts.iter().sum();
                if count > 0 {
                    total.fetch_add(count, Ordering::Relaxed);
                }
            }
        }
    }

    fn clear(&mut self) {
        let blocks_by_word = self.blocks.chunks_mut(self.blocks_per_word);
        for (blocks, mask) in blocks_by_word.zip(&mut self.block_masks) {
            iter_set_bits(std::mem::take(mask)).for_each(|index| blocks[index] = [0; _]);
        }
        self.range_ends.fill(0);
    }
}

#[inline(always)]
fn iter_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then_some(mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(index)
    })
}
