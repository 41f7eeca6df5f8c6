//! A hash index from terms to ids, and duplicate detection.
//!
//! A lookup in a large index is dominated by cache misses, so bulk lookups run in batches. One
//! loop hashes a batch of terms. A second takes, for each hash, the first id whose hash tag
//! matches, without comparing any text. A third verifies those candidates, and falls back to a
//! full lookup on a mismatch. The iterations of each loop are independent, so the processor
//! overlaps their memory reads.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::term::Term;
use crate::terms::{Terms, TermsBuilder};

/// The id that a lookup returns for a term that is not in the index.
pub const NOT_FOUND: u32 = u32::MAX;
const BATCH_SIZE: usize = 256;
/// A capacity that fits a typical vocabulary, so that `encode` rarely has to rehash.
const MAX_INITIAL_CAPACITY: usize = 100_000;

/// Assigns consecutive ids to distinct terms, in insertion order.
#[derive(Default)]
pub struct TermIndex {
    hasher: RandomState,
    term_ids: HashTable<u32>,
    terms: TermsBuilder,
}

impl TermIndex {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            hasher: RandomState::default(),
            term_ids: HashTable::with_capacity(capacity),
            terms: TermsBuilder::with_capacity(capacity),
        }
    }

    /// Returns the id of `term`, or `NOT_FOUND`.
    #[inline(always)]
    pub fn find(&self, term: Term) -> u32 {
        self.find_with_hash(self.hasher.hash_one(term), term).unwrap_or(NOT_FOUND)
    }

    #[inline(always)]
    fn find_with_hash(&self, hash: u64, term: Term) -> Option<u32> {
        self.term_ids.find(hash, |&id| self.terms.matches_term(id as usize, term)).copied()
    }

    /// Returns the id of `term`. A new term is inserted with the next id.
    #[inline(always)]
    pub fn intern(&mut self, term: Term) -> u32 {
        let hash = self.hasher.hash_one(term);
        if let Some(term_id) = self.find_with_hash(hash, term) {
            return term_id;
        }
        let Self { hasher, term_ids, terms } = self;
        let term_id = terms.len() as u32;
        terms.push(term);
        term_ids.insert_unique(hash, term_id, |&id| hasher.hash_one(terms.get(id as usize)));
        term_id
    }

    /// Returns the id of each of `terms`, or `NOT_FOUND` for a term that is not in the index.
    pub fn find_all(&self, terms: &Terms) -> Vec<u32> {
        let mut term_ids = Vec::with_capacity(terms.len());
        for rows in iter_batch_ranges(terms) {
            self.append_candidate_ids(terms, rows.clone(), &mut term_ids);
            for (id, term) in term_ids[rows.start..].iter_mut().zip(terms.iter_range(rows)) {
                if *id != NOT_FOUND && !self.terms.matches_term(*id as usize, term) {
                    *id = self.find(term);
                }
            }
        }
        term_ids
    }

    /// Interns every term of `chunks`, and returns the new index and the id of each row.
    pub fn encode(chunks: &[Terms]) -> (Self, Vec<u32>) {
        let row_count: usize = chunks.iter().map(Terms::len).sum();
        let mut index = Self::with_capacity(row_count.min(MAX_INITIAL_CAPACITY));
        let mut term_ids = Vec::with_capacity(row_count);
        for terms in chunks {
            for rows in iter_batch_ranges(terms) {
                let batch_start = term_ids.len();
                index.append_candidate_ids(terms, rows.clone(), &mut term_ids);
                for (id, term) in term_ids[batch_start..].iter_mut().zip(terms.iter_range(rows)) {
                    if *id == NOT_FOUND || !index.terms.matches_term(*id as usize, term) {
                        *id = index.intern(term);
                    }
                }
            }
        }
        (index, term_ids)
    }

    /// Appends to `term_ids`, for each term in `rows`, the first id whose hash tag matches the
    /// term's, or `NOT_FOUND`. The caller must verify each candidate.
    #[inline(always)]
    fn append_candidate_ids(&self, terms: &Terms, rows: Range<usize>, term_ids: &mut Vec<u32>) {
        let mut hashes = [0; BATCH_SIZE];
        let row_count = rows.len();
        for (hash, term) in hashes.iter_mut().zip(terms.iter_range(rows)) {
            *hash = self.hasher.hash_one(term);
        }
        let find_candidate =
            |&hash: &u64| self.term_ids.find(hash, |_| true).copied().unwrap_or(NOT_FOUND);
        term_ids.extend(hashes[..row_count].iter().map(find_candidate));
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// Iterates over the terms, ordered by id.
    pub fn iter(&self) -> impl Iterator<Item = Term<'_>> {
        self.terms.iter()
    }

    #[inline]
    pub fn text(&self, term_id: usize) -> &str {
        self.terms.text(term_id)
    }

    /// Returns a copy of the terms, ordered by id.
    pub fn to_terms(&self) -> Terms {
        self.terms.clone().finish()
    }
}

fn iter_batch_ranges(terms: &Terms) -> impl Iterator<Item = Range<usize>> {
    (0..terms.len()).step_by(BATCH_SIZE).map(|start| start..terms.len().min(start + BATCH_SIZE))
}

/// Returns the index of the first element of `terms` that equals an earlier one.
///
/// A blocked Bloom filter fits in the cache where a `TermIndex` would not. Each term sets three
/// bits in one 64-bit block, and a block has a collision if all three were already set. Equal
/// terms always collide, so only the terms of those few blocks are compared exactly.
pub fn find_duplicate(terms: &Terms) -> Option<usize> {
    let hasher = RandomState::default();
    let block_count = terms.len().div_ceil(4).next_power_of_two();
    let mut filter_blocks = vec![0u64; block_count];
    let mut has_collision = vec![false; block_count];
    let block_indices = Vec::from_iter(terms.iter().map(|term| {
        let hash = hasher.hash_one(term);
        let mask = 1 << (hash & 63) | 1 << (hash >> 6 & 63) | 1 << (hash >> 12 & 63);
        let block_index = (hash >> 18) as usize & (block_count - 1);
        if filter_blocks[block_index] & mask == mask {
            has_collision[block_index] = true;
        }
        filter_blocks[block_index] |= mask;
        block_index as u32
    }));
    let mut term_index = TermIndex::default();
    let candidate_rows = (0..terms.len()).filter(|&row| has_collision[block_indices[row] as usize]);
    candidate_rows
        .zip(0..)
        .find(|&(row, next_id)| term_index.intern(terms.get(row)) != next_id)
        .map(|(row, _)| row)
}
