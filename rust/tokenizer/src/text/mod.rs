//! Converts a text to normalized tokens, without regard to each token's neighbors.

pub mod markup;
pub mod normalizer;
pub mod segment;
pub mod tokenizer;
