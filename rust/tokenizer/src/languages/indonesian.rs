use crate::languages::table::{Language, Negation};

pub const INDONESIAN: Language = Language {
    // The base list has hundreds of nouns, verbs and adjectives, such as `masalah` and `baik`.
    uses_base_stop_list: false,
    extra_stop_words: "\
        ada adalah adanya adapun agak agar aja akan aku amat anda antar antara apa apabila apakah \
        apalagi atas atau ataupun bagai bagaimana bagi bahkan bahwa banget banyak bawah beberapa \
        begini begitu berapa berbagai berikut bersama biasanya bila bisa boleh cukup cuma dahulu \
        dalam dan dapat dari daripada demi demikian dengan dgn di dia diri dirinya dong dulu \
        engkau hal hampir hanya harus hendak hingga ia ialah ini inilah itu itulah jadi jika \
        jikalau juga justru kah kalau kalian kami kamu kan kapan karena kau ke kecuali kemudian \
        kenapa kepada ketika kini kita kok lagi lah lain lainnya lalu lebih maka makin malah mana \
        masih masing-masing mau maupun melainkan melalui memang memiliki mempunyai mengapa \
        mengenai menjadi menuju menurut mereka merupakan meski meskipun misalnya mungkin namun \
        nanti nya oleh pada padahal paling para per pernah pula pun punya saat saja saling sambil \
        sampai sana sangat satu saya sebab sebagai sebagaimana sebagian sebelum sebelumnya sebuah \
        secara sedang sedangkan sedikit segala seharusnya sehingga sejak sejumlah sekali sekarang \
        sekitar selain selalu selama seluruh semakin sementara semua semuanya sendiri seorang \
        seperti sering serta seseorang sesuatu sesudah setelah setiap si siapa sih sini situ suatu \
        sudah supaya tadi tapi telah tentang terdapat terhadap terlalu tersebut tertentu terus \
        terutama tetap tetapi tiap udah untuk utk walau walaupun ya yaitu yakni yang yg",
    negation: Negation {
        before_word: "\
            tidak tak=tidak tdk=tidak gak=tidak ga=tidak gk=tidak nggak=tidak enggak=tidak \
            tidaklah=tidak bukan bukanlah=bukan belum jangan tanpa",
        idioms: "tidak+hanya bukan+hanya bukan+cuma tidak+saja bukan+saja",
        ..Negation::NONE
    },
    ..Language::new("indonesian", "id")
};
