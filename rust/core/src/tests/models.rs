//! Generates test matrices with the edge cases of realistic and adversarial models.

use proptest::prelude::*;
use proptest::test_runner::TestRng;

/// The distribution of a test matrix's weights.
#[derive(Clone, Copy, Debug)]
pub enum Distribution {
    /// Small integer counts plus a smoothing constant, as from a Gibbs sampler. It has many ties.
    SmoothedCounts,
    MostlyZeros,
    /// Skewed continuous values, with no ties.
    Continuous,
    /// Values that range from subnormals to 1.
    WideRange,
    Uniform,
    /// Values that increase with the term index.
    Ascending,
    /// A topic's most frequent terms are its least exclusive, so the prefilter's candidates are
    /// insufficient for FREX.
    Anticorrelated,
}

#[derive(Clone)]
pub struct TestModel {
    pub distribution: Distribution,
    /// One row of unnormalized weights for each topic.
    pub weights: Vec<Vec<f64>>,
    /// Each term's corpus count.
    pub counts: Vec<f64>,
}

impl std::fmt::Debug for TestModel {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?}, {} × {}", self.distribution, self.weights.len(), self.counts.len())
    }
}

impl TestModel {
    pub fn new(
        distribution: Distribution,
        topic_count: usize,
        term_count: usize,
        rng: &mut TestRng,
    ) -> Self {
        use Distribution::*;
        let mut generate_weight = |topic: usize, term: usize| {
            let uniform = 1.0 - rng.random::<f64>();
            let position = (term + 1) as f64;
            match distribution {
                SmoothedCounts => (0.1 / uniform).floor() + 0.01,
                MostlyZeros if uniform > 0.15 => 0.0,
                MostlyZeros | Continuous => rng.random::<f64>().powi(12),
                WideRange if term.is_multiple_of(3) => (-745.0 + 50.0 * uniform).exp(),
                WideRange => (-750.0 * uniform).exp(),
                Uniform => 1.0,
                Ascending => position.powi(topic as i32 % 3 + 1),
                Anticorrelated => {
                    position.powf(if topic == 0 { 3.0 } else { 1.0 }) * (1.0 + uniform / 99.0)
                }
            }
        };
        let mut generate_row =
            |topic| Vec::from_iter((0..term_count).map(|term| generate_weight(topic, term)));
        let mut weights = Vec::from_iter((0..topic_count).map(&mut generate_row));
        // An empty topic and an empty corpus are invalid inputs.
        for row in weights.iter_mut().filter(|row| row.iter().sum::<f64>() < 1e-9) {
            row[rng.random_range(0..term_count)] = 0.5;
        }
        let mut counts =
            Vec::from_iter((0..term_count).map(|_| (0.9 / rng.random::<f64>()).floor()));
        counts[0] += 1.0;
        Self { distribution, weights, counts }
    }

    pub fn to_probabilities(&self) -> Vec<Vec<f64>> {
        let normalize_row = |row: &Vec<f64>| {
            let row_sum: f64 = row.iter().sum();
            row.iter().map(|weight| weight / row_sum).collect()
        };
        self.weights.iter().map(normalize_row).collect()
    }

    pub fn to_logs(&self) -> Vec<Vec<f64>> {
        // Real models have logs whose `exp` underflows. Doubling the lowest logs simulates that.
        let compute_log = |beta: f64| if beta < 1e-200 { 2.0 * beta.ln() } else { beta.ln() };
        let convert_row = |row: Vec<f64>| row.into_iter().map(compute_log).collect();
        self.to_probabilities().into_iter().map(convert_row).collect()
    }
}

pub fn arbitrary_model() -> impl Strategy<Value = TestModel> {
    use Distribution::*;
    let distributions = vec![
        SmoothedCounts,
        MostlyZeros,
        Continuous,
        WideRange,
        Uniform,
        Ascending,
        Anticorrelated,
    ];
    // The ranges cover the widths of a vector, a strip and a block, and rows that are long enough
    // to enable the prefilter.
    let term_count = prop_oneof![2usize..70, 505usize..520, 1500usize..2600, 5000usize..7000];
    (prop::sample::select(distributions), 1usize..10, term_count).prop_perturb(
        |(distribution, topic_count, term_count), mut rng| {
            TestModel::new(distribution, topic_count, term_count, &mut rng)
        },
    )
}
