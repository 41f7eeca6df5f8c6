//! Property tests and unit tests of ranking.

mod models;
mod naive;

use std::sync::atomic::AtomicBool;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRng};

use self::models::{Distribution, TestModel, arbitrary_model};
use self::naive::NaiveMeasures;
use crate::scan::scan_matrix;
use crate::scanned_matrix::ScannedMatrix;
use crate::*;

/// The measures that accept any matrix. Those that need integer counts are tested from Python.
const MEASURES: [Measure; 5] =
    [Measure::Prob, Measure::Frex, Measure::Score, Measure::Lift, Measure::Relevance];

const TOPIC_INDICES: [usize; 10] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

static NEVER_CANCELLED: AtomicBool = AtomicBool::new(false);

/// Returns a single-threaded executor with the fastest SIMD level.
fn make_executor() -> Executor<'static> {
    let (_, simd_level) = detect_simd_levels()[0];
    Executor { simd_level, cancelled: &NEVER_CANCELLED, thread_count: 1 }
}

fn with_dense_matrix<T>(rows: &[Vec<f64>], order: Order, callback: impl FnOnce(&Matrix) -> T) -> T {
    let topic_count = rows.len();
    let term_count = rows[0].len();
    let values = match order {
        Order::C => rows.concat(),
        Order::Fortran => {
            (0..term_count).flat_map(|term| rows.iter().map(move |row| row[term])).collect()
        }
    };
    callback(&Matrix::F64(Dense::new(&values, topic_count, term_count, order).unwrap()))
}

fn with_sparse_matrix<T>(rows: &[Vec<f64>], callback: impl FnOnce(&Matrix) -> T) -> T {
    let mut values = Vec::new();
    let mut indices = Vec::new();
    let mut row_offsets = vec![0];
    for row in rows {
        for (term, &value) in row.iter().enumerate() {
            // Store some explicit zeros, which SciPy allows.
            if value != 0.0 || term % 7 == 0 {
                values.push(value);
                indices.push(term as u32);
            }
        }
        row_offsets.push(values.len() as u64);
    }
    callback(&Matrix::Sparse(Sparse::new(&values, &indices, &row_offsets, rows[0].len()).unwrap()))
}

fn rank_rows(rows: &[Vec<f64>], request: &Request) -> Ranking {
    with_dense_matrix(rows, Order::C, |matrix| {
        rank_terms(make_executor(), matrix, request).unwrap()
    })
}

/// Returns each list of `ranking` as pairs of a term and the bits of its value.
fn extract_lists(ranking: &Ranking) -> Vec<Vec<(u32, u64)>> {
    let mut pairs =
        ranking.terms.iter().zip(&ranking.values).map(|(&term, value)| (term, value.to_bits()));
    ranking.lengths.iter().map(|&length| pairs.by_ref().take(length).collect()).collect()
}

fn arbitrary_request() -> impl Strategy<Value = Request<'static>> {
    let n_terms = prop_oneof![1usize..12, 1usize..80];
    let arbitrary_weight = || prop::sample::select(vec![0.0, 0.2, 0.5, 0.5, 0.7, 0.99, 1.0]);
    let min_count = prop::sample::select(vec![0.0, 0.0, 3.0]);
    (n_terms, arbitrary_weight(), arbitrary_weight(), any::<bool>(), min_count).prop_map(
        |(n_terms, frex_weight, relevance_weight, shrink, min_count)| Request {
            measures: &MEASURES,
            n_terms,
            frex_weight,
            relevance_weight,
            shrink,
            min_count,
            ..Request::EMPTY
        },
    )
}

/// Returns `request` with all topics and the corpus counts of `model`.
fn complete_request<'a>(request: Request<'a>, model: &'a TestModel) -> Request<'a> {
    Request {
        topics: &TOPIC_INDICES[..model.weights.len()],
        counts: Some(&model.counts),
        ..request
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1789),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn full_ranking_matches_naive_implementation(
        model in arbitrary_model(),
        request in arbitrary_request(),
        is_log_scale: bool,
    ) {
        let request = &Request { n_terms: usize::MAX, ..complete_request(request, &model) };
        let rows = &if is_log_scale { model.to_logs() } else { model.to_probabilities() };
        let naive = NaiveMeasures { rows, is_log_scale, request };
        let mut lists = extract_lists(&rank_rows(rows, request)).into_iter();
        for measure in MEASURES {
            for &topic in request.topics {
                let expected_values = naive.compute_values(measure, topic);
                let list = lists.next().unwrap();
                prop_assert_eq!(list.len(), expected_values.iter().flatten().count());
                let is_exact = matches!(measure, Measure::Prob | Measure::Frex);
                let tolerance = if is_exact { 0.0 } else { 1e-12 };
                for &(term, bits) in &list {
                    let actual = f64::from_bits(bits);
                    let expected = expected_values[term as usize].unwrap();
                    prop_assert!(
                        (actual - expected).abs() <= tolerance,
                        "{measure:?} of term {term} is {actual}; expected {expected}"
                    );
                }
                let get_sort_key = |&(term, bits): &(u32, u64)| match measure {
                    Measure::Prob => (-rows[topic][term as usize], term),
                    _ => (-f64::from_bits(bits), term),
                };
                prop_assert!(
                    list.is_sorted_by(|a, b| get_sort_key(a) < get_sort_key(b)),
                    "the {measure:?} list of topic {topic} is not sorted"
                );
            }
        }
    }

    #[test]
    fn top_terms_are_a_prefix_of_the_full_ranking(
        model in arbitrary_model(),
        request in arbitrary_request(),
    ) {
        let request = complete_request(request, &model);
        for rows in [model.to_probabilities(), model.to_logs(), model.weights.clone()] {
            let full_ranking = rank_rows(&rows, &Request { n_terms: usize::MAX, ..request });
            let mut expected = extract_lists(&full_ranking);
            expected.iter_mut().for_each(|list| list.truncate(request.n_terms));
            prop_assert_eq!(&extract_lists(&rank_rows(&rows, &request)), &expected);
            for (measure, expected) in MEASURES.iter().zip(expected.chunks(rows.len())) {
                let single_measure = Request { measures: &[*measure], ..request };
                prop_assert_eq!(extract_lists(&rank_rows(&rows, &single_measure)), expected);
            }
        }
    }

    #[test]
    fn results_are_bit_identical_across_simd_levels_threads_and_layouts(
        model in arbitrary_model(),
        request in arbitrary_request(),
    ) {
        let request = &complete_request(request, &model);
        let compute_results = |executor, matrix: &Matrix| {
            let n_terms = 2 * request.n_terms;
            let exclusivities =
                compute_exclusivity(executor, matrix, request.topics, n_terms, 0.3).unwrap();
            (extract_lists(&rank_terms(executor, matrix, request).unwrap()), exclusivities)
        };
        for (rows, is_log_scale) in [(model.to_logs(), true), (model.weights.clone(), false)] {
            let expected = with_dense_matrix(&rows, Order::C, |matrix| {
                compute_results(make_executor(), matrix)
            });
            let settings = [2, 3, 7, 1].into_iter().zip(detect_simd_levels());
            for (thread_count, (level_name, simd_level)) in settings {
                let pool =
                    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
                let executor = Executor { simd_level, thread_count, ..make_executor() };
                let run_in_pool =
                    |matrix: &Matrix| pool.install(|| compute_results(executor, matrix));
                for order in [Order::C, Order::Fortran] {
                    let actual = with_dense_matrix(&rows, order, run_in_pool);
                    prop_assert_eq!(&actual, &expected, "{}, {:?} order", level_name, order);
                }
                if !is_log_scale {
                    let actual = with_sparse_matrix(&rows, run_in_pool);
                    prop_assert_eq!(&actual, &expected, "{}, sparse", level_name);
                }
            }
        }
    }

    #[test]
    fn ln_and_exp_are_within_one_ulp(bit_patterns in vec(1..f64::INFINITY.to_bits(), 500)) {
        let is_within_one_ulp =
            |actual: f64, expected: f64| actual.to_bits().abs_diff(expected.to_bits()) <= 1;
        for bits in bit_patterns {
            let x = f64::from_bits(bits);
            let fraction = (bits % (1 << 53)) as f64 / (1u64 << 53) as f64;
            let subnormal = f64::from_bits(bits >> 12 | 1);
            for x in [x, 2.0 * fraction, subnormal] {
                prop_assert!(is_within_one_ulp(math::ln(x), x.ln()), "ln({x})");
            }
            for x in [-x, -fraction, -760.0 * fraction] {
                prop_assert!(is_within_one_ulp(math::exp(x), x.exp()), "exp({x})");
            }
            prop_assert!((math::ln_1p(x) - x.ln_1p()).abs() <= 2.0 * f64::EPSILON * x.ln_1p());
        }
    }
}

/// The property tests would also pass if verification always failed, or if the fallback to the full
/// row never ran. This test shows that their inputs exercise both paths.
#[test]
fn prefilter_suffices_for_typical_topics_but_not_for_adversarial_ones() {
    let verify_each_measure = |distribution| {
        let mut rng = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
        let model = TestModel::new(distribution, 9, 6000, &mut rng);
        let request =
            Request { measures: &MEASURES, n_terms: 5, frex_weight: 0.5, ..Request::EMPTY };
        let request = &complete_request(request, &model);
        with_dense_matrix(&model.weights, Order::C, |matrix| {
            let scan = scan_matrix(make_executor(), matrix, request).unwrap();
            let scanned = ScannedMatrix::new(make_executor(), matrix, request, scan).unwrap();
            let candidates = scanned.gather_candidates(1).unwrap().unwrap();
            MEASURES.map(|measure| measure.find_top_terms(&candidates).is_some())
        })
    };
    assert_eq!(verify_each_measure(Distribution::SmoothedCounts), [true; 5]);
    assert!(!verify_each_measure(Distribution::Anticorrelated)[Measure::Frex as usize]);
}

#[test]
fn mean_log_does_not_overflow_with_thousands_of_topics() {
    let mut rows = vec![vec![0.499, 0.501]; 5000];
    rows[0] = vec![0.9, 0.1];
    let request =
        Request { measures: &[Measure::Score], topics: &[0], n_terms: 1, ..Request::EMPTY };
    let expected = 0.9 * (0.9f64 / 0.499).ln() * 4999.0 / 5000.0;
    assert!((rank_rows(&rows, &request).values[0] - expected).abs() < 1e-14);
}

#[test]
fn invalid_value_is_reported_at_any_position() {
    for (valid_value, invalid_value) in
        [(1e-3, -1e-9), (7.0, f64::INFINITY), (1e-3f64.ln(), f64::INFINITY)]
    {
        for (topic, term) in [(0, 40), (1, 511), (2, 512), (2, 999)] {
            let mut rows = vec![vec![valid_value; 1000]; 3];
            rows[topic][term] = invalid_value;
            for order in [Order::C, Order::Fortran] {
                let result = with_dense_matrix(&rows, order, |matrix| {
                    validate_matrix(make_executor(), matrix)
                });
                assert_eq!(result, Err(Error::InvalidValue { topic, term, value: invalid_value }));
            }
        }
    }
}

#[test]
fn constructors_reject_inconsistent_arrays() {
    assert!(Dense::new(&[0.5; 5], 2, 3, Order::C).is_err());
    assert!(Sparse::new(&[1.0, 1.0], &[0, 2], &[0, 2], 3).is_ok());
    for (indices, row_offsets) in
        [([2, 0], [0, 2]), ([0, 3], [0, 2]), ([0, 2], [0, 3]), ([0, 2], [2, 0])]
    {
        assert!(Sparse::new(&[1.0, 1.0], &indices, &row_offsets, 3).is_err());
    }
}

#[test]
fn invalid_request_errors_name_the_parameter_and_value() {
    let valid = Request { measures: &[Measure::Prob], topics: &[0], n_terms: 1, ..Request::EMPTY };
    let cases = [
        (Request { n_terms: 0, ..valid }, "n_terms must be positive; got 0"),
        (Request { topics: &[1], ..valid }, "topics must be row indices less than 1; got 1"),
        (Request { frex_weight: 1.5, ..valid }, "frex_weight must be between 0 and 1; got 1.5"),
        (
            Request { measures: &[Measure::Lift], ..valid },
            "counts must have one element for each term; got 0 elements for 2 terms",
        ),
        (
            Request { excluded: Some(&[false; 3]), ..valid },
            "excluded must have one element for each term; got 3 elements for 2 terms",
        ),
    ];
    for (request, message) in cases {
        let result = with_dense_matrix(&[vec![0.5, 0.5]], Order::C, |matrix| {
            rank_terms(make_executor(), matrix, &request)
        });
        assert_eq!(result, Err(Error::InvalidArgument(message.into())));
    }
}

#[test]
fn cancelled_call_returns_an_error() {
    let executor = Executor { cancelled: &AtomicBool::new(true), ..make_executor() };
    assert_eq!(
        with_dense_matrix(&[vec![1.0]], Order::C, |matrix| validate_matrix(executor, matrix)),
        Err(Error::Cancelled)
    );
}

/// Every architecture must produce the same bits. The input is generated without the system's math
/// library, so it is the same everywhere too.
#[test]
fn seeded_ranking_matches_pinned_digest() {
    let mut state = 1789u64;
    let mut next_random = move || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((state >> 11) + 1) as f64 / (1u64 << 53) as f64
    };
    let mut generate_row = |_| Vec::from_iter((0..6007).map(|_| (0.3 / next_random()).floor()));
    let count_rows = Vec::from_iter((0..10).map(&mut generate_row));
    let counts = Vec::from_iter((0..6007).map(|term| count_rows.iter().map(|row| row[term]).sum()));
    let weights =
        count_rows.iter().map(|row| row.iter().map(|count| count + 0.01).collect()).collect();
    let model = TestModel { distribution: Distribution::SmoothedCounts, weights, counts };
    let convert_to_logs = |row: Vec<f64>| row.into_iter().map(math::ln).collect();
    let log_rows = Vec::from_iter(model.to_probabilities().into_iter().map(convert_to_logs));

    let mut digest = 0u64;
    let inputs = [
        (&count_rows, &Measure::ALL[..]),
        (&model.weights, &MEASURES),
        // `Prob` is omitted for logs: it calls the system's `exp`, whose last bit can vary.
        (&log_rows, &MEASURES[1..]),
    ];
    for (rows, measures) in inputs {
        for (n_terms, shrink) in [(10, false), (10, true), (700, false)] {
            let defaults = Request { frex_weight: 0.5, relevance_weight: 0.6, ..Request::EMPTY };
            let request =
                complete_request(Request { measures, n_terms, shrink, ..defaults }, &model);
            for (term, bits) in extract_lists(&rank_rows(rows, &request)).concat() {
                digest =
                    (digest.rotate_left(7) ^ bits ^ u64::from(term)).wrapping_mul(0x100000001b3);
            }
        }
    }
    assert_eq!(digest, 16610904840646658264);
}
