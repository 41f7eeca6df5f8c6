use crate::languages::table::{Language, Negation};

pub const SESOTHO: Language = Language {
    extra_stop_words: "\
        ana ao athe bakeng bang bao be bo bohle boo di ding eba ebe efe eng enwa eo esita etswe \
        feela haeba haholo hangata hao hara hoba hobane hobaneng hodima hona hoo ile joale joalo \
        jwale jwalo jwaloka jwang kahare kahoo kamora kang kaofela kapa kapo leha leng leo lokela \
        lona mane mang mme mona na nang neng ngata nka nna nngwe ntse ohle ona oo oona pakeng pele \
        rona rōna sena seng seo sona teng tla tlasa tle tsena tseo tsohle tsona tswa wa wena wona \
        ya yena yohle yona",
    negation: Negation { before_word: "eseng", ..Negation::NONE },
    ..Language::new("sesotho", "st")
};
