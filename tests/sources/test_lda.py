"""Reading models of the `lda` package."""

import lda
import naive
import numpy as np
import pytest
from helpers import load_token_lists
from sklearn.feature_extraction.text import CountVectorizer
from topicterms import topic_terms


def test_ranking_matches_reference_implementation():
    vectorizer = CountVectorizer(analyzer=list)
    document_term_matrix = vectorizer.fit_transform(load_token_lists())
    model = lda.LDA(4, n_iter=20, random_state=0)
    vocab = vectorizer.get_feature_names_out()
    with pytest.raises(ValueError, match="not fitted"):
        topic_terms(model, vocab=vocab)
    table = topic_terms(model.fit(document_term_matrix), naive.MEASURES, vocab=vocab)
    naive.assert_matches(
        table,
        naive.MEASURES,
        model.topic_word_,
        vocab,
        counts=np.ravel(document_term_matrix.sum(0)),
    )
    assert table.filter(measure="prob", rank=1)["term"].to_list() == list(
        vocab[model.nzw_.argmax(1)]
    )


@pytest.mark.slow
def test_topics_with_no_tokens_are_excluded():
    model = lda.LDA(8, n_iter=200, alpha=0.01, random_state=0).fit(
        np.kron(np.eye(2), [5, 9]).astype(int)
    )
    with pytest.warns(UserWarning, match="of the 8 topics have no tokens"):
        table = topic_terms(model, n_terms=1, vocab=list("abcd"))
    assert table["topic"].to_list() == np.flatnonzero(model.nzw_.sum(axis=1)).tolist()
