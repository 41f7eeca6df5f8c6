//! Accessors for the kind, attributes and values of a parsed object.
//!
//! R can store a vector in an alternative representation (ALTREP), which consists of a class and a
//! state. The accessors resolve the common classes: wrappers around an ordinary vector, compact
//! sequences such as `1:n`, and numbers whose conversion to strings is deferred.

use std::io::{BufRead, Seek, SeekFrom};

use crate::stream::{Error, Result, Stream};
use crate::tree::{DataLocation, NULL_ID, NodeId, Tree, type_code};

/// The category of an object, which determines the accessors that apply to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Logicals,
    Integers,
    Reals,
    Strings,
    /// Numbers that R converts to strings lazily (the ALTREP class `deferred_string`).
    NumbersAsStrings,
    /// A list, a pairlist, or an S4 object, whose items are its slots.
    List,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Latin1,
    /// The encoding of the R session that wrote the file. See `Tree::encoding`.
    Native,
}

/// The bytes and encoding of a string, or `None` for NA.
pub type RString<'a> = Option<(&'a [u8], Encoding)>;

/// The bits of a string's flags that specify its encoding.
const LATIN1_FLAG: i32 = 1 << 14;
const UTF8_OR_ASCII_FLAGS: i32 = 1 << 15 | 1 << 18;
/// A compact sequence of up to this length is always expanded. A longer one is plausible only as
/// an index of other data in the file, so its length must not exceed the size of the stream.
const MAX_UNCHECKED_SEQUENCE_LENGTH: u64 = 1 << 16;
/// The estimated size of the object that a caller creates for each list item or string.
const BYTES_PER_ITEM: usize = 160;
/// The estimated number of copies that a caller makes of strings and numbers.
const COPY_COUNT: usize = 3;

impl Tree {
    /// Returns the class name and the state of an ALTREP vector, or `None` for any other object.
    fn get_altrep(&self, id: NodeId) -> Option<(&[u8], NodeId)> {
        let node = &self.nodes[id];
        if node.type_code != type_code::ALTREP {
            return None;
        }
        let (_, class) = self.iter_pairlist(node.children[0]).next()?;
        Some((self.get_symbol_name(class)?, node.children[1]))
    }

    /// Returns the object that has the values of `id`, after removing any ALTREP wrappers.
    fn resolve_wrappers(&self, mut id: NodeId) -> NodeId {
        loop {
            id = match self.get_altrep(id) {
                Some((class, state)) if class.starts_with(b"wrap_") => self.get_first_value(state),
                // The ALTREP classes of the R package arrow save an ordinary vector as their state.
                Some((class, state)) if class.starts_with(b"arrow::array_") => state,
                _ => return id,
            }
        }
    }

    /// Returns `Error::OutOfMemory` if `byte_count` more bytes cannot be allocated.
    pub(crate) fn check_memory_limit(&self, byte_count: usize) -> Result<()> {
        if (self.can_allocate)(byte_count) { Ok(()) } else { Err(Error::OutOfMemory) }
    }

    fn get_symbol_name(&self, id: NodeId) -> Option<&[u8]> {
        if self.nodes[id].type_code != type_code::SYMBOL {
            return None;
        }
        let (name, _) = self.iter_strings(id, 1).next()??;
        Some(name)
    }

    /// Iterates over the (tag, value) of each cons cell of a pairlist. A missing tag is `NULL_ID`.
    fn iter_pairlist(&self, mut id: NodeId) -> impl Iterator<Item = (NodeId, NodeId)> {
        std::iter::from_fn(move || {
            let node = &self.nodes[id];
            if node.type_code != type_code::PAIRLIST {
                return None;
            }
            let (tag, value, next) = match node.children[node.has_attributes.into()..] {
                [tag, value, next] => (tag, value, next),
                [value, next] => (NULL_ID, value, next),
                _ => return None,
            };
            id = next;
            Some((tag, value))
        })
    }

    /// Returns the first value of `pairlist`, or `NULL_ID` if it has none.
    fn get_first_value(&self, pairlist: NodeId) -> NodeId {
        self.iter_pairlist(pairlist).next().map_or(NULL_ID, |(_, value)| value)
    }

    /// Returns the pairlist of an object's attributes, or `NULL_ID` if it has none.
    fn get_attribute_list(&self, id: NodeId) -> NodeId {
        let node = &self.nodes[id];
        let child = if node.type_code == type_code::PAIRLIST {
            node.children.first()
        } else {
            node.children.last()
        };
        child.copied().filter(|_| node.has_attributes).unwrap_or(NULL_ID)
    }

    /// Returns the value of the attribute called `name`.
    pub fn attribute(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self.iter_pairlist(self.get_attribute_list(id))
            .find(|&(tag, _)| self.get_symbol_name(tag) == Some(name.as_bytes()))
            .map(|(_, value)| value)
    }

    pub fn kind(&self, id: NodeId) -> Kind {
        let id = self.resolve_wrappers(id);
        let altrep_class = self.get_altrep(id).map(|(class, _)| class);
        match (self.nodes[id].type_code, altrep_class) {
            (type_code::LOGICAL, _) => Kind::Logicals,
            (type_code::INTEGER, _) | (_, Some(b"compact_intseq")) => Kind::Integers,
            (type_code::REAL, _) | (_, Some(b"compact_realseq")) => Kind::Reals,
            (type_code::STRINGS, _) => Kind::Strings,
            (_, Some(b"deferred_string")) => Kind::NumbersAsStrings,
            (type_code::LIST | type_code::PAIRLIST | type_code::S4, _) => Kind::List,
            _ => Kind::Other,
        }
    }

    /// Returns the pairlist that has the items of a pairlist or an S4 object, and otherwise `None`.
    fn get_item_pairlist(&self, id: NodeId) -> Option<NodeId> {
        match self.nodes[id].type_code {
            type_code::PAIRLIST => Some(id),
            type_code::S4 => Some(self.get_attribute_list(id)),
            _ => None,
        }
    }

    /// Returns the items of an object of `Kind::List`. Any other object has none.
    pub fn items(&self, id: NodeId) -> Result<Vec<NodeId>> {
        let id = self.resolve_wrappers(id);
        let node = &self.nodes[id];
        self.check_memory_limit(node.children.len() * BYTES_PER_ITEM)?;
        Ok(match self.get_item_pairlist(id) {
            Some(pairlist) => self.iter_pairlist(pairlist).map(|(_, value)| value).collect(),
            None if node.type_code == type_code::LIST => {
                let item_count = node.children.len() - usize::from(node.has_attributes);
                node.children[..item_count].to_vec()
            }
            None => Vec::new(),
        })
    }

    /// Returns the tags of a pairlist, the slot names of an S4 object, or the `names` attribute.
    pub fn names(&self, id: NodeId) -> Result<Vec<RString<'_>>> {
        let get_tag_name = |(tag, _): (NodeId, NodeId)| {
            self.get_symbol_name(tag).map(|name| (name, Encoding::Native))
        };
        match self.get_item_pairlist(id) {
            Some(pairlist) => Ok(self.iter_pairlist(pairlist).map(get_tag_name).collect()),
            None => self.strings(self.attribute(id, "names").unwrap_or(NULL_ID)),
        }
    }

    /// Returns the elements of an object of `Kind::Strings`. Any other object has none.
    pub fn strings(&self, id: NodeId) -> Result<Vec<RString<'_>>> {
        let id = self.resolve_wrappers(id);
        let node = &self.nodes[id];
        let string_count = if node.type_code == type_code::STRINGS { node.length } else { 0 };
        let byte_count: usize =
            self.iter_strings(id, string_count).flatten().map(|(bytes, _)| bytes.len()).sum();
        self.check_memory_limit(string_count as usize * BYTES_PER_ITEM + byte_count * COPY_COUNT)?;
        Ok(self.iter_strings(id, string_count).collect())
    }

    /// Decodes the first `string_count` strings of a node from `buffer`.
    fn iter_strings(&self, id: NodeId, string_count: u64) -> impl Iterator<Item = RString<'_>> {
        let mut offset =
            if let DataLocation::Buffered(start) = self.nodes[id].data { start } else { 0 };
        (0..string_count).map(move |_| {
            let read_i32 =
                |offset: usize| i32::from_be_bytes(*self.buffer[offset..].first_chunk().unwrap());
            let flags = read_i32(offset);
            // NA has a length of −1.
            let length = read_i32(offset + 4);
            let start = offset + 8;
            offset = start + length.max(0) as usize;
            let encoding = if flags & UTF8_OR_ASCII_FLAGS != 0 {
                Encoding::Utf8
            } else if flags & LATIN1_FLAG != 0 {
                Encoding::Latin1
            } else {
                Encoding::Native
            };
            (length >= 0).then(|| (&self.buffer[start..offset], encoding))
        })
    }

    /// Appends the numbers of a vector to `output`, with NaN for NA.
    ///
    /// `source` must be the stream that was parsed. Data that the parser skipped is read from it.
    pub fn read_numbers(
        &self,
        id: NodeId,
        source: &mut (impl BufRead + Seek),
        output: &mut Vec<f64>,
    ) -> Result<()> {
        let mut id = self.resolve_wrappers(id);
        if let Some((b"deferred_string", state)) = self.get_altrep(id) {
            id = self.resolve_wrappers(self.get_first_value(state));
        }
        let Some((b"compact_intseq" | b"compact_realseq", state)) = self.get_altrep(id) else {
            return self.read_stored_numbers(id, source, output);
        };
        let mut parameters = Vec::new();
        self.read_stored_numbers(state, source, &mut parameters)?;
        let [length, first, step] = parameters[..] else {
            return Err(Error::Corrupt(format!(
                "a compact sequence has {} parameters; expected 3: length, start and step",
                parameters.len()
            )));
        };
        let max_length = self.stream_size.max(MAX_UNCHECKED_SEQUENCE_LENGTH);
        if length as u64 > max_length {
            return Err(Error::Corrupt(format!(
                "a sequence is longer than all the data in the file: its length is {length}; \
                 expected at most {max_length}"
            )));
        }
        self.reserve_numbers(output, length as usize)?;
        output.extend((0..length as u64).map(|index| first + index as f64 * step));
        Ok(())
    }

    /// Reserves capacity for `additional` more numbers, if they and the caller's copies fit.
    fn reserve_numbers(&self, output: &mut Vec<f64>, additional: usize) -> Result<()> {
        let new_length = output.len() + additional;
        if new_length > output.capacity() {
            self.check_memory_limit(new_length.saturating_mul(COPY_COUNT * size_of::<f64>()))?;
        }
        Ok(output.try_reserve(additional)?)
    }

    /// Like `read_numbers`, for a vector that is not ALTREP.
    fn read_stored_numbers(
        &self,
        id: NodeId,
        source: &mut (impl BufRead + Seek),
        output: &mut Vec<f64>,
    ) -> Result<()> {
        let node = &self.nodes[id];
        let byte_count = match node.type_code {
            type_code::LOGICAL | type_code::INTEGER => 4 * node.length,
            type_code::REAL => 8 * node.length,
            code => {
                return Err(Error::Corrupt(format!(
                    "expected a logical, integer or double vector; got R type code {code}"
                )));
            }
        };
        self.reserve_numbers(output, node.length as usize)?;
        let mut reloaded_bytes = Vec::new();
        let bytes = match node.data {
            DataLocation::Buffered(start) => &self.buffer[start..][..byte_count as usize],
            DataLocation::Skipped(offset) => {
                source.seek(SeekFrom::Start(offset))?;
                Stream { source, offset }.consume_bytes(byte_count, Some(&mut reloaded_bytes))?;
                &reloaded_bytes
            }
            DataLocation::None => &[],
        };
        if node.type_code == type_code::REAL {
            output.extend(bytes.as_chunks().0.iter().map(|&bytes| f64::from_be_bytes(bytes)));
        } else {
            // R represents an integer or logical NA as `i32::MIN`.
            let values = bytes.as_chunks().0.iter().map(|&bytes| i32::from_be_bytes(bytes));
            output.extend(
                values.map(|value| if value == i32::MIN { f64::NAN } else { value.into() }),
            );
        }
        Ok(())
    }
}
