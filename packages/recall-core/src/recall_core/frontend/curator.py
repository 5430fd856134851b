"""Looking through memories and changing them, for a person."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import get_args

from recall_core import purge as purging
from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.memory import GuardMode, Memory, MemoryType
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.contexts.background import defer_from_command
from recall_core.frontend import views
from recall_core.frontend.undo import Receipt, take_back
from recall_core.memories import curation, review
from recall_core.store import finding, projects, review_queue
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction


class _TakeBackError(Exception):
    """Rolls the transaction back."""


@public(
    "__init__",
    "projects",
    "find",
    "dossier",
    "count_waiting",
    "waiting",
    "waiting_versions",
    "edit",
    "delete",
    "purge",
    "restore",
    "decide",
    "undo",
)
class Curator:
    """Each change takes the `version` that was shown, and is refused if that is stale or an agent asks."""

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
            if query.strip():
                found = finding.find(store, query, selection, limit, offset)
            else:
                found = store.memories(selection, limit, offset)
            return views.entries(store, self._recall.settings, found)

    def dossier(self, memory_id: str) -> views.Dossier:
        with self._recall.read() as store, store.unchanging():
            [entry] = views.entries(store, self._recall.settings, [store.get(memory_id)])
            return views.dossier(store, self._recall.settings, entry)

    def count_waiting(self, project: Project | None, *, with_quiet: bool = False) -> int:
        """Proposals that have gone unanswered for a week count only `with_quiet`, as `waiting` lists them."""
        with self._recall.read() as store:
            return len(review_queue.ids(store, project, with_quiet=with_quiet))

    def waiting(self, project: Project | None, *, limit: int, offset: int = 0) -> list[views.Waiting]:
        """The queue of `recall review`, for a project or for all."""
        with self._recall.read() as store, store.unchanging():
            found = store.with_ids(review_queue.ids(store, project, with_quiet=True)[offset : offset + limit])
            return [views.waiting(store, each) for each in views.entries(store, self._recall.settings, found)]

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
    ) -> Receipt:
        """What is None stays as it is."""
        _require_one_of(get_args(MemoryType), type, "A memory's type")
        _require_one_of(get_args(GuardMode), guard_mode, "A guard's mode")

        def change(transaction: Transaction, seen: Sequence[Memory]) -> list[Memory]:
            [memory] = seen
            if text is not None or type:
                memory = curation.edit(transaction, memory, text, type)
            return [curation.set_guard_mode(transaction, memory, guard_mode) if guard_mode else memory]

        return self._change("edit memories", {memory_id: version}, change)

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

    def _change(
        self,
        action: str,
        versions: Mapping[str, str],
        change: Callable[[Transaction, Sequence[Memory]], Sequence[Memory]],
        *,
        is_dry_run: bool = False,
    ) -> Receipt:
        self._recall.require_user(action)
        with contextlib.suppress(_TakeBackError), self._recall.write() as transaction:
            seen = [_as_shown(transaction, *each) for each in versions.items()]
            with transaction.committed() as committed:
                receipt = Receipt(transaction, committed, change(transaction, seen))
            if is_dry_run:
                raise _TakeBackError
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
