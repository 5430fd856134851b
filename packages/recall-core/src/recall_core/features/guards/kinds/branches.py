"""The branch that a git command acts on without naming it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from recall_core.base.project import checked_out_branch
from recall_core.shell.command import Command


def implied_branch(command: Command, earlier: Sequence[Command], folder: str) -> list[str]:
    """Return the branch that a commit or a push acts on without naming it, as a list of at most one.

    `earlier` is the commands before it in the line, which may switch branches.
    """
    subcommand, *rest = command.operands or ("",)
    pushes_head = subcommand == "push" and rest[1:] in ([], ["HEAD"], ["+HEAD"], ["@"])
    is_unnamed = subcommand == "commit" or pushes_head
    if command.program != "git" or not is_unnamed or "--tags" in command.arguments:
        return []
    if switch := next(filter(_changes_branch, reversed(earlier)), None):
        return _branch_after(switch)
    # A repository's first commit has no other branch to go to.
    branch = checked_out_branch(folder, even_if_empty=subcommand == "push")
    return [branch] if branch else []


def switched_to(commands: Sequence[Command]) -> str | None:
    """Return the branch that the commands switch to: None if they do not, and "" if it is unknown."""
    for switch in filter(_changes_branch, reversed(commands)):
        branch = "".join(_branch_after(switch))
        # `git checkout app.py` restores a file.
        is_plain = switch.arguments[:2] == ("checkout", branch)
        if not (is_plain and os.path.lexists(os.path.join(switch.folder, branch))):
            return branch
    return None


def pushed_to(command: Command) -> list[str]:
    """Return the branches that a `git push` names as its targets."""
    if (command.program, *command.operands[:1]) != ("git", "push"):
        return []
    targets = (refspec.rpartition(":")[2].lstrip("+") for refspec in command.operands[2:])
    return [target.removeprefix("refs/heads/") for target in targets if target != "HEAD"]


def _branch_after(switch: Command) -> list[str]:
    if switch.program != "git":  # `gh pr checkout` does not name the branch
        return []
    subcommand = switch.operands[0]
    after_subcommand = switch.arguments[switch.arguments.index(subcommand) + 1 :]
    names = [word for word in after_subcommand if not word.startswith("-")]
    return names[-1:] if subcommand == "branch" else names[:1]  # `git branch -m OLD NEW`


def _changes_branch(command: Command) -> bool:
    start = (command.program, *command.operands[:2])
    if start[:2] == ("git", "branch"):
        return bool({"-m", "-M"} & set(command.arguments))
    is_switch = start[:2] in (("git", "checkout"), ("git", "switch")) or start == ("gh", "pr", "checkout")
    return is_switch and "--" not in command.arguments
