//! Everything that depends on natural language: tokenizing texts, counting their terms by class,
//! and comparing terms by their words.
//!
//! A text passes through three stages. `text` turns it into normalized tokens, one at a time.
//! `context` applies the rules that depend on neighboring tokens, such as negation. `counting`
//! counts the words and phrases of each class, and `labels` counts and ranks them by stem.
//! The rules of each language are data, in `languages`.

mod context;
mod counting;
mod distinct;
mod entries;
mod interner;
mod labels;
mod languages;
mod roles;
mod sharded_index;
mod stop_words;
mod text;
mod token_id;

pub use counting::batch::Documents;
pub use counting::counter::{Counter, MAX_NGRAMS};
pub use counting::shard::CountOptions;
pub use distinct::{rank_distinct_terms, select_distinct_indices};
pub use entries::tokenize_entries;
pub use labels::counter::{CountRows, LabelCounter};
pub use labels::examples::ExampleScorer;
pub use labels::ranking::{ClassSizes, LabelOptions, LabelTerm};
pub use languages::{LANGUAGES, Language};
pub use stop_words::StopWords;
pub use text::tokenizer::{MAX_TOKEN_LENGTH, TOKENIZER_VERSION, Tokenizer};

#[cfg(test)]
mod tests;
