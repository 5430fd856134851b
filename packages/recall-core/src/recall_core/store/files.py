"""A store as a file: measuring it, and giving its free space back."""

from __future__ import annotations

from pathlib import Path

from recall_core.store import gate
from recall_core.store.database import LOCK_WAIT_SECONDS, opened_as_is
from recall_core.store.reader import Store
from recall_core.store.writer import compact


def size_and_free(store: Store) -> tuple[int, int]:
    """Return the bytes of the whole store, and of its free pages."""
    [row] = store.query("SELECT * FROM pragma_page_size, pragma_page_count, pragma_freelist_count")
    return row["page_size"] * row["page_count"], row["page_size"] * row["freelist_count"]


def vacuum(path: Path) -> int:
    """Rewrite the file and return its new size. It cannot run inside a transaction."""
    with gate.held(path, LOCK_WAIT_SECONDS), opened_as_is(path) as db:
        compact(db)
        db.execute("PRAGMA busy_timeout = 0")  # do not wait for a reader: the file shrinks once it is done
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return size_and_free(Store(path, db.conn))[0]
