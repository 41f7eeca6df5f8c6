use crate::languages::table::{Language, Negation};

pub const NORWEGIAN: Language = Language {
    extra_stop_words: "\
        allerede alltid alt altså andre annen annet bak blant burde bør derfor dermed dersom \
        dessuten dine ei enda engang ennå enten få får fått fikk flere fleste fortsatt fram frem \
        fremdeles ganske gjennom gjorde gjort gjør gjøre ham hatt hele heller helt hos hvert \
        ifølge igjen imidlertid imot inne innen innenfor jo kanskje langs lenger likevel litt må \
        måtte mens mer mest mye nesten nok ofte omtrent rundt samt slike svært særlig tilbake \
        under ute utenfor våre vårt vel veldig virkelig",
    genitive_words: "av",
    negation: Negation {
        before_word: "ingen intet uten verken hverken",
        either_side: "ikke ikkje aldri",
        idioms: "ikke+bare ikke+kun ikke+minst ikkje+berre",
        fillers: "\
            alltid bare blitt engang ennå fortsatt heller helt lenger meg mer oss seg særlig så \
            veldig virkelig",
        links: "ei en et noe noen å bli fikk få får fått ha være vært",
        ..Negation::NONE
    },
    ..Language::new("norwegian", "no")
};
