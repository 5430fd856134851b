"""Starting the worker from a hook, which must not wait for it or import what it needs."""

import _thread
import contextlib
import os
import sys
from collections.abc import Mapping
from pathlib import Path

from recall_core import journal
from recall_core.base.home import Home, open_private, seconds_since_written, write_atomically
from recall_core.base.interpreter import python_command

# Import it now. Its first use may be in a signal handler, where an import breaks an interrupted one.
if sys.platform != "win32":
    import fcntl

RETRY_AFTER_SECONDS = 30
#: The worker's argument, in place of a session's key.
RENEW_SNAPSHOT = "--renew-snapshot"


def worker_lock(home: Home) -> Path:
    """Return the lock that is held by whichever process is applying the journal."""
    return home.state / "worker.lock"


def job_runner_lock(home: Home, session: str) -> Path:
    """Return the lock that is held by the job runner of the session with this key."""
    return home.sessions / session / "lane.lock"


def busy_lock(home: Home) -> Path:
    """Return the lock that late hooks and job runners share, so that `recall flush` can wait for them all."""
    return home.state / "busy.lock"


def hold_busy_lock(home: Home) -> int | None:
    """Take the busy lock and return its descriptor. `recall flush` waits until every copy is closed."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            held = open_private(busy_lock(home), 0)
            with contextlib.suppress(BlockingIOError):  # A flush that began before this work holds it.
                fcntl.flock(held, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return held
    return None


def note_worker_failure(home: Home) -> None:
    """Note that a worker has failed, so that hooks do not start another at once."""
    with contextlib.suppress(OSError):
        write_atomically(home.state / "worker-failed", b"")


def wake_worker(home: Home, environ: Mapping[str, str], *, for_new_work: bool) -> None:
    """Start a worker if entries are due and none is running. After a failure, old work waits a while."""
    if _is_held(worker_lock(home)):  # Look at this first, since the journal may then be long.
        return
    if journal.due(home) and (for_new_work or not _failed_recently(home)):
        _spawn_detached(home, environ)


def wake_job_runner(home: Home, environ: Mapping[str, str], session: str) -> None:
    """Start a worker that will also run, in this environment, the jobs of the session with this key."""
    if _is_held(job_runner_lock(home, session)):  # It may be waiting for a model; the journal must not.
        wake_worker(home, environ, for_new_work=True)
        return
    _spawn_awaited(home, environ, session)


def renew_snapshot(home: Home, environ: Mapping[str, str]) -> None:
    """Start a worker that only builds this environment's snapshot."""
    _spawn_awaited(home, environ, RENEW_SNAPSHOT)


def _spawn_awaited(home: Home, environ: Mapping[str, str], argument: str) -> None:
    """Start a worker that `recall flush` will wait for."""
    held = hold_busy_lock(home)
    try:
        _spawn_detached(home, environ, argument, stdin=held)
    finally:
        if held is not None:
            os.close(held)


def _reap(pid: int) -> None:
    """Wait for a worker. A resident outlives its workers, which would stay as zombies."""
    with contextlib.suppress(ChildProcessError):
        os.waitpid(pid, 0)


def _failed_recently(home: Home) -> bool:
    return seconds_since_written(home.state / "worker-failed") < RETRY_AFTER_SECONDS


def _is_held(path: Path) -> bool:
    """True if the lock is held. A wrong False is harmless: the new worker finds it taken, and exits."""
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
    """Start a worker in its own session and without our pipes, so the host neither waits for nor kills it.

    A lock that is passed as `stdin` stays held from before the worker starts until it exits.
    """
    argv = python_command("-m", "recall_core.worker", *arguments)
    environ = {**environ, "RECALL_HOME": str(home.path)}
    if sys.platform != "win32":
        with contextlib.suppress(AttributeError, NotImplementedError):  # Quicker than importing subprocess.
            streams: list[tuple[object, ...]] = [
                (os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in (0, 1, 2)
            ]
            if stdin is not None:
                streams.append((os.POSIX_SPAWN_DUP2, stdin, 0))
            pid = os.posix_spawn(argv[0], argv, environ, file_actions=streams, setsid=True)
            _thread.start_new_thread(_reap, (pid,))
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
