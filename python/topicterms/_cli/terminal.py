"""Writes results to standard output, and errors and progress to standard error."""

import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from topicterms._utils.errors import truncate_message
from topicterms._utils.escape import escape_control_characters

# The delay in seconds before progress is first displayed.
_PROGRESS_DELAY_SECONDS = 1.0


def print_lines(lines: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.stdout.write("".join(f"{line.rstrip()}\n" for line in lines))
    sys.stdout.flush()


def print_error(message: object) -> None:
    if sys.stderr is not None:  # With `file=None`, `print` would write to standard output.
        print(
            f"topicterms: {truncate_message(escape_control_characters(str(message)))}",
            file=sys.stderr,
        )


@contextmanager
def report_progress() -> Iterator[Callable[[int], None]]:
    """Yield a callback that displays the document count if standard error is a terminal.

    Nothing is displayed during `_PROGRESS_DELAY_SECONDS`. The line is cleared on exit.
    """
    display_start_time = time.monotonic() + _PROGRESS_DELAY_SECONDS
    progress_line = ""

    def print_progress(document_count: int) -> None:
        nonlocal progress_line
        if sys.stderr is not None and sys.stderr.isatty() and time.monotonic() > display_start_time:
            progress_line = f"topicterms: {document_count:,} documents read"
            print(f"\r{progress_line}", end="", file=sys.stderr, flush=True)

    try:
        yield print_progress
    finally:
        if progress_line:
            print(f"\r{' ' * len(progress_line)}\r", end="", file=sys.stderr, flush=True)
