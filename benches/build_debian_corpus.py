"""Builds a corpus of Debian's package descriptions in one language, for `run.py --texts`.

Usage: python benches/build_debian_corpus.py PACKAGES TRANSLATION OUTPUT.parquet

PACKAGES and TRANSLATION are the uncompressed `Packages` and `Translation-*` indexes of one Debian
release. `apt-get update -o Acquire::Languages=de` downloads those for German to /var/lib/apt/lists,
and `/usr/lib/apt/apt-helper cat-file FILE` decompresses one.

The output has a row for each distinct description, with the columns `text`, `section` and `source`.
"""

import sys
from pathlib import Path

import polars as pl


def read_stanzas(path):
    return pl.DataFrame({"stanza": Path(path).read_text(encoding="utf-8").split("\n\n")})


def extract_field(name):
    """Return an expression for the first word of the field `name`."""
    return pl.col("stanza").str.extract(rf"(?m)^{name}: (\S+)")


def build_corpus(packages_path, translation_path):
    packages = read_stanzas(packages_path).select(
        checksum=extract_field("Description-md5"),
        section=extract_field("Section"),
        source=pl.coalesce(extract_field("Source"), extract_field("Package")),
    )
    # A continuation line starts with a space, and one with only a period is a blank line.
    descriptions = read_stanzas(translation_path).select(
        checksum=extract_field("Description-md5"),
        text=pl.col("stanza")
        .str.extract(r"(?m)^Description-[A-Za-z_]+: (.*(?:\n .*)*)")
        .str.replace_all(r"(?m)^ (?:\.$)?", ""),
    )
    return (
        descriptions.join(packages, on="checksum", maintain_order="left_right")
        .unique("checksum", keep="first", maintain_order=True)
        .drop("checksum")
    )


if __name__ == "__main__":
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    build_corpus(sys.argv[1], sys.argv[2]).write_parquet(sys.argv[3])
