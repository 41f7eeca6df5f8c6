//! The output of the scan.

use super::prefilter::Prefilter;
use crate::column_statistics::ColumnStatistics;
use crate::executor::Executor;
use crate::matrix::block_sum::BLOCK_WIDTH;
use crate::matrix::scale::Normalization;
use crate::select::find_set_bits;
use crate::thresholds::Thresholds;

/// For one topic and one block, a bit for each term that is set if the term is a candidate. The
/// scan writes it byte by byte, so the words are little-endian.
pub type CandidateMask = [u64; BLOCK_WIDTH / 64];

pub struct ScanResult {
    pub normalization: Normalization,
    pub statistics: ColumnStatistics<Vec<f64>>,
    pub corpus_size: f64,
    pub prefilter: Option<Prefilter>,
    /// Indexed by `block_index * topic_count + topic`. Empty if `prefilter` is `None`.
    pub candidate_masks: Vec<CandidateMask>,
}

impl ScanResult {
    /// Returns the candidate terms of `topic` in ascending order, and the thresholds that bound its
    /// other terms. Returns `None` if there is no prefilter.
    pub fn collect_candidates(
        &self,
        executor: Executor,
        topic: usize,
    ) -> Option<(Vec<u32>, &Thresholds)> {
        let thresholds = &self.prefilter.as_ref()?.thresholds;
        let topic_count = thresholds.len();
        let block_masks = self.candidate_masks[topic..].iter().step_by(topic_count);
        let row_mask = Vec::from_iter(block_masks.map(|mask| mask.map(u64::from_le)));
        Some((find_set_bits(executor, row_mask.as_flattened()), &thresholds[topic]))
    }
}
