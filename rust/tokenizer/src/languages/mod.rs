//! One table of rules for each language. `table` describes the fields.

mod albanian;
mod arabic;
mod armenian;
mod azerbaijani;
mod basque;
mod belarusian;
mod bengali;
mod bulgarian;
mod catalan;
mod chinese;
mod croatian;
mod czech;
mod danish;
mod dutch;
mod english;
mod esperanto;
mod estonian;
mod finnish;
mod french;
mod german;
mod greek;
mod hebrew;
mod hindi;
mod hungarian;
mod indonesian;
mod irish;
mod italian;
mod japanese;
mod kazakh;
mod korean;
mod latvian;
mod lithuanian;
mod nepali;
mod norwegian;
mod persian;
mod polish;
mod portuguese;
mod romanian;
mod russian;
mod sesotho;
mod slovak;
mod slovenian;
mod spanish;
mod swedish;
mod table;
mod tajik;
mod tamil;
mod thai;
mod turkish;
mod ukrainian;
mod urdu;
mod uzbek;
mod vietnamese;

pub use table::Language;

pub const LANGUAGES: &[Language] = &[
    albanian::ALBANIAN,
    arabic::ARABIC,
    armenian::ARMENIAN,
    azerbaijani::AZERBAIJANI,
    basque::BASQUE,
    belarusian::BELARUSIAN,
    bengali::BENGALI,
    bulgarian::BULGARIAN,
    catalan::CATALAN,
    chinese::CHINESE,
    croatian::CROATIAN,
    czech::CZECH,
    danish::DANISH,
    dutch::DUTCH,
    english::ENGLISH,
    esperanto::ESPERANTO,
    estonian::ESTONIAN,
    finnish::FINNISH,
    french::FRENCH,
    german::GERMAN,
    greek::GREEK,
    hebrew::HEBREW,
    hindi::HINDI,
    hungarian::HUNGARIAN,
    indonesian::INDONESIAN,
    irish::IRISH,
    italian::ITALIAN,
    japanese::JAPANESE,
    kazakh::KAZAKH,
    korean::KOREAN,
    latvian::LATVIAN,
    lithuanian::LITHUANIAN,
    nepali::NEPALI,
    norwegian::NORWEGIAN,
    persian::PERSIAN,
    polish::POLISH,
    portuguese::PORTUGUESE,
    romanian::ROMANIAN,
    russian::RUSSIAN,
    sesotho::SESOTHO,
    slovak::SLOVAK,
    slovenian::SLOVENIAN,
    spanish::SPANISH,
    swedish::SWEDISH,
    tajik::TAJIK,
    tamil::TAMIL,
    thai::THAI,
    turkish::TURKISH,
    ukrainian::UKRAINIAN,
    urdu::URDU,
    uzbek::UZBEK,
    vietnamese::VIETNAMESE,
];
