use crate::languages::table::{Language, Negation};

pub const ESTONIAN: Language = Language {
    extra_stop_words: "\
        ainult ajal alates alati all alla ees eest ega ehk enam end enda endiselt ennast enne ent \
        iga ise isegi jaoks järel järgi jooksul ju juba just juures ka kaudu keda keegi kelle kes \
        kogu kohta koos kõige kõigi kõiki kuhu kuid kuidas kuigi kuna kuni kus kust küll läbi \
        liiga meid meie meil meile miks millal mille millega millel milles millest mina mingi \
        miski mõne mõned mõni muud nagu näiteks need neid neil neile neist nemad nende nendega \
        nendest ning nüüd ole oleks olema olemas oleme olete olevat olid olin olla olles olnud \
        palju paljud pärast peaaegu peab peaks peal peale peavad poole poolt puhul rohkem saab \
        saate saavad sageli sai sama samuti seal sees sellega selleks sellel sellele selles \
        sellest selline sellised sest siiski sina sind sinu su sul sulle tagasi tal talle \
        tavaliselt teda teid teie teil teile teised teiste tema temaga tõttu tuleb umbes ühe ühest \
        üks üle üles ümber üsna vahel vaid vastu väga vähem välja veel või võib võiks võite võivad",
    negation: Negation {
        before_word: "ei mitte ilma ärge",
        either_side: "pole polnud poleks",
        idioms: "mitte+ainult mitte+üksnes",
        ..Negation::NONE
    },
    ..Language::new("estonian", "et")
};
