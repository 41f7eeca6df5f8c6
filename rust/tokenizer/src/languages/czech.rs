use crate::languages::table::{Language, Negation};

pub const CZECH: Language = Language {
    extra_stop_words: "\
        abych abychom abyste ačkoliv avšak bych bychom byste často díky dokonce jejichž jejího \
        jejím jiná jiného jiný jiných každá každé každého kolem kterého kterém kterému kterých \
        kterým kterými lze mého méně měl měla měli mělo měly mimo mnoha mnoho mohla mohli mohlo \
        mohly mohu musel musím musíte můžeme můžete můžu mým například našeho našich něho něj \
        nějaká nějaké nějaký někdy několik několika některá některé některý některých někteří něm \
        němž nichž níž nyní obvykle okolo oproti poměrně pomocí poté přibližně sám sama sebe sebou \
        sobě stále stejně svého svém svému svou tahle taková takové takový téměř tenhle těchto \
        těmito těmto tou vašeho vašem vašich včetně velice velmi vše všech všechny všem všemi",
    content_words: "\
        chut' chuti clanek clanku clanky den design dobrý email napiste napište nedělají nedělá \
        nedělám neděláme neděláte neděláš nestačí nevadí nove novy nové nový pozdě strana tema \
        tipy téma večer zpravy zprávy článek článku články",
    negation: Negation {
        before_word: "ne ani bez beze nikdy",
        either_side: "\
            není neni nejsem nejsi nejsme nejste nejsou nebyl nebyla nebylo nebyli nebyly nebude \
            nebudou nemá nemám nemáme nemáte nemají neměl nelze nemohu nemůžu nemůže nejde",
        idioms: "bez+ohledu není+jen není+jenom",
        ..Negation::NONE
    },
    ..Language::new("czech", "cs")
};
