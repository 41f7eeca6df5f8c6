//! The scale of a matrix's values, and their normalization to probabilities.

use super::strip::{Strip, for_each_exp, strip};
use crate::error::{Error, Result};
use crate::math::exp;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// Non-negative values whose rows sum to one.
    Probabilities,
    /// Non-negative values that become probabilities when each row is divided by its sum.
    Weights,
    /// Natural logs of probabilities.
    Logs,
}

/// The conversion from a matrix's raw values to the values that the measures read.
pub enum Normalization {
    /// Probabilities, which are not converted.
    Probabilities,
    /// Weights, which are divided by these row sums.
    Weights(Vec<f64>),
    /// Log probabilities, which are not converted.
    Logs,
    /// Log probabilities, which are converted to probabilities.
    ExponentiatedLogs,
}

/// Prevents rounding error from rejecting a sum that is exactly on a tolerance, such as 3 × 0.33.
const ROUNDING_MARGIN: f64 = 1e-12;

/// The maximum distance from 1 of the sum of a topic's probabilities at full precision.
pub const SUM_TOLERANCE: f64 = 1e-6 + ROUNDING_MARGIN;
/// The maximum distance from 1 of the sum of probabilities that were rounded for export.
pub const ROUNDED_SUM_TOLERANCE: f64 = 0.02 + ROUNDING_MARGIN;

pub fn is_unit_sum(sum: f64) -> bool {
    (sum - 1.0).abs() <= SUM_TOLERANCE
}

/// The test for the sum of exponentiated logs. It uses the wider tolerance, because logs are often
/// rounded for export, and negative values cannot be confused with another scale.
pub fn is_rounded_unit_sum(sum: f64) -> bool {
    (sum - 1.0).abs() <= ROUNDED_SUM_TOLERANCE
}

impl Normalization {
    /// Detects whether a matrix of finite, non-negative values has probabilities or weights.
    pub fn from_row_sums(row_sums: Vec<f64>) -> Result<Self> {
        match row_sums.iter().position(|&sum| sum == 0.0 || !sum.is_finite()) {
            Some(topic) if row_sums[topic] == 0.0 => Err(Error::EmptyTopic { topic }),
            Some(topic) => Err(Error::Overflow { topic }),
            None if row_sums.iter().all(|&sum| is_unit_sum(sum)) => Ok(Self::Probabilities),
            None => Ok(Self::Weights(row_sums)),
        }
    }

    /// Returns the scale of the raw values.
    pub fn scale(&self) -> Scale {
        match self {
            Self::Probabilities => Scale::Probabilities,
            Self::Weights(_) => Scale::Weights,
            Self::Logs | Self::ExponentiatedLogs => Scale::Logs,
        }
    }

    /// Returns whether the normalized values are logs.
    pub fn is_log_scale(&self) -> bool {
        matches!(self, Self::Logs)
    }

    /// Returns the number by which the raw values of `topic` are divided.
    pub fn row_divisor(&self, topic: usize) -> f64 {
        if let Self::Weights(row_sums) = self { row_sums[topic] } else { 1.0 }
    }

    /// Returns the normalized value that represents a probability of zero.
    pub fn zero_value(&self) -> f64 {
        if self.is_log_scale() { f64::NEG_INFINITY } else { 0.0 }
    }

    /// Returns the raw value that represents a probability of zero, which pads a partial tile.
    pub fn padding_value(&self) -> f64 {
        if self.scale() == Scale::Logs { f64::NEG_INFINITY } else { 0.0 }
    }

    /// Returns whether `normalize_row` has any effect.
    pub fn changes_values(&self) -> bool {
        matches!(self, Self::Weights(_) | Self::ExponentiatedLogs)
    }

    /// Normalizes raw `values` of `topic` in place.
    #[inline(always)]
    pub fn normalize_row(&self, topic: usize, values: &mut [f64]) {
        match self {
            Self::Weights(row_sums) => {
                let row_sum = row_sums[topic];
                for value in values {
                    *value /= row_sum;
                }
            }
            Self::ExponentiatedLogs => {
                for value in values {
                    *value = reject_positive_log(*value, exp(*value));
                }
            }
            Self::Probabilities | Self::Logs => {}
        }
    }

    /// Normalizes one strip for each topic in place.
    #[inline(always)]
    pub fn normalize_tile(&self, tile: &mut [Strip]) {
        if matches!(self, Self::ExponentiatedLogs) {
            return for_each_exp(
                tile,
                &Strip::splat(0.0),
                #[inline(always)]
                |logs, exponentials| {
                    *logs = strip!(|i| reject_positive_log(logs[i], exponentials[i]))
                },
            );
        }
        for (topic, strip) in tile.iter_mut().enumerate() {
            self.normalize_row(topic, &mut strip.0);
        }
    }
}

/// Returns `exponential`, or NaN if `log` is positive and therefore invalid. The NaN propagates to
/// the row sum, where the scan detects it.
#[inline(always)]
fn reject_positive_log(log: f64, exponential: f64) -> f64 {
    if log > 0.0 { f64::NAN } else { exponential }
}

/// Returns an error for the first (topic, term, value) whose value is negative or not finite.
pub fn validate_weights(mut entries: impl Iterator<Item = (usize, usize, f64)>) -> Result<()> {
    match entries.find(|(_, _, value)| !(0.0..f64::INFINITY).contains(value)) {
        Some((topic, term, value)) => Err(Error::InvalidValue { topic, term, value }),
        None => Ok(()),
    }
}
