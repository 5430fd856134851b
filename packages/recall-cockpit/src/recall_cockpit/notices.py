"""What the latest changes did, kept in memory so that the next page can say so and offer to undo it."""

import secrets
import threading
from typing import NamedTuple

from recall_core import Receipt

KEPT = 100


class Notice(NamedTuple):
    key: str
    text: str
    #: None if there is nothing to undo.
    receipt: Receipt | None


class Notices:
    def __init__(self) -> None:
        self._kept: dict[str, Notice] = {}
        self._lock = threading.Lock()

    def post(self, text: str, receipt: Receipt | None = None, *, key: str | None = None) -> Notice:
        """Keep a notice for the next page. With a key, it takes that notice's place."""
        notice = Notice(key or secrets.token_hex(6), text, receipt)
        with self._lock:
            self._kept = dict([*self._kept.items(), (notice.key, notice)][-KEPT:])
        return notice

    def get(self, key: str) -> Notice | None:
        return self._kept.get(key)

    def clear(self) -> None:
        with self._lock:
            self._kept = {}
