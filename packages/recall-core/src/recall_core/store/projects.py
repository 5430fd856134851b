"""Matching a project as seen from a folder to the one in the store."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from recall_core.base.memory import Memory
from recall_core.base.project import Project, share_work
from recall_core.base.records import Record
from recall_core.store import checkouts, plugin_tables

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
    """Return the stored project that matches best, or else a placeholder that it would take over."""
    return next(_matches(store, project), None) or next(iter(_waiting_for(store, project)), None)


def waiting(name: str) -> Project:
    """Return a placeholder project, which the first repository of this name will take over."""
    return Project(root=name, worktree=name, aliases=(_WAITING + name,))


def is_waiting(store: Store, stored: StoredProject) -> bool:
    """True for a placeholder that `waiting` made, and that no repository has taken over yet."""
    return any(each.id == stored.id for each in with_alias(store, _WAITING + stored.root))


def stored_worktree(store: Store, stored: StoredProject, project: Project) -> str:
    """Return the path that a worktree's rows are kept under, which is the old one until `register` runs."""
    is_unclaimed = not os.path.isabs(stored.root) and is_waiting(store, stored)
    has_moved = project.worktree == project.root != stored.root and not os.path.exists(stored.root)
    return stored.root if is_unclaimed or has_moved else project.worktree


def attach(transaction: Transaction, unclaimed: StoredProject, project: Project) -> StoredProject:
    """Give all that a waiting project holds to a real one. It then waits for no other."""
    transaction.db.execute("DELETE FROM project_aliases WHERE project_id = ?", [unclaimed.id])
    stored = merge(transaction, unclaimed, into=register(transaction, project))
    _tell_of_move(transaction, stored.id, unclaimed.root, project.worktree)
    return stored


def was_never_here(stored: StoredProject) -> bool:
    """True for a project that another machine has named by its remote, until it is cloned here."""
    return stored.root.startswith(("remote:", "pin:"))


def join_waiting(transaction: Transaction, other: StoredProject, into: StoredProject) -> StoredProject:
    """Give all that a project which `was_never_here` holds to another."""
    merged = merge(transaction, other, into)
    _tell_of_move(transaction, into.id, other.root, into.root)
    return merged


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
    aliases = tuple(row["alias"] for row in rows if not row["alias"].startswith(checkouts.FOLDER))
    return Project(root=stored.root, worktree=stored.root, aliases=aliases)


def of_memory(store: Store, memory: Memory) -> Project | None:
    """Return the project that a memory belongs to, or None if it is universal."""
    stored = with_id(store, memory.project_id)
    return as_project(store, stored) if stored else None


def is_up_to_date(store: Store, stored: StoredProject, project: Project) -> bool:
    """True if `register` would change nothing."""
    claim = _claim_of(project)
    sql = "SELECT alias, checkout FROM project_aliases WHERE project_id = ? OR alias = ?"
    rows = store.query(sql, [stored.id, claim])
    if stored.root != project.root or any(row["alias"] == claim for row in rows):
        return False
    wanted = set(_aliases_to_keep(store, stored, project))
    if not project.checkout:
        return wanted <= {row["alias"] for row in rows}
    if wanted != {row["alias"] for row in rows if row["checkout"] == project.checkout}:
        return False
    is_alone = all(row["checkout"] in ("", project.checkout) for row in rows)
    return is_alone or len(checkouts.by_remote(checkouts.on_disk(store, stored.id))) < 2


def is_unsettled(store: Store, project: Project) -> bool:
    """True if `register` may change which memories the project has, by a claim, a merge or a split."""
    if not (stored := find(store, project)):
        return False
    if project.root != stored.root and is_waiting(store, stored):
        return True
    return bool(_newly_tied(store, stored, project)) or len(groups_of(store, stored, project.root)) > 1


def groups_of(store: Store, stored: StoredProject, *folders: str) -> list[list[Project]]:
    """Look everywhere for the checkouts of a project that has several, and group them by remote."""
    if len(checkouts.names(store, stored.id)) < 2:
        return []
    used = checkouts.worktrees_used(store, stored.id)
    return checkouts.by_remote(checkouts.on_disk(store, stored.id, [stored.root, *folders, *used]))


def register(transaction: Transaction, project: Project) -> StoredProject:
    """Find or create the project, and record where it is and what it is known by now."""
    if unclaimed := _waiting_for(transaction, project):
        return attach(transaction, unclaimed[0], project)
    stored = next(_matches(transaction, project), None) or adopt(transaction, project)
    if not is_up_to_date(transaction, stored, project):
        stored = _update(transaction, stored, project)
    transaction.seen_from[stored.id] = project
    return stored


def _update(transaction: Transaction, stored: StoredProject, project: Project) -> StoredProject:
    """Record a project's new folder or remotes, and split or merge it if they call for that."""
    others = _newly_tied(transaction, stored, project)
    if stored.root != project.root and not os.path.exists(stored.root):
        _tell_of_move(transaction, stored.id, stored.root, project.root)
    if project.checkout:
        # A path or a remote that it has left may come to be another project's, as a starter template's does.
        transaction.db.execute(
            "DELETE FROM project_aliases WHERE project_id = ? AND (checkout = ? OR alias GLOB 'path:*')",
            [stored.id, project.checkout],
        )
    add_aliases(transaction, stored, project)
    if project.checkout:
        transaction.separate_parted(stored)
        stored = find(transaction, project) or stored
    stored = stored.replace(root=project.root)
    set_root(transaction, stored.id, project.root)
    if not others:
        return stored
    transaction.separate_parted(others[0])  # or a checkout that has left the remote would come along
    other = next(each for each in _with_remote(transaction, project.aliases[1]) if each.id != stored.id)
    return _merge_if_one(transaction, other, stored, project)


def _newly_tied(store: Store, stored: StoredProject, project: Project) -> list[StoredProject]:
    """Return the other projects that have the checkout's main remote, if that is new to its own project."""
    if not (project.checkout and project.aliases[1:]):
        return []
    remote = project.aliases[1]
    is_new = all(each.id != stored.id for each in with_alias(store, remote))
    return list(_with_remote(store, remote)) if is_new else []


def _merge_if_one(
    transaction: Transaction, other: StoredProject, own: StoredProject, project: Project
) -> StoredProject:
    """Merge two projects that have come to share a remote, unless that could mix unrelated memories.

    The remote alone shows little, since it may be a template's. A pause spreads to both, so it counts too.
    """
    if was_never_here(other):
        return join_waiting(transaction, other, own)
    spreads_pause = bool(own.paused_at) != bool(other.paused_at)
    if not (spreads_pause or (_holds_memories(transaction, own) and _holds_memories(transaction, other))):
        return merge(transaction, other, into=own)
    both = f"Recall: {own.root} and {other.root} have the same remote"
    if not any(share_work(project, each) for each in checkouts.on_disk(transaction, other.id, [other.root])):
        transaction.warnings.append(
            f"{both}, but nothing else shows them to be one project, so their memories stay apart. "
            f"To join them, run `recall project merge {other.id}` in {own.name}."
        )
        return own
    pause = " One was paused, so both are until `recall resume`." if spreads_pause else ""
    transaction.warnings.append(
        f"{both} and share commits, so they are one project now. `recall project split` undoes that.{pause}"
    )
    return merge(transaction, other, into=own)


def adopt(transaction: Transaction, project: Project, template: StoredProject | None = None) -> StoredProject:
    """Add a project that the store does not have. One from another store keeps its id, if that is free."""
    stored = create(transaction, (template or StoredProject(id="", root="")).replace(root=project.root))
    add_aliases(transaction, stored, project)
    return stored


def create(transaction: Transaction, stored: StoredProject) -> StoredProject:
    """Add a project's row, under a new id if its own is taken or unusable."""
    is_taken = with_id(transaction, stored.id) is not None
    if is_taken or not (stored.id.isascii() and stored.id.isalnum()):
        stored = stored.replace(id=os.urandom(8).hex())
    transaction.db.table("projects").insert(stored.as_dict())
    return stored


def set_root(transaction: Transaction, project_id: str, root: str) -> None:
    transaction.db.execute("UPDATE projects SET root = ? WHERE id = ?", [root, project_id])


def add_aliases(transaction: Transaction, stored: StoredProject, project: Project) -> None:
    place = {"project_id": stored.id, "checkout": project.checkout}
    aliases = [{"alias": alias} | place for alias in _aliases_to_keep(transaction, stored, project)]
    transaction.db.table("project_aliases").insert_all(aliases, replace=True)


def _aliases_to_keep(store: Store, stored: StoredProject, project: Project) -> list[str]:
    """Choose the aliases to store: no hint that is another project's, and no path if there is a remote."""
    has_remote = any(alias.startswith("remote:") for alias in project.aliases)
    hints = [hint for hint in project.hints if not (has_remote and hint.startswith("path:"))]
    free = [hint for hint in hints if all(owner.id == stored.id for owner in with_alias(store, hint))]
    return [*project.aliases, *free, *([checkouts.FOLDER + project.root] if project.checkout else [])]


def _matches(store: Store, project: Project) -> Iterator[StoredProject]:
    """Yield the stored projects that share an alias with this one, and then a hint. Best first."""
    for alias in project.aliases[:1]:
        yield from with_alias(store, alias)
    if project.checkout:
        # What was taught before `git init` stays with the folder, whichever remote it is then given.
        for stored in with_alias(store, f"path:{project.root}"):
            if _holds_memories(store, stored) and not checkouts.names(store, stored.id):
                yield stored
    for alias in (*project.aliases[1:], *project.hints):
        is_remote = project.checkout and alias.startswith("remote:")
        yield from _with_remote(store, alias) if is_remote else with_alias(store, alias)


def _with_remote(store: Store, remote: str) -> Iterator[StoredProject]:
    """Yield the projects that have a remote, but not one that has left it since Recall last ran there."""
    return (
        each for each in with_alias(store, remote) if checkouts.still_has(store, each.id, each.root, remote)
    )


def _holds_memories(store: Store, stored: StoredProject) -> bool:
    return bool(store.query("SELECT 1 FROM memories WHERE project_id = ? LIMIT 1", [stored.id]))


def _claim_of(project: Project) -> str | None:
    """Return the alias of the placeholder that this project would take over.

    A folder outside git takes over none: an unpacked download may well have the name of the real project.
    """
    if project.aliases and project.aliases[0].startswith("pin:"):
        return _WAITING + project.aliases[0].removeprefix("pin:")
    return _WAITING + project.name if project.git_dir else None


def _waiting_for(store: Store, project: Project) -> list[StoredProject]:
    claim = _claim_of(project)
    return with_alias(store, claim) if claim else []


def with_alias(store: Store, alias: str) -> list[StoredProject]:
    """Return the projects that have an alias, oldest first."""
    sql = "SELECT * FROM projects WHERE id IN (SELECT project_id FROM project_aliases WHERE alias = ?)"
    return [StoredProject(**row) for row in store.query(f"{sql} ORDER BY rowid", [alias])]


def _tell_of_move(transaction: Transaction, project_id: str, old_root: str, new_root: str) -> None:
    plugin_tables.tell(
        transaction, "on_project_moved", project_id=project_id, old_root=old_root, new_root=new_root
    )


def merge(transaction: Transaction, other: StoredProject, into: StoredProject) -> StoredProject:
    """Give all that one project holds to another, and remove it."""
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
