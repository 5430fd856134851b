"""The built-in guard that has the user asked before an agent changes a file of a team's rules.

It prevents accidents. What makes a changed rule safe is that it waits for the user's trust.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator

from recall_core.base.guard import Guard
from recall_core.base.memory import Memory
from recall_core.features.guards.lookup import Breach
from recall_core.shell.action import Action
from recall_core.shell.command import Command

_INTERPRETER = r"python[\d.]*|node|deno|bun|ruby|perl|php"
# What a script that changes a file says, and one that only reads it does not.
_WRITING = (
    r"(?i)(?<!stdout\.)(?<!stderr\.)write|append_?file|unlink|os\.re(?:move|place)|rename|rmsync"
    r"""|,\s*(?:mode=)?["'][wa]b?\+?["']"""
)


def breaches(action: Action, names: Collection[str]) -> list[Breach]:
    """Return a breach if the call creates, edits, moves or deletes such a file at the root of a checkout."""
    for access, path in _changes(action, names):
        folder, name = os.path.split(path)
        is_at_root = folder == action.project.worktree or os.path.lexists(os.path.join(folder, ".git"))
        if name.lower() in names and is_at_root:
            guard = Guard(kind="path", paths=(f"./{name}",), asks=True)
            return [Breach(memory=_rule_about(name), guard=guard, part=f"{access} {name}")]
    return []


def _changes(action: Action, names: Collection[str]) -> Iterator[tuple[str, str]]:
    yield from ((touch.access, touch.path) for touch in action.touches if touch.access != "read")
    for command in action.commands:
        for typed in _also_written(command, names):
            yield "edit", action.absolute(typed, command.folder)


def _also_written(command: Command, names: Collection[str]) -> Collection[str]:
    """Return the paths that git takes from another commit, and those that a script in the line may write."""
    if command.program == "patch":
        return command.operands
    if command.program == "git":
        is_index_only = "--staged" in command.arguments and "--worktree" not in command.arguments
        return (
            command.operands
            if command.operands[:1] in (("checkout",), ("restore",)) and not is_index_only
            else ()
        )
    script = "\n".join((*command.words[1:], command.input))
    if re.fullmatch(_INTERPRETER, command.program) and re.search(_WRITING, script):
        return [path for path in re.findall(r"""["']([^"'\s]+)["']""", script) if path.endswith(tuple(names))]
    return ()


def _rule_about(name: str) -> Memory:
    text = f"{name} holds the team's rules. Ask before you change it."
    times = {"created_at": "", "updated_at": "", "valid_from": ""}
    return Memory.from_dict(
        {"id": name, "text": text, "origin": "user", "state": "active", "project_id": None} | times
    )
