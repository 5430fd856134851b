"""Reading and writing the table of checkpoints. A session's first hook reads it, so this stays light."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from recall_core.base import clock
from recall_core.base.memory import Checkpoint
from recall_core.base.project import Project
from recall_core.store import projects
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

AUTOMATIC_KEPT_SECONDS = 30 * 24 * 3600

_FLAGS = ("confirmed", "may_be_running", "quotable")


def load(store: Store, project_id: str) -> dict[str, list[Checkpoint]]:
    """Return each worktree's manual checkpoint, and then its automatic ones, newest first."""
    sql = (
        "SELECT * FROM checkpoints WHERE project_id = ? AND NOT taken_over "
        "AND (session = '' OR updated_at > ?) ORDER BY worktree, session != '', updated_at DESC"
    )
    found: dict[str, list[Checkpoint]] = {}
    for row in store.query(sql, [project_id, clock.ago(AUTOMATIC_KEPT_SECONDS)]):
        checkpoint = Checkpoint.from_dict(row | {name: bool(row[name]) for name in _FLAGS})
        found.setdefault(row["worktree"], []).append(checkpoint)
    return found


def put(transaction: Transaction, project: Project, checkpoint: Checkpoint, *, replaces: bool = True) -> bool:
    """Write a checkpoint. False if its session has one already, and that is not to be replaced."""
    project_id = projects.register(transaction, project).id
    sql = "SELECT 1 FROM checkpoints WHERE project_id = ? AND worktree = ? AND session = ?"
    if not replaces and transaction.query(sql, [project_id, project.worktree, checkpoint.session]):
        return False
    place = {"project_id": project_id, "worktree": project.worktree}
    transaction.db.table("checkpoints").insert(place | checkpoint.as_dict(), replace=True)
    return True


def remove(transaction: Transaction, project: Project, session: str) -> None:
    """Delete one session's checkpoint, or with "" the manual one."""
    sql = "DELETE FROM checkpoints WHERE project_id = ? AND worktree = ? AND session = ?"
    transaction.db.execute(sql, [transaction.project_id(project), project.worktree, session])


def drop(transaction: Transaction, project: Project) -> int:
    """Delete the worktree's checkpoints and the to-do lists behind them. Returns how many were on show."""
    if count := len(transaction.checkpoints(project)):
        projects.register(transaction, project)  # after a move, they are still under the old folder
    sql = "DELETE FROM checkpoints WHERE project_id = ? AND worktree = ?"
    transaction.db.execute(sql, [transaction.project_id(project), project.worktree])
    transaction.db.execute("DELETE FROM progress WHERE worktree = ?", [project.worktree])
    return count


def move(transaction: Transaction, project_id: str, old_root: str, new_root: str) -> None:
    """Move a folder's checkpoints to the new one. Where that has one already, it keeps its own."""
    sql = "UPDATE OR IGNORE checkpoints SET worktree = ? WHERE project_id = ? AND worktree = ?"
    transaction.db.execute(sql, [new_root, project_id, old_root])
    if not os.path.isabs(old_root):  # a name from an import, where no session will ever look
        sql = "DELETE FROM checkpoints WHERE project_id = ? AND worktree = ?"
        transaction.db.execute(sql, [project_id, old_root])


def prune(transaction: Transaction) -> None:
    oldest = [clock.ago(AUTOMATIC_KEPT_SECONDS)]
    transaction.db.execute("DELETE FROM checkpoints WHERE session != '' AND updated_at < ?", oldest)
    transaction.db.execute("DELETE FROM progress WHERE at < ?", oldest)
