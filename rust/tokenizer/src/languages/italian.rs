use crate::languages::table::{Language, Negation};

pub const ITALIAN: Language = Language {
    extra_stop_words: "\
        ancora avere così essere già ogni poi può quando solo stata state stati stato tutta tutte",
    prefix_clitics: "\
        agl' all' anch' c' coll' com' cos' d' dagl' dall' degl' dell' dov' l' m' n' negl' nell' \
        quell' quest' s' sugl' sull' t' tutt' un' v'",
    genitive_words: "d' degli dei del dell' della delle dello di",
    negation: Negation {
        before_word: "non mai né nessun nessuna nessuno neanche nemmeno neppure senza",
        idioms: "non+solo non+soltanto non+solamente non+appena senza+dubbio",
        fillers: "\
            affatto ancora c' ci e era ha hanno ho l' la le li lo m' mai me mi molto ne neanche \
            nemmeno più proprio s' se sempre si sia sono sta stata stato te ti un un' una viene è",
        links: "posso può",
        ..Negation::NONE
    },
    ..Language::new("italian", "it")
};
