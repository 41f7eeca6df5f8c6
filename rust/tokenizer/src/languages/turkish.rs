use crate::languages::table::{Language, Negation};

pub const TURKISH: Language = Language {
    extra_stop_words: "\
        altında amacıyla ancak arasında arasındaki ardından artık asla aynı ayrıca bana başka \
        bazen ben bende benden beni benim beri bile bir biraz birçok birisi birlikte bize bizi \
        bizim boyunca böyle buna bunda bundan bunlar bunları bunların bunu bunun burada bütün çoğu \
        dahil dair diğer dolayı edebilir eden eder edildi edilen edilir ediyor etmek etti fakat \
        fazla gayet genellikle göre hakkında hala hangi hatta hâlâ hemen henüz herhangi herkes \
        hiçbir içerisinde içinde idi iken ilgili imiş itibaren kaç kadar karşı kendi kendine \
        kendini kendisi kimse mi misin mısın nedeniyle olabilir olacak olan olarak oldu olduğu \
        olduğundan olduğunu oldukça olmak olması olmuş olsa olup olur olursa oluyor ona onda ondan \
        onlar onlara onları onların onu onun orada oysa önce öyle pek rağmen sadece sana sen seni \
        senin size sizi sizin sonra sırasında şekilde şimdi şöyle şunu ta tarafından te üzere \
        üzerinde üzerine var vardı vardır veyahut yahut yaklaşık yalnızca yerine yine yoksa zaten",
    has_dotless_i: true,
    letter_replacements: &[('ș', 'ş')],
    negation: Negation {
        after_word: "\
            değil değilim değilsin değiliz değiller değildi değildir yok yoktu yoktur olmadı \
            olmuyor olmaz olmayan olmadan etmedi etmiyor etmiyorum etmem etmez edilmedi",
        ..Negation::NONE
    },
    ..Language::new("turkish", "tr")
};
