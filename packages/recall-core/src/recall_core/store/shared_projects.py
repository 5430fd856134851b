"""Projects as another machine knows them: by a remote or a pinned id, and never by a path."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.text import storable
from recall_core.store import checkouts, projects
from recall_core.store.projects import StoredProject
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

_SHARED = ("remote:", "pin:")


def every(store: Store) -> dict[str, tuple[str, list[str], bool]]:
    """Return each project's name, its shared aliases with the main one first, and whether it is here."""
    found = {}
    for stored in projects.every(store):
        aliases = [each for each in projects.as_project(store, stored).aliases if each.startswith(_SHARED)]
        seen = [name for each in _on_disk(store, stored) for name in (*each.aliases, *each.hints)]
        # A checkout may have changed its remote since Recall last ran there.
        current = [name for name in dict.fromkeys(seen) if name.startswith(_SHARED)]
        found[stored.id] = (
            stored.name,
            list(dict.fromkeys([*current, *aliases])),
            os.path.isabs(stored.root),
        )
    return found


def wait_for(transaction: Transaction, aliases: Sequence[str]) -> str:
    """Return the id of the project that has one of the aliases, and join to it those that only wait.

    A new one has its first alias for a root, which the first clone replaces, as if the folder had moved.
    """
    if not aliases or not all(each.startswith(_SHARED) and storable(each) == each for each in aliases):
        raise RecallError("Its project is named by neither a remote nor a pinned id.")
    holders = {each.id: each for alias in aliases for each in projects.with_alias(transaction, alias)}
    named = Project(root=aliases[0], worktree=aliases[0], aliases=tuple(aliases))
    ranked = sorted(holders.values(), key=lambda each: not os.path.isabs(each.root))
    kept, *others = ranked or [projects.adopt(transaction, named)]
    for other in (each for each in others if projects.was_never_here(each)):
        projects.join_waiting(transaction, other, kept)
    if projects.was_never_here(kept):
        projects.add_aliases(transaction, kept, named)
    return kept.id


def worktrees(store: Store, project_id: str) -> dict[str, str]:
    """Return the paths of a project's linked worktrees by their folders' names, and its root under ""."""
    found = {}
    for stored in filter(None, [projects.with_id(store, project_id)]):
        for checkout in _on_disk(store, stored):
            for pointer in Path(checkout.git_dir or "").glob("worktrees/*/gitdir"):
                with contextlib.suppress(OSError):
                    link = pointer.parent / os.fsdecode(pointer.read_bytes()).strip()
                    path = storable(os.path.realpath(link.parent))
                    found[os.path.basename(path)] = path
        found[""] = stored.root
    return found


def _on_disk(store: Store, stored: StoredProject) -> list[Project]:
    return checkouts.on_disk(store, stored.id, [stored.root])
