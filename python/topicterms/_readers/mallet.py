"""Reader for MALLET's `--output-state` and `--topic-word-weights-file`."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from topicterms._core import find_grids
from topicterms._data.documents import check_document_memory
from topicterms._data.matrix import check_shape
from topicterms._data.model_data import ModelData
from topicterms._data.options import ReadOptions
from topicterms._io.files import POLARS_ERRORS, TextFile, make_parse_error, wrap_parse_errors
from topicterms._readers.fitted import build_fitted_model, find_uniform_rows
from topicterms._readers.tables.pivot import reshape_grid
from topicterms._utils.fork_safety import check_fork_safety

# The estimated memory needed to parse one line of each format.
_BYTES_PER_TOKEN = 200
_BYTES_PER_WEIGHT = 50
# A state file starts with the column names, alpha and beta.
_STATE_HEADER_LINE_COUNT = 3

_STATE_PATTERN = re.compile(rb"#doc source pos typeindex type topic\r?\n")
_PRIORS_PATTERN = re.compile(rb"\n#alpha :(?P<alphas>.*)\n#beta : (?P<beta>\d+\.\d+(E-?\d+)?)\s")
_WEIGHTS_PATTERN = re.compile(rb"0\t[^\t\n]*\t[\d.Ee-]+\r?\n0\t")
_KEYS_OR_COUNTS_PATTERN = re.compile(rb"0\t[\d.,]+\t[^\t\n]* |0 \S+( \d+:\d+)+\r?\n")


def is_mallet_file(prefix: bytes) -> bool:
    """Return True if `prefix` starts a state, weights, keys or word-topic counts file."""
    patterns = (_STATE_PATTERN, _WEIGHTS_PATTERN, _KEYS_OR_COUNTS_PATTERN)
    return any(pattern.match(prefix) for pattern in patterns)


def read_model(path: Path, options: ReadOptions) -> ModelData:
    check_fork_safety()
    source = TextFile(path)
    with source.open() as file:
        prefix = b"".join(file.readline() for _ in range(_STATE_HEADER_LINE_COUNT))
    if _STATE_PATTERN.match(prefix):
        source.check_memory_limit(_BYTES_PER_TOKEN)
        return _read_state(source, prefix)
    if _WEIGHTS_PATTERN.match(prefix):
        source.check_memory_limit(_BYTES_PER_WEIGHT)
        return _read_weights(source)
    raise ValueError(
        f"{path} is MALLET's keys file, which has only the top terms, or its word-topic counts, "
        "which lack the smoothing: use its --output-state or --topic-word-weights-file"
    )


def _read_fields(
    source: TextFile,
    separator: str,
    schema: Mapping[str, type[pl.DataType]],
    skip_line_count: int = 0,
) -> pl.DataFrame:
    """Parse `source` into the columns of `schema`, without its blank lines."""
    # MALLET does not quote fields, and a term may start with a quotation mark or be "NA".
    with source.open() as file:
        table = pl.read_csv(
            file,
            has_header=False,
            separator=separator,
            quote_char=None,
            skip_lines=skip_line_count,
            schema=schema,
        )
    if table.to_series(table.width - 1).null_count():
        table = table.filter(pl.any_horizontal(pl.all().is_not_null()))
    return table


def _read_weights(source: TextFile) -> ModelData:
    path = source.path
    format_name = "MALLET's topic-word weights"
    schema = {"topic": pl.Int64, "term": pl.String, "weight": pl.Float64}
    with wrap_parse_errors(path, format_name, POLARS_ERRORS):
        table = _read_fields(source, "\t", schema)
    if any(column.null_count() for column in table):
        raise make_parse_error(path, format_name, "a line is missing its topic, term or weight")
    [grid] = find_grids(table["topic"].to_numpy(), table["term"], [0, table.height])
    if grid is None:
        raise make_parse_error(path, format_name, "its topics do not all list the same terms")
    beta, topic_ids, terms, _ = reshape_grid(*grid, table["weight"].to_numpy())
    is_empty = find_uniform_rows(np.asarray(beta))
    return build_fitted_model(beta, terms, None, topic_ids, is_empty=is_empty)


def _read_state(source: TextFile, header: bytes) -> ModelData:
    """Count the tokens of a state file by topic and term, and add the prior from `header`."""
    path = source.path
    format_name = "a MALLET state"
    priors = _PRIORS_PATTERN.search(header)
    if priors is None:
        raise make_parse_error(path, format_name, "it has no lines for alpha and beta")
    with wrap_parse_errors(path, format_name, POLARS_ERRORS):
        tokens = _read_tokens(source)
    if any(tokens.null_count().row(0)) or tokens.is_empty():
        raise make_parse_error(
            path,
            format_name,
            "it has no tokens, or a malformed token line",
            "use its --topic-word-weights-file",
        )
    type_indices = tokens["index"].to_numpy().astype(np.intp)
    topic_indices = tokens["topic"].to_numpy().astype(np.intp)
    topic_count = len(priors["alphas"].split())
    type_count = int(type_indices.max()) + 1
    check_shape((topic_count, type_count))
    # Each type takes its term from any one of its tokens. A type with no token gets no column.
    token_index_by_type = np.full(type_count, -1)
    token_index_by_type[type_indices] = np.arange(len(type_indices))
    has_token = token_index_by_type >= 0
    vocab = tokens["term"][pl.Series(token_index_by_type[has_token])]
    column_indices = (np.cumsum(has_token) - 1)[type_indices]
    has_invalid_topic = topic_indices.max() >= topic_count
    if has_invalid_topic or not vocab[pl.Series(column_indices)].equals(tokens["term"]):
        raise make_parse_error(path, format_name, "its topics or type indices are inconsistent")
    flat_counts = np.bincount(
        column_indices * topic_count + topic_indices, minlength=len(vocab) * topic_count
    )
    counts = flat_counts.reshape(-1, topic_count).T
    topic_sizes = counts.sum(axis=1)
    return build_fitted_model(
        counts + float(priors["beta"]),
        vocab,
        counts.sum(axis=0),
        is_empty=topic_sizes < 1,
        read_sizes=topic_sizes.copy,
        build_weights=partial(
            _build_document_weights, tokens["doc"], tokens["topic"], priors["alphas"].split()
        ),
    )


def _build_document_weights(
    documents: pl.Series, topics: pl.Series, alphas: list[bytes]
) -> NDArray[np.float64]:
    """Return each document's token counts plus `alphas`, as `--output-doc-topics` defines them.

    An empty document has no line in the state file, and its row is all zero.
    """
    document_indices = documents.to_numpy().astype(np.intp)
    shape = int(document_indices.max()) + 1, len(alphas)
    check_document_memory(*shape)
    flat_indices = document_indices * len(alphas) + topics.to_numpy()
    counts = np.bincount(flat_indices, minlength=shape[0] * shape[1]).reshape(shape)
    weights: NDArray[np.float64] = counts + np.array(list(map(float, alphas)))
    weights[~counts.any(axis=1)] = 0
    return weights


def _read_tokens(source: TextFile) -> pl.DataFrame:
    """Return each token's document, type index, term and topic. A malformed line gives nulls."""
    output_schema = {"doc": pl.UInt32, "index": pl.UInt32, "term": pl.String, "topic": pl.UInt32}
    file_schema = {"doc": pl.UInt32, "source": pl.String, "pos": pl.UInt32, **output_schema}
    with suppress(pl.exceptions.PolarsError):
        fields = _read_fields(source, " ", file_schema, _STATE_HEADER_LINE_COUNT)
        return fields.select(*output_schema)
    # This fallback handles spaces in the source and term fields. The line of a document's first
    # token, whose position is 0, determines where the document's source field ends.
    line = pl.col("line")
    document_id = pl.col("doc")
    prefix = line.first().str.extract(r"^(\d+ .*? )0 \d+ .+ \d+$").over(document_id)
    pattern = r"^(?<pos>\d+) (?<index>\d+) (?<term>.+) (?<topic>\d+)$"
    token_fields = line.str.strip_prefix(prefix).str.extract_groups(pattern).struct.unnest()
    fields = (
        _read_fields(source, "\0", {"line": pl.String}, _STATE_HEADER_LINE_COUNT)
        .with_columns(doc=line.str.extract(r"^(\d+) "))
        .select(document_id, token_fields)
    )
    is_consecutive = pl.col("pos").cast(pl.Int64) == pl.int_range(pl.len()).over(document_id)
    return fields.select(
        pl.when(is_consecutive).then(pl.col(name).cast(dtype))
        for name, dtype in output_schema.items()
    )
