"""The servers that run with one home. Each keeps a record there, and holds a lock for as long as it lives."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.home import Home, files_in, make_private_folder, write_atomically
from recall_core.base.records import Record
from recall_core.mcp_server.processes import Process, identify

STOP_TIMEOUT_SECONDS = 3


class Server(Record):
    record: Path
    #: The name under which a client lists it.
    name: str
    process: Process
    #: The process that started it.
    host: Process
    #: The root of its project.
    project: str
    since: str

    @property
    def is_verified(self) -> bool:
        """True if the lock is held and the recorded process runs.

        It is false for a server in another container, whose id means something else here.
        """
        return _is_locked(self.record) and self.process.is_running

    @property
    def is_orphan(self) -> bool:
        return self.is_verified and bool(self.host.started) and not self.host.is_running


@contextlib.contextmanager
def registered(recall: Recall, name: str = "recall") -> Iterator[None]:
    """Keep this process in the register during the block. In a read-only home the block still runs."""
    home = Home.locate(recall.environ)  # not that of a separate store, where `recall mcp ps` does not look
    record = _folder(home) / f"{os.getpid()}-{os.urandom(4).hex()}.json"
    with contextlib.ExitStack() as stack:
        try:
            make_private_folder(record.parent)
            stack.callback(_remove, record)
            stack.enter_context(_lock(record))  # first, or the record could be swept away as a dead one's
            fields = {
                "name": name,
                "process": identify(os.getpid()),
                "host": identify(os.getppid()),
                "project": recall.project().root,
                "since": clock.now(),
            }
            write_atomically(record, json.dumps(fields).encode())
            sweep(home)
            if recall.settings.auto_cleanup:
                stop([server for server in running(home) if server.is_orphan], timeout=0)
        except (OSError, RecallError) as error:
            recall.log.info("mcp", f"The register of servers could not be kept: {error}")
        yield


def running(home: Home) -> list[Server]:
    """Return the servers that hold their lock, the oldest first."""
    servers = filter(None, map(_read, filter(_is_locked, files_in(_folder(home), ".json"))))
    return sorted(servers, key=lambda server: server.since)


def sweep(home: Home) -> int:
    """Remove the records that killed servers have left, and count them."""
    dead = [record for record in files_in(_folder(home), ".json") if not _is_locked(record)]
    for record in dead:
        _remove(record)
    return len(dead)


def stop(
    servers: Sequence[Server], *, force: bool = False, timeout: float = STOP_TIMEOUT_SECONDS
) -> list[Server]:
    """Signal the verified servers and wait for them to end. Return the servers that still run."""
    signalled = [server for server in servers if server.is_verified]
    for server in signalled:
        server.process.send(signal.SIGKILL if sys.platform != "win32" and force else signal.SIGTERM)
    deadline = time.monotonic() + timeout
    while any(_is_locked(server.record) for server in signalled) and time.monotonic() < deadline:
        time.sleep(0.02)
    survivors = [server for server in servers if _is_locked(server.record)]
    for server in servers:
        if server not in survivors:
            _remove(server.record)
    return survivors


def _folder(home: Home) -> Path:
    return home.state / "servers"


def _read(record: Path) -> Server | None:
    try:
        fields = json.loads(record.read_bytes())
        process, host = (Process(int(pid), *rest) for pid, *rest in (fields["process"], fields["host"]))
        project, since = str(fields["project"]), str(fields["since"])
        name = str(fields.get("name", "recall"))
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return Server(record=record, name=name, process=process, host=host, project=project, since=since)


def _lock(record: Path) -> FileLock:
    return FileLock(record.with_suffix(".lock"), timeout=0, mode=0o600)


def _is_locked(record: Path) -> bool:
    if not record.with_suffix(".lock").exists():
        return False
    try:
        with _lock(record):
            return False
    except Timeout:
        return True


def _remove(record: Path) -> None:
    for file in (record, record.with_suffix(".lock")):
        with contextlib.suppress(OSError):
            file.unlink()
