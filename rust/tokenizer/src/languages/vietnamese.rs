use crate::languages::table::{Language, Negation};

pub const VIETNAMESE: Language = Language {
    // Tokens are syllables, and the base list has many that are part of common content words.
    uses_base_stop_list: false,
    extra_stop_words: "\
        ai à ấy ạ bằng bạn bị bởi các cái càng cả chiếc chỉ cho chúng chứ có còn cũng của cứ do dù \
        dưới giữa gì hay hãy hắn hề hoặc hơn họ khá khi kia là lắm lại lên lúc luôn mà mình mỗi \
        mọi một nào này nên nếu ngay ngoài nhau nhất nhé nhiều nhỉ như nhưng những nó nữa ơi ở \
        phải qua quá ra rất rằng rồi sao sau sắp sẽ sự ta tao tại theo thì thôi tôi tớ tới trên \
        trong trước tuy từ từng ư và vài vào vẫn vậy về việc vì với vừa xuống đang đâu đây đấy đã \
        đến đều để đó được",
    genitive_words: "của",
    negation: Negation {
        before_word: "không ko=không chưa chẳng đừng",
        idioms: "không+chỉ không+những chẳng+những chẳng+hạn",
        ..Negation::NONE
    },
    ..Language::new("vietnamese", "vi")
};
