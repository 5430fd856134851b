"""Opening the store for writing, which creates or migrates it however many processes do so at once."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from sqlite_utils import Database, Migrations

from recall_core.base.home import Home, open_private
from recall_core.plugin.manager import Plugins
from recall_core.store import backups, faults, gate, roster, schema
from recall_core.store.reader import SCHEMA_VERSION, connect_read_only
from recall_core.store.writer import Transaction

LOCK_WAIT_SECONDS = 30
#: Taken only as it is needed. With less, a large import writes each page of an index many times.
CACHE_KIB = 128 * 1024
#: What the write-ahead log shrinks to after a large write, though some program keeps the store open.
LOG_BYTES_KEPT = 4 << 20


@contextlib.contextmanager
def transaction(home: Home, plugins: Plugins) -> Iterator[Transaction]:
    """Commit the block's writes, or none of them."""
    with gate.held(home.database, LOCK_WAIT_SECONDS):
        if home.database.exists() and backups.is_emptied(home):
            raise faults.damaged(home.database)
        with _transaction(home, home.database, plugins) as (current, states):
            yield current
        roster.note(home, states)


@contextlib.contextmanager
def transaction_on_draft(home: Home, draft: Path, plugins: Plugins) -> Iterator[Transaction]:
    """On a new file, which is to take the place of the store."""
    with _transaction(home, draft, plugins) as (current, _):
        yield current


@contextlib.contextmanager
def _transaction(home: Home, path: Path, plugins: Plugins) -> Iterator[tuple[Transaction, dict[str, str]]]:
    """With it comes a mapping that, once it has committed, holds the state of each changed memory."""
    states: dict[str, str] = {}
    with faults.as_store_errors(path), contextlib.closing(_connect(path)) as db:
        current = Transaction(path, db)
        _migrate(home, current, plugins)
        with _write_lock(db):
            yield current, states
            if current.changes:
                changes = tuple(current.changes)
                plugins.tell(
                    "on_memory_changed", current, changes=changes, transaction=current, home_path=home.path
                )
                states |= roster.states_in(current, (change.memory_id for change in current.changes))


def _connect(path: Path) -> Database:
    if path.exists():
        # Look without writing first: even turning on WAL would touch a store that must be refused.
        connection, version = connect_read_only(path, wait_seconds=1)
        connection.close()
        if version > SCHEMA_VERSION:
            raise faults.from_newer_version(path)
    else:
        with contextlib.suppress(FileExistsError):  # left to SQLite, it would be readable by all
            os.close(open_private(path, os.O_EXCL))
    db = Database(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS), execute_plugins=False)
    try:
        _enable_wal(db)
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA synchronous = FULL")
        db.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
        db.execute(f"PRAGMA journal_size_limit = {LOG_BYTES_KEPT}")
    except BaseException:
        db.close()
        raise
    return db


def _enable_wal(db: Database) -> None:
    """Changing the journal mode does not wait for other connections as a write does."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            return db.enable_wal()
        except sqlite3.OperationalError as error:
            if faults.error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextlib.contextmanager
def _write_lock(db: Database) -> Iterator[None]:
    # Take the lock first: a transaction that began by reading cannot wait for it.
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


def _migrate(home: Home, current: Transaction, plugins: Plugins) -> None:
    db = current.db
    if _is_ahead(db, schema.migrations):
        raise faults.from_newer_version(home.database)
    from_plugins = []
    for plugin, migrations in plugins.ask("register_migrations", Migrations):
        if _is_ahead(db, migrations):
            plugins.fail(plugin, "register_migrations", "its tables are from a newer version; upgrade it")
        else:
            from_plugins.append((plugin, migrations))
    sets = [schema.migrations, *(migrations for _, migrations in from_plugins)]
    if not _first_pending(db, sets):
        return
    with _write_lock(db):
        # Ask again: another process may have migrated while this one waited.
        if not (step := _first_pending(db, sets)):
            return
        if schema.migrations.applied(db):
            backups.before_migration(home, step)
        schema.migrations.apply(db)
        db.execute(f"PRAGMA user_version = {len(schema.migrations.applied(db))}")
        for plugin, migrations in from_plugins:
            with plugins.isolated(plugin, "register_migrations", current):
                migrations.apply(db)


def _first_pending(db: Database, sets: list[Migrations]) -> str | None:
    return next((f"{each.name}-{step.name}" for each in sets for step in each.pending(db)), None)


def _is_ahead(db: Database, migrations: Migrations) -> bool:
    """Whether the store has had a migration that this set does not know."""
    with contextlib.closing(Database(memory=True, execute_plugins=False)) as empty:
        known = {step.name for step in migrations.pending(empty)}
    return any(step.name not in known for step in migrations.applied(db))
