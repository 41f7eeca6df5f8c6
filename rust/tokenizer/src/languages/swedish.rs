use crate::languages::table::{Language, Negation};

pub const SWEDISH: Language = Language {
    extra_stop_words: "\
        alls alltid alltså andra annan annat antingen ännu även bakom bara både bland borde bör \
        därför därmed dessutom dock eftersom egen eget egna endast enligt ens fanns få får fått \
        fick finnas finns fler flera flesta fortfarande före fram ganska genom gjorde gjort gör \
        göra haft hela heller helt hos ifall igen in inför innan kanske kommer kring längre lite \
        många måste medan mer mest nästan ned ner också ofta omkring per redan riktigt runt samt \
        särskilt såsom sen sitt själva ska skall tillbaka tills trots ungefär utanför väldigt \
        verkligen via vill ville vissa",
    content_words: "sitta",
    genitive_words: "av",
    negation: Negation {
        before_word: "ingen inget inga utan varken icke",
        either_side: "inte ej aldrig",
        idioms: "inte+bara inte+endast inte+enbart inte+minst utan+också utan+även utan+snarare",
        fillers: "\
            alls alltid bara blivit ens fortfarande heller helt längre mer mig oss riktigt sig så \
            särskilt verkligen ännu",
        links: "att en ett någon något några bli fick få får fått ha vara varit",
        ..Negation::NONE
    },
    ..Language::new("swedish", "sv")
};
