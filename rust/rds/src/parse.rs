//! The parser, which builds a `Tree` in one pass over the stream.
//!
//! The format is a pre-order traversal of R's object graph, and has no index, so every object must
//! be parsed in order to find the next. Nesting can be arbitrarily deep, so the parser uses an
//! explicit stack of tasks instead of recursion. Each entry has a repeat count, so a list takes one
//! entry however long it claims to be.
//!
//! # Buffering
//!
//! The source is usually a decompressor, in which a backward seek decompresses the file again. The
//! parser therefore copies the raw bytes of strings and vectors to `Tree::buffer`. A workspace can
//! also have very large vectors that the caller never reads. A vector of more than
//! `MAX_SMALL_VECTOR_BYTES` is therefore skipped if it would grow the buffer beyond
//! `MAX_BUFFERED_BYTES`. Its node records the stream offset, and `Tree::read_numbers` seeks there
//! on request. Strings and small vectors are always buffered.
//!
//! A small compressed file can expand to any size, and a failed allocation aborts the process. The
//! parser therefore tracks its approximate memory use, and calls `can_allocate` each time that it
//! passes a multiple of `MEMORY_CHECK_INTERVAL`.

use std::io::BufRead;

use crate::stream::{Error, Result, Stream};
use crate::tree::{DataLocation, NULL_ID, Node, NodeId, Tree, type_code};

const HAS_ATTRIBUTES_FLAG: i32 = 1 << 9;
const HAS_TAG_FLAG: i32 = 1 << 10;
/// A vector of up to this size is always buffered.
const MAX_SMALL_VECTOR_BYTES: u64 = 1 << 20;
/// A larger vector is buffered only if the buffer then stays within this size.
const MAX_BUFFERED_BYTES: u64 = 1 << 27;
/// The number of allocated bytes between two checks of the memory limit.
const MEMORY_CHECK_INTERVAL: usize = 1 << 24;
/// A placeholder node whose only child is the root object.
const ROOT_PARENT_ID: NodeId = 1;

/// An element that the parser expects next in the stream.
#[derive(Clone, Copy)]
enum Task {
    /// An object, which is added to the children of this node unless that is `NULL_ID`.
    ChildOf(NodeId),
    /// The body of a bytecode object: its instructions and its constant pool.
    Bytecode,
    /// The length of a constant pool, followed by that number of constants.
    ConstantPool,
    /// One constant of a constant pool.
    Constant,
    /// The head or tail of a call or pairlist within a constant pool.
    ConsCell,
}

struct Parser<R> {
    stream: Stream<R>,
    tree: Tree,
    /// The symbols, environments and other objects that a later reference can name by index.
    reference_table: Vec<NodeId>,
    /// The stack of pending tasks, each with its repeat count. The last entry is read first.
    task_stack: Vec<(Task, u64)>,
    /// The approximate memory use of the parser and the tree.
    allocated_bytes: usize,
}

/// Parses a decompressed `.rds` or `.RData` stream.
///
/// `can_allocate` returns whether an allocation of a given number of bytes would fit in memory.
pub fn parse(source: impl BufRead, can_allocate: fn(usize) -> bool) -> Result<Tree> {
    let mut stream = Stream { source, offset: 0 };
    let encoding = read_header(&mut stream)?;
    let tree = Tree {
        // These are the nodes `NULL_ID` and `ROOT_PARENT_ID`.
        nodes: vec![Node::default(), Node::default()],
        buffer: Vec::new(),
        stream_size: 0,
        can_allocate,
        root: NULL_ID,
        encoding,
    };
    let mut parser = Parser {
        stream,
        tree,
        reference_table: Vec::new(),
        task_stack: vec![(Task::ChildOf(ROOT_PARENT_ID), 1)],
        allocated_bytes: 0,
    };
    while let Some((task, repeat_count)) = parser.task_stack.pop() {
        parser.push_task(task, repeat_count - 1);
        parser.run_task(task)?;
    }
    parser.stream.skip_to_end()?;
    let root = parser.tree.nodes[ROOT_PARENT_ID].children[0];
    Ok(Tree { root, stream_size: parser.stream.offset, ..parser.tree })
}

/// Validates the header, and returns the name of the native encoding if the header has one.
fn read_header(stream: &mut Stream<impl BufRead>) -> Result<Option<String>> {
    let mut format_marker = stream.read_array()?;
    // `save` writes "RDX2\n" or "RDX3\n" before the format marker.
    if &format_marker == b"RD" && matches!(&stream.read_array()?, b"X2\n" | b"X3\n") {
        format_marker = stream.read_array()?;
    }
    if &format_marker != b"X\n" {
        return Err(Error::Corrupt(format!(
            "the file is not in R's default binary format: its format marker is \"{}\"; \
             expected \"X\\n\"",
            format_marker.escape_ascii()
        )));
    }
    let format_version = stream.read_i32()?;
    let _writer_version = stream.read_i32()?;
    let _min_reader_version = stream.read_i32()?;
    match format_version {
        2 => Ok(None),
        3 => {
            let length = stream.read_length()?;
            let mut encoding_name = Vec::new();
            stream.consume_bytes(length, Some(&mut encoding_name))?;
            Ok(Some(String::from_utf8_lossy(&encoding_name).into()))
        }
        _ => Err(Error::Corrupt(format!(
            "the serialization format version is {format_version}; expected 2 or 3"
        ))),
    }
}

impl<R: BufRead> Parser<R> {
    fn push_task(&mut self, task: Task, repeat_count: u64) {
        if repeat_count > 0 {
            self.task_stack.push((task, repeat_count));
        }
    }

    /// Records that `byte_count` more bytes will be allocated, and periodically checks the limit.
    fn track_allocation(&mut self, byte_count: usize) -> Result<()> {
        let previous_bytes = self.allocated_bytes;
        self.allocated_bytes = previous_bytes.saturating_add(byte_count);
        if self.allocated_bytes / MEMORY_CHECK_INTERVAL > previous_bytes / MEMORY_CHECK_INTERVAL {
            // A growing `Vec` allocates twice its size before it frees its old allocation.
            self.tree.check_memory_limit(self.allocated_bytes.saturating_mul(2))?;
        }
        Ok(())
    }

    fn run_task(&mut self, task: Task) -> Result<()> {
        self.track_allocation(size_of::<NodeId>() + size_of::<(Task, u64)>())?;
        match task {
            Task::ChildOf(parent) => {
                let child = self.read_object()?;
                if parent != NULL_ID {
                    self.tree.nodes[parent].children.push(child);
                }
            }
            Task::Bytecode => {
                self.push_task(Task::ConstantPool, 1);
                self.push_task(Task::ChildOf(NULL_ID), 1);
            }
            Task::ConstantPool => {
                let constant_count = self.stream.read_length()?;
                self.push_task(Task::Constant, constant_count);
            }
            Task::Constant | Task::ConsCell => match self.stream.read_i32()? as u8 {
                type_code::BYTECODE if matches!(task, Task::Constant) => {
                    self.push_task(Task::Bytecode, 1)
                }
                type_code::CELL_REFERENCE => _ = self.stream.read_i32()?,
                type_code::CELL_DEFINITION => {
                    let _cell_index = self.stream.read_i32()?;
                    let code = self.stream.read_i32()?;
                    self.push_constant_tasks(code as u8);
                }
                code => self.push_constant_tasks(code),
            },
        }
        Ok(())
    }

    /// Schedules the contents of a bytecode constant with the type `code`.
    ///
    /// In a constant pool, a call or pairlist has a special encoding: its optional attributes and
    /// its tag as ordinary objects, then its head and tail. Anything else is one ordinary object.
    fn push_constant_tasks(&mut self, code: u8) {
        let (cell_count, object_count) = match code {
            type_code::CALL | type_code::PAIRLIST => (2, 1),
            type_code::CALL_WITH_ATTRIBUTES | type_code::PAIRLIST_WITH_ATTRIBUTES => (2, 2),
            _ => (0, 1),
        };
        self.push_task(Task::ConsCell, cell_count);
        self.push_task(Task::ChildOf(NULL_ID), object_count);
    }

    /// Reads the flags and inline data of an object, and schedules its children.
    fn read_object(&mut self) -> Result<NodeId> {
        let flags = self.stream.read_i32()?;
        let id = self.tree.nodes.len();
        let has_attributes = flags & HAS_ATTRIBUTES_FLAG != 0;
        let mut node = Node { type_code: flags as u8, has_attributes, ..Node::default() };
        // This count excludes the attributes.
        let mut child_count = 0;
        match node.type_code {
            type_code::BASE_ENVIRONMENT
            | type_code::EMPTY_ENVIRONMENT
            | type_code::BASE_NAMESPACE..=type_code::NULL => return Ok(NULL_ID),
            type_code::REFERENCE => return self.read_reference(flags),
            type_code::SYMBOL => node.data = self.read_strings(1)?,
            type_code::PERSISTENT | type_code::PACKAGE | type_code::NAMESPACE => {
                let _reserved = self.stream.read_i32()?;
                let string_count = self.stream.read_length()?;
                self.read_strings(string_count)?;
            }
            type_code::PAIRLIST
            | type_code::CALL
            | type_code::CLOSURE
            | type_code::PROMISE
            | type_code::DOTS => child_count = 2 + u64::from(flags & HAS_TAG_FLAG != 0),
            type_code::ENVIRONMENT => {
                let _is_locked = self.stream.read_i32()?;
                child_count = 3;
                node.has_attributes = true;
            }
            type_code::ALTREP => {
                child_count = 2;
                node.has_attributes = true;
            }
            type_code::POINTER => child_count = 2,
            type_code::WEAK_REFERENCE | type_code::S4 => {}
            type_code::BYTECODE => _ = self.stream.read_i32()?,
            type_code::SPECIAL | type_code::BUILTIN | type_code::CHARS => {
                let length = self.stream.read_i32()?.max(0);
                self.stream.consume_bytes(length as u64, None)?;
            }
            type_code::LOGICAL | type_code::INTEGER => self.read_vector(&mut node, 4)?,
            type_code::REAL => self.read_vector(&mut node, 8)?,
            type_code::COMPLEX => self.read_vector(&mut node, 16)?,
            type_code::RAW => self.read_vector(&mut node, 1)?,
            type_code::STRINGS => {
                node.length = self.stream.read_length()?;
                node.data = self.read_strings(node.length)?;
            }
            type_code::LIST | type_code::EXPRESSIONS => child_count = self.stream.read_length()?,
            code => {
                return Err(Error::Corrupt(format!(
                    "an object has the unknown R type code {code}"
                )));
            }
        }
        if matches!(
            node.type_code,
            type_code::SYMBOL
                | type_code::PERSISTENT
                | type_code::PACKAGE
                | type_code::NAMESPACE
                | type_code::ENVIRONMENT
                | type_code::POINTER
                | type_code::WEAK_REFERENCE
        ) {
            self.reference_table.push(id);
        }
        self.push_task(Task::ChildOf(id), child_count.saturating_add(node.has_attributes.into()));
        self.push_task(Task::Bytecode, (node.type_code == type_code::BYTECODE).into());
        self.track_allocation(size_of::<Node>())?;
        self.tree.nodes.push(node);
        Ok(id)
    }

    /// Resolves a reference to an earlier object. Its one-based index is in the high bits of
    /// `flags`, or follows in the stream if those bits are zero.
    fn read_reference(&mut self, flags: i32) -> Result<NodeId> {
        let index = if flags >> 8 == 0 { self.stream.read_i32()? } else { flags >> 8 };
        self.reference_table.get((index as usize).wrapping_sub(1)).copied().ok_or_else(|| {
            Error::Corrupt(format!(
                "reference index {index} is out of range for a table of {} objects",
                self.reference_table.len()
            ))
        })
    }

    /// Reads the length of an atomic vector into `node`, and buffers or skips its data.
    fn read_vector(&mut self, node: &mut Node, element_size: u64) -> Result<()> {
        node.length = self.stream.read_length()?;
        let byte_count = node.length.saturating_mul(element_size);
        let buffered_bytes = self.tree.buffer.len();
        if byte_count > MAX_SMALL_VECTOR_BYTES
            && byte_count.saturating_add(buffered_bytes as u64) > MAX_BUFFERED_BYTES
        {
            node.data = DataLocation::Skipped(self.stream.offset);
            return self.stream.consume_bytes(byte_count, None);
        }
        node.data = DataLocation::Buffered(buffered_bytes);
        self.track_allocation(byte_count as usize)?;
        self.stream.consume_bytes(byte_count, Some(&mut self.tree.buffer))
    }

    /// Validates `string_count` consecutive strings, and copies them to the buffer.
    fn read_strings(&mut self, string_count: u64) -> Result<DataLocation> {
        let start = self.tree.buffer.len();
        for _ in 0..string_count {
            let flags = self.stream.read_i32()?;
            let length = self.stream.read_i32()?;
            if flags as u8 != type_code::CHARS || flags & HAS_ATTRIBUTES_FLAG != 0 || length < -1 {
                return Err(make_string_header_error(flags, length));
            }
            self.track_allocation(2 * size_of::<i32>() + length.max(0) as usize)?;
            self.tree.buffer.extend([flags, length].map(i32::to_be_bytes).as_flattened());
            self.stream.consume_bytes(length.max(0) as u64, Some(&mut self.tree.buffer))?;
        }
        Ok(DataLocation::Buffered(start))
    }
}

#[cold]
fn make_string_header_error(flags: i32, length: i32) -> Error {
    Error::Corrupt(format!("expected a string header; got flags {flags:#x} and length {length}"))
}
