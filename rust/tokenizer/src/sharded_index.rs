//! An index from terms to ids that several threads can fill at once.
//!
//! Each thread collects its terms in a `TermQueue`, which partitions them by hash. Each shard of
//! the index then interns its partition of every queue, so no two threads touch the same table and
//! each table fits the processor's cache.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use topicterms_core::{Error, Executor};
use topicterms_vocabulary::{NOT_FOUND, Term, TermIndex, Terms, TermsBuilder};

const SHARD_COUNT: usize = 64;

#[inline(always)]
fn get_shard_index(term: Term) -> usize {
    FixedState::default().hash_one(term) as usize % SHARD_COUNT
}

/// A sequence of terms that are waiting for `ShardedIndex::intern_all`.
pub struct TermQueue {
    terms_by_shard: Vec<TermsBuilder>,
    /// The shard of each term, in the order of the calls of `push`.
    shard_indices: Vec<u8>,
}

impl Default for TermQueue {
    fn default() -> Self {
        Self { terms_by_shard: vec![TermsBuilder::default(); SHARD_COUNT], shard_indices: vec![] }
    }
}

impl TermQueue {
    #[inline]
    pub fn push(&mut self, text: &str) {
        let term = Term::new(text);
        let shard_index = get_shard_index(term);
        self.terms_by_shard[shard_index].push(term);
        self.shard_indices.push(shard_index as u8);
    }
}

#[derive(Default)]
struct Shard {
    terms: TermIndex,
    /// The id in the whole index of each of `terms`.
    term_ids: Vec<u32>,
}

/// Assigns consecutive ids to distinct terms.
pub struct ShardedIndex {
    shards: Vec<Shard>,
    /// The shard of each id, and the term's index in that shard.
    locations: Vec<(u8, u32)>,
}

impl Default for ShardedIndex {
    fn default() -> Self {
        Self { shards: (0..SHARD_COUNT).map(|_| Shard::default()).collect(), locations: vec![] }
    }
}

impl ShardedIndex {
    /// Returns the id of `text`. A new term gets the next id.
    pub fn intern(&mut self, text: &str) -> u32 {
        let term = Term::new(text);
        let shard_index = get_shard_index(term);
        let index = self.shards[shard_index].terms.intern(term);
        self.assign_ids(shard_index);
        self.shards[shard_index].term_ids[index as usize]
    }

    /// Returns the ids of the terms of each of `queues`. New terms get the next ids, in no
    /// particular order.
    pub fn intern_all(
        &mut self,
        executor: Executor,
        queues: &[TermQueue],
    ) -> Result<Vec<Vec<u32>>, Error> {
        let jobs = self.shards.iter_mut().enumerate();
        let indices_by_shard = executor.map_jobs(jobs, |(shard_index, shard)| {
            let intern_queue = |queue: &TermQueue| {
                let terms = queue.terms_by_shard[shard_index].iter();
                Vec::from_iter(terms.map(|term| shard.terms.intern(term)))
            };
            Ok(Vec::from_iter(queues.iter().map(intern_queue)))
        })?;
        (0..SHARD_COUNT).for_each(|shard_index| self.assign_ids(shard_index));
        executor.map_jobs(queues.iter().enumerate(), |(queue_index, queue)| {
            let mut offsets = [0; SHARD_COUNT];
            let take_next_id = |&shard_index: &u8| {
                let shard_index = usize::from(shard_index);
                let index = indices_by_shard[shard_index][queue_index][offsets[shard_index]];
                offsets[shard_index] += 1;
                self.shards[shard_index].term_ids[index as usize]
            };
            Ok(queue.shard_indices.iter().map(take_next_id).collect())
        })
    }

    /// Gives the next ids to the terms of a shard that have none.
    fn assign_ids(&mut self, shard_index: usize) {
        let shard = &mut self.shards[shard_index];
        let indices = shard.term_ids.len() as u32..shard.terms.len() as u32;
        shard.term_ids.extend((self.locations.len() as u32..).take(indices.len()));
        self.locations.extend(indices.map(|index| (shard_index as u8, index)));
    }

    pub fn find(&self, text: &str) -> Option<u32> {
        let term = Term::new(text);
        let shard = &self.shards[get_shard_index(term)];
        let index = shard.terms.find(term);
        (index != NOT_FOUND).then(|| shard.term_ids[index as usize])
    }

    pub fn get_text(&self, term_id: u32) -> &str {
        let (shard_index, index) = self.locations[term_id as usize];
        self.shards[usize::from(shard_index)].terms.text(index as usize)
    }

    pub fn term_count(&self) -> usize {
        self.locations.len()
    }

    /// Returns a copy of the terms, ordered by id.
    pub fn to_terms(&self) -> Terms {
        let mut terms = TermsBuilder::with_capacity(self.term_count());
        (0..self.term_count() as u32).for_each(|id| terms.push(Term::new(self.get_text(id))));
        terms.finish()
    }
}
