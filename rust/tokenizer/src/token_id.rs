//! A token's index in the interner, packed with the flags that the counter needs.

const CAN_START: u32 = 1;
const CAN_END: u32 = 2;
const IS_ATTACHED: u32 = 4;
const NEEDS_CONTEXT: u32 = 8;
const FLAG_BITS: u32 = 4;

/// One occurrence of a token.
///
/// A term is a sequence of tokens without a break, whose first token can start a term and whose
/// last token can end one. A content word can do both, and a stop word neither. The rules in
/// `context` change the flags of single occurrences: in `not working`, `not` can only start a term
/// and `working` can only end one, so the bare word `working` is not counted there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TokenId(u32);

impl TokenId {
    /// Marks a position that no phrase crosses.
    pub const BREAK: Self = Self(u32::MAX << FLAG_BITS);
    /// A break that does not end a sentence, such as a comma or a dropped number.
    pub const INNER_BREAK: Self = Self((u32::MAX - 1) << FLAG_BITS);
    /// The number of distinct tokens that fit beside the flags.
    pub const MAX_COUNT: usize = (Self::INNER_BREAK.0 >> FLAG_BITS) as usize;

    pub fn content_word(index: u32) -> Self {
        Self(index << FLAG_BITS | CAN_START | CAN_END)
    }

    pub fn stop_word(index: u32) -> Self {
        Self(index << FLAG_BITS)
    }

    pub fn index(self) -> u32 {
        self.0 >> FLAG_BITS
    }

    pub fn is_break(self) -> bool {
        self.0 >= Self::INNER_BREAK.0
    }

    pub fn can_start(self) -> bool {
        self.0 & CAN_START != 0
    }

    pub fn can_end(self) -> bool {
        self.0 & CAN_END != 0
    }

    pub fn is_content_word(self) -> bool {
        self.can_start() && self.can_end()
    }

    /// Returns whether this token and the previous one count as one word in a phrase's length.
    pub fn is_attached(self) -> bool {
        self.0 & IS_ATTACHED != 0
    }

    /// Returns whether the rules in `context` have yet to decide this token's flags.
    pub fn needs_context(self) -> bool {
        self.0 & NEEDS_CONTEXT != 0
    }

    pub fn with_context_needed(self) -> Self {
        Self(self.0 | NEEDS_CONTEXT)
    }

    pub fn without_context(self) -> Self {
        Self(self.0 & !NEEDS_CONTEXT)
    }

    pub fn without_end(self) -> Self {
        Self(self.0 & !CAN_END)
    }

    /// Returns this token as one that can start a term but not end it.
    pub fn to_start_only(self) -> Self {
        Self(self.index() << FLAG_BITS | CAN_START)
    }

    /// Returns this token as one that can end a phrase but not start it.
    pub fn to_end_only(self) -> Self {
        Self(self.index() << FLAG_BITS | CAN_END)
    }

    /// Returns this token as the end of the word that the previous token belongs to.
    pub fn to_attached(self) -> Self {
        Self(self.to_end_only().0 | IS_ATTACHED)
    }
}
