"""Distinguishes the package's validation errors from unhandled exceptions."""

import csv
import dis
from contextlib import contextmanager
from pathlib import Path

import topicterms as tt
from topicterms._core import CorruptFileError


def get_innermost_traceback(error):
    traceback = error.__traceback__
    while traceback.tb_next is not None:
        traceback = traceback.tb_next
    return traceback


def originates_in_package(error):
    source_path = Path(get_innermost_traceback(error).tb_frame.f_code.co_filename)
    return source_path.is_relative_to(Path(tt.__file__).parent)


def is_unhandled(error):
    """Return True if `error` originates in the package, but not from a `raise` statement."""
    traceback = get_innermost_traceback(error)
    opcode = traceback.tb_frame.f_code.co_code[traceback.tb_lasti]
    # `assert` compiles to the same opcode as `raise`.
    is_raise_statement = dis.opname[opcode] == "RAISE_VARARGS" and type(error) is not AssertionError
    return originates_in_package(error) and not is_raise_statement


@contextmanager
def allow_validation_errors():
    """Suppress the package's validation errors, unless they wrap an unhandled exception."""
    try:
        yield
    except (ValueError, TypeError, FileNotFoundError) as error:
        if not originates_in_package(error) or is_unhandled(error):
            raise
        cause = error.__cause__
        # These parsers are compiled, so their errors originate in the package's frames.
        is_parser_error = isinstance(cause, csv.Error | CorruptFileError | UnicodeError)
        if cause is not None and not is_parser_error and is_unhandled(cause):
            raise
