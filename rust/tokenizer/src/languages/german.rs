use crate::languages::table::{Language, Negation};

pub const GERMAN: Language = Language {
    extra_stop_words: "beim gibt mehr schon sowie wurde wurden",
    genitive_words: "von",
    negation: Negation {
        before_word: "kein keine keinem keinen keiner keines ohne weder",
        either_side: "nicht nie niemals nichts",
        idioms: "nicht+nur nicht+bloß nicht+zuletzt",
        fillers: "\
            aber auch besonders einfach einmal es ganz gar immer leider mal mehr mich mir noch \
            richtig sehr sich so wieder wirklich zu überhaupt",
        determiners: "\
            das dem den der die diese diesen dieser dieses mein meine meinem meinen meiner",
        ..Negation::NONE
    },
    ..Language::new("german", "de")
};
