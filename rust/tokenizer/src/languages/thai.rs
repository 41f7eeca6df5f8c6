use crate::languages::table::{Language, Negation};

pub const THAI: Language = Language {
    // The extra entries include pieces that the dictionary cuts off unknown words, such as `า`.
    extra_stop_words: "\
        กำลัง ก็ตาม ขณะที่ ครับ ควร คะ คุณ ค่อนข้าง ค่อย ค่ะ จน จะมี จ้า ฉัน ณ ดังนั้น ดิฉัน ตน \
        ตลอด ถ้าหาก ทั้งหมด ทำ ทำให้ ทำไม ที่จะ ท่าน นะ นั่น นั้นๆ นี่ บน บ้าง ประมาณ ผู้ พวก \
        พวกเขา ภายใต้ ภายใน มัก มัน มากกว่า มากมาย ยังคง ยิ่ง ร์ ละ ล่ะ สามารถ สำหรับ สิ สิ่ง สู่ \
        ส่วนใหญ่ ส์ หรอก ห์ อย่างไร อัน อื่น อื่นๆ ะ า เกี่ยวกับ เกือบ เช่นกัน เท่านั้น เท่าไร เธอ \
        เพราะว่า เพียง เสมอ เหล่า เหล่านี้ แก่ แค่ แต่ละ แม้ แม้ว่า ใคร ใด ได้แก่ ไหน ไหม ๆ",
    content_words: "จัด ผล ผ่าน พบ พร้อม รับ วัน ส่ง เข้า เปิด เปิดเผย เริ่ม เห็น",
    genitive_words: "ของ",
    negation: Negation {
        before_word: "ไม่มี ไม่ใช่ ไร้ ปราศจาก อย่า มิได้",
        either_side: "ไม่",
        idioms: "ไม่+เพียง ไม่+ว่า ไม่+ได้=ไม่ได้ ไม่ใช่+แค่",
        ..Negation::NONE
    },
    ..Language::new("thai", "th")
};
