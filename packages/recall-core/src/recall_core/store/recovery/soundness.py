"""Telling a damaged store from one that is sound, or only locked, unreadable or newer."""

from __future__ import annotations

import contextlib
import sqlite3
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, get_args

from recall_core.base.memory import TYPES, Origin, State
from recall_core.base.text import checksum
from recall_core.store import faults
from recall_core.store.connection import connect_read_only
from recall_core.store.reader import SCHEMA_VERSION, memory_from
from recall_core.store.writer import wording_of

WAIT_SECONDS = 1


def is_damaged(path: Path, *, is_backup: bool = False) -> bool:
    """Read the whole file, and say whether it is damaged. Raises `StoreError` if that cannot be told.

    A backup's texts are not checked: a garbled one may be in every backup, and must not rule them all out.
    """
    try:
        with faults.as_store_errors(path), contextlib.closing(_connect(path)) as connection:
            return not _is_sound(path, connection, _is_memory if is_backup else is_intact)
    except faults.DamagedStoreError:
        return True
    except (sqlite3.DatabaseError, UnicodeDecodeError):  # a table is missing, or text is garbled
        return True


def is_intact(row: dict[str, Any]) -> bool:
    """True if a row is a valid memory. SQLite keeps no checksums, so a sound page may hold a garbled row."""
    return _is_memory(row) and is_ungarbled(row)


def is_ungarbled(row: dict[str, Any]) -> bool:
    """True if the ids are printable and the text matches its checksum. Zeros would pass for UTF-8."""
    ids = f"{row['id']}{row['project_id']}"
    return ids.isprintable() and row.get("wording") == checksum(wording_of(row["text"]))


def _is_memory(row: dict[str, Any]) -> bool:
    try:
        memory = memory_from(row)
        for time in (memory.created_at, memory.updated_at, memory.valid_from):
            datetime.fromisoformat(time)
    except (ValueError, TypeError, KeyError):
        return False
    is_known = memory.type in TYPES and memory.state in get_args(State) and memory.origin in get_args(Origin)
    return is_known and isinstance(memory.text, str)


def require_no_other_writer(path: Path) -> None:
    """Raises `StoreError` if some program is writing to a store that is sound enough for that."""
    with (
        contextlib.suppress(faults.DamagedStoreError),
        faults.as_store_errors(path),
        contextlib.closing(_connect(path)),  # while a reader is there, closing a writer leaves the log alone
        contextlib.closing(sqlite3.connect(path, timeout=WAIT_SECONDS)) as writer,
    ):
        try:
            writer.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            if faults.error_code(error) != sqlite3.SQLITE_READONLY:  # which a garbled header can claim
                raise


def _connect(path: Path) -> sqlite3.Connection:
    return connect_read_only(path, WAIT_SECONDS, past_locks=False)[0]


def _is_sound(path: Path, connection: sqlite3.Connection, check: Callable[[dict[str, Any]], bool]) -> bool:
    connection.execute("BEGIN")
    [(version,)] = connection.execute("PRAGMA user_version")
    if version > SCHEMA_VERSION:
        raise faults.from_newer_version(path)
    if connection.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        return False
    if version < 1:  # sound only if it is still to be set up
        return not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'memories'").fetchall()
    # The check above does not look inside the search index.
    connection.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, memory_terms, row)")
    connection.execute("SELECT count(*) FROM temp.words").fetchall()
    connection.row_factory = sqlite3.Row
    rows = connection.execute("SELECT * FROM memories")
    return all(check(dict(row)) for row in rows)
