"""Starting background work from a command, which has no host session."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Sequence

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.events import Event
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.sessions import session_key
from recall_core.contexts.model_work import job_after_change
from recall_core.journal import jobs, wake
from recall_core.journal.jobs import Job
from recall_core.llm.selection import backend_for
from recall_core.store import derived, projects
from recall_core.store.reader import Store


def defer_from_command(recall: Recall, project: Project | None = None, *deferred: Job) -> None:
    """Run these jobs in the background, and the one that the handle's changes so far call for.

    A command has no host, so only a backend that the settings name will do.
    """
    changed = recall.changed_ids.copy()
    recall.changed_ids.clear()
    with contextlib.suppress(RecallError, OSError):  # Doctor reports a backend that cannot be used.
        if not (changed or deferred) or not backend_for(recall, recall.settings, None):
            return
        here = project or recall.project()
        due = [(here, job) for job in deferred]
        with recall.read() as store:
            for place, memories in _by_project(store, here, changed):
                if follow_up := job_after_change(memories):
                    due.append((place, follow_up))
        if due:
            cause = _empty_entry(recall, here)
            for place, job in due:
                jobs.post(recall.home, cause.replace(project=place), job)
            wake.wake_job_runner(recall.home, recall.environ, session_key("", cause.event.session))


def _by_project(store: Store, here: Project, ids: Sequence[str]) -> Iterator[tuple[Project, list[Memory]]]:
    """Group the memories that wait for a model. A command or the cockpit can change those of any project."""
    own = store.project_id(here)
    groups: dict[str | None, list[Memory]] = {}
    for memory in derived.awaiting_among(store, ids):
        groups.setdefault(memory.project_id or own, []).append(memory)
    for project_id, memories in groups.items():
        if place := here if project_id == own else projects.of_memory(store, memories[0]):
            yield place, memories


def bring_upkeep_forward(recall: Recall, project: Project) -> None:
    """Have the worker do its daily upkeep now. An empty entry starts it, which `recall flush` waits for."""
    with contextlib.suppress(OSError):  # The upkeep is due within a day in any case.
        (recall.home.state / "upkeep").unlink(missing_ok=True)
        journal.append(recall.home, _empty_entry(recall, project))
        wake.wake_worker(recall.home, recall.environ, for_new_work=True)


def _empty_entry(recall: Recall, project: Project) -> journal.Entry:
    event = Event(session=os.urandom(8).hex(), cwd=project.worktree)
    return journal.Entry(at=clock.now(), runtime="", project=project, settings=recall.settings, event=event)
