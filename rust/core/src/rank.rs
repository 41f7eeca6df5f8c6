//! The entry points that validate a matrix and rank its terms.

use crate::error::{Error, Result, try_zeroed_vec};
use crate::executor::Executor;
use crate::matrix::Matrix;
use crate::matrix::scale::Scale;
use crate::measures::collect_required_statistics;
use crate::request::{Measure, Request};
use crate::scan::scan_matrix;
use crate::scanned_matrix::ScannedMatrix;

/// One ranked list of terms for each measure and topic, ordered by measure and then by topic.
///
/// `terms` and `values` are the concatenation of all lists, and `lengths` gives their sizes.
#[derive(Debug, PartialEq)]
pub struct Ranking {
    pub lengths: Vec<usize>,
    pub terms: Vec<u32>,
    pub values: Vec<f64>,
}

impl Ranking {
    /// Iterates over the terms and values of each list.
    pub fn lists(&self) -> impl Iterator<Item = (&[u32], &[f64])> {
        self.lengths.iter().scan(0, |end, length| {
            let start = *end;
            *end += length;
            Some((&self.terms[start..*end], &self.values[start..*end]))
        })
    }

    /// Merges the rankings of several models. The lists of the result are ordered by measure,
    /// then by model, then by topic.
    pub fn merge_by_measure(mut rankings: Vec<Self>, measure_count: usize) -> Self {
        if rankings.len() == 1 {
            return rankings.remove(0);
        }
        let total_length = rankings.iter().map(|ranking| ranking.terms.len()).sum();
        let mut merged = Self {
            lengths: Vec::new(),
            terms: Vec::with_capacity(total_length),
            values: Vec::with_capacity(total_length),
        };
        let mut read_offsets = vec![0; rankings.len()];
        for measure_index in 0..measure_count {
            for (ranking, read_offset) in rankings.iter().zip(&mut read_offsets) {
                let topic_count = ranking.lengths.len() / measure_count;
                let lengths = &ranking.lengths[measure_index * topic_count..][..topic_count];
                let range = *read_offset..*read_offset + lengths.iter().sum::<usize>();
                *read_offset = range.end;
                merged.lengths.extend(lengths);
                merged.terms.extend(&ranking.terms[range.clone()]);
                merged.values.extend(&ranking.values[range]);
            }
        }
        merged
    }
}

/// Validates every value of `matrix`, and returns the scale that it detects.
pub fn validate_matrix(executor: Executor, matrix: &Matrix) -> Result<Scale> {
    Ok(scan_matrix(executor, matrix, &Request::EMPTY)?.normalization.scale())
}

/// Returns the top `request.n_terms` terms of each requested topic by each requested measure.
pub fn rank_terms(executor: Executor, matrix: &Matrix, request: &Request) -> Result<Ranking> {
    request.validate(matrix.shape(), collect_required_statistics(request))?;
    let (topic_count, term_count) = matrix.shape();
    let request = &Request { n_terms: request.n_terms.min(term_count), ..*request };

    // Allocate each list at its maximum length, so that the jobs write to disjoint slices.
    let capacities = Vec::from_iter(
        request.topics.iter().map(|&topic| request.n_terms.min(matrix.stored_count(topic))),
    );
    let total_capacity = capacities.iter().sum::<usize>().saturating_mul(request.measures.len());
    let mut terms = try_zeroed_vec::<u32>(total_capacity)?;
    let mut values = try_zeroed_vec::<f64>(total_capacity)?;

    let scan = scan_matrix(executor, matrix, request)?;
    let scanned = &ScannedMatrix::new(executor, matrix, request, scan)?;

    // One job for each topic lets its measures share a `TopicRow`. If that would leave threads
    // idle, each list is a separate job.
    let lists_per_measure = request.topics.len();
    let list_count = request.measures.len() * lists_per_measure;
    let job_count =
        if lists_per_measure < executor.thread_count { list_count } else { lists_per_measure };
    let mut lengths = vec![0; list_count];
    let mut jobs = Vec::new();
    jobs.resize_with(job_count, Vec::new);
    let mut unassigned_terms = &mut terms[..];
    let mut unassigned_values = &mut values[..];
    for (list_index, length) in lengths.iter_mut().enumerate() {
        let measure = request.measures[list_index / lists_per_measure];
        let topic = request.topics[list_index % lists_per_measure];
        let capacity = capacities[list_index % lists_per_measure];
        let terms = unassigned_terms.split_off_mut(..capacity).unwrap_or_default();
        let values = unassigned_values.split_off_mut(..capacity).unwrap_or_default();
        if topic_count > 1 || !measure.compares_topics() {
            jobs[list_index % job_count].push(OutputList { topic, measure, terms, values, length });
        }
    }
    executor.map_jobs(jobs.into_iter(), |output_lists| rank_topic(scanned, output_lists))?;

    // Remove the gaps after lists that are shorter than their capacity.
    let mut read_offset = 0;
    let mut write_offset = 0;
    for (&length, capacity) in lengths.iter().zip(capacities.iter().cycle()) {
        if read_offset != write_offset {
            terms.copy_within(read_offset..read_offset + length, write_offset);
            values.copy_within(read_offset..read_offset + length, write_offset);
        }
        read_offset += capacity;
        write_offset += length;
    }
    terms.truncate(write_offset);
    values.truncate(write_offset);
    Ok(Ranking { lengths, terms, values })
}

/// The output buffers of one list. `length` receives the number of elements that are written.
struct OutputList<'a> {
    topic: usize,
    measure: Measure,
    terms: &'a mut [u32],
    values: &'a mut [f64],
    length: &'a mut usize,
}

/// Fills `output_lists`, which must all belong to the same topic.
///
/// Each measure is first applied to the prefilter's candidates. The full row is read, at most
/// once, if a measure has no prefilter key or cannot verify its result.
fn rank_topic(scanned: &ScannedMatrix, output_lists: Vec<OutputList>) -> Result<()> {
    let Some(first_list) = output_lists.first() else { return Ok(()) };
    let candidates = scanned.gather_candidates(first_list.topic)?;
    let mut cached_full_row = None;
    for OutputList { topic, measure, terms, values, length } in output_lists {
        let verified_result = candidates
            .as_ref()
            .filter(|_| measure.has_prefilter())
            .and_then(|row| Some((row, measure.find_top_terms(row)?)));
        let (row, top_terms) = match verified_result {
            Some(result) => result,
            None => {
                let full_row = match &mut cached_full_row {
                    Some(full_row) => full_row,
                    empty_cache => empty_cache.insert(scanned.read_full_row(topic)?),
                };
                // A full row needs no verification, so `None` can only mean cancellation.
                (&*full_row, measure.find_top_terms(full_row).ok_or(Error::Cancelled)?)
            }
        };
        let outputs = terms.iter_mut().zip(values);
        for ((term, value), &(index, measure_value)) in outputs.zip(&top_terms) {
            *term = row.get_term(index);
            *value = measure_value;
        }
        *length = top_terms.len();
        scanned.executor.check_cancelled()?;
    }
    Ok(())
}
