use crate::languages::table::{Language, Negation};

pub const SPANISH: Language = Language {
    extra_stop_words: "así cada ser sido si solo sólo tan toda todas",
    genitive_words: "de del",
    negation: Negation {
        before_word: "no nunca jamás tampoco sin ni ningún ninguna nadie",
        idioms: "no+solo no+sólo no+solamente no+obstante sin+embargo sin+duda",
        fillers: "\
            es era está estaba estoy están fue ha había han hay he hemos la las le les lo los me \
            muy nada nos se ser sido son tan te tengo tiene un una",
        links: "deja pude pudo puede pueden puedes puedo podemos",
        ..Negation::NONE
    },
    ..Language::new("spanish", "es")
};
