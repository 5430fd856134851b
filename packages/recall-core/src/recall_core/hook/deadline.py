"""The time limit of a hook. The agent goes on within two seconds, and a typed prompt is still recorded."""

import _thread
import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

from recall_core.base.home import Home
from recall_core.hook.request import EXIT_AFTER_SECONDS
from recall_core.journal import wake

INTERRUPT_AFTER_SECONDS = 1.2
INTERRUPT_AGAIN_SECONDS = 0.2
FINAL_REPORT_SECONDS = 0.1
BACKGROUND_SECONDS = 20


class Overdue(BaseException):
    """Raised in whatever runs at the deadline. It is no `Exception`, so that a plugin does not catch it."""


class Deadline:
    """Interrupts the running plugin when time is up, and again at intervals, so that others can answer."""

    def __init__(self, seconds_lost: float = 0) -> None:
        #: The host has stopped waiting, and will not see the reply.
        self.is_missed = False
        self._must_finish = False
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._on_alarm)
            signal.setitimer(
                signal.ITIMER_REAL, INTERRUPT_AFTER_SECONDS - seconds_lost, INTERRUPT_AGAIN_SECONDS
            )

    @contextlib.contextmanager
    def finishing_even_if_late(self) -> Iterator[None]:
        """Protect a block from being interrupted.

        If time runs out in it, as on an overloaded machine, the reply is given up, the host is released, and
        the block goes on in the background.
        """
        self._must_finish = True
        try:
            yield
        finally:
            self._must_finish = False

    def stop_interrupting(self) -> None:
        """Cancel the alarm."""
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _on_alarm(self, *_: object) -> None:
        if not self._must_finish or self.is_missed:
            raise Overdue("it ran past the hook's deadline")
        self.stop_interrupting()
        self._release_host()
        self.is_missed = True
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_REAL, BACKGROUND_SECONDS / 2)

    def _release_host(self) -> None:
        """Let the host go on without a reply. A host that keeps its own deadline needs nothing here."""


class ProcessDeadline(Deadline):
    """The deadline for a host that waits for the process to exit. It also ends a process that is stuck."""

    def __init__(
        self, home: Home, streams: Sequence[BinaryIO], report: Callable[[str], None], seconds_lost: float = 0
    ) -> None:
        self._home, self._streams, self._report = home, streams, report
        # A thread also works on Windows, and during calls that a signal cannot interrupt.
        _thread.start_new_thread(self._exit_after, (EXIT_AFTER_SECONDS - seconds_lost,))
        super().__init__(seconds_lost)

    def _release_host(self) -> None:
        """Exit, and carry on in a detached copy of this process."""
        if sys.platform == "win32":  # Windows has no fork and no alarm. The thread ends the hook there.
            return
        wake.hold_busy_lock(self._home)
        if os.fork():
            os._exit(0)
        os.setsid()
        for stream in self._streams:
            stream.close()
        _thread.start_new_thread(self._exit_after, (BACKGROUND_SECONDS,))

    def _exit_after(self, seconds: float) -> None:
        time.sleep(seconds - FINAL_REPORT_SECONDS)
        # Report from another thread, in case it is the disk that is stuck.
        _thread.start_new_thread(self._report, ("The hook ran out of time and was cut off.",))
        time.sleep(FINAL_REPORT_SECONDS)
        os._exit(0)
