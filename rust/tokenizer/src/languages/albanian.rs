use crate::languages::table::{Language, Negation};

pub const ALBANIAN: Language = Language {
    extra_stop_words: "\
        akoma andej aq asgjë askush asnjë atëherë atje bëhet bëjnë bën bërë bëri brenda cdo cilat \
        cilave cilës cilit ç'ka çdo derisa diçka dikush disave drejt ende etj gjithashtu gjithave \
        gjithçka gjithmonë im ime imi isha ishe ishim ishin ishit jashtë jonë jote juaj kaq këndej \
        kishim kishin kishte kundër kurse mes mi mia midis mjaft ndër ndërkohë ndërmjet ndonjëherë \
        nepermjet nën nëpër nëpërmjet njëra njëri p.sh përmes përpara përveç pranë prapa qoftë \
        sapo secila secili sesa shpesh sime sipas t'i t'ia t'iu t'ju t'u tashmë tek teksa tënd \
        tënde tim tjetra tjetri tuaj tuaja veten ynë yt zakonisht",
    content_words: "\
        ardhur dime dimë dite ditë fjale fjalë madh ndodhur pika rendit vazhdojme vazhdojmë",
    genitive_words: "e i së të",
    negation: Negation {
        before_word: "nuk mos pa jo as kurrë s'ka s'kam s'është s'mund",
        idioms: "jo+vetëm jo+vetem pa+dyshim",
        ..Negation::NONE
    },
    ..Language::new("albanian", "sq")
};
