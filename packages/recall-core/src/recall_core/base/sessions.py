"""Scratch values that last from one hook call of a session to the next.

Hooks of parallel tool calls run at once and may not wait on a lock, so each key is a file of its own.
"""

from __future__ import annotations

import contextlib
import json
import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from recall_core.base.home import Home, open_private, write_atomically
from recall_core.base.public import public
from recall_core.base.text import checksum

CLAIM_SECONDS = 2
DUPLICATE_SECONDS = 10
MAX_LOG_BYTES = 1 << 20
DUPLICATE_WINDOW_BYTES = 16 * 1024


def session_key(runtime: str, session: str) -> str:
    """Return a short name for a host's session, safe to use in a file name."""
    return checksum(f"{runtime}\n{session}")


@public("get", "set", "forget")
class SessionState:
    """One session's scratch values.

    Values are JSON and are not redacted: keep ids and counts here, never what was typed. On a full or
    read-only disk nothing is kept, and nothing raises.
    """

    def __init__(self, home: Home, runtime: str, session: str) -> None:
        self.key = session_key(runtime, session)
        self._folder = home.sessions / self.key

    def get(self, key: str, default: Any = None) -> Any:
        """Return the value of a key, or `default` if it has none."""
        try:
            return json.loads(self._path(key).read_bytes())
        except (OSError, ValueError):
            return default

    def set(self, key: str, value: Any) -> None:
        """Store a value under a key."""
        with contextlib.suppress(OSError):
            write_atomically(self._path(key), json.dumps(value).encode())

    def increment(self, key: str) -> int:
        """Add one to a counter and return it. This is safe for parallel hooks."""
        try:
            with open(open_private(self._path(key), os.O_APPEND), "ab", buffering=0) as file:
                file.write(b".")
                return file.tell()
        except OSError:
            return 0

    def count(self, key: str) -> int:
        """Return the counter that `increment` keeps under this key."""
        try:
            return self._path(key).stat().st_size
        except OSError:
            return 0

    def append(self, key: str, lines: Iterable[str]) -> None:
        """Add lines to a key's log, whose size `count` gives. This is safe for parallel hooks."""
        with contextlib.suppress(OSError), open(open_private(self._path(key), os.O_APPEND), "ab", 0) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())

    def lines(self, key: str, start: int = 0) -> list[str]:
        """Return the whole lines that were added to a key's log after it had this size, or its last MiB."""
        try:
            with self._path(key).open("rb") as file:
                is_cut = file.seek(max(start, self.count(key) - MAX_LOG_BYTES)) > start
                ended = file.read().decode(errors="replace").split("\n")[:-1]
                return ended[1:] if is_cut else ended
        except OSError:
            return []

    def claim(self, key: str) -> bool:
        """Claim a key that has no value. Of the hooks that try at once, exactly one gets True.

        That hook must go on to `set` the key. Otherwise the claim expires, since the hook may have been cut
        off.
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
        """Note that `wiring` has sent this event, and return True if another wiring has already sent it.

        A host may run Recall's hook from several config files, and each file is a wiring. Within a few
        seconds, the nth copy of an event from one wiring pairs with the nth copy from another. So a real
        repeat is not taken for a duplicate, in whatever order the hooks run.
        """
        mark, own, now = checksum(event).encode(), checksum(wiring).encode(), int(time.time())
        try:
            with open(open_private(self._path("wirings"), os.O_APPEND), "ab", buffering=0) as file:
                file.write(b"%s:%s:%d " % (mark, own, now))
                end = file.tell()
            with self._path("wirings").open("rb") as file:
                start = file.seek(max(0, end - DUPLICATE_WINDOW_BYTES))
                recent = file.read(end - start).split()
            same_event = [entry.split(b":") for entry in recent if entry.startswith(mark)]
            wirings = [sender for _, sender, at in same_event if abs(now - int(at)) <= DUPLICATE_SECONDS]
        except (OSError, ValueError):
            return False
        return any(wirings.count(other) >= wirings.count(own) for other in set(wirings) - {own})

    def forget(self, key: str) -> None:
        """Remove a key and its value."""
        with contextlib.suppress(OSError):
            self._path(key).unlink()

    def _path(self, key: str) -> Path:
        return self._folder / checksum(key)
