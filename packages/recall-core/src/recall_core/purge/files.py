"""Erasing a purge's traces from the files of the home, other than the store and its backups."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall_core.base import outages
from recall_core.base.errors import StoreError
from recall_core.base.events import Event
from recall_core.base.home import Home, files_in, write_atomically
from recall_core.base.memory import Memory
from recall_core.journal import jobs, notices
from recall_core.language.traces import Trace, Traces
from recall_core.store import search_log, sightings
from recall_core.store.connection import connect_read_only
from recall_core.store.reader import Store

CHUNK_BYTES = 4 << 20
#: Chunks overlap by more than the longest memory takes when it is escaped.
OVERLAP_BYTES = 64 << 10


def erase(home: Home, memories: Sequence[Memory], traces: Traces) -> None:
    """Delete the short-lived files that have a trace, and mask it in those that also hold other things."""
    for memory in memories:
        notices.remove_mentioning(home, memory.short_id)
        jobs.remove_mentioning(home, memory.id)
    search_log.clear(home)  # a query may hold any part of the text, however spelled
    for path in _holding(traces, home.jobs, home.notices, home.sessions, home.snapshots, home.cache):
        # A database in the cache must not leave its log behind for the next one of that name.
        database = str(path).removesuffix("-wal")
        for file in (database, f"{database}-wal", f"{database}-shm"):
            with contextlib.suppress(OSError):  # the survey names whatever stays
                os.unlink(file)
    waiting = files_in(home.journal, ".json")
    for path in _holding(traces, home.journal, home.logs, home.state, *outage_folders(home)):
        with contextlib.suppress(OSError):
            text, status = path.read_bytes().decode(errors="replace"), path.stat()
            masked = _masked_entry(text, traces) if path in waiting else _masked_lines(text, traces)
            write_atomically(path, masked.encode())
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))  # some say when a thing last happened


def made_from_elsewhere(home: Home) -> list[Path]:
    """Return the files whose words come from the user's code, settings and hosts, and not from memories."""
    return list(under(home.config, home.snapshots, home.cache, home.backups / "config"))


def plugins_databases(home: Home) -> dict[Path, str]:
    """Return the SQLite files that plugins keep at the top of the home, each with the SQL of its layout."""
    found = {}
    for path in under(*sorted(home.path.glob("*.db"))):
        if path.resolve() != home.database.resolve():
            with (
                contextlib.suppress(StoreError),
                Store(path, connect_read_only(path, wait_seconds=5)[0]) as database,
            ):
                found[path] = sightings.layout(database)
    return found


def outage_folders(home: Home) -> list[Path]:
    """Return the folders of outages, one of which is outside the home."""
    return [Path(folder) for folder in outages.folders(home.path) if outages.is_ours(folder)]


def under(*places: Path) -> Iterator[Path]:
    """Yield the ordinary files among these places, and at any depth in those that are folders."""
    for place in places:
        inside = (Path(folder, name) for folder, _, names in os.walk(place) for name in sorted(names))
        yield from filter(os.path.isfile, (place, *inside))


def traces_in(path: Path, traces: Traces) -> set[Trace]:
    """Return the traces that are in a file's bytes. One that cannot be read may have them all."""
    try:
        return {trace for stretch in stretches_of(path) for trace in traces.those_in(stretch)}
    except FileNotFoundError:
        return set()
    except OSError:
        return set(traces.each)


def stretches_of(path: Path) -> Iterator[str]:
    """Yield a file's bytes as text, in pieces that overlap. Raises `OSError`."""
    with path.open("rb") as file:
        overlap = b""
        while chunk := file.read(CHUNK_BYTES):
            yield (overlap + chunk).decode(errors="replace")
            overlap = chunk[-OVERLAP_BYTES:]


def _holding(traces: Traces, *places: Path) -> list[Path]:
    """Return the files that have a trace. A link is left for the user, since its target may be anything."""
    return [path for path in under(*places) if not path.is_symlink() and traces_in(path, traces)]


def _masked_lines(text: str, traces: Traces) -> str:
    return "\n".join(map(traces.masked, text.split("\n")))


def _masked_entry(text: str, traces: Traces) -> str:
    """Mask what was said and done in a waiting entry, which may also teach something else.

    Its project and session stay whole, or it would be applied to the wrong ones.
    """
    try:
        entry = json.loads(text)
        said = {name: value for name, value in entry["event"].items() if name not in Event.field_names}
        entry["event"] |= json.loads(traces.masked(json.dumps(said)))
    except (ValueError, KeyError, TypeError, AttributeError):
        return _masked_lines(text, traces)
    return json.dumps(entry)
