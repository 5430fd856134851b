"""Running one sync, and only one at a time in a home."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from recall_core import Recall, RecallError, redact
from recall_sync import places
from recall_sync.exchange import Summary, exchange
from recall_sync.remote import Remote, UnreachableError
from recall_sync.settings import SyncOffError, require_on
from recall_sync.status import Status

WAIT_SECONDS = 300
MOST_PROBLEMS_KEPT = 10


def lock(home: Path, name: str) -> BaseFileLock:
    """Return one of sync's locks."""
    path = places.lock(home, name)
    for folder in (home, path.parent):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return FileLock(path, mode=0o600)


@contextlib.contextmanager
def only_sync(home: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Wait for a sync that is running, and keep others out of the block. `on_wait` hears of a delay."""
    running = lock(home, "running")
    try:
        running.acquire(timeout=2)
    except Timeout:
        on_wait()
        try:
            running.acquire(timeout=WAIT_SECONDS)
        except Timeout:
            raise RecallError("Another sync is still running. Nothing is lost; try again later.") from None
    try:
        yield
    finally:
        running.release()


def sync(recall: Recall, *, may_prompt: bool = False) -> Summary:
    """Exchange with the remote, and record how that went. Call it inside `only_sync`."""
    home = recall.home.path
    status = Status.load(home)
    status.tried_at = time.time()
    try:
        settings = require_on(recall)
        remote = Remote(settings.url, places.mirror(home), recall.environ, may_prompt=may_prompt)
        # Read it first: what changes during the exchange may have missed it.
        with recall.read() as store:
            status.revision = store.revision()
        summary = exchange(recall, remote, settings.left_out)
    except SyncOffError:
        raise
    except (RecallError, OSError) as error:
        status.error, status.is_unreachable = redact(str(error)), isinstance(error, UnreachableError)
        status.failures += 1
        with contextlib.suppress(OSError):  # The disk may be full, which the first error says.
            status.save(home)
        raise
    # What a purge could not clean is found only once, so keep it until the user has heard.
    untold = [] if status.are_problems_told else status.problems
    problems = list(dict.fromkeys([*untold, *map(redact, summary.problems)]))[:MOST_PROBLEMS_KEPT]
    Status(
        tried_at=status.tried_at,
        synced_at=time.time(),
        revision=status.revision,
        untold_conflicts=status.untold_conflicts,
        problems=problems,
        are_problems_told=status.are_problems_told and set(problems) <= set(status.problems),
    ).save(home)
    return summary
