//! The metadata of Parquet and Arrow IPC files that polars does not expose: the decompressed size
//! of each row group or record batch, and which dictionaries are ordered.

use std::error::Error;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use arrow_ipc::reader::read_footer_length;
use arrow_ipc::{Message, RecordBatch, Schema};
use flatbuffers::VerifierOptions;
use parquet::file::metadata::ParquetMetaDataReader;
use pyo3::prelude::*;

use crate::errors::CorruptFileError;

type ParseResult<T> = Result<T, Box<dyn Error>>;

/// The decoded size of a string view or of the widest numeric type. The encoded size can be less.
const BYTES_PER_VALUE: f64 = 16.0;
/// Precedes the length of a message, except in streams from before Arrow 0.15.
const CONTINUATION_MARKER: [u8; 4] = [0xff; 4];

fn convert_error(error: impl ToString) -> PyErr {
    CorruptFileError::new_err(error.to_string())
}

/// Returns each row group's row count, and the bytes that its columns in `names` take to decode.
///
/// Sizes are floats, so that those of a corrupt file cannot overflow.
#[pyfunction]
pub fn read_parquet_row_groups(
    path: PathBuf,
    names: Option<Vec<String>>,
) -> PyResult<Vec<(i64, f64)>> {
    let file = File::open(path)?;
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&file).map_err(convert_error)?;
    let row_groups = metadata.row_groups().iter().map(|row_group| {
        let columns = row_group.columns().iter().filter(|column| {
            names.as_ref().is_none_or(|names| names.contains(&column.column_path().parts()[0]))
        });
        let sizes = columns.map(|column| {
            let page_size = column.compressed_size() as f64 + column.uncompressed_size() as f64;
            page_size.max(column.num_values() as f64 * BYTES_PER_VALUE)
        });
        (row_group.num_rows(), sizes.sum())
    });
    Ok(row_groups.collect())
}

/// Returns the names of the ordered dictionary columns in a serialized schema message.
#[pyfunction]
pub fn find_ordered_columns(mut schema_message: &[u8]) -> PyResult<Vec<String>> {
    let header = read_message_header(&mut schema_message).map_err(convert_error)?;
    let schema = parse_message(&header).map_err(convert_error)?.header_as_schema();
    Ok(get_ordered_names(schema))
}

/// A message of an IPC file or stream.
#[pyclass(frozen, get_all)]
pub struct IpcMessage {
    start: u64,
    end: u64,
    /// `None` for a schema or a dictionary.
    row_count: Option<i64>,
    /// The bytes that the message takes to decode.
    decoded_size: f64,
}

/// Returns the messages of an IPC file or stream, and the names of its ordered dictionary columns.
#[pyfunction]
pub fn read_ipc_messages(
    path: PathBuf,
    is_stream: bool,
) -> PyResult<(Vec<IpcMessage>, Vec<String>)> {
    let file = &mut File::open(path)?;
    if is_stream { read_stream_messages(file) } else { read_file_messages(file) }
        .map_err(convert_error)
}

fn read_stream_messages(file: &mut File) -> ParseResult<(Vec<IpcMessage>, Vec<String>)> {
    let ordered_names =
        get_ordered_names(parse_message(&read_message_header(file)?)?.header_as_schema());
    let (mut messages, mut offset, file_size) = (Vec::new(), 0, file.metadata()?.len());
    while offset < file_size
        && let Some(message) = measure_message(file, offset)?
    {
        offset = message.end;
        messages.push(message);
    }
    Ok((messages, ordered_names))
}

fn read_file_messages(file: &mut File) -> ParseResult<(Vec<IpcMessage>, Vec<String>)> {
    let trailer_start = file.seek(SeekFrom::End(-10))?;
    let footer_size = read_footer_length(read_array(file)?)?;
    let footer_start = trailer_start.checked_sub(footer_size as u64);
    file.seek(SeekFrom::Start(footer_start.ok_or("the footer is larger than the file")?))?;
    let footer = read_bytes(file, footer_size as u64)?;
    let footer = arrow_ipc::root_as_footer_with_opts(&make_verifier_options(), &footer)
        .map_err(|error| error.to_string())?;
    let mut messages = Vec::new();
    for block in footer.dictionaries().into_iter().chain(footer.recordBatches()).flatten() {
        let message = measure_message(file, block.offset().try_into()?)?;
        messages.push(message.ok_or(
            "a block offset in the footer points to the end-of-stream marker; expected a message",
        )?);
    }
    Ok((messages, get_ordered_names(footer.schema())))
}

/// Returns `None` if the end-of-stream marker is at offset `start`.
fn measure_message(file: &mut File, start: u64) -> ParseResult<Option<IpcMessage>> {
    file.seek(SeekFrom::Start(start))?;
    let header = read_message_header(file)?;
    if header.is_empty() {
        return Ok(None);
    }
    let (message, body_start) = (parse_message(&header)?, file.stream_position()?);
    let end = body_start + u64::try_from(message.bodyLength())?;
    if end > file.metadata()?.len() {
        return Err("the file ends within a record batch".into());
    }
    let record_batch = message.header_as_record_batch();
    let mut decoded_size = message.bodyLength() as f64;
    if let Some(batch) = record_batch.or_else(|| message.header_as_dictionary_batch()?.data()) {
        let value_count: f64 =
            batch.nodes().iter().flatten().map(|node| node.length() as f64).sum();
        decoded_size += measure_decompressed_size(file, body_start, batch)?;
        decoded_size = decoded_size.max(value_count * BYTES_PER_VALUE);
    }
    let row_count = record_batch.map(|batch| batch.length());
    Ok(Some(IpcMessage { start, end, row_count, decoded_size }))
}

/// Returns 0 for a batch without compression.
fn measure_decompressed_size(
    file: &mut File,
    body_start: u64,
    batch: RecordBatch,
) -> ParseResult<f64> {
    let mut size = 0.0;
    if batch.compression().is_some() {
        for buffer in batch.buffers().iter().flatten().filter(|buffer| buffer.length() > 0) {
            // A buffer starts with its decompressed size, which is -1 if it is not compressed.
            file.seek(SeekFrom::Start(body_start + u64::try_from(buffer.offset())?))?;
            size += i64::from_le_bytes(read_array(file)?).max(0) as f64;
        }
    }
    Ok(size)
}

fn read_message_header(reader: &mut impl Read) -> ParseResult<Vec<u8>> {
    let mut size = read_array(reader)?;
    if size == CONTINUATION_MARKER {
        size = read_array(reader)?;
    }
    read_bytes(reader, u32::from_le_bytes(size).into())
}

fn parse_message(header: &[u8]) -> ParseResult<Message<'_>> {
    arrow_ipc::root_as_message_with_opts(&make_verifier_options(), header)
        .map_err(|error| error.to_string().into())
}

/// The default limit on tables is too low for a model with a column for each term.
fn make_verifier_options() -> VerifierOptions {
    VerifierOptions { max_tables: usize::MAX, ..VerifierOptions::default() }
}

fn get_ordered_names(schema: Option<Schema>) -> Vec<String> {
    let fields = schema.and_then(|schema| schema.fields()).into_iter().flatten();
    fields
        .filter(|field| field.dictionary().is_some_and(|dictionary| dictionary.isOrdered()))
        .filter_map(|field| field.name().map(str::to_owned))
        .collect()
}

fn read_array<const SIZE: usize>(reader: &mut impl Read) -> ParseResult<[u8; SIZE]> {
    let mut bytes = [0; SIZE];
    reader.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Allocates only for bytes that exist, since `size` may be corrupt.
fn read_bytes(reader: &mut impl Read, size: u64) -> ParseResult<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(size).read_to_end(&mut bytes)? as u64 != size {
        return Err("the file ends within its metadata".into());
    }
    Ok(bytes)
}
