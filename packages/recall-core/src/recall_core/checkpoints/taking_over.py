"""An automatic checkpoint gives way to a later session that was told of it and has its own to show."""

import json

from recall_core.checkpoints import TOLD
from recall_core.project import Project
from recall_core.sessions import SessionState
from recall_core.store.writer import Transaction


def take_over(transaction: Transaction, project: Project, later: SessionState, at: str) -> None:
    """A session that has been heard from since `later` began runs beside it, and keeps its checkpoint."""
    told = later.get(TOLD)
    if told and told["at"] <= at:
        # Hidden and not deleted: an idle session looks just like a dead one.
        transaction.db.execute(
            "UPDATE checkpoints SET taken_over = 1 WHERE project_id = ? AND worktree = ? "
            "AND session IN (SELECT value FROM json_each(?)) "
            "AND session NOT IN (SELECT session FROM progress WHERE at > ?)",
            [transaction.project_id(project), project.worktree, json.dumps(told["sessions"]), told["at"]],
        )


def give_back(transaction: Transaction, session: str) -> None:
    """The session was only idle."""
    sql = "UPDATE checkpoints SET taken_over = 0 WHERE session = ? AND taken_over AND may_be_running"
    transaction.db.execute(sql, [session])
