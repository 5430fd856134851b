"""The janitor's round: when it is due, one question to a model, and the record of what came of it."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.events import Event
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.contexts.worker import JobContext, WorkerContext
from recall_core.features.hygiene import batches, changes, logbook
from recall_core.features.hygiene.changes import Action
from recall_core.features.hygiene.logbook import Logbook
from recall_core.features.hygiene.settings import JANITOR, JANITOR_INTERVAL_HOURS
from recall_core.journal.jobs import Job
from recall_core.store import listings
from recall_core.store.reader import Selection, Store

TASK = "hygiene.janitor"


class Round(Record):
    shown: int = 0
    #: Each action, and how it is described.
    done: Sequence[tuple[Action, str]] = ()
    failure: str = ""


def is_due(settings: Settings, book: Logbook) -> bool:
    # A clock that was set back must not put the next run off.
    hours = abs(clock.seconds_since(book.asked_at)) / 3600 if book.asked_at else float("inf")
    return bool(settings.value_of(JANITOR) and hours >= settings.value_of(JANITOR_INTERVAL_HOURS))


def waiting(store: Store, project: Project, settings: Settings, book: Logbook) -> list[str]:
    """The ids of the memories that it has yet to review."""
    return batches.unreviewed(batches.eligible(store, project, settings), book.reviewed)


def defer_if_due(event: Event, context: WorkerContext) -> None:
    store, project, settings = context.transaction, context.project, context.settings
    book = logbook.read(context.recall.home, store.project_id(project))
    if settings.llm != "off" and is_due(settings, book) and waiting(store, project, settings, book):
        context.defer(Job(task=TASK), Event.from_dict(event.as_dict()))


def run_if_due(job: JobContext) -> None:
    # Under the write lock, so that of two sessions that end a turn together only one spends a call.
    with job.write() as context:
        project_id = context.transaction.project_id(job.project)
        book = logbook.read(job.recall.home, project_id)
        if not is_due(job.settings, book):
            return
        logbook.write(job.recall.home, project_id, book.replace(asked_at=clock.now()))
    run(job, is_announced=True)


def run(job: JobContext, *, is_dry_run: bool = False, is_announced: bool = False) -> Round:
    # These bring pydantic, which a turn's end does not need.
    from recall_core.features.hygiene.question import MAX_ACTIONS, TIDY_MEMORIES, for_review
    from recall_core.features.hygiene.suggestions import tidy

    with job.recall.read() as store:
        project_id = store.project_id(job.project)
        marks = batches.eligible(store, job.project, job.settings)
        unseen = batches.unreviewed(marks, logbook.read(job.recall.home, project_id).reviewed)
        shown = batches.next_batch(store, job.project, marks, unseen)
    if not shown:
        return Round()
    answer = job.model.ask(TIDY_MEMORIES, for_review(shown))
    with job.write() as context:
        with changes.taken_back_if(is_dry_run, context.transaction):
            actions = tidy(context, shown, answer.actions) if answer else []
            done = [(action, action.described(context.transaction)) for action in actions]
        if is_announced:
            changes.announce(context, "Recall's janitor", actions, "recall janitor --status")
        book = logbook.read(job.recall.home, project_id)
        if answer:
            # At the limit there may be more to do, so the same memories get another turn.
            finished = shown if len(actions) < MAX_ACTIONS else []
            book = book.replace(actions=actions, reviewed=_reviewed(context, book, finished, actions))
    if not is_dry_run:
        outcome = job.model.failure.partition(":")[0]  # the detail is in the ledger
        book = book.replace(asked_at=clock.now(), backend=job.model.name, failure=outcome)
        logbook.write(job.recall.home, project_id, book)
    return Round(shown=len(shown), done=done, failure=job.model.failure)


def job_for_command(recall: Recall, backend_name: str | None) -> JobContext:
    from recall_core.llm.model import model_for_command

    model, project = model_for_command(recall, backend_name), recall.project()
    event = Event(session="", cwd=project.worktree)
    entry = journal.Entry(at=clock.now(), runtime="", project=project, settings=recall.settings, event=event)
    return JobContext(recall, entry, recall.plugins, model)


def _reviewed(
    context: WorkerContext, book: Logbook, finished: Sequence[Memory], actions: Sequence[Action]
) -> list[str]:
    """Return the marks of the memories reviewed so far. Inactive ones are dropped, to bound the file."""
    store = context.transaction
    own_wordings = store.with_ids([each.memory_id for each in actions if each.kind == "sharpened"])
    seen = {*book.reviewed, *(batches.mark_of(each.id, each.text) for each in (*finished, *own_wordings))}
    active = listings.texts(store, Selection())
    return [mark for row in active if (mark := batches.mark_of(row["id"], row["text"])) in seen]
