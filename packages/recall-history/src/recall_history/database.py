"""The history file: opening it, and every change to its sessions.

Make each change inside `with opened(path, write=True) as db, transaction(db)`.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace as with_changes
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from recall_core import StoreError, Traces
from recall_history.places import pieces_of, place_of, span_of
from recall_history.records import Entry, Session
from recall_history.schema import MIGRATIONS

LOCK_WAIT_SECONDS = 30
#: What the write-ahead log shrinks to after a large write.
LOG_BYTES_KEPT = 4 << 20
#: A shorter text gains too little from compression.
COMPRESSED_FROM = 256
TITLE_LENGTH = 200

SESSION_COLUMNS = "host, id, project, folder, root, title, started, ended, entries"
ENTRY_COLUMNS = "kind, text, at, outcome, error, number"

_DAMAGED = "is damaged. Move it away, and `recall history index` reads the transcripts that are left."
_ADVICE = {
    sqlite3.SQLITE_BUSY: "is in use by another program. Try again when it has finished.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space.",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check its disk and the free space.",
    sqlite3.SQLITE_PROTOCOL: "cannot be locked. Try again, or keep RECALL_HOME on a local disk.",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions and its folder's.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions and its folder's.",
}


@contextmanager
def opened(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the file, and migrate it if it is old. A fault of the file is raised as `StoreError`.

    Only a writer creates it. A reader sees one state throughout, which is empty if there is no file.
    """
    try:
        if write:
            _create_private(path)
        target = path if path.exists() else ":memory:"
        with closing(sqlite3.connect(target, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as db:
            _migrate(db, path)
            db.execute(f"PRAGMA journal_size_limit = {LOG_BYTES_KEPT}")
            if not write:
                db.execute("PRAGMA query_only = ON")
                db.execute("BEGIN")
            yield db
    except zlib.error as error:
        raise StoreError(f"The history {path} {_DAMAGED}") from error
    except sqlite3.Error as error:
        if advice := _ADVICE.get(_code_of(error)):
            raise StoreError(f"The history {path} {advice}") from error
        raise


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Commit the block's writes, or none. If it erased anything, then rewrite the file without it."""
    with _write_lock(db):
        yield
    if db.execute("SELECT 1 FROM rewrite_due").fetchone():
        _rewrite(db)


def add(db: sqlite3.Connection, session: Session, entries: Iterable[Entry]) -> None:
    """Append entries to a session, which is created with its first. The cost is that of the new entries.

    The session's project is brought up to date, and so are its folder, root and title unless empty.
    """
    entries = [_storable(entry) for entry in entries if entry.searched.strip()]
    times = [int(entry.at.timestamp()) for entry in entries]
    if entries:
        db.execute(
            "INSERT INTO sessions (host, id, project, started, ended) VALUES (?, ?, '', ?, ?) "
            "ON CONFLICT (id, host) DO UPDATE "
            "SET started = min(started, excluded.started), ended = max(ended, excluded.ended)",
            [session.host, session.id, min(times), max(times)],
        )
    if (key := key_of(db, session)) is None:
        return
    [[count, length, checksum, folder, root, title]] = db.execute(
        "SELECT entries, length, checksum, folder, root, title FROM sessions WHERE key = ?", [key]
    )
    rows, pieces = [], list[tuple[int, str]]()
    for number, (entry, at) in enumerate(zip(entries, times, strict=True), count + 1):
        place = place_of(key, length)
        rows.append((place, entry.kind, _packed(entry.text), at, entry.outcome, entry.error, number))
        pieces += pieces_of(entry.searched, place)
        length += len(entry.searched)
    db.executemany(f"INSERT INTO entries (place, {ENTRY_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    db.executemany("INSERT INTO pieces (rowid, terms) VALUES (?, ?)", pieces)
    changed = [(key, entry.text) for entry in entries if entry.kind == "change"]
    db.executemany("INSERT OR IGNORE INTO changed_paths VALUES (?, ?)", changed)
    described = (
        session.folder or folder,
        session.root or root or session.folder,
        session.title or title or _title(entries),
    )
    db.execute(
        "UPDATE sessions SET project = ?, folder = ?, root = ?, title = ?, "
        "entries = ?, length = ?, checksum = ? WHERE key = ?",
        [session.project, *map(_valid, described), count + len(rows), length, _summed(pieces, checksum), key],
    )


def replace(db: sqlite3.Connection, session: Session, entries: Iterable[Entry]) -> None:
    """Put these entries in place of all that the session had."""
    _delete(db, [session])
    add(db, session, entries)


def amend(db: sqlite3.Connection, session: Session, ended: Iterable[Entry]) -> None:
    """Say how commands and changes ended that were added before that was known. Any others are ignored."""
    if (key := key_of(db, session)) is None:
        return
    errors: dict[int, str] = {}
    for entry in map(_storable, ended):
        same = [*span_of(key), entry.kind, int(entry.at.timestamp()), _packed(entry.text)]
        sql = "place BETWEEN ? AND ? AND kind = ? AND at = ? AND text = ? AND outcome = ''"
        for place, number in db.execute(
            f"SELECT place, number FROM entries WHERE {sql} LIMIT 1", same
        ).fetchall():
            db.execute("UPDATE entries SET outcome = ? WHERE place = ?", [entry.outcome, place])
            errors |= {number: entry.error} if entry.error else {}
    if errors:  # An error is searched, so it moves the places of all that follows.
        [row] = db.execute(f"SELECT {SESSION_COLUMNS} FROM sessions WHERE key = ?", [key])
        entries = [
            with_changes(each, error=errors.get(each.number, each.error)) for _, each in _entries_of(db, key)
        ]
        replace(db, session_from(row), entries)


def remove(db: sqlite3.Connection, sessions: Iterable[Session]) -> int:
    """Erase sessions, and return how many there were. No byte of them outlasts the transaction."""
    if removed := _delete(db, sessions):
        _ask_for_rewrite(db)
    return removed


def mask(db: sqlite3.Connection, traces: Traces) -> int:
    """Mask the traces in every session, and return how many had one. No byte outlasts the transaction."""
    touched = 0
    for key, *row in db.execute(f"SELECT key, {SESSION_COLUMNS} FROM sessions").fetchall():
        session, entries = session_from(row), [entry for _, entry in _entries_of(db, key)]
        texts = (session.folder, session.root, session.title, *(entry.searched for entry in entries))
        if any(map(traces.found_in, texts)):
            touched += 1
            masked = [_masked(entry, traces, "text", "error") for entry in entries]
            # A title that was cut from the prompt may end in half of a trace.
            session = with_changes(session, title="") if session.title == _title(entries) else session
            replace(db, _masked(session, traces, "folder", "root", "title"), masked)
    # Even if no session has one now, an entry that was replaced may have left it in a free page.
    _ask_for_rewrite(db)
    return touched


def check(db: sqlite3.Connection) -> None:
    """Read the whole file, and raise what `opened` reports as damage if there is any."""
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        error = sqlite3.DatabaseError("database disk image is malformed")
        error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
        raise error


def key_of(db: sqlite3.Connection, session: Session) -> int | None:
    """Return the number under which a session is stored, if it is."""
    row = db.execute("SELECT key FROM sessions WHERE id = ? AND host = ?", [session.id, session.host])
    return next((int(key) for [key] in row), None)


def entry_at(db: sqlite3.Connection, place: int) -> tuple[int, Entry]:
    """Return the place where the entry that holds a place starts, and that entry."""
    sql = f"SELECT place, {ENTRY_COLUMNS} FROM entries WHERE place <= ? ORDER BY place DESC LIMIT 1"
    [[start, *row]] = db.execute(sql, [place])
    return start, entry_from(row)


def session_from(row: Sequence[Any]) -> Session:
    """Build a session from its `SESSION_COLUMNS`."""
    host, session_id, project, folder, root, title, started, ended, entries = row
    return Session(
        host=host,
        id=session_id,
        project=project,
        folder=folder,
        root=root,
        title=title,
        started=datetime.fromtimestamp(started, UTC),
        ended=datetime.fromtimestamp(ended, UTC),
        entries=entries,
    )


def entry_from(row: Sequence[Any]) -> Entry:
    """Build an entry from its `ENTRY_COLUMNS`."""
    kind, packed, at, outcome, error, number = row
    text = packed if isinstance(packed, str) else zlib.decompress(packed).decode()
    return Entry(
        kind=kind, text=text, at=datetime.fromtimestamp(at, UTC), outcome=outcome, error=error, number=number
    )


def _create_private(path: Path) -> None:
    """Create the file if it is missing. Left to SQLite, it would be readable by all."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        raise StoreError(f"The history {path} cannot be created ({error.strerror}).") from None


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    def pending() -> Sequence[Sequence[str]]:
        [[version]] = db.execute("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"The history {path} is from a newer Recall and was left untouched. Upgrade Recall."
            )
        return MIGRATIONS[int(version) :]

    if not pending():
        return
    _enable_wal(db)
    with _write_lock(db):
        for migration in pending():  # another process may have migrated while this one waited
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _enable_wal(db: sqlite3.Connection) -> None:
    """Turn on the write-ahead log, with retries: unlike a write, this does not wait for other connections."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if _code_of(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return


def _code_of(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def _write_lock(db: sqlite3.Connection) -> Iterator[None]:
    # Take the lock first: a transaction that began by reading cannot wait for it.
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _ask_for_rewrite(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO rewrite_due VALUES (NULL)")


def _rewrite(db: sqlite3.Connection) -> None:
    """Rewrite the index, the file and its log, all of which keep erased text.

    If this is cut short, the next transaction does it again.
    """
    with _write_lock(db):
        [[last_due]] = db.execute("SELECT max(due) FROM rewrite_due")
        db.execute("INSERT INTO pieces (pieces) VALUES ('optimize')")
    db.execute("VACUUM")
    [[is_blocked, _, _]] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if is_blocked:
        raise StoreError("Another program is reading the history, so erased text is still in its file.")
    db.execute("DELETE FROM rewrite_due WHERE due <= ?", [last_due])


def _delete(db: sqlite3.Connection, sessions: Iterable[Session]) -> int:
    keys = sorted({key for session in sessions if (key := key_of(db, session)) is not None})
    if not keys:
        return 0
    lengths = dict(db.execute("SELECT key, length FROM sessions"))
    is_most = 2 * sum(lengths[key] for key in keys) > sum(lengths.values())
    is_unindexed = not is_most and all(_unindex(db, key) for key in keys)
    for key in keys:
        db.execute("DELETE FROM entries WHERE place BETWEEN ? AND ?", span_of(key))
        db.execute("DELETE FROM changed_paths WHERE session = ?", [key])
        db.execute("DELETE FROM sessions WHERE key = ?", [key])
    if not is_unindexed:
        _index_again(db)
    return len(keys)


def _unindex(db: sqlite3.Connection, key: int) -> bool:
    """Take a session out of the index. FTS5 must be given the very terms that it was given before.

    Returns False if they come out differently now, as they may under another version of Python or Recall.
    """
    pieces = _pieces_in(db, key)
    [[checksum]] = db.execute("SELECT checksum FROM sessions WHERE key = ?", [key])
    if _summed(pieces) != checksum:
        return False
    db.executemany("INSERT INTO pieces (pieces, rowid, terms) VALUES ('delete', ?, ?)", pieces)
    return True


def _index_again(db: sqlite3.Connection) -> None:
    db.execute("INSERT INTO pieces (pieces) VALUES ('delete-all')")
    for [key] in db.execute("SELECT key FROM sessions ORDER BY key").fetchall():
        pieces = _pieces_in(db, key)
        db.executemany("INSERT INTO pieces (rowid, terms) VALUES (?, ?)", pieces)
        db.execute("UPDATE sessions SET checksum = ? WHERE key = ?", [_summed(pieces), key])


def _entries_of(db: sqlite3.Connection, key: int) -> Iterator[tuple[int, Entry]]:
    sql = f"SELECT place, {ENTRY_COLUMNS} FROM entries WHERE place BETWEEN ? AND ? ORDER BY place"
    return ((place, entry_from(row)) for place, *row in db.execute(sql, span_of(key)))


def _pieces_in(db: sqlite3.Connection, key: int) -> list[tuple[int, str]]:
    return [piece for place, entry in _entries_of(db, key) for piece in pieces_of(entry.searched, place)]


def _summed(pieces: Iterable[tuple[int, str]], checksum: int = 0) -> int:
    """Continue a checksum over more pieces."""
    return zlib.crc32("".join(f"{place} {terms}\n" for place, terms in pieces).encode(), checksum)


def _title(entries: Iterable[Entry]) -> str:
    prompt = next((entry.text for entry in entries if entry.kind == "user"), "")
    return " ".join(prompt.split())[:TITLE_LENGTH]


def _masked(record: Any, traces: Traces, *fields: str) -> Any:
    return with_changes(record, **{name: traces.masked(getattr(record, name)) for name in fields})


def _storable(entry: Entry) -> Entry:
    if entry.searched.isascii():
        return entry
    return with_changes(entry, text=_valid(entry.text), error=_valid(entry.error))


def _valid(text: str) -> str:
    """Replace half of a surrogate pair, which JSON can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _packed(text: str) -> str | bytes:
    return text if len(text) < COMPRESSED_FROM else zlib.compress(text.encode())
