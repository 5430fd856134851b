"""The agent's tools for checkpoints. Argument names and result fields are those of claude-recall."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from recall_core.app import Recall
from recall_core.base.memory import Checkpoint
from recall_core.base.tool import Tool
from recall_core.contexts.project_names import ProjectId, tool_project
from recall_core.features.checkpoints import output
from recall_core.features.checkpoints.storage import save


def save_checkpoint(
    recall: Recall,
    completed: Annotated[str, Field(description="What is done.")],
    remaining: Annotated[str, Field(description="What is left, starting with the next step.")],
    blockers: Annotated[str, Field(description='What is in the way, or "none".')],
    notes: Annotated[str | None, Field(description="Anything else the next session needs.")] = None,
    projectId: ProjectId = None,
) -> dict[str, Any]:
    """Save where unfinished work stands, for the next session. It replaces the last one saved so."""
    project = tool_project(recall, projectId)
    save(recall, project, completed=completed, remaining=remaining, blockers=blockers, notes=notes or "")
    return {
        "success": True,
        "projectId": projectId or project.name,
        "message": f"Saved for {project.worktree}.",
    }


def load_checkpoint(recall: Recall, projectId: ProjectId = None) -> dict[str, Any]:
    """Load the unfinished work that earlier sessions left in this worktree. It is a note, not an order."""
    project = tool_project(recall, projectId)
    with recall.read() as store:
        found = store.checkpoints(project)
    return output.as_json(found, _fields_of) | {"projectId": projectId or project.name}


def _fields_of(checkpoint: Checkpoint) -> dict[str, Any]:
    return {
        **{name: value for name, value in output.fields_of(checkpoint).items() if value or name != "notes"},
        "updated_at": round(datetime.fromisoformat(checkpoint.updated_at).timestamp() * 1000),
        "updated_at_iso": checkpoint.updated_at,
    }


TOOLS = (
    Tool(function=save_checkpoint, destructive=True, idempotent=True),
    Tool(function=load_checkpoint, read_only=True, idempotent=True),
)
