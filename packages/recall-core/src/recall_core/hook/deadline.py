"""The time limit of a hook. The agent goes on within two seconds, and a typed prompt is still recorded."""

import _thread
import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO

from recall_core.base import outages
from recall_core.base.errors import Overdue
from recall_core.base.home import Home
from recall_core.hook.request import EXIT_AFTER_SECONDS
from recall_core.journal import wake

INTERRUPT_AFTER_SECONDS = 1.2
INTERRUPT_AGAIN_SECONDS = 0.2
FINAL_REPORT_SECONDS = 0.2
BACKGROUND_SECONDS = 20
#: The decision on a tool call may use all the time but what sending it takes.
DECIDE_SECONDS = 1.55
#: After this long, a refusal is sent without waiting for the other plugins' advice.
HURRY_SECONDS = 0.5
#: After this long, no more plugins are asked about a tool call.
LAST_START_SECONDS = 1.45
#: Until then, a call may wait for the worker to carry out the user's `recall keep` or `recall drop`.
DECISION_SECONDS = 0.8
_HOST_HAS_GONE_SECONDS = 3
_INSTANT = 0.001


class Deadline:
    """Interrupts the running plugin when time is up, and again at intervals, so that others can answer."""

    def __init__(self, seconds_lost: float = 0) -> None:
        #: The host has stopped waiting, and will not see the reply.
        self.is_missed = False
        #: The exit code of the reply, once that has been sent.
        self.exit_code: int | None = None
        self._started = time.monotonic() - seconds_lost
        self._protected_until: float | None = None
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, self._on_alarm)
        _set_alarm(max(INTERRUPT_AFTER_SECONDS - seconds_lost, _INSTANT), INTERRUPT_AGAIN_SECONDS)

    @property
    def seconds_used(self) -> float:
        """How much of its time the hook has used."""
        return time.monotonic() - self._started

    @contextlib.contextmanager
    def finishing_even_if_late(self, seconds: float = INTERRUPT_AFTER_SECONDS) -> Iterator[None]:
        """Protect a block from being interrupted.

        If the hook has used `seconds` before it ends, as on an overloaded machine, the reply is given up, the
        host is released, and the block goes on in the background.
        """
        self._protected_until = self._give_up_after(seconds)
        try:
            yield
        finally:
            self._protected_until = None

    def stop_interrupting(self) -> None:
        """Cancel the alarm."""
        _set_alarm(0)

    def _on_alarm(self, *_: object) -> None:
        if self._protected_until is None or self.is_missed:
            raise Overdue("it ran past the hook's deadline")
        if (seconds_left := self._protected_until - self.seconds_used) > _INSTANT:
            _set_alarm(seconds_left, INTERRUPT_AGAIN_SECONDS)
            return
        self.stop_interrupting()
        self._release_host()
        self.is_missed = True
        _set_alarm(BACKGROUND_SECONDS / 2)

    def _give_up_after(self, seconds: float) -> float:
        """Return when to give up the reply. For a host with its own deadline, not before that."""
        return _HOST_HAS_GONE_SECONDS

    def _release_host(self) -> None:
        """Let the host go on without a reply. A host that keeps its own deadline needs nothing here."""


class ProcessDeadline(Deadline):
    """The deadline for a host that waits for the process to exit. It also ends a process that is stuck."""

    def __init__(
        self,
        home: Home,
        streams: Sequence[BinaryIO],
        report: Callable[[str], None],
        seconds_lost: float = 0,
        runtime: str = "",
    ) -> None:
        self._runtime = runtime
        self._home, self._streams, self._report = home, streams, report
        super().__init__(seconds_lost)
        # A thread also works on Windows, and during calls that a signal cannot interrupt.
        _thread.start_new_thread(self._exit_after, (EXIT_AFTER_SECONDS,))

    def _give_up_after(self, seconds: float) -> float:
        return seconds

    def _release_host(self) -> None:
        """Exit, and carry on in a detached copy of this process."""
        if sys.platform == "win32":  # Windows has no fork and no alarm. The thread ends the hook there.
            return
        outages.record_missed_call(self._runtime)
        wake.hold_busy_lock(self._home)
        if os.fork():
            os._exit(0)
        os.setsid()
        for stream in self._streams:
            stream.close()
        _thread.start_new_thread(self._exit_after, (BACKGROUND_SECONDS,))

    def _exit_after(self, seconds: float) -> None:
        time.sleep(max(seconds - self.seconds_used, 0))
        _thread.start_new_thread(self._exit, (FINAL_REPORT_SECONDS,))  # It may be the disk that is stuck.
        if self.exit_code is None and not self.is_missed:
            outages.record_missed_call(self._runtime)
        self._report("The hook ran out of time and was cut off.")
        self._exit(0)

    def _exit(self, pause: float) -> None:
        time.sleep(pause)
        os._exit(self.exit_code or 0)  # For some hosts, the exit code is the refusal.


def _set_alarm(seconds: float, interval: float = 0) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds, interval)
