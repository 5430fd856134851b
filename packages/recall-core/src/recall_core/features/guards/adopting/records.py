"""Keeping the tables of adoption in step with erasing, clearing, moving, exports and imports."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

from recall_core.base.errors import RecallError
from recall_core.base.memory import GuardMode, Memory
from recall_core.base.project import Project
from recall_core.features.guards.followed import tables
from recall_core.features.guards.followed.tables import Entry
from recall_core.memories.screen import screened_text
from recall_core.store import erasure, projects
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.language.traces import Traces
    from recall_core.store.writer import Transaction

Rows = Mapping[str, Sequence[Mapping[str, Any]]]
FILES, RULES = "adopted files", "adopted lines"


def erase(transaction: Transaction, memories: Sequence[Memory], traces: Traces | None) -> None:
    """Keep an erased rule from being adopted again, and in a purge drop the paths that have its `traces`."""
    if not tables.exist(transaction):
        return
    for rule in (each for each in memories if each.is_adopted and each.source_hash):
        tables.put(transaction, rule.project_id, [Entry(rule.source_hash or "", "declined")])
    if traces:
        erasure.delete_rows(transaction, "followed_files", ["path"], traces)
        erasure.delete_rows(transaction, "followed_checkouts", ["worktree", "checksums"], traces)


def forget(transaction: Transaction, project: Project | None) -> None:
    """End the adoption in a project, or in every one."""
    for stored in [projects.find(transaction, project)] if project else projects.every(transaction):
        if stored:
            tables.drop_project(transaction, stored.id)


def move(transaction: Transaction, project_id: str, old_root: str, new_root: str) -> None:
    sql = "UPDATE OR REPLACE followed_checkouts SET worktree = ? WHERE project_id = ? AND worktree = ?"
    transaction.db.execute(sql, [new_root, project_id, old_root])


def exported(store: Store, project_id: str) -> Rows:
    files = [{"path": path} for path in tables.files(store, project_id)]
    entries = [entry._asdict() for entry in tables.entries(store, project_id).values()]
    return {FILES: files, RULES: entries} if files else {}


def add_imported(transaction: Transaction, project_id: str, rows: Rows) -> dict[str, int]:
    """Store what the project lacks. Raises `RecallError` if a row is not one that `exported` could give."""
    paths, known = tables.files(transaction, project_id), tables.entries(transaction, project_id)
    new_paths = [path for path in map(_path_in, rows.get(FILES, ())) if path not in paths]
    entries = [entry for entry in map(_entry_in, rows.get(RULES, ())) if entry.fingerprint not in known]
    tables.set_files(transaction, project_id, [*paths, *new_paths])
    tables.put(transaction, project_id, entries)
    return {name: len(new) for name, new in ((FILES, new_paths), (RULES, entries)) if name in rows}


def _path_in(row: Mapping[str, Any]) -> str:
    if not isinstance(path := row.get("path"), str) or not path.strip():
        raise RecallError("An adopted file has no path.")
    return screened_text(path, "path")


def _entry_in(row: Mapping[str, Any]) -> Entry:
    entry = Entry(*(row.get(name, Entry._field_defaults.get(name)) for name in Entry._fields))
    marks = (entry.fingerprint, entry.first_version or entry.fingerprint)
    is_known = entry.status in get_args(tables.Status) and entry.guard_mode in get_args(GuardMode)
    if not (is_known and all(isinstance(each, str) and re.fullmatch("[0-9a-f]{16}", each) for each in marks)):
        raise RecallError("An adopted line has an unknown fingerprint, status or mode.")
    return entry
