"""The contexts that a plugin is given in the worker: for a journal entry, for a job, and for `classify`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from recall_core.app import Recall
from recall_core.base.errors import StoreError
from recall_core.base.events import Event
from recall_core.base.memory import SHORT_ID_LENGTH, Draft, Memory, Remembered, Rule
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.base.sessions import SessionState, session_key
from recall_core.base.settings import Settings
from recall_core.contexts.model_work import job_after_change
from recall_core.journal import Entry, jobs, notices
from recall_core.journal.jobs import Job
from recall_core.memories.remember import remember
from recall_core.memories.transaction import Transaction
from recall_core.plugin.manager import Plugins
from recall_core.redaction import redact
from recall_core.store import database, derived

if TYPE_CHECKING:
    from recall_core.llm.model import Model


@public("ask_model")
class ClassifyContext(Record):
    """What a classifier knows beside the text."""

    project: Project
    settings: Settings
    #: None in the first pass, whose result is committed at once and must not wait for one.
    model: Model | None = None
    #: What the agent said and did just before, redacted. Given only with a model.
    previous_message: str = ""

    def ask_model(self, text: str, *backends: str) -> Sequence[Rule] | None:
        """The model's answer, for `classify` to return. None unless it is one of these backends'."""
        return None  # whoever supplies a model also supplies the question, in a subclass


@public("runtime_name", "project", "settings", "recall")
class _EntryContext:
    """The host, project and settings of the session that a journal entry came from."""

    def __init__(self, recall: Recall, entry: Entry, plugins: Plugins) -> None:
        self.runtime_name = entry.runtime
        self.project = entry.project
        self.settings = entry.settings
        #: When the event happened.
        self.at = entry.at
        self.details = entry.details
        self.recall = recall
        self.plugins = plugins
        self._entry = entry

    def write(self) -> AbstractContextManager[WorkerContext]:
        """Open a transaction. Do what is slow first, and then check that what was read has not changed."""
        return worker_context(self.recall, self._entry, self.plugins)


@public("plugins", "transaction", "remember", "notify", "defer")
class WorkerContext(_EntryContext):
    """A journal entry's transaction. Notices and jobs are also posted only if the transaction commits."""

    def __init__(self, recall: Recall, entry: Entry, plugins: Plugins, transaction: Transaction) -> None:
        super().__init__(recall, entry, plugins)
        self.transaction = transaction
        self.session = SessionState(recall.home, entry.runtime, entry.event.session)
        #: The line that answers the entry, if that is the user's decision. Its hook may be waiting for it.
        self.answer = ""
        #: What each plugin has left for `afterwards`.
        self.slow_work: list[tuple[str, Callable[[], None]]] = []
        self._notices: list[str] = []
        self._vague_ids: list[str] = []
        self._jobs: list[tuple[Entry, Job]] = []

    def remember(self, draft: Draft) -> Remembered:
        """Store a draft in the entry's project, as coming from the entry's host and session."""
        draft = draft.replace(runtime=self.runtime_name or None, session=self._entry.event.session)
        return remember(self.transaction, draft, self.project, self.settings)

    def notify(self, line: str) -> None:
        """Show the user a line at the session's next hook."""
        self._notices.append(line)

    def ask_to_restate(self, memory: Memory) -> None:
        """Have the agent ask the user, once, for a precise wording of a vague memory."""
        self._vague_ids.append(memory.id)

    def defer(self, job: Job, event: Event | None = None) -> None:
        """Have the job run later, with `event` or else the entry's own, unless it lacks a model."""
        if self.settings.llm != "off" or not job.needs_model:
            self._jobs.append((self._entry.replace(event=event or self._entry.event), job))

    def afterwards(self, plugin: str, work: Callable[[], None]) -> None:
        """Do slow work once the entry has committed. It stores through `write`, and may be done twice."""
        self.slow_work.append((plugin, work))

    def do_slow_work(self) -> None:
        """Do what was left for `afterwards`. Raises `StoreError` if it has to be tried again."""
        known = len(self.plugins.failures)
        for plugin, work in self.slow_work:
            with self.plugins.isolated(plugin, "afterwards"):
                work()
        if failure := next((each for each in self.plugins.failures[known:] if each.cause == "store"), None):
            raise StoreError(failure.message)

    def _after_commit(self) -> None:
        home = self.recall.home
        place = (self.runtime_name, self._entry.event.session, self.project)
        if self.answer:
            notices.post(home, *place, redact(self.answer), is_answer=True)
        for line in (*self._notices, *self.transaction.warnings):
            notices.post(home, *place, redact(line))
        for memory_id in self._vague_ids:
            notices.post_question(home, self.project, memory_id)
        for cause, job in self._jobs:
            jobs.post(home, cause, job)
        for change in self.transaction.changes:
            line = f"{change.memory_id[:SHORT_ID_LENGTH]} {change.action}"
            self.recall.log.info("worker", f"{line}, from {self.runtime_name or 'a command'}")


@public("model", "write")
class JobContext(_EntryContext):
    """A job's model. It holds no lock on the store, so that nothing waits while the model is asked."""

    def __init__(self, recall: Recall, entry: Entry, plugins: Plugins, model: Model) -> None:
        super().__init__(recall, entry, plugins)
        self.model = model

    def has_work_waiting(self) -> bool:
        """True if this session has a newer job, for which work that can wait should make way."""
        return bool(jobs.pending(self.recall.home, session_key(self.runtime_name, self._entry.event.session)))


@contextlib.contextmanager
def worker_context(recall: Recall, entry: Entry, plugins: Plugins) -> Iterator[WorkerContext]:
    """Open a transaction for an entry. Once it has committed, post its notices and jobs."""
    with database.transaction(recall.home, plugins, Transaction) as transaction:
        context = WorkerContext(recall, entry, plugins, transaction)
        yield context
    if transaction.changes and entry.settings.llm != "off":
        with contextlib.suppress(StoreError), recall.read() as store:  # the turn's end asks in any case
            awaiting = derived.awaiting_among(store, (change.memory_id for change in transaction.changes))
            if job := job_after_change(awaiting):
                context.defer(job, Event.from_dict(entry.event.as_dict()))  # without the prompt's text
    context._after_commit()
