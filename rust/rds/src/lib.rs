//! Reads versions 2 and 3 of R's binary serialization format, as `saveRDS` and `save` write it.
//!
//! `parse` makes one non-recursive pass over the decompressed stream, and builds a `Tree` with the
//! type of each object and the location of its data. Values are decoded only on request, so the
//! unrelated objects of a workspace cost little time or memory.

mod objects;
mod parse;
mod search;
mod stream;
mod tree;

pub use objects::{Encoding, Kind, RString};
pub use parse::parse;
pub use stream::{Error, Result};
pub use tree::{NodeId, Tree};
