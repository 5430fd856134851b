"""Holding a model's guards to the examples that came with them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from recall_core.base.errors import RecallError
from recall_core.base.events import FileAccess, ToolCall
from recall_core.base.guard import Guard, guard_from
from recall_core.base.project import Project
from recall_core.features.guards.matcher import breach
from recall_core.redaction import redact_data
from recall_core.shell.action import Action

if TYPE_CHECKING:
    from recall_core.features.guards.question import GuardedRule

MAX_GUARDS = 6
MAX_EXAMPLES = 12

# Nothing is there, so no real file can decide a test.
_NOWHERE = os.path.join(os.path.abspath(os.sep), "recall-example", "project")
# No rule is about all of these, so a guard that stops one is too wide, whatever its own examples say.
_EVERYDAY = (
    {"tool": "shell", "command": "ls; cat a1.b2; ./a1 b2 --c3"},
    {"tool": "read", "path": "a1/b2.c3"},
    {"tool": "edit", "path": "a1/b2.c3", "added": "a1 = b2(c3)", "removed": "a1"},
)


def proven(written: GuardedRule) -> dict[str, Any] | None:
    """The guards, and the calls that they let through. None unless they pass every test."""
    data = redact_data(written.model_dump())
    must_stop, must_pass = data["must_stop"][:MAX_EXAMPLES], data["must_pass"][:MAX_EXAMPLES]
    try:
        guards = [guard_from(each) for each in data["guards"]]
    except RecallError:
        return None
    if not (0 < len(guards) <= MAX_GUARDS and must_stop and must_pass):
        return None
    stops = [[breach(guard, _action(example)) for example in must_stop] for guard in guards]
    is_sound = all(map(any, stops)) and all(map(any, zip(*stops, strict=True)))
    if is_sound and all(lets_through(guard, [*must_pass, *_EVERYDAY]) for guard in guards):
        return {"guards": [guard.as_data() for guard in guards], "must_pass": must_pass}
    return None


def lets_through(guard: Guard, examples: Iterable[Mapping[str, Any]]) -> bool:
    return not any(breach(guard, _action(example)) for example in examples)


def _action(example: Mapping[str, Any]) -> Action:
    tool = example["tool"]
    file = FileAccess.from_dict({"path": "", **example})
    # An edit that shows no old lines is still to a file that is there.
    files = (
        () if tool == "shell" else (file.replace(removed=file.removed or " ") if tool == "edit" else file,)
    )
    call = ToolCall(kind=tool, name=tool, command=example["command"] if tool == "shell" else "", files=files)
    return Action(
        call, _NOWHERE, Project(root=_NOWHERE, worktree=_NOWHERE, aliases=()), {"HOME": "/home/example"}
    )
