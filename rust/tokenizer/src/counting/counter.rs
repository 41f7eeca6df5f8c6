//! Counts the words and phrases of each class, one batch of documents at a time.

use topicterms_core::{ClassSums, Error, Executor};
use topicterms_vocabulary::Terms;

use crate::counting::batch::{BatchEncoder, Documents};
use crate::counting::columns::TermColumns;
use crate::counting::partition::{LongestTerm, PartitionedBatch, measure_longest_term};
use crate::counting::shard::{CountOptions, CounterShard, get_shard_count, get_shard_index};
use crate::stop_words::StopWords;
use crate::text::tokenizer::Tokenizer;

pub const MAX_NGRAMS: usize = 5;

pub struct Counter {
    options: CountOptions,
    encoder: BatchEncoder,
    shards: Vec<CounterShard>,
}

impl Counter {
    /// `thread_count` changes only the speed.
    pub fn new(
        options: CountOptions,
        tokenizer: Tokenizer,
        stop_words: StopWords,
        thread_count: usize,
    ) -> Self {
        let shard_count = get_shard_count(thread_count);
        Self {
            options: CountOptions { ngrams: options.ngrams.clamp(1, MAX_NGRAMS), ..options },
            encoder: BatchEncoder::new(tokenizer, stop_words),
            shards: (0..shard_count).map(|_| CounterShard::default()).collect(),
        }
    }

    pub fn add_documents(&mut self, executor: Executor, documents: Documents) -> Result<(), Error> {
        self.check_memory_limit(documents.estimate_token_count())?;
        let CountOptions { ngrams, binary } = self.options;
        let parts = self.encoder.encode(executor, documents, ngrams > 1)?;
        let (interner, shard_count) = (&self.encoder.interner, self.shards.len());
        let batch =
            PartitionedBatch::new(executor, interner, parts, shard_count, |tokens| LongestTerm {
                token_count: measure_longest_term(tokens, ngrams, |_| true),
                shard_index: get_shard_index(tokens[0].index(), shard_count),
                is_capitalized: false,
            })?;
        executor.map_jobs(self.shards.iter_mut().enumerate(), |(shard_index, shard)| {
            shard.add_batch(executor, &batch, shard_index, binary)
        })?;
        Ok(())
    }

    /// Returns the number of distinct pairs of class and term so far.
    pub fn count_pairs(&self) -> usize {
        self.shards.iter().flat_map(|shard| &shard.counts_by_class).map(|counts| counts.len()).sum()
    }

    fn check_memory_limit(&self, new_token_count: usize) -> Result<(), Error> {
        self.encoder.check_memory_limit(self.count_pairs(), new_token_count, self.options.ngrams)
    }

    /// Returns the terms in code point order, and a row of counts for each of `classes`.
    pub fn finish(
        mut self,
        executor: Executor,
        classes: &[u32],
    ) -> Result<(Terms, ClassSums), Error> {
        self.encoder.clear_caches();
        self.check_memory_limit(0)?;
        let columns = TermColumns::new(executor, &self.encoder.interner, &mut self.shards)?;
        let rows = executor.map_jobs(classes.iter(), |&class| {
            let mut row = Vec::new();
            for (shard_index, shard) in self.shards.iter().enumerate() {
                let entries = shard.counts_by_class.get(class as usize).into_iter().flatten();
                row.extend(entries.map(|entry| {
                    (columns.get_column(shard_index, entry.term_id), entry.count as f64)
                }));
            }
            row.sort_unstable_by_key(|&(column, _)| column);
            // In a caller's lists, different token sequences can have the same text.
            row.dedup_by(|next, previous_entry| {
                let is_duplicate = next.0 == previous_entry.0;
                previous_entry.1 += if is_duplicate { next.1 } else { 0.0 };
                is_duplicate
            });
            Ok(row.into_iter().unzip())
        })?;
        Ok((columns.terms, ClassSums::from_rows(rows)))
    }
}
