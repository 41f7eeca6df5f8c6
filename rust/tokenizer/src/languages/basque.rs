use crate::languages::table::{Language, Negation};

pub const BASQUE: Language = Language {
    extra_stop_words: "\
        adibidez ahal ari arteko askok askotan atzean aurka aurrean aurretik azpian badago badira \
        badu baduzu baitzuen bakarrik bakoitza bakoitzak baliteke barruan batekin batzuen bazara \
        behar behera berak beren bertako bertan beti bidez buruz dagoen daiteke daitezke daude \
        dauden dezake dezakete dezakezu die dio diote direla diren direnak dituen ditugu ditut \
        dituzte dituzten dituzu ditzake dizu duela duen duena duenez dugu dut dutela duten duzu \
        duzun edozein egindako egingo egitea egiteko egiten egon egoten esker gainean gara gehiago \
        gehien gehiena gehienak gora guk gure guztiak guztien haien hainbat haren ia inguru \
        inguruan izango izanik izatea izateko izaten jada kontra liteke nahiko naiz nik nintzen \
        nire niri norbait nuen ohi oraindik oso soilik ugari zaie zaio zait zara zarete zegoen \
        zehar zeina zeinak zela zerbait zeuden zituzten zuela zuena zuk zure zuri",
    content_words: "\
        amaitu argi arratsaldero bide egun egunean erdi hasi hasiera ikusi laster mendean mundura \
        on ondorio pentsatuz zuzen",
    negation: Negation {
        before_word: "ez ezin ezta",
        after_word: "gabe gabeko",
        idioms: "ez+bakarrik ez+soilik ez+ezik",
        ..Negation::NONE
    },
    ..Language::new("basque", "eu")
};
