use crate::languages::table::{Language, Negation};

pub const LATVIAN: Language = Language {
    extra_stop_words: "\
        apmēram aptuveni bieži bijis bijusi bijuši būtu cik citas citi citiem cits citu daudz \
        daudzas daudzi dažas daži es gandrīz iepriekš joprojām jums jūs jūsu kad kam kas katra \
        katrs katru kāda kādi kāds kādu kāpēc ko kopā kur kura kuras kurā kurām kuri kuriem kurš \
        kuru kurus laikā ļoti man mana mani mans manu mazāk mēs mums mūs mūsu parasti paši pati \
        pats piemēram sava savas savā savi saviem savs savu savukārt savus sev sevi šai šajā šāda \
        šādi šādu šeit šie šiem šim šis šī šīm šīs šo šos tagad tai tajā tam tas tāda tādas tādi \
        tāds tādu tām tāpat tās tev tevi tie tiem tieši tiktu to tos tu tur vairāk varam varētu \
        vēl viena vienmēr viens vienu viņa viņai viņam viņas viņi viņiem viņš viņu visas visā visi \
        visiem viss visu",
    content_words: "droši",
    negation: Negation {
        before_word: "ne nevis nedz bez nekad",
        either_side: "nav nebija nebūs neesmu neesam nevar nevaru nevarēja netiek netika",
        idioms: "ne+tikai ne+vien",
        ..Negation::NONE
    },
    ..Language::new("latvian", "lv")
};
