use crate::languages::table::{Language, Negation};

pub const CATALAN: Language = Language {
    extra_stop_words: "\
        algú ara cal cap damunt darrere davant envers essent feia fent fet foren fou gaire hagi \
        hagin haurà hauria haurien havien llur llurs lo los massa menys mi mitjançant ningú nos \
        podia podria podrien pot pots prop pugui puguin qualsevol quanta quantes quants res se \
        segons sempre sent seran serà seria sigui siguin sigut sovint té tenen tenia tenien tens \
        tothom través vers vos",
    content_words: "\
        anar baix bé consegueixo conseguim conseguir consigueix consigueixen consigueixes fi llarg \
        mal mode semblant semblants últim ús",
    prefix_clitics: "d' l' m' n' s' t'",
    suffix_clitics: "'l 'ls 'm 'n 'ns 's 't",
    genitive_words: "d' de del dels",
    negation: Negation {
        before_word: "no ni sense mai tampoc",
        idioms: "no+només no+sols no+solament no+obstant",
        ..Negation::NONE
    },
    ..Language::new("catalan", "ca")
};
