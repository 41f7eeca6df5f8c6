use crate::languages::table::{Language, Negation};

pub const IRISH: Language = Language {
    extra_stop_words: "\
        á ab acu agaibh againn agam agat aici aige air áirithe amach amhail amháin amuigh ann \
        anois anseo ansin arb atá b'fhéidir beidh bheadh bheith bhfuil bhí bhíonn bíonn cá cad cé \
        cén cheana chucu chuid chuige conas cuid di díobh dóibh dom dúinn duit ea éigin eile \
        féidir féin fiú fós freisin fúthu gcuid go-leor gurb gurbh inar inti ionam iontu isteach \
        istigh leat léi lenar leo leor libh linn liom má mbeadh mbeidh mbíonn minic mise muid mura \
        níos nuair orainn orm ort orthu raibh réir riamh roinnt san seisean seo sin sise siúd t-é \
        tá táim táimid thart timpeall toisc tusa uaidh uathu úd uile uirthi",
    content_words: "fara",
    negation: Negation {
        before_word: "ní níl níor níorbh nach nár gan nílim",
        idioms: "ní+hamháin ní+amháin ní+mór ní+féidir=ní gan+amhras",
        ..Negation::NONE
    },
    ..Language::new("irish", "ga")
};
