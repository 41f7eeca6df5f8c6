"""Loads the corpora of `run.py --texts`."""

import zlib
from pathlib import Path

import polars as pl
from topicterms import get_stop_words

UNSPACED_LANGUAGES = ("chinese", "japanese", "thai")


def load_texts(argument):
    """Return the name and table of the corpus `argument`: FILE:CLASSES[:SOURCE[:LANGUAGE]].

    The column `half` splits the corpus in two. Documents with the same value in the column SOURCE
    are in the same half. SOURCE defaults to "text", and LANGUAGE to "english".
    """
    path, class_column, source_column, language, *_ = *argument.split(":"), "", ""
    frame = pl.read_parquet(path)
    sources = frame[source_column or "text"].cast(str)
    halves = pl.Series(zlib.crc32(source.encode()) % 2 for source in sources)
    return Path(path).stem, frame.select(
        "text", label=class_column, half=halves, language=pl.lit(language or "english")
    )


def tokenize_texts(texts, language):
    """Return a column of lower-case token lists without stop words, as input to a topic model."""
    is_stop_word = pl.element().is_in(list(get_stop_words(language)))
    return texts.str.to_lowercase().str.extract_all(r"\w\w+").list.filter(~is_stop_word).rechunk()
