"""Looking through memories and changing them, for a person."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args

from recall_core import purge as purging
from recall_core.app import Recall
from recall_core.apply import apply_waiting_events
from recall_core.base import clock
from recall_core.base.errors import RecallError, TakeBackError
from recall_core.base.memory import SCOPE_FIELDS, Draft, GuardMode, Memory, MemoryType
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.contexts.background import defer_from_command
from recall_core.frontend import views
from recall_core.frontend.undo import Receipt, take_back
from recall_core.journal.jobs import COMPARE, Job
from recall_core.memories import curation, enforcement, review, scopes
from recall_core.memories.remember import remember
from recall_core.memories.screen import screened_guards
from recall_core.store import finding, projects, review_queue
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction


@public(
    "__init__",
    "projects",
    "find",
    "count",
    "dossier",
    "count_waiting",
    "waiting",
    "waiting_versions",
    "stops",
    "add",
    "edit",
    "delete",
    "purge",
    "restore",
    "decide",
    "undo",
)
class Curator:
    """Lists and changes memories for a front end.

    Each change takes the `version` that was shown, and is refused if that is stale or an agent asks.
    """

    def __init__(self, recall: Recall) -> None:
        self._recall = recall

    def projects(self) -> dict[str, Project]:
        """Every project in the store, by id."""
        with self._recall.read() as store:
            return {stored.id: projects.as_project(store, stored) for stored in projects.every(store)}

    def find(
        self, selection: Selection, query: str = "", *, limit: int, offset: int = 0
    ) -> list[views.Entry]:
        """The best matches first, or without a query the newest."""
        with self._recall.read() as store, store.unchanging():
            selection = views.in_force(self._recall, store, selection)
            if query.strip():
                found = finding.find(store, query, selection, limit, offset)
            else:
                found = store.memories(selection, limit, offset)
            return views.entries(self._recall, store, found)

    def count(self, selection: Selection) -> int:
        """How many `find` lists without a query."""
        with self._recall.read() as store:
            return store.count(views.in_force(self._recall, store, selection))

    def dossier(self, memory_id: str) -> views.Dossier:
        self._catch_up()
        with self._recall.read() as store, store.unchanging():
            [entry] = views.entries(self._recall, store, [store.get(memory_id)])
            return views.dossier(self._recall, store, entry)

    def count_waiting(self, project: Project | None, *, with_quiet: bool = False) -> int:
        """Count what waits for review. Proposals unanswered for a week count only `with_quiet`."""
        with self._recall.read() as store:
            return len(review_queue.ids(store, project, with_quiet=with_quiet))

    def waiting(self, project: Project | None, *, limit: int, offset: int = 0) -> list[views.Waiting]:
        """The queue of `recall review`, for a project or for all."""
        with self._recall.read() as store, store.unchanging():
            found = store.with_ids(review_queue.ids(store, project, with_quiet=True)[offset : offset + limit])
            return [views.waiting(store, each) for each in views.entries(self._recall, store, found)]

    def stops(
        self, project: Project | None, memory_id: str | None = None, *, limit: int, offset: int = 0
    ) -> list[enforcement.Stop]:
        """The stops in a project or in all, by one rule or by any, the latest first."""
        self._catch_up()
        with self._recall.read() as store, store.unchanging():
            memory = store.get(memory_id) if memory_id else None
            return enforcement.stops(store, memory, project, offset + limit)[offset:]

    def add(self, draft: Draft, project: Project) -> Receipt:
        """Store a draft, as `recall store` does. Raises `RecallError` if it is refused."""
        _require_one_of(get_args(MemoryType), draft.type, "A memory's type")

        def change(transaction: Transaction, _: object) -> list[Memory]:
            result = remember(transaction, draft, project, self._recall.settings)
            if result.memory is None:
                raise RecallError(result.reason)
            return [result.memory]

        receipt = self._change("add rules", {}, change)
        for memory in receipt.memories:
            if memory.state == "active" and memory.times_taught == 1:
                defer_from_command(self._recall, project, Job(task=COMPARE, data={"memory": memory.id}))
        return receipt

    def waiting_versions(self, project: Project | None, *, as_of: int | None = None) -> dict[str, str]:
        """The version of all that waits, by id. `as_of`, a revision, leaves out what changed later."""
        with self._recall.read() as store, store.unchanging():
            later = set() if as_of is None else review_queue.changed_after(store, as_of)
            waiting = review_queue.ids(store, project, with_quiet=True)
            found = store.with_ids([each for each in waiting if each not in later])
            return {memory.id: views.version_of(store, memory) for memory in found}

    def edit(
        self,
        memory_id: str,
        version: str,
        *,
        text: str | None = None,
        type: MemoryType | None = None,
        guard_mode: GuardMode | None = None,
        guards: Sequence[Mapping[str, Any]] | None = None,
        scope: Mapping[str, str] | None = None,
        project: Project | Literal["all"] | None = None,
        is_approved: bool = False,
        is_dry_run: bool = False,
    ) -> Receipt:
        """Change a memory in one transaction. What is None stays as it is.

        In `scope`, "" removes the `folder`, `branch` or `until`.
        With `is_approved`, what the memory waits for is granted too, unless the edit has settled that.
        """
        _require_one_of(get_args(MemoryType), type, "A memory's type")
        _require_one_of(get_args(GuardMode), guard_mode, "A guard's mode")
        limits: dict[str, str | None] = {}
        for name, value in (scope or {}).items():
            _require_one_of(SCOPE_FIELDS, name, "A part of a scope")
            limits[name] = scopes.checked(name, value, clock.today())

        def change(transaction: Transaction, seen: Sequence[Memory]) -> list[Memory]:
            [memory] = seen
            asked = review.question_about(transaction, memory)
            if project:
                limits["project_id"] = (
                    None if project == "all" else projects.register(transaction, project).id
                )
            if text is not None or type or limits:
                memory = curation.edit(transaction, memory, text, type, limits)
            if is_approved:
                memory = review.approve_if_still_asked(transaction, memory, asked)
            if guards is not None:
                transaction.just_added_ids.add(memory.id)  # no warning of what was asked for
                memory = curation.set_guards(transaction, memory, screened_guards(guards))
            return [curation.set_guard_mode(transaction, memory, guard_mode) if guard_mode else memory]

        return self._change("edit memories", {memory_id: version}, change, is_dry_run=is_dry_run)

    def delete(self, memory_id: str, version: str) -> Receipt:
        return self._change(
            "delete memories", {memory_id: version}, lambda t, seen: [curation.delete(t, seen[0], "user")]
        )

    def purge(self, memory_id: str, version: str, *, is_dry_run: bool = False) -> purging.Purged:
        """Erase a memory for good, as `recall delete --purge` does. A dry run gives only `memories`."""
        self._recall.require_user("delete memories")

        def check(store: Store, plan: object = None) -> None:
            _as_shown(store, memory_id, version)

        if not is_dry_run:
            return purging.purge(self._recall, [memory_id], check=check)
        with self._recall.read() as store:
            check(store)
        return purging.Purged(memories=purging.preview(self._recall, [memory_id]).memories)

    def restore(self, memory_id: str, version: str) -> Receipt:
        return self._change(
            "restore memories", {memory_id: version}, lambda t, seen: [curation.restore(t, seen[0])]
        )

    def decide(self, versions: Mapping[str, str], *, is_approved: bool, is_dry_run: bool = False) -> Receipt:
        """Approve or reject memories, given by id with their versions: all of them or none."""
        return self._change(
            "approve or reject memories",
            versions,
            lambda t, seen: review.carry_out(t, seen, is_approved=is_approved).decided,
            is_dry_run=is_dry_run,
        )

    def undo(self, receipt: Receipt) -> Sequence[str]:
        """Put back all that the change touched, and return any warnings. Refused if it has changed since."""
        self._recall.require_user("undo changes to memories")
        with self._recall.write() as transaction:
            take_back(transaction, receipt)
        return transaction.warnings

    def _catch_up(self) -> None:
        """Apply the journal, in which a stop or a delivery waits until its turn ends."""
        if not self._recall.read_only:
            apply_waiting_events(self._recall)

    def _change(
        self,
        action: str,
        versions: Mapping[str, str],
        change: Callable[[Transaction, Sequence[Memory]], Sequence[Memory]],
        *,
        is_dry_run: bool = False,
    ) -> Receipt:
        self._recall.require_user(action)
        with contextlib.suppress(TakeBackError), self._recall.write() as transaction:
            seen = [_as_shown(transaction, *each) for each in versions.items()]
            with transaction.committed() as committed:
                receipt = Receipt(transaction, committed, change(transaction, seen))
            if is_dry_run:
                raise TakeBackError
        defer_from_command(self._recall)
        return receipt


def _require_one_of(choices: Sequence[str], given: str | None, subject: str) -> None:
    if given is not None and given not in choices:
        raise RecallError(f"{subject} is one of: {', '.join(choices)}.")


def _as_shown(store: Store, memory_id: str, version: str) -> Memory:
    memory = store.get(memory_id)
    if views.version_of(store, memory) != version:
        raise RecallError(
            f"{memory.short_id} changed after it was shown to you, so nothing was done. Look at it again."
        )
    return memory
