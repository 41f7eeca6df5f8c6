//! The rules that depend on a token's neighbors: negation, verb particles and numbers.
//!
//! They rewrite one document's token ids, and express each decision through the flags of `TokenId`.
//! A negator is attached to the word that it negates, so that the two count as one word and the
//! bare word is not counted. Fillers between the two are dropped, and the negator takes its
//! canonical form, so `doesn't work` and `does not even work` are both `not work`. A negator that
//! negates no word becomes a break, so no phrase is ever formed across a dropped negator.

use crate::interner::TokenInterner;
use crate::roles::{Direction, NUMBER_ROLE, Negator, Role};
use crate::token_id::TokenId;

/// The most tokens that are searched for a negated word or a marker, in either direction.
const MAX_SCOPE: usize = 5;
/// The most links or stop words that a negated word keeps after its negator.
const MAX_LINKS: usize = 3;

/// Appends the tokens of one document to `output`, with the rules applied.
pub fn apply_context_rules(interner: &TokenInterner, input: &[TokenId], output: &mut Vec<TokenId>) {
    let document_start = output.len();
    Rewriter { interner, output, document_start }.rewrite(input);
}

/// Makes content words of the stop words that are written as acronyms, such as `IT` and `WHO`.
///
/// One that is adjacent to another upper-case word is in all-caps text, and remains a stop word.
pub fn promote_acronyms(interner: &TokenInterner, tokens: &mut [TokenId]) {
    for index in 0..tokens.len() {
        let token = tokens[index];
        // Stop words are unpredictable, so the conditions are combined without branches.
        if token.can_end() | token.needs_context() | !interner.is_upper_case(token) {
            continue;
        }
        let neighbors = [index.checked_sub(1), Some(index + 1)];
        let mut neighbors = neighbors.into_iter().flatten().filter_map(|index| tokens.get(index));
        if !neighbors.any(|&neighbor| interner.is_upper_case(neighbor)) {
            tokens[index] = TokenId::content_word(token.index());
        }
    }
}

/// Returns the index of the first token that needs context. Most do not, so they are tested in
/// blocks, which the compiler vectorizes.
fn find_context_token(tokens: &[TokenId]) -> Option<usize> {
    let has_none =
        |block: &&[TokenId; 8]| !block.iter().fold(false, |any, token| any | token.needs_context());
    let start = 8 * tokens.as_chunks().0.iter().take_while(has_none).count();
    Some(start + tokens[start..].iter().position(|token| token.needs_context())?)
}

struct Rewriter<'a> {
    interner: &'a TokenInterner,
    output: &'a mut Vec<TokenId>,
    document_start: usize,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, mut input: &[TokenId]) {
        while let Some(index) = find_context_token(input) {
            self.output.extend_from_slice(&input[..index]);
            let (token, following) = (input[index], &input[index + 1..]);
            let consumed_count = match self.get_role(token).negator {
                Some(negator) => self.push_negator(token, negator, following),
                None => {
                    self.push_trailing_token(token);
                    0
                }
            };
            input = &following[consumed_count..];
        }
        self.output.extend_from_slice(input);
    }

    fn get_role(&self, token: TokenId) -> Role {
        self.interner.get_role(token)
    }

    /// Returns the tokens of this document that have been written.
    fn preceding(&self) -> &[TokenId] {
        &self.output[self.document_start..]
    }

    /// Returns whether `token` is a content word that no rule has changed or will change.
    fn is_plain_word(&self, token: TokenId) -> bool {
        token.is_content_word() && !token.needs_context() && !self.get_role(token).is_filler
    }

    /// Writes a number or a particle, which is part of a term only directly after a word.
    fn push_trailing_token(&mut self, token: TokenId) {
        let is_number = self.interner.get_role_index(token) == NUMBER_ROLE;
        let follows_word = self.preceding().last().is_some_and(|&previous| {
            previous.can_end() && (previous.can_start() || previous.is_attached())
        });
        if !follows_word {
            self.output.push(if is_number {
                TokenId::INNER_BREAK
            } else {
                token.without_context()
            });
        } else if self.get_role(token).is_attached_particle {
            self.attach(token);
        } else {
            self.output.push(token.to_end_only());
        }
    }

    /// Appends `token` to the last word that was written.
    fn attach(&mut self, token: TokenId) {
        if let Some(previous) = self.output.last_mut() {
            *previous = previous.without_end();
        }
        self.output.push(token.to_attached());
    }

    /// Writes a negator with its negated word, and returns how many of `following` it consumed.
    fn push_negator(&mut self, token: TokenId, negator: Negator, following: &[TokenId]) -> usize {
        let has_marker = self.follows_marker();
        if negator.requires_marker && !has_marker {
            self.output.push(token.without_context());
            return 0;
        }
        let idiom = following.first().and_then(|&next| {
            let next = self.interner.get_role_index(next);
            self.interner.role_table.find_idiom(negator.canonical, next)
        });
        let (canonical, idiom_length) = match idiom {
            None => (negator.canonical, 0),
            Some(Some(replacement)) => (replacement, 1),
            Some(None) => {
                self.output.push(TokenId::INNER_BREAK);
                return 1;
            }
        };
        let is_contraction = self.interner.get_role_index(token) != negator.canonical;
        let canonical = self.interner.get_role_token(canonical);
        let following = &following[idiom_length..];
        let scope = &following[..following.len().min(MAX_SCOPE)];

        // A marker precedes the verb, so in `ne marche pas bien` the verb is what is negated.
        let prefers_previous = negator.direction == Direction::Previous || has_marker;
        let mut consumed_count = None;
        if is_contraction && self.starts_question() {
            consumed_count = self.negate_after_subject(canonical, scope);
        }
        if consumed_count.is_none() && prefers_previous && self.negate_previous(canonical, negator)
        {
            consumed_count = Some(self.count_fillers(scope));
        }
        if consumed_count.is_none() && negator.direction != Direction::Previous {
            consumed_count = self.negate_next(canonical, negator, scope);
        }
        let consumed_count = consumed_count.unwrap_or_else(|| {
            if negator.direction != Direction::Either || !self.negate_previous(canonical, negator) {
                self.output.push(TokenId::INNER_BREAK);
            }
            // A filler such as `able` must not be counted without its negator.
            self.count_fillers(scope)
        });
        idiom_length + consumed_count
    }

    fn follows_marker(&self) -> bool {
        let scope = self.preceding().iter().rev().take(MAX_SCOPE);
        let mut clause = scope.take_while(|token| !token.is_break() && !token.is_attached());
        clause.any(|&token| self.get_role(token).is_marker)
    }

    fn starts_question(&self) -> bool {
        let previous = self.preceding().last();
        previous.is_none_or(|&token| token.is_break() || self.get_role(token).is_question_word)
    }

    /// Counts the content-word fillers at the start of `tokens`, with any stop-word fillers before.
    fn count_fillers(&self, tokens: &[TokenId]) -> usize {
        let is_filler = |token: &&TokenId| self.get_role(**token).is_filler;
        let fillers = &tokens[..tokens.iter().take_while(is_filler).count()];
        fillers.iter().rposition(|token| token.is_content_word()).map_or(0, |index| index + 1)
    }

    /// Negates the next word in `scope`, and returns the number of tokens through that word.
    fn negate_next(
        &mut self,
        canonical: TokenId,
        negator: Negator,
        scope: &[TokenId],
    ) -> Option<usize> {
        let mut links = [TokenId::BREAK; MAX_LINKS];
        let mut link_count = 0;
        // The index in `scope` of the negated word, and the number of links before it.
        let mut target = None;
        for (index, &token) in scope.iter().enumerate() {
            let role = self.get_role(token);
            let is_stop_word = !token.is_break() && !token.can_end() && !token.needs_context();
            if role.is_link || (negator.spans_stop_words && is_stop_word) {
                // A modal verb is the negated word itself, unless another word follows.
                if token.is_content_word() {
                    target = Some((index, link_count));
                }
                let Some(slot) = links.get_mut(link_count) else { break };
                *slot = token;
                link_count += 1;
            } else if !role.is_filler {
                if self.is_plain_word(token) {
                    target = Some((index, link_count));
                }
                break;
            }
        }
        let (index, link_count) = target?;
        self.output.push(canonical.to_start_only());
        for &token in links[..link_count].iter().chain([&scope[index]]) {
            self.attach(token);
        }
        Some(index + 1)
    }

    /// Negates the verb of a question such as `why isn't my card working`, whose subject is
    /// between the negator and the verb. Returns the number of tokens through the verb.
    fn negate_after_subject(&mut self, canonical: TokenId, scope: &[TokenId]) -> Option<usize> {
        let first = self.get_role(*scope.first()?);
        if !first.is_determiner && !first.is_subject_pronoun {
            return None;
        }
        let is_in_subject = |token: &&TokenId| {
            first.is_determiner
                && (self.is_plain_word(**token) || self.get_role(**token).is_attached_particle)
        };
        let subject_end = 1 + scope[1..].iter().take_while(is_in_subject).count();
        let is_filler = |token: &&TokenId| self.get_role(**token).is_filler;
        let after_fillers = subject_end + scope[subject_end..].iter().take_while(is_filler).count();
        let (subject_end, verb_index) = match scope.get(after_fillers) {
            Some(&token) if self.is_plain_word(token) => (subject_end, after_fillers),
            // With no auxiliary in between, the verb is the last of the consecutive words.
            _ => {
                let index =
                    scope[..subject_end].iter().rposition(|&token| self.is_plain_word(token));
                index.filter(|&index| index > 1).map(|index| (index, index))?
            }
        };
        self.output.push(TokenId::INNER_BREAK);
        self.rewrite(&scope[..subject_end]);
        self.output.push(canonical.to_start_only());
        self.attach(scope[verb_index]);
        Some(verb_index + 1)
    }

    /// Attaches the negator to the previous word, and returns whether there is one.
    fn negate_previous(&mut self, canonical: TokenId, negator: Negator) -> bool {
        let preceding = self.preceding();
        let is_skipped = |token: &&TokenId| match negator.spans_stop_words {
            true => !token.is_break() && **token == TokenId::stop_word(token.index()),
            false => self.get_role(**token).is_filler && !token.is_attached(),
        };
        let limit = if negator.spans_stop_words { MAX_LINKS } else { MAX_SCOPE };
        let skipped_count = preceding.iter().rev().take(limit).take_while(is_skipped).count();
        let word_end = preceding.len() - skipped_count;
        let verb_end = match preceding[..word_end] {
            // In `funktioniert die App nicht`, the word before the negator is the subject.
            [.., verb, determiner, noun]
                if self.is_plain_word(verb)
                    && self.get_role(determiner).is_determiner
                    && self.is_plain_word(noun) =>
            {
                word_end - 2
            }
            [.., verb] if self.is_plain_word(verb) => word_end,
            _ => return false,
        };
        let mut subject = self.output.split_off(self.document_start + verb_end);
        let skipped = subject.split_off(word_end - verb_end);
        if negator.spans_stop_words {
            skipped.into_iter().for_each(|token| self.attach(token));
        }
        self.attach(canonical);
        if !subject.is_empty() {
            self.output.push(TokenId::INNER_BREAK);
            self.output.extend(subject);
            self.output.push(TokenId::INNER_BREAK);
        }
        true
    }
}
