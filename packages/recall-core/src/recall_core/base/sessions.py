"""A small scratch record for each session.

Hooks of parallel tool calls run at once and may not wait on a lock, so each key is a file of its own.
"""

from __future__ import annotations

import contextlib
import json
import os
import time
from pathlib import Path
from typing import Any

from recall_core.base.home import Home, open_private, write_atomically
from recall_core.base.public import public
from recall_core.base.text import checksum

CLAIM_SECONDS = 2
ECHO_SECONDS = 10
ECHO_WINDOW_BYTES = 16 * 1024


def session_key(runtime: str, session: str) -> str:
    return checksum(f"{runtime}\n{session}")


@public("get", "set", "forget")
class SessionState:
    """Values are JSON and are not redacted: keep ids and counts here, never what was typed.

    On a full or read-only disk nothing is kept, and nothing raises.
    """

    def __init__(self, home: Home, runtime: str, session: str) -> None:
        self._folder = home.sessions / session_key(runtime, session)

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return json.loads(self._path(key).read_bytes())
        except (OSError, ValueError):
            return default

    def set(self, key: str, value: Any) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self._path(key), json.dumps(value).encode())

    def increment(self, key: str) -> int:
        """Add one to a count, which parallel hooks may share, and return it. Read it with `count`."""
        try:
            with open(open_private(self._path(key), os.O_APPEND), "ab", buffering=0) as file:
                file.write(b".")
                return file.tell()
        except OSError:
            return 0

    def count(self, key: str) -> int:
        try:
            return self._path(key).stat().st_size
        except OSError:
            return 0

    def claim(self, key: str) -> bool:
        """True for exactly one of the hooks that ask at once for a key that has no value.

        The claim lapses unless that hook goes on to `set` the key, since it may have been cut off.
        """
        path = self._path(key)
        try:
            with contextlib.suppress(FileNotFoundError):
                found = path.stat()
                if found.st_size or abs(time.time() - found.st_mtime) < CLAIM_SECONDS:
                    return False
                path.unlink()
            os.close(open_private(path, os.O_EXCL))
        except OSError:
            return False
        return True

    def is_duplicate(self, event: str, wiring: str) -> bool:
        """Whether another wiring has already brought this event.

        Within a few seconds, the nth time that one wiring brings an event pairs with the nth time that
        another does. So a real repeat is not taken for an echo, in whatever order the hooks run.
        """
        mark, own, now = checksum(event).encode(), checksum(wiring).encode(), int(time.time())
        try:
            with open(open_private(self._path("wirings"), os.O_APPEND), "ab", buffering=0) as file:
                file.write(b"%s:%s:%d " % (mark, own, now))
                end = file.tell()
            with self._path("wirings").open("rb") as file:
                start = file.seek(max(0, end - ECHO_WINDOW_BYTES))
                same = [
                    entry.split(b":") for entry in file.read(end - start).split() if entry.startswith(mark)
                ]
            brought = [by for _, by, at in same if abs(now - int(at)) <= ECHO_SECONDS]
        except (OSError, ValueError):
            return False
        return any(brought.count(other) >= brought.count(own) for other in set(brought) - {own})

    def forget(self, key: str) -> None:
        with contextlib.suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self._folder / checksum(key)
