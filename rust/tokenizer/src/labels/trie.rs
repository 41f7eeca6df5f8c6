//! Assigns consecutive ids to sequences of integers, such as the tokens or the stems of terms.

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// The id of the empty sequence. Any id that no node has can serve as another root.
pub const ROOT: u32 = u32::MAX;

/// A sequence is its last element, appended to the sequence with `parent_id`.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Edge {
    pub parent_id: u32,
    pub element: u32,
}

/// A trie with a value at each node. Indexing it by id returns that value.
#[derive(Default)]
pub struct Trie<T> {
    hasher: RandomState,
    node_ids: HashTable<u32>,
    nodes: Vec<(Edge, T)>,
}

impl<T> Trie<T> {
    #[inline(always)]
    pub fn find(&self, edge: Edge) -> Option<u32> {
        let is_match = |&node_id: &u32| self.nodes[node_id as usize].0 == edge;
        self.node_ids.find(self.hasher.hash_one(edge), is_match).copied()
    }

    /// Adds a node for `edge`, which must be new, and returns its id.
    #[inline(always)]
    pub fn insert(&mut self, edge: Edge, value: T) -> u32 {
        let Self { hasher, node_ids, nodes } = self;
        let node_id = nodes.len() as u32;
        nodes.push((edge, value));
        let rehash = |&other_id: &u32| hasher.hash_one(nodes[other_id as usize].0);
        node_ids.insert_unique(hasher.hash_one(edge), node_id, rehash);
        node_id
    }

    pub fn get_edge(&self, node_id: u32) -> Edge {
        self.nodes[node_id as usize].0
    }

    /// Replaces the contents of `elements` with the sequence of a node, and returns its root.
    pub fn write_sequence(&self, mut node_id: u32, elements: &mut Vec<u32>) -> u32 {
        elements.clear();
        while let Some((edge, _)) = self.nodes.get(node_id as usize) {
            elements.push(edge.element);
            node_id = edge.parent_id;
        }
        elements.reverse();
        node_id
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.nodes.iter_mut().map(|(_, value)| value)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }
}

impl<T> Index<u32> for Trie<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, node_id: u32) -> &T {
        &self.nodes[node_id as usize].1
    }
}

impl<T> IndexMut<u32> for Trie<T> {
    #[inline(always)]
    fn index_mut(&mut self, node_id: u32) -> &mut T {
        &mut self.nodes[node_id as usize].1
    }
}
