//! Searches the nested lists of a file by the names of their items.

use std::collections::HashSet;

use crate::objects::Kind;
use crate::stream::Result;
use crate::tree::{NodeId, Tree};

/// Limits the size of the result. A user could not choose among more matches, and each path can be
/// long.
const MAX_MATCH_COUNT: usize = 10_000;

impl Tree {
    /// Returns each list that has an item with one of `names`, in file order. Each match comes with
    /// its path as an R expression, such as `fits[[2]]$beta`.
    pub fn find_lists_with_names(&self, names: &[String]) -> Result<Vec<(NodeId, String)>> {
        let mut matches = Vec::new();
        let mut path = String::new();
        // A depth-first search. Each entry is a list, the length of its parent's path, and the path
        // segment from the parent to the list.
        let mut stack = vec![(self.root, 0, String::new())];
        while let Some((list, parent_path_length, segment)) = stack.pop() {
            path.truncate(parent_path_length);
            path.push_str(&segment);
            let item_names = Vec::from_iter(
                self.names(list)?.into_iter().map(|name| name.map_or(&[][..], |(bytes, _)| bytes)),
            );
            let is_requested = |item_name| names.iter().any(|name| name.as_bytes() == item_name);
            if item_names.iter().copied().any(is_requested) {
                matches.push((list, path.clone()));
            }
            if matches.len() == MAX_MATCH_COUNT {
                break;
            }

            let items = self.items(list)?;
            let child_lists =
                items.iter().enumerate().filter(|(_, item)| self.kind(**item) == Kind::List);
            let mut used_names = HashSet::new();
            let first_child_index = stack.len();
            for (index, &child) in child_lists {
                // A child with no name, or with the name of an earlier list, is addressed by index.
                let unique_name = item_names
                    .get(index)
                    .filter(|name| !name.is_empty() && used_names.insert(**name));
                let segment = match unique_name {
                    Some(name) if path.is_empty() => String::from_utf8_lossy(name).into(),
                    Some(name) => format!("${}", String::from_utf8_lossy(name)),
                    None => format!("[[{}]]", index + 1),
                };
                stack.push((child, path.len(), segment));
            }
            // Reverse the children, so that they are popped in file order.
            stack[first_child_index..].reverse();
        }
        Ok(matches)
    }
}
