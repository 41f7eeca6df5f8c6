//! Gives each word one spelling: lower case, NFKC, and the letter forms of its language.

use std::borrow::Cow;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use crate::languages::Language;

/// The characters that people type as an apostrophe.
pub const APOSTROPHES: [char; 6] = ['\'', '’', '‘', 'ʼ', '´', '`'];
const HYPHENS: [char; 2] = ['\u{2010}', '\u{2011}'];
/// The Thai, Lao and Armenian letters that NFKC decomposes. Nobody types the decomposed form, so a
/// search for the term would not find it.
const UNDECOMPOSED_LETTERS: [char; 5] = ['\u{e33}', '\u{eb3}', '\u{edc}', '\u{edd}', '\u{587}'];
/// Letters that mark a word as Turkish or Azerbaijani in a corpus of several languages.
const TURKIC_LETTERS: [char; 8] = ['ı', 'İ', 'ğ', 'Ğ', 'ş', 'Ş', 'ə', 'Ə'];

/// The words in which `I` is the upper case of the dotless `ı`.
#[derive(Clone, Copy, PartialEq)]
enum TurkicCasing {
    Never,
    WithTurkicLetter,
    Always,
}

pub struct Normalizer {
    turkic_casing: TurkicCasing,
    letter_replacements: Vec<(char, char)>,
}

impl Normalizer {
    pub fn new(languages: &[&Language]) -> Self {
        let turkic_casing = match languages.iter().filter(|language| language.has_dotless_i).count()
        {
            0 => TurkicCasing::Never,
            count if count == languages.len() => TurkicCasing::Always,
            _ => TurkicCasing::WithTurkicLetter,
        };
        let mut letter_replacements: Vec<(char, char)> = Vec::new();
        for &(from, to) in languages.iter().flat_map(|language| language.letter_replacements) {
            // Where two languages prefer opposite forms, the earlier language decides.
            if letter_replacements.iter().all(|&(_, preferred)| preferred != from) {
                letter_replacements.push((from, to));
            }
        }
        Self { turkic_casing, letter_replacements }
    }

    /// Applies every rule except lower-casing.
    pub fn normalize_keeping_case<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if is_plain_ascii(word) || self.has_only_plain_letters(word) {
            return word.into();
        }
        let composed = compose(word);
        let visible = composed.chars().filter(|&character| !is_ignorable(character));
        let replaced: String = visible.map(|letter| self.replace_letter(letter)).collect();
        apply_nfkc(&replaced).into_owned().into()
    }

    pub fn normalize<'a>(&self, word: &'a str) -> Cow<'a, str> {
        if is_plain_ascii(word) && self.turkic_casing != TurkicCasing::Always {
            let has_upper_case = word.bytes().any(|byte| byte.is_ascii_uppercase());
            return if has_upper_case { word.to_ascii_lowercase().into() } else { word.into() };
        }
        if self.turkic_casing == TurkicCasing::Never && self.has_only_plain_letters(word) {
            // The range is lower-case Cyrillic, which skips the table lookup of `is_uppercase`.
            if !word.contains(|letter: char| !matches!(letter, 'а'..='я') && letter.is_uppercase())
            {
                return word.into();
            }
            let lower_case = word.to_lowercase();
            if self.has_only_plain_letters(&lower_case) {
                return lower_case.into();
            }
        }
        let composed = compose(word);
        let is_turkic = match self.turkic_casing {
            TurkicCasing::Never => false,
            TurkicCasing::WithTurkicLetter => composed.contains(TURKIC_LETTERS),
            TurkicCasing::Always => true,
        };
        let mut visible = String::with_capacity(composed.len());
        visible.extend(composed.chars().filter(|&character| !is_ignorable(character)).map(
            |character| match character {
                'I' if is_turkic => 'ı',
                // Unicode's default would keep the dot as a separate combining mark.
                'İ' => 'i',
                other => other,
            },
        ));
        let mut lower_case = visible.to_lowercase();
        if !self.letter_replacements.is_empty() {
            lower_case = lower_case.chars().map(|letter| self.replace_letter(letter)).collect();
        }
        // Changing the case or removing a character can make a new composition possible.
        match apply_nfkc(&lower_case) {
            Cow::Owned(recomposed) => recomposed.into(),
            Cow::Borrowed(_) => lower_case.into(),
        }
    }

    /// Returns true only if no rule but lower-casing changes `word`.
    fn has_only_plain_letters(&self, word: &str) -> bool {
        word.chars().all(is_plain_letter)
            && self.letter_replacements.iter().all(|&(from, _)| !word.contains(from))
    }

    fn replace_letter(&self, letter: char) -> char {
        let replacement = self.letter_replacements.iter().find(|&&(from, _)| from == letter);
        replacement.map_or(letter, |&(_, to)| to)
    }
}

/// Returns whether `word` is ASCII and has no backtick, which would become an apostrophe.
#[inline]
fn is_plain_ascii(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii() && byte != b'`')
}

/// Returns whether `character` is one of the common letters that NFKC changes in no word of such
/// letters. Most words have no others, and skip the lookups in Unicode's tables.
#[inline(always)]
pub fn is_plain_letter(character: char) -> bool {
    match character {
        ..'\u{80}' => character.is_ascii_alphabetic(),
        // Hiragana, katakana, Chinese characters and Hangul syllables.
        '\u{3000}'.. => {
            matches!(character, 'ぁ'..='ゖ' | 'ァ'..='ヺ' | 'ー' | '\u{4e00}'..='\u{9fff}' | '가'..='힣')
        }
        // Cyrillic, Hebrew, Arabic and Vietnamese.
        '\u{400}'.. => matches!(character,
            'Ѐ'..='ҁ' | 'Ҋ'..='ӿ' | '\u{5d0}'..='\u{5ea}' | '\u{621}'..='\u{63f}'
            | '\u{641}'..='\u{64a}' | 'Ạ'..='ỹ'),
        // Latin and Greek, without the signs × and ÷, the dotted İ and the compatibility letters.
        '×' | '÷' | 'İ' | 'Ĳ' | 'ĳ' | 'Ŀ' | 'ŀ' | 'ŉ' => false,
        _ => matches!(character, 'À'..='ž' | 'Ș'..='ț' | 'Α'..='Ρ' | 'Σ'..='ώ'),
    }
}

/// Replaces the variants of the apostrophe and the hyphen, and applies NFKC.
fn compose(word: &str) -> Cow<'_, str> {
    if !word.contains(&APOSTROPHES[1..]) && !word.contains(HYPHENS) {
        return apply_nfkc(word);
    }
    // NFKC would decompose `´`, so the replacements come first.
    apply_nfkc(&word.replace(APOSTROPHES, "'").replace(HYPHENS, "-")).into_owned().into()
}

/// Applies NFKC to everything but `UNDECOMPOSED_LETTERS`.
fn apply_nfkc(word: &str) -> Cow<'_, str> {
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    if !word.contains(UNDECOMPOSED_LETTERS) {
        return nfkc.normalize(word);
    }
    let mut result = String::with_capacity(word.len());
    for part in word.split_inclusive(UNDECOMPOSED_LETTERS) {
        let prefix = part.strip_suffix(UNDECOMPOSED_LETTERS).unwrap_or(part);
        result.extend([&nfkc.normalize(prefix), &part[prefix.len()..]]);
    }
    result.into()
}

/// Returns whether `character` can be removed from a word without making it another word.
pub fn is_ignorable(character: char) -> bool {
    match character {
        ..'\u{ad}' => false,
        // The combining grapheme joiner and the variation selectors.
        '\u{34f}' | '\u{180b}'..='\u{180f}' | '\u{fe00}'..='\u{fe0f}' => true,
        '\u{e0100}'..='\u{e01ef}' => true,
        // The Arabic tatweel and vowel marks.
        '\u{640}' | '\u{64b}'..='\u{652}' | '\u{670}' => true,
        _ if is_plain_letter(character) => false,
        _ => CodePointMapData::<GeneralCategory>::new().get(character) == GeneralCategory::Format,
    }
}
