//! The exclusivity of a topic, as stm's `exclusivity()` defines it.
//!
//! The result for a topic is the sum of unshrunk FREX over its most probable terms, so each of
//! those terms needs a frequency rank and an exclusivity rank. The prefilter finds the most
//! probable terms, and their frequency ranks follow from its candidates. Their exclusivity ranks
//! can be arbitrarily low, so a second pass over the matrix counts the values that are more
//! exclusive than each (`scan::exclusivity_ranks`). A topic for which the prefilter is disabled or
//! insufficient is computed from its full row.

use crate::error::Result;
use crate::executor::Executor;
use crate::matrix::Matrix;
use crate::measures::collect_required_statistics;
use crate::measures::frex::{MostProbableTerms, sum_frex_of_most_probable_terms};
use crate::request::{Measure, Request};
use crate::scan::{count_exclusivity_rank_offsets, scan_matrix};
use crate::scanned_matrix::ScannedMatrix;

/// The second pass compares every value with each of the `n_terms` terms. Above this limit, that
/// is slower than ranking full rows.
const MAX_TERMS_FOR_COUNTING: usize = 32;

/// For each of `topics`, returns the sum of unshrunk FREX over its `n_terms` most probable terms.
pub fn compute_exclusivity(
    executor: Executor,
    matrix: &Matrix,
    topics: &[usize],
    n_terms: usize,
    frex_weight: f64,
) -> Result<Vec<f64>> {
    let (_, term_count) = matrix.shape();
    let n_terms = n_terms.min(term_count);
    let request = Request {
        measures: &[Measure::Frex],
        topics,
        n_terms,
        frex_weight,
        // stm's `exclusivity()` ranks probabilities, although its `labelTopics()` ranks logs.
        exponentiate: true,
        ..Request::EMPTY
    };
    request.validate(matrix.shape(), collect_required_statistics(&request))?;

    // With all weight on frequency, the prefilter searches only for the most probable terms.
    let request = &Request { frex_weight: 1.0, ..request };
    // An `n_terms` of zero disables the prefilter.
    let prefilter_n_terms = if n_terms <= MAX_TERMS_FOR_COUNTING { n_terms } else { 0 };
    let scan = scan_matrix(executor, matrix, &Request { n_terms: prefilter_n_terms, ..*request })?;
    let scanned = &ScannedMatrix::new(executor, matrix, request, scan)?;
    let most_probable = executor.map_jobs(topics.iter(), |&topic| {
        let candidates = scanned.gather_candidates(topic)?;
        Ok(candidates.and_then(|row| MostProbableTerms::from_candidates(&row)))
    })?;

    let iter_topics = || topics.iter().copied().zip(&most_probable);
    let queries = Vec::from_iter(
        iter_topics()
            .filter_map(|(topic, terms)| Some((topic, &terms.as_ref()?.exclusivities[..]))),
    );
    let rank_offsets = match matrix {
        Matrix::F32(dense) if !queries.is_empty() => {
            count_exclusivity_rank_offsets(executor, dense, &scanned.scan, &queries)?
        }
        Matrix::F64(dense) if !queries.is_empty() => {
            count_exclusivity_rank_offsets(executor, dense, &scanned.scan, &queries)?
        }
        _ => Vec::new(),
    };

    // `rank_offsets` has `n_terms` elements for each topic in `queries`.
    let mut offsets_by_topic = rank_offsets.chunks(n_terms);
    let jobs = iter_topics().map(|(topic, terms)| {
        (topic, terms.as_ref().and_then(|terms| Some((terms, offsets_by_topic.next()?))))
    });
    executor.map_jobs(jobs, |(topic, terms_with_offsets)| match terms_with_offsets {
        Some((terms, offsets)) => Ok(terms.sum_frex(frex_weight, offsets, term_count)),
        None => Ok(sum_frex_of_most_probable_terms(&scanned.read_full_row(topic)?, frex_weight)),
    })
}
