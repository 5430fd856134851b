"""What a plugin needs to keep several of one user's stores alike."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.guard import guard_from
from recall_core.base.memory import Change, Checkpoint, Memory
from recall_core.base.public import public
from recall_core.contexts.background import bring_upkeep_forward
from recall_core.features.transfer import document, exporter, importer
from recall_core.language.traces import Traces
from recall_core.memories import curation, replicas
from recall_core.memories.derivation import BATCH
from recall_core.memories.screen import screened_checkpoint
from recall_core.memories.transaction import Transaction
from recall_core.plugin import guard_kinds
from recall_core.purge import plan, relayed
from recall_core.store import backups, database, derived, projects, shared_projects, stamps
from recall_core.store.reader import Store

#: A memory as `recall export` writes it, with its `history`, and with models' `answers` about it.
Row = Mapping[str, Any]


@public(
    "__init__",
    "stamps",
    "rows",
    "put",
    "find_pairs",
    "reconcile",
    "on_copy",
    "erase",
    "projects",
    "find_or_add_project",
    "checkpoints",
    "put_checkpoint",
    "drop_checkpoint",
    "plan_purge",
    "purge",
    "start_upkeep",
)
class Replicas:
    """A store's memories, projects and checkpoints, in the form in which they go to another store and back.

    The methods that write need a `Transaction`.
    """

    def __init__(self, recall: Recall, store: Store) -> None:
        self._recall, self._store = recall, store

    def stamps(self, start: str = "") -> Mapping[str, tuple[str | None, str, str]]:
        """By a memory's id: its project's id, and two marks that change with its history and its answers.

        It covers the ids that begin with `start`, except those of memories that belong to a checkout.
        """
        return stamps.of_memories(self._store, start)

    def rows(self, memory_ids: Sequence[str]) -> dict[str, Row]:
        """Return those of these memories that the store has, by id."""
        answers = stamps.answers_about(self._store, memory_ids)
        return {
            memory.id: memory.as_dict()
            | {"history": exporter.history_of(self._store, memory.id), "answers": answers[memory.id]}
            for memory in self._store.with_ids(memory_ids)
        }

    def put(
        self, rows: Sequence[Row], answers: Mapping[str, Mapping[str, Any]] | None = None
    ) -> dict[str, str]:
        """Screen memories as an import does, and store each with its history in place of the one here.

        `answers` has models' answers by a memory's id, whether or not it is among the `rows`. A guard among
        them is proved again before use. Returns the reason for each row that was refused, by id.
        Call `reconcile` afterwards.
        """
        stored = {memory.id: memory for memory in self._store.with_ids([row["id"] for row in rows])}
        arrived, refused = [], {}
        for row in rows:
            try:
                arrived.append(self._admitted(row, stored.get(row["id"])))
            except RecallError as error:
                refused[row["id"]] = str(error)
        replicas.take(self._transaction, arrived)
        if answers:
            replicas.take_answers(self._transaction, answers)
        return refused

    def find_pairs(self, ours: Collection[str], theirs: Collection[str]) -> Sequence[tuple[str, str]]:
        """Return the twins and opposites between memories changed here and those that have been `put`.

        It searches once for each memory of the smaller side, so do it `on_copy` if both are large.
        """
        return replicas.related_pairs(self._transaction, ours, theirs)

    def reconcile(
        self, ours: Collection[str], theirs: Collection[str], pairs: Collection[tuple[str, str]]
    ) -> Sequence[Change]:
        """Join the twins and hold back the opposites among the `pairs` of two sides.

        Every store decides a pair alike, whatever the clocks. Returns the steps that it took.
        """
        return replicas.reconcile_sides(self._transaction, ours, theirs, pairs)

    def erase(self, memory_ids: Sequence[str]) -> None:
        """Remove memories as `recall clear` does, after a backup."""
        if doomed := self._store.with_ids(memory_ids):
            backups.before_clear(self._recall.home, doomed)
            curation.erase(self._transaction, doomed)

    def projects(self) -> Mapping[str, tuple[str, Sequence[str], bool]]:
        """By a project's id: its name, the aliases that other machines know it by, and whether it is here.

        The main alias is first. A project with neither a remote nor a `project_id` setting has none.
        """
        return shared_projects.every(self._store)

    def find_or_add_project(self, aliases: Sequence[str]) -> str:
        """Return the id of the project that has one of these aliases, or of a new one that awaits a clone."""
        return shared_projects.wait_for(self._transaction, aliases)

    def checkpoints(self, project_id: str) -> list[tuple[str, Checkpoint]]:
        """Return a project's checkpoints, each with its linked worktree's name, or "" in a main checkout."""
        return [(self._name_of(project_id, path), each) for path, each in self._checkpoints(project_id)]

    def put_checkpoint(self, project_id: str, worktree: str, fields: Mapping[str, Any]) -> bool:
        """Screen a checkpoint and store it. False if the project has no worktree of that name here."""
        try:
            saved = document.SavedWork.model_validate({**fields, "worktree": "."})
        except ValidationError as error:
            raise _refusal(error) from None
        checkpoint = screened_checkpoint(Checkpoint.from_dict(saved.as_dict()))
        if path := shared_projects.worktrees(self._store, project_id).get(worktree):
            self._save(project_id, path, checkpoint)
        return bool(path)

    def drop_checkpoint(self, project_id: str, checkpoint: Checkpoint) -> None:
        """Remove one of those that `checkpoints` returned."""
        for path in [path for path, each in self._checkpoints(project_id) if each == checkpoint]:
            self._save(project_id, path, checkpoint.replace(**dict.fromkeys(checkpoint.parts, "")))

    @staticmethod
    def on_copy(recall: Recall) -> AbstractContextManager[Transaction]:
        """Open a transaction on a copy of the store in memory. It keeps no other writer waiting."""
        return database.transaction_on_copy(recall.home, recall.plugins, Transaction)

    @staticmethod
    def plan_purge(
        recall: Recall,
        rows: Sequence[Row],
        memory_ids: Sequence[str],
        seals: Sequence[str],
        places: Iterable[str],
    ) -> tuple[list[str], Traces]:
        """Return the ids and traces that a purge would erase if the store also had these rows.

        `seals` are from `Traces.seals`, and open if one of the `places` has their text. Nothing is changed.
        """
        with Replicas.on_copy(recall) as copy:
            earlier = {
                each.id: derived.source_of(each) for each in copy.with_ids([row["id"] for row in rows])
            }
            Replicas(recall, copy).put(rows)
            # Only a commit derives again, and the guards of a replaced wording would seem to need its words.
            stored = copy.with_ids(list(earlier))
            derived.delete(copy, [each.id for each in stored if derived.source_of(each) != earlier[each.id]])
            known = plan.known_among(recall.home, copy, memory_ids)
            found = plan.plan_for(recall.home, copy, known, relayed.texts_of(copy, seals, places))
        return [memory.id for memory in found.memories], found.traces

    @staticmethod
    def purge(
        recall: Recall, memory_ids: Sequence[str], seals: Sequence[str], places: Iterable[str] = ()
    ) -> Sequence[str]:
        """Repeat another home's purge in this one. Returns a sentence for each trace that remains.

        A seal opens if the home has its text, or one of the `places` does.
        """
        return relayed.carry_out(recall, memory_ids, seals, places)

    @staticmethod
    def start_upkeep(recall: Recall) -> None:
        """After a commit: start the upkeep if so much has arrived that some of it has no triggers yet."""
        if len(set(recall.changed_ids)) > BATCH:
            bring_upkeep_forward(recall, recall.project(recall.home.path))

    @property
    def _transaction(self) -> Transaction:
        if not isinstance(self._store, Transaction):
            raise TypeError("This changes the store, so Replicas needs the transaction of `recall.write()`.")
        return self._store

    def _admitted(self, given: Row, stored: Memory | None) -> tuple[Memory, list[Change]]:
        try:
            row = document.Row.model_validate(given)
        except ValidationError as error:
            raise _refusal(error) from None
        memory = importer.memory_of(row, row.project_id, clock.now())
        if memory.id != row.id or not row.history or memory.belongs_to_checkout:
            raise RecallError("It has no id or no history, or belongs to another machine's checkout.")
        safe = replicas.admitted(memory, stored, self._recall.settings)
        for guard in safe.guards or ():
            guard_kinds.validate(self._store.plugins, guard_from(guard))
        return safe, importer.history_of(safe, row)

    def _checkpoints(self, project_id: str) -> Iterator[tuple[str, Checkpoint]]:
        for path, saved in self._store.checkpoints_by_worktree(project_id).items():
            yield from ((path, each) for each in saved)

    def _name_of(self, project_id: str, path: str) -> str:
        stored = projects.with_id(self._store, project_id)
        is_main = (stored and stored.root == path) or Path(path, ".git").is_dir()
        return "" if is_main else os.path.basename(path)

    def _save(self, project_id: str, path: str, checkpoint: Checkpoint) -> None:
        if stored := projects.with_id(self._store, project_id):
            project = projects.as_project(self._store, stored)
            self._transaction.put_checkpoint(project.replace(worktree=path), checkpoint)


def _refusal(error: ValidationError) -> RecallError:
    first = error.errors(include_input=False)[0]
    return RecallError(f"Its {'.'.join(map(str, first['loc']))} is not valid: {first['msg']}.")
