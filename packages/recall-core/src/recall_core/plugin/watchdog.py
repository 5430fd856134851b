"""Keeps an outside plugin from hanging a command, the worker or a server, or printing into its output.

A hook call needs none of this, since it has its own deadline and streams.
"""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Iterator

from recall_core.base.errors import RecallError
from recall_core.base.home import Home
from recall_core.log import Log
from recall_core.plugin.alarm import interrupted_after
from recall_core.plugin.manager import Plugins

#: This is less than other processes wait for the write lock, which the call may be holding.
USUAL_SECONDS = 10.0
LONG_SECONDS = 600.0
#: If a call cannot be interrupted, the process exits this long after the limit.
GRACE_SECONDS = 5.0
# These may wait for a model or the network, or go through every row.
_LONG_STAGES = ("on_job", "on_background_job", "on_upkeep", "register_migrations")
_MAY_ASK_A_MODEL = "classify"


class _Overdue(BaseException):
    """Raised in a call that has run too long. It is no `Exception`, so that a plugin does not catch it."""


@contextlib.contextmanager
def supervised() -> Iterator[None]:
    """Within this block, limit the time of each call to an outside plugin, and send its output to stderr."""
    earlier, Plugins.watch = Plugins.watch, _Supervisor()
    try:
        yield
    finally:
        Plugins.watch = earlier


class _Supervisor:
    def __init__(self) -> None:
        self._hung: set[tuple[str, str]] = set()
        self._is_in_a_job = False

    @contextlib.contextmanager
    def __call__(self, plugin: str, stage: str, is_outside: bool) -> Iterator[None]:
        if (plugin, stage) in self._hung:  # Otherwise it would hang for each journal entry.
            raise RecallError("it hung before, and was passed over")
        was_in_a_job = self._is_in_a_job
        is_long = stage in _LONG_STAGES or (was_in_a_job and stage == _MAY_ASK_A_MODEL)
        seconds = LONG_SECONDS if is_long else USUAL_SECONDS
        self._is_in_a_job = was_in_a_job or stage == "on_job"
        try:
            with contextlib.ExitStack() as stack:
                if is_outside:
                    stack.enter_context(_exiting_after(seconds + GRACE_SECONDS, plugin, stage))
                if is_outside and threading.current_thread() is threading.main_thread():
                    stack.enter_context(_printing_to_stderr())
                    stack.enter_context(interrupted_after(seconds, _Overdue()))
                yield
        except _Overdue:
            self._hung.add((plugin, stage))
            raise RecallError(f"it was interrupted after {seconds:g} s") from None
        finally:
            self._is_in_a_job = was_in_a_job


@contextlib.contextmanager
def _exiting_after(seconds: float, plugin: str, stage: str) -> Iterator[None]:
    """Exit if the block takes too long. That rolls back the transaction and frees the write lock."""

    def end() -> None:
        try:
            message = (
                f"Plugin {plugin} hung in {stage}, so Recall stopped. "
                f"Set RECALL_DISABLE_PLUGINS={plugin} to go on without it."
            )
            Log(Home.locate(os.environ)).error("plugins", message)
            os.write(2, f"Error: {message}\n".encode())
        finally:
            os._exit(1)

    timer = threading.Timer(seconds, end)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


@contextlib.contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """Send stdout to stderr by its descriptor, which also covers any program that the plugin runs."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)
