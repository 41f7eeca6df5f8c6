use crate::languages::table::{Language, Negation};

pub const POLISH: Language = Language {
    extra_stop_words: "\
        będę będziemy będziesz byłam byłem byłoby całą całe całego całej całym chociaż czego czym \
        dzięki innego innej inni innym innymi jaka jaką jakieś jakim jedną jednego jednej jesteś \
        jesteśmy każda każde każdego każdej każdym kogo którą którymi masz miała miało miały mieć \
        mieli mniej mogę mogli mógł mogła mogło mogły moich moją mojego mojej możecie możemy \
        możesz musisz muszą muszę nadal najbardziej należy następnie naszej naszym niektóre \
        niektórych niektórzy niemal oprócz pomiędzy ponadto poprzez potem same samego sami samo \
        samym siebie spośród swoich swoim swój swoja swoją swojego swojej szczególnie taką takiego \
        takiej takim tą twojego twojej tymi wciąż wewnątrz wobec wokół wówczas wraz zamiast \
        zarówno zazwyczaj zbyt zostać zostali zostaną zostanie została zostało zostały zwykle",
    content_words: "daleko dobrze kierunku lat możliwe nowe roku sposób tel zł",
    negation: Negation {
        before_word: "nie bez ani nigdy",
        idioms: "nie+tylko bez+względu",
        ..Negation::NONE
    },
    ..Language::new("polish", "pl")
};
