"""What sync keeps in the store, so that a backup or a copy of the home has it too. None of it is text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

from sqlite_utils import Database, Migrations

from recall_core import Store, Transaction

migrations = Migrations("sync")


@migrations()
def create_tables(db: Database) -> None:
    """Create the tables. No column is named `memory_id`, since these rows outlive the memory."""
    # Each of the remote's files as it was when the store last agreed with it.
    db.execute("CREATE TABLE sync_files (path TEXT PRIMARY KEY, agreed TEXT NOT NULL)")
    # How often each memory was erased or imported again, if ever.
    db.execute("CREATE TABLE sync_lives (id TEXT PRIMARY KEY, life INTEGER NOT NULL)")
    # The purges that this store has had: a memory's id, or a text's seal.
    db.execute("CREATE TABLE sync_purges (id TEXT PRIMARY KEY)")


def has_synced(store: Store) -> bool:
    """True once the store has met a remote. It may be a backup from before these tables."""
    return bool(_rows(store, "sync_files", "LIMIT 1"))


def agreed(store: Store) -> dict[str, Any]:
    """Return what was noted of each file, by its path."""
    return {row["path"]: json.loads(row["agreed"]) for row in _rows(store, "sync_files")}


def was_synced(store: Store, memory_id: str) -> bool:
    """True if the remote had some version of this memory at the last sync."""
    sql = "SELECT 1 FROM sync_files WHERE instr(agreed, ?) LIMIT 1"
    return has_synced(store) and bool(store.query(sql, [f"{json.dumps(memory_id)}:"]))


def note_agreed(transaction: Transaction, notes: Mapping[str, Any]) -> None:
    """Replace what was noted of these files."""
    rows = ((path, json.dumps(note, separators=(",", ":"))) for path, note in notes.items())
    transaction.db.conn.executemany("INSERT OR REPLACE INTO sync_files VALUES (?, ?)", rows)


def lives(store: Store) -> dict[str, int]:
    """Return the `Record.life` of each memory that was ever erased."""
    return {row["id"]: row["life"] for row in _rows(store, "sync_lives")}


def note_lives(transaction: Transaction, given: Mapping[str, int]) -> None:
    """Set the lives of these memories."""
    transaction.db.conn.executemany("INSERT OR REPLACE INTO sync_lives VALUES (?, ?)", given.items())


def purges(store: Store) -> set[str]:
    """Return the purges that were made or repeated here."""
    return {row["id"] for row in _rows(store, "sync_purges")}


def note_purges(transaction: Transaction, given: Iterable[str]) -> None:
    """Add purges. They mask words without adding a step, so every file must be compared again."""
    transaction.db.conn.executemany("INSERT OR IGNORE INTO sync_purges VALUES (?)", zip(given))
    note_agreed(transaction, {path: note | {"blob": ""} for path, note in agreed(transaction).items()})


def _rows(store: Store, table: str, tail: str = "") -> list[dict[str, Any]]:
    return store.query(f"SELECT * FROM {table} {tail}") if store.has_table(table) else []
