"""Opening the store for writing, which creates or migrates it however many processes do so at once."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from sqlite_utils import Database, Migrations

from recall_core.base.home import Home, open_private
from recall_core.plugin.manager import Plugins
from recall_core.store import backups, faults, gate, roster, schema
from recall_core.store.connection import connect_read_only
from recall_core.store.reader import SCHEMA_VERSION
from recall_core.store.writer import Transaction

Kind = TypeVar("Kind", bound=Transaction)

LOCK_WAIT_SECONDS = 30
#: Allocated only as it is needed. With less, a large import writes each page of an index many times.
CACHE_KIB = 128 * 1024
#: What the write-ahead log shrinks to after a large write, though some program keeps the store open.
LOG_BYTES_KEPT = 4 << 20


@contextlib.contextmanager
def transaction(home: Home, plugins: Plugins, kind: type[Kind]) -> Iterator[Kind]:
    """Commit the block's writes, or none of them. `kind` is the class of transaction to yield."""
    faults.check_usable(home.database)
    with gate.held(home.database, LOCK_WAIT_SECONDS):
        if home.database.exists() and backups.is_emptied(home):
            raise faults.damaged(home.database)
        with _transaction(home, home.database, plugins, kind) as (current, states):
            current.home_path = home.path
            yield current
        roster.note(home, states)


@contextlib.contextmanager
def transaction_on_draft(home: Home, draft: Path, plugins: Plugins, kind: type[Kind]) -> Iterator[Kind]:
    """Open a transaction on a new file, which is to take the place of the store."""
    with _transaction(home, draft, plugins, kind) as (current, _):
        yield current


@contextlib.contextmanager
def transaction_on_copy(home: Home, plugins: Plugins, kind: type[Kind]) -> Iterator[Kind]:
    """Open a transaction on a copy of the store in memory, so that a dry run takes the real steps."""
    path = home.database
    faults.check_usable(path)
    with faults.as_store_errors(path), contextlib.closing(sqlite3.connect(":memory:")) as copy:
        if path.exists():
            source, version = connect_read_only(path, wait_seconds=5)
            with contextlib.closing(source):
                if version > SCHEMA_VERSION:
                    raise faults.from_newer_version(path)
                source.backup(copy)
        current = kind(path, Database(copy, execute_plugins=False), plugins)
        _migrate(current, backups_in=None)
        yield current


@contextlib.contextmanager
def _transaction(
    home: Home, path: Path, plugins: Plugins, kind: type[Kind]
) -> Iterator[tuple[Kind, dict[str, str]]]:
    """Yield a transaction, and a mapping that holds each changed memory's state once it has committed."""
    states: dict[str, str] = {}
    with faults.as_store_errors(path), contextlib.closing(_connect(path)) as db:
        current = kind(path, db, plugins)
        _migrate(current, backups_in=home)
        with write_lock(db):
            yield current, states
            current.finish()
            if current.changes:
                changes = tuple(current.changes)
                plugins.tell(
                    "on_memory_changed", current, changes=changes, transaction=current, home_path=home.path
                )
                states |= roster.states_in(current, (change.memory_id for change in current.changes))
            current.weigh()


@contextlib.contextmanager
def opened_as_is(path: Path) -> Iterator[Database]:
    """Open a store or a backup for writing, without migrating it or beginning a transaction."""
    with faults.as_store_errors(path):
        connection = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS)
        with contextlib.closing(Database(connection, execute_plugins=False)) as db:
            yield db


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
    """Turn on the write-ahead log, with retries: unlike a write, this does not wait for other connections."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            return db.enable_wal()
        except sqlite3.OperationalError as error:
            if faults.error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextlib.contextmanager
def write_lock(db: Database) -> Iterator[None]:
    # Take the lock first: a transaction that began by reading cannot wait for it.
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.commit()
    finally:
        db.rollback()


def _migrate(current: Transaction, *, backups_in: Home | None) -> None:
    """Apply the pending migrations of core and of plugins. A store that is not new is backed up first."""
    db, plugins = current.db, current.plugins.with_own_enabled()
    applied = _applied_steps(db)
    if applied[schema.migrations.name] - set(_steps_of(schema.migrations)):
        raise faults.from_newer_version(current.path)
    from_plugins = []
    for plugin, migrations in plugins.ask("register_migrations", Migrations):
        if applied[migrations.name] - set(_steps_of(migrations)):
            plugins.fail(plugin, "register_migrations", "its tables are from a newer version; upgrade it")
        else:
            from_plugins.append((plugin, migrations))
    sets = [schema.migrations, *(migrations for _, migrations in from_plugins)]
    if not _first_pending(applied, sets):
        return
    with write_lock(db):
        # Ask again: another process may have migrated while this one waited.
        applied = _applied_steps(db)
        if not (step := _first_pending(applied, sets)):
            return
        if backups_in and applied[schema.migrations.name]:
            backups.before_migration(backups_in, step)
        schema.migrations.apply(db)
        db.execute(f"PRAGMA user_version = {len(schema.migrations.applied(db))}")
        for plugin, migrations in from_plugins:
            with plugins.isolated(plugin, "register_migrations", current):
                migrations.apply(db)


def _first_pending(applied: Mapping[str, set[str]], sets: list[Migrations]) -> str | None:
    pending = (
        f"{each.name}-{step}" for each in sets for step in _steps_of(each) if step not in applied[each.name]
    )
    return next(pending, None)


def _applied_steps(db: Database) -> defaultdict[str, set[str]]:
    """Read the names of the applied migrations of every set, with one query for them all."""
    applied: defaultdict[str, set[str]] = defaultdict(set)
    if Migrations.migrations_table in db.table_names():
        for name, step in db.execute(f"SELECT migration_set, name FROM {Migrations.migrations_table}"):
            applied[name].add(step)
    return applied


@lru_cache(maxsize=64)  # the worker opens the store for each journal entry
def _steps_of(migrations: Migrations) -> tuple[str, ...]:
    with contextlib.closing(Database(memory=True, execute_plugins=False)) as empty:
        return tuple(step.name for step in migrations.pending(empty))
