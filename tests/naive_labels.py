"""A slow, direct implementation of `label_classes`, and random tables for the property tests.

It supports lower-case English whose only stop words are `STOP_WORDS`, and whose only punctuation
is a period between spaces.
"""

import math
from collections import Counter, defaultdict

import polars as pl
import Stemmer
from hypothesis import strategies as st

DISCOUNT = 0.75
STOP_WORDS = ["of", "the", "and"]
CONTENT_WORDS = ["card", "cards", "bank", "banks", "fee", "refund", "refunded", "loan", "pin"]
stem_word = Stemmer.Stemmer("english").stemWord


def generate_texts(words):
    return st.lists(st.sampled_from(words), max_size=10).map(" ".join)


def generate_tables(texts, classes=(0, 1, 2, None)):
    """Return a strategy of tables whose first row has a class and a term."""
    row = st.tuples(st.sampled_from(["x", "y", None]), st.sampled_from(classes), texts)
    schema = {"group": pl.String, "cluster": pl.Int64, "text": pl.String}
    return st.lists(row, min_size=3, max_size=30).map(
        lambda rows: pl.DataFrame([("x", 0, "card"), *rows], schema, orient="row")
    )


def iter_terms(text, language):
    """Yield the key and the form of each occurrence of a term."""
    words = (text or "").split()
    if language is None:
        yield from (((word,), word) for word in words if word != ".")
        return
    for start in range(len(words)):
        for end in range(start + 1, min(start + 3, len(words)) + 1):
            phrase = words[start:end]
            has_content_ends = phrase[0] in CONTENT_WORDS and phrase[-1] in CONTENT_WORDS
            if has_content_ends and set(phrase) <= {*CONTENT_WORDS, "of"}:
                yield tuple(stem_word(word) for word in phrase if word != "of"), " ".join(phrase)


class Counts:
    def __init__(self, texts, language):
        self.size = len(texts)
        self.documents, self.occurrences, self.forms = Counter(), Counter(), defaultdict(Counter)
        for text in texts:
            terms = list(iter_terms(text, language))
            self.documents.update({key for key, _ in terms})
            for key, form in terms:
                self.occurrences[key] += 1
                self.forms[key][form] += 1


def compute_keyness(in_class, in_group, class_total, group_total):
    expected = in_group * class_total / group_total
    cells = [(in_class, expected), (in_group - in_class, in_group - expected)]
    first, second = (count * math.log(count / mean) if count else 0.0 for count, mean in cells)
    return 2 * math.copysign(first + second, in_class - expected)


def score_key(key, in_class, in_group, min_documents):
    """Return the score and the tie-breaker of `key`, or None if it cannot label the class."""
    a, s, n, total = in_class.documents[key], in_group.documents[key], in_class.size, in_group.size
    count, group_count = in_class.occurrences[key], in_group.occurrences[key]
    counts_documents = n >= min_documents
    if (a if counts_documents else count) < min_documents:
        return None
    if n == total:
        return a if counts_documents else 0, count
    length, group_length = in_class.occurrences.total(), in_group.occurrences.total()
    has_higher_share = a * total > s * n
    has_higher_rate = (
        count * total > group_count * n and count * group_length > group_count * length
    )
    if not has_higher_share and not has_higher_rate:
        return None
    if not counts_documents or n == 1:
        score = 0
    elif has_higher_share:
        excess = max(0, a - DISCOUNT - s * n / total)
        score = (a - DISCOUNT) / n * excess / (s + 3) * math.sqrt(min(count / a, 4))
    else:
        score = -math.inf
    return score, compute_keyness(count, group_count, length, group_length)


def select_terms(in_class, in_group, n, min_documents):
    candidates = [
        (-scores[0], -scores[1], -len(key), key)
        for key in in_class.documents
        if (scores := score_key(key, in_class, in_group, min_documents))
    ]
    terms, used_stems = [], set()
    for *_, key in sorted(candidates):
        if used_stems.isdisjoint(key):
            used_stems.update(key)
            forms = in_class.forms[key]
            terms.append(max(sorted(forms), key=forms.get))
    return terms[:n]


def label_group(table, language, n, min_documents):
    """Return the (class, document count, terms) of each class of `table`, in ascending order."""
    table = table.drop_nulls("cluster")
    in_group = Counts(table["text"].to_list(), language)
    rows = []
    for cluster in sorted(set(table["cluster"])):
        in_class = Counts(table.filter(cluster=cluster)["text"].to_list(), language)
        rows.append((cluster, in_class.size, select_terms(in_class, in_group, n, min_documents)))
    return rows
