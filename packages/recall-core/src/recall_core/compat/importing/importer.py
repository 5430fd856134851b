"""Bringing claude-recall's rows into the store, each at most once."""

from collections.abc import Mapping

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.text import shorten, storable
from recall_core.compat.importing.converter import (
    KNOWN_TYPES,
    as_checkpoint,
    as_memory,
    mark_of,
    retired_state,
)
from recall_core.compat.importing.places import place
from recall_core.compat.importing.source import Export, Row
from recall_core.compat.importing.values import Value, read_value
from recall_core.features.transfer.intake import Intake
from recall_core.memories import imports
from recall_core.memories.screen import lost_a_credential
from recall_core.redaction import redact
from recall_core.store import activity, projects


def import_export(intake: Intake, export: Export, folders: Mapping[str, str]) -> None:
    importer = _Importer(intake, export, folders)
    left_out = list(export.damaged)
    intake.report.rows += len(left_out)
    for row in intake.each(export.memories):
        try:
            importer.take(row)
        except RecallError as error:
            # Its database cannot be mended by hand, so one bad row must not keep the rest out.
            left_out.append((row.key, str(error)))
    intake.report.left_out += [(shorten(redact(storable(key)), 80), reason) for key, reason in left_out]
    importer.finish()
    if unknown := sorted({row.type for row in export.memories} - KNOWN_TYPES):
        names = shorten(", ".join(unknown), 200)
        intake.report.warnings.append(f"Unknown types were taken for project-knowledge: {names}.")
    intake.report.other_tables = export.other_tables


class _Importer:
    def __init__(self, intake: Intake, export: Export, folders: Mapping[str, str]) -> None:
        self._intake, self._transaction, self._report = intake, intake.transaction, intake.report
        self._has_review = any(row.origin for row in export.memories)
        self._marks = {row["mark"] for row in self._transaction.query("SELECT mark FROM imported")}
        self._new_marks: list[str] = []
        self._id_by_key: dict[str | None, str] = {}
        self._id_by_content: dict[tuple[object, ...], str] = {}
        self._added: dict[str, Row] = {}
        self._retired: list[tuple[Memory, Memory, Row]] = []
        given_ids = dict.fromkeys(filter(None, map(_project_of, export.memories)))
        # One id's repository may claim what waits under another id. Settle that before any is relied on.
        for project in [place(intake, each, folders) for each in given_ids]:
            if project.git_dir:
                projects.register(self._transaction, project)
        self._places: dict[str | None, Project] = {each: place(intake, each, folders) for each in given_ids}
        if export.memories and not export.names_projects:
            projects.register(self._transaction, intake.project)
            self._places[None] = intake.project
        self._project_ids = {name: self._transaction.project_id(each) for name, each in self._places.items()}

    def take(self, row: Row) -> None:
        value = read_value(row.value)
        if row.type == "task-checkpoint":
            self._take_checkpoint(row, value)
            return
        memory = self._memory(row, value)
        self._id_by_key[row.key] = memory.id
        is_new = self._mark(memory.id)
        stored = next(iter(self._transaction.with_ids([memory.id])), None)
        if stored and self._was_retired_since(stored, row):
            self._retired.append((stored, memory, row))
        elif stored or not is_new:
            self._report.duplicates += 1
        elif duplicate := self._duplicate_of(memory):
            self._id_by_key[row.key] = duplicate
            self._report.duplicates += 1
        else:
            self._intake.add(memory)
            self._added[memory.id] = row
            given, kept = (value.text, value.fix, row.source_excerpt, value.error), memory.as_dict().values()
            self._report.redacted += lost_a_credential(str(given), str(kept))

    def finish(self) -> None:
        transaction, intake = self._transaction, self._intake
        intake.memories = [
            memory.replace(superseded_by=self._id_by_key.get(self._added[memory.id].superseded_by))
            for memory in intake.memories
        ]
        intake.finish()
        for memory in intake.memories:
            if (cited := self._added[memory.id].cite_count) > 0:
                activity.add_to_tally(transaction, memory.id, "cited", memory.updated_at, cited)
        for stored, memory, row in self._retired:
            successor = self._id_by_key.get(row.superseded_by)
            imports.retire(transaction, stored, memory.replace(superseded_by=successor))
            self._report.updated += 1
        sql = "INSERT INTO imported (mark) VALUES (?)"
        transaction.db.conn.executemany(sql, [(mark,) for mark in self._new_marks])

    def _memory(self, row: Row, value: Value) -> Memory:
        memory = as_memory(row, value, has_review=self._has_review)
        # Screen it as if it were active, so that restoring a retired one cannot skip review.
        memory = self._intake.admitted(memory.replace(project_id=self._project_ids.get(_project_of(row))))
        memory = memory.replace(id=mark_of(row.key, memory.text))
        if state := retired_state(row, value):
            until = clock.timestamp(row.superseded_at) if row.superseded_at else memory.updated_at
            return memory.replace(state=state, valid_until=until)
        return memory

    def _take_checkpoint(self, row: Row, value: Value) -> None:
        checkpoint, project = as_checkpoint(row, value), self._places.get(_project_of(row))
        if not (project and row.is_active):
            raise RecallError("The checkpoint is retired, or has no project.")
        mark = mark_of(row.key, *checkpoint.parts.values())
        if mark in self._marks:
            self._report.duplicates += 1
            return
        own = self._transaction.checkpoint(project)
        if own and not own.automatic:
            was_imported = mark_of(row.key, *own.parts.values()) in self._marks
            if not (was_imported and own.updated_at < checkpoint.updated_at):
                raise RecallError("The project has a checkpoint already.")
        self._mark(mark)
        self._transaction.put_checkpoint(project, checkpoint)
        self._report.checkpoints += 1

    def _mark(self, mark: str) -> bool:
        """Record a mark, and return False if it was there already.

        Marks outlive a purge, so that an erased memory is not imported again.
        """
        if mark in self._marks:
            return False
        self._marks.add(mark)
        self._new_marks.append(mark)
        return True

    def _was_retired_since(self, stored: Memory, row: Row) -> bool:
        """True if the row has been retired since it was imported, and the memory is unchanged here."""
        is_in_force = stored.state in ("active", "proposed")
        return is_in_force and not row.is_active and len(self._transaction.history(stored.id)) == 1

    def _duplicate_of(self, memory: Memory) -> str | None:
        """Return the id of a memory that says the same, from another key or learned by Recall itself."""
        for stored in self._transaction.same_wording(memory.text, memory.project_id):
            is_as_good = stored.state in (memory.state, "active") and stored.trusted >= memory.trusted
            if stored.fix == memory.fix and (is_as_good or stored.state in ("deleted", "rejected")):
                return stored.id
        content = (memory.project_id, memory.text, memory.type, memory.fix, memory.state, memory.trusted)
        first = self._id_by_content.setdefault(content, memory.id)
        return None if first == memory.id else first


def _project_of(row: Row) -> str | None:
    return None if row.scope == "universal" else (row.project_id or "").strip() or None
