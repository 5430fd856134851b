"""The branch that a git command acts on, named or not, and the branches that a guard is about."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from recall_core.base.guard import Guard
from recall_core.base.project import checked_out_branch
from recall_core.shell.command import Command

_FULL_NAME = "*refs/heads/"
_LINKS: dict[tuple[str, ...], str] = {("git", "commit"): "on", ("git", "push"): "to"}


def branch_pattern(names: Sequence[str]) -> str:
    """Return the argument of a guard that limits `git commit` or `git push` to these branches."""
    return "|".join(f"{name}|*:{name}|+{name}|{_FULL_NAME}{name}" for name in names)


def guarded_branches(guard: Guard) -> tuple[str, list[str]] | None:
    """Return "on" or "to" and the branches, if the guard's one argument limits a commit or a push to them."""
    link = _LINKS.get((*guard.programs, *guard.subcommand))
    if not link or len(guard.arguments) != 1:
        return None
    forms = guard.arguments[0].split("|")
    names = [each.removeprefix(_FULL_NAME) for each in forms if each.startswith(_FULL_NAME)]
    if not names and {"main", "master"}.intersection(forms):  # as a person or a model writes the guard
        names = [each for each in forms if not each.startswith(("*", "+")) and ":" not in each]
    return (link, names) if names else None


def implied_branch(command: Command, earlier: Sequence[Command], folder: str) -> list[str]:
    """Return the branch that a commit or a push acts on without naming it, as a list of at most one.

    `earlier` is the commands before it in the line, which may switch branches.
    """
    subcommand, *rest = command.operands or ("",)
    pushes_head = subcommand == "push" and rest[1:] in ([], ["HEAD"], ["+HEAD"], ["@"])
    is_unnamed = subcommand == "commit" or pushes_head
    if command.program != "git" or not is_unnamed or "--tags" in command.arguments:
        return []
    branch = switched_to(earlier)
    if branch is None:
        # A repository's first commit has no other branch to go to.
        branch = checked_out_branch(folder, even_if_empty=subcommand == "push")
    return [branch] if branch else []


def switched_to(commands: Sequence[Command]) -> str | None:
    """Return the branch that the commands switch to: None if they do not, and "" if it is unknown."""
    switch = next(filter(_changes_branch, reversed(commands)), None)
    return _branch_after(switch) if switch else None


def pushed_to(command: Command) -> list[str]:
    """Return the branches that a `git push` names as its targets."""
    if (command.program, *command.operands[:1]) != ("git", "push"):
        return []
    targets = (refspec.rpartition(":")[2].lstrip("+") for refspec in command.operands[2:])
    return [target.removeprefix("refs/heads/") for target in targets if target != "HEAD"]


def _changes_branch(command: Command) -> bool:
    start = (command.program, *command.operands[:2])
    if start[:2] == ("git", "branch"):
        return bool({"-m", "-M"} & set(command.arguments))
    if start[:2] == ("git", "checkout"):
        return not _restores_files(command)
    return start[:2] == ("git", "switch") or start == ("gh", "pr", "checkout")


def _restores_files(checkout: Command) -> bool:
    """True if a `git checkout` names files, as `git checkout .` and `git checkout main app.py` do."""
    if any(re.fullmatch("-[a-z]*[bB]|--orphan", word) for word in checkout.arguments):
        return False
    names = _names_in(checkout)
    if "--" in checkout.arguments or len(names) > 1:
        return True
    # A folder such as `docs` may well be a branch too, so it counts only if no branch can have its name.
    return any(
        re.search(r"^\.|/$|\*", name) or os.path.isfile(os.path.join(checkout.folder, name)) for name in names
    )


def _branch_after(switch: Command) -> str:
    """Return the branch that a command which changes it leaves checked out, or "" if it does not say."""
    if switch.program != "git" or not (names := _names_in(switch)):  # `gh pr checkout` takes a number
        return ""
    return names[-1] if switch.operands[0] == "branch" else names[0]  # `git branch -m OLD NEW`


def _names_in(command: Command) -> list[str]:
    """Return the words after a git command's subcommand that are not options."""
    rest = command.arguments[command.arguments.index(command.operands[0]) + 1 :]
    return [word for word in rest if not word.startswith("-")]
