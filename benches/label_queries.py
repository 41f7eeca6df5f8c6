"""Labels classes with a short query in polars or DuckDB, as a user could without topicterms.

Each query lower-cases and splits the texts, counts the documents of each class and term, and
selects the top terms by the score of `label_classes`, without its factor for repeated occurrences.
A phrase is two or three consecutive words, none of which is a stop word. The queries do not stem,
remove URLs, segment Japanese, restore spelling or skip terms that overlap.
"""

from functools import partial
from itertools import product

import polars as pl

TERM_COUNT = 10
# DuckDB assigns one batch to a thread, so a table with a single batch would use one core.
DUCKDB_BATCH_SIZE = 2048

DUCKDB_WORDS = """
    SELECT label, term, count(*) AS matches
    FROM (SELECT label, unnest(list_distinct(words)) AS term FROM tokenized)
    WHERE term <> ''
    GROUP BY ALL
"""
DUCKDB_PHRASES = """
    WITH trigrams AS (
        SELECT id, label, unnest(words) AS a, unnest(words[2:]) AS b, unnest(words[3:]) AS c
        FROM tokenized
    ), terms AS (
        SELECT id, label, unnest([
            a,
            CASE WHEN b NOT IN (FROM stop_words) THEN a || ' ' || b END,
            CASE WHEN b NOT IN (FROM stop_words) AND c NOT IN (FROM stop_words)
                THEN a || ' ' || b || ' ' || c END
        ]) AS term
        FROM trigrams
        WHERE a NOT IN (FROM stop_words)
    )
    SELECT label, term, count(DISTINCT id) AS matches FROM terms WHERE term NOT NULL GROUP BY ALL
"""
# `\w` matches only ASCII in DuckDB. Replacing and splitting is faster than `regexp_extract_all`.
DUCKDB_LABELS = r"""
    WITH tokenized AS (
        SELECT id, label,
            string_split(regexp_replace(lower(text), '[^\pL\pM\p{{Nd}}_]+', ' ', 'g'), ' ') AS words
        FROM documents
    ), counts AS ({counts}),
    totals AS (SELECT term, sum(matches) AS total FROM counts GROUP BY ALL),
    sizes AS (SELECT label, count(*) AS size FROM documents GROUP BY ALL)
    SELECT label, max_by(
        term,
        (matches - 0.75) / size * (matches - 0.75 - total * size / $row_count) / (total + 3),
        $term_count
    ) AS term
    FROM counts JOIN totals USING (term) JOIN sizes USING (label)
    WHERE matches >= 2
    GROUP BY ALL
"""


def split_words(dtype):
    return pl.col("text").str.to_lowercase().str.extract_all(r"\w+").cast(pl.List(dtype))


def score_counts(counts, frame, word_columns):
    """Return the label, term and score of each row of `counts` that has at least two `matches`."""
    matches, total, size = (pl.col(name).cast(float) for name in ("matches", "total", "size"))
    excess = matches - 0.75 - total * size / frame.height
    return (
        counts.with_columns(total=pl.col("matches").sum().over(word_columns))
        .filter(matches >= 2)
        .join(frame.lazy().group_by("label").len("size"), on="label")
        .select(
            "label",
            term=pl.concat_str(word_columns, separator=" "),
            score=(matches - 0.75) / size * excess / (total + 3),
        )
    )


def score_words(frame, dtype=pl.Categorical):
    words = frame.lazy().select("label", word=split_words(dtype).list.unique()).explode("word")
    return score_counts(words.group_by("label", "word").len("matches"), frame, ["word"])


def score_phrases(frame, stop_words):
    word, document_id = pl.col("word"), pl.col("id")
    trigrams = (
        frame.lazy()
        .select("id", "label", word=split_words(pl.Categorical))
        .explode("word")
        .with_columns(word=pl.when(~word.is_in(stop_words)).then(word))
        .with_columns(
            second=pl.when(document_id.shift(-1) == document_id).then(word.shift(-1)),
            third=pl.when(document_id.shift(-2) == document_id).then(word.shift(-2)),
        )
    )
    scores = []
    for columns in (["word"], ["word", "second"], ["word", "second", "third"]):
        groups = trigrams.drop_nulls(columns).group_by("label", *columns)
        scores.append(score_counts(groups.agg(matches=document_id.n_unique()), frame, columns))
    return pl.concat(scores)


def select_top_terms(scores, engine):
    top_terms = pl.col("term").top_k_by("score", TERM_COUNT)
    return scores.group_by("label").agg(top_terms).collect(engine=engine)


def make_polars_calls(frame, stop_words=None):
    """Return a call for each variant of the query, because the fastest depends on the corpus.

    `frame` has the columns `id`, `label` and `text`. With `stop_words`, the terms include phrases.
    """
    if stop_words is None:
        queries = [score_words(frame, dtype) for dtype in (pl.String, pl.Categorical)]
    else:
        queries = [score_phrases(frame, stop_words)]
    variants = product(queries, ("in-memory", "streaming"))
    return [partial(select_top_terms, query, engine) for query, engine in variants]


def make_duckdb_call(frame, stop_words=None):
    """Return a call with the same result as those of `make_polars_calls`."""
    import duckdb
    import pyarrow as pa

    connection = duckdb.connect(config={"preserve_insertion_order": False})
    connection.execute("SET enable_progress_bar = false")
    batches = frame.to_arrow().to_batches(DUCKDB_BATCH_SIZE)
    connection.register("documents", pa.Table.from_batches(batches))
    connection.register("stop_words", pa.table({"word": ["", *(stop_words or ())]}))
    query = DUCKDB_LABELS.format(counts=DUCKDB_WORDS if stop_words is None else DUCKDB_PHRASES)
    parameters = {"row_count": frame.height, "term_count": TERM_COUNT}
    return lambda: connection.sql(query, params=parameters).pl()


def compute_agreement(labels, scores):
    """Return the fraction of the top terms of `scores` that are in `labels`, allowing for ties."""
    top_scores = scores.group_by("label").agg(pl.col("score").top_k(TERM_COUNT)).explode("score")
    thresholds = top_scores.group_by("label").agg(threshold=pl.col("score").min())
    matches = labels.explode("term").join(scores, on=["label", "term"]).join(thresholds, on="label")
    is_top_term = pl.col("score") >= pl.col("threshold") - 1e-12
    return matches.filter(is_top_term).height / top_scores.height
