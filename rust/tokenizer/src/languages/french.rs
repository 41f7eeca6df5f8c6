use crate::languages::table::{Language, Negation};

pub const FRENCH: Language = Language {
    extra_stop_words: "\
        a alors aussi car cela celle celui ceux cet cette comme donc dont elles entre être avoir \
        leurs là où plus peut peuvent peux pouvez quand si tous tout toute toutes très ça",
    prefix_clitics: "c' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'",
    genitive_words: "d' de des du",
    negation: Negation {
        before_word: "aucun aucune ni non sans",
        either_side: "pas jamais",
        with_marker: "plus=pas rien guère=pas",
        markers: "ne n'",
        idioms: "pas+seulement pas+uniquement pas+que pas+qu' non+seulement non+plus sans+doute",
        fillers: "\
            assez bien correctement du encore eu été être même si toujours tout très trop un une \
            vraiment",
        links: "de d'",
        ..Negation::NONE
    },
    ..Language::new("french", "fr")
};
