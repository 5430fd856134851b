"""A session's model lane: a worker that was started in that session's environment, and runs its jobs."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from recall_core import background, clock, jobs, journal, notices
from recall_core.app import Recall
from recall_core.applying import lock, work
from recall_core.errors import RecallError
from recall_core.events import Event
from recall_core.jobs import Job
from recall_core.log import describe
from recall_core.models.choosing import backend_for
from recall_core.project import Project
from recall_core.sessions import session_key
from recall_core.worker_contexts import JobContext

JOURNAL_WAIT_SECONDS = 60
GLANCE_SECONDS = 0.1


def serve(recall: Recall, lane: str) -> None:
    """Raises `Timeout` if another process has the lane, and so will do all of this."""
    while True:
        with lock(background.lane_lock(recall.home, lane), GLANCE_SECONDS):
            work(recall, JOURNAL_WAIT_SECONDS)  # its jobs are posted by whichever worker applies the entry
            for path in jobs.pending(recall.home, lane):
                _run(recall, path)
        # In this order: a job is posted before its entry is removed.
        if not journal.pending(recall.home) and not jobs.pending(recall.home, lane):
            return


def defer_from_command(recall: Recall, project: Project, *deferred: Job) -> None:
    """No host saw a command, so only a backend that the settings name can run its jobs."""
    with contextlib.suppress(RecallError):  # doctor reports a backend that cannot be used
        if backend_for(recall, recall.settings, None):
            cause = _empty_entry(recall, project)
            for job in deferred:
                jobs.post(recall.home, cause, job)
            background.wake_lane(recall.home, recall.environ, session_key("", cause.event.session))


def bring_upkeep_forward(recall: Recall, project: Project) -> None:
    """It follows an entry, which is also what makes `recall flush` wait for it."""
    with contextlib.suppress(OSError):  # it is due within a day in any case
        (recall.home.state / "upkeep").unlink(missing_ok=True)
        journal.append(recall.home, _empty_entry(recall, project))
        background.wake_worker(recall.home, recall.environ, for_new_work=True)


def _empty_entry(recall: Recall, project: Project) -> journal.Entry:
    event = Event(session=os.urandom(8).hex(), cwd=project.worktree)
    return journal.Entry(at=clock.now(), runtime="", project=project, settings=recall.settings, event=event)


def _run(recall: Recall, path: Path) -> None:
    try:
        cause, job = jobs.take(path)
        with recall.read() as store:
            is_paused = store.is_paused(cause.project)
        is_off = Recall(recall.environ).settings.llm.lower() == "off"  # it may have been since
        backend = None if is_paused or is_off else backend_for(recall, cause.settings, cause.runtime)
    except (ValueError, KeyError, RecallError) as error:
        recall.log.error("model", f"Dropped a job: {describe(error)}")
        return
    if backend:
        from recall_core.models.model import Model  # brings pydantic, which most lanes never need

        model = Model(recall, backend, cause.settings, cause.event if backend.name == cause.runtime else None)
        plugins = recall.plugins_under(cause.settings)
        plugins.tell("on_job", job=job, event=cause.event, context=JobContext(recall, cause, plugins, model))
        for line in model.warnings:
            notices.post(recall.home, cause.runtime, cause.event.session, cause.project, line)
