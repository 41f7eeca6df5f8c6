//! The grammatical roles that the tables of a set of languages give to words.

use topicterms_vocabulary::{NOT_FOUND, Term, TermIndex};

use crate::languages::Language;
use crate::text::tokenizer::Tokenizer;

/// The index of a word in a `RoleTable`.
pub type RoleIndex = u16;

/// The role of every word that no table lists.
pub const NO_ROLE: RoleIndex = 0;
/// The role of every token without a letter.
pub const NUMBER_ROLE: RoleIndex = 1;

/// The side of a negator on which the negated word occurs.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Next,
    Previous,
    /// The next word if the clause has one, and otherwise the previous word.
    Either,
}

#[derive(Clone, Copy)]
pub struct Negator {
    pub direction: Direction,
    /// The canonical form of this negator in a term: `not` for `doesn't`.
    pub canonical: RoleIndex,
    pub requires_marker: bool,
    /// Whether any stop word may precede the negated word, as in a language without fillers.
    pub spans_stop_words: bool,
}

/// The fields correspond to those of `Language` and `Negation`, which describe them.
#[derive(Clone, Copy, Default)]
pub struct Role {
    pub negator: Option<Negator>,
    pub is_marker: bool,
    pub is_filler: bool,
    pub is_link: bool,
    pub is_determiner: bool,
    pub is_question_word: bool,
    pub is_subject_pronoun: bool,
    pub is_attached_particle: bool,
    pub is_genitive_word: bool,
    /// Whether the token may end a phrase directly after a content word, as numbers may.
    pub is_trailing: bool,
}

impl Role {
    pub fn needs_context(self) -> bool {
        self.negator.is_some() || self.is_attached_particle || self.is_trailing
    }
}

pub struct RoleTable {
    words: TermIndex,
    roles: Vec<Role>,
    /// A canonical negator, the word after it, and the negator that replaces both, if any.
    idioms: Vec<(RoleIndex, RoleIndex, Option<RoleIndex>)>,
}

impl RoleTable {
    pub fn new(tokenizer: &Tokenizer) -> Self {
        let mut table = Self { words: TermIndex::default(), roles: Vec::new(), idioms: Vec::new() };
        // No token equals either placeholder, since tokens are normalized to lower case.
        table.insert_normalized("NO_ROLE");
        table.insert_normalized("NUMBER_ROLE");
        table.roles[NUMBER_ROLE as usize].is_trailing = true;
        for language in tokenizer.languages() {
            table.add_negators(tokenizer, language);
            table.add_other_roles(tokenizer, language);
        }
        table
    }

    fn add_negators(&mut self, tokenizer: &Tokenizer, language: &Language) {
        let negation = &language.negation;
        let spans_stop_words = negation.fillers.is_empty();
        for (entries, direction, requires_marker) in [
            (negation.before_word, Direction::Next, false),
            (negation.after_word, Direction::Previous, false),
            (negation.either_side, Direction::Either, false),
            (negation.with_marker, Direction::Either, true),
        ] {
            for entry in entries.split_whitespace() {
                let (form, canonical) = entry.split_once('=').unwrap_or((entry, entry));
                let canonical = self.insert(tokenizer, canonical);
                let index = self.insert(tokenizer, form);
                let negator = Negator { direction, canonical, requires_marker, spans_stop_words };
                self.roles[index as usize].negator.get_or_insert(negator);
            }
        }
        for entry in negation.idioms.split_whitespace() {
            let (words, replacement) = entry.split_once('=').unzip();
            let (first, second) =
                words.unwrap_or(entry).split_once('+').expect("an idiom has two words");
            let idiom = (
                self.insert(tokenizer, first),
                self.insert(tokenizer, second),
                replacement.map(|word| self.insert(tokenizer, word)),
            );
            self.idioms.push(idiom);
        }
    }

    fn add_other_roles(&mut self, tokenizer: &Tokenizer, language: &Language) {
        let mut assign = |words: &str, set_flag: fn(&mut Role)| {
            for word in words.split_whitespace() {
                let index = self.insert(tokenizer, word);
                set_flag(&mut self.roles[index as usize]);
            }
        };
        let negation = &language.negation;
        assign(negation.markers, |role| role.is_marker = true);
        assign(negation.fillers, |role| role.is_filler = true);
        assign(negation.links, |role| role.is_link = true);
        assign(negation.determiners, |role| role.is_determiner = true);
        assign(negation.question_words, |role| role.is_question_word = true);
        assign(negation.subject_pronouns, |role| role.is_subject_pronoun = true);
        assign(language.attached_particles, |role| role.is_attached_particle = true);
        assign(language.genitive_words, |role| role.is_genitive_word = true);
        assign(language.trailing_particles, |role| role.is_trailing = true);
    }

    fn insert(&mut self, tokenizer: &Tokenizer, word: &str) -> RoleIndex {
        self.insert_normalized(&tokenizer.normalize(word))
    }

    fn insert_normalized(&mut self, word: &str) -> RoleIndex {
        let index = self.words.intern(Term::new(word));
        self.roles.resize(self.words.len(), Role::default());
        index as RoleIndex
    }

    /// Returns the index of a normalized `word`, or `NO_ROLE`.
    pub fn find(&self, word: &str) -> RoleIndex {
        match self.words.find(Term::new(word)) {
            NOT_FOUND => NO_ROLE,
            index => index as RoleIndex,
        }
    }

    pub fn get(&self, index: RoleIndex) -> Role {
        self.roles[index as usize]
    }

    /// Iterates over the words in the order of their indices.
    pub fn iter_words(&self) -> impl Iterator<Item = &str> {
        (0..self.words.len()).map(|index| self.words.text(index))
    }

    /// Looks up `negator` followed by `next` as an idiom, and returns the negator that replaces it.
    pub fn find_idiom(&self, negator: RoleIndex, next: RoleIndex) -> Option<Option<RoleIndex>> {
        let idiom = self.idioms.iter().find(|idiom| (idiom.0, idiom.1) == (negator, next));
        idiom.map(|idiom| idiom.2)
    }
}
