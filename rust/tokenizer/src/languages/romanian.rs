use crate::languages::table::{Language, Negation};

pub const ROMANIAN: Language = Language {
    extra_stop_words: "\
        aceeași aceiași același aceleași acelei acelui acesteia acestor acestora acestuia acum \
        adesea adică alături altă altei altor altui alții aproape aproximativ asemenea așa atât \
        atâta aveau când câteva câțiva căreia cărora căruia cealaltă ceilalți celălalt celei \
        celelalte celui conform datorită decât deoarece destul dincolo dintr-o dintr-un \
        dumneavoastră erau există fiind fiindcă fusese i-a împotriva înainte înapoi încât încă \
        însă însuși într-o într-un între își jurul l-a l-au le-a m-am mi-a ne-am potrivit poți \
        precum printr-o printr-un printre probabil putea putem puteți putut s-a s-ar s-au și-a \
        și-au trebuie vei veți vreunul",
    content_words: "drept fata mod nou noua nouă spate zi zice",
    letter_replacements: &[('ş', 'ș'), ('ţ', 'ț')],
    genitive_words: "de",
    negation: Negation {
        before_word: "\
            nu nici fără fara=fără niciodată niciodata=niciodată niciun nicio n-a n-am n-ai n-au \
            n-ar n-are nu-i nu-mi",
        idioms: "nu+numai nu+doar",
        ..Negation::NONE
    },
    ..Language::new("romanian", "ro")
};
