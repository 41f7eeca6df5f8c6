//! A borrowed term, in a representation that is fast to hash and compare.

use std::hash::{Hash, Hasher};

/// The maximum length in bytes of a text that is stored inline in its view.
pub const MAX_INLINE_LENGTH: usize = 12;

#[derive(Clone, Copy)]
pub struct Term<'a> {
    /// The Arrow view with its buffer index and offset zeroed, so equal texts have equal views.
    pub(crate) view: u128,
    /// The complete text if it is longer than `MAX_INLINE_LENGTH`, and otherwise empty.
    pub(crate) long_text: &'a [u8],
}

impl<'a> Term<'a> {
    /// The maximum length in bytes. An Arrow view stores the length in 31 bits.
    pub const MAX_LENGTH: usize = i32::MAX as usize;

    /// # Panics
    /// If `text` is longer than `MAX_LENGTH`.
    #[inline(always)]
    pub fn new(text: &'a str) -> Self {
        let (bytes, length) = (text.as_bytes(), text.len());
        let load_u32 =
            |offset: usize| u64::from(u32::from_le_bytes(*bytes[offset..].first_chunk().unwrap()));
        // `prefix` is bytes 0..4 of the text, and `suffix` is bytes 4..12 of an inline text.
        let (prefix, suffix, long_text) = match length {
            // Three overlapping loads cover most terms, with no further branch on `length`.
            4..=MAX_INLINE_LENGTH => {
                let middle_end = length.min(8);
                let middle_bytes = load_u32(middle_end - 4) >> (8 * (8 - middle_end));
                let last_bytes = (load_u32(length - 4) << 32)
                    .unbounded_shr(8 * (MAX_INLINE_LENGTH - length) as u32);
                (load_u32(0), middle_bytes | last_bytes, &[][..])
            }
            0 => (0, 0, &[][..]),
            1..4 => {
                let load_byte = |offset: usize| u64::from(bytes[offset]) << (8 * offset);
                (load_byte(0) | load_byte(length / 2) | load_byte(length - 1), 0, &[][..])
            }
            _ => {
                assert!(length <= Self::MAX_LENGTH, "a term must be shorter than 2 GiB");
                (load_u32(0), 0, bytes)
            }
        };
        let view = u128::from(suffix) << 64 | u128::from(prefix << 32 | length as u64);
        Self { view, long_text }
    }
}

impl PartialEq for Term<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.view == other.view && (self.long_text.is_empty() || self.long_text == other.long_text)
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if self.long_text.is_empty() {
            hasher.write_u128(self.view)
        } else {
            hasher.write(self.long_text)
        }
    }
}
