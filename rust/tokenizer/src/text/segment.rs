//! Finds word boundaries.
//!
//! Scripts that are written without spaces are segmented by ICU4X's dictionaries. In the other
//! scripts a word is one or more parts, each a run of letters, marks, digits and underscores, with
//! a connector between each two. Unicode's default boundaries do not fit here: they split `e-mail`
//! and `C++`, and join `late.Luggage`.

use std::sync::LazyLock;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

use crate::text::markup::split_at_links;
use crate::text::normalizer::{APOSTROPHES, is_plain_letter};

static DICTIONARY_SEGMENTER: LazyLock<WordSegmenterBorrowed> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// The dictionary segmenter takes quadratic time, so a longer run is cut at this many bytes.
const MAX_DICTIONARY_RUN_BYTES: usize = 3_000;
/// `AT&T` and `R&D` are one word. With a longer part, `&` is a conjunction without its spaces.
const MAX_AMPERSAND_PART_BYTES: usize = 3;
/// A period joins two parts if the second is one of these domains or file extensions. Words that
/// can start a sentence, such as `it` and `me`, are not listed.
const DOTTED_SUFFIXES: &[&str] = &[
    "ai", "co", "com", "conf", "cpp", "css", "csv", "dll", "doc", "docx", "edu", "exe", "gif",
    "gov", "gz", "html", "io", "jar", "jpeg", "jpg", "js", "json", "md", "net", "org", "pdf",
    "php", "png", "py", "rb", "rs", "sh", "svg", "ts", "txt", "uk", "xls", "xlsx", "xml", "yaml",
    "yml", "zip",
];
/// The segment for any punctuation that ends a phrase within a sentence.
pub const INNER_PUNCTUATION: &str = ",";
const PARAGRAPH_SEPARATOR: char = '\u{2029}';

/// Calls `visit` with each word or number in `text`, with `INNER_PUNCTUATION`, and with `None` for
/// anything else that ends a phrase.
pub fn for_each_segment(text: &str, visit: &mut impl FnMut(Option<&str>)) {
    let mut remainder = text;
    while !remainder.is_empty() {
        let (spaced, rest) = split_before(remainder, is_unspaced_script);
        for (index, part) in split_at_links(spaced).enumerate() {
            if index > 0 {
                visit(None);
            }
            scan_spaced_script(part, visit);
        }
        let limit = rest.floor_char_boundary(MAX_DICTIONARY_RUN_BYTES);
        let (unspaced, _) = split_before(&rest[..limit], |other| !is_unspaced_script(other));
        if !unspaced.is_empty() {
            segment_by_dictionary(unspaced, visit);
        }
        remainder = &rest[unspaced.len()..];
    }
}

/// Splits `text` before the first character that satisfies `predicate`, or else at its end.
#[inline(always)]
fn split_before(text: &str, predicate: impl Fn(char) -> bool) -> (&str, &str) {
    // An ASCII prefix needs no decoding.
    let start = text.bytes().take_while(|&byte| byte.is_ascii() && !predicate(byte.into())).count();
    text.split_at(text[start..].find(predicate).map_or(text.len(), |offset| start + offset))
}

/// Returns whether `character` is Thai, Lao, Burmese, Khmer, Chinese or Japanese.
#[inline(always)]
pub fn is_unspaced_script(character: char) -> bool {
    character >= '\u{e00}'
        && matches!(character,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        | '\u{3005}'..='\u{3007}' | '\u{3040}'..='\u{30ff}' | '\u{31f0}'..='\u{31ff}'
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{3ffff}')
}

fn segment_by_dictionary(run: &str, visit: &mut impl FnMut(Option<&str>)) {
    // The dictionaries contain precomposed characters.
    let run = match run.chars().all(is_plain_letter) {
        true => run.into(),
        false => ComposingNormalizerBorrowed::new_nfc().normalize(run),
    };
    let mut start = 0;
    for end in DICTIONARY_SEGMENTER.segment_str(&run).skip(1) {
        let segment = &run[start..end];
        visit(segment.starts_with(can_start_word).then_some(segment));
        start = end;
    }
}

fn scan_spaced_script(text: &str, visit: &mut impl FnMut(Option<&str>)) {
    let mut remainder = text;
    let mut follows_word = false;
    while let Some(first) = remainder.chars().next() {
        let rest = &remainder[first.len_utf8()..];
        let is_sigil = first == '#' || (first == '@' && !follows_word);
        let length = if can_start_word(first) {
            measure_word(remainder)
        } else if is_sigil && rest.starts_with(char::is_alphabetic) {
            1 + measure_word(rest)
        } else {
            0
        };
        follows_word = length > 0;
        if follows_word {
            visit(Some(&remainder[..length]));
            remainder = &remainder[length..];
            continue;
        }
        // `error #502` is the phrase `error 502`.
        let is_number_sign = first == '#' && rest.starts_with(char::is_numeric);
        if matches!(first, ',' | ';' | '(' | ')' | '/' | '&') {
            visit(Some(INNER_PUNCTUATION));
        } else if first == PARAGRAPH_SEPARATOR || !(first.is_whitespace() || is_number_sign) {
            visit(None);
        }
        remainder = rest;
    }
}

/// Returns the byte length of the word at the start of `text`.
fn measure_word(text: &str) -> usize {
    let (mut left, mut remainder) = split_part(text);
    while let Some(connector) = remainder.chars().next() {
        let (right, rest) = split_part(&remainder[connector.len_utf8()..]);
        if !right.starts_with(can_start_word) || !is_connected(left, connector, right) {
            break;
        }
        (left, remainder) = (right, rest);
    }
    text.len() - remainder.len() + measure_symbol_suffix(left, remainder)
}

fn split_part(text: &str) -> (&str, &str) {
    split_before(text, |character| !can_continue_word(character))
}

fn is_connected(left: &str, connector: char, right: &str) -> bool {
    let is_between_digits =
        || left.ends_with(char::is_numeric) && right.starts_with(char::is_numeric);
    match connector {
        '-' | '\u{2010}' | '\u{2011}' => true,
        ',' | '\u{66b}' | '\u{66c}' => is_between_digits(),
        '.' => is_between_digits() || is_dotted_name(left, right),
        '&' => left.len().max(right.len()) <= MAX_AMPERSAND_PART_BYTES,
        // The Catalan middle dot, and Hebrew's geresh and gershayim, which is often typed as `"`.
        '·' | '׳' | '״' => true,
        '"' => left.ends_with(is_hebrew_letter) && right.starts_with(is_hebrew_letter),
        _ => APOSTROPHES.contains(&connector),
    }
}

/// Returns whether `left.right` is an abbreviation such as `U.S`, or a name such as `node.js`.
fn is_dotted_name(left: &str, right: &str) -> bool {
    (is_single_character(left) && is_single_character(right))
        || DOTTED_SUFFIXES.iter().any(|suffix| right.eq_ignore_ascii_case(suffix))
}

/// Returns the byte length of the symbols at the start of `remainder` that belong to `last_part`,
/// as in `C++`, `C++11` and `C#`.
fn measure_symbol_suffix(last_part: &str, remainder: &str) -> usize {
    if !last_part.ends_with(|character: char| character.is_ascii_alphabetic()) {
        return 0;
    }
    if let Some(rest) = remainder.strip_prefix("++") {
        return "++".len() + rest.bytes().take_while(u8::is_ascii_digit).count();
    }
    let is_sharp =
        remainder.strip_prefix('#').is_some_and(|rest| !rest.starts_with(can_start_word));
    usize::from(is_sharp && is_single_character(last_part))
}

fn is_single_character(part: &str) -> bool {
    part.chars().nth(1).is_none()
}

fn is_hebrew_letter(character: char) -> bool {
    ('א'..='ת').contains(&character)
}

fn can_start_word(character: char) -> bool {
    is_in_word(character, GeneralCategoryGroup::Letter)
}

fn can_continue_word(character: char) -> bool {
    is_in_word(character, GeneralCategoryGroup::Letter.union(GeneralCategoryGroup::Mark))
}

#[inline(always)]
fn is_in_word(character: char, categories: GeneralCategoryGroup) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || character == '_';
    }
    if is_plain_letter(character) {
        return true;
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(character);
    category == GeneralCategory::DecimalNumber || categories.contains(category)
}
