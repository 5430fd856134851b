"""Handoffs over MCP."""

from typing import Annotated, Any

from pydantic import Field

from recall_core import Recall, RecallError, Tool
from recall_repo.handoff import DEFAULT_BUDGET, finding, receiving, records
from recall_repo.handoff.fitting import fitted
from recall_repo.handoff.gathering import Request, gather
from recall_repo.pausing import unpaused_project


def pack(
    recall: Recall,
    objective: Annotated[str | None, Field(description="The aim. Default: from the checkpoint.")] = None,
    step: Annotated[str | None, Field(description="What to do next. Default: from the checkpoint.")] = None,
    changed: Annotated[list[str] | None, Field(description="Paths, in place of git's changes.")] = None,
    sender: Annotated[str | None, Field(description="The agent that hands over.")] = None,
    target: Annotated[str | None, Field(description="The agent that takes over.")] = None,
    budget: Annotated[int, Field(description="In tokens.", ge=1)] = DEFAULT_BUDGET,
) -> dict[str, Any]:
    """Make a handoff for the next agent: rules, facts, what the changes affect, and the files to read."""
    project = unpaused_project(recall)
    made = fitted(gather(recall, project, Request(objective, step, sender, target, changed or ())), budget)
    try:
        records.save(recall.home.path, project, made)
    except OSError as error:
        raise RecallError(f"The handoff could not be recorded: {error}") from None
    return made.as_json()


def receive(
    recall: Recall,
    fingerprint: Annotated[str | None, Field(description="Default: this project's latest.")] = None,
) -> dict[str, Any]:
    """Take over from another agent: check its handoff here. The status is ready, review or blocked."""
    project = unpaused_project(recall)
    return receiving.receive(
        recall, project, finding.recorded(recall.home.path, project, fingerprint or None)
    )


TOOLS = (Tool(function=pack, alias="context.pack"), Tool(function=receive, alias="context.receive"))
