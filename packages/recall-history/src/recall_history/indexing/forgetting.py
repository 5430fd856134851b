"""Erasing from the history, and remembering what must not come back."""

import math
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from recall_core import Recall, Traces
from recall_history import database, search, switch
from recall_history.records import Session

DAY_SECONDS = 24 * 3600


@contextmanager
def changing(home: Path) -> Iterator[sqlite3.Connection]:
    """Open a transaction on a history that exists."""
    with database.opened(home / switch.FILE_NAME, write=True) as db, database.transaction(db):
        yield db


def forget_sessions(db: sqlite3.Connection, sessions: Sequence[Session]) -> int:
    """Erase sessions. Nothing of them is indexed again, even if they go on."""
    rows = [(session.host, session.id) for session in sessions]
    db.executemany("INSERT OR IGNORE INTO forgotten_sessions VALUES (?, ?)", rows)
    return database.remove(db, sessions)


def forget_project(db: sqlite3.Connection, project_id: str | None) -> int:
    """Erase a project's sessions, or with None all. Only what is said from now on is indexed again."""
    db.execute("INSERT INTO forgotten_times VALUES (?, ?)", [project_id or "", time.time()])
    return database.remove(
        db, search.recent(db, search.Filters(projects=[project_id] if project_id else None))
    )


def purge(db: sqlite3.Connection, traces: Traces) -> None:
    """Mask the traces in every session, and in the names by which transcripts know their projects."""
    database.mask(db, traces)
    for [aliases] in db.execute("SELECT DISTINCT aliases FROM positions").fetchall():
        if traces.found_in(aliases):  # It is a path or a remote that the project has left.
            db.execute(
                "UPDATE positions SET aliases = ? WHERE aliases = ?", [traces.masked(aliases), aliases]
            )


def expire(recall: Recall, db: sqlite3.Connection) -> int:
    """Erase the sessions that have outlasted `history_days`, and return how many there were."""
    rows = db.execute(
        f"SELECT {database.SESSION_COLUMNS} FROM sessions WHERE ended < ?", [oldest_kept(recall)]
    )
    return database.remove(db, list(map(database.session_from, rows)))


def oldest_kept(recall: Recall) -> float:
    """Return the time, in seconds, before which sessions have expired."""
    days: int = recall.settings.value_of(switch.DAYS)
    return time.time() - min(days, 1_000_000) * DAY_SECONDS if days else -math.inf


def has_forgotten(db: sqlite3.Connection, host: str, session: str) -> bool:
    sql = "SELECT 1 FROM forgotten_sessions WHERE host = ? AND id = ?"
    return bool(db.execute(sql, [host, session]).fetchone())


def forgotten_until(db: sqlite3.Connection, project_id: str) -> float:
    """Return the time, in seconds, up to which nothing of this project may be indexed."""
    [[until]] = db.execute("SELECT max(until) FROM forgotten_times WHERE project IN ('', ?)", [project_id])
    return float(until or -math.inf)
