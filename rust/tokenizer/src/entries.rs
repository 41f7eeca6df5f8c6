//! Matches the entries of a caller's list, such as `vocab`, with counted terms.

use topicterms_vocabulary::{Term, Terms, TermsBuilder};

use crate::context::apply_context_rules;
use crate::interner::TokenInterner;
use crate::stop_words::StopWords;
use crate::text::tokenizer::Tokenizer;
use crate::token_id::TokenId;

/// Returns each of `entries` as the term that it would be in a text.
///
/// An entry that would not be one term, because it has punctuation for example, is only normalized.
pub fn tokenize_entries(tokenizer: Tokenizer, stop_words: StopWords, entries: &Terms) -> Terms {
    let mut interner = TokenInterner::new(tokenizer, stop_words);
    let mut terms = TermsBuilder::with_capacity(entries.len());
    for entry in (0..entries.len()).map(|index| entries.text(index)) {
        let term = tokenize_entry(&mut interner, entry);
        terms.push(Term::new(&term.unwrap_or_else(|| interner.tokenizer.normalize(entry).into())));
    }
    terms.finish()
}

fn tokenize_entry(interner: &mut TokenInterner, entry: &str) -> Option<String> {
    let mut tokens = Vec::new();
    interner.tokenizer.for_each_token(entry, |token| tokens.push(token.map(str::to_owned)));
    let token_ids = Vec::from_iter(tokens.iter().map(|token| match token {
        Some(token) => interner.intern(token),
        None => TokenId::BREAK,
    }));
    let mut rewritten = Vec::new();
    apply_context_rules(interner, &token_ids, &mut rewritten);
    let start = rewritten.iter().position(|token| token.can_start())?;
    let end = rewritten.iter().rposition(|token| token.can_end())?;
    // Only punctuation, clitics and the auxiliary of a negation (`does not`) may be trimmed.
    let is_negated = !rewritten[start].can_end();
    let is_trimmable = |&token: &TokenId| {
        token.is_break() || interner.tokenizer.is_clitic(interner.get_text(token))
    };
    let term = rewritten.get(start..=end)?;
    if !(is_negated || rewritten[..start].iter().all(is_trimmable))
        || !rewritten[end + 1..].iter().all(is_trimmable)
        || term.iter().any(|token| token.is_break())
    {
        return None;
    }
    let mut text = String::new();
    for token in term.iter().map(|&token| interner.get_text(token)) {
        if !text.is_empty() && interner.tokenizer.needs_space(&text, token) {
            text.push(' ');
        }
        text.push_str(token);
    }
    Some(text)
}
