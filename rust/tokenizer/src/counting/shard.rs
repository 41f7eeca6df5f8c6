//! One thread's partition of the counts.
//!
//! A term belongs to the shard of its first token. No two shards contain the same term, so their
//! counts never have to be merged. Phrases form a trie: a phrase's id is looked up by the id of its
//! prefix and the index of its last token, so no text is built while counting.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::{HashMap, HashTable};
use topicterms_core::{Error, Executor};

use crate::counting::partition::PartitionedBatch;

/// Marks a term id as that of a phrase. The term id of a single token is the token's index.
pub const PHRASE_FLAG: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct CountOptions {
    /// The most words in a phrase. A word with its attached tokens counts as one.
    pub ngrams: usize,
    /// Whether a term counts only once in each document.
    pub binary: bool,
}

pub struct TermCount {
    pub term_id: u32,
    last_document: u32,
    pub count: u64,
}

#[derive(Default)]
pub struct CounterShard {
    /// Each phrase's id, by the id of its prefix and the index of its last token.
    pub phrase_ids: HashMap<(u32, u32), u32, RandomState>,
    pub counts_by_class: Vec<HashTable<TermCount>>,
    hasher: RandomState,
    document_count: u32,
}

/// Returns the number of shards for `thread_count` threads, which is a power of two.
pub fn get_shard_count(thread_count: usize) -> usize {
    // Each shard has a table for every class, so more shards would take too much memory.
    const MAX_SHARDS: usize = 16;
    thread_count.clamp(1, MAX_SHARDS).next_power_of_two()
}

/// Returns the shard of the terms that start with a token. `shard_count` is a power of two.
pub fn get_shard_index(token_index: u32, shard_count: usize) -> usize {
    token_index as usize & (shard_count - 1)
}

impl CounterShard {
    /// Counts this shard's terms. If `binary`, a term counts only once in each document.
    pub fn add_batch(
        &mut self,
        executor: Executor,
        batch: &PartitionedBatch,
        shard_index: usize,
        binary: bool,
    ) -> Result<(), Error> {
        let Self { phrase_ids, counts_by_class, hasher, document_count } = self;
        let mut term_id = 0;
        batch.for_each_token(
            executor,
            shard_index,
            document_count,
            #[inline(always)]
            |token, class, document| {
                let new_id = PHRASE_FLAG | phrase_ids.len() as u32;
                term_id = match token.is_first() {
                    true => token.index(),
                    false => *phrase_ids.entry((term_id, token.index())).or_insert(new_id),
                };
                if !token.can_end() {
                    return;
                }
                if counts_by_class.len() <= class as usize {
                    counts_by_class.resize_with(class as usize + 1, HashTable::new);
                }
                let counts = &mut counts_by_class[class as usize];
                let hash = hasher.hash_one(term_id);
                if let Some(entry) = counts.find_mut(hash, |entry| entry.term_id == term_id) {
                    entry.count += u64::from(!binary | (entry.last_document != document));
                    entry.last_document = document;
                } else {
                    let entry = TermCount { term_id, last_document: document, count: 1 };
                    counts.insert_unique(hash, entry, |entry| hasher.hash_one(entry.term_id));
                }
            },
        )
    }
}
