//! Encodes a batch of documents as token ids, in parts that threads can process independently.

use std::sync::Mutex;

use topicterms_core::{Error, Executor, can_allocate, prefetch};
use topicterms_vocabulary::Terms;

use crate::context::{apply_context_rules, promote_acronyms};
use crate::counting::encoder::Encoder;
use crate::interner::TokenInterner;
use crate::stop_words::StopWords;
use crate::text::tokenizer::{Tokenizer, exceeds_max_length, has_letter};
use crate::token_id::TokenId;

/// The most memory that a pair of class and term takes, with its text, until the result is built.
const BYTES_PER_PAIR: usize = 120;
/// Term ids have 31 bits, and a term can add an id for each of its prefixes.
const MAX_PAIRS: usize = (1 << 31) / 5;
/// A low estimate of the bytes of text for each token.
const BYTES_PER_TOKEN: usize = 4;
/// The tokens of a part fit the processor's cache, unless it is one long document.
const MAX_TOKENS_PER_PART: usize = 1 << 14;
const MIN_PARTS_PER_THREAD: usize = 8;

/// A batch of documents, each of which is paired with its class.
pub enum Documents<'a> {
    Texts(Vec<(u32, &'a str)>),
    /// Distinct tokens, and documents that consist of indices into them.
    Tokens(&'a Terms, Vec<(u32, &'a [u32])>),
}

impl Documents<'_> {
    pub fn estimate_token_count(&self) -> usize {
        match self {
            Self::Texts(texts) => {
                texts.iter().map(|(_, text)| text.len()).sum::<usize>() / BYTES_PER_TOKEN
            }
            Self::Tokens(_, documents) => documents.iter().map(|(_, indices)| indices.len()).sum(),
        }
    }
}

/// The concatenated tokens of consecutive documents.
pub struct Part<T = TokenId> {
    tokens: Vec<T>,
    /// Each document's class, and the offset in `tokens` at which it ends.
    classes_and_ends: Vec<(u32, usize)>,
}

impl<T> Part<T> {
    fn with_capacity(document_count: usize, token_count: usize) -> Self {
        Self {
            tokens: Vec::with_capacity(token_count),
            classes_and_ends: Vec::with_capacity(document_count),
        }
    }

    fn end_document(&mut self, class: u32) {
        self.classes_and_ends.push((class, self.tokens.len()));
    }
}

impl Part {
    /// Calls `visit` with the class and the tokens of each document, with the context rules applied.
    #[inline(always)]
    pub fn for_each_document(
        mut self,
        interner: &TokenInterner,
        mut visit: impl FnMut(u32, &[TokenId]),
    ) {
        let tokenizer = &interner.tokenizer;
        let may_have_acronyms = tokenizer.keeps_case() && !tokenizer.languages().is_empty();
        let mut rewritten = Vec::new();
        let mut start = 0;
        for (class, end) in self.classes_and_ends {
            let tokens = &mut self.tokens[std::mem::replace(&mut start, end)..end];
            if may_have_acronyms {
                promote_acronyms(interner, tokens);
            }
            rewritten.clear();
            rewritten.reserve(tokens.len());
            apply_context_rules(interner, tokens, &mut rewritten);
            visit(class, &rewritten);
        }
    }
}

pub struct BatchEncoder {
    pub interner: TokenInterner,
    /// One for each thread that has encoded texts.
    encoders: Vec<Encoder>,
}

impl BatchEncoder {
    pub fn new(tokenizer: Tokenizer, stop_words: StopWords) -> Self {
        Self { interner: TokenInterner::new(tokenizer, stop_words), encoders: Vec::new() }
    }

    /// Frees the memory that only speeds up later batches.
    pub fn clear_caches(&mut self) {
        self.encoders.clear();
    }

    /// Encodes `documents` in order of class. Those of one class keep their order.
    ///
    /// A caller's token with spaces would duplicate a phrase, so it is split if `has_phrases`.
    pub fn encode(
        &mut self,
        executor: Executor,
        documents: Documents,
        has_phrases: bool,
    ) -> Result<Vec<Part>, Error> {
        let min_part_count = MIN_PARTS_PER_THREAD * executor.thread_count;
        let part_size = MAX_TOKENS_PER_PART.min(documents.estimate_token_count() / min_part_count);
        match documents {
            Documents::Texts(mut texts) => {
                executor.sort_by_key(&mut texts, |&(class, _)| class);
                let parts = split_by_size(&texts, part_size * BYTES_PER_TOKEN);
                self.encode_texts(executor, &Vec::from_iter(parts))
            }
            Documents::Tokens(tokens, mut documents) => {
                executor.sort_by_key(&mut documents, |&(class, _)| class);
                // The id of each token that is encoded as exactly one id, once it has been seen.
                let mut cached_ids = vec![TokenId::BREAK; tokens.len()];
                let encode_part =
                    |part| self.encode_tokens(tokens, part, has_phrases, &mut cached_ids);
                Ok(split_by_size(&documents, part_size).map(encode_part).collect())
            }
        }
    }

    fn encode_texts(
        &mut self,
        executor: Executor,
        parts: &[&[(u32, &str)]],
    ) -> Result<Vec<Part>, Error> {
        let encoder_count = executor.thread_count.min(parts.len());
        self.encoders.resize_with(encoder_count.max(self.encoders.len()), Encoder::default);
        let encoders = &mut self.encoders[..encoder_count];
        // Each encoder starts with a consecutive range of parts, so that its cache needs the words
        // of only some classes. It then takes parts from the ends of the other ranges.
        let compute_bound = |index| index * parts.len() / encoder_count;
        let ranges = (0..encoder_count).map(|i| Mutex::new(compute_bound(i)..compute_bound(i + 1)));
        let ranges = Vec::from_iter(ranges);
        let take_part = |encoder_index: usize| {
            let assigned_part = ranges[encoder_index].lock().ok()?.next();
            assigned_part.or_else(|| ranges.iter().find_map(|range| range.lock().ok()?.next_back()))
        };
        let tokenizer = &self.interner.tokenizer;
        let jobs = encoders.iter_mut().enumerate();
        let parts_by_encoder = executor.map_jobs(jobs, |(encoder_index, encoder)| {
            let encode_part = |part_index: usize| {
                let part = encode_text_part(executor, encoder, tokenizer, parts[part_index])?;
                Ok((part_index, encoder_index, part))
            };
            std::iter::from_fn(|| take_part(encoder_index)).map(encode_part).collect()
        })?;

        let queues = Vec::from_iter(encoders.iter_mut().map(Encoder::take_new_tokens));
        let new_ids = self.interner.intern_all(executor, &queues)?;
        drop(queues);
        executor.map_jobs(encoders.iter_mut().zip(new_ids), |(encoder, token_ids)| {
            encoder.set_new_token_ids(&token_ids);
            Ok(())
        })?;
        let mut parts = Vec::from_iter(parts_by_encoder.into_iter().flat_map(Vec::into_iter));
        parts.sort_unstable_by_key(|&(part_index, ..)| part_index);
        let parts = executor.map_jobs(parts.into_iter(), |(_, encoder_index, part)| {
            let tokens = encoders[encoder_index].convert_to_token_ids(part.tokens);
            Ok(Part { tokens, classes_and_ends: part.classes_and_ends })
        });
        encoders.iter_mut().for_each(Encoder::limit_memory);
        parts
    }

    fn encode_tokens(
        &mut self,
        tokens: &Terms,
        documents: &[(u32, &[u32])],
        has_phrases: bool,
        cached_ids: &mut [TokenId],
    ) -> Part {
        let token_count = documents.iter().map(|(_, indices)| indices.len()).sum();
        let mut part = Part::with_capacity(documents.len(), token_count);
        for &(class, indices) in documents {
            for &index in indices {
                let cached_id = &mut cached_ids[index as usize];
                if *cached_id != TokenId::BREAK {
                    part.tokens.push(*cached_id);
                    continue;
                }
                let start = part.tokens.len();
                for word in split_token(tokens.text(index as usize), has_phrases) {
                    self.encode_caller_token(word, &mut part.tokens);
                }
                if let [token_id] = part.tokens[start..] {
                    *cached_id = token_id;
                }
            }
            part.end_document(class);
        }
        part
    }

    /// Encodes a token from a caller's list, which keeps its spelling.
    ///
    /// In a class model every such token is a term. For labels, which keep case, punctuation, numbers
    /// and overlong tokens are treated as they are in a text.
    fn encode_caller_token(&mut self, token: &str, token_ids: &mut Vec<TokenId>) {
        let is_for_labels = self.interner.tokenizer.keeps_case();
        if is_for_labels && (exceeds_max_length(token) || !token.contains(char::is_alphanumeric)) {
            return token_ids.push(TokenId::BREAK);
        }
        let token_id = self.interner.intern(token);
        if is_for_labels || has_letter(token) {
            token_ids.push(token_id);
        } else {
            token_ids.extend([TokenId::BREAK, token_id.without_context(), TokenId::BREAK]);
        }
    }

    /// Fails if `new_token_count` more tokens may not fit beside `pair_count` pairs of class and
    /// term, since a failed allocation would abort the process.
    pub fn check_memory_limit(
        &self,
        pair_count: usize,
        new_token_count: usize,
        ngrams: usize,
    ) -> Result<(), Error> {
        let max_pairs = pair_count + new_token_count * ngrams / 2;
        let has_free_ids = max_pairs < MAX_PAIRS
            && self.interner.token_count() + 2 * new_token_count < TokenId::MAX_COUNT;
        let fits = has_free_ids && can_allocate(max_pairs * BYTES_PER_PAIR);
        if fits { Ok(()) } else { Err(Error::OutOfMemory) }
    }
}

/// Returns the local token indices of `texts`.
fn encode_text_part(
    executor: Executor,
    encoder: &mut Encoder,
    tokenizer: &Tokenizer,
    texts: &[(u32, &str)],
) -> Result<Part<u32>, Error> {
    const CACHE_LINE_BYTES: usize = 64;
    const MAX_PREFETCHED_BYTES: usize = 512;
    let byte_count: usize = texts.iter().map(|(_, text)| text.len()).sum();
    let mut part = Part::with_capacity(texts.len(), byte_count / BYTES_PER_TOKEN);
    for (index, &(class, text)) in texts.iter().enumerate() {
        // The sort by class has scattered consecutive texts in memory.
        if let Some((_, next_text)) = texts.get(index + 1) {
            let offsets = (0..next_text.len().min(MAX_PREFETCHED_BYTES)).step_by(CACHE_LINE_BYTES);
            offsets.for_each(|offset| prefetch(next_text.as_ptr().wrapping_add(offset).cast()));
        }
        encoder.encode(executor, tokenizer, text, &mut part.tokens)?;
        part.end_document(class);
    }
    Ok(part)
}

/// Splits `token` at spaces if `has_phrases`, and otherwise yields it whole.
pub fn split_token(token: &str, has_phrases: bool) -> impl Iterator<Item = &str> {
    let words = token.split(move |character| has_phrases && character == ' ');
    words.filter(move |word| !has_phrases || !word.is_empty())
}

/// Splits `documents` into consecutive parts, of which all but the last have more than `min_size`
/// elements.
fn split_by_size<'a, E, D: AsRef<[E]> + ?Sized>(
    mut documents: &'a [(u32, &'a D)],
    min_size: usize,
) -> impl Iterator<Item = &'a [(u32, &'a D)]> {
    std::iter::from_fn(move || {
        let mut size = 0;
        let last_index = documents.iter().position(|(_, document)| {
            size += document.as_ref().len();
            size > min_size
        });
        let length = last_index.map_or(documents.len(), |index| index + 1);
        documents.split_off(..length).filter(|part| !part.is_empty())
    })
}
