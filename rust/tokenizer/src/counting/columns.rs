//! Gives each counted term its text, and its column in code point order.
//!
//! Only the single tokens are sorted as strings. A space sorts before every character of a token,
//! so a depth-first walk of the phrase trie, with each node's children in token order, then visits
//! the phrases in order too. A clitic is joined without a space, which can break that order, so a
//! vocabulary with clitics is checked and, if necessary, sorted again.

use topicterms_core::{Error, Executor};
use topicterms_vocabulary::{Term, Terms, TermsBuilder};

use crate::counting::shard::{CounterShard, PHRASE_FLAG, get_shard_index};
use crate::interner::TokenInterner;

/// The column of a trie node that is only the prefix of longer terms.
const NOT_COUNTED: u32 = u32::MAX;
/// Marks an edge to a suffix clitic, which sorts after its siblings since it has no space before it.
const SUFFIX_CLITIC_FLAG: u32 = 1 << 31;

pub struct TermColumns {
    pub terms: Terms,
    /// One for each shard.
    tries: Vec<PhraseTrie>,
}

impl TermColumns {
    pub fn new(
        executor: Executor,
        interner: &TokenInterner,
        shards: &mut [CounterShard],
    ) -> Result<Self, Error> {
        let tokens = interner.to_terms();
        let token_order = tokens.argsort();
        let mut sort_keys = vec![0; tokens.len()];
        for (rank, &index) in (0..).zip(&token_order) {
            let is_suffix = interner.tokenizer.is_suffix_clitic(tokens.text(index as usize));
            sort_keys[index as usize] = if is_suffix { rank | SUFFIX_CLITIC_FLAG } else { rank };
        }
        let shard_count = shards.len();
        let mut tries = executor
            .map_jobs(shards.iter_mut(), |shard| Ok(PhraseTrie::from_shard(shard, &sort_keys)))?;

        let mut terms = TermsBuilder::default();
        let mut text = String::new();
        let mut has_clitics = false;
        // Each entry has the length of its prefix in `text`, and the edge from that prefix.
        let mut stack = Vec::new();
        for &first in &token_order {
            let trie = &mut tries[get_shard_index(first, shard_count)];
            stack.push((0, Edge { sort_key: sort_keys[first as usize], term_id: first }));
            while let Some((prefix_length, Edge { sort_key, term_id })) = stack.pop() {
                text.truncate(prefix_length);
                let rank = sort_key & !SUFFIX_CLITIC_FLAG;
                let token = tokens.text(token_order[rank as usize] as usize);
                if term_id & PHRASE_FLAG != 0 {
                    match interner.tokenizer.needs_space(&text, token) {
                        true => text.push(' '),
                        false => has_clitics = true,
                    }
                }
                text.push_str(token);
                let node_index = trie.get_node_index(term_id);
                if trie.columns[node_index] != NOT_COUNTED {
                    trie.columns[node_index] = terms.len() as u32;
                    terms.push(Term::new(&text));
                }
                stack.extend(
                    trie.get_edges(node_index).iter().rev().map(|&edge| (text.len(), edge)),
                );
            }
            executor.check_cancelled()?;
        }

        let mut columns = Self { terms: terms.finish(), tries };
        // A caller's token can contain a space, and so equal a negated word.
        if has_clitics || tokens.array().iter().flatten().any(|token| token.contains(' ')) {
            columns.restore_order();
        }
        Ok(columns)
    }

    /// Sorts the terms if they are out of order, and gives equal terms the same column.
    fn restore_order(&mut self) {
        let terms = &self.terms;
        if (0..terms.len()).map(|index| terms.text(index)).is_sorted_by(|a, b| a < b) {
            return;
        }
        let mut order = Vec::from_iter(0..terms.len());
        // The stable sort takes linear time on input that is nearly sorted.
        order.sort_by_key(|&index| terms.text(index));
        let mut new_columns = vec![0; terms.len()];
        let mut distinct_indices = Vec::with_capacity(terms.len());
        for equal_indices in order.chunk_by(|&a, &b| terms.get(a) == terms.get(b)) {
            equal_indices
                .iter()
                .for_each(|&index| new_columns[index] = distinct_indices.len() as u32);
            distinct_indices.push(equal_indices[0]);
        }
        self.terms = terms.take(distinct_indices.into_iter());
        let columns = self.tries.iter_mut().flat_map(|trie| &mut trie.columns);
        for column in columns.filter(|column| **column != NOT_COUNTED) {
            *column = new_columns[*column as usize];
        }
    }

    pub fn get_column(&self, shard_index: usize, term_id: u32) -> u32 {
        let trie = &self.tries[shard_index];
        trie.columns[trie.get_node_index(term_id)]
    }
}

#[derive(Clone, Copy, Default)]
struct Edge {
    /// The rank of the phrase's last token among all tokens, perhaps with `SUFFIX_CLITIC_FLAG`.
    sort_key: u32,
    term_id: u32,
}

/// A shard's terms as compressed rows. The nodes are all tokens, and then the shard's phrases.
struct PhraseTrie {
    token_count: usize,
    /// Each node's edges are contiguous, and ascend by `sort_key`.
    edges: Vec<Edge>,
    edge_offsets: Vec<u32>,
    columns: Vec<u32>,
}

impl PhraseTrie {
    fn from_shard(shard: &mut CounterShard, sort_keys: &[u32]) -> Self {
        let phrase_ids = std::mem::take(&mut shard.phrase_ids);
        let node_count = sort_keys.len() + phrase_ids.len();
        let mut trie = Self {
            token_count: sort_keys.len(),
            edges: vec![Edge::default(); phrase_ids.len()],
            edge_offsets: vec![0; node_count + 1],
            columns: vec![NOT_COUNTED; node_count],
        };
        for entry in shard.counts_by_class.iter().flatten() {
            let node_index = trie.get_node_index(entry.term_id);
            trie.columns[node_index] = 0;
        }
        for &(prefix_id, _) in phrase_ids.keys() {
            let node_index = trie.get_node_index(prefix_id);
            trie.edge_offsets[node_index] += 1;
        }
        for index in 1..=node_count {
            trie.edge_offsets[index] += trie.edge_offsets[index - 1];
        }
        // Each node's edges are filled from their end, which leaves its offset at their start.
        for ((prefix_id, token_index), term_id) in phrase_ids {
            let node_index = trie.get_node_index(prefix_id);
            trie.edge_offsets[node_index] -= 1;
            let edge = Edge { sort_key: sort_keys[token_index as usize], term_id };
            trie.edges[trie.edge_offsets[node_index] as usize] = edge;
        }
        for bounds in trie.edge_offsets.windows(2) {
            let edges = &mut trie.edges[bounds[0] as usize..bounds[1] as usize];
            edges.sort_unstable_by_key(|edge| edge.sort_key);
        }
        trie
    }

    fn get_node_index(&self, term_id: u32) -> usize {
        let phrase_index = term_id.checked_sub(PHRASE_FLAG);
        phrase_index.map_or(term_id as usize, |index| self.token_count + index as usize)
    }

    fn get_edges(&self, node_index: usize) -> &[Edge] {
        &self.edges
            [self.edge_offsets[node_index] as usize..self.edge_offsets[node_index + 1] as usize]
    }
}
