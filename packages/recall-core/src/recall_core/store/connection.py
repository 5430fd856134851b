"""Opening a store's file for reading, even in a read-only folder or past another program's lock."""

import os
import sqlite3
from pathlib import Path

from recall_core.store import faults


def connect_read_only(
    path: Path, wait_seconds: float, *, past_locks: bool = True
) -> tuple[sqlite3.Connection, int]:
    """Open a file for reading, and return the connection and the schema version."""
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
