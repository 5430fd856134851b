"""The branch that a git command acts on without naming it."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base.project import checked_out_branch
from recall_core.shell.command import Command


def implied_branch(command: Command, earlier: Sequence[Command], folder: str) -> list[str]:
    """Empty if it is not known."""
    subcommand, *rest = command.operands or ("",)
    is_unnamed = subcommand == "commit" or (subcommand == "push" and rest[1:] in ([], ["HEAD"]))
    if command.program != "git" or not is_unnamed or "--tags" in command.arguments:
        return []
    for before in filter(_changes_branch, reversed(earlier)):
        verb = before.operands[0]
        names = [word for word in before.arguments[before.arguments.index(verb) + 1 :] if word[:1] != "-"]
        return (names[-1:] if verb == "branch" else names[:1]) if before.program == "git" else []
    return list(filter(None, [checked_out_branch(folder)]))


def _changes_branch(command: Command) -> bool:
    start = (command.program, *command.operands[:2])
    if start[:2] == ("git", "branch"):
        return bool({"-m", "-M"} & set(command.arguments))
    is_switch = start[:2] in (("git", "checkout"), ("git", "switch")) or start == ("gh", "pr", "checkout")
    return is_switch and "--" not in command.arguments
