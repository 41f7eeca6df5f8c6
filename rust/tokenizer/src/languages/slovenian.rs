use crate::languages::table::{Language, Negation};

pub const SLOVENIAN: Language = Language {
    extra_stop_words: "\
        bolj glede ima imajo imam imamo imate imel imela imeli imeti kam kdaj kje kjer lahko malo \
        manj mnoge mnogi mnogih mogoče najbolj nato običajno pogosto ponovno potem približno sedaj \
        takrat tam treba tu tukaj več večinoma vedno veliko zato zdaj zelo",
    content_words: "\
        dno dovoli dovolijo dovolil dovolila dovolile dovolili dovolilo dovolim dovolimo dovolita \
        dovolite dovoliti dovoliva dovoliš dovoljen dovoljena dovoljene dovoljeni dovoljeno hotel \
        hotela hotele hoteli krog mara maram moči preprosto smeta vrh všeč",
    negation: Negation {
        before_word: "ne niti brez nikoli nikar",
        either_side: "\
            ni nisem nisi nismo niste niso nisva nista nima nimam nimamo nimajo noče nočem nočejo",
        idioms: "ne+le ne+samo ne+zgolj ne+glede ni+le ni+samo",
        ..Negation::NONE
    },
    ..Language::new("slovenian", "sl")
};
