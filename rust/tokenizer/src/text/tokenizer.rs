//! The token-level rules of a set of languages.

use std::borrow::Cow;

use frostem::Stemmer;

use crate::languages::Language;
use crate::text::markup::decode_entities;
use crate::text::normalizer::{Normalizer, is_ignorable, is_plain_letter};
use crate::text::segment::{INNER_PUNCTUATION, for_each_segment, is_unspaced_script};

/// Stored counts carry this. It must change whenever a text could get different terms.
pub const TOKENIZER_VERSION: u32 = 1;
/// The most characters in a token. A longer one, such as encoded data, is dropped from a text.
pub const MAX_TOKEN_LENGTH: usize = 100;
/// The characters between the words of a phrase, and between the parts of a compound.
pub const WORD_SEPARATORS: [char; 3] = [' ', '_', '-'];
const ZERO_WIDTH_SPACE: char = '\u{200b}';

pub struct Tokenizer {
    languages: Vec<&'static Language>,
    normalizer: Normalizer,
    prefix_clitics: Vec<&'static str>,
    suffix_clitics: Vec<&'static str>,
    stemmers: Vec<Stemmer>,
    keeps_case: bool,
}

impl Tokenizer {
    /// With no `languages`, only the language-independent rules apply.
    pub fn new(languages: Vec<&'static Language>) -> Self {
        let collect_words = |get_field: fn(&Language) -> &'static str| {
            languages.iter().flat_map(|language| get_field(language).split_whitespace()).collect()
        };
        Self {
            normalizer: Normalizer::new(&languages),
            prefix_clitics: collect_words(|language| language.prefix_clitics),
            suffix_clitics: collect_words(|language| language.suffix_clitics),
            stemmers: languages.iter().filter_map(|language| language.get_stemmer()).collect(),
            languages,
            keeps_case: false,
        }
    }

    /// Returns a tokenizer whose tokens keep their letter case, as those of labels do.
    pub fn with_case_kept(self) -> Self {
        Self { keeps_case: true, ..self }
    }

    pub fn keeps_case(&self) -> bool {
        self.keeps_case
    }

    pub fn languages(&self) -> &[&'static Language] {
        &self.languages
    }

    #[inline]
    pub fn normalize<'a>(&self, word: &'a str) -> Cow<'a, str> {
        self.normalizer.normalize(word)
    }

    pub fn is_prefix_clitic(&self, token: &str) -> bool {
        token.ends_with('\'')
            && self.prefix_clitics.iter().any(|clitic| clitic.eq_ignore_ascii_case(token))
    }

    pub fn is_suffix_clitic(&self, token: &str) -> bool {
        token.starts_with('\'')
            && self.suffix_clitics.iter().any(|clitic| clitic.eq_ignore_ascii_case(token))
    }

    #[inline]
    pub fn is_clitic(&self, token: &str) -> bool {
        self.is_prefix_clitic(token) || self.is_suffix_clitic(token)
    }

    /// Returns whether a space separates `phrase` from its next `token`. A clitic has no space.
    #[inline]
    pub fn needs_space(&self, phrase: &str, token: &str) -> bool {
        let ends_with_clitic = phrase.strip_suffix('\'').is_some_and(|text| {
            let start = text.rfind([' ', '\'']).map_or(0, |index| index + 1);
            self.is_prefix_clitic(&phrase[start..])
        });
        !ends_with_clitic && !self.is_suffix_clitic(token)
    }

    /// Returns the stem of a normalized word. With several languages, the shortest stem is used.
    pub fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        // Snowball takes quadratic time, and terms that callers supply can have any length.
        if exceeds_max_length(word) {
            return word.into();
        }
        let stems = self.stemmers.iter().map(|stemmer| stemmer.stem(word));
        stems.min_by_key(|stem| stem.len()).unwrap_or(word.into())
    }

    /// Calls `visit` with each normalized token of `text`, and with `None` for anything that ends a
    /// phrase. The caller must have removed HTML tags, which can span white space. If case is kept, a
    /// comma or the like is the token `INNER_PUNCTUATION`, since a capital after it marks a name.
    pub fn for_each_token(&self, text: &str, mut visit: impl FnMut(Option<&str>)) {
        // Most chunks are one word, with at most one punctuation mark after it.
        let word = text.strip_suffix([',', '.']).unwrap_or(text);
        let is_spaced_letter = |letter| is_plain_letter(letter) && !is_unspaced_script(letter);
        if !word.is_empty() && word.chars().all(is_spaced_letter) {
            self.emit_segment(word, &mut visit);
            if word.len() < text.len() {
                self.emit_segment(&text[word.len()..], &mut visit);
            }
            return;
        }
        let decoded = decode_entities(text);
        for_each_segment(&remove_ignorable_characters(&decoded), &mut |segment| match segment {
            Some(segment) => self.emit_segment(segment, &mut visit),
            None => visit(None),
        });
    }

    fn emit_segment(&self, segment: &str, visit: &mut impl FnMut(Option<&str>)) {
        if self.keeps_case && segment == INNER_PUNCTUATION {
            return visit(Some(segment));
        }
        let is_word =
            segment.starts_with(is_plain_letter) || segment.contains(char::is_alphanumeric);
        if exceeds_max_length(segment) || !is_word {
            return visit(None);
        }
        let normalized = match self.keeps_case {
            true => self.normalizer.normalize_keeping_case(segment),
            false => self.normalize(segment),
        };
        if !normalized.bytes().any(|byte| matches!(byte, b' ' | b'\'')) && !normalized.is_empty() {
            return visit(Some(&normalized));
        }
        // NFKC expands a few ligatures into several words.
        for word in normalized.split(' ').filter(|word| !word.is_empty()) {
            self.split_clitics(word, |token| visit(Some(token)));
        }
    }

    fn split_clitics(&self, mut word: &str, mut visit: impl FnMut(&str)) {
        if !word.contains('\'') {
            return visit(word);
        }
        while let Some(end) = word.find('\'').map(|index| index + 1)
            && end < word.len()
            && self.is_prefix_clitic(&word[..end])
        {
            visit(&word[..end]);
            word = &word[end..];
        }
        match word.rfind('\'').map(|index| word.split_at(index)) {
            Some((host, clitic)) if !host.is_empty() && self.is_suffix_clitic(clitic) => {
                visit(host);
                visit(clitic);
            }
            _ => visit(word),
        }
    }

    /// Calls `visit` with each normalized word of a finished `term`, for comparison with other terms.
    ///
    /// The parts of a compound are words, a hashtag or mention is its word without the symbol, and
    /// clitics are skipped.
    pub fn for_each_term_word(&self, term: &str, mut visit: impl FnMut(&str)) {
        let normalized = self.normalize(term);
        let is_special = |byte| matches!(byte, b' ' | b'_' | b'-' | b'#' | b'@' | b'\'');
        if !normalized.is_empty() && !normalized.bytes().any(is_special) {
            return visit(&normalized);
        }
        for part in normalized.split(WORD_SEPARATORS).filter(|part| !part.is_empty()) {
            let without_sigil = part.strip_prefix(['#', '@']).filter(|word| !word.is_empty());
            self.split_clitics(without_sigil.unwrap_or(part), |word| {
                if !self.is_clitic(word) {
                    visit(word);
                }
            });
        }
    }
}

pub fn has_letter(token: &str) -> bool {
    token.starts_with(is_plain_letter) || token.contains(char::is_alphabetic)
}

pub fn exceeds_max_length(token: &str) -> bool {
    token.len() > MAX_TOKEN_LENGTH && token.chars().nth(MAX_TOKEN_LENGTH).is_some()
}

/// Removes the characters that would otherwise split a word. A zero-width space becomes a space.
fn remove_ignorable_characters(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || !text.contains(is_ignorable) {
        return text.into();
    }
    let spaced = text.chars().map(|other| if other == ZERO_WIDTH_SPACE { ' ' } else { other });
    spaced.filter(|&character| !is_ignorable(character)).collect()
}
