//! The stems of each token, and the terms that a sequence of tokens has.

use topicterms_core::{Error, Executor};

use crate::counting::partition::measure_longest_term;
use crate::interner::{TokenInterner, choose_job_size};
use crate::labels::MAX_PHRASE_WORDS;
use crate::sharded_index::{ShardedIndex, TermQueue};
use crate::token_id::TokenId;

/// The last element of the key of a negated term.
pub const NEGATION: u32 = u32::MAX;
/// Starts the stem of a stop word that is part of a term, such as the `up` of `top-up`.
const STOP_WORD_PREFIX: char = ' ';
/// The stems of a token after this many are ignored.
const MAX_STEMS_PER_TOKEN: u32 = 255;

/// The properties of a token that are read for each of its occurrences. They are packed in two
/// bytes, so that those of a large vocabulary fit the processor's cache.
#[derive(Clone, Copy, Default)]
pub struct TokenInfo {
    flags: u8,
    /// The low byte of the id of the token's first stem.
    first_stem_byte: u8,
}

impl TokenInfo {
    const HAS_STEMS: u8 = 1;
    const IS_NEGATOR: u8 = 2;
    const IS_CONNECTOR: u8 = 4;
    const IS_CAPITALIZED: u8 = 8;

    fn with_flag(self, flag: u8, is_set: bool) -> Self {
        Self { flags: self.flags | (flag * u8::from(is_set)), ..self }
    }

    pub fn is_negator(self) -> bool {
        self.flags & Self::IS_NEGATOR != 0
    }

    /// Returns whether the token may occur inside a phrase although it is a stop word.
    fn is_connector(self) -> bool {
        self.flags & Self::IS_CONNECTOR != 0
    }

    /// Returns whether only its first letter is upper case, as at the start of a sentence.
    pub fn is_capitalized(self) -> bool {
        self.flags & Self::IS_CAPITALIZED != 0
    }
}

pub struct StemTable {
    max_words: usize,
    stems: ShardedIndex,
    token_infos: Vec<TokenInfo>,
    /// The concatenated stem ids of all tokens.
    stem_ids: Vec<u32>,
    /// The offset of each token's stems, followed by the length of `stem_ids`.
    stem_offsets: Vec<u32>,
}

impl StemTable {
    pub fn new(interner: &TokenInterner) -> Self {
        let max_words =
            if interner.tokenizer.languages().is_empty() { 1 } else { MAX_PHRASE_WORDS };
        let (stems, token_infos, stem_ids) = Default::default();
        Self { max_words, stems, token_infos, stem_ids, stem_offsets: vec![0] }
    }

    pub fn max_words(&self) -> usize {
        self.max_words
    }

    /// Stems the tokens that have been interned since the last call.
    pub fn add_new_tokens(
        &mut self,
        executor: Executor,
        interner: &TokenInterner,
    ) -> Result<(), Error> {
        let new_indices = self.token_infos.len()..interner.token_count();
        let job_size = choose_job_size(executor, new_indices.len());
        let jobs = executor.map_ranges(new_indices, job_size, |indices| {
            let mut stems = TermQueue::default();
            let analyses = indices.map(|index| analyze_token(interner, index as u32, &mut stems));
            Ok((Vec::from_iter(analyses), stems))
        })?;
        let (analyses, queues): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let mut offset = self.stem_ids.len() as u32;
        self.stem_ids.extend(self.stems.intern_all(executor, &queues)?.concat());
        for (info, stem_count) in analyses.into_iter().flatten() {
            let first_stem_byte = self.stem_ids.get(offset as usize).map_or(0, |&id| id as u8);
            self.token_infos.push(TokenInfo { first_stem_byte, ..info });
            offset += stem_count;
            self.stem_offsets.push(offset);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn get_info(&self, token_index: u32) -> TokenInfo {
        self.token_infos[token_index as usize]
    }

    #[inline(always)]
    pub fn get_stems(&self, token_index: u32) -> &[u32] {
        let bounds = &self.stem_offsets[token_index as usize..][..2];
        &self.stem_ids[bounds[0] as usize..bounds[1] as usize]
    }

    pub fn stem_count(&self) -> usize {
        self.stems.term_count()
    }

    pub fn get_stem_text(&self, stem_id: u32) -> &str {
        if stem_id == NEGATION { "" } else { self.stems.get_text(stem_id) }
    }

    /// Returns whether two terms of a label may not both have this stem.
    pub fn is_content_stem(&self, stem_id: u32) -> bool {
        stem_id != NEGATION && !self.get_stem_text(stem_id).starts_with(STOP_WORD_PREFIX)
    }

    /// Returns the low byte of the first stem id of the terms at the start of `tokens`, or 0 if they
    /// have no stem.
    #[inline(always)]
    pub fn get_first_stem_byte(&self, tokens: &[TokenId]) -> u8 {
        let tokens = tokens.iter().take_while(|token| !token.is_break());
        let mut infos = tokens.map(|token| self.get_info(token.index()));
        infos
            .find(|info| info.flags & TokenInfo::HAS_STEMS != 0)
            .unwrap_or_default()
            .first_stem_byte
    }

    /// Replaces the contents of `key` with the key of the term `tokens`.
    pub fn write_key(&self, tokens: &[TokenId], key: &mut Vec<u32>) {
        key.clear();
        let mut is_negated = false;
        for token in tokens {
            key.extend_from_slice(self.get_stems(token.index()));
            is_negated |= self.get_info(token.index()).is_negator();
        }
        key.extend(is_negated.then_some(NEGATION));
    }

    /// Returns the longest term that starts with the first of `tokens`. The shorter terms are those
    /// of its prefixes whose last token can end a term.
    #[inline(always)]
    pub fn get_longest_term<'a>(&self, tokens: &'a [TokenId]) -> &'a [TokenId] {
        if self.max_words == 1 {
            return &tokens[..1]; // Without a language, no token is attached to another.
        }
        let is_connector = |token: TokenId| self.get_info(token.index()).is_connector();
        &tokens[..measure_longest_term(tokens, self.max_words, is_connector)]
    }
}

/// Classifies a token, pushes its stems to `stems`, and also returns their number.
fn analyze_token(interner: &TokenInterner, index: u32, stems: &mut TermQueue) -> (TokenInfo, u32) {
    let tokenizer = &interner.tokenizer;
    let token_id = interner.get_by_index(index);
    let token = interner.get_text(token_id);
    let role = interner.get_role(token_id);
    let mut stem_count = 0;
    let mut push_stem = |is_stop_word: bool, stem: &str| {
        if stem_count < MAX_STEMS_PER_TOKEN {
            stem_count += 1;
            match is_stop_word {
                true => stems.push(&format!("{STOP_WORD_PREFIX}{stem}")),
                false => stems.push(stem),
            }
        }
    };
    let is_stop_word = !token_id.can_end();
    if is_stop_word && !token_id.needs_context() && interner.is_upper_case(token_id) {
        push_stem(false, token); // This is an acronym, if it is part of a term at all.
    } else if role.negator.is_none() && (!is_stop_word || token_id.needs_context()) {
        let mut is_first_word = true;
        tokenizer.for_each_term_word(token, |word| {
            if interner.stop_words.contains(tokenizer, word) {
                push_stem(true, word);
            } else {
                // The `ups` of `top-ups` is an inflected stop word, but `UPS` alone is not.
                let stem = tokenizer.stem(word);
                let is_inflected = !is_first_word && interner.stop_words.contains(tokenizer, &stem);
                push_stem(is_inflected, &stem);
            }
            is_first_word = false;
        });
    }
    let mut characters = token.chars();
    let is_capitalized = characters.next().is_some_and(char::is_uppercase)
        && !characters.as_str().contains(char::is_uppercase)
        && characters.as_str().contains(char::is_lowercase);
    let is_connector = role.is_genitive_word || tokenizer.is_suffix_clitic(token);
    let info = TokenInfo::default()
        .with_flag(TokenInfo::HAS_STEMS, stem_count > 0)
        .with_flag(TokenInfo::IS_NEGATOR, role.negator.is_some())
        .with_flag(TokenInfo::IS_CONNECTOR, is_connector)
        .with_flag(TokenInfo::IS_CAPITALIZED, is_capitalized);
    (info, stem_count)
}
