//! A hash table from short texts to ranges of an encoder's local token indices.
//!
//! It is read once for each word of a corpus, and is larger than the processor's cache. A general
//! table would wait for memory two or three times in each lookup. Here the key and the value share
//! one slot, whose address follows from the hash, so a lookup reads one cache line and the caller
//! can prefetch it.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::RandomState;
use topicterms_core::prefetch;

const INITIAL_SLOT_COUNT: usize = 256;
const GROWTH_FACTOR: usize = 4;
/// A table of this size stops growing. The frequent keys of a corpus are in it by then.
const MAX_TABLE_BYTES: usize = 8 << 20;

/// A text without spaces of up to `8 * N` bytes. Its bytes are XORed with a space and padded with
/// zeros, so only the empty text has the key zero.
#[derive(Clone, Copy)]
pub struct ChunkKey<const N: usize>([u64; N]);

impl<const N: usize> ChunkKey<N> {
    pub const MAX_LENGTH: usize = 8 * N;
    const EMPTY: Self = Self([0; N]);

    /// Returns `None` if `text` is too long.
    pub fn from_text(text: &str) -> Option<Self> {
        let mut words = [[0; 8]; N];
        words.as_flattened_mut().get_mut(..text.len())?.copy_from_slice(text.as_bytes());
        Some(Self::from_prefix(words.as_flattened(), text.len()))
    }

    /// Returns the key of the first `length` of `bytes`, or of the first `MAX_LENGTH` if that is
    /// less. `bytes` must have at least `MAX_LENGTH` elements. No branch depends on `length`.
    #[inline(always)]
    pub fn from_prefix(bytes: &[u8], length: usize) -> Self {
        const SPACES: u64 = u64::from_ne_bytes([b' '; 8]);
        const MASK_BYTES: usize = 64;
        const MASKS: [[u8; MASK_BYTES]; 2] = [[u8::MAX; _], [0; _]];
        const { assert!(Self::MAX_LENGTH <= MASK_BYTES) };
        let mask = &MASKS.as_flattened()[MASK_BYTES - length.min(Self::MAX_LENGTH)..];
        let load_word = |bytes: &[u8], index: usize| {
            u64::from_ne_bytes(bytes[..Self::MAX_LENGTH].as_chunks().0[index])
        };
        Self(std::array::from_fn(|i| (load_word(bytes, i) ^ SPACES) & load_word(mask, i)))
    }

    /// Unlike `==` on arrays, this compiles to a single branch.
    #[inline(always)]
    fn is_equal(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
    }
}

/// Consecutive local token indices.
#[derive(Clone, Copy, Default)]
pub struct TokenRange {
    pub start: u32,
    pub length: u32,
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Slot<const N: usize> {
    key: ChunkKey<N>,
    tokens: TokenRange,
}

/// A table with linear probing, whose number of slots is a power of two.
pub struct ChunkCache<const N: usize> {
    hasher: RandomState,
    slots: Vec<Slot<N>>,
    key_count: usize,
}

impl<const N: usize> Default for ChunkCache<N> {
    fn default() -> Self {
        let slots = Self::allocate_slots(INITIAL_SLOT_COUNT);
        Self { hasher: RandomState::default(), slots, key_count: 0 }
    }
}

impl<const N: usize> ChunkCache<N> {
    fn allocate_slots(slot_count: usize) -> Vec<Slot<N>> {
        vec![Slot { key: ChunkKey::EMPTY, tokens: TokenRange::default() }; slot_count]
    }

    #[inline(always)]
    pub fn compute_hash(&self, key: &ChunkKey<N>) -> usize {
        let mut hasher = self.hasher.build_hasher();
        key.0.iter().for_each(|&word| hasher.write_u64(word));
        hasher.finish() as usize
    }

    #[inline(always)]
    pub fn prefetch_slot(&self, hash: usize) {
        prefetch(self.slots.as_ptr().wrapping_add(hash & (self.slots.len() - 1)).cast());
    }

    /// Returns the index of the slot that has `key`, or else of the empty slot for it.
    #[inline(always)]
    fn find_slot(&self, key: &ChunkKey<N>, hash: usize) -> Result<usize, usize> {
        let mut index = hash;
        loop {
            index &= self.slots.len() - 1;
            if self.slots[index].key.is_equal(key) {
                return Ok(index);
            }
            if self.slots[index].key.is_equal(&ChunkKey::EMPTY) {
                return Err(index);
            }
            index += 1;
        }
    }

    /// Returns the tokens of `key`. Those of the empty text are an empty range.
    #[inline(always)]
    pub fn find(&self, key: &ChunkKey<N>, hash: usize) -> Option<TokenRange> {
        self.find_slot(key, hash).ok().map(|index| self.slots[index].tokens)
    }

    pub fn is_full(&self) -> bool {
        4 * self.key_count >= 3 * (MAX_TABLE_BYTES / size_of::<Slot<N>>())
    }

    /// Adds a new `key`, unless the table is full.
    pub fn insert(&mut self, key: ChunkKey<N>, tokens: TokenRange) {
        if self.is_full() {
            return;
        }
        let slot_count = self.slots.len();
        let max_slot_count = MAX_TABLE_BYTES / size_of::<Slot<N>>();
        if 2 * self.key_count >= slot_count && slot_count < max_slot_count {
            let new_slots = Self::allocate_slots(max_slot_count.min(GROWTH_FACTOR * slot_count));
            let old_slots = std::mem::replace(&mut self.slots, new_slots);
            old_slots.into_iter().for_each(|slot| self.fill_slot(slot));
        }
        self.fill_slot(Slot { key, tokens });
        self.key_count += 1;
    }

    fn fill_slot(&mut self, slot: Slot<N>) {
        if let Err(index) = self.find_slot(&slot.key, self.compute_hash(&slot.key)) {
            self.slots[index] = slot;
        }
    }
}
