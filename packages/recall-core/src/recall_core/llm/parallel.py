"""Waiting for several answers at once."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from recall_core.llm import process

Item = TypeVar("Item")
CALLS_AT_ONCE = 4


class Turns:
    """Runs work in threads that take turns, so that only their waiting for a model overlaps.

    Parsers and plugins need not be safe for threads. `stepping_aside` is for a `Model`'s `while_waiting`.
    """

    def __init__(self) -> None:
        self._turn = threading.Lock()

    def run(self, work: Callable[[Item], None], items: Iterable[Item]) -> None:
        """Do the work for each item. At Ctrl-C or an error, end the calls that are under way, and raise."""

        def in_turn(item: Item) -> None:
            with self._turn:
                if not process.interrupted.is_set():
                    work(item)

        pool = ThreadPoolExecutor(CALLS_AT_ONCE)
        try:
            list(pool.map(in_turn, items))
        finally:
            process.interrupted.set()
            pool.shutdown(cancel_futures=True)
            process.interrupted.clear()

    @contextlib.contextmanager
    def stepping_aside(self) -> Iterator[None]:
        """Let another thread work meanwhile."""
        self._turn.release()
        try:
            yield
        finally:
            self._turn.acquire()
