"""Playing a sequence of steps against guards, through the real matchers. Nothing is run or changed.

A step is JSON, in one of these forms:

    {"tool": "shell", "command": "make test", "exit_code": 1}
    {"tool": "edit", "path": "src/a.py", "added": "new", "removed": "old"}    also "read" and "write"
    {"tool": "mcp__github__merge_pull_request", "arguments": {"base": "main"}}
    {"tool": "reply", "text": "Done."}    the turn ends
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from recall_core.base.events import FileAccess, Outcome, ToolCall
from recall_core.base.guard import Guard
from recall_core.base.project import Project
from recall_core.features.guards.kinds import checks
from recall_core.features.guards.kinds.history import History
from recall_core.features.guards.matcher import breach
from recall_core.plugin.manager import Plugins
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


def first_stop(guards: Sequence[Guard], steps: Sequence[Step], plugins: Plugins | None = None) -> Stop | None:
    """Return where the guards first stop these steps, in an imagined project with no files."""
    return next(stops(guards, steps, _imagined, plugins), None)


def outcome_of(step: Step, action: Action) -> Outcome:
    status = "failed" if step.get("exit_code") else "ok"
    return Outcome.from_dict({"session": "", "cwd": action.folder, "call": action.call, "status": status})


def call_of(step: Step) -> ToolCall:
    tool = step["tool"]
    if tool == "shell":
        return ToolCall(kind=tool, name=tool, command=step.get("command", ""))
    if tool not in ("read", "write", "edit"):
        return ToolCall(kind="other", name=tool, arguments=step.get("arguments"))
    file = FileAccess.from_dict({"path": "", **step})
    if tool == "edit" and not file.removed:
        # Without old lines, the edit would be taken for the creation of the file. No file has this one.
        file = file.replace(removed="\0")
    return ToolCall(kind=tool, name=tool, files=(file,))


def stops(
    guards: Sequence[Guard],
    steps: Sequence[Step],
    read: Callable[[ToolCall], Action],
    plugins: Plugins | None = None,
) -> Iterator[Stop]:
    """Yield a stop for each step and each guard that it breaks. A stopped step is taken not to have run.

    `read` places each call in a project.
    """
    history = History()
    needs = [guard.needs for guard in guards if guard.needs]
    for position, step in enumerate(steps):
        action = read(call_of(step))
        found = [
            Stop(position, guard, *why)
            for guard in guards
            if (why := _judge(guard, step, action, history, plugins))
        ]
        yield from found
        if not found and position + 1 < len(steps):
            checks.note_outcome(needs, outcome_of(step, action), action, history)


def _imagined(call: ToolCall) -> Action:
    """Return the call as an action in the imagined project. One with arguments cannot be a cache's key."""
    return _kept_action(call) if call.arguments is None else _kept_action.__wrapped__(call)


@lru_cache(maxsize=32)  # every guard is tried on the same everyday calls, which are so parsed only once
def _kept_action(call: ToolCall) -> Action:
    return Action(call, _NOWHERE, _IMAGINED, {"HOME": "/home/example"})


def _judge(
    guard: Guard, step: Step, action: Action, history: History, plugins: Plugins | None
) -> tuple[str, str] | None:
    """Return the part of the step that breaks the guard, and what the agent has to do about it."""
    if step["tool"] == "reply":
        owed = guard.kind == "finish" and checks.owed_at_end(guard, step.get("text", ""), action, history)
        return (checks.TURN_END, owed) if owed else None
    if guard.kind == "requires":
        return checks.breach(guard, action, history)
    return (part, "") if (part := breach(guard, action, plugins)) else None
