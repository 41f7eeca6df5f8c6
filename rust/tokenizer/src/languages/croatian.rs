use crate::languages::table::{Language, Negation};

pub const CROATIAN: Language = Language {
    extra_stop_words: "\
        baš bile bude budete budu budući čak često dalje dok druga druge drugi drugih drugim gdje \
        gotovo ima imaju imala imali imam imamo imao imate ipak ispod između iznad izvan jako \
        jedan jednog jednom jednu k kad kakav kod kojeg kojem kojih kojim kojoj koliko manje među \
        međutim mnoge mnogi mnogih mnogo mog mogao mogla mogli moglo mogu moji moju mora moraju \
        moram morate možda može možemo možeš možete našem naši neke nekih nekim neko nekoliko nje \
        njegove njegovu njihove njihovi njom obično odnosno oko onaj onda one onih onog osim ovaj \
        ovdje ove ovi ovih ovim ovo ovog ovoga ovoj ovom ovu poput poslije pred preko prema pri \
        protiv puno putem sad sada stoga sva svaka svake svaki svako svih svim svojeg svojih \
        svojim svojoj svoju šta takav također takve tamo tek tih tijekom tim tko tog toga toliko \
        tom treba trebaju trebate uglavnom ukoliko umjesto unatoč unutar uvijek vašeg vašem vaši \
        više vjerojatno zašto zatim zato zbog",
    negation: Negation {
        before_word: "ne ni niti bez nikad nikada",
        either_side: "\
            nije nisam nisi nismo niste nisu nema nemam nemamo nemate nemaju neće neću nećemo \
            nećete nećeš",
        idioms: "ne+samo nije+samo bez+obzira",
        ..Negation::NONE
    },
    ..Language::new("croatian", "hr")
};
