"""Which entries a checkout's file has. A hook parses it only when it has changed.

The last good reading of each checkout is cached. It holds fingerprints, lines and paths, and no rule's text.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import time
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from recall_core import RecallError, checksum, write_atomically
from recall_team import FILE_NAME

if TYPE_CHECKING:
    from recall_team.entries import Entry

#: A file that was changed this lately may change again without its times showing it.
SETTLING_SECONDS = 2


class Reading(NamedTuple):
    #: The line of each entry, by fingerprint. None if the file is broken and was never read whole here.
    lines: dict[str, int] | None
    #: What is wrong with the file. It may quote it, so it is not for the model.
    error: str = ""
    #: The fingerprints of the entries that are left out of `lines`, as their rule file no longer has them.
    lapsed: Sequence[str] = ()

    @property
    def place_of_error(self) -> str:
        """The file and line of the error, with none of the file's text."""
        found = re.match(rf"{re.escape(FILE_NAME)}:\d+", self.error)
        return found[0] if found else FILE_NAME


class _Cached(NamedTuple):
    #: Of the file and each of its entries' sources, by path.
    stamps: dict[str, str | None]
    lines: dict[str, int] | None
    lapsed: list[str]


def entries_in(worktree: str) -> list[Entry]:
    """Parse a checkout's file, which may be missing. Raises `RecallError`."""
    from recall_team import entries

    return list(_parsed(entries.read(worktree) or b""))


def read(worktree: str, cache: Path) -> Reading:
    """Return the file's entries, or while it is broken those that it last had."""
    path = cache / "team" / f"{checksum(worktree)}.json"
    old, stamp = _load(path), _stamp(worktree, FILE_NAME)
    if old.stamps and all(then and then == _stamp(worktree, name) for name, then in old.stamps.items()):
        return Reading(old.lines, lapsed=old.lapsed)
    try:
        found = entries_in(worktree)
    except RecallError as error:
        return Reading(old.lines, str(error))
    from recall_team import sources

    stamps = {name: _stamp(worktree, name) for name in {each.source for each in found} if name}
    lapsed = {each.name: each.fingerprint for each in sources.lapsed(found, worktree)}
    lines = _lines_of([each for each in found if each.name not in lapsed])
    if (new := _Cached(stamps | {FILE_NAME: stamp}, lines, list(lapsed.values()))) != old:
        with contextlib.suppress(OSError):  # in a read-only home, each reading is merely slower
            write_atomically(path, json.dumps(new).encode())
    return Reading(lines, lapsed=new.lapsed)


@lru_cache(maxsize=1)  # a hook may need both the reading and the entries, and a worker has many events
def _parsed(data: bytes) -> list[Entry]:
    from recall_team import entries

    return entries.parse(data)


def _lines_of(entries: Sequence[Entry]) -> dict[str, int]:
    """Return each entry's line, by fingerprint.

    Those that repeat a line of a rule file come last, since the host may have loaded that file.
    """
    lines: dict[str, int] = {}
    for entry in sorted(entries, key=lambda each: each.source is not None):
        lines.setdefault(entry.fingerprint, entry.line)
    return lines


def _stamp(worktree: str, name: str) -> str | None:
    """Return a text that changes when the file does, or None if that cannot be relied on."""
    try:
        found = os.stat(os.path.join(worktree, name))
    except FileNotFoundError:
        return "missing"
    except OSError:
        return None
    if abs(time.time() - found.st_ctime) < SETTLING_SECONDS:
        return None
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def _load(path: Path) -> _Cached:
    try:
        stamps, lines, lapsed = json.loads(path.read_bytes())
        return _Cached(dict(stamps), dict(lines), list(lapsed))
    except (OSError, ValueError, TypeError):
        return _Cached({}, None, [])
