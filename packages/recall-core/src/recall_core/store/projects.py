"""Matching a project as seen from a folder to the one in the store."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.store import plugin_tables

if TYPE_CHECKING:
    from recall_core.store.reader import Store
    from recall_core.store.writer import Transaction

#: Starts the only alias of a project that was imported by its folder's name, until a repository claims it.
_WAITING = "name:"
MAX_COMPARED_IN_MERGE = 500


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
    return next(iter(_matches(store, project) or _waiting_for(store, project)), None)


def waiting(name: str) -> Project:
    """Return a placeholder project, which the first repository of this name will take over."""
    return Project(root=name, worktree=name, aliases=(_WAITING + name,))


def is_waiting(store: Store, stored: StoredProject) -> bool:
    return any(each.id == stored.id for each in _with_alias(store, _WAITING + stored.root))


def stored_worktree(store: Store, stored: StoredProject, project: Project) -> str:
    """Return the path that a worktree's rows are kept under, which is the old one until `register` runs."""
    is_unclaimed = not os.path.isabs(stored.root) and is_waiting(store, stored)
    has_moved = project.worktree == project.root != stored.root and not os.path.exists(stored.root)
    return stored.root if is_unclaimed or has_moved else project.worktree


def attach(transaction: Transaction, unclaimed: StoredProject, project: Project) -> StoredProject:
    """Give all that a waiting project holds to a real one. It then waits for no other."""
    transaction.db.execute("DELETE FROM project_aliases WHERE project_id = ?", [unclaimed.id])
    stored = _merge(transaction, unclaimed, into=register(transaction, project))
    _tell_of_move(transaction, stored.id, unclaimed.root, project.worktree)
    return stored


def every(store: Store) -> list[StoredProject]:
    return [StoredProject(**row) for row in store.query("SELECT * FROM projects ORDER BY root")]


def with_id(store: Store, project_id: str | None) -> StoredProject | None:
    rows = store.query("SELECT * FROM projects WHERE id = ?", [project_id])
    return StoredProject(**rows[0]) if rows else None


def as_project(store: Store, stored: StoredProject) -> Project:
    """Build a `Project` from a stored one, for use from outside its folder."""
    rows = store.query(
        "SELECT DISTINCT alias FROM project_aliases WHERE project_id = ? ORDER BY 1", [stored.id]
    )
    return Project(root=stored.root, worktree=stored.root, aliases=tuple(row["alias"] for row in rows))


def of_memory(store: Store, memory: Memory) -> Project | None:
    """Return the project that a memory belongs to, or None if it is universal."""
    stored = with_id(store, memory.project_id)
    return as_project(store, stored) if stored else None


def is_up_to_date(store: Store, stored: StoredProject, project: Project) -> bool:
    claim = _claim_of(project)
    sql = "SELECT alias, checkout FROM project_aliases WHERE project_id = ? OR alias = ?"
    rows = store.query(sql, [stored.id, claim])
    if any(row["alias"] == claim for row in rows):
        return False
    wanted = set(_aliases_to_keep(store, stored, project))
    if project.checkout:
        is_known = wanted == {row["alias"] for row in rows if row["checkout"] == project.checkout}
    else:
        is_known = wanted <= {row["alias"] for row in rows}
    return is_known and stored.root == project.root


def register(transaction: Transaction, project: Project) -> StoredProject:
    """Find or create the project, and record where it is and what it is known by now."""
    db = transaction.db
    if unclaimed := _waiting_for(transaction, project):
        return attach(transaction, unclaimed[0], project)
    stored, *others = _matches(transaction, project) or [adopt(transaction, project)]
    if not others and is_up_to_date(transaction, stored, project):
        return stored
    for other in others:
        stored = _merge(transaction, other, into=stored)
    if stored.root != project.root and not os.path.exists(stored.root):
        _tell_of_move(transaction, stored.id, stored.root, project.root)
    db.execute("UPDATE projects SET root = ? WHERE id = ?", [project.root, stored.id])
    if project.checkout:
        # A path or a remote that it has left may come to be another project's, as a starter template's does.
        db.execute(
            "DELETE FROM project_aliases WHERE project_id = ? AND (checkout = ? OR alias GLOB 'path:*')",
            [stored.id, project.checkout],
        )
    add_aliases(transaction, stored, project)
    return stored.replace(root=project.root)


def adopt(transaction: Transaction, project: Project, template: StoredProject | None = None) -> StoredProject:
    """Add a project that the store does not have. One from another store keeps its id, if that is free."""
    stored = (template or StoredProject(id="", root="")).replace(root=project.root)
    is_taken = with_id(transaction, stored.id) is not None
    if is_taken or not (stored.id.isascii() and stored.id.isalnum()):
        stored = stored.replace(id=os.urandom(8).hex())
    transaction.db.table("projects").insert(stored.as_dict())
    add_aliases(transaction, stored, project)
    return stored


def add_aliases(transaction: Transaction, stored: StoredProject, project: Project) -> None:
    place = {"project_id": stored.id, "checkout": project.checkout}
    aliases = [{"alias": alias} | place for alias in _aliases_to_keep(transaction, stored, project)]
    transaction.db.table("project_aliases").insert_all(aliases, replace=True)


def _aliases_to_keep(store: Store, stored: StoredProject, project: Project) -> list[str]:
    """Choose the aliases to store: no hint that is another project's, and no path if there is a remote."""
    has_remote = any(alias.startswith("remote:") for alias in project.aliases)
    hints = [hint for hint in project.hints if not (has_remote and hint.startswith("path:"))]
    free = [hint for hint in hints if all(owner.id == stored.id for owner in _with_alias(store, hint))]
    return [*project.aliases, *free]


def _matches(store: Store, project: Project) -> list[StoredProject]:
    """Return the stored projects that share an alias with this one, or else a hint. Best first."""
    found = [stored for alias in project.aliases for stored in _with_alias(store, alias)]
    found = found or [stored for hint in project.hints for stored in _with_alias(store, hint)][:1]
    return list(dict.fromkeys(found))


def _claim_of(project: Project) -> str | None:
    """Return the alias of the placeholder that this project would take over.

    A folder outside git takes over none: an unpacked download may well have the name of the real project.
    """
    if project.aliases and project.aliases[0].startswith("pin:"):
        return _WAITING + project.aliases[0].removeprefix("pin:")
    return _WAITING + project.name if project.git_dir else None


def _waiting_for(store: Store, project: Project) -> list[StoredProject]:
    claim = _claim_of(project)
    return _with_alias(store, claim) if claim else []


def _with_alias(store: Store, alias: str) -> list[StoredProject]:
    sql = "SELECT projects.* FROM projects JOIN project_aliases ON project_id = id WHERE alias = ?"
    return [StoredProject(**row) for row in store.query(sql, [alias])]


def _tell_of_move(transaction: Transaction, project_id: str, old_root: str, new_root: str) -> None:
    plugin_tables.tell(
        transaction, "on_project_moved", project_id=project_id, old_root=old_root, new_root=new_root
    )


def _merge(transaction: Transaction, other: StoredProject, into: StoredProject) -> StoredProject:
    """Merge two projects, as when a checkout's main remote becomes one that is already known."""
    transaction.db.execute(
        "INSERT INTO daily_totals SELECT day, ?, name, count FROM daily_totals WHERE project_id = ? "
        "ON CONFLICT (day, project_id, name) DO UPDATE SET count = count + excluded.count",
        [into.id, other.id],
    )
    transaction.db.execute("DELETE FROM daily_totals WHERE project_id = ?", [other.id])
    # A conflict can be found from either side, so the smaller one is enough.
    sql = "SELECT id FROM memories WHERE project_id = ? AND state = 'active' ORDER BY seq DESC LIMIT ?"
    sides = [transaction.query(sql, [each.id, MAX_COMPARED_IN_MERGE]) for each in (other, into)]
    transaction.merged_ids += [row["id"] for row in min(sides, key=len)]
    plugin_tables.merge(transaction, other.id, into.id)
    transaction.db.table("projects").delete(other.id)
    merged = into.replace(
        paused_at=into.paused_at or other.paused_at,
        resumed_at=max(filter(None, (into.resumed_at, other.resumed_at)), default=None),
    )
    transaction.db.table("projects").update(into.id, merged.as_dict())
    return merged
