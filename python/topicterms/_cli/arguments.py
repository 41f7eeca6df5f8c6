"""The command's flags, and their names in messages."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from topicterms._cli.terminal import print_error
from topicterms._core import VERSION
from topicterms._data.languages import LANGUAGE_NAMES
from topicterms._data.options import MEASURES
from topicterms._display.writers import FIGURE_SUFFIXES, WRITERS, validate_output_path
from topicterms._io.directories import list_parquet_files
from topicterms._io.formats import has_document_suffix
from topicterms._utils.errors import Argument

# The flag of any other argument is derived from its name.
_FLAG_NAMES = {
    "n_terms": "-n",
    "marginal_topic_model": "--marginal",
    "documents": "the table",
    "label_classes": "--classes COLUMN",
    "beta.T": "a file with a row for each topic",
}
_PLACEHOLDERS = {
    "counts": "FILE",
    "vocab": "FILE",
    "weights": "GROUP=WEIGHT",
    "columns": "TOPIC TERM VALUE",
}
_INPUT_OPTIONS = ("model", "counts", "vocab", "exclude")
_RANKING_OPTIONS = (
    "measure",
    "frexw",
    "shrink",
    "relevance_weight",
    "min_count",
    "counts",
    "distinct",
)
_READING_OPTIONS = ("example", "vocab", "name", "columns", "complete", "kappa", "topics")
_LABEL_OPTIONS = ("text", "language", "examples", "id_column", "min_documents")
_INCOMPATIBLE_OPTIONS = {
    "kappa": (*_RANKING_OPTIONS, "by", "marginal"),
    "classes": (*_RANKING_OPTIONS, *_READING_OPTIONS, "marginal"),
}
_DEFAULT_N = object()


def format_flag(argument: Argument) -> str:
    flag = _FLAG_NAMES.get(argument.name, "--" + argument.name.replace("_", "-"))
    if argument.after and argument.name in _PLACEHOLDERS:
        return f"{flag} {_PLACEHOLDERS[argument.name]}"
    return " ".join([flag, *map(shlex.quote, argument.values)])


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        print_error(f"{message} (see --help)")
        sys.exit(2)


def _build_parser() -> _Parser:
    parser = _Parser(
        prog="topicterms",
        description="Show what each topic of a fitted model, or each class of texts, is about.",
    )
    list_options: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add = parser.add_argument
    add(
        "model",
        nargs="?",
        metavar="MODEL",
        help="an R, MALLET, NumPy or table file; with --classes, a table or directory of texts",
    )
    add("--example", action="store_true", help="use the built-in model of inaugural addresses")
    add("--classes", metavar="COLUMN", help="label the classes in this column of a table of texts")
    add("--text", metavar="COLUMN", help="the column of texts, for --classes (default: text)")
    add(
        "--language",
        type=_split_at_commas,
        help="for --classes: names or codes, such as en,es; adds stop words, negation and phrases",
    )
    add("--examples", type=int, metavar="N", help="for --classes: texts to show for each class")
    add("--id-column", metavar="COLUMN", help="for --examples: the column of the texts' ids")
    add(
        "--min-documents",
        type=int,
        default=2,
        metavar="N",
        help="for --classes: the documents of a class that a term must occur in (default: 2)",
    )
    add("--measure", **list_options, help=f"{', '.join(MEASURES)} (default: prob frex lift score)")
    add(
        "-n",
        type=_parse_term_count,
        default=_DEFAULT_N,
        help="terms for each topic and measure, or 'all' (default: 10, --classes 8, --kappa 7)",
    )
    add(
        "--frexw",
        type=float,
        default=0.5,
        metavar="W",
        help="FREX's weight of frequency (default: 0.5)",
    )
    add("--shrink", action="store_true", help="shrink FREX for rare terms, as R's labelTopics does")
    add(
        "--relevance-weight",
        type=float,
        default=0.6,
        metavar="W",
        help="relevance's lambda (default: 0.6)",
    )
    add("--kappa", action="store_true", help="show the words of an stm fit's content covariate")
    add("--topics", **list_options, metavar="ID", help="report only these topics")
    add("--min-count", type=float, default=0, metavar="N", help="exclude terms with a lower count")
    add("--counts", metavar="FILE", help="a table of term and count, or an R file with the corpus")
    add("--exclude", metavar="FILE", help="terms to exclude, one per line, or a language")
    add(
        "--distinct",
        nargs="?",
        const=True,
        default=False,
        metavar="LANGUAGE",
        help="skip terms that repeat a word, or with a language a stem",
    )
    add("--vocab", metavar="FILE", help="one term per line, for a model without a vocabulary")
    add("--name", help="the model to take from an R workspace")
    add(
        "--columns",
        **list_options,
        metavar="NAME",
        help="a long table's topic, term and value columns",
    )
    add("--complete", action="store_true", help="the table has all weights and no other values")
    add(
        "--by", **list_options, metavar="COLUMN", help="rank each group of a table or grouped model"
    )
    add("--marginal", action="store_true", help="average a grouped model over its groups")
    add(
        "--weights",
        **list_options,
        metavar="GROUP=WEIGHT",
        help="for --marginal (default: shares of documents)",
    )
    add("--threads", type=int, metavar="N", help="maximum threads (default: every core)")
    add("-o", "--output", metavar="FILE", help=f"write {', '.join(WRITERS)}; '-' pipes CSV")
    add(
        "--plot",
        choices=("terms", "topics"),
        help="the figure for -o: a panel for each topic's terms (default), or a bar for its share",
    )
    add("--version", action="version", version=f"topicterms {VERSION}")
    return parser


def _split_at_commas(text: str) -> list[str]:
    return [part.strip() for part in text.split(",")]


def _parse_term_count(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"expected a positive integer or 'all'; got {text!r}")
    return None if text == "all" else int(text)


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _build_parser()
    args = parser.parse_args(argv)
    for option in ("measure", "topics", "by", "weights", "columns"):
        if values := getattr(args, option):
            # An option with several values also consumes a MODEL that follows it.
            if (
                args.model is None
                and len(values) > 1
                and os.path.isfile(os.path.expanduser(values[-1]))
            ):
                args.model = values.pop()
            setattr(args, option, [part for value in values for part in value.split(",")])
    if args.model is None and not args.example and isinstance(args.distinct, str):
        args.model, args.distinct = args.distinct, True  # --distinct has consumed MODEL.
    if isinstance(args.distinct, str):
        args.distinct = _split_at_commas(args.distinct)
    if (args.model is not None) == args.example:
        parser.error("pass either a MODEL file or --example")
    if args.example and (args.vocab or args.name):
        parser.error("--vocab and --name require a MODEL file; omit them, or replace --example")
    if args.weights and not args.marginal:
        parser.error("--weights requires --marginal; add it, or omit --weights")
    if args.plot and Path(args.output or "").suffix.lower() not in FIGURE_SUFFIXES:
        parser.error(f"--plot requires -o FILE, with one of {', '.join(FIGURE_SUFFIXES)}")
    if args.plot == "topics" and (args.kappa or args.examples):
        flag = "--kappa" if args.kappa else "--examples"
        parser.error(f"--plot topics cannot be combined with {flag}; omit one of them")
    for name in _LABEL_OPTIONS if args.classes is None else ():
        if getattr(args, name) != parser.get_default(name):
            flag = format_flag(Argument(name))
            parser.error(f"{flag} requires --classes; add --classes COLUMN, or omit {flag}")
    for mode, option_names in _INCOMPATIBLE_OPTIONS.items():
        conflicts = [
            name for name in option_names if getattr(args, name) != parser.get_default(name)
        ]
        if getattr(args, mode) and conflicts:
            flag = format_flag(Argument(conflicts[0]))
            parser.error(f"--{mode} cannot be combined with {flag}; omit one of them")
    if args.n is _DEFAULT_N:
        args.n = 8 if args.classes else 7 if args.kappa else 10
    # Each path is resolved here, once, so that -o is compared with the paths that are read.
    input_paths = []
    for name in _INPUT_OPTIONS:
        path = getattr(args, name)
        is_language = name == "exclude" and str(path).lower() in LANGUAGE_NAMES
        if path is not None and (os.path.isfile(path) or not is_language):
            input_paths.append(Path(os.path.expanduser(path)))
            setattr(args, name, input_paths[-1])
    if args.output not in (None, "-"):
        args.output = Path(os.path.expanduser(args.output))
        if args.classes:
            with suppress(OSError, ValueError):  # The reader reports these errors later.
                input_paths += map(Path, list_parquet_files(args.model) or ())
        if error_message := validate_output_path(args.output, input_paths):
            parser.error(f"-o {args.output}: {error_message}")
        is_in_input_directory = (
            args.classes and args.model.resolve() in args.output.resolve().parents
        )
        if is_in_input_directory and has_document_suffix(args.output):
            parser.error(
                f"-o {args.output}: the next run would read it as part of the input directory "
                f"{args.model}: write it elsewhere"
            )
    return args
