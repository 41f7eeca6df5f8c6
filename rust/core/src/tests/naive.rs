//! A reference implementation of the measures, which follows their formulas and uses full sorts.

use crate::math::{exp, ln_1p};
use crate::{Measure, Request};

pub struct NaiveMeasures<'a> {
    /// Probabilities, or log probabilities if `is_log_scale`.
    pub rows: &'a [Vec<f64>],
    pub is_log_scale: bool,
    pub request: &'a Request<'a>,
}

/// Returns the average rank of each key, divided by the number of keys.
fn compute_ranks(keys: &[f64]) -> Vec<f64> {
    let mut sorted_keys = keys.to_vec();
    sorted_keys.sort_by(f64::total_cmp);
    let compute_rank = |&key: &f64| {
        let less_count = sorted_keys.partition_point(|&other| other < key);
        let at_most_count = sorted_keys.partition_point(|&other| other <= key);
        (less_count + at_most_count + 1) as f64 / 2.0 / keys.len() as f64
    };
    keys.iter().map(compute_rank).collect()
}

impl NaiveMeasures<'_> {
    fn get_column(&self, term: usize) -> Vec<f64> {
        self.rows.iter().map(|row| row[term]).collect()
    }

    fn convert_to_log(&self, value: f64) -> f64 {
        if self.is_log_scale { value } else { value.ln() }
    }

    /// Returns the exclusivity of `term` in each topic.
    ///
    /// FREX ranks these values, so they must be rounded exactly as in the crate for nearly equal
    /// values to have the same order. That is why this uses the crate's `exp` and `ln_1p`.
    fn compute_exclusivities(&self, term: usize) -> Vec<f64> {
        let column = self.get_column(term);
        let max_value = column.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let shrink = self.request.shrink;
        if self.convert_to_log(max_value) == f64::NEG_INFINITY {
            return if self.is_log_scale && !shrink { column } else { vec![0.0; column.len()] };
        }
        let exclusivities: Vec<f64> = if self.is_log_scale {
            let smaller_logs = column.iter().filter(|&&log| log < max_value);
            let ratio_sum: f64 = smaller_logs.map(|log| exp(log - max_value)).sum();
            let tie_count = column.iter().filter(|&&log| log == max_value).count() - 1;
            let log_sum = max_value + ln_1p(ratio_sum + tie_count as f64);
            column
                .iter()
                .map(|log| if shrink { exp(log - log_sum) } else { log - log_sum })
                .collect()
        } else {
            column.iter().map(|beta| beta / column.iter().sum::<f64>()).collect()
        };
        if !shrink {
            return exclusivities;
        }
        let uniform = 1.0 / exclusivities.len() as f64;
        let count = self.request.counts.unwrap()[term];
        let variance = exclusivities.iter().map(|e| e * (1.0 - e)).sum::<f64>() / (count - 1.0);
        let zero_count = exclusivities.iter().filter(|&&e| e == 0.0).count() as f64;
        let squared_deviations =
            exclusivities.iter().filter(|&&e| e > 0.0).map(|e| (e - uniform) * (e - uniform));
        let deviation = squared_deviations.sum::<f64>() + zero_count * (uniform * uniform);
        let shrinkage = if count <= 1.0 {
            1.0
        } else if deviation == 0.0 {
            0.0
        } else {
            (variance / deviation).clamp(0.0, 1.0)
        };
        exclusivities.iter().map(|e| shrinkage * uniform + (1.0 - shrinkage) * e).collect()
    }

    /// Returns the measure of each term in `topic`, or `None` for a term that is never returned.
    pub fn compute_values(&self, measure: Measure, topic: usize) -> Vec<Option<f64>> {
        let row = &self.rows[topic];
        let request = self.request;
        let counts = request.counts.unwrap();
        let corpus_size: f64 = counts.iter().sum();
        let mut frequency_ranks = Vec::new();
        let mut exclusivity_ranks = Vec::new();
        if measure == Measure::Frex {
            let exclusivities = (0..row.len()).map(|term| self.compute_exclusivities(term)[topic]);
            frequency_ranks = compute_ranks(row);
            exclusivity_ranks = compute_ranks(&Vec::from_iter(exclusivities));
        }
        let compute_value = |term: usize| {
            let log_beta = self.convert_to_log(row[term]);
            let beta = if self.is_log_scale { log_beta.exp() } else { row[term] };
            let log_marginal = counts[term].ln() - corpus_size.ln();
            let value = match measure {
                Measure::Prob => beta,
                Measure::Frex => {
                    let weight = request.frex_weight;
                    1.0 / (weight / frequency_ranks[term]
                        + (1.0 - weight) / exclusivity_ranks[term])
                }
                Measure::Score if self.rows.len() == 1 => return None,
                Measure::Score => {
                    let column = self.get_column(term);
                    let logs = column.into_iter().map(|value| self.convert_to_log(value));
                    let sum: f64 =
                        logs.map(|log| if log.is_finite() { log } else { -1000.0 }).sum();
                    beta * (log_beta - sum / self.rows.len() as f64)
                }
                Measure::LogOdds | Measure::LogLikelihood => {
                    unreachable!("{measure:?} needs a matrix of integer counts")
                }
                _ if counts[term] == 0.0 => return None,
                Measure::Lift => log_beta - log_marginal,
                Measure::Relevance => log_beta - (1.0 - request.relevance_weight) * log_marginal,
            };
            (log_beta.is_finite() && counts[term] >= request.min_count).then_some(value)
        };
        (0..row.len()).map(compute_value).collect()
    }
}
