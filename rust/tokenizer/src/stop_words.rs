//! The one test of whether a token is a stop word.

use foldhash::fast::RandomState;
use hashbrown::HashSet;

use crate::text::tokenizer::Tokenizer;

/// A set of normalized words.
pub struct StopWords(HashSet<String, RandomState>);

impl StopWords {
    /// Uses the caller's `entries`, or else the stop lists of the tokenizer's languages.
    pub fn new(tokenizer: &Tokenizer, entries: Option<Vec<&str>>) -> Self {
        let mut words = HashSet::default();
        let Some(entries) = entries else {
            let listed =
                tokenizer.languages().iter().flat_map(|language| language.list_stop_words());
            words.extend(listed.map(|word| tokenizer.normalize(word).into_owned()));
            return Self(words);
        };
        for entry in entries {
            // The entry itself matches a caller's token, and its tokens match those of a text.
            words.insert(tokenizer.normalize(entry).into_owned());
            tokenizer.for_each_token(entry, |token| words.extend(token.map(str::to_owned)));
        }
        Self(words)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns whether a normalized `token` is listed, is a clitic, or is a hyphenated compound of
    /// listed words, such as `est-ce`.
    pub fn contains(&self, tokenizer: &Tokenizer, token: &str) -> bool {
        let is_listed = || {
            self.0.contains(token)
                || (token.bytes().any(|byte| byte == b'-')
                    && token.split('-').all(|part| self.0.contains(part)))
        };
        (!self.is_empty() && is_listed()) || tokenizer.is_clitic(token)
    }
}
