//! Counts documents by stem, and ranks the terms that label each class.
//!
//! A *form* is a term as a text writes it, such as `Top-ups`. Its *key* is the sequence of its
//! stems, and all forms with one key are one term. A document is counted once for each key, under
//! the first form that it uses, so the counts of forms add up to those of keys, within a batch and
//! across batches. A label shows each key by its most frequent form.

mod class_runs;
pub mod counter;
mod display;
pub mod examples;
pub mod ranking;
mod score;
mod shard;
mod stems;
mod trie;

/// The most words in a phrase of a label, with a language. Without one, terms are single words.
const MAX_PHRASE_WORDS: usize = 3;
