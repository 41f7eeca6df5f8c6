use crate::languages::table::{Language, Negation};

pub const DUTCH: Language = Language {
    extra_stop_words: "alle hebt hen jullie we welke werden wij zoals",
    genitive_words: "van",
    negation: Negation {
        before_word: "geen zonder noch",
        either_side: "niet nooit niets",
        idioms: "niet+alleen niet+enkel niet+slechts",
        fillers: "\
            altijd echt eens erg gewoon goed heel helaas helemaal het meer nog ook steeds te weer \
            zo",
        determiners: "de deze die dit het mijn",
        ..Negation::NONE
    },
    ..Language::new("dutch", "nl")
};
