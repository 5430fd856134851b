"""Which files and lines have changed since the last commit."""

import os
import re

from recall_core import Project, RecallError, run_git

_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")
_CHANGES_NO_CODE = re.compile(r">\s*$|>(import|from|use) ")
_MAX_DIFFED = 200


def changed_files(project: Project) -> list[str]:
    """Staged, unstaged, untracked and deleted paths, relative to the worktree. None outside git.

    A rename is a deletion and an addition.
    """
    if not project.git_dir:
        return []
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    listing = run_git(project.worktree, "status", *options)
    return sorted({entry[3:].decode(errors="replace") for entry in listing.split(b"\0") if entry})


def changed_lines(project: Project, paths: list[str]) -> dict[str, set[int]]:
    """Where files differ from the last commit, as they are numbered now. One that git cannot tell is absent.

    Added imports and blank lines do not count. A removal counts as the lines on both sides of it.
    """
    if not project.git_dir or not 0 < len(paths) <= _MAX_DIFFED:
        return {}
    # Plumbing, which heeds none of the user's diff settings. With these marks no content looks like a header.
    options = ("-p", "-U0", "--no-ext-diff", "--no-textconv", "--no-prefix", "--diff-filter=M")
    marks = ("--output-indicator-new=>", "--output-indicator-old=<")
    names = [f":(literal){path}" for path in paths]
    try:
        settings = {"core.quotePath": "false"}
        patch = run_git(
            project.worktree, "diff-index", *options, *marks, "HEAD", "--", *names, settings=settings
        )
    except RecallError:  # as before the first commit
        return {}
    found: dict[str, set[int]] = {}
    lines: set[int] = set()
    number = 0
    for line in patch.decode(errors="replace").split("\n"):
        if line.startswith("+++ "):
            lines = found[line[4:].removesuffix("\t")] = set()
        elif hunk := _HUNK.match(line):
            number = int(hunk[1])
            lines.update((number, number + 1) if hunk[2] == "0" else ())
        elif line.startswith("<"):
            lines.add(number)
        elif line.startswith(">"):
            lines.update(() if _CHANGES_NO_CODE.match(line) else (number,))
            number += 1
    return found


def relative_path(project: Project, given: str) -> str:
    """A path that someone typed, absolute or from the top of the worktree, as git would name it."""
    if not given or "\0" in given:
        raise RecallError("A changed file's path is empty or has a NUL in it.")
    full = os.path.normpath(os.path.join(project.worktree, given))
    for path in (full, os.path.realpath(full)):
        if (relative := os.path.relpath(path, project.worktree)).split(os.sep)[0] != "..":
            return os.fsencode(relative).decode(errors="replace").replace(os.sep, "/")
    raise RecallError(f"{given[:200]} is outside {project.worktree}.")
