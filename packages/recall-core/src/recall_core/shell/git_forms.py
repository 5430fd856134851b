"""Other ways to write a git command that do the same: `-D` for `--delete --force`, `+main` for `--force`."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from itertools import pairwise

from recall_core.shell.command import Command, path_from
from recall_core.shell.flags import git_subcommand, respelled_flags, typed_flags

MAX_REFSPECS = 20

# Options of `git branch` that are another together with `--force`.
_FORCED = {"-D": "--delete", "-M": "--move", "-C": "--copy"}
_RUN_HOOKS = ("commit", "push", "merge", "pull", "rebase", "am")
# The variables with which hook managers skip some or all hooks, and the values that do so. None is any value.
_SKIPPING = {
    "HUSKY": ("0",),
    "HUSKY_SKIP_HOOKS": ("1", "true"),
    "LEFTHOOK": ("0", "false"),
    "LEFTHOOK_EXCLUDE": None,
    "OVERCOMMIT_DISABLE": ("1",),
    "SKIP": None,
    "SKIP_SIMPLE_GIT_HOOKS": ("1",),
}
_PUSH_VALUE_OPTIONS = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")


def other_forms(command: Command, *, in_full: bool) -> Iterator[Command]:
    """Yield commands that do what this one does, or a part of it, with that said in options.

    Unless `in_full`, `git branch -D` is only said to delete, since `--force` by itself moves a branch.
    """
    subcommand = git_subcommand(command)
    if subcommand in _RUN_HOOKS and _skips_hooks(command):
        command = _with_options(command, "--no-verify")
        yield command
    if subcommand == "push":
        yield from _single_pushes(command)
    elif subcommand == "branch":
        flags = set(respelled_flags(command))
        for letter, option in _FORCED.items():
            if {option, "--force"} <= flags:
                yield _with_options(command, letter)
            elif letter in typed_flags(command.replace(words=("git", *_split(command)[1]))):
                yield _with_options(command, option, *(["--force"] if in_full else []))


def _split(command: Command) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return a git command's words as far as its subcommand, and the rest."""
    end = command.words.index(git_subcommand(command), 1) + 1
    return command.words[:end], command.words[end:]


def _with_options(command: Command, *options: str) -> Command:
    start, rest = _split(command)
    return command.replace(words=(*start, *options, *rest))


def _skips_hooks(command: Command) -> bool:
    variables = dict(each.partition("=")[::2] for each in (*command.exported, *command.variables))
    if any(variables.get(name) and (not on or variables[name] in on) for name, on in _SKIPPING.items()):
        return True
    settings = (word.partition("=") for option, word in pairwise(_split(command)[0]) if option == "-c")
    folders = [value for name, _, value in settings if name.lower() == "core.hookspath"]
    return bool(folders) and _has_no_hooks(folders[-1], command.folder)


def _has_no_hooks(path: str, folder: str) -> bool:
    """True if the path is empty, missing or an empty folder. One that the shell works out may have hooks."""
    if not path or path.startswith("$(mktemp"):
        return True
    if "$" in (place := path_from(folder, path)) or "~" in place:
        return False
    # A relative path starts at the repository's root, which may be above the folder.
    while True:
        with contextlib.suppress(OSError, ValueError), os.scandir(path_from(folder, path)) as entries:
            return not any(entries)
        parent = os.path.dirname(folder)
        if parent == folder:
            return True
        folder = parent


def _single_pushes(command: Command) -> Iterator[Command]:
    """Yield a push for each refspec, naming the remote's branch plainly and also with its `+` or `:`."""
    start, rest = _split(command)
    options: list[str] = []
    operands: list[str] = []
    for before, word in pairwise(("", *rest)):
        (options if word.startswith("-") or before in _PUSH_VALUE_OPTIONS else operands).append(word)
    flags = set(respelled_flags(command))
    for refspec in operands[1 : MAX_REFSPECS + 1]:
        source, has_colon, target = refspec.removeprefix("+").partition(":")
        branch = (target or source).removeprefix("refs/heads/")
        said = [branch]
        if refspec.startswith("+") or "--force" in flags:
            said += ["--force", f"+{branch}"]
        if (has_colon and target and not source) or "--delete" in flags:
            said += ["--delete", f":{branch}"]
        yield command.replace(words=(*start, *options, operands[0], *said))
