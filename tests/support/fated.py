"""Runs a script or module of Recall's that is to be killed part of the way, or to find the machine at fault.

    fated.py SCRIPT_OR_MODULE ARGUMENTS...

KILL_AT=N sends it SIGKILL at its Nth call on a file, a socket or SQLite, which is where a crash matters.
With it, COUNT_FROM=FUNCTION passes over the calls before that one, and STEPS_TO=FILE gets a byte for each.
CLOCK_OFF_BY=SECONDS moves its clock, and FILES_UP_TO=BYTES makes the system refuse to write beyond that.
STUCK_AFTER=SECONDS shortens a worker's patience with itself.
"""

import _thread
import datetime
import importlib
import os
import resource
import runpy
import signal
import sqlite3
import sys
import time

OUTSIDE_WORLD = {
    "open", "write", "flush", "replace", "rename", "unlink", "mkdir", "fsync", "flock", "posix_spawn",
    "sendall", "recv", "close", "execute", "executemany", "commit", "backup",
}  # fmt: skip


def kill_at(step, start, tally):
    is_armed = not start

    def count(frame, event, called):
        nonlocal step, is_armed
        if event != "c_call" or frame.f_code.co_filename.startswith("<frozen importlib"):
            return
        is_armed |= start in (called.__name__, frame.f_code.co_name)
        if not is_armed or called.__name__ not in OUTSIDE_WORLD:
            return
        if tally:  # opened each time, since the worker closes what it inherits
            with open(tally, "ab") as file:
                file.write(b".")
        if not (step := step - 1):
            if called.__name__ in ("commit", "backup") and isinstance(called.__self__, sqlite3.Connection):
                _thread.start_new_thread(os.kill, (os.getpid(), signal.SIGKILL))  # in the middle of it
            else:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)


def move_clock(seconds):
    from recall_core.base import clock
    from recall_core.store import backups

    class Moved(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.datetime.fromtimestamp(time.time(), tz)

    true_time = time.time_ns
    time.time_ns = lambda: true_time() + seconds * 10**9
    time.time = lambda: time.time_ns() / 1e9
    clock.datetime = backups.datetime = Moved


if __name__ == "__main__":
    sys.argv.pop(0)
    if offset := os.environ.pop("CLOCK_OFF_BY", ""):
        move_clock(int(offset))
    if seconds := os.environ.pop("STUCK_AFTER", ""):
        importlib.import_module("recall_core.journal.attempts").STUCK_AFTER_SECONDS = float(seconds)
    if size := os.environ.pop("FILES_UP_TO", ""):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(size), int(size)))
    if last_step := os.environ.pop("KILL_AT", ""):
        kill_at(int(last_step), os.environ.pop("COUNT_FROM", ""), os.environ.pop("STEPS_TO", ""))
    (runpy.run_path if os.sep in sys.argv[0] else runpy.run_module)(sys.argv[0], run_name="__main__")
