"""The rows that go with a checkout or a memory when it leaves its project."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from recall_core.base.memory import Memory
from recall_core.base.project import Project, repository_of
from recall_core.store import checkouts, derived, plugin_tables, projects
from recall_core.store.projects import StoredProject
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

_LISTED = "(SELECT value FROM json_each(?))"


def own_memories(store: Store, project_id: str) -> list[Memory]:
    """Return a project's memories in every state, oldest first, without the universal ones."""
    return store.where("project_id = ? ORDER BY seq", [project_id])


def detach(transaction: Transaction, stored: StoredProject, leaving: Sequence[Project]) -> StoredProject:
    """Make a new project of some checkouts, with their aliases and the rows of their worktrees."""
    new = projects.create(transaction, stored.replace(root=leaving[0].root))
    names = [each.checkout for each in leaving]
    transaction.db.execute(
        "UPDATE project_aliases SET project_id = ? "
        f"WHERE project_id = ? AND (checkout IN {_LISTED} OR alias IN {_LISTED})",
        [new.id, stored.id, json.dumps(names), json.dumps(names)],
    )
    used = checkouts.worktrees_used(transaction, stored.id)
    worktrees = [each for each in used if repository_of(each).checkout in names]
    plugin_tables.hand_over(transaction, "worktree", worktrees, stored.id, new.id)
    transaction.db.execute(
        "INSERT INTO purged SELECT ?, mark FROM purged WHERE project_id = ?", [new.id, stored.id]
    )
    transaction.db.execute(
        "INSERT INTO pauses SELECT ?, since, until FROM pauses WHERE project_id = ?", [new.id, stored.id]
    )
    return new


def follow_memories(transaction: Transaction, memory_ids: Sequence[str], old_id: str, new_id: str) -> None:
    """Move the rows that refer to memories which have gone to another project."""
    plugin_tables.hand_over(transaction, "memory_id", memory_ids, old_id, new_id)
    transaction.db.execute(
        "UPDATE lookup SET project_id = ? "
        f"WHERE project_id = ? AND memory_seq IN (SELECT seq FROM memories WHERE id IN {_LISTED})",
        [new_id, old_id, json.dumps(memory_ids)],
    )


def copy_answers(transaction: Transaction, copies: Mapping[str, str]) -> None:
    """Give each copy what models said of its original, so that it guards as that does. Keys are originals."""
    sql = f"SELECT id, seq FROM memories WHERE id IN {_LISTED}"
    seq = {row["id"]: row["seq"] for row in transaction.query(sql, [json.dumps([*copies, *copies.values()])])}
    numbers = {seq[original]: seq[copy] for original, copy in copies.items()}
    rows = derived.copy_of(transaction, list(copies))
    derived.put_back(transaction, (row | {"memory_seq": numbers[row["memory_seq"]]} for row in rows))
