use crate::languages::table::{Language, Negation};

pub const AZERBAIJANI: Language = Language {
    extra_stop_words: "\
        adətən altında ancaq barədə başqa baxmayaraq bilir bilən bilərlər bilərsiniz birini \
        birinin bizdə bizi bizə boyunca bunlar bunları bununla burada bəri bəziləri digər edib \
        edildi edilib edilir edilmiş edilən edirlər edə edəcək edərək etdiyi etdiyini etmiş etməsi \
        eyni habelə hamı hamısı hansı hansısa haradan harda hələ həmçinin hətta içində idim ikən \
        imiş məndə məndən məni mənim məqsədilə necə neçə nin nun nün nın nəyə ola olacaq olduğuna \
        olduğunu olduqca olduqda olmaq olması olmuş olsa olub olunan olundu olunmuş olunub olunur \
        onda onlara onlarla onları onunla orada ötrü özləri özünü sayəsində sizi sizə səndən səni \
        şəkildə tez-tez tərəfindən təxminən üzrə üzərində vardır vasitəsilə xeyli yanında yaxud \
        ərzində əvvəl",
    content_words: "\
        ad ay bax bəy dəqiqə faiz gilə il ildə istifadə saat saniyə səhv təəssüf xan xanım yaxşı",
    has_dotless_i: true,
    letter_replacements: &[('ș', 'ş')],
    negation: Negation {
        after_word: "\
            deyil deyiləm deyilsən deyilik deyillər deyildi deyildir yox yoxdur olmadı olmaz olmur \
            olmayan olmadan etmir etmədi etməyən bilmirəm bilmir bilməz",
        ..Negation::NONE
    },
    ..Language::new("azerbaijani", "az")
};
