"""The branch that a git command acts on without naming it."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.project import checked_out_branch
from recall_core.shell.command import Command


def implied_branch(command: Command, earlier: Sequence[Command]) -> list[str]:
    """Empty if it is not known, as when the same line changes branch first."""
    subcommand, *rest = command.operands or ("",)
    is_unnamed = subcommand == "commit" or (subcommand == "push" and rest[1:] in ([], ["HEAD"]))
    if command.program != "git" or not is_unnamed or "--tags" in command.arguments:
        return []
    if any(each.program in ("git", "gh") and {"checkout", "switch"} & set(each.operands) for each in earlier):
        return []
    return list(filter(None, [checked_out_branch(command.folder)]))
