//! Counts the words and phrases of each class of documents.

pub mod batch;
mod chunk_cache;
mod chunks;
mod columns;
pub mod counter;
mod encoder;
pub mod partition;
pub mod shard;
