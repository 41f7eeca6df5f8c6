//! The score of a key as a term of a class's label.
//!
//! Let a key occur in `a` of the class's `n` documents, and in `s` of its group's `N`. Its score is
//! `(a − d) / n · (a − d − s n / N) / (s + p) · √r`: the key's recall, times its precision in excess
//! of chance, times a weight for its `r` occurrences per document. The first two are shares of
//! documents, so a signature that every text has gets no score, whatever the lengths of the texts.
//! The discount `d` and the prior `p` keep a term of two documents from outranking one of twenty.
//!
//! In a class of a few long documents most scores tie, and the keyness G² of the occurrences breaks
//! those ties. It alone ranks a class of one document, or of fewer than `min_documents`.

use crate::labels::shard::FormCount;

const DISCOUNT: f64 = 0.75;
const PRIOR_DOCUMENTS: f64 = 3.0;
/// This bounds the effect of one long text that repeats a term.
const MAX_OCCURRENCES_PER_DOCUMENT: f64 = 4.0;

/// The documents and occurrences of a key, or of all keys.
#[derive(Clone, Copy, Default)]
pub struct Frequency {
    pub documents: u64,
    pub occurrences: u64,
}

impl Frequency {
    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.documents += other.documents;
        self.occurrences = self.occurrences.saturating_add(other.occurrences);
    }
}

impl From<&FormCount> for Frequency {
    fn from(count: &FormCount) -> Self {
        Self { documents: count.documents.into(), occurrences: count.occurrences }
    }
}

/// The frequencies of all keys, in a class and in its group.
#[derive(Clone, Copy)]
pub struct Totals {
    pub in_class: Frequency,
    pub in_group: Frequency,
}

impl Totals {
    /// Returns the score of a key, or `None` if it cannot label the class.
    #[inline(always)]
    pub fn score_key(
        &self,
        in_class: Frequency,
        in_group: Frequency,
        min_support: u64,
    ) -> Option<f64> {
        let counts_documents = self.in_class.documents >= min_support;
        let support = if counts_documents { in_class.documents } else { in_class.occurrences };
        if support < min_support {
            return None;
        }
        let frequencies = [in_class, in_group, self.in_class, self.in_group];
        let [a, s, n, total] = frequencies.map(|count| count.documents as f64);
        if n == total {
            // With no other class to compare with, the most widespread terms are the label.
            return Some(if counts_documents { a } else { 0.0 });
        }
        let occurrences = frequencies.map(|count| count.occurrences as f64);
        let has_higher_share = a * total > s * n;
        // Without the test of each document's occurrences, short texts would favor a signature.
        let has_higher_rate = occurrences[0] * total > occurrences[1] * n
            && occurrences[0] * occurrences[3] > occurrences[1] * occurrences[2];
        if !has_higher_share && !has_higher_rate {
            return None;
        }
        Some(match (counts_documents && n > 1.0, has_higher_share) {
            (false, _) => 0.0,
            (true, true) => {
                // A negative excess would reverse the order by recall, so G² ranks those keys.
                let excess = (a - DISCOUNT - s * n / total).max(0.0);
                let weight = (occurrences[0] / a).min(MAX_OCCURRENCES_PER_DOCUMENT).sqrt();
                (a - DISCOUNT) / n * excess / (s + PRIOR_DOCUMENTS) * weight
            }
            (true, false) => f64::NEG_INFINITY,
        })
    }

    /// Returns the value that orders keys with equal scores, from a key's occurrences.
    pub fn compute_tie_breaker(&self, in_class: u64, in_group: u64) -> f64 {
        if self.in_class.documents == self.in_group.documents {
            return in_class as f64;
        }
        let occurrences =
            [in_class, in_group, self.in_class.occurrences, self.in_group.occurrences];
        compute_keyness(occurrences.map(|count| count as f64))
    }
}

/// Returns G² of a key's occurrences, which is negative if the class uses it less than the others.
fn compute_keyness([in_class, in_group, class_total, group_total]: [f64; 4]) -> f64 {
    let expected = in_group * class_total / group_total;
    let compute_term = |observed: f64, expected: f64| match observed > 0.0 {
        true => observed * (observed / expected).ln(),
        false => 0.0,
    };
    let keyness =
        compute_term(in_class, expected) + compute_term(in_group - in_class, in_group - expected);
    2.0 * keyness.abs().copysign(in_class - expected)
}
