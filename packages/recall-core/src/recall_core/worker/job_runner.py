"""A session's job runner: a worker that was started in the session's environment and runs its model jobs."""

from __future__ import annotations

from pathlib import Path

from recall_core import journal
from recall_core.app import Recall
from recall_core.apply import lock, work
from recall_core.base.errors import RecallError
from recall_core.contexts.worker import JobContext
from recall_core.journal import jobs, notices, wake
from recall_core.llm.selection import backend_for
from recall_core.log import describe

JOURNAL_WAIT_SECONDS = 60
BRIEF_WAIT_SECONDS = 0.1


def serve(recall: Recall, session: str) -> None:
    """Apply the journal and run the jobs of the session with this key, until neither has anything left.

    Raises `Timeout` if the session already has a runner, which will do this work.
    """
    while True:
        with lock(wake.job_runner_lock(recall.home, session), BRIEF_WAIT_SECONDS):
            # Jobs are posted as entries are applied, so apply them or wait for the worker that is doing so.
            work(recall, JOURNAL_WAIT_SECONDS)
            for path in jobs.pending(recall.home, session):
                _run(recall, path)
        # Check the journal first, since a job is posted before its entry is removed.
        if not journal.pending(recall.home) and not jobs.pending(recall.home, session):
            return


def _run(recall: Recall, path: Path) -> None:
    try:
        cause, job = jobs.take(path)
        with recall.read() as store:
            is_paused = store.is_paused(cause.project)
        is_off = Recall(recall.environ).settings.llm.lower() == "off"  # It may have changed since the event.
        backend = None if is_paused or is_off else backend_for(recall, cause.settings, cause.runtime)
    except (ValueError, KeyError, RecallError) as error:
        recall.log.error("model", f"Dropped a job: {describe(error)}")
        return
    if backend:
        from recall_core.llm.model import Model  # It imports pydantic, which most runners never need.

        host_event = cause.event if backend.name == cause.runtime else None
        model = Model(recall, backend, cause.settings, host_event)
        plugins = recall.plugins_under(cause.settings)
        plugins.tell("on_job", job=job, event=cause.event, context=JobContext(recall, cause, plugins, model))
        for line in model.warnings:
            notices.post(recall.home, cause.runtime, cause.event.session, cause.project, line)
