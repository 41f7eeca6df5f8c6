//! Converts texts to token indices, on one thread.
//!
//! No token crosses white space, so a text is first split there into chunks. A chunk goes through
//! the tokenizer only the first time that this thread encounters it, and is then read from a cache.
//! Each encoder has its own token indices, so that threads share nothing while they encode. The
//! tokens of a cached chunk get consecutive new indices, so one token can have several. The local
//! indices are mapped to `TokenId`s once for each batch.

use topicterms_core::{Error, Executor};

use crate::counting::chunk_cache::{ChunkCache, ChunkKey, TokenRange};
use crate::counting::chunks::{Chunk, ChunkSplitter, SHORT_KEY_WORDS};
use crate::sharded_index::TermQueue;
use crate::text::markup::split_at_tags;
use crate::text::segment::INNER_PUNCTUATION;
use crate::text::tokenizer::Tokenizer;
use crate::token_id::TokenId;

/// A chunk of more 8-byte words is a URL or a sentence in a script without spaces, and seldom repeats.
const LONG_KEY_WORDS: usize = 7;
/// Numbers and ids add new chunks without end, so an encoder is reset at this many local indices.
const MAX_LOCAL_INDICES: usize = 1 << 19;
/// The local index that ends a phrase.
const BREAK_INDEX: u32 = 0;

/// The tokens that have local indices.
struct LocalTokens {
    /// The id of each local index. Those of `queued_indices` are placeholders.
    token_ids: Vec<TokenId>,
    /// The tokens that have not been interned yet, and their local indices.
    queue: TermQueue,
    queued_indices: Vec<u32>,
}

impl Default for LocalTokens {
    fn default() -> Self {
        Self {
            token_ids: vec![TokenId::BREAK],
            queue: TermQueue::default(),
            queued_indices: vec![],
        }
    }
}

impl LocalTokens {
    /// Returns a new local index for a result of `Tokenizer::for_each_token`.
    fn push(&mut self, token: Option<&str>) -> u32 {
        let index = self.token_ids.len() as u32;
        let is_inner_break = token == Some(INNER_PUNCTUATION);
        self.token_ids.push(if is_inner_break { TokenId::INNER_BREAK } else { TokenId::BREAK });
        if let Some(token) = token.filter(|_| !is_inner_break) {
            self.queue.push(token);
            self.queued_indices.push(index);
        }
        index
    }

    fn push_chunk(&mut self, tokenizer: &Tokenizer, chunk: &str) -> TokenRange {
        let start = self.token_ids.len() as u32;
        tokenizer.for_each_token(chunk, |token| _ = self.push(token));
        TokenRange { start, length: self.token_ids.len() as u32 - start }
    }
}

#[derive(Default)]
struct CachingTokenizer {
    tokens: LocalTokens,
    short_chunks: ChunkCache<SHORT_KEY_WORDS>,
    long_chunks: ChunkCache<LONG_KEY_WORDS>,
    /// The tokens of the chunks that are not cached. Each range has one index.
    single_tokens: ChunkCache<SHORT_KEY_WORDS>,
}

impl CachingTokenizer {
    /// Appends the indices of the chunk `text[start..chunk.end]`.
    #[inline(always)]
    fn encode_chunk(
        &mut self,
        tokenizer: &Tokenizer,
        (text, start, chunk): (&str, usize, &Chunk),
        indices: &mut Vec<u32>,
    ) {
        if chunk.end - start <= ChunkKey::<SHORT_KEY_WORDS>::MAX_LENGTH
            && let Some(range) = self.short_chunks.find(&chunk.key, chunk.hash)
        {
            append_range(range, indices);
        } else {
            self.encode_rare_chunk(tokenizer, &text[start..chunk.end], indices);
        }
    }

    /// Appends the indices of a `chunk` that is not in `short_chunks`.
    #[inline(never)]
    fn encode_rare_chunk(&mut self, tokenizer: &Tokenizer, chunk: &str, indices: &mut Vec<u32>) {
        let tokenize = || self.tokens.push_chunk(tokenizer, chunk);
        let range = match chunk.len() <= ChunkKey::<SHORT_KEY_WORDS>::MAX_LENGTH {
            true => find_or_insert(&mut self.short_chunks, chunk, tokenize),
            false => find_or_insert(&mut self.long_chunks, chunk, tokenize),
        };
        if let Some(range) = range {
            return append_range(range, indices);
        }
        tokenizer.for_each_token(chunk, |token| {
            let Some(text) = token else { return indices.push(BREAK_INDEX) };
            let add_token = || TokenRange { start: self.tokens.push(token), length: 1 };
            let range = find_or_insert(&mut self.single_tokens, text, add_token);
            indices.push(range.map_or_else(|| self.tokens.push(token), |range| range.start));
        });
    }
}

/// Returns the tokens of `text`, or `None` if it is not in `cache` and cannot be added to it.
#[inline(always)]
fn find_or_insert<const N: usize>(
    cache: &mut ChunkCache<N>,
    text: &str,
    tokenize: impl FnOnce() -> TokenRange,
) -> Option<TokenRange> {
    let key = ChunkKey::from_text(text)?;
    cache.find(&key, cache.compute_hash(&key)).or_else(|| {
        let range = (!cache.is_full()).then(tokenize)?;
        cache.insert(key, range);
        Some(range)
    })
}

#[inline(always)]
fn append_range(TokenRange { start, length }: TokenRange, indices: &mut Vec<u32>) {
    if length <= 4 {
        // Appending four and truncating avoids an unpredictable branch on `length`.
        let end = indices.len() + length as usize;
        indices.extend_from_slice(&[start, start + 1, start + 2, start + 3]);
        indices.truncate(end);
    } else {
        indices.extend(start..start + length);
    }
}

#[derive(Default)]
pub struct Encoder {
    splitter: ChunkSplitter,
    cached: CachingTokenizer,
}

impl Encoder {
    /// Appends the local index of each token of `text` to `indices`.
    pub fn encode(
        &mut self,
        executor: Executor,
        tokenizer: &Tokenizer,
        text: &str,
        indices: &mut Vec<u32>,
    ) -> Result<(), Error> {
        for (part_index, part) in split_at_tags(text).enumerate() {
            if part_index > 0 {
                indices.push(BREAK_INDEX);
            }
            self.encode_prose(executor, tokenizer, part, indices)?;
        }
        Ok(())
    }

    fn encode_prose(
        &mut self,
        executor: Executor,
        tokenizer: &Tokenizer,
        text: &str,
        indices: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let Self { splitter, cached } = self;
        let bytes = text.as_bytes();
        let mut start = 0;
        let mut line_break_count = 0;
        while start < bytes.len() {
            for chunk in splitter.split_next_slice(executor, bytes, start, &cached.short_chunks) {
                // A title has no period, so in a label a capital after a line break starts a sentence.
                if line_break_count == 1
                    && tokenizer.keeps_case()
                    && text[start..].starts_with(char::is_uppercase)
                {
                    indices.push(BREAK_INDEX);
                }
                let previous_length = indices.len();
                cached.encode_chunk(tokenizer, (text, start, chunk), indices);
                // A chunk of non-ASCII white space has no tokens, and leaves its line blank.
                if indices.len() > previous_length {
                    line_break_count = 0;
                }
                start = chunk.end + 1;
                if is_line_break(&bytes[chunk.end..]) {
                    line_break_count += 1;
                    // A blank line ends a phrase.
                    if line_break_count == 2 {
                        indices.push(BREAK_INDEX);
                    }
                }
            }
            executor.check_cancelled()?;
        }
        Ok(())
    }

    /// Returns the tokens that are new since the last call. Pass their ids to `set_new_token_ids`.
    pub fn take_new_tokens(&mut self) -> TermQueue {
        std::mem::take(&mut self.cached.tokens.queue)
    }

    pub fn set_new_token_ids(&mut self, new_ids: &[TokenId]) {
        let LocalTokens { token_ids, queued_indices, .. } = &mut self.cached.tokens;
        for (index, &token_id) in queued_indices.drain(..).zip(new_ids) {
            token_ids[index as usize] = token_id;
        }
    }

    pub fn convert_to_token_ids(&self, indices: Vec<u32>) -> Vec<TokenId> {
        indices.into_iter().map(|index| self.cached.tokens.token_ids[index as usize]).collect()
    }

    /// Invalidates all local indices, if there are too many.
    pub fn limit_memory(&mut self) {
        if self.cached.tokens.token_ids.len() > MAX_LOCAL_INDICES {
            *self = Self::default();
        }
    }
}

/// Returns whether `bytes` starts with a line feed, or with a carriage return that none follows.
#[inline(always)]
fn is_line_break(bytes: &[u8]) -> bool {
    !matches!(bytes, [b'\r', b'\n', ..]) && matches!(bytes, [b'\n' | b'\r', ..])
}
