"""Matching a project as seen from a folder to the one in the store."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from recall_core.memory import Memory
from recall_core.project import Project
from recall_core.records import Record

if TYPE_CHECKING:
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction

_TABLES_BY_PROJECT = (
    "memories", "project_aliases", "checkpoints", "lookup", "tool_calls", "deliveries", "outcomes",
    "episodes", "lessons",
)  # fmt: skip


class StoredProject(Record):
    id: str
    #: Where it was last seen.
    root: str
    paused_at: str | None = None
    #: When its last pause ended.
    resumed_at: str | None = None

    @property
    def name(self) -> str:
        return os.path.basename(self.root) or self.root


def find(store: Store, project: Project) -> StoredProject | None:
    return next(iter(_matches(store, project)), None)


def every(store: Store) -> list[StoredProject]:
    return [StoredProject(**row) for row in store.query("SELECT * FROM projects ORDER BY root")]


def as_project(store: Store, stored: StoredProject) -> Project:
    """A stored project, for use from outside its folder."""
    rows = store.query(
        "SELECT DISTINCT alias FROM project_aliases WHERE project_id = ? ORDER BY 1", [stored.id]
    )
    return Project(root=stored.root, worktree=stored.root, aliases=tuple(row["alias"] for row in rows))


def of_memory(store: Store, memory: Memory) -> Project | None:
    """None for a universal memory."""
    return next(
        (as_project(store, stored) for stored in every(store) if stored.id == memory.project_id), None
    )


def is_up_to_date(store: Store, stored: StoredProject, project: Project) -> bool:
    rows = store.query("SELECT alias, checkout FROM project_aliases WHERE project_id = ?", [stored.id])
    wanted = set(_aliases_to_keep(store, stored, project))
    if project.checkout:
        is_known = wanted == {row["alias"] for row in rows if row["checkout"] == project.checkout}
    else:
        is_known = wanted <= {row["alias"] for row in rows}
    return is_known and stored.root == project.root


def register(transaction: Transaction, project: Project) -> StoredProject:
    """Find or create the project, and record where it is and what it is known by now."""
    db = transaction.db
    stored, *others = _matches(transaction, project) or [adopt(transaction, project)]
    if not others and is_up_to_date(transaction, stored, project):
        return stored
    for other in others:
        stored = _merge(transaction, other, into=stored)
    if not os.path.exists(stored.root):
        db.execute(
            "UPDATE OR IGNORE checkpoints SET worktree = ? WHERE project_id = ? AND worktree = ?",
            [project.root, stored.id, stored.root],
        )
    db.execute("UPDATE projects SET root = ? WHERE id = ?", [project.root, stored.id])
    if project.checkout:
        # A path or a remote that it has left may come to be another project's, as a starter template's does.
        db.execute(
            "DELETE FROM project_aliases WHERE project_id = ? AND (checkout = ? OR alias GLOB 'path:*')",
            [stored.id, project.checkout],
        )
    _add_aliases(transaction, stored, project)
    return stored.replace(root=project.root)


def adopt(transaction: Transaction, project: Project, template: StoredProject | None = None) -> StoredProject:
    """Add a project that the store does not have. One from another store keeps its id, if that is free."""
    stored = (template or StoredProject(id="", root="")).replace(root=project.root)
    is_taken = any(stored.id == each.id for each in every(transaction))
    if is_taken or not (stored.id.isascii() and stored.id.isalnum()):
        stored = stored.replace(id=os.urandom(8).hex())
    transaction.db.table("projects").insert(stored.as_dict())
    _add_aliases(transaction, stored, project)
    return stored


def _add_aliases(transaction: Transaction, stored: StoredProject, project: Project) -> None:
    place = {"project_id": stored.id, "checkout": project.checkout}
    aliases = [{"alias": alias} | place for alias in _aliases_to_keep(transaction, stored, project)]
    transaction.db.table("project_aliases").insert_all(aliases, replace=True)


def _aliases_to_keep(store: Store, stored: StoredProject, project: Project) -> list[str]:
    """A hint is kept only if it is no other project's, and a path only if there is no remote."""
    has_remote = any(alias.startswith("remote:") for alias in project.aliases)
    hints = [hint for hint in project.hints if not (has_remote and hint.startswith("path:"))]
    free = [hint for hint in hints if all(owner.id == stored.id for owner in _with_alias(store, hint))]
    return [*project.aliases, *free]


def _matches(store: Store, project: Project) -> list[StoredProject]:
    """Best first."""
    found = [stored for alias in project.aliases for stored in _with_alias(store, alias)]
    found = found or [stored for hint in project.hints for stored in _with_alias(store, hint)][:1]
    return list(dict.fromkeys(found))


def _with_alias(store: Store, alias: str) -> list[StoredProject]:
    sql = "SELECT projects.* FROM projects JOIN project_aliases ON project_id = id WHERE alias = ?"
    return [StoredProject(**row) for row in store.query(sql, [alias])]


def _merge(transaction: Transaction, other: StoredProject, into: StoredProject) -> StoredProject:
    """Two projects turn out to be one when a checkout's main remote becomes one that is already known."""
    for table in _TABLES_BY_PROJECT:
        sql = f"UPDATE OR REPLACE {table} SET project_id = ? WHERE project_id = ?"
        transaction.db.execute(sql, [into.id, other.id])
    transaction.db.table("projects").delete(other.id)
    merged = into.replace(
        paused_at=into.paused_at or other.paused_at,
        resumed_at=max(filter(None, (into.resumed_at, other.resumed_at)), default=None),
    )
    transaction.db.table("projects").update(into.id, merged.as_dict())
    return merged
