use crate::languages::table::{Language, Negation};

pub const UZBEK: Language = Language {
    extra_stop_words: "\
        ancha atrofida avval ayrim ba'zan balki birga biri biror bo'lganda bo'lishi bo'lishini \
        bo'lsangiz bo'yicha bo'ylab bor bunday davomida deyarli doim edilar edim ega ekanini \
        ekanligini endi etadi etdi etgan etib etilgan etish hali hamda hamon haqidagi hozir ichida \
        ichiga ko'pincha ko'plab ko'proq mavjud mazkur mumkin necha nisbatan o'rtasida o'z o'zaro \
        o'zim o'zingiz odatda oladi oldin olgan orasida orqali ostida qaramay qarshi qaysiki \
        qiladi qildi qilgan qilib qilinadi qiling qilingan qilish sababli shunchaki shunday \
        shuningdek sifatida ta tarzda tashqari taxminan tomonidan tufayli ushbu ustida yerda yoxud",
    letter_replacements: &[('ʻ', '\'')],
    negation: Negation {
        after_word: "\
            emas emasman emasdi yo'q bo'lmaydi bo'lmadi qilmaydi qilmadi olmaydi olmadim \
            olmayapman",
        ..Negation::NONE
    },
    ..Language::new("uzbek", "uz")
};
