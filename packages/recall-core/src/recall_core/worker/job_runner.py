"""A session's job runner: a worker that was started in the session's environment and runs its jobs."""

from __future__ import annotations

from recall_core import journal
from recall_core.app import Recall
from recall_core.apply import lock, work
from recall_core.base.errors import RecallError
from recall_core.contexts.worker import JobContext
from recall_core.journal import jobs, notices, wake
from recall_core.journal.jobs import Job
from recall_core.llm.selection import backend_for
from recall_core.log import describe
from recall_core.redaction import redact

JOURNAL_WAIT_SECONDS = 60
BRIEF_WAIT_SECONDS = 0.1
_LAST_TASKS = (jobs.DERIVE_CHANGED, jobs.DERIVE)


def serve(recall: Recall, session: str) -> None:
    """Apply the journal and run the jobs of the session with this key, until neither has anything left.

    Raises `Timeout` if the session already has a runner, which will do this work.
    """
    without_model: list[tuple[journal.Entry, Job]] = []
    try:
        while True:
            with lock(wake.job_runner_lock(recall.home, session), BRIEF_WAIT_SECONDS):
                # Jobs are posted as entries are applied, so apply them or wait for the worker that does.
                work(recall, JOURNAL_WAIT_SECONDS)
                without_model += _run_pending(recall, session)
            # Check the journal first, since a job is posted before its entry is removed.
            if not journal.pending(recall.home) and not jobs.pending(recall.home, session):
                return
    finally:  # The lock is free by now, so the session's later jobs do not wait behind these.
        for cause, job in without_model:
            _run_in_background(recall, cause, job)


def _run_pending(recall: Recall, session: str) -> list[tuple[journal.Entry, Job]]:
    """Run the session's jobs, oldest first, but those that derive from memories last.

    The others may reword a memory or add one. So each memory is asked about once, and several share a call.
    Jobs that need no model are returned, and not run.
    """
    without_model = []
    held: dict[tuple[str, str], tuple[journal.Entry, Job]] = {}
    while (paths := jobs.pending(recall.home, session)) or held:
        if not paths:
            _run(recall, *held.pop(min(held, key=lambda key: _LAST_TASKS.index(key[0]))))
            continue
        try:
            cause, job = jobs.take(paths[0])
        except (ValueError, KeyError, RecallError, FileNotFoundError) as error:
            recall.log.error("model", f"Dropped a job: {describe(error)}")
            continue
        if not job.needs_model:
            without_model.append((cause, job))
            continue
        if job.task not in _LAST_TASKS:
            _run(recall, cause, job)
            continue
        key = (job.task, cause.project.root)
        if job.task == jobs.DERIVE_CHANGED and key in held:
            job = job.replace(data={"memories": [*held[key][1].data["memories"], *job.data["memories"]]})
        held[key] = (cause, job)
    return without_model


def _run_in_background(recall: Recall, cause: journal.Entry, job: Job) -> None:
    plugins, event = recall.plugins_under(cause.settings), cause.event
    for _, lines in plugins.ask_for_many("on_background_job", str, job=job, event=event, recall=recall):
        for line in lines:
            notices.post(recall.home, cause.runtime, event.session, cause.project, redact(line))


def _run(recall: Recall, cause: journal.Entry, job: Job) -> None:
    try:
        with recall.read() as store:
            is_paused = store.is_paused(cause.project)
        is_off = Recall(recall.environ).settings.llm.lower() == "off"  # It may have changed since the event.
        backend = None if is_paused or is_off else backend_for(recall, cause.settings, cause.runtime)
    except RecallError as error:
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
