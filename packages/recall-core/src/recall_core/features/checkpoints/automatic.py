"""Keeping a session's automatic checkpoint in step with its to-do list, without a model."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base.events import Event, Outcome, SessionEnd, Task
from recall_core.base.memory import Checkpoint
from recall_core.base.sessions import SessionState, session_key
from recall_core.contexts.worker import WorkerContext
from recall_core.features.checkpoints import progress, rows, takeover, todo_lists
from recall_core.journal.jobs import Job
from recall_core.memories.screen import screened_checkpoint

SUMMARISE = "checkpoints.summarise"


def follow(event: Event, context: WorkerContext) -> None:
    work = SessionWork(event, context)
    work.heard_from(is_at_work=not isinstance(event, SessionEnd) or event.is_sent_back)
    if isinstance(event, Outcome):
        work.used_tool(event)
    elif isinstance(event, SessionEnd) and event.is_sent_back:
        work.sent_back(event)
    elif isinstance(event, SessionEnd):
        work.ended(event)
    work.save()


class SessionWork:
    """One session's progress and checkpoint, within one transaction."""

    def __init__(self, event: Event, context: WorkerContext) -> None:
        self._context, self._transaction = context, context.transaction
        self._key = session_key(context.runtime_name, event.session)
        self._state = SessionState(context.recall.home, context.runtime_name, event.session)
        self.progress = progress.load(context.transaction, self._key)

    def heard_from(self, *, is_at_work: bool) -> None:
        self._update(at=self._context.at, worktree=self._context.project.worktree, has_ended=False)
        takeover.give_back(self._transaction, self._key, is_at_work=is_at_work)

    def used_tool(self, outcome: Outcome) -> None:
        call = outcome.call
        if not (call.tasks or call.lists_all_tasks):
            self._update(has_worked=True)
        # A sub-agent's whole list is its own; single tasks are on a list that it shares with its parent.
        elif outcome.status in ("ok", "unknown") and not (outcome.subagent and call.lists_all_tasks):
            self._update(uses_todo_tool=True)
            self._change_list(() if call.lists_all_tasks else self.progress.tasks, call.tasks)

    def sent_back(self, end: SessionEnd) -> None:
        """Keep what the answer lists as open, which the next may not repeat. It cannot finish the work."""
        checklist = () if self.progress.uses_todo_tool else todo_lists.checklist_in(end.last_message)
        if any(task.status == "open" for task in checklist):
            self._change_list((), checklist)

    def ended(self, end: SessionEnd) -> None:
        self._update(has_ended=end.reason in ("exit", "system"))
        if not self.progress.uses_todo_tool and (checklist := todo_lists.checklist_in(end.last_message)):
            self._change_list((), checklist)
        elif not self.progress.uses_todo_tool and todo_lists.says_all_is_done(end.last_message):
            self._change_list((), [task.replace(status="done") for task in self.progress.tasks])
        # Some hosts cannot tell the system's end from the user's, and report both as an exit.
        if end.reason == "system":
            self._execute("DELETE FROM checkpoints WHERE session = ? AND NOT confirmed")
            self._execute("UPDATE checkpoints SET may_be_running = 0 WHERE session = ?")
        elif end.reason != "turn":
            self._confirm()
            if self.progress.has_worked:
                self._update(has_worked=False, asked_at=self._context.at)
                self._context.defer(Job(task=SUMMARISE))

    def summarised(self, *, completed: str, remaining: str, blockers: str) -> None:
        """Save a model's summary. If nothing remains, the work is finished and the checkpoint goes."""
        if not remaining:
            self._update(judged_finished=True)
            self._drop()
        elif not self._has("taken_over"):
            self._put(completed=completed, remaining=remaining, blockers=blockers, confirmed=True)
        self._take_over(f"{completed} {remaining}")

    def save(self) -> None:
        progress.save(self._transaction, self.progress)

    def _change_list(self, base: Sequence[Task], changes: Sequence[Task]) -> None:
        tasks = todo_lists.changed(base, changes)
        if tasks != self.progress.tasks:
            self._update(tasks=tasks, judged_finished=False, asked_at=None)
            self._put_list(confirmed=self._has("confirmed"))
            if all(task.status == "done" for task in tasks):
                self._take_over()

    def _confirm(self) -> None:
        """Make the checkpoint final. One that already is keeps its date, so a brief return renews nothing."""
        if self._has("may_be_running"):
            sql = "UPDATE checkpoints SET confirmed = 1, may_be_running = ?, updated_at = ? WHERE session = ?"
            self._execute(sql, not self.progress.has_ended, self._context.at)
            self._take_over()
        elif not (self._has("confirmed") or self.progress.judged_finished) and self._put_list(confirmed=True):
            self._take_over()

    def _put_list(self, *, confirmed: bool) -> bool:
        """Save the to-do list as the checkpoint. If nothing on it remains, delete it and return False."""
        completed, remaining = (todo_lists.worded(self.progress.tasks, status) for status in ("done", "open"))
        if remaining:
            self._put(completed=completed, remaining=remaining, blockers="", confirmed=confirmed)
        else:
            self._drop()
        return bool(remaining)

    def _put(self, *, completed: str, remaining: str, blockers: str, confirmed: bool) -> None:
        checkpoint = Checkpoint(
            completed=completed,
            remaining=remaining,
            blockers=blockers,
            updated_at=self._context.at,
            session=self._key,
            confirmed=confirmed,
            may_be_running=not self.progress.has_ended,
        )
        rows.put(self._transaction, self._context.project, screened_checkpoint(checkpoint))

    def _drop(self) -> None:
        self._execute("DELETE FROM checkpoints WHERE session = ?")

    def _take_over(self, summary: str = "") -> None:
        account = " ".join([summary, *(task.text for task in self.progress.tasks)])
        takeover.take_over(self._transaction, self._context.project, self._state, self._context.at, account)

    def _has(self, flag: str) -> bool:
        """True if the session has a checkpoint with this flag set."""
        sql = f"SELECT 1 FROM checkpoints WHERE session = ? AND {flag}"
        return bool(self._transaction.query(sql, [self._key]))

    def _execute(self, sql: str, *values: object) -> None:
        """Run a statement whose last parameter is the session's key."""
        self._transaction.db.execute(sql, [*values, self._key])

    def _update(self, **changes: object) -> None:
        self.progress = self.progress.replace(**changes)
