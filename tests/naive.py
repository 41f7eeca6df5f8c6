"""The measures, implemented directly from their definitions, in NumPy with full sorts."""

import unicodedata
from itertools import combinations

import numpy as np
import regex
from scipy.special import xlogy
from scipy.stats import rankdata

MEASURES = ["prob", "frex", "score", "lift", "relevance"]


def normalize_rows(weights):
    beta = np.asarray(weights, dtype=np.float64)
    # Summed as the core does, in 8 lanes of blocks of 512: the last bit decides FREX's ties.
    blocks = np.pad(beta, [(0, 0), (0, -beta.shape[1] % 512)]).reshape(len(beta), -1, 64, 8)
    sums = sum(sum(sum(blocks.transpose(2, 3, 1, 0))))[:, None]
    return beta if np.abs(sums - 1).max() <= 1e-6 else beta / sums


@np.errstate(all="ignore")
def compute_exclusivities(beta, counts=None):
    topic_count = len(beta)
    # Row by row, since NumPy's order of addition depends on the layout.
    share = np.nan_to_num(beta / sum(beta))
    if counts is None:
        return share
    variance = sum(share * (1 - share)) / (counts - 1)
    deviation = sum(np.where(share > 0, (share - 1 / topic_count) ** 2, 0))
    deviation += (share == 0).sum(axis=0) * (1 / topic_count) ** 2
    weight = np.where(deviation == 0, 0, np.clip(variance / deviation, 0, 1))
    weight = np.where(share.any(axis=0), np.where(counts <= 1, 1, weight), 0)
    return weight * (1 / topic_count) + (1 - weight) * share


@np.errstate(all="ignore")
def compute_values(
    beta, measure, counts=None, frexw=0.5, shrink=False, relevance_weight=0.6, rows=...
):
    """Return a topics × terms array, with NaN for a term that is never returned."""
    selected_rows = beta[rows]
    if measure == "prob":
        result = selected_rows
    elif measure == "frex":
        share = compute_exclusivities(beta, counts if shrink else None)[rows]
        frequency, exclusivity = (
            rankdata(x, axis=1) / beta.shape[1] for x in (selected_rows, share)
        )
        result = 1 / (frexw / frequency + (1 - frexw) / exclusivity)
    elif measure == "score" and len(beta) == 1:
        result = np.nan
    elif measure == "score":
        result = selected_rows * (
            np.log(selected_rows) - np.where(beta > 0, np.log(beta), -1000).mean(axis=0)
        )
    else:
        weight = 1 if measure == "lift" else 1 - relevance_weight
        result = np.log(selected_rows) - weight * (np.log(counts) - np.log(np.sum(counts)))
        result = np.where(counts > 0, result, np.nan)
    return np.where(selected_rows > 0, result, np.nan)


def assert_matches(table, measures, beta, vocab, n=10, ids=None, **options):
    """Assert that a result of `topic_terms` agrees with the definitions of `measures`.

    Probability and FREX must have the same words. The measures with logs may swap terms that
    differ only by rounding.
    """
    column = {term: i for i, term in enumerate(vocab)}
    ids = list(range(len(beta)) if ids is None else ids)
    assert set(table["measure"]) <= set(measures)
    assert table["topic"].unique(maintain_order=True).to_list() == ids
    for measure in measures:
        for id, row in zip(ids, compute_values(beta, measure, **options), strict=True):
            actual = table.filter(measure=measure, topic=id)
            expected_columns = np.argsort(-row, kind="stable")[: np.isfinite(row).sum()][:n]
            columns = [column[term] for term in actual["term"]]
            assert actual["rank"].to_list() == list(range(1, len(expected_columns) + 1))
            np.testing.assert_allclose(actual["value"], row[columns], rtol=1e-13, atol=1e-12)
            np.testing.assert_allclose(row[columns], row[expected_columns], rtol=1e-13, atol=1e-12)
            if measure in ("prob", "frex"):
                assert columns == expected_columns.tolist()


@np.errstate(all="ignore")
def compute_log_odds(counts):
    y = counts.astype(np.float64)
    c, n, total = y.sum(axis=0), y.sum(axis=1, keepdims=True), y.sum()
    a, b = y + c, 2 * c - y
    return (np.log(a / (n + total - a)) - np.log(b / (2 * total - n - b))) / np.sqrt(1 / a + 1 / b)


def compute_log_likelihood(counts):
    """Return G², or NaN where a class uses a term no more often than expected."""
    a = counts.astype(np.float64)
    rows, columns, total = a.sum(axis=1, keepdims=True), a.sum(axis=0), a.sum()
    observed = [a, rows - a, columns - a, total - rows - columns + a]
    expected = [r * c / total for r in (rows, total - rows) for c in (columns, total - columns)]
    g = 2 * sum(xlogy(o, o) - xlogy(o, e) for o, e in zip(observed, expected, strict=True))
    return np.where(a * total > rows * columns, g, np.nan)


def split_words(text):
    """Return the words and numbers of plain prose, with None for whatever ends a phrase.

    This covers compounds and apostrophes, but not markup, clitics or scripts without spaces.
    """
    part = r"[\p{L}\p{M}\d_]+"
    connector = r"[-'’]|(?<=\d)[.,](?=\d)|(?<=\b\w)\.(?=\w\b)"
    pattern = rf"({part}(?:(?:{connector}){part})*)|\n\s*\n|\S"
    words = (match[1] for match in regex.finditer(pattern, text))
    return [
        word and unicodedata.normalize("NFKC", word).lower().replace("’", "'") for word in words
    ]


def list_terms(words, ngrams=1, stop_words=()):
    def is_stop_word(word):
        return all(part in stop_words for part in word.split("-"))

    def is_content_word(word):
        return word is not None and any(map(str.isalpha, word)) and not is_stop_word(word)

    # A number stays only directly after a content word.
    words = [
        word if word and (any(map(str.isalpha, word)) or is_content_word(previous)) else None
        for previous, word in zip([None, *words], words, strict=False)
    ]
    runs = (
        words[start : start + length]
        for length in range(1, ngrams + 1)
        for start in range(len(words) - length + 1)
    )
    return [
        " ".join(run)
        for run in runs
        if None not in run and is_content_word(run[0]) and not is_stop_word(run[-1])
    ]


def select_distinct(ranked_terms, probability, n, stem=str, negators=()):
    """Return the terms that `distinct` selects from a complete ranked list without clitics."""
    words = [regex.findall("[^ _-]+", term.lower()) for term in ranked_terms]
    stems = [[stem(word) for word in term if word not in negators] for term in words]
    is_negated = [any(word in negators for word in term) for term in words]
    selected, used_stems = [], set()
    for index, term_stems in enumerate(stems):
        if len(selected) == n or used_stems & set(term_stems):
            continue
        length = len(term_stems)
        phrases = [
            other
            for other in range(index + 1, min(index + 201, len(ranked_terms)))
            if length
            and any(stems[other][i : i + length] == term_stems for i in range(len(stems[other])))
            and is_negated[other] >= is_negated[index]
            and 3 * probability[ranked_terms[other]] >= 2 * probability[ranked_terms[index]]
            and not used_stems & set(stems[other])
        ]
        selected.append(max([index, *phrases], key=lambda candidate: len(stems[candidate])))
        used_stems |= set(stems[selected[-1]])
    return [ranked_terms[index] for index in sorted(selected)]


def compute_coherence(columns):
    """Return UMass and NPMI, from a list's columns of the document-term matrix."""
    is_present, size = columns.T > 0, len(columns)
    if len(is_present) < 2 or not is_present.any(axis=1).all():
        return None, None
    umass, npmi = [], []
    for above, below in combinations(is_present, 2):
        both = (above & below).sum()
        p = both / size + 1e-12
        umass.append(np.log((both + 0.01) / (above.sum() + 0.01)))
        npmi.append(1 if both == size else np.log(p / (above.mean() * below.mean())) / -np.log(p))
    return sum(umass), np.mean(npmi)


def compute_window_coherence(words, documents, size):
    """Return c_npmi and c_v, by enumerating every window."""
    windows = [
        set(tokens[start : start + size])
        for tokens in documents
        for start in range(max(1, len(tokens) - size + 1))
    ]
    is_present = np.array([[word in window for window in windows] for word in words], float)
    if len(words) < 2 or not is_present.any(axis=1).all():
        return None, None
    p = is_present @ is_present.T / len(windows)
    npmi = np.log((p + 1e-12) / np.outer(p.diagonal(), p.diagonal())) / -np.log(p + 1e-12)
    sum_vector = npmi.sum(axis=0)
    cosines = npmi @ sum_vector / np.linalg.norm(npmi, axis=1) / np.linalg.norm(sum_vector)
    return npmi[np.triu_indices(len(words), 1)].mean(), cosines.mean()
