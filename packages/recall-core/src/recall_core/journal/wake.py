"""Starting the worker from a hook, which may neither wait for it nor import what it needs."""

import contextlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from recall_core import journal
from recall_core.base.home import Home, open_private, seconds_since_written, write_atomically

# Not on first use: that may be in a signal handler, and an import there breaks the one that it interrupts.
if sys.platform != "win32":
    import fcntl

RETRY_AFTER_SECONDS = 30

# A process that serves a whole session outlives its workers, and must collect them.
_started: list[int] = []


def worker_lock(home: Home) -> Path:
    return home.state / "worker.lock"


def job_runner_lock(home: Home, lane: str) -> Path:
    return home.sessions / lane / "lane.lock"


def busy_lock(home: Home) -> Path:
    """Shared by late hooks and model lanes, so that `recall flush` can wait for them all."""
    return home.state / "busy.lock"


def hold_busy_lock(home: Home) -> int | None:
    """Until every copy of the descriptor is closed, `recall flush` waits."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            held = open_private(busy_lock(home), 0)
            with contextlib.suppress(BlockingIOError):  # a flush that began before this work
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return held
    return None


def note_worker_failure(home: Home) -> None:
    with contextlib.suppress(OSError):
        write_atomically(home.state / "worker-failed", b"")


def wake_worker(home: Home, environ: Mapping[str, str], *, for_new_work: bool) -> None:
    """Start a worker if entries wait and none is running. A backlog is retried only now and then."""
    _collect_finished()
    is_due = journal.due(home) and (for_new_work or not _failed_recently(home))
    if is_due and not _is_held(worker_lock(home)):
        _spawn_detached(home, environ)


def wake_job_runner(home: Home, environ: Mapping[str, str], lane: str) -> None:
    """Start a worker that will also run one session's model jobs, in this environment."""
    if _is_held(job_runner_lock(home, lane)):  # it may be waiting for a model, and the journal must not
        wake_worker(home, environ, for_new_work=True)
        return
    _collect_finished()
    held = hold_busy_lock(home)
    try:
        _spawn_detached(home, environ, lane, stdin=held)
    finally:
        if held is not None:
            os.close(held)


def _collect_finished() -> None:
    if sys.platform != "win32":
        _started[:] = [pid for pid in _started if not os.waitpid(pid, os.WNOHANG)[0]]


def _failed_recently(home: Home) -> bool:
    return seconds_since_written(home.state / "worker-failed") < RETRY_AFTER_SECONDS


def _is_held(path: Path) -> bool:
    """A wrong "no" only starts a worker that finds the lock taken and leaves."""
    if sys.platform != "win32":
        try:
            with path.open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False


def _spawn_detached(
    home: Home, environ: Mapping[str, str], *arguments: str, stdin: int | None = None
) -> None:
    """In a session of its own and without our pipes, or the host would wait for it or kill it.

    A lock handed over as its stdin is held from before it starts until it exits.
    """
    # -P keeps a project's own json.py off the worker's path.
    argv = [sys.executable, "-P", "-m", "recall_core.worker", *arguments]
    environ = {**environ, "RECALL_HOME": str(home.path)}
    if sys.platform != "win32":
        with contextlib.suppress(AttributeError, NotImplementedError):  # quicker than importing subprocess
            streams: list[tuple[object, ...]] = [
                (os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in (0, 1, 2)
            ]
            streams += [] if stdin is None else [(os.POSIX_SPAWN_DUP2, stdin, 0)]
            _started.append(os.posix_spawn(argv[0], argv, environ, file_actions=streams, setsid=True))
            return
    import subprocess

    subprocess.Popen(
        argv,
        env=environ,
        stdin=subprocess.DEVNULL if stdin is None else stdin,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
