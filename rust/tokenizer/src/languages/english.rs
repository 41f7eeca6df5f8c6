use crate::languages::table::{Language, Negation};

pub const ENGLISH: Language = Language {
    extra_stop_words: "also could e.g i.e im ive might must would",
    suffix_clitics: "'s 'd 'll 'm 're 've",
    attached_particles: "up",
    trailing_particles: "down off out",
    genitive_words: "of",
    negation: Negation {
        before_word: "\
            not no never without nothing nobody none neither nor cannot=not unable=not n't=not \
            don't=not doesn't=not didn't=not isn't=not aren't=not wasn't=not weren't=not \
            hasn't=not haven't=not hadn't=not can't=not couldn't=not wouldn't=not shouldn't=not \
            won't=not mustn't=not needn't=not ain't=not mightn't=not shan't=not dont=not \
            doesnt=not didnt=not isnt=not arent=not wasnt=not werent=not hasnt=not havent=not \
            hadnt=not cant=not couldnt=not wouldnt=not shouldnt=not wont=not aint=not",
        idioms: "\
            not+only not+just not+merely no+matter no+doubt no+longer=not no+one=nobody \
            nothing+but",
        fillers: "\
            a able actually always an any be been being currently even ever fully have having is \
            quite really so the to too very yet",
        determiners: "a an her his my our that the their these this those your",
        question_words: "but how so why",
        subject_pronouns: "he i it she they we you",
        ..Negation::NONE
    },
    ..Language::new("english", "en")
};
