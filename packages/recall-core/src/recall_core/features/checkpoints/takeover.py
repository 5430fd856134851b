"""An automatic checkpoint gives way to a later session that was told of it and has taken up the same work."""

import json

from recall_core.base.project import Project
from recall_core.base.sessions import SessionState
from recall_core.features.checkpoints.session_keys import TOLD
from recall_core.language.stems import subject_roots
from recall_core.store.writer import Transaction

#: Of the subject words in what remained, how many the later session's own account must have.
MIN_SHARE_TAKEN_UP = 0.3


def take_over(transaction: Transaction, project: Project, later: SessionState, at: str, account: str) -> None:
    """Hide the checkpoints whose work the `later` session has taken up, going by `account`.

    A session that has been heard from since `later` began runs beside it, and keeps its checkpoint.
    """
    told = later.get(TOLD)
    if not (told and told["at"] <= at):
        return
    sql = (
        "SELECT session, remaining FROM checkpoints WHERE project_id = ? AND worktree = ? "
        "AND session IN (SELECT value FROM json_each(?)) "
        "AND session NOT IN (SELECT session FROM progress WHERE at > ?)"
    )
    place = [transaction.project_id(project), project.worktree]
    for row in transaction.query(sql, [*place, json.dumps(told["sessions"]), told["at"]]):
        if _is_taken_up(row["remaining"], account):
            # Hidden and not deleted: an idle session looks just like a dead one.
            transaction.db.execute(
                "UPDATE checkpoints SET taken_over = 1 WHERE session = ?", [row["session"]]
            )


def give_back(transaction: Transaction, session: str, *, is_at_work: bool) -> None:
    """Show a session's checkpoint again, since it was only idle or has been resumed."""
    sql = "UPDATE checkpoints SET taken_over = 0 WHERE session = ? AND taken_over AND (may_be_running OR ?)"
    transaction.db.execute(sql, [session, is_at_work])


def _is_taken_up(remaining: str, account: str) -> bool:
    """True if the account has enough of what remained: of its subject words, or else all of its words."""
    if subjects := subject_roots(remaining):
        return len(subjects & subject_roots(account)) >= MIN_SHARE_TAKEN_UP * len(subjects)
    return set(remaining.split()) <= set(account.split())
