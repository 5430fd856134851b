"""Asking the history: the sessions that match a query, the recent ones, and the entries of one."""

import json
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from recall_history.database import ENTRY_COLUMNS, SESSION_COLUMNS, entry_at, entry_from, key_of, session_from
from recall_history.excerpts import excerpt_of, highlights_in
from recall_history.places import OFFSET_BITS, Span, span_of
from recall_history.query import parse
from recall_history.ranking import ranked
from recall_history.records import Entry, Session
from recall_history.terms import Scope


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which sessions to look in. The default is all."""

    #: The keys of projects, or None for every project.
    projects: Collection[str] | None = None
    #: These apply to the time of what matched, since a session can span days. `until` is not included.
    since: datetime | None = None
    until: datetime | None = None
    host: str | None = None
    #: A path that the session changed, the end of one, or a folder that holds one.
    file: str | None = None
    #: The ids of sessions to leave out, such as the caller's own.
    without: Collection[str] = ()

    @property
    def period(self) -> tuple[float, float]:
        """`since` and `until`, in seconds since the epoch."""
        return (
            self.since.timestamp() if self.since else float("-inf"),
            self.until.timestamp() if self.until else float("inf"),
        )


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A session that matches, and its entry that matches best."""

    session: Session
    entry: Entry
    #: A few lines' worth of the entry, on one line, with "…" where it was cut.
    excerpt: str
    #: The start and end, in the excerpt, of each word that matched.
    highlights: tuple[tuple[int, int], ...]
    #: Higher is better. It compares the hits of one search only.
    score: float


class Hits(list[Hit]):
    """The result of a search."""

    #: More sessions may match, but the search gave up looking for a quoted phrase.
    is_cut_short = False


def search(db: sqlite3.Connection, query: str, filters: Filters, limit: int) -> Hits:
    """Return the sessions that match, best first, and of equals the last active. Any text is a query."""
    parsed, scope = parse(query), _scope(db, filters)
    if not parsed.terms or not scope.lengths or limit < 1:
        return Hits()
    found, is_cut_short = ranked(db, parsed, scope, min(limit, len(scope.lengths)))
    sessions = {match: _session(db, match.place) for match in found}
    matches = sorted(found, key=lambda match: (match.score, sessions[match].ended), reverse=True)[:limit]
    entries, excerpts = [], []
    for match in matches:
        start, entry = entry_at(db, match.place)
        entries.append(entry)
        excerpts.append(excerpt_of(entry.searched, match.place - start))
    highlights = highlights_in(excerpts, parsed.terms)
    hits = Hits(
        Hit(session=sessions[match], entry=entry, excerpt=excerpt, highlights=spans, score=match.score)
        for match, entry, excerpt, spans in zip(matches, entries, excerpts, highlights, strict=True)
    )
    hits.is_cut_short = is_cut_short
    return hits


def recent(db: sqlite3.Connection, filters: Filters, limit: int | None = None) -> list[Session]:
    """Return the sessions that have an entry within the filters, the last active first."""
    where, values = _condition(filters)
    sql = f"SELECT {SESSION_COLUMNS} FROM sessions WHERE {where} ORDER BY ended DESC, key DESC LIMIT :limit"
    return list(map(session_from, db.execute(sql, values | {"limit": -1 if limit is None else limit})))


def named(db: sqlite3.Connection, start_of_id: str, filters: Filters) -> list[Session]:
    """Return the sessions with this id or, if there is none, those whose id starts so.

    `HOST:` may stand before it, as it does in a list where two hosts have one id.
    """
    sessions, (host, _, rest) = recent(db, filters), start_of_id.partition(":")
    return _starting(sessions, start_of_id) or _starting([s for s in sessions if s.host == host], rest)


def _starting(sessions: list[Session], start: str) -> list[Session]:
    found = [session for session in sessions if start and session.id.startswith(start)]
    return [session for session in found if session.id == start] or found


def entries_around(
    db: sqlite3.Connection, session: Session, number: int, before: int, after: int
) -> list[Entry]:
    """Return a session's entry of that number with those before and after it, in order."""
    if (key := key_of(db, session)) is None:
        return []
    rows = db.execute(
        f"SELECT {ENTRY_COLUMNS} FROM entries "
        "WHERE place BETWEEN ? AND ? AND number BETWEEN ? AND ? ORDER BY place",
        [*span_of(key), float(number - before), float(number + after)],  # an int can overflow
    )
    return list(map(entry_from, rows))


def changed_paths(db: sqlite3.Connection, session: Session) -> list[str]:
    """Return the paths that a session changed, sorted."""
    sql = "SELECT path FROM changed_paths WHERE session = ? ORDER BY path"
    return [path for [path] in db.execute(sql, [key_of(db, session)])]


def _condition(filters: Filters) -> tuple[str, dict[str, object]]:
    """Return SQL that chooses rows of `sessions`, and its parameters."""
    since, until = filters.period
    conditions = ["1"]
    if filters.projects is not None:
        conditions.append("project IN (SELECT value FROM json_each(:projects))")
    if filters.without:
        conditions.append("id NOT IN (SELECT value FROM json_each(:without))")
    if filters.host:
        conditions.append("host = :host")
    if filters.since or filters.until:
        # Only a session that began before the period and ended after it can have no entry in it.
        conditions.append(
            "ended >= :since AND started < :until AND (started >= :since OR ended < :until OR EXISTS ("
            f"SELECT 1 FROM entries WHERE place >= key << {OFFSET_BITS} "
            f"AND place < (key + 1) << {OFFSET_BITS} AND at >= :since AND at < :until))"
        )
    if filters.file:
        # An absolute path is also looked for from the session's root, since a stored one may be relative.
        path = "root || '/' || path" if filters.file.startswith("/") else "path"
        conditions.append(
            "EXISTS (SELECT 1 FROM changed_paths WHERE session = key "
            f"AND instr('/' || replace({path}, '\\', '/') || '/', :file))"
        )
    names = [name for name in (filters.file or "").replace("\\", "/").split("/") if name not in ("", ".")]
    return " AND ".join(conditions), {
        "projects": json.dumps(list(filters.projects or ())),
        "without": json.dumps(list(filters.without)),
        "host": (filters.host or "").encode(errors="replace").decode(),
        "since": since,
        "until": until,
        "file": "/".join(["", *names, ""]).encode(errors="replace").decode(),
    }


def _scope(db: sqlite3.Connection, filters: Filters) -> Scope:
    where, values = _condition(filters)
    lengths = dict(db.execute(f"SELECT key, length FROM sessions WHERE {where}", values))
    [[total]] = db.execute("SELECT total(length) FROM sessions")
    parts = {}
    if filters.since or filters.until:
        sql = f"SELECT key FROM sessions WHERE {where} AND (started < :since OR ended >= :until)"
        parts = {key: _spans_in_period(db, key, filters) for [key] in db.execute(sql, values).fetchall()}
    return Scope(lengths, parts, sum(lengths.values()) / max(total, 1))


def _spans_in_period(db: sqlite3.Connection, key: int, filters: Filters) -> list[Span]:
    """Return the span of each of a session's entries in the period. Their times need not be in order."""
    first, last = span_of(key)
    sql = "SELECT place, at >= ? AND at < ? FROM entries WHERE place BETWEEN ? AND ? ORDER BY place"
    rows = [*db.execute(sql, [*filters.period, first, last]), (last + 1, False)]
    return [(start, following - 1) for (start, is_in), (following, _) in pairwise(rows) if is_in]


def _session(db: sqlite3.Connection, place: int) -> Session:
    [row] = db.execute(f"SELECT {SESSION_COLUMNS} FROM sessions WHERE key = ?", [place >> OFFSET_BITS])
    return session_from(row)
