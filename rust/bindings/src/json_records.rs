//! Extracts fields from JSON Lines, or from a JSON array of objects, one block of bytes at a time.
//!
//! polars infers one type for every field and rejects `NaN`, so a field that is not selected can
//! make a file unreadable. This parser skips unselected fields.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use arrow_array::builder::{LargeListBuilder, LargeStringBuilder};
use arrow_array::{ArrayRef, LargeStringArray};
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, JsonValue, Peek};
use pyo3::prelude::*;

use crate::arrow::Exported;
use crate::errors::CorruptFileError;

/// The narrowest type that can represent a set of scalars.
#[derive(Clone, Copy, PartialEq)]
enum ScalarType {
    Null,
    Boolean,
    Integer,
    Float,
    String,
}

impl ScalarType {
    fn widen(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Null, scalar_type) | (scalar_type, Self::Null) => scalar_type,
            (Self::Integer, Self::Float) | (Self::Float, Self::Integer) => Self::Float,
            _ => Self::String,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Integer => "integer",
            Self::Float => "float",
            Self::String => "string",
        }
    }
}

/// A scalar as text, so that an integer of any size keeps its digits. `None` is null or `NaN`.
type Scalar<'a> = Option<(ScalarType, Cow<'a, str>)>;

#[derive(Clone)]
enum Value<'a> {
    Scalar(Scalar<'a>),
    List(Vec<Scalar<'a>>),
}

enum ParseError {
    /// The block ends within a record.
    Incomplete,
    Invalid {
        offset: usize,
        cause: String,
    },
}

impl From<JiterError> for ParseError {
    fn from(error: JiterError) -> Self {
        match error.error_type {
            JiterErrorType::JsonError(
                JsonErrorType::EofWhileParsingList
                | JsonErrorType::EofWhileParsingObject
                | JsonErrorType::EofWhileParsingString
                | JsonErrorType::EofWhileParsingValue,
            ) => Self::Incomplete,
            _ => Self::Invalid { offset: error.index, cause: error.error_type.to_string() },
        }
    }
}

fn make_error(jiter: &Jiter, cause: impl Into<String>) -> ParseError {
    ParseError::Invalid { offset: jiter.current_index(), cause: cause.into() }
}

/// The parser's position among the top-level values.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Start,
    InLines,
    InArray,
    AfterArray,
}

/// A column of strings or of lists of strings, and the name of the type to cast the strings to.
type Column = (Exported, &'static str);

#[pyclass]
pub struct JsonRecordParser {
    selected_names: Vec<String>,
    /// The names of all fields parsed so far. They are collected only if `selected_names` is empty.
    #[pyo3(get)]
    field_names: BTreeSet<String>,
    state: State,
    line_number: usize,
}

#[pymethods]
impl JsonRecordParser {
    #[new]
    fn new(selected_names: Vec<String>) -> Self {
        Self { selected_names, field_names: BTreeSet::new(), state: State::Start, line_number: 1 }
    }

    /// Parses the complete records of `block`, and returns their columns and their size in bytes.
    ///
    /// The next block must start with the remaining bytes.
    fn parse_block(
        &mut self,
        py: Python,
        block: &[u8],
        is_last: bool,
    ) -> PyResult<(Vec<Column>, usize)> {
        py.detach(|| self.parse_records(block, is_last)).map_err(CorruptFileError::new_err)
    }
}

impl JsonRecordParser {
    fn parse_records(
        &mut self,
        block: &[u8],
        is_last: bool,
    ) -> Result<(Vec<Column>, usize), String> {
        let first_line_number = self.line_number;
        let get_line_number = |offset: usize| {
            first_line_number + block.iter().take(offset).filter(|&&byte| byte == b'\n').count()
        };
        let mut jiter = Jiter::new(block).with_allow_inf_nan();
        let mut columns = vec![Vec::new(); self.selected_names.len()];
        let mut record = vec![Value::Scalar(None); columns.len()];
        let mut parsed_size = 0;
        loop {
            match self.parse_next(&mut jiter, &mut record) {
                Ok(true) => {
                    for (column, value) in columns.iter_mut().zip(&mut record) {
                        column.push(std::mem::replace(value, Value::Scalar(None)));
                    }
                }
                Ok(false) => {}
                Err(ParseError::Incomplete) => break,
                Err(ParseError::Invalid { offset, cause }) => {
                    return Err(format!("line {}: {cause}", get_line_number(offset)));
                }
            }
            parsed_size = jiter.current_index();
        }
        let has_remainder = !block[parsed_size..].trim_ascii().is_empty();
        if is_last && (has_remainder || self.state == State::InArray) {
            return Err(format!("line {}: unexpected end of file", get_line_number(block.len())));
        }
        self.line_number = get_line_number(parsed_size);
        let columns = columns.iter().zip(&self.selected_names).map(|(values, name)| {
            build_column(values).ok_or_else(|| {
                format!("field '{name}' contains both lists and scalars; expected one type")
            })
        });
        Ok((columns.collect::<Result<_, _>>()?, parsed_size))
    }

    /// Parses a record and returns true, or parses the end of the array and returns false.
    fn parse_next<'a>(
        &mut self,
        jiter: &mut Jiter<'a>,
        record: &mut [Value<'a>],
    ) -> Result<bool, ParseError> {
        let (state, next_value) = match (self.state, jiter.peek()?) {
            (State::Start, Peek::Array) => (State::InArray, jiter.known_array()?),
            (State::Start | State::InLines, peek) => (State::InLines, Some(peek)),
            (State::InArray, _) => (State::InArray, jiter.array_step()?),
            (State::AfterArray, _) => {
                return Err(make_error(jiter, "unexpected text after the array"));
            }
        };
        match next_value {
            Some(Peek::Object) => self.parse_object(jiter, record)?,
            Some(_) => return Err(make_error(jiter, "expected an object for each document")),
            None => {}
        }
        self.state = if next_value.is_some() { state } else { State::AfterArray };
        Ok(next_value.is_some())
    }

    fn parse_object<'a>(
        &mut self,
        jiter: &mut Jiter<'a>,
        record: &mut [Value<'a>],
    ) -> Result<(), ParseError> {
        let mut next_key = jiter.known_object()?;
        while let Some(key) = next_key {
            if self.selected_names.is_empty() && !self.field_names.contains(key) {
                self.field_names.insert(key.to_owned());
            }
            match self.selected_names.iter().position(|name| name == key) {
                Some(index) => record[index] = parse_value(jiter, &self.selected_names[index])?,
                None => jiter.next_skip()?,
            }
            next_key = jiter.next_key()?;
        }
        Ok(())
    }
}

fn parse_value<'a>(jiter: &mut Jiter<'a>, name: &str) -> Result<Value<'a>, ParseError> {
    let peek = jiter.peek()?;
    if peek != Peek::Array {
        return Ok(Value::Scalar(parse_scalar(jiter, peek, name)?));
    }
    let (mut items, mut next_item) = (Vec::new(), jiter.known_array()?);
    while let Some(peek) = next_item {
        items.push(parse_scalar(jiter, peek, name)?);
        next_item = jiter.array_step()?;
    }
    Ok(Value::List(items))
}

fn parse_scalar<'a>(
    jiter: &mut Jiter<'a>,
    peek: Peek,
    name: &str,
) -> Result<Scalar<'a>, ParseError> {
    if peek.is_num() {
        let text = String::from_utf8_lossy(jiter.known_number_bytes(peek)?).into_owned();
        let is_integer = text.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        let scalar_type = if is_integer { ScalarType::Integer } else { ScalarType::Float };
        return Ok((peek != Peek::NaN).then_some((scalar_type, text.into())));
    }
    if matches!(peek, Peek::Array | Peek::Object) {
        let cause = format!("field '{name}' is nested; expected a scalar or a list of scalars");
        return Err(make_error(jiter, cause));
    }
    Ok(match jiter.known_value(peek)? {
        JsonValue::Str(text) => Some((ScalarType::String, text)),
        JsonValue::Bool(value) => Some((ScalarType::Boolean, value.to_string().into())),
        _ => None,
    })
}

/// Returns `None` if `values` has both lists and non-null scalars.
fn build_column<'a>(values: &'a [Value]) -> Option<Column> {
    let mut column_type = ScalarType::Null;
    let mut record_scalar = |scalar: &'a Scalar| {
        let (scalar_type, text) = scalar.as_ref()?;
        column_type = column_type.widen(*scalar_type);
        Some(&**text)
    };
    let scalars: Option<Vec<_>> = (values.iter())
        .map(|value| match value {
            Value::Scalar(scalar) => Some(scalar),
            Value::List(_) => None,
        })
        .collect();
    let array: ArrayRef = if let Some(scalars) = scalars {
        Arc::new(scalars.into_iter().map(record_scalar).collect::<LargeStringArray>())
    } else {
        let mut lists = LargeListBuilder::new(LargeStringBuilder::new());
        for value in values {
            match value {
                Value::List(items) => lists.append_value(items.iter().map(&mut record_scalar)),
                Value::Scalar(None) => lists.append_null(),
                Value::Scalar(Some(_)) => return None,
            }
        }
        Arc::new(lists.finish())
    };
    Some((Exported(array), column_type.name()))
}
