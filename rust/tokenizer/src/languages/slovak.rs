use crate::languages::table::{Language, Negation};

pub const SLOVAK: Language = Language {
    extra_stop_words: "\
        často dokonca ide jeden jedna jedného jednej jedno jednu keby kedy koľko ktorého ktorému \
        ktorom kvôli malo menej mimo mnohé mnohí mnoho mnohých mohla mohli mohlo mohol mojom musel \
        namiesto napriek napríklad našom neskôr niekedy niekoľko niekoľkých okolo okrem počas \
        pomocou pravdepodobne približne pričom proti rovnako sám sama samo stále svojej svojom \
        takisto takmer taktiež teraz toľko treba týchto týmito vašom vďaka veľa veľmi voči vrátane \
        všetkých všetkým všetkými vždy zároveň zatiaľ zvyčajne",
    negation: Negation {
        before_word: "nie ani bez bezo nikdy",
        either_side: "\
            nebol nebola nebolo neboli nebude nebudú nemá nemám nemáme nemajú nemôžem nemôže \
            nemožno nedá nejde",
        idioms: "nie+len nie+iba bez+ohľadu",
        ..Negation::NONE
    },
    ..Language::new("slovak", "sk")
};
