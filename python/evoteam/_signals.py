"""Lets SIGTERM stop the engine in good order, as Ctrl-C does."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# A SIGTERM that comes this soon after the first is the same request. `timeout`, for one, signals both its command and
# that command's process group.
SAME_REQUEST_SECONDS = 1


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """Inside, SIGTERM raises `KeyboardInterrupt`, and on the way out it ends the process.

    A program that has a handler of its own keeps it. If that raises an exception, the engine stops in good order too.
    """
    # Only the main thread can set a handler.
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    process = os.getpid()
    first: float | None = None

    def catch(*_: object) -> None:
        nonlocal first
        # A forked child inherits this handler, but none of the work.
        if os.getpid() != process or (first is not None and time.monotonic() - first > SAME_REQUEST_SECONDS):
            _end_process()
        elif first is None:
            first = time.monotonic()
            raise KeyboardInterrupt

    try:
        signal.signal(signal.SIGTERM, catch)
        yield
    finally:
        # The program may have set a handler of its own meanwhile.
        if signal.getsignal(signal.SIGTERM) is catch:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if first is not None:
            _end_process()


def _end_process() -> None:
    """Ends it as SIGTERM does by default."""
    # Python does no cleaning up then, and the workers of a pool would wait for this process for ever.
    for child in multiprocessing.active_children():
        child.terminate()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTERM)
