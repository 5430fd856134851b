"""Letting the agent go on within two seconds, without losing what the user has just typed."""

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
LAST_WORDS_SECONDS = 0.1
BACKGROUND_SECONDS = 20


class Overdue(BaseException):
    """Not an `Exception`, so that a plugin's own handler does not swallow it."""


class Deadline:
    """Interrupts whatever is running when time is up, so that other plugins can still answer."""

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
        """If time runs out in this block, as on an overloaded machine, give up the reply and go on."""
        self._must_finish = True
        try:
            yield
        finally:
            self._must_finish = False

    def stop_interrupting(self) -> None:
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
        """Nothing to do where the host keeps a deadline of its own."""


class ProcessDeadline(Deadline):
    """For a host that waits until the process exits."""

    def __init__(
        self, home: Home, streams: Sequence[BinaryIO], report: Callable[[str], None], seconds_lost: float = 0
    ) -> None:
        self._home, self._streams, self._report = home, streams, report
        # A thread also covers Windows, and calls that a signal cannot interrupt.
        _thread.start_new_thread(self._exit_after, (EXIT_AFTER_SECONDS - seconds_lost,))
        super().__init__(seconds_lost)

    def _release_host(self) -> None:
        if sys.platform == "win32":  # it has no alarm either, and the thread ends the hook
            return
        wake.hold_busy_lock(self._home)
        if os.fork():
            os._exit(0)
        os.setsid()
        for stream in self._streams:
            stream.close()
        _thread.start_new_thread(self._exit_after, (BACKGROUND_SECONDS,))

    def _exit_after(self, seconds: float) -> None:
        time.sleep(seconds - LAST_WORDS_SECONDS)
        # In another thread, in case it is the disk that is stuck.
        _thread.start_new_thread(self._report, ("The hook ran out of time and was cut off.",))
        time.sleep(LAST_WORDS_SECONDS)
        os._exit(0)
