"""One run of the command: read, rank, write, and report any error on one line."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from topicterms._analysis.ranking import get_default_measures
from topicterms._analysis.shares import build_share_frame
from topicterms._api.grouped_model import GroupedModel, unwrap_model, wrap_model
from topicterms._api.inputs import load_model, resolve_vocab
from topicterms._api.models import example_model, marginal_topic_model
from topicterms._api.terms import kappa_terms, label_topics, topic_terms
from topicterms._api.topic_model import TopicModel
from topicterms._api.topics import topic_shares
from topicterms._classes.labels.counting import LabelCounts
from topicterms._classes.labels.frames import (
    LabelTerm,
    build_figure_frame,
    build_keyed_frame,
    build_label_frame,
    rank_labels,
)
from topicterms._classes.labels.sources import count_for_labels, find_examples
from topicterms._cli.arguments import format_flag, parse_arguments
from topicterms._cli.terminal import print_error, print_lines, report_progress
from topicterms._core import Terms, normalize_terms
from topicterms._data.groups import find_groups
from topicterms._data.label_options import parse_document_options, parse_label_options
from topicterms._data.languages import parse_excluded_terms
from topicterms._data.options import ReadOptions
from topicterms._data.validation import check_positive_int
from topicterms._display.notebook import show_terms
from topicterms._display.writers import FIGURE_SUFFIXES, iter_csv_chunks, write_terms
from topicterms._io.files import resolve_input_path
from topicterms._io.terms_file import read_stop_words
from topicterms._utils.errors import InputError
from topicterms._utils.escape import escape_control_characters
from topicterms._utils.introspection import format_preview
from topicterms._utils.threads import limit_threads


def _may_contain_texts(source: object) -> bool:
    return isinstance(source, Path) and (source.is_dir() or source.suffix in (".csv", ".jsonl"))


def _load_command_model(args: argparse.Namespace) -> TopicModel:
    source = example_model() if args.example else args.model
    vocab = resolve_vocab(args.vocab, source)
    read_options = ReadOptions(vocab, args.by, args.name, args.columns, args.complete, borrow=True)
    try:
        model = wrap_model(load_model(source, read_options))
    except ValueError as error:
        if isinstance(error, InputError) or not _may_contain_texts(source):
            raise
        raise ValueError(f"{error}. If it contains texts to label, add --classes COLUMN") from None
    if not args.marginal:
        return model
    args.by, weights = None, None
    if args.weights:
        keys = {str(key): key for key in model.keys} if isinstance(model, GroupedModel) else {}
        pairs = [text.rpartition("=") for text in args.weights]
        try:
            weights = {keys.get(group, group): float(weight) for group, _, weight in pairs}
        except ValueError:
            raise ValueError(
                f"--weights takes pairs such as a=1 b=2; got {format_preview(args.weights)}"
            ) from None
    return marginal_topic_model(model, weights)


def _read_excluded_terms(path: Path, vocabularies: Sequence[Terms]) -> list[str]:
    terms = {term for vocab in vocabularies for term in vocab.tolist()}
    words = read_stop_words(path, terms)
    if words and terms.isdisjoint([*words, *normalize_terms(Terms(words), []).tolist()]):
        print_error(
            f"warning: none of the words in {path} ({format_preview(words)}) is a term of the model"
        )
    return words


def _rank_model(model: TopicModel, args: argparse.Namespace) -> tuple[pl.DataFrame, bool]:
    """Return the long table, and whether lift was omitted because there are no counts."""
    models = unwrap_model(model).models
    ids = {str(id): id for group_model in models for id in group_model.topic_ids}
    topics = args.topics and [ids.get(id, id) for id in args.topics]
    exclude = args.exclude  # A string names a language.
    if isinstance(exclude, Path):
        exclude = _read_excluded_terms(exclude, [group_model.terms for group_model in models])
    if args.kappa:
        return kappa_terms(model, args.n, topics=topics, exclude=exclude), False
    option_names = (
        "shrink",
        "min_count",
        "relevance_weight",
        "distinct",
        "by",
        "threads",
    )
    options = {name: getattr(args, name) for name in option_names}
    measures = args.measure or get_default_measures(models, args.counts is not None)
    options |= {"topics": topics, "exclude": exclude}
    if args.plot == "topics":
        table = label_topics(
            model, None, args.counts, args.n, args.frexw, measure=measures[0], **options
        )
    else:
        table = topic_terms(model, measures, args.n, args.frexw, args.counts, **options)
    if (shares := _compute_shares(model, args.by)) is not None:
        table = table.join(shares, shares.columns[:-1], "left", maintain_order="left")
    elif args.plot == "topics":
        raise ValueError(
            "--plot topics requires topic shares, which the model does not store; pass a complete "
            "fit, or use --plot terms"
        )
    return table, args.measure is None and args.plot != "topics" and "lift" not in measures


def _compute_shares(model: TopicModel, by: list[str] | None) -> pl.DataFrame | None:
    """Return the topics' shares of the corpus, or of each group if `by` is given."""
    shares = build_share_frame(unwrap_model(model))
    if shares is None or by is None:
        return shares
    try:
        return topic_shares(model, by=by)
    except ValueError:  # The model has shares of the corpus, but not the group of each document.
        return None


def _build_class_share_frame(counts: LabelCounts, labels: list[list[LabelTerm]]) -> pl.DataFrame:
    """Return a table for `plot_topics`, with each class's share of its group's documents."""
    *group_columns, class_column = counts.keys
    offsets = find_groups(group_columns).offsets if group_columns else [0, len(labels)]
    group_sizes = np.add.reduceat(counts.document_counts, offsets[:-1]).repeat(np.diff(offsets))
    columns = [
        class_column.alias("topic"),
        build_label_frame(counts, labels, [], None)["terms"],
        pl.Series("share", counts.document_counts / group_sizes),
    ]
    return build_keyed_frame(group_columns, columns)


def _label_documents(args: argparse.Namespace) -> pl.DataFrame:
    options = parse_document_options(
        args.classes,
        args.text or "text",
        args.by,
        args.language,
        args.threads,
        args.examples,
        args.id_column,
    )
    label_options = parse_label_options(args.n, args.min_documents, None)
    if isinstance(args.exclude, Path):
        # A wrong path should fail before the documents are read.
        resolve_input_path(args.exclude, allow_empty=True)
    with report_progress() as report:
        counts = count_for_labels(args.model, replace(options, progress=report))
    if exclude := args.exclude:
        if isinstance(exclude, Path):  # A string names a language.
            terms = counts.counter.to_rows()[1].encode()[0]
            exclude = _read_excluded_terms(exclude, [terms, normalize_terms(terms, [])])
        label_options = replace(label_options, exclude=parse_excluded_terms(exclude))
    labels = rank_labels(counts, label_options)
    examples = find_examples(args.model, options, counts, labels)
    suffix = Path(args.output or "").suffix.lower()
    if suffix in FIGURE_SUFFIXES:
        if args.plot == "topics":
            table = _build_class_share_frame(counts, labels)
        else:
            table = build_figure_frame(counts, labels, examples)
        # An integer class, such as a year, would be titled "Topic 1933".
        return table.with_columns(topic=pl.Series(map(str, table["topic"]), dtype=pl.String))
    has_lists = args.output is None or suffix in (".json", ".parquet", ".tex", ".docx")
    return build_label_frame(counts, labels, examples, None if has_lists else ", ")


def _print_table(table: pl.DataFrame, as_csv: bool) -> None:
    if not as_csv:
        print_lines(repr(show_terms(table)).split("\n"))
    elif sys.stdout.isatty():
        print_lines(
            map(escape_control_characters, "".join(iter_csv_chunks(table)).split("\n")[:-1])
        )
    else:
        # Python does the writing, because polars does not raise `BrokenPipeError`.
        sys.stdout.buffer.writelines(chunk.encode() for chunk in iter_csv_chunks(table))
        sys.stdout.flush()


def _run_command(args: argparse.Namespace) -> None:
    if sys.stdout is None and args.output in (None, "-"):
        raise OSError("standard output is closed: open it, or write a file with -o")
    table, is_lift_omitted = (
        (_label_documents(args), False)
        if args.classes
        else _rank_model(_load_command_model(args), args)
    )
    if args.output in (None, "-"):
        try:
            _print_table(table, as_csv=args.output == "-")
        except OSError as error:
            # Python flushes standard output again at exit, which would fail a second time.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):  # The consumer, such as `head`, has exited.
                return
            raise OSError(f"standard output could not be written: {error.strerror}") from None
    else:
        write_terms(table, args.output)
    if is_lift_omitted:
        print_error("lift is omitted, because it requires term counts; pass --counts FILE")


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(argv)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: print_error(f"warning: {message}")
            with limit_threads(check_positive_int(args.threads, "threads")):
                _run_command(args)
    except KeyboardInterrupt:
        return 130
    except (
        ValueError,
        TypeError,
        OSError,
        ImportError,
        MemoryError,
        pl.exceptions.PolarsError,
    ) as error:
        print_error(
            error.format_message(format_flag)
            if isinstance(error, InputError)
            else str(error) or "out of memory"
        )
        return 1
    return 0
