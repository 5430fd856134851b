"""Opening a store's file for reading, and running SQL on it. `reader` knows what the rows mean."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from recall_core.base.errors import StoreError
from recall_core.base.text import storable
from recall_core.store import faults

_SQLITE_HEADER = b"SQLite format 3\0"


class Connection:
    """Runs queries, and raises a fault of the file as `StoreError`. With no file, a query has no rows."""

    def __init__(self, path: Path, connection: sqlite3.Connection | None) -> None:
        self.path = path
        self._connection = connection
        #: The latest fault that a query has met, even if its caller went on without the rows.
        self.fault: StoreError | None = None

    @property
    def exists(self) -> bool:
        return self._connection is not None

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def query(self, sql: str, parameters: Sequence[Any] = ()) -> list[dict[str, Any]]:
        """Run a SELECT, such as on a plugin's own tables."""
        if self._connection is None:
            return []
        try:
            with faults.as_store_errors(self.path):
                return _rows(self._connection, sql, parameters)
        except StoreError as error:
            self.fault = error
            raise

    def number(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        """Run a query for one number, which is 0 in a store that does not exist."""
        return sum(value for row in self.query(sql, parameters) for value in row.values())

    @contextlib.contextmanager
    def unchanging(self) -> Iterator[None]:
        """Let several queries see one moment, whatever is written meanwhile."""
        self.query("SAVEPOINT reading")
        try:
            yield
        finally:
            self.query("RELEASE reading")

    def has_table(self, name: str) -> bool:
        """True if the table exists. Only a writer adds tables, so a reader or a backup may lack one."""
        return bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", [name]))

    def has_our_tables(self) -> bool:
        """True for a store of Recall's, and False for another program's database."""
        return self.has_table("memories") and self.has_table("project_aliases")


def is_ours_or_empty(path: Path) -> bool:
    """True if a file is a store of Recall's, or has no tables yet."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        if (start := file.read(len(_SQLITE_HEADER))) != _SQLITE_HEADER:
            return not start
    with Connection(path, connect_read_only(path, wait_seconds=5)[0]) as db:
        return db.has_our_tables() or not db.query("SELECT 1 FROM sqlite_master")


def connect_read_only(
    path: Path, wait_seconds: float, *, past_locks: bool = True
) -> tuple[sqlite3.Connection, int]:
    """Open a file for reading, even in a read-only folder, and return the connection and schema version."""
    with faults.as_store_errors(path):
        try:
            return _connect(path, "mode=ro", wait_seconds)
        except sqlite3.OperationalError as error:
            if not past_locks and faults.error_code(error) == sqlite3.SQLITE_BUSY:
                raise
            # A read-only folder or an exclusive lock: the main file alone is at worst a little behind.
            return _connect(path, "immutable=1", wait_seconds)


def _connect(path: Path, option: str, wait_seconds: float) -> tuple[sqlite3.Connection, int]:
    # `as_uri` would import urllib into every hook.
    escaped = "".join(f"%{byte:02x}" for byte in os.fsencode(path.absolute().as_posix().lstrip("/")))
    connection = sqlite3.connect(f"file:///{escaped}?{option}", uri=True, timeout=wait_seconds)
    try:
        return connection, connection.execute("PRAGMA user_version").fetchone()[0]
    except BaseException:
        connection.close()
        raise


def _rows(connection: sqlite3.Connection, sql: str, parameters: Sequence[Any]) -> list[dict[str, Any]]:
    try:
        cursor = connection.execute(sql, parameters)
    except UnicodeEncodeError:  # half a surrogate pair: ask for it as it would have been stored
        stored = [storable(each) if isinstance(each, str) else each for each in parameters]
        cursor = connection.execute(sql, stored)
    names = [column[0] for column in cursor.description or ()]
    return [dict(zip(names, row, strict=True)) for row in cursor]
