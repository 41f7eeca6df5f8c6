//! The fields of a language's table. Every list of words is one string, separated by white space.

use std::collections::BTreeSet;

use frostem::Stemmer;

pub struct Language {
    /// The English name, which is also the name of its Snowball stemmer, if it has one.
    pub name: &'static str,
    /// The ISO 639-1 code, which is also the key of its list in the `stop-words` crate.
    pub code: &'static str,
    /// Whether to start from that list, which is NLTK's if it has one, and otherwise Stopwords ISO's.
    pub uses_base_stop_list: bool,
    /// Function words that the base list lacks.
    pub extra_stop_words: &'static str,
    /// Content words to remove from the base stop list.
    pub content_words: &'static str,
    /// Whether `I` is the upper case of the dotless `ı`.
    pub has_dotless_i: bool,
    /// Each variant of a lower-case letter, with the form that the language prefers.
    pub letter_replacements: &'static [(char, char)],
    /// Elided words, with their apostrophe, that are split off the start of a word.
    pub prefix_clitics: &'static str,
    /// Contracted words, with their apostrophe, that are split off the end of a word.
    pub suffix_clitics: &'static str,
    /// Verb particles that form one word with the word before them: `top up` is never `top`.
    pub attached_particles: &'static str,
    /// Verb particles that may end a phrase, although they are stop words: `log out`.
    pub trailing_particles: &'static str,
    /// The words for "of", which are the only stop words inside the phrases of a label.
    pub genitive_words: &'static str,
    pub negation: Negation,
}

/// In the four lists of negators, `doesn't=not` means that the term has `not` for `doesn't`.
pub struct Negation {
    /// Negators that precede the negated word.
    pub before_word: &'static str,
    /// Negators that follow the negated word.
    pub after_word: &'static str,
    /// Negators of the next word if the clause has one (`nicht erhalten`), and otherwise of the
    /// previous word (`funktioniert nicht`).
    pub either_side: &'static str,
    /// Words that act like `either_side`, but only after one of the `markers`.
    pub with_marker: &'static str,
    /// Words before a verb that mark a negator after the verb, as French `ne` does.
    pub markers: &'static str,
    /// `not+only` is a pair of words that negates nothing, and `no+longer=not` is one negator.
    pub idioms: &'static str,
    /// Auxiliaries, pronouns and adverbs that are dropped between a negator and the negated word.
    /// If there are none, up to three stop words may occur there, and are retained in the term.
    pub fillers: &'static str,
    /// Words that are retained between a negator and the negated word: `pas de réponse`.
    pub links: &'static str,
    /// Words that start a noun phrase, which may separate a negator from its verb.
    pub determiners: &'static str,
    /// Words after which a contracted negator starts a question: `why isn't my card working`.
    pub question_words: &'static str,
    /// Pronouns that can be the subject of such a question.
    pub subject_pronouns: &'static str,
}

impl Negation {
    pub const NONE: Self = Self {
        before_word: "",
        after_word: "",
        either_side: "",
        with_marker: "",
        markers: "",
        idioms: "",
        fillers: "",
        links: "",
        determiners: "",
        question_words: "",
        subject_pronouns: "",
    };
}

impl Language {
    /// Returns a table with the base stop list and no other rules.
    pub const fn new(name: &'static str, code: &'static str) -> Self {
        Self {
            name,
            code,
            uses_base_stop_list: true,
            extra_stop_words: "",
            content_words: "",
            has_dotless_i: false,
            letter_replacements: &[],
            prefix_clitics: "",
            suffix_clitics: "",
            attached_particles: "",
            trailing_particles: "",
            genitive_words: "",
            negation: Negation::NONE,
        }
    }

    pub fn get_stemmer(&self) -> Option<Stemmer> {
        Stemmer::try_from_name(self.name).ok()
    }

    /// Iterates over the words that are always negators.
    pub fn iter_negators(&self) -> impl Iterator<Item = &'static str> {
        let Negation { before_word, after_word, either_side, .. } = self.negation;
        let entries =
            [before_word, after_word, either_side].into_iter().flat_map(str::split_whitespace);
        entries.map(|entry| entry.split_once('=').map_or(entry, |(form, _)| form))
    }

    /// Returns the stop words, not yet normalized. Negators are among them, since they are never
    /// unigram terms.
    pub fn list_stop_words(&self) -> BTreeSet<&'static str> {
        let base_list = if self.uses_base_stop_list { stop_words::get(self.code) } else { &[] };
        // Some base lists have trailing spaces, and some have phrases, which match no token.
        let base_words = base_list.iter().map(|entry| entry.trim());
        let mut words = BTreeSet::from_iter(
            base_words.filter(|word| !word.is_empty() && !word.contains(char::is_whitespace)),
        );
        for word in self.content_words.split_whitespace() {
            words.remove(word);
        }
        words.extend(self.extra_stop_words.split_whitespace());
        words.extend(self.iter_negators());
        words
    }
}
