//! Topic coherence: scores lists of words by how often their words co-occur in a corpus.
//!
//! The corpus is added in batches, so it need not fit in memory. A word id identifies a word that
//! is in at least one list, and a term is a column of a batch. `m` and `l` are the indices of two
//! words within one list, as in the published formulas.

use super::cooccurrence::{Cooccurrences, FULL_DOCUMENT};
use super::document_term_matrix::{DocumentTermMatrix, validate_term_mapping};
use crate::error::{Error, Result};
use crate::executor::Executor;
use crate::math::ln;

/// Added to a joint probability in NPMI, to avoid log 0.
const NPMI_EPSILON: f64 = 1e-12;
/// Added to both document counts of a pair in UMass, as in stm.
const UMASS_SMOOTHING: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// UMass coherence, from co-occurrence in documents.
    Umass,
    /// The mean normalized pointwise mutual information (NPMI), from co-occurrence in documents.
    Npmi,
    /// The mean NPMI, from co-occurrence in sliding windows of this number of tokens.
    WindowNpmi(usize),
    /// C_v coherence, from co-occurrence in sliding windows of this number of tokens.
    Cv(usize),
}

impl Metric {
    fn get_window_size(self) -> usize {
        match self {
            Self::Umass | Self::Npmi => FULL_DOCUMENT,
            Self::WindowNpmi(window_size) | Self::Cv(window_size) => window_size,
        }
    }
}

/// Accumulates the co-occurrence counts of some word lists, and scores the lists.
pub struct Coherence {
    /// Lists of word ids, each less than `word_count`. UMass conditions on the earlier word of a
    /// pair, so the order matters.
    word_lists: Vec<Vec<u32>>,
    word_count: usize,
    /// One element for each distinct window size.
    window_counts: Vec<Cooccurrences>,
}

impl Coherence {
    /// Allocates the counters that `metrics` need.
    pub fn new(word_lists: Vec<Vec<u32>>, word_count: usize, metrics: &[Metric]) -> Result<Self> {
        if let Some(word_id) = word_lists.iter().flatten().find(|&&id| id as usize >= word_count) {
            return Err(Error::InvalidArgument(format!(
                "word_lists must have word ids less than {word_count}; got {word_id}"
            )));
        }
        let mut window_counts = Vec::<Cooccurrences>::new();
        for window_size in metrics.iter().map(|metric| metric.get_window_size()) {
            if window_counts.iter().all(|counts| counts.window_size != window_size) {
                window_counts.push(Cooccurrences::new(&word_lists, window_size)?);
            }
        }
        Ok(Self { word_lists, word_count, window_counts })
    }

    /// Counts a batch of documents. `word_ids` maps each term of `documents` to its word id, or to
    /// `word_count` if the term is in no list.
    pub fn add_documents(
        &mut self,
        executor: Executor,
        documents: &DocumentTermMatrix,
        word_ids: &[u32],
    ) -> Result<()> {
        let Self { word_lists, word_count, window_counts } = self;
        validate_term_mapping("word_ids", word_ids, documents.term_count, *word_count)?;
        for counts in window_counts {
            counts.add_documents(executor, documents, word_ids, *word_count, word_lists)?;
        }
        Ok(())
    }

    /// Returns a flag for each word of the concatenated lists, which is true if the word occurs in
    /// no document.
    pub fn find_absent_words(&self) -> Vec<bool> {
        let is_absent = |list_index, m| {
            self.window_counts.iter().all(|counts| counts.get_count(list_index, m, m) == 0)
        };
        self.word_lists
            .iter()
            .enumerate()
            .flat_map(|(list_index, list)| (0..list.len()).map(move |m| is_absent(list_index, m)))
            .collect()
    }

    /// Returns the score of each list. It is `None` if the list has fewer than two words, or has a
    /// word that occurs in no document.
    pub fn compute_scores(&self, executor: Executor, metric: Metric) -> Result<Vec<Option<f64>>> {
        let mut window_counts = self.window_counts.iter();
        let Some(counts) =
            window_counts.find(|counts| counts.window_size == metric.get_window_size())
        else {
            return Err(Error::InvalidArgument(format!(
                "metric must be one of the metrics passed to Coherence::new; got {metric:?}"
            )));
        };
        executor.map_jobs(self.word_lists.iter().enumerate(), |(list_index, list)| {
            let get_count = |m, l| counts.get_count(list_index, m, l);
            Ok(score_list(metric, list.len(), counts.window_count, get_count))
        })
    }
}

/// Scores one list. A context is a document or a window, and `get_count(m, l)` returns the number
/// of contexts, out of `context_count`, that contain both words.
fn score_list(
    metric: Metric,
    list_length: usize,
    context_count: u64,
    get_count: impl Fn(usize, usize) -> u64,
) -> Option<f64> {
    if list_length < 2 || (0..list_length).any(|m| get_count(m, m) == 0) {
        return None;
    }
    let get_probability = |m, l| get_count(m, l) as f64 / context_count as f64;
    let compute_npmi = |m, l| {
        let joint_probability = get_probability(m, l) + NPMI_EPSILON;
        ln(joint_probability / (get_probability(m, m) * get_probability(l, l)))
            / -ln(joint_probability)
    };
    let sum_over_pairs = |score_pair: &dyn Fn(usize, usize) -> f64| {
        let pairs = (1..list_length).flat_map(|m| (0..m).map(move |l| (m, l)));
        pairs.fold(0.0, |sum, (m, l)| sum + score_pair(m, l))
    };
    let pair_count = (list_length * (list_length - 1) / 2) as f64;
    Some(match metric {
        Metric::Umass => sum_over_pairs(&|m, l| {
            let joint_count = get_count(m, l) as f64 + UMASS_SMOOTHING;
            ln(joint_count / (get_count(l, l) as f64 + UMASS_SMOOTHING))
        }),
        Metric::Npmi => {
            // NPMI is 0/0 for a pair that is in every document, and is then defined as 1.
            let score_pair =
                |m, l| if get_count(m, l) == context_count { 1.0 } else { compute_npmi(m, l) };
            sum_over_pairs(&score_pair) / pair_count
        }
        Metric::WindowNpmi(_) => sum_over_pairs(&compute_npmi) / pair_count,
        Metric::Cv(_) => {
            let build_vector = |m| Vec::from_iter((0..list_length).map(|l| compute_npmi(m, l)));
            // NPMI is symmetric, so element m of the sum of all vectors is the sum of vector m.
            let vector_sum = Vec::from_iter((0..list_length).map(|m| build_vector(m).iter().sum()));
            let similarities =
                (0..list_length).map(|m| compute_cosine_similarity(&build_vector(m), &vector_sum));
            similarities.sum::<f64>() / list_length as f64
        }
    })
}

/// Returns zero if either vector is zero.
fn compute_cosine_similarity(a: &[f64], b: &[f64]) -> f64 {
    let dot_product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let norm_product = (dot_product(a, a) * dot_product(b, b)).sqrt();
    if norm_product > 0.0 { dot_product(a, b) / norm_product } else { 0.0 }
}
