"""Erasing a purge's traces from one store or backup: its rows, index, free pages and write-ahead log."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from sqlite_utils import Database, Migrations

from recall_core.base.errors import StoreError
from recall_core.base.home import Home
from recall_core.base.memory import Memory
from recall_core.language.traces import Traces
from recall_core.plugin.manager import Plugins
from recall_core.store import derived, gate, links, plugin_tables, schema, sightings
from recall_core.store.database import LOCK_WAIT_SECONDS, opened_as_is, write_lock
from recall_core.store.memory_rows import erase_rows
from recall_core.store.plugin_tables import quoted
from recall_core.store.sightings import ABOUT, CONTENT, as_text
from recall_core.store.writer import Transaction, compact


def remove_drafts(home: Home) -> None:
    """Delete the files that a killed backup or recovery left. The caller must hold the write lock."""
    draft = gate.beside(home.database, ".tmp")
    beside = [Path(f"{draft}{ending}") for ending in ("", "-wal", "-shm", "-journal")]
    for path in (*beside, *home.backups.glob("*.tmp*")):
        path.unlink(missing_ok=True)


def erase_copies(transaction: Transaction, memories: Sequence[Memory], traces: Traces) -> None:
    """Have plugins erase their copies, and then erase those in core's tables."""
    plugin_tables.tell(transaction, "on_erase", memories=tuple(memories), is_purge=True, traces=traces)
    delete_rows(transaction, "tool_calls", ["call", "cwd"], traces)
    mask_columns(transaction, "model_calls", ["detail"], traces)
    mask_columns(transaction, "memories", sightings.existing(transaction, ABOUT), traces)
    _mask_history(transaction, traces)


def mask_outside_tables(transaction: Transaction, traces: Traces) -> None:
    """Mask every column in the tables of outside plugins, which may be disabled or lack `on_erase`."""
    built_in = _built_in_tables(transaction.plugins.with_own_enabled())
    for table, columns in plugin_tables.columns_by_table(transaction).items():
        if table not in built_in:
            with contextlib.suppress(sqlite3.IntegrityError):  # the check that follows names the table
                mask_columns(transaction, table, sorted({*columns} - {"memory_id", "project_id"}), traces)


def delete_rows(transaction: Transaction, table: str, columns: Sequence[str], traces: Traces) -> None:
    """Delete the rows that have a trace in one of these columns."""
    _define_functions(transaction, traces)
    condition = " OR ".join(f"has_trace(CAST({quoted(column)} AS BLOB))" for column in columns)
    transaction.db.execute(f"DELETE FROM {quoted(table)} WHERE {condition}")


def mask_columns(transaction: Transaction, table: str, columns: Sequence[str], traces: Traces) -> None:
    """Mask the traces in the texts of these columns, and keep the rest of each."""
    _define_functions(transaction, traces)
    for column in map(quoted, columns):
        value = f"CAST({column} AS BLOB)"
        transaction.db.execute(
            f"UPDATE {quoted(table)} SET {column} = masked({value}) "
            f"WHERE typeof({column}) = 'text' AND has_trace({value})"
        )


@contextlib.contextmanager
def rewriting_backup(path: Path, plugins: Plugins) -> Iterator[Transaction]:
    """Open a transaction on a backup, and afterwards rewrite the file.

    That is needed even if no row changes: after `recall clear`, a backup's index has the erased words.
    """
    status = path.stat()
    with opened_as_is(path) as db:
        db.execute("PRAGMA foreign_keys = ON")  # a plugin may rely on ON DELETE CASCADE
        with write_lock(db):
            yield Transaction(path, db, plugins)
        _rewrite(db, path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))  # its time says which backup is the newest


def erase_from_backup(backup: Transaction, memories: Sequence[Memory], traces: Traces) -> None:
    """Delete memories from a backup, and with them any old version of another that has a trace."""
    ids = [memory.id for memory in (*memories, *sightings.memories_saying(backup, traces))]
    # A later wording may have inherited their words. An import derives it all again.
    tainted = [memory_id for memory_id, _ in sightings.derived_with(backup, traces)]
    derived.delete(backup, [*links.successors_of(backup, ids), *tainted])
    erase_rows(backup, ids)


def rewrite_store(home: Home) -> None:
    """Rewrite the store and empty its write-ahead log, once the purge's transaction has committed."""
    with gate.held(home.database, LOCK_WAIT_SECONDS), opened_as_is(home.database) as db:
        _rewrite(db, home.database)


@contextlib.contextmanager
def without_writers(home: Home) -> Iterator[None]:
    """Keep writers out, if they can be, while the store's file is read as bytes.

    Closing that file drops this process's locks on it, and in a server another thread may be relying on them.
    """
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(StoreError):
            stack.enter_context(gate.held(home.database, LOCK_WAIT_SECONDS, alone=True))
        yield


def _rewrite(db: Database, path: Path) -> None:
    compact(db)
    is_blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if is_blocked:
        raise StoreError(f"Close the program that is reading {path}.")


def _mask_history(transaction: Transaction, traces: Traces) -> None:
    """Mask the earlier words of the memories that stay. Their ids, times and states must stay valid."""
    _define_functions(transaction, traces)
    for row in transaction.query("SELECT seq, before FROM history WHERE has_trace(CAST(before AS BLOB))"):
        before = json.loads(row["before"])
        for name in before.keys() & {*CONTENT, *ABOUT}:
            [before[name]] = json.loads(traces.masked(json.dumps([before[name]])))
        transaction.db.execute(
            "UPDATE history SET before = ? WHERE seq = ?", [json.dumps(before), row["seq"]]
        )


def _define_functions(transaction: Transaction, traces: Traces) -> None:
    """Give SQL `has_trace` and `masked`. They take bytes, since a plugin's text need not be valid UTF-8."""
    define = transaction.db.conn.create_function
    define("has_trace", 1, lambda value: bool(value) and traces.found_in(as_text(value)))
    define("masked", 1, lambda value: traces.masked(as_text(value)))


def _built_in_tables(plugins: Plugins) -> list[str]:
    """Return the tables of core and of Recall's own plugins, which know what may be masked in them."""
    answers = plugins.ask("register_migrations", Migrations)
    own = [migrations for name, migrations in answers if name not in plugins.outside]
    with contextlib.closing(Database(memory=True, execute_plugins=False)) as empty:
        for migrations in (schema.migrations, *own):
            migrations.apply(empty)
        return empty.table_names()
