"""Telling a process from a later one that has been given the same id."""

from __future__ import annotations

import contextlib
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

_STATE_FIELD, _START_FIELD = 0, 19  # in /proc/PID/stat, after the name


class Process(NamedTuple):
    pid: int
    #: In the system's own words. Empty if there is no such process, or the system will not say.
    started: str = ""
    name: str = ""

    @property
    def is_running(self) -> bool:
        return bool(self.started) and identify(self.pid).started == self.started

    def send(self, signal_number: int) -> None:
        """Does nothing unless this very process still has the id."""
        with contextlib.suppress(ProcessLookupError):
            if self.is_running:
                os.kill(self.pid, signal_number)


def identify(pid: int) -> Process:
    """One that has exited counts as gone, though its parent has yet to collect it."""
    if pid <= 0:  # to `kill`, these are groups of processes
        return Process(pid)
    try:
        return _from_proc(pid) if os.path.exists("/proc/self/stat") else _from_ps(pid)
    except (OSError, ValueError, IndexError, subprocess.SubprocessError):
        return Process(pid)


def _from_proc(pid: int) -> Process:
    head, _, tail = Path(f"/proc/{pid}/stat").read_text("utf-8", errors="replace").rpartition(")")
    fields = tail.split()
    if fields[_STATE_FIELD] == "Z":
        return Process(pid)
    return Process(pid, fields[_START_FIELD], head.partition("(")[2])


def _from_ps(pid: int) -> Process:
    argv = ["/bin/ps", "-o", "stat=", "-o", "lstart=", "-o", "comm=", "-p", str(pid)]
    # The time must be spelt alike for the server and for whoever asks later.
    done = subprocess.run(argv, env={"LC_ALL": "C", "TZ": "UTC"}, capture_output=True, timeout=5, check=True)
    state, *started, program = done.stdout.decode(errors="replace").strip().split(maxsplit=6)
    if state.startswith("Z"):
        return Process(pid)
    return Process(pid, " ".join(started), os.path.basename(program))
