//! Splits a text into chunks at ASCII white space, and computes their cache keys.
//!
//! The length of the next word is unpredictable, so no branch here depends on it. White space is
//! found 64 bytes at a time as a bitmask, and each key is loaded at its full size and masked.

use fearless_simd::{dispatch, prelude::*, u8x64};
use topicterms_core::Executor;

use crate::counting::chunk_cache::{ChunkCache, ChunkKey};

/// The number of 8-byte words in the key of a short chunk. Its slot is half a cache line.
pub const SHORT_KEY_WORDS: usize = 3;
/// The target size of a slice. The slots of its chunks are prefetched before the first is read.
const SLICE_BYTES: usize = 1024;
const BLOCK_BYTES: usize = 64;

/// A run of bytes that one byte of white space, or the end of the text, terminates. It can be empty.
pub struct Chunk {
    /// The offset of the terminator. The next chunk starts one byte later.
    pub end: usize,
    /// The key and its hash are meaningful only if the chunk is short enough to have one.
    pub key: ChunkKey<SHORT_KEY_WORDS>,
    pub hash: usize,
}

/// Splits a text one slice at a time, and reuses its buffers.
#[derive(Default)]
pub struct ChunkSplitter {
    /// A copy of the slice, padded so that no load passes its end.
    padded_slice: Vec<u8>,
    chunks: Vec<Chunk>,
}

impl ChunkSplitter {
    /// Returns the next chunks of `text` from offset `start`, and prefetches their slots in `cache`.
    #[inline(always)]
    pub fn split_next_slice(
        &mut self,
        executor: Executor,
        text: &[u8],
        start: usize,
        cache: &ChunkCache<SHORT_KEY_WORDS>,
    ) -> &[Chunk] {
        let min_end = text.len().min(start + SLICE_BYTES);
        let end = min_end + text[min_end..].iter().take_while(|b| !b.is_ascii_whitespace()).count();
        let Self { padded_slice, chunks } = self;
        padded_slice.clear();
        padded_slice.extend_from_slice(&text[start..end]);
        padded_slice.push(b' ');
        padded_slice.extend_from_slice(&[0; BLOCK_BYTES]);
        chunks.clear();
        let bytes = &padded_slice[..];
        dispatch!(executor.simd_level, simd => {
            let mut chunk_start = 0;
            for (block_index, block) in bytes.as_chunks::<BLOCK_BYTES>().0.iter().enumerate() {
                let mut mask = find_white_space(simd, block);
                while mask != 0 {
                    let chunk_end = block_index * BLOCK_BYTES + mask.trailing_zeros() as usize;
                    mask &= mask - 1;
                    let key = ChunkKey::from_prefix(&bytes[chunk_start..], chunk_end - chunk_start);
                    let hash = cache.compute_hash(&key);
                    cache.prefetch_slot(hash);
                    chunk_start = chunk_end + 1;
                    chunks.push(Chunk { end: start + chunk_end, key, hash });
                }
            }
        });
        chunks
    }
}

/// Returns a bit for each byte of `block` that satisfies `u8::is_ascii_whitespace`.
#[inline(always)]
fn find_white_space<S: Simd>(simd: S, block: &[u8; BLOCK_BYTES]) -> u64 {
    let bytes = u8x64::from_slice(simd, block);
    let mut matches = bytes.simd_eq(b' ');
    for white_space in *b"\t\n\x0c\r" {
        matches |= bytes.simd_eq(white_space);
    }
    matches.to_bitmask()
}
