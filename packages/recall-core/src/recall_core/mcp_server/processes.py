"""Telling a process from a later one that has been given the same id."""

import contextlib
from typing import NamedTuple

import psutil


class Process(NamedTuple):
    pid: int
    #: When it started; only ever compared. Empty if there is no such process, or the system will not say.
    started: str = ""
    name: str = ""

    @property
    def is_running(self) -> bool:
        return bool(self.started) and identify(self.pid).started == self.started

    def send(self, signal_number: int) -> None:
        """Send a signal, unless the process has ended, its id has been reused, or it is another user's."""
        with contextlib.suppress(psutil.Error):
            if self.is_running:
                psutil.Process(self.pid).send_signal(signal_number)


def identify(pid: int) -> Process:
    """Describe the process that has this id now. A zombie counts as ended."""
    if pid <= 0:  # `kill` takes these for groups of processes
        return Process(pid)
    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return Process(pid)
        return Process(pid, _start_time(process), process.name())
    except (psutil.Error, OSError, OverflowError):
        return Process(pid)


def _start_time(process: psutil.Process) -> str:
    """Return the start in hundredths of a second, as every process that asks will see it.

    On Linux `create_time` moves when the clock is set, so this counts from the boot instead. Version 0.2.0
    recorded the same figure there. Elsewhere its records match no process, so its servers are left alone.
    """
    origin = psutil.boot_time() if psutil.LINUX else 0
    return str(round((process.create_time() - origin) * 100))
