use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn build_terms(texts: &[String]) -> Terms {
    let mut builder = TermsBuilder::default();
    texts.iter().for_each(|text| builder.push(Term::new(text)));
    builder.finish()
}

/// Generates texts with long common prefixes, and with lengths on both sides of every boundary in
/// the view layout.
fn generate_boundary_texts() -> impl Strategy<Value = Vec<String>> {
    let text = (0usize..16, "[ab\0é]{0,3}")
        .prop_map(|(prefix_length, suffix)| "a".repeat(prefix_length) + &suffix);
    vec(text, 0..60)
}

/// Generates several batches of texts, with duplicates and enough distinct values for hash tags to
/// collide.
fn generate_batched_texts() -> impl Strategy<Value = Vec<String>> {
    vec((0usize..500).prop_map(|value| format!("{value:0width$}", width = value % 16)), 0..700)
}

#[test]
fn take_copies_text_only_if_smaller_than_shared_buffers() {
    let terms = build_terms(&Vec::from_iter((0..50).map(|index| format!("{index:0100}"))));
    let measure_buffers = |selection: Terms| {
        selection.array().data_buffers().iter().map(|buffer| buffer.len()).sum::<usize>()
    };
    assert_eq!(measure_buffers(terms.take([3, 4].into_iter())), 200);
    assert_eq!(measure_buffers(terms.take([3; 80].into_iter())), 5000);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1789),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn builder_produces_valid_arrow_views(texts in generate_boundary_texts()) {
        let terms = build_terms(&texts);
        arrow_array::Array::to_data(terms.array()).validate_full().unwrap();
        prop_assert!(terms.array().iter().flatten().eq(&texts));
    }

    #[test]
    fn batched_lookups_match_single_lookups(
        indexed_texts in generate_batched_texts(),
        query_texts in generate_batched_texts(),
    ) {
        let (first_chunk, second_chunk) = indexed_texts.split_at(indexed_texts.len() / 3);
        let (batched_index, term_ids) =
            TermIndex::encode(&[build_terms(first_chunk), build_terms(second_chunk)]);
        let mut reference_index = TermIndex::default();
        let indexed_terms = build_terms(&indexed_texts);
        let expected_ids = indexed_terms.iter().map(|term| reference_index.intern(term));
        prop_assert_eq!(term_ids, Vec::from_iter(expected_ids));

        let query_terms = build_terms(&query_texts);
        let expected_ids = query_terms.iter().map(|term| reference_index.find(term));
        prop_assert_eq!(batched_index.find_all(&query_terms), Vec::from_iter(expected_ids));
    }

    #[test]
    fn from_code_points_strips_only_padding(
        texts in generate_boundary_texts(),
        padding_length in 1usize..9,
    ) {
        let max_length = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        let width = max_length + padding_length;
        let encode_row =
            |text: &String| Vec::from_iter(text.chars().map(u32::from).chain([0; 40]).take(width));
        let code_points = Vec::from_iter(texts.iter().flat_map(encode_row));
        let terms = Terms::from_code_points(&code_points, width).unwrap();
        let expected_texts = texts.iter().map(|text| text.trim_end_matches('\0'));
        prop_assert!(terms.array().iter().flatten().eq(expected_texts));
    }

    #[test]
    fn argsort_matches_string_order(mut texts in generate_boundary_texts()) {
        let terms = build_terms(&texts);
        let sorted_terms = terms.take(terms.argsort().into_iter().map(|index| index as usize));
        texts.sort();
        prop_assert!(sorted_terms.array().iter().flatten().eq(&texts));
    }

    #[test]
    fn term_index_matches_linear_search(texts in generate_boundary_texts()) {
        let terms = build_terms(&texts);
        let mut term_index = TermIndex::default();
        let mut distinct_texts = Vec::new();
        for (term, text) in terms.iter().zip(&texts) {
            let existing_id = distinct_texts.iter().position(|&other| other == text);
            prop_assert_eq!(term_index.find(term), existing_id.map_or(NOT_FOUND, |id| id as u32));
            let expected_id = existing_id.unwrap_or(distinct_texts.len());
            prop_assert_eq!(term_index.intern(term) as usize, expected_id);
            if existing_id.is_none() {
                distinct_texts.push(text);
            }
        }
        prop_assert!(term_index.to_terms().array().iter().flatten().eq(distinct_texts));
        let duplicate_row = (0..texts.len()).find(|&row| texts[..row].contains(&texts[row]));
        prop_assert_eq!(find_duplicate(&terms), duplicate_row);
    }
}
