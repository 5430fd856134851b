"""Starting background work from a command, which has no host session."""

from __future__ import annotations

import contextlib
import os

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.events import Event
from recall_core.base.project import Project
from recall_core.base.sessions import session_key
from recall_core.contexts.model_work import job_after_change
from recall_core.journal import jobs, wake
from recall_core.journal.jobs import Job
from recall_core.llm.selection import backend_for


def defer_from_command(recall: Recall, project: Project | None = None, *deferred: Job) -> None:
    """Run these jobs in the background, and the one that the handle's changes so far call for.

    A command has no host, so only a backend that the settings name will do.
    """
    changed = recall.changed_ids.copy()
    recall.changed_ids.clear()
    with contextlib.suppress(RecallError):  # Doctor reports a backend that cannot be used.
        if not (changed or deferred) or not backend_for(recall, recall.settings, None):
            return
        with recall.read() as store:
            due = [*deferred, *filter(None, [job_after_change(store, changed)])]
        if due:
            cause = _empty_entry(recall, project or recall.project())
            for job in due:
                jobs.post(recall.home, cause, job)
            wake.wake_job_runner(recall.home, recall.environ, session_key("", cause.event.session))


def bring_upkeep_forward(recall: Recall, project: Project) -> None:
    """Have the worker do its daily upkeep now. An empty entry starts it, which `recall flush` waits for."""
    with contextlib.suppress(OSError):  # The upkeep is due within a day in any case.
        (recall.home.state / "upkeep").unlink(missing_ok=True)
        journal.append(recall.home, _empty_entry(recall, project))
        wake.wake_worker(recall.home, recall.environ, for_new_work=True)


def _empty_entry(recall: Recall, project: Project) -> journal.Entry:
    event = Event(session=os.urandom(8).hex(), cwd=project.worktree)
    return journal.Entry(at=clock.now(), runtime="", project=project, settings=recall.settings, event=event)
