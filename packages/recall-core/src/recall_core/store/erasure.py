"""Removing the traces that erased rows leave in the index, free pages, the write-ahead log and backups."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from sqlite_utils import Database

from recall_core import journal
from recall_core.base.errors import StoreError
from recall_core.base.home import Home
from recall_core.base.memory import Memory
from recall_core.plugin.manager import Plugins
from recall_core.store import backups, derived, faults, gate, links, plugin_tables, schema
from recall_core.store.database import LOCK_WAIT_SECONDS, write_lock
from recall_core.store.memory_rows import erase_rows
from recall_core.store.plugin_tables import quoted
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction, compact

#: A long text is split over pages, so this much of its start is looked for in a file.
_SEARCHED_LENGTH = 60


def remove_drafts(home: Home) -> None:
    """Delete the files that a killed backup or recovery left. The caller must hold the write lock."""
    draft = gate.beside(home.database, ".tmp")
    beside = [Path(f"{draft}{ending}") for ending in ("", "-wal", "-shm", "-journal")]
    for path in (*beside, *home.backups.glob("*.tmp*")):
        path.unlink(missing_ok=True)


def shred(home: Home, plugins: Plugins, memories: Sequence[Memory]) -> None:
    """Remove every trace of memories, once the transaction that erased them has committed.

    It goes on past a file or a plugin that fails, and then raises `StoreError` naming what may be left.
    """
    problems, unreadable = [], []
    earlier_failures = len(plugins.failures)
    left_in: dict[Path, list[str]] = {}
    try:
        with gate.held(home.database, LOCK_WAIT_SECONDS):
            left_in[home.database] = _shred(home.database, plugins, memories, is_backup=False)
    except StoreError as error:
        problems.append(f"{error} Then run `recall compact`.")
    for path in backups.every(home):
        try:
            with contextlib.suppress(FileNotFoundError):  # a newer one has just pushed it out
                left_in[path] = _shred(path, plugins, memories, is_backup=True)
        except (StoreError, sqlite3.Error):
            unreadable.append(path)
    failures = [failure for failure in plugins.failures[earlier_failures:] if failure.stage == "on_erase"]
    problems += dict.fromkeys(f"{failure}." for failure in failures)
    problems += [
        f"A plugin's table {table} in {path} still holds the text."
        for path, tables in left_in.items()
        for table in tables
    ]
    # What was set aside may be the only copy of something else, so deleting it is the user's choice.
    aside = [*home.backups.glob("damaged-*/*"), *journal.failed(home)]
    if holding := [*unreadable, *(path for path in aside if _mentions(path, memories))]:
        problems.append(f"Delete {', '.join(map(str, holding))}.")
    if problems:
        raise StoreError(f"Erased, but traces may stay. {' '.join(problems)}")


def _shred(path: Path, plugins: Plugins, memories: Sequence[Memory], *, is_backup: bool) -> list[str]:
    """Purge one file, and return the plugins' tables that still hold the text.

    Even a backup without the memories' rows is rewritten: after `recall clear` its index has their words.
    """
    status = path.stat()
    connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)
    with faults.as_store_errors(path), contextlib.closing(Database(connection, execute_plugins=False)) as db:
        db.execute("PRAGMA foreign_keys = ON")  # a plugin may rely on ON DELETE CASCADE
        transaction = Transaction(path, db, plugins)
        with write_lock(db):
            doomed = (*memories, *_copies(db, memories)) if is_backup else tuple(memories)
            plugin_tables.tell(transaction, "on_erase", memories=doomed, is_purge=True)
            ids = [memory.id for memory in doomed]
            if is_backup:  # a later wording may have inherited their words; an import derives it again
                derived.delete(transaction, links.successors_of(transaction, ids))
            erase_rows(transaction, ids)
            for memory in memories:  # an agent may have written it into a file
                db.execute("DELETE FROM tool_calls WHERE instr(call, ?)", [json.dumps(memory.text)[1:-1]])
        tables = _tables_holding(transaction, memories)
        compact(db)
        is_blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if is_blocked:
            raise StoreError(f"Close the program that is reading {path}.")
    if is_backup:  # its time says which backup is the newest
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    return tables


def _tables_holding(store: Store, memories: Sequence[Memory]) -> list[str]:
    """Find the text in the tables of outside plugins, which may be disabled or may lack `on_erase`."""
    # A text that another memory also has is no trace of the purged one.
    sql = "SELECT 1 FROM memories WHERE instr(text, ?) LIMIT 1"
    texts = {memory.text for memory in memories if not store.query(sql, [memory.text])}
    found = []
    for table, columns in plugin_tables.columns_by_table(store).items():
        if table in _built_in_tables():
            continue
        holds_it = " OR ".join(f"instr({quoted(column)}, ?1)" for column in columns)
        if any(store.query(f"SELECT 1 FROM {quoted(table)} WHERE {holds_it} LIMIT 1", [t]) for t in texts):
            found.append(table)
    return found


@cache
def _built_in_tables() -> list[str]:
    with contextlib.closing(Database(memory=True, execute_plugins=False)) as empty:
        schema.migrations.apply(empty)
        return empty.table_names()


def _mentions(path: Path, memories: Sequence[Memory]) -> bool:
    """True if the file holds one of the memories' ids, texts or quotes, or cannot be read."""
    starts = [words[:_SEARCHED_LENGTH] for each in memories for words in (each.text, each.quote) if words]
    signs = [*(each.id for each in memories), *starts, *(json.dumps(start)[1:-1] for start in starts)]
    try:
        content = path.read_bytes()
    except OSError:
        return path.is_file()
    return any(sign.encode() in content for sign in signs)


def _copies(backup: Database, memories: Sequence[Memory]) -> list[Memory]:
    """Find the same texts under the other ids that they had before a `recall clear`."""
    sql = "SELECT id FROM memories WHERE id != ? AND text = ? AND project_id IS ?"
    return [
        each.replace(id=row["id"])
        for each in memories
        for row in backup.query(sql, [each.id, each.text, each.project_id])
    ]
