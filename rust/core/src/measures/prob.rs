//! Probability: β.
//!
//! The prefilter key is β itself, so the threshold directly bounds every dropped value. In a matrix
//! of logs, the selection and the verification compare logs, and only the result is exponentiated.

use super::kernel::MeasureKernel;
use crate::request::Measure;
use crate::topic_row::{TopTerms, TopicRow};

pub struct Prob;

impl MeasureKernel for Prob {
    const HAS_PREFILTER: bool = true;

    fn find_top_terms(row: &TopicRow) -> Option<TopTerms> {
        let mut top_terms = row
            .verify_top_terms(row.select_most_probable_terms(), |thresholds| {
                row.convert_to_row_scale(thresholds.upper_bound(Measure::Prob))
            })?;
        if row.is_log_scale() {
            top_terms.iter_mut().for_each(|(_, value)| *value = value.exp());
        }
        Some(top_terms)
    }
}
