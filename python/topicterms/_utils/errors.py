"""Exception types, warnings, and the truncation of long messages.

An `InputError` stores the arguments that its message refers to as `Argument` objects, so that the
Python API can format them as keywords and the command line as flags.
"""

import functools
import os
import re
import traceback
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType
from typing import NamedTuple

_PACKAGE_DIRECTORY = f"{Path(__file__).parents[1]}{os.sep}"
_MAX_MESSAGE_LENGTH = 600
_LONG_TOKEN_PATTERN = re.compile(r"\S{200,}")


class Argument(NamedTuple):
    """A reference to an argument in an error message.

    Attributes:
        name: The name of the parameter in `topic_terms`.
        before: The prefix of `name` in a Python message.
        after: The suffix of `name` in a Python message.
        values: The suggested values, which the command line prints after the flag.
    """

    name: str
    before: str = ""
    after: str = ""
    values: Sequence[str] = ()

    def __str__(self) -> str:
        return self.before + self.name + self.after


def format_keyword(name: str, example: str = "") -> Argument:
    """Return a reference to a keyword that the user should pass or omit, such as `vocab=`."""
    return Argument(name, after=f"={example}")


def format_setting(name: str, values: Sequence[str]) -> Argument:
    """Return a reference to a keyword with its suggested `values`, such as `by="year"`."""
    literal = f'"{values[0]}"' if len(values) == 1 else repr(list(values))
    return Argument(name, after=f"={literal}", values=tuple(values))


class InputError(Exception):
    """An error in the caller's input. The message is the concatenation of `parts`."""

    def __init__(self, *parts: str | Argument) -> None:
        self.parts = parts
        super().__init__(self.format_message(str))

    def format_message(self, format_argument: Callable[[Argument], str]) -> str:
        return "".join(
            part if isinstance(part, str) else format_argument(part) for part in self.parts
        )

    def rename_arguments(self, new_names: dict[str, str]) -> None:
        """Rebuild the message with each argument's name mapped through `new_names`."""

        def format_renamed_argument(argument: Argument) -> str:
            return str(argument._replace(name=new_names.get(argument.name, argument.name)))

        self.args = (self.format_message(format_renamed_argument),)


class InputValueError(InputError, ValueError):
    pass


class InputTypeError(InputError, TypeError):
    pass


class InputSizeError(InputError, MemoryError):
    pass


def truncate_message(message: str) -> str:
    """Limit the length of `message`, which may quote arbitrarily long input.

    The middle is removed, because the start names the problem and the end gives the fix.
    """
    message = _LONG_TOKEN_PATTERN.sub(lambda match: f"{match[0][:60]}…{match[0][-40:]}", message)
    if len(message) <= _MAX_MESSAGE_LENGTH:
        return message
    half_length = _MAX_MESSAGE_LENGTH // 2
    return f"{message[:half_length]} … {message[-half_length:]}"


def _is_package_frame(frame: FrameType) -> bool:
    return bool(frame.f_globals.get("__name__", "").startswith("topicterms."))


def warn(message: str) -> None:
    """Emit a warning that is attributed to the first stack frame outside this package."""
    warnings.warn(truncate_message(message), skip_file_prefixes=(_PACKAGE_DIRECTORY,))


def truncate_errors[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Decorate `function` to truncate the messages of errors that this package raises.

    Errors raised by the caller's code, such as a generator of documents, are not modified.
    """

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return function(*args, **kwargs)
        except (ValueError, TypeError, OSError) as error:
            *_, (raising_frame, _) = traceback.walk_tb(error.__traceback__)
            has_message = len(error.args) == 1 and isinstance(error.args[0], str)
            if has_message and _is_package_frame(raising_frame):
                error.args = (truncate_message(error.args[0]),)
            raise

    return wrapper
