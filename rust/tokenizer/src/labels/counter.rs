//! Accumulates the counts of forms, from documents or from stored counts.

use topicterms_core::{Error, Executor};
use topicterms_vocabulary::{Term, Terms, TermsBuilder};

use crate::context::apply_context_rules;
use crate::counting::batch::{BatchEncoder, Documents, split_token};
use crate::counting::partition::{LongestTerm, PartitionedBatch};
use crate::labels::class_runs::map_classes;
use crate::labels::display::join_tokens;
use crate::labels::ranking::{ClassSizes, LabelOptions, LabelTerm, Ranker};
use crate::labels::shard::{FormCount, LabelShard, SHARD_COUNT};
use crate::labels::stems::{NEGATION, StemTable};
use crate::sharded_index::TermQueue;
use crate::stop_words::StopWords;
use crate::text::segment::INNER_PUNCTUATION;
use crate::text::tokenizer::Tokenizer;
use crate::token_id::TokenId;

const ROWS_PER_JOB: usize = 4096;

/// The columns of stored counts, with a row for each class and form.
pub struct CountRows {
    pub classes: Vec<u32>,
    /// Each form's tokens, separated by single spaces.
    pub terms: Terms,
    pub starts_sentence: Vec<bool>,
    pub documents: Vec<u64>,
    pub occurrences: Vec<u64>,
}

pub struct LabelCounter {
    encoder: BatchEncoder,
    stems: StemTable,
    shards: Vec<LabelShard>,
    /// Zero until `renumber_classes` is called.
    class_count: usize,
}

/// Returns an encoder that keeps case, with the stop lists of the tokenizer's languages.
pub fn make_label_encoder(tokenizer: Tokenizer) -> BatchEncoder {
    let stop_words = StopWords::new(&tokenizer, None);
    BatchEncoder::new(tokenizer.with_case_kept(), stop_words)
}

impl LabelCounter {
    pub fn new(tokenizer: Tokenizer) -> Self {
        let encoder = make_label_encoder(tokenizer);
        let shards = (0..SHARD_COUNT).map(|_| LabelShard::default()).collect();
        Self { stems: StemTable::new(&encoder.interner), encoder, shards, class_count: 0 }
    }

    pub fn add_documents(&mut self, executor: Executor, documents: Documents) -> Result<(), Error> {
        self.check_memory_limit(documents.estimate_token_count())?;
        let Self { encoder, stems, shards, .. } = self;
        let parts = encoder.encode(executor, documents, stems.max_words() > 1)?;
        stems.add_new_tokens(executor, &encoder.interner)?;
        let batch = PartitionedBatch::new(
            executor,
            &encoder.interner,
            parts,
            SHARD_COUNT,
            #[inline(always)]
            |tokens| LongestTerm {
                token_count: stems.get_longest_term(tokens).len(),
                shard_index: get_shard_index(stems, tokens),
                is_capitalized: stems.get_info(tokens[0].index()).is_capitalized(),
            },
        )?;
        executor.map_jobs(shards.iter_mut().enumerate(), |(shard_index, shard)| {
            shard.add_batch(executor, stems, &batch, shard_index)
        })?;
        Ok(())
    }

    /// Adds `rows` that `to_rows` has returned, here or in another counter with the same languages.
    pub fn add_rows(&mut self, executor: Executor, rows: &CountRows) -> Result<(), Error> {
        self.encoder.check_memory_limit(self.count_pairs() + rows.classes.len(), 0, 1)?;
        let Self { encoder, stems, shards, .. } = self;
        let has_phrases = stems.max_words() > 1;
        let jobs = executor.map_ranges(0..rows.terms.len(), ROWS_PER_JOB, |row_indices| {
            let mut words = TermQueue::default();
            let word_counts = row_indices.map(|row| {
                let row_words = split_token(rows.terms.text(row), has_phrases);
                (row, row_words.map(|word| words.push(word)).count())
            });
            Ok((Vec::from_iter(word_counts), words))
        })?;
        let (word_counts, queues): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let tokens = encoder.interner.intern_all(executor, &queues)?;
        stems.add_new_tokens(executor, &encoder.interner)?;
        let jobs =
            executor.map_jobs(word_counts.iter().zip(&tokens), |(word_counts, tokens)| {
                let mut rows_by_shard = vec![Vec::new(); SHARD_COUNT];
                let mut tokens = &tokens[..];
                for &(row, word_count) in word_counts.iter().filter(|(_, count)| *count > 0) {
                    let term = tokens.split_off(..word_count).unwrap_or_default();
                    rows_by_shard[get_shard_index(stems, term)].push((row, term));
                }
                Ok(rows_by_shard)
            })?;
        executor.map_jobs(shards.iter_mut().enumerate(), |(shard_index, shard)| {
            for &(row, term) in jobs.iter().flat_map(|rows_by_shard| &rows_by_shard[shard_index]) {
                let count = FormCount {
                    form_id: shard.intern_form(stems, term, rows.starts_sentence[row]),
                    documents: rows.documents[row].try_into().unwrap_or(u32::MAX),
                    occurrences: rows.occurrences[row],
                };
                shard.add_count(rows.classes[row], count);
            }
            shard.limit_unsorted_counts();
            Ok(())
        })?;
        Ok(())
    }

    /// Returns the number of distinct pairs of class and form so far, or up to half as many again.
    pub fn count_pairs(&self) -> usize {
        self.shards.iter().map(|shard| shard.counts.values.len()).sum()
    }

    fn check_memory_limit(&self, new_token_count: usize) -> Result<(), Error> {
        self.encoder.check_memory_limit(self.count_pairs(), new_token_count, self.stems.max_words())
    }

    /// Gives each class its entry of `new_classes`, and drops those at or beyond `class_count`.
    /// This must follow the last batch, and precede `to_rows` and `rank`.
    pub fn renumber_classes(
        &mut self,
        executor: Executor,
        new_classes: &[u32],
        class_count: usize,
    ) -> Result<(), Error> {
        self.class_count = class_count;
        self.encoder.clear_caches();
        let get_new_class = |class: u32| {
            new_classes.get(class as usize).copied().filter(|&new| (new as usize) < class_count)
        };
        executor.map_jobs(self.shards.iter_mut(), |shard| {
            shard.sort_counts(get_new_class);
            Ok(())
        })?;
        Ok(())
    }

    /// Returns the counts in the order of class, term and `starts_sentence`.
    pub fn to_rows(&self, executor: Executor) -> Result<CountRows, Error> {
        self.check_memory_limit(0)?;
        let shard_counts = Vec::from_iter(self.shards.iter().map(|shard| &shard.counts));
        let classes = map_classes(executor, self.class_count, &shard_counts, |_, runs| {
            let mut terms = TermsBuilder::default();
            let (mut tokens, mut text, mut counts) = (Vec::new(), String::new(), Vec::new());
            for &(shard_index, run) in runs {
                let shard = &self.shards[shard_index];
                for &count in run {
                    counts.push((shard.write_tokens(count.form_id, &mut tokens), count));
                    join_tokens(&self.encoder.interner, &tokens, &mut text);
                    terms.push(Term::new(&text));
                }
            }
            let terms = terms.finish();
            let mut order = terms.argsort();
            for equal_indices in
                order.chunk_by_mut(|&a, &b| terms.get(a as usize) == terms.get(b as usize))
            {
                equal_indices.sort_unstable_by_key(|&index| counts[index as usize].0);
            }
            (terms, counts, order)
        })?;
        let mut all_terms = TermsBuilder::with_capacity(self.count_pairs());
        let (mut row_classes, mut starts_sentence) = (Vec::new(), Vec::new());
        let (mut documents, mut occurrences) = (Vec::new(), Vec::new());
        for (class, (terms, counts, order)) in (0..).zip(classes) {
            for index in order.into_iter().map(|index| index as usize) {
                let (is_sentence_start, count) = counts[index];
                row_classes.push(class);
                all_terms.push(terms.get(index));
                starts_sentence.push(is_sentence_start);
                documents.push(count.documents.into());
                occurrences.push(count.occurrences);
            }
        }
        let terms = all_terms.finish();
        Ok(CountRows { classes: row_classes, terms, starts_sentence, documents, occurrences })
    }

    /// Returns each class's label. No term contains the stems of an entry of `exclude`.
    pub fn rank(
        &mut self,
        executor: Executor,
        sizes: ClassSizes,
        options: LabelOptions,
        exclude: &[&str],
    ) -> Result<Vec<Vec<LabelTerm>>, Error> {
        let excluded_keys = self.find_entry_keys(executor, exclude)?.into_iter().collect();
        let Self { encoder, stems, shards, .. } = &*self;
        let interner = &encoder.interner;
        Ranker { interner, stems, shards, sizes, options, excluded_keys }.rank(executor)
    }

    /// Returns the keys that `entries` have, both as a text and as a caller's token.
    fn find_entry_keys(
        &mut self,
        executor: Executor,
        entries: &[&str],
    ) -> Result<Vec<Vec<u32>>, Error> {
        let interner = &mut self.encoder.interner;
        let mut terms = Vec::new();
        for entry in entries {
            let mut words = Vec::new();
            interner.tokenizer.for_each_token(entry, |word| {
                words.extend(word.filter(|&word| word != INNER_PUNCTUATION).map(str::to_owned))
            });
            let tokens = Vec::from_iter(words.iter().map(|word| interner.intern(word)));
            let mut rewritten = Vec::new();
            apply_context_rules(interner, &tokens, &mut rewritten);
            // A number or negator alone is no term, so the rules would drop it.
            let has_break = rewritten.iter().any(|token| token.is_break());
            terms.push(if has_break { tokens } else { rewritten });
            terms.push(vec![interner.intern(entry)]);
        }
        self.stems.add_new_tokens(executor, interner)?;
        let keys = terms.iter().map(|tokens| {
            let mut key = Vec::new();
            self.stems.write_key(tokens, &mut key);
            key
        });
        Ok(keys.filter(|key| key.first().is_some_and(|&stem_id| stem_id != NEGATION)).collect())
    }
}

/// Returns the shard of the terms at the start of `tokens`.
#[inline(always)]
fn get_shard_index(stems: &StemTable, tokens: &[TokenId]) -> usize {
    usize::from(stems.get_first_stem_byte(tokens)) % SHARD_COUNT
}
