"""A progress bar on stderr, shown only on a terminal."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from recall_core.base.public import public

Item = TypeVar("Item")


@public("advance")
class Bar:
    def __init__(self, show: Callable[[int], None]) -> None:
        self._show, self._done = show, 0

    def advance(self, amount: int) -> None:
        """Add to what is done."""
        self._done += amount
        self._show(self._done)

    def show_partly(self, amount: int) -> None:
        """Show how far the current step has come."""
        self._show(self._done + amount)

    def over(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            yield item
            self.advance(1)


@contextlib.contextmanager
def progress_bar(label: str, total: int) -> Iterator[Bar]:
    """Show a bar on stderr, if that is a terminal. Call its `advance(amount)` as the work goes on."""
    if not (total and sys.stderr.isatty()):
        yield Bar(lambda done: None)
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(label, total=total)
        yield Bar(lambda done: display.update(task, completed=done))
