use crate::languages::table::{Language, Negation};

pub const DANISH: Language = Language {
    extra_stop_words: "\
        allerede altid andet andre bag bare både blandt blevet blot burde bør cirka derefter \
        derfor dermed desuden dine dit endnu engang enhver ens enten få fået får fik flere fleste \
        fordi frem før gennem gjorde gjort gør gøre haft hele heller helt hen hvem hver hvert \
        hvilke hvilken hvilket hvordan hvorfor hvornår ifølge igen igennem imod inde inden indtil \
        især jeres kan kun langs lidt lige ligesom længere må måske måtte mellem mens mere mest \
        nogen nok næsten ofte omkring overhovedet rigtig rundt samme samt så således såsom selvom \
        siden slet stadig særlig særligt tilbage ude ved vel via virkelig vores vort",
    genitive_words: "af",
    negation: Negation {
        before_word: "ingen intet uden hverken",
        either_side: "ikke aldrig",
        idioms: "ikke+kun ikke+blot ikke+bare ikke+mindst ikke+desto",
        fillers: "\
            altid bare blevet da dog engang endnu heller helt længere mere mig os overhovedet \
            rigtig sig slet stadig så særlig særligt virkelig",
        links: "at en et nogen noget nogle blive fik få får fået have være været",
        ..Negation::NONE
    },
    ..Language::new("danish", "da")
};
