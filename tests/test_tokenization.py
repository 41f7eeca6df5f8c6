"""The terms of texts as people write them: negation, markup, compounds, clitics and spelling."""

import json
from collections import Counter

import hypothesis
import numpy as np
import polars as pl
import pytest
from helpers import CASES, DATA, load_paragraphs
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from topicterms import class_model, get_stop_words, label_classes, topic_terms
from topicterms._cli.command import main

EXPECTED_TERMS = json.loads((CASES / "tokenization.json").read_text("utf-8"))
LANGUAGE_SAMPLES = json.loads((DATA / "language_samples.json").read_text("utf-8"))


def list_terms(text, language=None, **options):
    """Return the sorted terms of one text or list of tokens, which may have none."""
    marker = "zzz" if isinstance(text, str) else ["zzz"]
    vocab = class_model([text, marker], [0, 0], language=language, **options).vocab
    return [term for term in vocab if term != "zzz"]


def label_texts(texts, **options):
    """Return the label of `texts` against a class of unrelated texts."""
    is_tokens = not isinstance(texts[0], str)
    background = [["weather"] if is_tokens else "weather"] * 20
    table = pl.DataFrame({"text": [*texts, *background], "class": [0] * len(texts) + [1] * 20})
    return label_classes(table, "class", **options)["terms"][0].to_list()


@pytest.mark.parametrize("case", EXPECTED_TERMS, ids=lambda case: ascii(case["text"][:20]))
def test_expected_terms(case):
    assert list_terms(case["text"], case["language"]) == case["terms"]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "It doesn't work. It does not work, it dont even work", ["not work"]),
        ("en", "The card hasn't been charged", ["card", "not charged"]),
        ("en", "Why isn't my virtual card working?", ["card", "not working", "virtual"]),
        ("en", "why hasn't my top up been completed", ["not completed", "top up"]),
        ("en", "Why can't I pay", ["not pay"]),
        ("en", "no longer loads, unable to pay, not able", ["not loads", "not pay"]),
        (
            "en",
            "no refund; without fees; never arrived",
            ["never arrived", "no refund", "without fees"],
        ),
        ("en", "not only slow but not just ugly", ["slow", "ugly"]),
        ("en", "No, the card works", ["card", "works"]),
        ("es", "No me funciona. Sin embargo, no solo lenta", ["lenta", "no funciona"]),
        ("es", "no puedo entrar, no puedo", ["no puedo", "no puedo entrar"]),
        ("fr", "ne marche pas bien, ça marche pas, ne marche plus", ["marche pas"]),
        ("fr", "je n'ai pas reçu, pas d'accès", ["pas d'accès", "pas reçu"]),
        ("fr", "plus rapide, ne coûte que, pas seulement lent", ["coûte", "lent", "rapide"]),
        ("de", "Die App funktioniert leider nicht mehr", ["app", "funktioniert nicht"]),
        ("de", "Dann funktioniert die App nicht", ["app", "funktioniert nicht"]),
        ("de", "Karte nicht erhalten, nicht nur teuer", ["karte", "nicht erhalten", "teuer"]),
        (
            "it",
            "non funziona più, non si apre, non solo lenta",
            ["lenta", "non apre", "non funziona"],
        ),
        ("pt", "Não funciona, nao funciona, não só lento", ["lento", "não funciona"]),
        ("nl", "Het werkt niet meer, geen antwoord", ["geen antwoord", "werkt niet"]),
        ("ru", "Не работает, денег нет, не только дорого", ["денег нет", "дорого", "не работает"]),
    ],
)
def test_negation(language, text, expected):
    assert list_terms(text, language) == expected


@pytest.mark.parametrize("language", LANGUAGE_SAMPLES)
def test_stop_words_and_negation_of_other_languages(language):
    sample = LANGUAGE_SAMPLES[language]
    assert list_terms(" ".join(sample["stop"]), language) == []
    terms = list_terms(sample["negated"]["text"], language, ngrams=3)
    assert sample["negated"]["term"] in terms
    assert sample["negated"]["bare"] not in terms


def test_a_negated_word_is_one_word_of_a_phrase():
    assert list_terms("card not working today", "en", ngrams=2) == [
        *("card", "card not working", "not working", "not working today", "today")
    ]
    assert list_terms("card not, today", "en", ngrams=3) == ["card", "today"]


def test_a_label_counts_the_inflections_of_a_negated_word_together():
    texts = ["Doesn't work", "does not work", "not working", "not worked", *["screen"] * 3]
    assert label_texts(texts, language="english") == ["not work", "screen"]
    texts = ["funktioniert nicht"] * 2 + ["hat nicht funktioniert"] * 3 + ["Absturz"] * 4
    assert label_texts(texts, language="german") == ["nicht funktioniert", "absturz"]


def test_a_label_can_have_several_negations():
    texts = ["not received, not working, not receiving, working"] * 3 + ["not received"]
    assert label_texts(texts, language="english") == ["not received", "not working"]


def test_negation_applies_to_lists_of_tokens_but_not_to_a_vectorizer():
    assert list_terms(["Card", "does", "n't", "work"], "en") == ["Card", "not work"]
    vectorizer = CountVectorizer().fit(["does not work"])
    model = class_model(["does not work"], [0], vectorizer, stop_words="english")
    assert model.to_frame()["term"].to_list() == ["work"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('see <a href="https://x.org/a b">docs</a><!-- todo -->', ["docs", "see"]),
        ("<style>p {color: red}</style>hello<script>var x</script>", ["hello"]),
        ("left www.example.org/path right", ["left", "right"]),
        ("short bit.ly/abc mail (me@example.org) end", ["end", "mail", "short"]),
        ("amazon.com node.js/react", ["amazon.com", "amazon.com node.js", "node.js", "react"]),
        ("x<y, z>w", ["w", "x", "y", "z"]),
        ("AT&amp;amp;T, caf&eacute;, cats&notes", ["at&t", "café", "cats", "notes"]),
        ("詳細はhttps://example.com/fooを", ["は", "を", "詳細", "詳細 は"]),
    ],
)
def test_markup_is_dropped_and_ends_a_phrase(text, expected):
    assert list_terms(text, ngrams=2) == expected


def test_a_number_can_only_follow_a_word():
    assert list_terms("2020: error 502, error #404 7, in 3.5", "en", ngrams=2) == [
        *("error", "error 404", "error 502")
    ]


def test_a_verb_particle_stays_with_its_verb():
    assert list_terms("Top up or top-up, then log out", "en", ngrams=2) == [
        *("log", "log out", "top up", "top-up")
    ]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "driver's license", ["driver", "driver's license", "license"]),
        ("fr", "carte d’identité", ["carte", "carte d'identité", "identité"]),
        ("fr", "aujourd'hui, est-ce", ["aujourd'hui"]),
        ("ca", "l'escola", ["escola"]),
        (None, "l'école", ["l'école"]),
    ],
)
def test_clitics(language, text, expected):
    assert list_terms(text, language, ngrams=3) == expected


def test_terms_with_clitics_are_in_code_point_order():
    terms = list_terms("c's gas, c# gas, c gas, c++ gas, c&w", "en", ngrams=3)
    assert terms == sorted(terms)
    assert {"c's gas", "c# gas"} < set(terms)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("az", "QIZ qız", ["qız"]),
        (["tr", "en"], "IŞIK INTEL", ["intel", "ışık"]),
        ("fa", "كتاب کتاب", ["کتاب"]),
        ("ar", "كتاب کتاب", ["كتاب"]),
        ("ro", "şcoală școală", ["școală"]),
        ("tr", "şehir", ["şehir"]),
        (None, "ນ້ຳ", ["ນ້ຳ"]),
        (None, "co\u00adoper\u200date zero\u200bwidth", ["cooperate", "width", "zero"]),
    ],
)
def test_one_word_has_one_spelling(language, text, expected):
    assert list_terms(text, language) == expected


def test_several_languages_by_name_or_code(tmp_path, capsys):
    text = "The card doesn't work. La tarjeta no funciona"
    expected = ["card", "no funciona", "not work", "tarjeta"]
    assert list_terms(text, ["EN", "spanish"]) == expected
    pl.DataFrame({"text": [text, text, "rain"], "class": [0, 0, 1]}).write_csv(
        tmp_path / "texts.csv"
    )
    assert main([str(tmp_path / "texts.csv"), "--classes", "class", "--language", "en,es"]) == 0
    assert "no funciona" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_words": ["english", "Spanish"]}, "is a list of languages .*: pass it as language="),
        ({"stop_words": "no"}, "expected a list of terms or one of the languages"),
        ({"stop_words": "french", "language": "en"}, "list them all in language="),
        ({"language": ["en", "xx"]}, "language has 'xx'; expected an ISO 639-1 code"),
        ({"language": []}, "language is empty"),
        ({"vocab": ["Paris", "paris"]}, "'Paris' and 'paris', which are both the term 'paris'"),
    ],
)
def test_rejected_options(options, message):
    with pytest.raises(ValueError, match=message):
        class_model(["Paris"], [0], **options)


def test_stop_words_by_name_imply_the_language():
    assert list_terms("l'app ne marche pas", stop_words="french") == ["app", "marche pas"]
    assert list_terms("english class", stop_words={"english"}) == ["class"]


def test_an_edited_stop_list_replaces_that_of_the_language():
    stop_words = get_stop_words("en")
    assert stop_words == sorted(stop_words)
    assert "not" not in stop_words
    speeches = load_paragraphs()
    frames = [
        class_model(speeches, "year", language="en", ngrams=2, stop_words=words).to_frame()
        for words in (None, stop_words)
    ]
    assert frames[0].equals(frames[1])
    stop_words.remove("who")
    terms = list_terms("WHO does not care, please", "en", stop_words=[*stop_words, "Please"])
    assert terms == ["not care", "who"]
    assert "who" in get_stop_words("english")


def test_entries_of_stop_words_and_vocab_are_tokenized():
    text = "COVID-19 in Paris: l'école doesn't work, E-Mail"
    assert list_terms(text, "fr", stop_words=["Covid-19", "L'École", "in", "doesn't"]) == [
        *("e-mail", "paris", "work")
    ]
    vocab = ["Paris", "COVID-19", "does not work", "The Hague", "Rome"]
    model = class_model([text + ", Hague"], [0], vocab, language="en")
    assert (list(model.vocab), model.counts.tolist()) == (vocab, [1, 1, 1, 0, 0])


def test_exclude_matches_words_in_any_case_and_inside_compounds():
    texts = ["COVID-19 vaccine, e-mail, #outage, top-up, doesn't work, refund"] * 3
    exclude = ["COVID-19", "Mail", "outage", "top up", "doesn't work"]
    assert label_texts(texts, language="en", exclude=exclude) == ["refund", "vaccine"]
    assert label_texts([["Paris", "Rome"]] * 3, exclude=["PARIS"]) == ["Rome"]
    model = class_model([["Paris", "Rome"]], [0])
    assert topic_terms(model, exclude=["paris"])["term"].to_list() == ["Rome"]


def test_the_parts_of_a_compound_are_words_for_distinct():
    vocab = ["top-up", "top", "#outage", "outage", "c++", "c"]
    table = topic_terms([[32, 16, 8, 4, 2, 1]], vocab=vocab, distinct=True)
    assert table["term"].to_list() == ["top-up", "#outage", "c++", "c"]


def test_a_token_longer_than_the_limit_is_dropped_and_never_stemmed():
    assert list_terms(f"left {'é' * 100} {'é' * 101} right", ngrams=2) == [
        *("left", f"left {'é' * 100}", "right", "é" * 100)
    ]
    huge_token = "y" * 3_000_000  # Snowball would take many minutes for this.
    assert label_texts([f"{huge_token} refund"] * 2, language="en") == ["refund"]
    assert label_texts([[huge_token, "refund"]] * 2, language="en") == ["refund"]


@pytest.mark.parametrize(
    "unit", ["a.", "a@", "a/", "<", "<script>", "&a", "a-", "l'", "東", "not "]
)
def test_a_long_repetitive_text_is_tokenized(unit):
    """A rule that took quadratic time would not finish here."""
    assert "end" in list_terms(unit * 200_000 + ". end", ["en", "fr"])


NEGATORS = {"not": "not", "doesn't": "not", "no": "no", "never": "never"}
CONTENT_WORDS, FILLERS, OTHER_STOP_WORDS = ["card", "work", "fee"], ["been", "very"], ["and", "of"]


def list_english_words_naively(tokens):
    """Apply the manual's rule for negation to tokens, one at a time."""
    words, negator, distance = [], None, 0
    for token in tokens:
        distance += 1
        if token in NEGATORS:
            negator, distance = NEGATORS[token], 0
        elif token not in FILLERS:
            if token in CONTENT_WORDS:
                words.append(f"{negator} {token}" if negator and distance <= 5 else token)
            negator = None
    return words


@hypothesis.given(
    st.lists(st.sampled_from([*NEGATORS, *CONTENT_WORDS, *FILLERS, *OTHER_STOP_WORDS, ","]))
)
def test_english_negation_matches_the_naive_version(tokens):
    model = class_model([" ".join(tokens), "zzz"], [0, 0], language="english")
    expected = Counter([*list_english_words_naively(tokens), "zzz"])
    assert dict(zip(model.vocab, model.counts, strict=True)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_markup_and_invisible_characters_do_not_change_the_words_of_real_texts(seed):
    rng = np.random.default_rng(seed)
    markup = ["<br/>", "</p><p class='a b'>", "https://t.co/Ab12x", "me@example.org", "&hellip;"]

    def add_noise(text):
        sentences = [f"{sentence}. {rng.choice(markup)} " for sentence in text.split(". ")]
        return "".join(sentences).replace("tion", "ti\u00adon").replace("'", "&#39;")

    speeches = load_paragraphs().sample(100, seed=seed)
    noisy = speeches.with_columns(text=pl.Series(list(map(add_noise, speeches["text"]))))
    clean_counts, noisy_counts = (
        class_model(table, "year", language="en", ngrams=3).to_frame()
        for table in (speeches, noisy)
    )
    assert noisy_counts.equals(clean_counts)
