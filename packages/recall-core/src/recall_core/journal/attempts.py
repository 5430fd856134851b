"""Counting the workers that died while applying one journal entry, so that it cannot hold up the rest."""

from __future__ import annotations

import contextlib
import faulthandler
import os
from collections.abc import Iterator

from recall_core.base.home import Home, open_private

#: This is much longer than the wait for the write lock.
STUCK_AFTER_SECONDS = 100


@contextlib.contextmanager
def attempt(home: Home, name: str) -> Iterator[int]:
    """Mark an attempt at the entry `name`, and yield how many workers have died in earlier attempts.

    The caller must hold the worker's lock. The process exits if the block gets stuck.
    """
    marker, deaths = home.state / "applying", 0
    with contextlib.suppress(OSError, ValueError):
        count, _, attempted = marker.read_bytes().partition(b" ")
        deaths = int(count) if attempted == os.fsencode(name) else 0
    with contextlib.suppress(OSError), open(open_private(marker, os.O_TRUNC), "wb") as file:
        file.write(b"%d %s" % (deaths + 1, os.fsencode(name)))
    # This ends even a process that is stuck holding the interpreter's lock.
    faulthandler.dump_traceback_later(STUCK_AFTER_SECONDS, exit=True, file=2)
    try:
        yield deaths
    finally:
        faulthandler.cancel_dump_traceback_later()
        with contextlib.suppress(OSError):
            marker.unlink()
