"""Querying a host's SQLite database while the host may be using it."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing
from pathlib import Path

from recall_core.base.payload import Payload

WAIT_SECONDS = 0.5
ATTEMPTS = 3
_HARMLESS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
# To set up `json_each`, SQLite prepares an update of its schema table, which it never runs.
_BUILT_IN = ("json_each", "json_tree", "sqlite_master")


def read_database(
    path: str | Path, tables: Collection[str], sql: str, parameters: Sequence[object] = ()
) -> list[Payload]:
    """Return the rows of a query that reads only `tables`. Any failure raises `OSError`.

    Nothing is written, also not beside the database, and no lock is held after the query.
    """
    file = Path(os.path.realpath(path))  # SQLite keeps its log beside the real file
    if not file.is_file():
        raise FileNotFoundError(f"There is no database at {path}.")
    for _ in range(ATTEMPTS):
        # Even a read-only connection creates the -wal and -shm files, and cannot remove them. An immutable
        # one does not, but it also takes no lock, so its answer holds only if the host has stayed away.
        before = _stamp_if_unused(file)
        mode = "immutable=1" if before else "mode=ro"
        try:
            rows = _query(f"{file.as_uri()}?{mode}", tables, sql, parameters)
        except sqlite3.Error as error:
            if before == _stamp_if_unused(file):
                raise OSError(f"{path} cannot be read: {error}.") from error
        else:
            if not before or before == _stamp_if_unused(file):
                return rows
    raise OSError(f"{path} cannot be read: it keeps changing.")


def _stamp_if_unused(file: Path) -> tuple[int, int] | None:
    """Return a value that changes with the file, or None if it has a log, as it does while it is in use."""
    if any(os.path.exists(f"{file}-{log}") for log in ("wal", "journal")):
        return None
    found = file.stat()
    return found.st_size, found.st_mtime_ns


def _query(uri: str, tables: Collection[str], sql: str, parameters: Sequence[object]) -> list[Payload]:
    def authorize(action: int, table: str | None, column: str | None, *_: str | None) -> int:
        if action == sqlite3.SQLITE_READ:  # Without a column, it counts rows, perhaps those of a WITH clause.
            is_allowed = table in tables or table in _BUILT_IN or not column
        else:
            is_allowed = action in _HARMLESS or (action == sqlite3.SQLITE_UPDATE and table in _BUILT_IN)
        return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY

    with closing(sqlite3.connect(uri, uri=True, timeout=WAIT_SECONDS)) as db:
        db.row_factory = sqlite3.Row
        db.text_factory = lambda data: data.decode(errors="replace")
        db.set_authorizer(authorize)
        return [Payload(row) for row in db.execute(sql, parameters)]
