"""A session's model lane: a worker that was started in that session's environment, and runs its jobs."""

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
GLANCE_SECONDS = 0.1


def serve(recall: Recall, lane: str) -> None:
    """Raises `Timeout` if another process has the lane, and so will do all of this."""
    while True:
        with lock(wake.job_runner_lock(recall.home, lane), GLANCE_SECONDS):
            work(recall, JOURNAL_WAIT_SECONDS)  # its jobs are posted by whichever worker applies the entry
            for path in jobs.pending(recall.home, lane):
                _run(recall, path)
        # In this order: a job is posted before its entry is removed.
        if not journal.pending(recall.home) and not jobs.pending(recall.home, lane):
            return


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
        from recall_core.llm.model import Model  # brings pydantic, which most lanes never need

        model = Model(recall, backend, cause.settings, cause.event if backend.name == cause.runtime else None)
        plugins = recall.plugins_under(cause.settings)
        plugins.tell("on_job", job=job, event=cause.event, context=JobContext(recall, cause, plugins, model))
        for line in model.warnings:
            notices.post(recall.home, cause.runtime, cause.event.session, cause.project, line)
