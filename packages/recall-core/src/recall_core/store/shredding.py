"""Removing the traces that erased rows leave in the index, free pages, the write-ahead log and backups."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from sqlite_utils import Database

from recall_core.errors import StoreError
from recall_core.home import Home
from recall_core.memory import Memory
from recall_core.store import backups, faults, gate
from recall_core.store.opening import LOCK_WAIT_SECONDS
from recall_core.store.writer import compact, erase_rows


def shred(home: Home, memories: Sequence[Memory]) -> None:
    """Call once the transaction that erased them has committed."""
    with gate.held(home.database, LOCK_WAIT_SECONDS):
        _shred(home.database, memories, is_backup=False)
    unreadable = []
    for path in backups.every(home):
        try:
            _shred(path, memories, is_backup=True)
        except faults.DamagedStoreError:
            unreadable.append(str(path))
    if unreadable:
        raise StoreError(f"Erased, but traces may stay in a damaged backup. Delete {', '.join(unreadable)}.")


def _shred(path: Path, memories: Sequence[Memory], *, is_backup: bool) -> None:
    connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)
    with faults.as_store_errors(path), contextlib.closing(Database(connection, execute_plugins=False)) as db:
        status = path.stat()
        if is_backup and not erase_rows(db, _copies(db, memories)):
            return
        for memory in memories:  # an agent may have written it into a file
            db.execute("DELETE FROM tool_calls WHERE instr(call, ?)", [json.dumps(memory.text)[1:-1]])
        compact(db)
        is_blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if is_blocked:
            raise StoreError(f"Erased, but traces stay in {path} until the program reading it is closed.")
    if is_backup:  # its time says which backup is the newest
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _copies(backup: Database, memories: Sequence[Memory]) -> list[str]:
    """The same text can have had another id before a `recall clear`."""
    sql = "SELECT id FROM memories WHERE id = ? OR (text = ? AND project_id IS ?)"
    return [
        row["id"] for each in memories for row in backup.query(sql, [each.id, each.text, each.project_id])
    ]
