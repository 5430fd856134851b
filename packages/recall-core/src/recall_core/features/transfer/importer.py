"""Bringing a document's memories into the store, all of them or none."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import SCOPE_FIELDS, Change, Checkpoint, Memory, new_id
from recall_core.base.project import Project, locate
from recall_core.base.text import checksum, shorten
from recall_core.features.transfer.document import Document, ProjectEntry, Row
from recall_core.features.transfer.intake import ASKED_FOR_REVIEW, Intake
from recall_core.memories import imports
from recall_core.memories.screen import lost_a_credential, screened_checkpoint, screened_text
from recall_core.redaction import redact_data
from recall_core.store import plugin_tables, projects

#: Finds the project that a folder's name stands for, or makes one that waits for its repository.
PlaceByName = Callable[[Intake, str], Project]


def import_document(intake: Intake, document: Document, place: PlaceByName) -> None:
    transaction, report, now = intake.transaction, intake.report, clock.now()
    places = _Places(intake, document, place)
    seen: set[tuple[object, ...]] = set()
    taken_ids: set[str] = set()
    for number, row in enumerate(intake.each(document.memories), 1):
        try:
            memory = intake.admitted(memory_of(row, places.id_for(row), now))
        except RecallError as error:
            raise RecallError(f"Nothing was imported, because of memory #{number}. {error}") from None
        if memory.is_team_rule:  # only a backup has one, and the trust that it needs does not come with it
            continue
        likeness = (row.id, memory.project_id, memory.state, *_content(memory))
        same_id = transaction.with_ids([memory.id]) if row.id else []
        # The same memory, as this store has it. Under another project, the id is only taken.
        ours = next((each for each in same_id if each.project_id == memory.project_id), None)
        if ours and imports.fast_forward(transaction, memory, history_of(memory, row)):
            intake.updated.append(memory)
            report.updated += 1
        elif likeness in seen or _is_stored(intake, memory, row, ours):
            report.duplicates += 1
        else:
            if same_id or memory.id in taken_ids:
                memory = memory.replace(id=new_id())
            seen.add(likeness)
            taken_ids.add(memory.id)
            intake.add(memory, history_of(memory, row), diverged_from=ours)
            report.redacted += lost_a_credential(row.text, memory.text)
    if unknown := sorted({name for row in document.memories for name in row.model_extra or ()}):
        report.warnings.append(f"Unknown fields were passed over: {shorten(', '.join(unknown), 200)}.")
    intake.finish()
    for entry in document.projects:
        _import_rows(intake, entry, places.listed[entry.id])


def _import_rows(intake: Intake, entry: ProjectEntry, project_id: str | None) -> None:
    """Hand plugins the rows that they exported with a project, and warn of those that none took."""
    rows = {name: given for name, given in entry.rows.items() if given}
    transaction, added = intake.transaction, {}
    if rows and not intake.review:
        try:
            added = plugin_tables.merged_answers(
                transaction, "import_rows", rows=rows, project_id=project_id, transaction=transaction
            )
        except RecallError as error:
            raise RecallError(f"Nothing was imported. {error}") from None
    intake.report.plugin_rows += Counter(added)
    if left := shorten(", ".join(sorted(rows.keys() - added.keys())), 200):
        reason = "they cannot wait in review" if intake.review else "no installed plugin reads them"
        intake.report.warnings.append(f"The file's {left} were passed over, since {reason}.")


class _Places:
    """The store's project for each row. Creating it also brings in the projects' checkpoints."""

    def __init__(self, intake: Intake, document: Document, place: PlaceByName) -> None:
        self._place = place
        self._transaction = transaction = intake.transaction
        self._intake, self._current, self._all_here = intake, intake.project, intake.all_here
        self._adopted: set[str] = set()
        listed = {entry.id: self._adopt(entry) for entry in document.projects}
        # Look ids up only now: adopting one project can merge another into it.
        self.listed = {name: transaction.project_id(project) for name, project in listed.items()}
        self._by_path: dict[str | None, str] = {}

    def id_for(self, row: Row) -> str | None:
        if row.project is None and "project" in row.model_fields_set:
            return None
        if listed := self.listed.get(row.project_id or ""):
            return listed
        path = None if self._all_here else row.project
        if path not in self._by_path:
            if path and not os.path.isabs(os.path.expanduser(path)):
                raise RecallError("Its project is not an absolute path. Give one, or pass --here.")
            project = locate(os.path.expanduser(screened_text(path, "project"))) if path else self._current
            self._by_path[path] = self._id_of(project)
        return self._by_path[path]

    def _id_of(self, project: Project) -> str:
        stored = projects.find(self._transaction, project)
        if stored and not projects.is_waiting(self._transaction, stored):
            return stored.id
        return projects.register(self._transaction, project).id

    def _adopt(self, entry: ProjectEntry) -> Project:
        transaction = self._transaction
        root = screened_text(entry.root, "project root")
        aliases = tuple(screened_text(alias, "project alias") for alias in entry.aliases)
        project = Project(root=root, worktree=root, aliases=aliases or (f"path:{root}",))
        if self._all_here:
            project = self._current
            projects.register(transaction, project)
        elif project == projects.waiting(root):  # a repository may have claimed it since
            project = self._place(self._intake, root)
        # Two projects of one file stay apart, even if they have the same remote.
        elif (stored := projects.find(transaction, project)) and stored.id not in self._adopted:
            project = projects.as_project(transaction, stored)  # this store knows better where it is
        else:
            template = projects.StoredProject.from_dict(entry.as_dict())
            self._adopted.add(projects.adopt(transaction, project, template).id)
        for saved in entry.checkpoints:
            worktree = (
                project.worktree
                if saved.worktree == entry.root
                else screened_text(saved.worktree, "worktree")
            )
            there = project.replace(worktree=worktree)
            session = (saved.session or checksum(saved.remaining)) if saved.automatic else ""
            checkpoint = screened_checkpoint(Checkpoint.from_dict(saved.as_dict() | {"session": session}))
            if transaction.put_checkpoint(there, checkpoint, replaces=False):
                self._intake.report.rows += 1
                self._intake.report.checkpoints += 1
        return project


def memory_of(row: Row, project_id: str | None, now: str) -> Memory:
    values = row.as_dict()
    created_at = values["created_at"] or now
    return Memory.from_dict(
        values
        | {
            "id": row.id if row.id and re.fullmatch(r"[0-9a-f]{32}", row.id) else new_id(),
            "project_id": project_id,
            # Unlike a host's own ids, these could be anything.
            **{name: redact_data(values[name]) for name in ("runtime", "session", "source_hash")},
            **{name: values[name] or "" for name in SCOPE_FIELDS if name in row.model_fields_set},
            "created_at": created_at,
            "updated_at": values["updated_at"] or created_at,
            "valid_from": values["valid_from"] or created_at,
        }
    )


def _is_stored(intake: Intake, memory: Memory, row: Row, ours: Memory | None) -> bool:
    """True if the store has this very memory, even if it has been edited or deleted here since."""
    transaction = intake.transaction
    if ours and memory.text in (
        ours.text,
        *(step.before.get("text") for step in transaction.history(ours.id)),
    ):
        return True
    if not row.id and (memory.project_id, memory.text) in intake.former_texts:
        return True
    return any(
        _content(stored) == _content(memory)
        and (
            "state" not in row.model_fields_set
            or stored.state in (memory.state, row.state)
            or (row.state == "active" and stored.doubt == ASKED_FOR_REVIEW)
            or imports.was_held_back(transaction, stored)
        )
        for stored in intake.worded_like(memory)
    )


def _content(memory: Memory) -> tuple[object, ...]:
    """Return what tells memories apart. A fact's end is part of it, since a value can hold twice."""
    end = memory.triple and memory.valid_until
    return memory.text, memory.type, memory.fix, memory.limits, memory.triple, end


def history_of(memory: Memory, row: Row) -> list[Change]:
    return [
        Change.from_dict(step.as_dict() | {"memory_id": memory.id, "before": _safe(step.before)})
        for step in row.history
    ]


def _safe(before: dict[str, object]) -> dict[str, object]:
    # Each value alone: a field called `key` holds a slot's name, not a credential.
    return {name: redact_data(value) for name, value in before.items() if name in Memory.field_names}
