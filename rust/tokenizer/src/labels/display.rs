//! Chooses how a label writes a key.
//!
//! The key's most frequent spelling in the class is chosen first, regardless of case, and then that
//! spelling's most frequent capitalization. A capital letter at the start of a sentence counts as
//! lower case, unless the word is usually capitalized in the middle of a sentence too.

use std::collections::BTreeMap;

use crate::interner::TokenInterner;
use crate::labels::shard::{FormCount, LabelShard};
use crate::labels::stems::StemTable;
use crate::text::segment::is_unspaced_script;
use crate::text::tokenizer::Tokenizer;

/// Replaces the contents of `text` with the tokens, separated by single spaces.
pub fn join_tokens(interner: &TokenInterner, token_indices: &[u32], text: &mut String) {
    text.clear();
    for (position, &index) in token_indices.iter().enumerate() {
        if position > 0 {
            text.push(' ');
        }
        text.push_str(interner.get_text(interner.get_by_index(index)));
    }
}

/// Returns the form that represents all of `counts`, with its tokens separated by single spaces.
///
/// `is_proper_noun` tells whether a token is more often capitalized than not, within a sentence.
pub fn choose_form(
    interner: &TokenInterner,
    stems: &StemTable,
    shard: &LabelShard,
    is_proper_noun: impl Fn(u32) -> bool,
    counts: &[FormCount],
) -> String {
    let tokenizer = &interner.tokenizer;
    let mut spellings = BTreeMap::<String, BTreeMap<String, u64>>::new();
    let mut tokens = Vec::new();
    for count in counts {
        let starts_sentence = shard.write_tokens(count.form_id, &mut tokens);
        let mut text = String::new();
        join_tokens(interner, &tokens, &mut text);
        // `New York` is a name, although `new` is not.
        let is_name = is_proper_noun(tokens[0])
            || tokens.get(1).is_some_and(|&index| stems.get_info(index).is_capitalized());
        if starts_sentence && !is_name {
            let first_word = interner.get_text(interner.get_by_index(tokens[0]));
            text.replace_range(..first_word.len(), &tokenizer.normalize(first_word));
        }
        let capitalizations = spellings.entry(tokenizer.normalize(&text).into_owned()).or_default();
        *capitalizations.entry(text).or_default() += count.occurrences;
    }
    // Of equal counts, `max_by_key` returns the last: the shorter spelling, and then lower case.
    let spellings = spellings.into_values().rev();
    let capitalizations = spellings.max_by_key(|counts| counts.values().sum::<u64>());
    let best = capitalizations.into_iter().flatten().max_by_key(|&(_, count)| count);
    best.map(|(text, _)| text).unwrap_or_default()
}

/// Removes the spaces of `form` that a text would not have: those beside a clitic, and those beside
/// a script that is written without spaces.
pub fn remove_inserted_spaces(tokenizer: &Tokenizer, form: &str) -> String {
    if tokenizer.languages().is_empty() {
        return form.to_owned(); // This is one token, whose spaces are the caller's.
    }
    let mut text = String::with_capacity(form.len());
    for token in form.split(' ') {
        let is_unspaced =
            text.ends_with(is_unspaced_script) || token.starts_with(is_unspaced_script);
        if !text.is_empty() && !is_unspaced && tokenizer.needs_space(&text, token) {
            text.push(' ');
        }
        text.push_str(token);
    }
    text
}
