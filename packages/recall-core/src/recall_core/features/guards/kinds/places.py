"""Matching a guard's globs against the paths of a call."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from recall_core.base import wildcards
from recall_core.base.project import locate
from recall_core.shell.action import Action


def any_covers(globs: Sequence[str], path: str, action: Action) -> bool:
    """True if one of the globs names the absolute path, or a folder that it is in."""
    return any(wildcards.covers(*pair) for pair in _pairs_to_compare(globs, path, action))


def any_is_inside(globs: Sequence[str], folder: str, action: Action) -> bool:
    """True if one of the globs names something inside the folder."""
    folders = {folder, action.project.worktree} if action.is_all_of_checkout(folder) else {folder}
    return any(
        wildcards.is_above(*pair) for each in folders for pair in _pairs_to_compare(globs, each, action)
    )


def is_in_checkout(folder: str, action: Action) -> bool:
    """True if the folder is in the checkout, and not in another worktree that is kept inside it."""
    own = action.project
    if not f"{folder}{os.sep}".startswith(own.worktree + os.sep):
        return False
    there = locate(folder, environ=action.environ) if own.git_dir and folder != own.worktree else own
    return there.worktree == own.worktree or there.root != own.root


def _pairs_to_compare(globs: Sequence[str], path: str, action: Action) -> Iterator[tuple[str, str]]:
    """Yield each glob with the path, both absolute or both relative to the project.

    A relative glob is left out if the path is outside the project.
    """
    for glob in (each for alternatives in globs for each in alternatives.split("|")):
        if glob.startswith(("/", "~")) or os.path.isabs(glob):
            yield "/" + action.absolute(glob, action.folder), path
        elif (relative := action.relative(path)) is not None:
            yield glob, relative
