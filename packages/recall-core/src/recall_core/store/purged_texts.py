"""What is kept of purged strings, so that reading an old transcript does not bring one back."""

from __future__ import annotations

from datetime import datetime
from functools import cache

from recall_core.base import clock
from recall_core.base.public import public
from recall_core.language.digests import Digest, Digests, digest_of
from recall_core.language.traces import Traces
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


def add(transaction: Transaction, traces: Traces) -> None:
    now = clock.now()
    rows = [(now, *digest) for digest in set(filter(None, map(digest_of, traces.each)))]
    transaction.db.conn.executemany("INSERT INTO purged_texts VALUES (?, ?, ?, ?)", rows)


@public("__init__", "masked")
class PurgedTexts:
    """The strings that purges have erased so far, known only by short hashes."""

    def __init__(self, store: Store) -> None:
        rows = store.query("SELECT * FROM purged_texts") if store.has_table("purged_texts") else []
        self._digests = [(datetime.fromisoformat(row.pop("at")), Digest(**row)) for row in rows]
        self._times = sorted({at for at, _ in self._digests})
        self._since = cache(lambda time: Digests(digest for at, digest in self._digests if at >= time))

    def masked(self, text: str, said_at: datetime) -> str:
        """Return the text with `[erased]` in place of each string that was purged after it was said."""
        first = next((time for time in self._times if time >= said_at), None)
        return self._since(first).masked(text) if first and text else text
