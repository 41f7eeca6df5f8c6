use crate::languages::table::{Language, Negation};

pub const ESPERANTO: Language = Language {
    extra_stop_words: "\
        alia aliaj aliajn alian ambaŭ ankaŭ anstataŭ apud ĉar ĉe ĉiam ĉie ĉirkaŭ ĉiuj devas devis \
        devos devus ekde ekster el estanta estante esti fare ĝiaj ĝiajn havi ia iaj iam ie iel \
        iliaj iliajn iom iuj jen kelkaj kelkajn kia kiaj kial kiam kie kiel kien kies kiom kiuj \
        kontraŭ krom krome kun kutime laŭ liaj liajn malpli miaj miajn multaj multajn multe multo \
        niaj niajn ofte ol per po poste povas povi povis povos povus preskaŭ pri pro proksimume \
        siaj siajn sufiĉe ŝiaj ŝiajn ŝian tia tiaj tiajn tial tiam tian tie tiel tien ties tiom \
        tiuj trans tre tro viaj viajn",
    content_words: "bonan doktoro feliĉan fraŭlino sinjorino sinjoro",
    genitive_words: "de",
    negation: Negation {
        before_word: "ne nek sen neniam neniu neniun neniuj",
        idioms: "ne+nur",
        ..Negation::NONE
    },
    ..Language::new("esperanto", "eo")
};
