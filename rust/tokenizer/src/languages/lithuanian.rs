use crate::languages::table::{Language, Negation};

pub const LITHUANIAN: Language = Language {
    // The base list has a wrong encoding, such as `ð` for `š`.
    uses_base_stop_list: false,
    extra_stop_words: "\
        ant apie aplink ar arba aš bei bet beveik bus buvau buvo būna būti būtų čia d dabar dar \
        daug daugelis daugelyje daugiau dauguma dažnai dėl esame esate esi esu galbūt galėjo \
        galėtų gali galima galite galiu gana gi iki ir iš į ja jai jais jam jame jas jau ją jei \
        jeigu ji jie jiems jis jį jo jog joje joms jos juk jums juo juos jus jūs jūsų jų kad kada \
        kai kaip kam kartais kas kažkas ką keletas keli kelios kiek kiekvienas kiekvieną kita \
        kitas kitą kiti kito kitos kitus kitų ko kodėl kokia kokių koks kol kuo kur kuri kuriai \
        kuriam kuriame kurias kurią kurie kuriems kurio kurioje kurios kuriose kuris kuriuo \
        kuriuos kuriuose kurių kurį labai labiau labiausiai link lyg m man mane manęs mano maždaug \
        mažiau mes metu mums mus mūsų negu nei nes net nors nuo o pagal paprastai pas pat pati \
        pats patys pavyzdžiui per po prie prieš pvz reikia sau save savo su šalia ši šiai šiam \
        šiame šias šią šie šio šioje šios šis šiuo šiuos šių šį ta tačiau tad tada tai taigi taip \
        tam tame tarp tarsi tas tau tave tavo tą ten tie tiek tik to todėl toje tokia tokie tokios \
        tokių toks tos tu tuo tuomet tuos turėjo turėti turėtų turi turite turiu tų už viena \
        vienas vieną virš vis visa visada visas visą visi visiems viskas viso visos visus visų \
        ypač yra",
    negation: Negation {
        before_word: "ne be niekada",
        either_side: "nėra nebuvo nebus nesu negali negaliu negalima neturi neturiu",
        idioms: "ne+tik ne+vien be+to be+abejo",
        ..Negation::NONE
    },
    ..Language::new("lithuanian", "lt")
};
