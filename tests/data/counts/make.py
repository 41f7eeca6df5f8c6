"""Writes a sample of the table that `count_classes` returns, with the installed release.

Usage: python make.py

Run it again only after a change of TOKENIZER_VERSION or of the table's format version.
"""

import json
from pathlib import Path

import polars as pl
import topicterms as tt

DIRECTORY = Path(__file__).parent


def count_sample() -> pl.DataFrame:
    """Return the concatenated counts of each day in documents.csv."""
    documents = pl.read_csv(DIRECTORY / "documents.csv")
    return pl.concat(
        tt.count_classes(day, "cluster", by="channel", language=["english", "french", "japanese"])
        for day in documents.partition_by("day")
    )


if __name__ == "__main__":
    counts = count_sample()
    format_version = json.loads(counts["settings"][0])["format"]
    counts.write_parquet(DIRECTORY / f"format-{format_version}.parquet")
