"""The syncs that sessions start: when one is due, and what the user is told of it."""

from __future__ import annotations

import contextlib
import time
from dataclasses import replace
from pathlib import Path

from recall_core import Event, Job, Recall, RecallError, SessionEnd, SessionStart, WorkerContext
from recall_sync import TASK, places
from recall_sync.settings import SyncOffError
from recall_sync.status import Status

#: In a long session, checkpoints travel and others' memories arrive at least this often.
STALE_AFTER_SECONDS = 30 * 60


def defer_if_due(event: Event, context: WorkerContext) -> None:
    """Ask for a sync when a session starts or ends.

    Some hosts never report an exit, and any can be killed. So a turn's end also counts, if a memory has
    changed or the last sync was long ago.
    """
    if isinstance(event, SessionStart):
        is_due = event.reason in ("start", "resume")
    elif isinstance(event, SessionEnd) and event.reason == "turn":
        status = Status.load(context.recall.home.path)
        is_stale = abs(time.time() - status.tried_at) > STALE_AFTER_SECONDS
        is_due = is_stale or status.revision != context.transaction.revision()
    else:
        is_due = _is_exit(event)
    if is_due:
        context.defer(Job(task=TASK, needs_model=False))


def run(event: Event, recall: Recall) -> list[str]:
    """Sync, and return the lines for the user. Of several that would wait for a running sync, one does."""
    from filelock import Timeout

    from recall_sync import running

    home = recall.home.path
    with contextlib.ExitStack() as stack:
        try:
            with running.lock(home, "waiting").acquire(blocking=False):
                stack.enter_context(running.only_sync(home))
        except Timeout:  # The one that waits has yet to begin, so it will take this session's changes.
            return []
        except RecallError:  # A command is sitting at git's prompt. The next turn's end will ask again.
            return []
        try:
            conflicts = running.sync(recall).conflicts
        except SyncOffError:
            return []
        except (RecallError, OSError):  # It is in the status.
            conflicts = 0
        return _news(home, conflicts, can_tell=not _is_exit(event))


def after_purge(home: Path) -> None:
    """Delete the mirror, whose objects hold the text, and make the next turn's end sync.

    It takes no lock, since a running sync may be waiting for the store that the purge holds.
    """
    from recall_sync import mirror

    mirror.discard(places.mirror(home))
    if places.status(home).exists():
        replace(Status.load(home), revision=-1).save(home)


def _news(home: Path, conflicts: int, *, can_tell: bool) -> list[str]:
    """Return what the user has not been told. After a session's exit, keep it for the next one."""
    status, lines = Status.load(home), []
    status.untold_conflicts += conflicts
    if can_tell and status.has_lasting_failure and not status.is_failure_told:
        lines.append(f"Recall cannot sync, and nothing is lost. {status.error} See `recall sync status`.")
        status.is_failure_told = True
    if can_tell and status.problems and not status.are_problems_told:
        lines.append(f"Recall synced, but not everything. {status.problems[0]} See `recall sync status`.")
        status.are_problems_told = True
    if can_tell and status.untold_conflicts:
        lines.append(conflicts_in_words(status.untold_conflicts))
        status.untold_conflicts = 0
    status.save(home)
    return lines


def conflicts_in_words(count: int) -> str:
    """Return the line that sends the user to review."""
    memories = "1 memory that conflicts" if count == 1 else f"{count:,} memories that conflict"
    return f"Sync put {memories} with another machine's in review. See `recall review`."


def _is_exit(event: Event) -> bool:
    return isinstance(event, SessionEnd) and event.reason in ("exit", "system")
