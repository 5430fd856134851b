"""Saving a checkpoint, for the command and the tool alike."""

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Checkpoint
from recall_core.base.project import Project
from recall_core.base.sessions import SessionState
from recall_core.features.checkpoints import rows
from recall_core.features.checkpoints.takeover import take_over
from recall_core.memories.screen import screened_checkpoint


def save(
    recall: Recall, project: Project, *, completed: str, remaining: str, blockers: str, notes: str
) -> None:
    """Replace the worktree's manual checkpoint."""
    checkpoint = screened_checkpoint(
        Checkpoint(
            completed=completed, remaining=remaining, blockers=blockers, notes=notes, updated_at=clock.now()
        )
    )
    if not any(checkpoint.parts.values()):
        raise RecallError("The checkpoint is empty. Say what is done and what remains.")
    with recall.write() as transaction:
        rows.put(transaction, project, checkpoint)
        if (agent := recall.agent) and (session := recall.environ.get(agent.session_variable or "")):
            state = SessionState(recall.home, agent.name, session)
            take_over(transaction, project, state, checkpoint.updated_at, " ".join(checkpoint.parts.values()))
