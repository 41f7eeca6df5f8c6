use crate::languages::table::{Language, Negation};

pub const FINNISH: Language = Language {
    extra_stop_words: "\
        aikana aina aivan avulla edelleen edes eli enää enemmän ennen eri erittäin esimerkiksi \
        hyvin ihan jälkeen jo joitakin jokainen jokin joko joku jolloin jopa jotain jotakin joten \
        jotkut jotta kaiken kaikki kaikkia kaikkien kautta kohti koko kuinka kuitenkaan kuitenkin \
        kunnes kuten lähes lisäksi melko mennessä mikäli milloin miten monet monia monien muiden \
        muita muu muun muut myös n näin oleva olevan olevat ollaan ollessa oma omaa oman paljon \
        pitäisi saattaa saattavat sama samalla saman siellä siis silloin silti sinne sitten takia \
        täällä tällä tänne täytyy todella tulee usein vain varten vastaan vähän välillä vielä voi \
        voidaan voin voisi voit voivat vuoksi yhä yksi yleensä",
    negation: Negation {
        before_word: "ei en et emme ette eivät eikä enkä eivätkä ettei etteivät älä älkää ilman",
        idioms: "ei+vain ei+ainoastaan ei+pelkästään ilman+muuta",
        ..Negation::NONE
    },
    ..Language::new("finnish", "fi")
};
