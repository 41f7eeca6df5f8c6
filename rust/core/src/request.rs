//! The parameters of a ranking, and the list of measures.

use std::str::FromStr;

use crate::error::{Error, Result, check_length_is_term_count};

/// Invokes the macro `$callback` with the list of measures.
///
/// In `Type in module`, `Type` names both the `Measure` variant and the type that implements
/// `MeasureKernel`. `module` names both its module in `measures` and the measure as users write it.
macro_rules! with_measures {
    ($callback:ident) => {
        $callback! {
            Prob in prob, Frex in frex, Score in score, Lift in lift, Relevance in relevance,
            LogOdds in log_odds, LogLikelihood in log_likelihood
        }
    };
}
pub(crate) use with_measures;

macro_rules! define_measure_enum {
    ($($measure:ident in $module:ident),*) => {
        /// A criterion by which a topic's terms are ranked.
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        pub enum Measure {
            $($measure),*
        }

        impl Measure {
            pub const NAMES: &[&str] = &[$(stringify!($module)),*];
            pub const COUNT: usize = Self::NAMES.len();
            pub const ALL: [Self; Self::COUNT] = [$(Self::$measure),*];
        }
    };
}
with_measures!(define_measure_enum);

impl FromStr for Measure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::NAMES.iter().position(|&measure_name| measure_name == name) {
            Some(index) => Ok(Self::ALL[index]),
            None => Err(Error::InvalidArgument(format!(
                "measure must be one of {}; got {name:?}",
                Self::NAMES.join(", ")
            ))),
        }
    }
}

/// The statistics that the requested measures read.
///
/// The first three flags select the fields of `ColumnStatistics` that the scan must fill.
#[derive(Clone, Copy, Default)]
pub struct RequiredStatistics {
    pub sum: bool,
    pub shrinkage: bool,
    pub mean_log: bool,
    /// Whether a measure calls `TopicRow::log_marginals`.
    pub log_marginals: bool,
}

impl RequiredStatistics {
    /// `shrinkage` is not tested, since it is only ever required together with `sum`.
    pub fn needs_column_statistics(self) -> bool {
        self.sum || self.mean_log
    }

    pub fn needs_counts(self) -> bool {
        self.shrinkage || self.log_marginals
    }
}

/// The parameters of `rank_terms`.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub measures: &'a [Measure],
    /// The indices of the rows to rank. Column statistics always include every row.
    pub topics: &'a [usize],
    /// The maximum length of each list.
    pub n_terms: usize,
    /// The weight of frequency in FREX, from 0 to 1.
    pub frex_weight: f64,
    /// The λ of relevance, from 0 to 1.
    pub relevance_weight: f64,
    /// Whether FREX shrinks exclusivity towards the uniform distribution.
    pub shrink: bool,
    /// Each term's count in the corpus. The counts must be finite and non-negative.
    pub counts: Option<&'a [f64]>,
    /// Terms whose count is below this value are omitted from the result.
    pub min_count: f64,
    /// For each term, whether to omit it from the result.
    pub excluded: Option<&'a [bool]>,
    /// Whether log probabilities are converted to probabilities before ranking. The conversion
    /// rounds, so it can change the order of nearly equal values.
    pub exponentiate: bool,
}

impl Request<'_> {
    /// A request with no measures, for which the scan only validates the matrix.
    pub const EMPTY: Request<'static> = Request {
        measures: &[],
        topics: &[],
        n_terms: 0,
        frex_weight: 0.0,
        relevance_weight: 0.0,
        shrink: false,
        counts: None,
        min_count: 0.0,
        excluded: None,
        exponentiate: false,
    };

    pub(crate) fn has_measure(&self, measure: Measure) -> bool {
        self.measures.contains(&measure)
    }

    /// Returns the sum of `counts`, or zero if no measure needs it.
    pub(crate) fn compute_corpus_size(&self, required: RequiredStatistics) -> f64 {
        let counts = self.counts.filter(|_| required.log_marginals).unwrap_or_default();
        // The sum uses eight lanes, because a single chain of dependent additions takes as long
        // as ranking a small model.
        let (chunks, remainder) = counts.as_chunks::<8>();
        let lane_sums =
            chunks.iter().fold([0.0; 8], |sums, chunk| std::array::from_fn(|i| sums[i] + chunk[i]));
        lane_sums.iter().chain(remainder).sum()
    }

    /// Returns whether `excludes_term` can be true for any term.
    pub(crate) fn has_term_filter(&self) -> bool {
        self.min_count > 0.0 || self.excluded.is_some()
    }

    pub(crate) fn excludes_term(&self, term: usize) -> bool {
        self.counts.is_some_and(|counts| counts[term] < self.min_count)
            || self.excluded.is_some_and(|excluded| excluded[term])
    }

    /// Checks the request against the shape of the matrix.
    pub(crate) fn validate(
        &self,
        (topic_count, term_count): (usize, usize),
        required: RequiredStatistics,
    ) -> Result<()> {
        if self.n_terms == 0 {
            return Err(Error::InvalidArgument("n_terms must be positive; got 0".into()));
        }
        if let Some(topic) = self.topics.iter().find(|&&topic| topic >= topic_count) {
            return Err(Error::InvalidArgument(format!(
                "topics must be row indices less than {topic_count}; got {topic}"
            )));
        }
        for (name, weight) in
            [("frex_weight", self.frex_weight), ("relevance_weight", self.relevance_weight)]
        {
            if !(0.0..=1.0).contains(&weight) {
                return Err(Error::InvalidArgument(format!(
                    "{name} must be between 0 and 1; got {weight}"
                )));
            }
        }
        if self.counts.is_some() || required.needs_counts() || self.min_count > 0.0 {
            check_length_is_term_count("counts", self.counts.map_or(0, <[_]>::len), term_count)?;
        }
        if let Some(excluded) = self.excluded {
            check_length_is_term_count("excluded", excluded.len(), term_count)?;
        }
        Ok(())
    }
}
