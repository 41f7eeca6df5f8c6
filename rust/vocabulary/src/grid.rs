//! Detects long tables that list every (topic, term) pair once and in a regular order, as most
//! writers do. The value column of such a table is already a matrix, so it needs no pivot.
//!
//! The rows form blocks of equal length. In topic-major order, a block has one topic and every
//! term. In term-major order, it has one term and every topic. The first topic ids determine the
//! order and the block length, and every block is then compared with the axes that they imply.

use std::ops::Range;

use crate::column::TermColumn;
use crate::index::find_duplicate;
use crate::terms::Terms;

pub struct Grid {
    /// True if the rows of each topic are contiguous, and false if the rows of each term are.
    pub is_topic_major: bool,
    pub topic_ids: Vec<i64>,
    pub terms: Terms,
}

/// Returns the axes of the grid that `rows` form, or `None` if it is incomplete or irregular.
pub fn detect_grid(
    topic_column: &[i64],
    term_column: &TermColumn,
    rows: Range<usize>,
) -> Option<Grid> {
    let row_topics = topic_column.get(rows.clone())?;
    let first_row = rows.start;
    let first_topic = *row_topics.first()?;
    let run_length = row_topics.iter().take_while(|&&topic| topic == first_topic).count();
    let is_topic_major = run_length > 1;
    let block_length = match is_topic_major {
        true => run_length,
        false => 1 + row_topics[1..].iter().take_while(|&&topic| topic != first_topic).count(),
    };
    if !rows.len().is_multiple_of(block_length) {
        return None;
    }
    let (topic_ids, terms) = if is_topic_major {
        (
            Vec::from_iter(row_topics.iter().copied().step_by(block_length)),
            term_column.take_strided(first_row..first_row + block_length, 1),
        )
    } else {
        (row_topics[..block_length].to_vec(), term_column.take_strided(rows, block_length))
    };
    let is_block_regular = |(block_index, block_topics): (usize, &[i64])| {
        let block_start = first_row + block_index * block_length;
        let block_rows = block_start..block_start + block_length;
        if is_topic_major {
            let mut expected_terms = terms.iter();
            block_topics
                .iter()
                .fold(true, |are_equal, &id| are_equal & (id == topic_ids[block_index]))
                && term_column.all(block_rows, |term| expected_terms.next() == Some(term))
        } else {
            let expected_term = terms.get(block_index);
            block_topics == topic_ids && term_column.all(block_rows, |term| term == expected_term)
        }
    };
    let mut sorted_ids = topic_ids.clone();
    sorted_ids.sort_unstable();
    let is_regular = sorted_ids.is_sorted_by(|a, b| a < b)
        && row_topics.chunks(block_length).enumerate().all(is_block_regular)
        && find_duplicate(&terms).is_none();
    is_regular.then_some(Grid { is_topic_major, topic_ids, terms })
}
