use crate::languages::table::{Language, Negation};

pub const PORTUGUESE: Language = Language {
    extra_stop_words: "ainda cada onde porque sido sobre ter todas todo todos",
    genitive_words: "da das de do dos",
    negation: Negation {
        before_word: "não nao=não nunca jamais nem nenhum nenhuma ninguém sem",
        idioms: "não+só não+apenas não+somente não+obstante sem+dúvida",
        fillers: "\
            era estava estou está estão foi foram há lhe mais me muito nada nos se ser sido são te \
            tem tenho tão um uma é",
        links: "consegue consegui consigo pode posso",
        ..Negation::NONE
    },
    ..Language::new("portuguese", "pt")
};
