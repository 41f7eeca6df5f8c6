//! Scores texts as examples of their class, and removes near-duplicates among the best.

use std::hash::BuildHasher;
use std::num::NonZeroU64;

use foldhash::quality::FixedState;
use topicterms_core::{Error, Executor};

use crate::counting::batch::{BatchEncoder, Documents, Part, split_token};
use crate::interner::choose_job_size;
use crate::labels::counter::make_label_encoder;
use crate::labels::stems::StemTable;
use crate::text::tokenizer::{Tokenizer, has_letter};
use crate::token_id::TokenId;

/// A text of this many characters needs twice the terms of a very short one for the same score.
const HALF_SCORE_LENGTH: f64 = 150.0;
/// The weight of any text with a word, so that a class without a label has examples too.
const BASE_WEIGHT: f64 = 1e-9;
/// The weight of a text that has only stop words, numbers or symbols, such as `yes` or `404`.
const STEMLESS_WEIGHT: f64 = BASE_WEIGHT * BASE_WEIGHT;
/// Two texts are near-duplicates if their sets of stems have at least this Jaccard similarity.
const MIN_DUPLICATE_SIMILARITY: f64 = 0.7;

pub struct ExampleScorer {
    encoder: BatchEncoder,
    stems: StemTable,
    /// The hash of each stem's text, or `None` if it has no letter.
    stem_hashes: Vec<Option<NonZeroU64>>,
    /// The keys of each class's label, best first.
    keys_by_class: Vec<Vec<Vec<u32>>>,
}

impl ExampleScorer {
    /// `labels` has the `LabelTerm::form`s of each class.
    pub fn new(
        executor: Executor,
        tokenizer: Tokenizer,
        labels: &[Vec<String>],
    ) -> Result<Self, Error> {
        let mut encoder = make_label_encoder(tokenizer);
        let mut stems = StemTable::new(&encoder.interner);
        let mut intern_form = |form: &String| {
            let words = split_token(form, stems.max_words() > 1);
            Vec::from_iter(words.map(|word| encoder.interner.intern(word)))
        };
        let terms = Vec::from_iter(labels.iter().flatten().map(&mut intern_form));
        stems.add_new_tokens(executor, &encoder.interner)?;
        let mut keys = terms.iter().map(|tokens| {
            let mut key = Vec::new();
            stems.write_key(tokens, &mut key);
            key
        });
        let keys_by_class =
            labels.iter().map(|forms| keys.by_ref().take(forms.len()).collect()).collect();
        Ok(Self { encoder, stems, stem_hashes: Vec::new(), keys_by_class })
    }

    /// Returns each text's score, and a fingerprint that is equal for texts with the same stems.
    ///
    /// Each term of the label that the text has adds `1 / log2(rank + 1)`, and the sum is discounted
    /// by the text's length. A text without stems has the fingerprint of its normalized characters,
    /// and only a blank text scores 0. Each of `texts` is paired with its class.
    pub fn score_texts(
        &mut self,
        executor: Executor,
        texts: &[(u32, &str)],
    ) -> Result<Vec<(f64, u64)>, Error> {
        let parts = self.encode_in_order(executor, texts.iter().map(|&(_, text)| text))?;
        let results = executor.map_jobs(parts.into_iter(), |part| {
            let mut results = Vec::new();
            part.for_each_document(&self.encoder.interner, |index, tokens| {
                let (class, text) = texts[index as usize];
                let weight = self.sum_term_weights(tokens, &self.keys_by_class[class as usize]);
                let stems = self.list_distinct_stems(tokens);
                let (base_weight, fingerprint) = if stems.is_empty() {
                    let normalized = self.encoder.interner.tokenizer.normalize(text.trim());
                    let is_blank = normalized.is_empty();
                    (if is_blank { 0.0 } else { STEMLESS_WEIGHT }, hash_text(&normalized))
                } else {
                    let hashes = stems.iter().filter_map(|&id| self.stem_hashes[id as usize]);
                    (BASE_WEIGHT, hashes.map(u64::from).fold(0, u64::wrapping_add))
                };
                let discount = 1.0 + text.chars().count() as f64 / HALF_SCORE_LENGTH;
                results.push(((weight + base_weight) / discount, fingerprint));
            });
            Ok(results)
        })?;
        Ok(results.concat())
    }

    /// Returns whether each of `texts` is selected. They are in order of class, and then best first.
    /// Each class keeps its first `example_count` that are not near-duplicates of a better one.
    pub fn select_distinct(
        &mut self,
        executor: Executor,
        texts: &[(u32, &str)],
        example_count: usize,
    ) -> Result<Vec<bool>, Error> {
        let parts = self.encode_in_order(executor, texts.iter().map(|&(_, text)| text))?;
        let mut is_selected = vec![false; texts.len()];
        let mut selected_stems: Vec<Vec<u32>> = Vec::new();
        let mut select_text = |index: u32, tokens: &[TokenId]| {
            let index = index as usize;
            if index > 0 && texts[index].0 != texts[index - 1].0 {
                selected_stems.clear();
            }
            if selected_stems.len() < example_count {
                let stems = self.list_distinct_stems(tokens);
                is_selected[index] = !selected_stems.iter().any(|other| are_similar(&stems, other));
                selected_stems.extend(is_selected[index].then_some(stems));
            }
        };
        for part in parts {
            part.for_each_document(&self.encoder.interner, &mut select_text);
            executor.check_cancelled()?;
        }
        Ok(is_selected)
    }

    /// Encodes `texts` with each one's index in place of its class.
    fn encode_in_order<'a>(
        &mut self,
        executor: Executor,
        texts: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Part>, Error> {
        let documents = Documents::Texts((0..).zip(texts).collect());
        let parts = self.encoder.encode(executor, documents, false)?;
        self.stems.add_new_tokens(executor, &self.encoder.interner)?;
        let new_ids = self.stem_hashes.len()..self.stems.stem_count();
        let job_size = choose_job_size(executor, new_ids.len());
        let hashes = executor.map_ranges(new_ids, job_size, |ids| {
            let texts = ids.map(|id| self.stems.get_stem_text(id as u32));
            Ok(Vec::from_iter(
                texts.map(|text| NonZeroU64::new(hash_text(text)).filter(|_| has_letter(text))),
            ))
        })?;
        self.stem_hashes.extend(hashes.concat());
        Ok(parts)
    }

    fn sum_term_weights(&self, tokens: &[TokenId], keys: &[Vec<u32>]) -> f64 {
        let mut is_present = vec![false; keys.len()];
        let max_key_length = keys.iter().map(Vec::len).max().unwrap_or(0);
        let mut is_first_byte = [false; 256];
        for &first_stem in keys.iter().filter_map(|key| key.first()) {
            is_first_byte[usize::from(first_stem as u8)] = true;
        }
        let mut key = Vec::new();
        for start in (0..tokens.len()).filter(|&start| tokens[start].can_start()) {
            if !is_first_byte[usize::from(self.stems.get_first_stem_byte(&tokens[start..]))] {
                continue;
            }
            let term = if self.stems.max_words() > 1 {
                self.stems.get_longest_term(&tokens[start..])
            } else {
                // A caller's token such as `new york` is one term, but several tokens of the text.
                let words = tokens[start..].iter().take_while(|token| !token.is_break());
                &tokens[start..][..words.take(max_key_length).count()]
            };
            for end in (0..term.len()).filter(|&end| term[end].can_end()) {
                self.stems.write_key(&term[..=end], &mut key);
                // Several keys can start with one stop word, as `up-front` and `up-sell` do.
                if let Some(rank) = keys.iter().position(|other| *other == key) {
                    is_present[rank] = true;
                }
            }
        }
        let ranks = (1..).zip(is_present).filter(|&(_, is_present)| is_present);
        ranks.fold(0.0, |sum, (rank, _)| sum + 1.0 / f64::from(rank + 1).log2())
    }

    /// Returns the sorted stems of the words in `tokens`, without stop words and numbers.
    fn list_distinct_stems(&self, tokens: &[TokenId]) -> Vec<u32> {
        let mut stems = Vec::with_capacity(tokens.len());
        for token in tokens.iter().filter(|token| token.can_start() || token.can_end()) {
            stems.extend(self.stems.get_stems(token.index()));
        }
        stems.retain(|&id: &u32| self.stem_hashes[id as usize].is_some());
        stems.sort_unstable();
        stems.dedup();
        stems
    }
}

fn hash_text(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}

/// Texts without stems are never similar, so only their fingerprints make them duplicates.
fn are_similar(a: &[u32], b: &[u32]) -> bool {
    let shared_count = a.iter().filter(|stem_id| b.binary_search(stem_id).is_ok()).count();
    let union_count = a.len() + b.len() - shared_count;
    shared_count > 0 && shared_count as f64 >= MIN_DUPLICATE_SIMILARITY * union_count as f64
}
