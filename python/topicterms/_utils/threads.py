"""Stores the current call's `threads` argument for core functions that validate its input."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_THREAD_LIMIT: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def get_thread_limit() -> int | None:
    """Return the limit of the enclosing `limit_threads` block, or None for the default pool."""
    return _THREAD_LIMIT.get()


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    """Set the limit to `threads` within the block. Other Python threads are not affected."""
    token = _THREAD_LIMIT.set(threads)
    try:
        yield
    finally:
        _THREAD_LIMIT.reset(token)
