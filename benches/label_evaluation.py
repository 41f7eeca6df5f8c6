"""Scores labels on held-out documents, by one matching rule for every labelling method.

A term matches a document that has the term's stems in order, with only stop words between them.
c-TF-IDF drops the stop words inside its phrases and `label_classes` drops auxiliaries, so a rule
that required adjacent words would miss documents that those phrases were counted in. The rule does
not use topicterms' tokenizer, which would favor the terms of `label_classes`.
"""

from collections import defaultdict

import numpy as np
import regex
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import average_precision_score
from topicterms._core import list_stop_words

UNSPACED_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]"
# In scripts without spaces, each character is a token, so segmentation cannot affect a match.
TOKEN_PATTERN = regex.compile(rf"(?V1){UNSPACED_CHARACTER}|[\w--{UNSPACED_CHARACTER}]+")
NEGATIVE_CONTRACTION_PATTERN = regex.compile(r"\b(?:cannot|\w+n['’]t)\b")
# CountVectorizer drops these tokens, as it does stop words.
SINGLE_CHARACTER_PATTERN = regex.compile(rf"(?V1)[\w--{UNSPACED_CHARACTER}]")


class HeldOutEvaluator:
    """Evaluates each class's terms as a query for its documents in a held-out table."""

    def __init__(self, frame):
        self.language = frame["language"][0]
        has_stemmer = self.language in Stemmer.algorithms()
        self.stem_words = Stemmer.Stemmer(self.language).stemWords if has_stemmer else list
        self.labels = frame["label"].to_numpy()
        self.matches_by_term = {}
        stop_words = set(list_stop_words([self.language]))
        if self.language == "english":
            stop_words |= ENGLISH_STOP_WORDS

        # Each stem is followed by a space, and a stop word's stem is preceded by a tilde.
        self.stemmed_texts = []
        self.inverted_index = defaultdict(set)
        for document_index, text in enumerate(frame["text"]):
            tokens = self.tokenize_text(text)
            marked_stems = []
            for token, stem in zip(tokens, self.stem_words(tokens), strict=True):
                is_stop_word = token in stop_words or SINGLE_CHARACTER_PATTERN.fullmatch(token)
                marked_stems.append(f"~{stem}" if is_stop_word else stem)
                self.inverted_index[stem].add(document_index)
            self.stemmed_texts.append(f" {' '.join(marked_stems)} ")

    def tokenize_text(self, text):
        text = text.lower()
        if self.language == "english":
            text = NEGATIVE_CONTRACTION_PATTERN.sub("not", text)
        return TOKEN_PATTERN.findall(text)

    def extract_stems(self, term):
        return self.stem_words(self.tokenize_text(term))

    def find_matches(self, term):
        """Return the indices of the documents that `term` matches."""
        if term not in self.matches_by_term:
            stems = self.extract_stems(term)
            postings = [self.inverted_index[stem] for stem in stems]
            matches = set.intersection(*postings) if postings else ()
            if len(stems) > 1:
                pattern = regex.compile(r"(?: ~\S+)*".join(f" ~?{stem}" for stem in stems) + " ")
                matches = [index for index in matches if pattern.search(self.stemmed_texts[index])]
            self.matches_by_term[term] = np.fromiter(matches, int)
        return self.matches_by_term[term]

    def select_shared_classes(self, terms_by_class):
        return {label: terms for label, terms in terms_by_class.items() if label in self.labels}

    def compute_mean_average_precision(self, terms_by_class):
        precisions = []
        for label, terms in self.select_shared_classes(terms_by_class).items():
            scores = np.zeros(len(self.labels))
            for rank, term in enumerate(terms, 1):
                scores[self.find_matches(term)] += 1 / np.log2(rank + 1)
            precisions.append(average_precision_score(self.labels == label, scores))
        return np.mean(precisions)

    def compute_dead_term_rate(self, terms_by_class):
        """Return the fraction of terms that match no held-out document of their class."""
        return np.mean(
            [
                label not in self.labels[self.find_matches(term)]
                for label, terms in self.select_shared_classes(terms_by_class).items()
                for term in terms
            ]
        )
