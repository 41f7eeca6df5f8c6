use crate::languages::table::{Language, Negation};

pub const RUSSIAN: Language = Language {
    extra_stop_words: "\
        будут её ещё которая которого которое котором которые который которых очень свои своих \
        также это этих",
    negation: Negation {
        before_word: "не без ни нельзя",
        either_side: "нет",
        idioms: "не+только не+просто не+менее",
        fillers: "бы был была были было будет больше всегда вообще даже очень совсем так",
        links: "может могу могут можем получается удается удаётся",
        ..Negation::NONE
    },
    ..Language::new("russian", "ru")
};
