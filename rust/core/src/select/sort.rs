//! Sorts indices by their floating-point keys.
//!
//! Integers sort much faster than (key, index) pairs, so each pair is packed into one `u64`. The
//! key is mapped to an integer with the reverse order, and the minimum of those is subtracted. The
//! most significant bits of the difference form the high half of the packed value, and the index
//! forms the low half, which breaks ties. Distinct keys can have the same high half, so a final
//! pass finds each such run that is out of order and sorts it recursively. The keys of a run have
//! a narrower range, so the recursive call retains more of their low bits.

use fearless_simd::dispatch;
use rayon::slice::ParallelSliceMut;

use crate::executor::Executor;

/// Shorter inputs use 7-bit radix digits, whose histograms are cheaper to initialise than those of
/// 11-bit digits.
const MIN_LENGTH_FOR_WIDE_DIGITS: usize = 2000;

/// Maps the bits of a key to an integer that decreases as the key increases. +0 and −0 map to the
/// same integer.
#[inline(always)]
fn encode_descending(key_bits: u64) -> u64 {
    let bits = (f64::from_bits(key_bits) + 0.0).to_bits();
    if bits >> 63 == 0 { bits ^ (u64::MAX >> 1) } else { bits }
}

/// Sorts `indices` by descending `keys[index]`. They must be in ascending order on entry, and
/// those with equal keys remain so.
pub fn sort_by_descending_key(executor: Executor, keys: &[f64], indices: &mut [u32]) {
    if indices.len() <= 16 {
        return indices.sort_by_key(|&index| encode_descending(keys[index as usize].to_bits()));
    }
    let mut packed = Vec::from_iter(indices.iter().map(|&index| keys[index as usize].to_bits()));
    let retained_bits = if packed.len() < MIN_LENGTH_FOR_WIDE_DIGITS { 21 } else { 32 };
    let range_bits =
        dispatch!(executor.simd_level, _ => pack_keys(&mut packed, indices, retained_bits));
    match packed.len() {
        // All keys are equal.
        _ if range_bits == 0 => return,
        ..48 => packed.sort_unstable(),
        48..MIN_LENGTH_FOR_WIDE_DIGITS => radix_sort::<128>(&mut packed),
        1_000_000.. if executor.thread_count > 1 => packed.par_sort_unstable(),
        _ => radix_sort::<2048>(&mut packed),
    }
    indices.iter_mut().zip(&packed).for_each(|(index, &item)| *index = item as u32);

    // Most runs with the same high half have equal keys and are already sorted. The loop therefore
    // searches for an inversion, and only then finds the bounds of its run.
    let mut position = 0;
    let mut previous_key = f64::INFINITY;
    while let Some(&item) = packed.get(position) {
        let key = keys[item as u32 as usize];
        if key > previous_key {
            let is_in_run = |other: &&u64| (*other ^ item) >> 32 == 0;
            let run_start =
                position - packed[..position].iter().rev().take_while(is_in_run).count();
            position += packed[position + 1..].iter().take_while(is_in_run).count();
            sort_by_descending_key(executor, keys, &mut indices[run_start..=position]);
        }
        position += 1;
        previous_key = key;
    }
}

/// Replaces the key bits in `items` with packed values that have at most `retained_bits` bits of
/// the key. Returns the bit width of the range of the encoded keys.
#[inline(always)]
fn pack_keys(items: &mut [u64], indices: &[u32], retained_bits: u32) -> u32 {
    let mut min_item = u64::MAX;
    let mut max_item = 0;
    for item in items.iter_mut() {
        *item = encode_descending(*item);
        min_item = min_item.min(*item);
        max_item = max_item.max(*item);
    }
    let range_bits = 64 - (max_item - min_item).leading_zeros();
    for (item, &index) in items.iter_mut().zip(indices) {
        let truncated_key = (*item - min_item) >> range_bits.saturating_sub(retained_bits);
        *item = truncated_key << 32 | u64::from(index);
    }
    range_bits
}

/// A stable least-significant-digit radix sort by the three digits above the low 32 bits.
fn radix_sort<const BASE: usize>(items: &mut Vec<u64>) {
    let extract_digit = |item: u64, pass: u32| (item >> (32 + BASE.ilog2() * pass)) as usize % BASE;
    // Build a histogram for each pass, and convert it to bucket offsets with a prefix sum.
    let mut bucket_offsets = [[0u32; BASE]; 3];
    for &item in items.iter() {
        (0..3).for_each(|pass| bucket_offsets[pass as usize][extract_digit(item, pass)] += 1);
    }
    let mut prefix_sums = [0; 3];
    for digit in 0..BASE {
        for (offsets, prefix_sum) in bucket_offsets.iter_mut().zip(&mut prefix_sums) {
            *prefix_sum += std::mem::replace(&mut offsets[digit], *prefix_sum);
        }
    }
    let mut sorted = vec![0; items.len()];
    for (pass, offsets) in (0..).zip(&mut bucket_offsets) {
        for &item in items.iter() {
            let offset = &mut offsets[extract_digit(item, pass)];
            sorted[*offset as usize] = item;
            *offset += 1;
        }
        std::mem::swap(items, &mut sorted);
    }
}
