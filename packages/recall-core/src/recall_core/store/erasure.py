"""Removing the traces that erased rows leave in the index, free pages, the write-ahead log and backups."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from sqlite_utils import Database

from recall_core import journal
from recall_core.base.errors import StoreError
from recall_core.base.home import Home
from recall_core.base.memory import Memory
from recall_core.store import backups, faults, gate
from recall_core.store.database import LOCK_WAIT_SECONDS
from recall_core.store.writer import compact, erase_rows

_TELLING_LENGTH = 60


def remove_drafts(home: Home) -> None:
    """Of a backup or a recovery that was killed. The caller holds the write lock, so none is under way."""
    draft = gate.beside(home.database, ".tmp")
    beside = [Path(f"{draft}{ending}") for ending in ("", "-wal", "-shm", "-journal")]
    for path in (*beside, *home.backups.glob("*.tmp*")):
        path.unlink(missing_ok=True)


def shred(home: Home, memories: Sequence[Memory]) -> None:
    """Call once the transaction that erased them has committed. A file that resists spares no other."""
    problems, unreadable = [], []
    try:
        with gate.held(home.database, LOCK_WAIT_SECONDS):
            _shred(home.database, memories, is_backup=False)
    except StoreError as error:
        problems.append(f"{error} Then run `recall compact`.")
    for path in backups.every(home):
        try:
            with contextlib.suppress(FileNotFoundError):  # a newer one has just pushed it out
                _shred(path, memories, is_backup=True)
        except (StoreError, sqlite3.Error):
            unreadable.append(path)
    # What was set aside may be the only copy of something else, so deleting it is the user's choice.
    aside = [*home.backups.glob("damaged-*/*"), *journal.failed(home)]
    if holding := [*unreadable, *(path for path in aside if _mentions(path, memories))]:
        problems.append(f"Delete {', '.join(map(str, holding))}.")
    if problems:
        raise StoreError(f"Erased, but traces may stay. {' '.join(problems)}")


def _shred(path: Path, memories: Sequence[Memory], *, is_backup: bool) -> None:
    """Even a backup without their rows is rewritten: after `recall clear` its index still has their words."""
    status = path.stat()
    connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)
    with faults.as_store_errors(path), contextlib.closing(Database(connection, execute_plugins=False)) as db:
        if is_backup:
            erase_rows(db, _copies(db, memories))
        for memory in memories:  # an agent may have written it into a file
            db.execute("DELETE FROM tool_calls WHERE instr(call, ?)", [json.dumps(memory.text)[1:-1]])
        compact(db)
        is_blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if is_blocked:
            raise StoreError(f"Close the program that is reading {path}.")
    if is_backup:  # its time says which backup is the newest
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _mentions(path: Path, memories: Sequence[Memory]) -> bool:
    """A long text is split over pages, so its start stands for it."""
    starts = [words[:_TELLING_LENGTH] for each in memories for words in (each.text, each.quote) if words]
    signs = [*(each.id for each in memories), *starts, *(json.dumps(start)[1:-1] for start in starts)]
    try:
        content = path.read_bytes()
    except OSError:
        return path.is_file()
    return any(sign.encode() in content for sign in signs)


def _copies(backup: Database, memories: Sequence[Memory]) -> list[str]:
    """The same text can have had another id before a `recall clear`."""
    sql = "SELECT id FROM memories WHERE id = ? OR (text = ? AND project_id IS ?)"
    return [
        row["id"] for each in memories for row in backup.query(sql, [each.id, each.text, each.project_id])
    ]
