"""Copies of the store: daily, and before a step that history cannot undo. `recall import` reads them."""

import contextlib
import os
import re
import sqlite3
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database

from recall_core.base.home import Home, files_in, keep_newest, open_private
from recall_core.base.memory import Memory
from recall_core.plugin.manager import Plugins
from recall_core.store import faults, plugin_tables, roster, schema
from recall_core.store.connection import connect_read_only
from recall_core.store.memory_rows import erase_rows
from recall_core.store.writer import Transaction, compact

KEPT_OF_EACH_KIND = 10
KEPT_DAILY = 3
#: For how long a store that another process is creating may be empty.
CREATION_SECONDS = 0.5


def before_migration(home: Home, step: str) -> Path:
    """Back up the store under the step's name, so a failing migration cannot crowd out older copies."""
    return _back_up(home, "before-migration", re.sub(r"[^\w-]", "_", step))


def before_clear(home: Home, doomed: Sequence[Memory]) -> Path:
    """Back up only the memories that are about to go, so that importing it brings back nothing else."""
    path = _back_up(home, "before-clear", datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f"))
    with contextlib.closing(Database(path, execute_plugins=False)) as db:
        copy = Transaction(path, db, Plugins(()))
        others = {row["id"] for row in copy.query("SELECT id FROM memories")} - {m.id for m in doomed}
        erase_rows(copy, list(others))
        of_plugins = [table for table in plugin_tables.columns_by_table(copy) if table not in schema.TABLES]
        plugin_tables.empty(copy, ["tool_calls", *of_plugins])
        compact(db)
    return path


def daily(home: Home) -> Path:
    """Make the day's backup, and shorten the roster to what the backups still have wrong."""
    path = _back_up(home, "daily", datetime.now(UTC).strftime("%Y%m%d"), kept=KEPT_DAILY)
    roster.trim(home, path, every(home))
    return path


def every(home: Home) -> list[Path]:
    return files_in(home.backups, ".db")


def of_everything(home: Home) -> list[Path]:
    """Return the backups of the whole store. One from before `recall clear` has only what was cleared."""
    return [path for path in every(home) if not path.name.startswith("before-clear-")]


def is_emptied(home: Home) -> bool:
    """True if the store has backups and yet its file is empty.

    SQLite would take that file for a new store, whose backups would then push out the good ones.
    """
    if home.database.stat().st_size or not of_everything(home):
        return False
    time.sleep(CREATION_SECONDS)
    return not home.database.stat().st_size


def _back_up(home: Home, kind: str, label: str, kept: int = KEPT_OF_EACH_KIND) -> Path:
    """Copy what is committed. The caller holds the write lock, so that is all there is."""
    path = home.backups / f"{kind}-{label}.db"
    draft = path.with_suffix(".tmp")
    os.close(open_private(draft, os.O_TRUNC))
    try:
        source, _ = connect_read_only(home.database, wait_seconds=5)
        with contextlib.closing(source), contextlib.closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # one file, with no sidecars
            if copy.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
                raise faults.damaged(home.database)  # it must not push out the sound ones
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    keep_newest([file for file in every(home) if file.name.startswith(f"{kind}-")], kept)
    return path
