"""The shape of an answer about a session, which is also what `--json` prints."""

import os
import sqlite3
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, TypedDict

from recall_history.records import Entry, Kind, Session

#: The fewest characters of its id that name a session.
SHORT_ID_LENGTH = 8
#: A file is written a moment after the call that asks for it, and times are kept to the second.
_WRITE_SECONDS = 5

FileState = Literal["unchanged", "modified", "gone"]


class ChangedFile(TypedDict):
    """A file that a session changed, and what has become of it since the session ended."""

    path: str
    state: FileState


class Excerpt(TypedDict):
    """A part of one entry. Each of the `highlights` is a start and an end in `text`."""

    entry: int
    kind: Kind
    at: str
    outcome: str
    text: str
    highlights: Sequence[tuple[int, int]]


class Summary(TypedDict):
    """A session. Times are in ISO 8601, in the local zone."""

    id: str
    short_id: str
    agent: str
    folder: str
    root: str
    title: str
    started: str
    ended: str
    length: int
    changed: list[ChangedFile]


def summary_of(db: sqlite3.Connection, session: Session, paths: Sequence[str]) -> Summary:
    """Describe a session that changed these `paths`, which start from its root unless they are absolute."""
    return {
        "id": session.id,
        "short_id": short_id(db, session),
        "agent": session.host,
        "folder": session.folder,
        "root": session.root,
        "title": session.title,
        "started": local(session.started),
        "ended": local(session.ended),
        "length": session.entries,
        "changed": [{"path": path, "state": _state(path, session)} for path in paths],
    }


def excerpt_of(entry: Entry, text: str, highlights: Sequence[tuple[int, int]]) -> Excerpt:
    return {
        "entry": entry.number,
        "kind": entry.kind,
        "at": local(entry.at),
        "outcome": entry.outcome,
        "text": text,
        "highlights": highlights,
    }


def short_id(db: sqlite3.Connection, session: Session) -> str:
    """Return the shortest start of its id that names this session alone.

    Eight characters are not always enough: the ids of Codex and Pi begin with the time.
    """
    [[before, after, is_shared]] = db.execute(
        "SELECT (SELECT max(id) FROM sessions WHERE id < :id), "
        "(SELECT min(id) FROM sessions WHERE id > :id), "
        "EXISTS (SELECT 1 FROM sessions WHERE id = :id AND host != :host)",
        {"id": session.id, "host": session.host},
    )
    starts = (session.id[:length] for length in range(SHORT_ID_LENGTH, len(session.id)))
    neighbours = [other for other in (before, after) if other]
    short = next((start for start in starts if not any(n.startswith(start) for n in neighbours)), session.id)
    return f"{session.host}:{short}" if is_shared else short


def local(moment: datetime) -> str:
    """Return a time as an answer gives it."""
    try:
        return moment.astimezone().isoformat()
    except (OverflowError, ValueError):  # a transcript's time can be at the very end of the calendar
        return moment.isoformat()


def _state(path: str, session: Session) -> FileState:
    try:
        written = os.lstat(os.path.join(session.root, path)).st_mtime
    except (OSError, ValueError):
        return "gone"
    return "modified" if written > session.ended.timestamp() + _WRITE_SECONDS else "unchanged"
