"""Counting the processes that have died over one journal entry, so that it cannot hold up the rest."""

from __future__ import annotations

import contextlib
import faulthandler
import os
from collections.abc import Iterator

from recall_core.base.home import Home, open_private

#: Well over the wait for the write lock.
STUCK_AFTER_SECONDS = 100


@contextlib.contextmanager
def attempt(home: Home, name: str) -> Iterator[int]:
    """Yields how many died in this block before. The caller holds the worker's lock."""
    mark, deaths = home.state / "applying", 0
    with contextlib.suppress(OSError, ValueError):
        count, _, attempted = mark.read_bytes().partition(b" ")
        deaths = int(count) if attempted == os.fsencode(name) else 0
    with contextlib.suppress(OSError), open(open_private(mark, os.O_TRUNC), "wb") as file:
        file.write(b"%d %s" % (deaths + 1, os.fsencode(name)))
    # Ends even a process that is stuck with the interpreter's lock held.
    faulthandler.dump_traceback_later(STUCK_AFTER_SECONDS, exit=True, file=2)
    try:
        yield deaths
    finally:
        faulthandler.cancel_dump_traceback_later()
        with contextlib.suppress(OSError):
            mark.unlink()
