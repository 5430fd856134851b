"""A lock that keeps writers out while the store's file is replaced, which SQLite's own locks cannot do."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from recall_core.store import faults

if sys.platform != "win32":
    import fcntl


def replacement_of(database: Path) -> Path:
    """Return the path of a rebuilt store. While it exists, it is still to be swapped in."""
    return beside(database, ".recovered")


def beside(database: Path, ending: str) -> Path:
    return Path(os.path.realpath(database) + ending)


@contextlib.contextmanager
def held(database: Path, wait_seconds: float, *, alone: bool = False) -> Iterator[None]:
    """Hold the lock, shared with other writers unless `alone`.

    It is a lock on the folder, which needs no room on the disk. Where there is no such lock it is left out:
    Windows refuses to replace a file that is open.
    """
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                folder = os.open(beside(database, "").parent, os.O_RDONLY)
                stack.callback(os.close, folder)
                deadline = time.monotonic() + wait_seconds
                while True:
                    with contextlib.suppress(BlockingIOError):
                        fcntl.flock(folder, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                        break
                    if time.monotonic() > deadline:
                        raise faults.locked(database)
                    time.sleep(0.02)
        if not alone and replacement_of(database).exists():
            raise faults.damaged(database)
        yield
