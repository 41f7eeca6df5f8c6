//! `topicterms._core`: borrows arrays, releases the GIL, calls the core and converts its errors.

mod arrow;
mod class_counter;
mod columnar_metadata;
mod corpus;
mod delimited;
mod documents;
mod errors;
#[cfg(target_os = "linux")]
mod huge_pages;
mod json_records;
mod labels;
mod languages;
mod lists;
mod memory;
mod models;
mod objects;
mod pivot;
mod pool;
mod rds;
mod terms;
mod tokens;
mod width;

use pyo3::prelude::*;

// The GIL is required: it prevents a `fork` while the mutex in `pool::acquire_pool` is locked.
#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use super::{
        class_counter::ClassCounter,
        columnar_metadata::{
            IpcMessage, find_ordered_columns, read_ipc_messages, read_parquet_row_groups,
        },
        corpus::{Cooccurrences, sum_counts_by_class, sum_term_counts},
        delimited::{
            Decompressor, DelimitedReader, InvalidRowError, detect_compression, may_join_rows,
            parse_number_rows,
        },
        errors::{CorruptFileError, InvalidStringError, MatrixError},
        json_records::JsonRecordParser,
        labels::{ExampleScorer, LabelCounter},
        languages::{
            find_stop_words, list_languages, list_negators, list_stop_words, normalize_terms,
            select_distinct_indices, tokenize_entries,
        },
        lists::RankedTerms,
        memory::can_allocate,
        models::{
            compares_topics, compute_exclusivity, find_best_matches, needs_counts, rank_models,
            select_top_terms, summarize_rows, validate_matrix,
        },
        pivot::{find_grids, scatter_values},
        pool::get_instruction_set,
        rds::RFile,
        terms::Terms,
        tokens::{count_documents, encode_column, encode_documents},
        width::measure_display_width,
    };

    #[pymodule_export]
    const SUM_TOLERANCE: f64 = topicterms_core::SUM_TOLERANCE;
    #[pymodule_export]
    const ROUNDED_SUM_TOLERANCE: f64 = topicterms_core::ROUNDED_SUM_TOLERANCE;
    #[pymodule_export]
    const MAX_NGRAMS: usize = topicterms_tokenizer::MAX_NGRAMS;
    #[pymodule_export]
    const UNQUOTED_NA: &str = topicterms_delimited::UNQUOTED_NA;
    #[pymodule_export]
    const TOKENIZER_VERSION: u32 = topicterms_tokenizer::TOKENIZER_VERSION;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
