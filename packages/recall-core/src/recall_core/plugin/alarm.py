"""A time limit on a block, which may be inside another such limit or the hook's deadline."""

from __future__ import annotations

import contextlib
import signal
import threading
import time
from collections.abc import Iterator

_INSTANT = 0.001


@contextlib.contextmanager
def interrupted_after(seconds: float, error: BaseException) -> Iterator[None]:
    """Raise `error` in the block after this time, or when an alarm that is already set is due.

    Only the main thread gets signals, and Windows has no alarm. Elsewhere there is no limit.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise error

    started = time.monotonic()
    due, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_REAL, min(seconds, due or seconds))
            yield
        finally:  # The alarm may come even here, and the earlier one must still be put back.
            signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.signal(signal.SIGALRM, handler)
        if due:
            signal.setitimer(signal.ITIMER_REAL, max(due - (time.monotonic() - started), _INSTANT), interval)
