//! Partitions the terms of a batch among the shards of a counter.
//!
//! All terms that start at one token are prefixes of the longest, and belong to one shard. Each
//! part of the batch copies that longest term to the queue of its shard. Each shard then reads only
//! its own queues, so a token is read a constant number of times, whatever the number of threads.

use topicterms_core::{Error, Executor};

use crate::counting::batch::Part;
use crate::interner::TokenInterner;
use crate::token_id::TokenId;

const IS_FIRST: u32 = 1;
const STARTS_SENTENCE: u32 = 2;
const CAN_END: u32 = 4;
const FLAG_BITS: u32 = 3;
const INITIAL_QUEUE_CAPACITY: usize = 256;
/// A longer document is queued in sections of this many tokens, which bounds the buffers.
const TOKENS_PER_SECTION: usize = 1 << 16;

/// One token of a term, with the term's document.
#[derive(Clone, Copy)]
pub struct QueuedToken {
    index_and_flags: u32,
    /// The index of the document in its part.
    document_index: u32,
}

impl QueuedToken {
    pub fn index(self) -> u32 {
        self.index_and_flags >> FLAG_BITS
    }

    /// Returns whether this token starts a term. Otherwise it extends the previous one's.
    pub fn is_first(self) -> bool {
        self.index_and_flags & IS_FIRST != 0
    }

    /// Returns whether this first token is capitalized and starts a sentence.
    pub fn starts_sentence(self) -> bool {
        self.index_and_flags & STARTS_SENTENCE != 0
    }

    /// Returns whether the tokens from the first to this one are a term.
    pub fn can_end(self) -> bool {
        self.index_and_flags & CAN_END != 0
    }
}

/// The longest term that starts at a token.
pub struct LongestTerm {
    pub token_count: usize,
    pub shard_index: usize,
    pub is_capitalized: bool,
}

/// The queues of all shards, in one allocation of their exact size.
struct PackedQueues {
    tokens: Vec<QueuedToken>,
    /// The offset of each shard's queue, followed by the length of `tokens`.
    offsets: Vec<usize>,
}

impl PackedQueues {
    /// Moves the tokens out of `queues`, which keep their capacity.
    fn take_from(queues: &mut [Vec<QueuedToken>]) -> Self {
        let tokens = queues.concat();
        let mut offsets = vec![0];
        for queue in queues {
            offsets.push(offsets[offsets.len() - 1] + queue.len());
            queue.clear();
        }
        Self { tokens, offsets }
    }

    fn get_queue(&self, shard_index: usize) -> &[QueuedToken] {
        &self.tokens[self.offsets[shard_index]..self.offsets[shard_index + 1]]
    }
}

struct PartitionedPart {
    /// There is more than one element only if the part has a long document.
    sections: Vec<PackedQueues>,
    classes: Vec<u32>,
}

pub struct PartitionedBatch {
    parts: Vec<PartitionedPart>,
}

impl PartitionedBatch {
    /// `find_longest_term` gets a document's tokens from one that can start a term.
    pub fn new(
        executor: Executor,
        interner: &TokenInterner,
        parts: Vec<Part>,
        shard_count: usize,
        find_longest_term: impl Fn(&[TokenId]) -> LongestTerm + Sync,
    ) -> Result<Self, Error> {
        let create_queues =
            || Vec::from_iter((0..shard_count).map(|_| Vec::with_capacity(INITIAL_QUEUE_CAPACITY)));
        let partition_part = |queues: &mut Vec<Vec<QueuedToken>>, part: Part| {
            let (mut sections, mut classes, mut starts) = (Vec::new(), Vec::new(), Vec::new());
            part.for_each_document(interner, |class, tokens| {
                let mut starts_sentence = true;
                for (section_index, section) in tokens.chunks(TOKENS_PER_SECTION).enumerate() {
                    if section_index > 0 {
                        sections.push(PackedQueues::take_from(queues));
                    }
                    // A term can extend beyond its section.
                    let tokens = &tokens[section_index * TOKENS_PER_SECTION..];
                    for &(start, starts_sentence) in
                        find_starts(section, &mut starts_sentence, &mut starts)
                    {
                        let tokens = &tokens[start as usize..];
                        let term = find_longest_term(tokens);
                        push_term(
                            &mut queues[term.shard_index],
                            &tokens[..term.token_count],
                            term.is_capitalized & starts_sentence,
                            classes.len() as u32,
                        );
                    }
                }
                classes.push(class);
            });
            sections.push(PackedQueues::take_from(queues));
            Ok(PartitionedPart { sections, classes })
        };
        let parts =
            executor.map_jobs_with_scratch(parts.into_iter(), create_queues, partition_part)?;
        Ok(Self { parts })
    }

    /// Calls `visit` with each token of a shard, its class and its document's number, in order.
    ///
    /// `document_count` is the number of earlier documents, and is increased by those of the batch.
    /// The numbers start at 1, and wrap around.
    #[inline(always)]
    pub fn for_each_token(
        &self,
        executor: Executor,
        shard_index: usize,
        document_count: &mut u32,
        mut visit: impl FnMut(QueuedToken, u32, u32),
    ) -> Result<(), Error> {
        for PartitionedPart { sections, classes } in &self.parts {
            let first_number = document_count.wrapping_add(1);
            for section in sections {
                for &token in section.get_queue(shard_index) {
                    let class = classes[token.document_index as usize];
                    visit(token, class, first_number.wrapping_add(token.document_index));
                }
                executor.check_cancelled()?;
            }
            *document_count = document_count.wrapping_add(classes.len() as u32);
        }
        Ok(())
    }
}

#[inline(always)]
fn push_term(
    queue: &mut Vec<QueuedToken>,
    term: &[TokenId],
    starts_sentence: bool,
    document_index: u32,
) {
    let mut first_flags = IS_FIRST | (u32::from(starts_sentence) * STARTS_SENTENCE);
    for token in term {
        let flags = std::mem::take(&mut first_flags) | (u32::from(token.can_end()) * CAN_END);
        queue.push(QueuedToken {
            index_and_flags: token.index() << FLAG_BITS | flags,
            document_index,
        });
    }
}

/// Returns the offset of each token that can start a term, and whether it starts a sentence.
///
/// `starts_sentence` is that flag for the first of `tokens`, and becomes that of the token after
/// them. The result is a slice of `buffer`. The loop is branchless, since stop words are
/// unpredictable.
#[inline(always)]
fn find_starts<'a>(
    tokens: &[TokenId],
    starts_sentence: &mut bool,
    buffer: &'a mut Vec<(u32, bool)>,
) -> &'a [(u32, bool)] {
    buffer.resize(buffer.len().max(tokens.len()), (0, false));
    let mut start_count = 0;
    for (offset, &token) in (0..).zip(tokens) {
        buffer[start_count] = (offset, *starts_sentence);
        start_count += usize::from(token.can_start());
        *starts_sentence =
            (token == TokenId::BREAK) | (*starts_sentence & (token == TokenId::INNER_BREAK));
    }
    &buffer[..start_count]
}

/// Returns the number of tokens in the longest term of up to `max_words` words at the start of
/// `tokens`. `is_connector` tells whether a stop word may occur inside a phrase.
#[inline(always)]
pub fn measure_longest_term(
    tokens: &[TokenId],
    max_words: usize,
    is_connector: impl Fn(TokenId) -> bool,
) -> usize {
    let mut length = 1;
    let mut word_count = 1;
    for (index, &token) in tokens.iter().enumerate().skip(1) {
        word_count += usize::from(!token.is_attached());
        if word_count > max_words || token.is_break() {
            break;
        }
        if token.can_end() {
            length = index + 1;
        } else if !(token.can_start() || token.is_attached() || is_connector(token)) {
            break;
        }
    }
    length
}
