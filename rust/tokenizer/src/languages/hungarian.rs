use crate::languages::table::{Language, Negation};

pub const HUNGARIAN: Language = Language {
    // The base list has `õ` for `ő`, from a wrong encoding.
    extra_stop_words: "\
        abból ahogyan akár akinek akit alá amelyben amelyen amelyik amelyre amennyiben amiért \
        amiket aminek amint attól azokat bármely bármi bármilyen csaknem csupán ebből egyáltalán \
        elé eléggé ellenére elő először előtt előtte első engem ennél érdekében erről ettől ezeket \
        felett fog fognak fölött gyakran ha helyett hiába hol honnan hova hozzá ide inkább iránt \
        is kellene később kevésbé körül közötti különösen le leginkább lehetnek lennének lesznek \
        maguk magukat majdnem mások mégis melyik mennyi miatt mielőtt mind mindegyik mindkét \
        minket miután mögött nekik nekünk nélküle oda óta ön önnek önök összes ő ők őket őt \
        például rajta révén róla során sőt számos te téged ti továbbra tőle tud tudja tudnak tudok \
        túl vagyunk valamilyen valószínűleg végett velem velük voltál",
    content_words: "\
        cikk cikkek cikkeket jobban jó jól keressünk nagy nagyobb teljes utolsó új újabb",
    negation: Negation {
        before_word: "nem ne sem se soha sose sosem",
        after_word: "nélkül nélküli",
        either_side: "nincs nincsen nincsenek sincs",
        idioms: "nem+csak nem+csupán",
        ..Negation::NONE
    },
    ..Language::new("hungarian", "hu")
};
