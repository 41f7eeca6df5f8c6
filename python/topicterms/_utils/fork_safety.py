"""Detects a forked process in which polars would deadlock.

A forked child inherits polars' thread pools but not their worker threads, so any work submitted to
a pool blocks forever. Fork handlers record whether the parent had started those threads.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

_WORKER_NAME_PATTERN = re.compile(r"polars-\d+|async-executor|tokio")
_parent_has_workers = False
_has_stale_thread_pools = False


def is_fork_safe() -> bool:
    return not _has_stale_thread_pools


def check_fork_safety() -> None:
    """Raise `RuntimeError` if polars would deadlock. Call this before using its thread pools."""
    if _has_stale_thread_pools:
        raise RuntimeError(
            "this process was forked after polars had started its threads, so reading this input "
            'would deadlock; start processes with multiprocessing.get_context("spawn"). With '
            '"forkserver", the default of Python 3.14, it is sufficient to move the script\'s '
            'top-level polars and topicterms calls under if __name__ == "__main__"'
        )


def _detect_worker_threads() -> None:
    global _parent_has_workers
    # Only Linux lists thread names in /proc. On other systems, assume that workers are running.
    thread_name_paths = list(Path("/proc/self/task").glob("*/comm"))
    _parent_has_workers = not thread_name_paths
    for path in thread_name_paths:
        with suppress(OSError):  # The thread may have exited since it was listed.
            _parent_has_workers |= bool(_WORKER_NAME_PATTERN.match(path.read_text("latin-1")))


def _mark_thread_pools_stale() -> None:
    global _has_stale_thread_pools
    _has_stale_thread_pools |= _parent_has_workers


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_detect_worker_threads, after_in_child=_mark_thread_pools_stale)
