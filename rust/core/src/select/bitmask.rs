//! Converts keys to a bitmask, and a bitmask to a list of indices.
//!
//! Index `i` is bit `i % 64` of word `i / 64`.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::executor::Executor;

/// The initial value of buffers that are then overwritten. With zero, `vec!` would call `calloc`,
/// which is slow for small sizes.
const FILL_VALUE: u64 = u64::MAX;

/// Returns a bitmask of the keys that are ≥ `min_key`.
pub fn mask_at_least(executor: Executor, keys: &[f64], min_key: f64) -> Vec<u64> {
    // As parameters, unlike closure captures, the slices and `min_key` stay in registers.
    #[inline(always)]
    fn fill_mask<S: Simd>(simd: S, mask: &mut [u64], chunks: &[[f64; 64]], min_key: f64) {
        for (word, chunk) in mask.iter_mut().zip(chunks) {
            let mut bytes = [0; 8];
            for (byte, keys) in bytes.iter_mut().zip(chunk.as_chunks::<8>().0) {
                *byte = f64x8::from_slice(simd, keys).simd_ge(min_key).to_bitmask() as u8;
            }
            *word = u64::from_le_bytes(bytes);
        }
    }
    let (chunks, remainder) = keys.as_chunks::<64>();
    let last_word = remainder
        .iter()
        .zip(0..)
        .fold(0, |word, (&key, bit_index)| word | u64::from(key >= min_key) << bit_index);
    let mut mask = vec![FILL_VALUE; chunks.len() + 1];
    mask[chunks.len()] = last_word;
    dispatch!(executor.simd_level, simd => fill_mask(simd, &mut mask, chunks, min_key));
    mask
}

/// Returns the indices of the set bits of `mask`, in ascending order.
pub fn find_set_bits(executor: Executor, mask: &[u64]) -> Vec<u32> {
    let set_bit_count = dispatch!(executor.simd_level, _ => {
        mask.iter().fold(0, |count, word| count + word.count_ones() as usize)
    });
    // Both decoders write fixed-size batches, which is cheaper than a branch for each bit. Excess
    // elements are overwritten by the next batch, so the buffer needs padding for the last one.
    let mut indices = vec![FILL_VALUE as u32; set_bit_count + 8];
    if set_bit_count > 2 * mask.len() {
        dispatch!(executor.simd_level, _ => decode_dense_mask(mask, &mut indices));
    } else {
        dispatch!(executor.simd_level, _ => decode_sparse_mask(mask, &mut indices));
    }
    indices.truncate(set_bit_count);
    indices
}

/// Decodes one byte at a time with a lookup table.
#[inline(always)]
fn decode_dense_mask(mask: &[u64], indices: &mut [u32]) {
    /// For each value of a byte, the indices of its set bits, padded with zeros.
    static SET_BITS_BY_BYTE: [[u32; 8]; 256] = {
        let mut table = [[0; 8]; 256];
        let mut i = 0;
        while i < 256 * 8 {
            let byte = i / 8;
            let bit = i % 8;
            if byte >> bit & 1 == 1 {
                table[byte][usize::count_ones(byte % (1 << bit)) as usize] = bit as u32;
            }
            i += 1;
        }
        table
    };
    let mut decoded_count = 0;
    let mut base_index = 0u32;
    for word in mask {
        for byte in word.to_le_bytes() {
            let set_bits = SET_BITS_BY_BYTE[byte as usize];
            for (index, bit) in indices[decoded_count..decoded_count + 8].iter_mut().zip(set_bits) {
                *index = base_index.wrapping_add(bit);
            }
            decoded_count += byte.count_ones() as usize;
            base_index = base_index.wrapping_add(8);
        }
    }
}

/// Decodes each word by repeatedly extracting its lowest set bit.
#[inline(always)]
fn decode_sparse_mask(mask: &[u64], indices: &mut [u32]) {
    const BATCH_SIZE: usize = 4;
    let mut decoded_count = 0;
    for (word_index, mut word) in mask.iter().copied().enumerate() {
        let mut write_offset = decoded_count;
        decoded_count += word.count_ones() as usize;
        loop {
            for index in &mut indices[write_offset..write_offset + BATCH_SIZE] {
                *index = (64 * word_index as u32).wrapping_add(word.trailing_zeros());
                word &= word.wrapping_sub(1);
            }
            write_offset += BATCH_SIZE;
            if word == 0 {
                break;
            }
        }
    }
}
