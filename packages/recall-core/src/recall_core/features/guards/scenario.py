"""Playing a sequence of steps against guards, through the real matchers. Nothing is run or changed.

A step is JSON, in one of these forms:

    {"tool": "shell", "command": "make test", "exit_code": 1}
    {"tool": "edit", "path": "src/a.py", "added": "new", "removed": "old"}    also "read" and "write"
    {"tool": "mcp__github__merge_pull_request", "arguments": {"base": "main"}}
    {"tool": "reply", "text": "Done."}    the turn ends
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from recall_core.base.events import FileAccess, Outcome, ToolCall
from recall_core.base.guard import Guard
from recall_core.base.project import Project
from recall_core.features.guards.kinds import checks
from recall_core.features.guards.kinds.history import History
from recall_core.features.guards.matcher import breach
from recall_core.shell.action import Action

Step = Mapping[str, Any]

# This folder does not exist, so no real file can decide an example.
_NOWHERE = os.path.join(os.path.abspath(os.sep), "recall-example", "project")
_IMAGINED = Project(root=_NOWHERE, worktree=_NOWHERE, aliases=())


class Stop(NamedTuple):
    #: Which step, from 0.
    position: int
    guard: Guard
    part: str
    advice: str = ""


def first_stop(guards: Sequence[Guard], steps: Sequence[Step]) -> Stop | None:
    """Return where the guards first stop these steps, in an imagined project with no files."""
    return next(stops(guards, steps, _NOWHERE, _IMAGINED, {"HOME": "/home/example"}), None)


def stops(
    guards: Sequence[Guard], steps: Sequence[Step], folder: str, project: Project, environ: Mapping[str, str]
) -> Iterator[Stop]:
    """Yield a stop for each step and each guard that it breaks. A stopped step is taken not to have run."""
    history = History()
    for position, step in enumerate(steps):
        action = Action(call_of(step), folder, project, environ)
        found = [
            Stop(position, guard, *why) for guard in guards if (why := _judge(guard, step, action, history))
        ]
        yield from found
        if not found:
            status = "failed" if step.get("exit_code") else "ok"
            outcome = Outcome.from_dict({"session": "", "cwd": folder, "call": action.call, "status": status})
            checks.note_outcome((guard.needs for guard in guards if guard.needs), outcome, action, history)


def call_of(step: Step) -> ToolCall:
    tool = step["tool"]
    if tool == "shell":
        return ToolCall(kind=tool, name=tool, command=step["command"])
    if tool not in ("read", "write", "edit"):
        return ToolCall(kind="other", name=tool, arguments=step.get("arguments"))
    file = FileAccess.from_dict({"path": "", **step})
    if tool == "edit" and not file.removed:
        # Without old lines, the edit would be taken for the creation of the file.
        file = file.replace(removed=" ")
    return ToolCall(kind=tool, name=tool, files=(file,))


def _judge(guard: Guard, step: Step, action: Action, history: History) -> tuple[str, str] | None:
    """Return the part of the step that breaks the guard, and what the agent has to do about it."""
    if step["tool"] == "reply":
        owed = guard.kind == "finish" and checks.owed_at_end(guard, step.get("text", ""), action, history)
        return (checks.TURN_END, owed) if owed else None
    if guard.kind == "requires":
        return checks.breach(guard, action, history)
    return (part, "") if (part := breach(guard, action)) else None
