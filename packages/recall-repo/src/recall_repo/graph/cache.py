"""A worktree's SQLite file. All of it can be worked out again, so a bad one is simply replaced."""

import contextlib
import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from filelock import FileLock, Timeout

from recall_core import Project, Recall, RecallError

UNUSED_DAYS = 30
_WAIT_SECONDS = 600
_SCHEMA = """
CREATE TABLE worktree (path TEXT);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, language TEXT, stamp TEXT, hash TEXT,
    skipped TEXT, is_test INT, has_errors INT, is_entry_point INT
);
CREATE TABLE outlines (file INTEGER PRIMARY KEY, names TEXT, uses TEXT);
CREATE TABLE symbols (
    id INT, file INT, name TEXT, short_name TEXT, words TEXT, kind TEXT, line INT, end_line INT
);
CREATE TABLE imports (file INT, imported INT, PRIMARY KEY (file, imported)) WITHOUT ROWID;
CREATE TABLE calls (file INT, caller INT, callee INT, doubt INT, line INT);
CREATE TABLE questions (file INT, key INT, PRIMARY KEY (file, key)) WITHOUT ROWID;
CREATE INDEX symbols_by_id ON symbols (id);
CREATE INDEX symbols_by_file ON symbols (file);
CREATE INDEX symbols_by_name ON symbols (short_name, kind);
CREATE INDEX importers ON imports (imported);
CREATE INDEX calls_by_file ON calls (file);
CREATE INDEX calls_by_caller ON calls (caller);
CREATE INDEX calls_by_callee ON calls (callee, doubt);
CREATE INDEX askers ON questions (key);
CREATE VIEW sources AS SELECT * FROM files WHERE skipped IS NULL AND language != 'settings';
CREATE VIEW places AS SELECT symbols.*, path, is_test FROM symbols JOIN files ON files.id = file;
"""
#: The columns of `places` that make a `Symbol`.
SYMBOL = "path, line, end_line, name, kind"
#: Follows `IN`, for a parameter that is a list.
LIST = "(SELECT value FROM json_each(?))"


class Cache:
    def __init__(self, recall: Recall, project: Project) -> None:
        if not os.path.isdir(project.worktree):
            raise RecallError(f"{project.worktree} is not a folder, so it has no code graph.")
        self._project = project
        self.path = _folder(recall) / f"{hashlib.sha256(project.worktree.encode()).hexdigest()[:24]}.db"
        self._db = sqlite3.connect(":memory:")

    def refresh(self, *, anew: bool = False) -> None:
        """Update, and begin reading that state whatever other processes write next."""
        try:
            for folder in reversed([each for each in self.path.parents if not each.exists()]):
                folder.mkdir(mode=0o700, exist_ok=True)
            with _lock(self.path, _WAIT_SECONDS):
                try:
                    self._update(anew)
                except (sqlite3.DatabaseError, ValueError) as error:
                    if getattr(error, "sqlite_errorcode", 0) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY):
                        raise
                    self._update(anew=True)
        except Timeout as error:
            raise RecallError("Another process is still indexing this worktree. Try again later.") from error
        except (OSError, sqlite3.Error) as error:
            raise RecallError(f"Could not update the code graph in {self.path}: {error}") from error

    def rows(self, query: str, *values: object) -> list[Any]:
        parameters = [json.dumps(list(each)) if isinstance(each, list | set) else each for each in values]
        try:
            return self._db.execute(query, parameters).fetchall()
        except sqlite3.DatabaseError:  # damage in a part that the update did not read
            self.refresh(anew=True)
            return self._db.execute(query, parameters).fetchall()

    def column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *values)]

    def close(self) -> None:
        self._db.close()

    def _update(self, anew: bool) -> None:
        from recall_repo.graph.updating import update

        self.close()
        if anew or not self.path.exists():
            _remove(self.path)
            self.path.touch(mode=0o600)  # SQLite gives its other files the same mode
        db = self._db = sqlite3.connect(self.path, isolation_level=None, timeout=30)
        is_empty = not db.execute("SELECT 1 FROM sqlite_master").fetchall()
        if is_empty:
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {_version()};")
            db.execute("INSERT INTO worktree VALUES (?)", (self._project.worktree,))
            db.commit()
        elif db.execute("PRAGMA user_version").fetchall() != [(_version(),)]:
            raise sqlite3.DatabaseError("made by another version")
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; BEGIN IMMEDIATE")
        update(db, self._project)
        db.commit()
        os.utime(self.path)
        db.execute("BEGIN")
        db.execute("SELECT * FROM worktree").fetchall()


def prune(recall: Recall) -> None:
    for path in _folder(recall).glob("*.db"):
        with contextlib.suppress(OSError), _lock(path, 0):  # one that is in use times out, an OSError
            if time.time() - path.stat().st_mtime > UNUSED_DAYS * 86400 or not _has_worktree(path):
                _remove(path)
                path.with_suffix(".lock").unlink()


def _has_worktree(path: Path) -> bool:
    try:
        with contextlib.closing(sqlite3.connect(path)) as db:
            return any(os.path.isdir(folder) for (folder,) in db.execute("SELECT path FROM worktree"))
    except sqlite3.DatabaseError:
        return False


def _folder(recall: Recall) -> Path:
    return recall.home.cache / "graph"


@contextlib.contextmanager
def _lock(path: Path, seconds: float) -> Iterator[None]:
    with FileLock(path.with_suffix(".lock"), timeout=seconds, mode=0o600):
        yield


def _remove(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        Path(f"{path}{ending}").unlink(missing_ok=True)


@cache
def _version() -> int:
    """A checksum of the code that fills the cache, so that nobody has a number to remember to raise."""
    return crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))) >> 1
