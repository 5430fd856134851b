"""Telling a fault of the database, which the user can act on, from a bug in a query."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from recall_core.base.errors import StoreError

#: RHEL 8 has this one. `tests/core/test_old_sqlite.py` lists what SQL must do without.
OLDEST_SQLITE = (3, 26)
DISK_ERRORS = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)

_DAMAGED = "is damaged. Run `recall doctor --fix` in a terminal to recover it."
# Damage that has no error code of its own.
_GARBLED = ("Could not decode to UTF-8", "unsupported file format", "vtable constructor failed: memory_terms")
# What a library says if it was built without one of the two extensions.
_NO_EXTENSION = ("no such module: fts5", "no such table: json_each", "no such function: json")
_ADVICE = {
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when it has finished.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full. Free some space.",
    sqlite3.SQLITE_IOERR: "cannot be read or written. Check its disk and the free space.",
    sqlite3.SQLITE_PROTOCOL: "cannot be locked. Try again, or keep RECALL_HOME on a local disk.",
    sqlite3.SQLITE_READONLY: "is read-only. Check its permissions and its folder's.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Check its permissions and its folder's.",
}


class DamagedStoreError(StoreError):
    """The file's content is at fault."""


def error_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def damaged(path: Path) -> StoreError:
    return DamagedStoreError(f"The store {path} {_DAMAGED}")


def locked(path: Path) -> StoreError:
    return StoreError(f"The store {path} {_ADVICE[sqlite3.SQLITE_BUSY]}")


def from_newer_version(path: Path) -> StoreError:
    return StoreError(f"The store {path} is from a newer Recall and was left untouched. Upgrade Recall.")


class UnreachableStoreError(StoreError):
    """The store's path leads nowhere, so nothing can be written beside it either."""


def unfit_library(lack: str) -> StoreError:
    return StoreError(
        f"Recall needs SQLite {'.'.join(map(str, OLDEST_SQLITE))} or later with FTS5 and JSON1, and this "
        f"Python's SQLite {sqlite3.sqlite_version} {lack}. Install Recall with another Python."
    )


def check_usable(path: Path) -> None:
    """Raise `StoreError` if SQLite is too old, or if the path leads nowhere. The file need not exist yet."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise unfit_library("is too old")
    try:
        path.stat()
    except FileNotFoundError:
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        if nearest.exists():
            return
        raise UnreachableStoreError(
            f"{nearest} is a dangling link to {os.readlink(nearest)}. Restore that, or remove the link."
        ) from None
    except OSError as error:
        raise UnreachableStoreError(
            f"The store {path} cannot be reached ({error.strerror}). Check its folders and their permissions."
        ) from None


def check_extensions(path: Path) -> None:
    """Raise `StoreError` if SQLite lacks an extension that the store at `path` needs."""
    with as_store_errors(path), contextlib.closing(sqlite3.connect(":memory:")) as scratch:
        scratch.executescript("SELECT json('[]'); CREATE VIRTUAL TABLE probe USING fts5(text)")


@contextlib.contextmanager
def as_store_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        # A full disk ends the transaction, and what is raised last is that it cannot be rolled back.
        cause: BaseException | None = error
        while isinstance(cause, sqlite3.Error):
            advice = _ADVICE.get(error_code(cause))
            if advice == _DAMAGED or str(cause).startswith(_GARBLED):
                raise damaged(path) from error
            if str(cause).startswith(_NO_EXTENSION):
                raise unfit_library(f"lacks one ({cause})") from error
            if advice:
                raise StoreError(f"The store {path} {advice}") from error
            cause = cause.__context__
        raise
