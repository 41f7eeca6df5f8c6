//! The output of the parser: a node for each object, and the buffered data.

/// R's type codes, from `Rinternals.h` and `serialize.c`.
pub mod type_code {
    pub const SYMBOL: u8 = 1;
    pub const PAIRLIST: u8 = 2;
    pub const CLOSURE: u8 = 3;
    pub const ENVIRONMENT: u8 = 4;
    pub const PROMISE: u8 = 5;
    pub const CALL: u8 = 6;
    pub const SPECIAL: u8 = 7;
    pub const BUILTIN: u8 = 8;
    pub const CHARS: u8 = 9;
    pub const LOGICAL: u8 = 10;
    pub const INTEGER: u8 = 13;
    pub const REAL: u8 = 14;
    pub const COMPLEX: u8 = 15;
    pub const STRINGS: u8 = 16;
    pub const DOTS: u8 = 17;
    pub const LIST: u8 = 19;
    pub const EXPRESSIONS: u8 = 20;
    pub const BYTECODE: u8 = 21;
    pub const POINTER: u8 = 22;
    pub const WEAK_REFERENCE: u8 = 23;
    pub const RAW: u8 = 24;
    pub const S4: u8 = 25;
    pub const ALTREP: u8 = 238;
    pub const PAIRLIST_WITH_ATTRIBUTES: u8 = 239;
    pub const CALL_WITH_ATTRIBUTES: u8 = 240;
    pub const BASE_ENVIRONMENT: u8 = 241;
    pub const EMPTY_ENVIRONMENT: u8 = 242;
    pub const CELL_REFERENCE: u8 = 243;
    pub const CELL_DEFINITION: u8 = 244;
    pub const PERSISTENT: u8 = 247;
    pub const PACKAGE: u8 = 248;
    pub const NAMESPACE: u8 = 249;
    pub const BASE_NAMESPACE: u8 = 250;
    pub const NULL: u8 = 254;
    pub const REFERENCE: u8 = 255;
}

/// The index of an object in `Tree::nodes`.
pub type NodeId = usize;
/// The node of R's `NULL`. It also stands for special objects without data, such as the global
/// environment.
pub const NULL_ID: NodeId = 0;

/// The location of the raw bytes of a vector or symbol.
#[derive(Clone, Copy, Default)]
pub enum DataLocation {
    #[default]
    None,
    /// The data starts at this offset in `Tree::buffer`.
    Buffered(usize),
    /// The parser skipped the data, which starts at this offset in the stream.
    Skipped(u64),
}

#[derive(Default)]
pub struct Node {
    pub type_code: u8,
    pub has_attributes: bool,
    /// The number of elements of an atomic vector.
    pub length: u64,
    pub data: DataLocation,
    /// The nested objects, in file order. A cons cell of a pairlist has optional attributes, an
    /// optional tag, its value and the next cell. A vector or list has its attributes last.
    pub children: Vec<NodeId>,
}

/// The parsed objects of one file.
pub struct Tree {
    pub(crate) nodes: Vec<Node>,
    /// Raw data in the file's encoding. Numbers are big-endian, and each string is its flags, its
    /// length and its bytes.
    pub(crate) buffer: Vec<u8>,
    /// The size of the decompressed stream in bytes.
    pub(crate) stream_size: u64,
    /// Returns whether an allocation of a given number of bytes would fit in memory.
    pub(crate) can_allocate: fn(usize) -> bool,
    pub root: NodeId,
    /// The name of the encoding of `Encoding::Native` strings. Format version 2 does not record it.
    pub encoding: Option<String>,
}
