use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::AtomicBool;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use topicterms_core::{Executor, Level};

use crate::context::apply_context_rules;
use crate::interner::TokenInterner;
use crate::roles::RoleTable;
use crate::text::normalizer::is_plain_letter;
use crate::token_id::TokenId;
use crate::{CountOptions, Counter, Documents, LANGUAGES, StopWords, Tokenizer};

/// Fragments from which random texts are concatenated. They exercise every rule of the languages.
const FRAGMENTS: &str = "the|gas|Gas|и|не|Газ|natural|e\u{301}|é|x1|42|it’s|'s|l'|東京都|に|not|isn't|\
    why|my|up|out|only|been|ne|pas|plus|de|nicht|die|nie|a_rather_long_name_that_is_never_kept_in_the_cache|\
    &amp;|&|#|@|++|www.|.js| | | | | | | | | | | | |\n|\n|\r\n|\t|\u{a0}|.|-|\u{1}|\u{200b}";

fn make_tokenizer(names: &[&str]) -> Tokenizer {
    Tokenizer::new(LANGUAGES.iter().filter(|language| names.contains(&language.name)).collect())
}

/// Tokenizes whole lines without the chunk cache, and writes out every run of tokens.
fn list_terms_naively(languages: &[&str], text: &str, ngrams: usize) -> Vec<String> {
    let tokenizer = make_tokenizer(languages);
    let mut tokens = Vec::new();
    for (index, line) in text.split('\n').enumerate() {
        let token_count = tokens.len();
        for chunk in line.split_ascii_whitespace() {
            tokenizer.for_each_token(chunk, |token| tokens.push(token.map(str::to_owned)));
        }
        let is_last = index == text.matches('\n').count();
        if index > 0 && !is_last && tokens.len() == token_count && tokens.last() != Some(&None) {
            tokens.push(None);
        }
    }
    let stop_words = StopWords::new(&tokenizer, None);
    let mut interner = TokenInterner::new(tokenizer, stop_words);
    let input = Vec::from_iter(
        tokens
            .iter()
            .map(|token| token.as_ref().map_or(TokenId::BREAK, |text| interner.intern(text))),
    );
    let mut token_ids = Vec::new();
    apply_context_rules(&interner, &input, &mut token_ids);

    let mut terms = Vec::new();
    for run in (1..=token_ids.len().min(30)).flat_map(|length| token_ids.windows(length)) {
        let word_count = run.iter().filter(|token| !token.is_attached()).count();
        let has_valid_ends = run[0].can_start() && run[run.len() - 1].can_end();
        if has_valid_ends && word_count <= ngrams && !run.iter().any(|token| token.is_break()) {
            let mut term = interner.get_text(run[0]).to_owned();
            for token in run[1..].iter().map(|&token| interner.get_text(token)) {
                term += if interner.tokenizer.needs_space(&term, token) { " " } else { "" };
                term += token;
            }
            terms.push(term);
        }
    }
    terms
}

/// Returns each class's terms and counts, in the order of the counter's rows and columns.
fn count_terms(
    languages: &[&str],
    options: CountOptions,
    thread_count: usize,
    batches: Vec<Vec<(u32, &str)>>,
) -> Vec<((u32, String), f64)> {
    let cancelled = AtomicBool::new(false);
    let executor = Executor { simd_level: Level::new(), cancelled: &cancelled, thread_count };
    let tokenizer = make_tokenizer(languages);
    let stop_words = StopWords::new(&tokenizer, None);
    let mut counter = Counter::new(options, tokenizer, stop_words, thread_count);
    for batch in batches {
        counter.add_documents(executor, Documents::Texts(batch)).unwrap();
    }
    let (terms, sums) = counter.finish(executor, &[0, 1, 2]).unwrap();
    assert_eq!(BTreeSet::from_iter(&sums.indices).len(), terms.len(), "a term has no count");
    let mut counts = Vec::new();
    for (class, bounds) in (0..).zip(sums.row_offsets.windows(2)) {
        for index in bounds[0] as usize..bounds[1] as usize {
            let term = terms.text(sums.indices[index] as usize).to_owned();
            counts.push(((class, term), sums.values[index]));
        }
    }
    counts
}

fn count_terms_naively(
    languages: &[&str],
    options: CountOptions,
    texts: &[(u32, &str)],
) -> Vec<((u32, String), f64)> {
    let mut counts = BTreeMap::new();
    for &(class, text) in texts {
        let mut terms = list_terms_naively(languages, text, options.ngrams);
        if options.binary {
            terms = BTreeSet::from_iter(terms).into_iter().collect();
        }
        terms.into_iter().for_each(|term| *counts.entry((class, term)).or_insert(0.0) += 1.0);
    }
    counts.into_iter().collect()
}

fn arbitrary_texts() -> impl Strategy<Value = Vec<(u32, String)>> {
    let fragment = prop::sample::select(Vec::from_iter(FRAGMENTS.split('|')));
    let text = prop::collection::vec(fragment, 0..40).prop_map(|fragments| fragments.concat());
    prop::collection::vec((0..3u32, text), 0..8)
}

fn arbitrary_languages() -> impl Strategy<Value = Vec<&'static str>> {
    prop::sample::subsequence(vec!["english", "french", "german", "polish", "russian"], 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn counts_match_the_naive_version(
        texts in arbitrary_texts(),
        languages in arbitrary_languages(),
        (ngrams, binary) in (1..5usize, any::<bool>()),
        (thread_count, batch_size) in (1..6usize, 1..8usize),
    ) {
        let texts = Vec::from_iter(texts.iter().map(|(class, text)| (*class, text.as_str())));
        let options = CountOptions { ngrams, binary };
        let batches = texts.chunks(batch_size).map(<[_]>::to_vec).collect();
        prop_assert_eq!(
            count_terms(&languages, options, thread_count, batches),
            count_terms_naively(&languages, options, &texts)
        );
    }

    #[test]
    fn tokens_of_any_text_are_normalized(text in "\\PC{0,40}", languages in arbitrary_languages()) {
        let tokenizer = make_tokenizer(&languages);
        let mut tokens = Vec::new();
        tokenizer.for_each_token(&text, |token| tokens.extend(token.map(str::to_owned)));
        for token in tokens {
            prop_assert!(!token.is_empty() && !token.contains(char::is_whitespace));
            prop_assert_eq!(tokenizer.normalize(&token), token.as_str());
        }
    }
}

#[test]
fn real_texts_in_scripts_without_spaces_match_the_naive_version() {
    let japanese = include_str!("../../../tests/data/udhr/japanese.txt");
    let thai = include_str!("../../../tests/data/udhr/thai.txt");
    for (language, text) in [("japanese", japanese), ("thai", thai)] {
        let options = CountOptions { ngrams: 3, binary: false };
        assert_eq!(
            count_terms(&[language], options, 4, vec![vec![(0, text)]]),
            count_terms_naively(&[language], options, &[(0, text)])
        );
    }
}

#[test]
fn every_language_has_stop_words_and_negators() {
    assert_eq!(LANGUAGES.len(), 52);
    for language in LANGUAGES {
        let tokenizer = Tokenizer::new(vec![language]);
        assert!(language.list_stop_words().len() > 30, "{}", language.name);
        assert!(language.iter_negators().next().is_some(), "{}", language.name);
        let role_table = RoleTable::new(&tokenizer);
        for negator in language.iter_negators() {
            let role = role_table.get(role_table.find(&tokenizer.normalize(negator)));
            assert!(role.negator.is_some(), "{} {negator}", language.name);
        }
    }
}

#[test]
fn plain_letters_are_letters_that_nfkc_changes_in_no_word() {
    use icu_normalizer::ComposingNormalizerBorrowed;
    use icu_properties::CodePointMapData;
    use icu_properties::props::{
        CanonicalCombiningClass, GeneralCategory, GeneralCategoryGroup, GraphemeClusterBreak,
    };

    let letters = Vec::from_iter(('\0'..=char::MAX).filter(|&letter| is_plain_letter(letter)));
    assert!(letters.len() > 30_000);
    for letter in letters {
        let category = CodePointMapData::<GeneralCategory>::new().get(letter);
        assert!(GeneralCategoryGroup::Letter.contains(category), "{letter:?}");
        assert!(ComposingNormalizerBorrowed::new_nfkc().is_normalized(&letter.to_string()));
        // Only marks and Hangul's vowels and finals compose with the character before them.
        let combining_class = CodePointMapData::<CanonicalCombiningClass>::new().get(letter);
        assert_eq!(combining_class, CanonicalCombiningClass::NotReordered, "{letter:?}");
        let break_class = CodePointMapData::<GraphemeClusterBreak>::new().get(letter);
        assert!(![GraphemeClusterBreak::V, GraphemeClusterBreak::T].contains(&break_class));
    }
}

#[test]
fn counts_are_exact_after_the_caches_fill_and_are_reset() {
    // Each text has a new chunk of each size, and one that is too long for any cache.
    let make_text = |index: u32| {
        let padding = "x".repeat(20);
        format!("gas w{index}, {padding}{index}{padding} w{index}/{}/w{index}", padding.repeat(3))
    };
    let texts = Vec::from_iter((0..210_000).map(make_text));
    let batches = texts.chunks(100_000).rev().chain([&texts[..1000]]);
    let batches = batches.map(|texts| texts.iter().map(|text| (0, text.as_str())).collect());
    let counts = count_terms(&[], CountOptions { ngrams: 1, binary: false }, 1, batches.collect());
    let counts =
        BTreeMap::from_iter(counts.iter().map(|((_, term), count)| (term.as_str(), *count)));
    assert_eq!(counts.len(), 2 * texts.len() + 2);
    assert_eq!(counts["gas"], 211_000.0);
    for index in 0..texts.len() {
        assert_eq!(counts[format!("w{index}").as_str()], if index < 1000 { 6.0 } else { 3.0 });
    }
}
