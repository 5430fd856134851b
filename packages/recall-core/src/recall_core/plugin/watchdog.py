"""Keeping an outside plugin from hanging a command, the worker or a server, or printing into its output.

A hook has a deadline and streams of its own, and never imports this.
"""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator

from recall_core.base.errors import RecallError
from recall_core.base.home import Home
from recall_core.log import Log
from recall_core.plugin.manager import Plugins

#: Below the time that others wait for the write lock, which the call may be holding.
USUAL_SECONDS = 10.0
LONG_SECONDS = 600.0
#: After it, a call that could not be interrupted ends the process.
GRACE_SECONDS = 5.0
# These may wait for a model, or go through every row.
_LONG_STAGES = ("on_job", "on_upkeep", "register_migrations")
_MAY_ASK_A_MODEL = "classify"


class _Overdue(BaseException):
    """Not an `Exception`, so that a plugin's own handler does not swallow it."""


@contextlib.contextmanager
def supervised() -> Iterator[None]:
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
        if (plugin, stage) in self._hung:  # or it would cost as much for each journal entry
            raise RecallError("it hung before, and was passed over")
        was_in_a_job = self._is_in_a_job
        is_long = stage in _LONG_STAGES or (was_in_a_job and stage == _MAY_ASK_A_MODEL)
        seconds = LONG_SECONDS if is_long else USUAL_SECONDS
        self._is_in_a_job |= stage == "on_job"
        try:
            with contextlib.ExitStack() as stack:
                if is_outside:
                    stack.enter_context(_ending_after(seconds + GRACE_SECONDS, plugin, stage))
                if is_outside and threading.current_thread() is threading.main_thread():
                    stack.enter_context(_printing_to_stderr())
                    stack.enter_context(_interrupted_after(seconds))
                yield
        except _Overdue:
            self._hung.add((plugin, stage))
            raise RecallError(f"it was interrupted after {seconds:g} s") from None
        finally:
            self._is_in_a_job = was_in_a_job


@contextlib.contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    if not hasattr(signal, "setitimer"):
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overdue

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


@contextlib.contextmanager
def _ending_after(seconds: float, plugin: str, stage: str) -> Iterator[None]:
    """Exiting rolls back the transaction, and frees the write lock for everyone else."""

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
    """By descriptor, which also covers a program that the plugin runs."""
    sys.stdout.flush()
    stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(stdout, 1)
        os.close(stdout)
