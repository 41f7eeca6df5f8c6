"""The public functions that build a model from classes of documents."""

from collections.abc import Iterable
from typing import Any

from topicterms._api.grouped_model import wrap_model
from topicterms._api.inputs import extract_vocabulary
from topicterms._api.topic_model import TopicModel
from topicterms._classes.counting import count_terms_by_class
from topicterms._classes.models import build_class_model
from topicterms._core import Terms, list_negators, list_stop_words, normalize_terms
from topicterms._corpus.forms import make_corpus_context
from topicterms._data.languages import parse_languages
from topicterms._data.options import CountOptions
from topicterms._utils.errors import truncate_errors
from topicterms._utils.type_aliases import (
    ColumnNames,
    CorpusLike,
    FittedModel,
    Languages,
    TablesLike,
    VocabLike,
)


@truncate_errors
def class_model(
    corpus: CorpusLike | TablesLike,
    classes: str | Iterable[Any],
    vocab: VocabLike | FittedModel | None = None,
    *,
    text: str | None = None,
    by: ColumnNames | None = None,
    language: Languages | None = None,
    ngrams: int = 1,
    stop_words: str | Iterable[str] | None = None,
    binary: bool = False,
) -> TopicModel:
    """Sum the documents of each class, such as a cluster or a category, into a model of counts.

    Args:
        corpus: Raw texts, or any corpus that `term_counts` takes and that has documents. If
            `classes` names a column: a table, a file, a directory or glob of Parquet files, or an
            iterable of tables. In an R file, the column may be a dfm's docvar or in stm's `meta`.
        classes: Each document's class or the name of their column. A null excludes a document.
            The classes become the topics' ids, in ascending order and with their original dtype.
        vocab: As for `term_counts`. Without it, terms are put in the order of their code points.
        text: The table's column of texts or of lists of tokens.
        by: Columns of the table that split it into groups, each with a separate model.
        language: A language's name or ISO 639-1 code, or a list of them. It selects the stop words
            and the rules for negation, clitics and spelling.
        ngrams: The maximum number of words in a phrase, up to 5.
        stop_words: Words that are not terms, and that start and end no phrase. They replace the
            stop words of `language`. The name of a language here is the same as `language`.
        binary: Whether a term counts only once in each document.
    """
    options = CountOptions(text, by, ngrams, language, stop_words, binary)
    context = make_corpus_context("corpus", extract_vocabulary(vocab), vocab)
    counts = count_terms_by_class(corpus, classes, context, options)
    return wrap_model(build_class_model(counts, use_shared_vocabulary=vocab is not None))


@truncate_errors
def get_stop_words(language: Languages) -> list[str]:
    """Return the sorted stop words of one language or several, in a new list that you can edit.

    Pass the edited list to `class_model` as `stop_words`, together with `language`. Negators are
    not listed, because the language's rules attach them to the words that they negate.
    """
    languages = parse_languages(language, "language")
    stop_words, negators = (
        set(normalize_terms(Terms(words), languages).tolist())
        for words in (list_stop_words(languages), list_negators(languages))
    )
    return sorted(stop_words - negators)
