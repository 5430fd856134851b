"""Matching a tool call against a guard."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from recall_core.base.guard import Guard
from recall_core.features.guards import content, wildcards
from recall_core.features.guards.branches import implied_branch
from recall_core.features.guards.invocations import is_described
from recall_core.shell.action import Action, Touch
from recall_core.shell.command import Command


def breach(guard: Guard, action: Action) -> str | None:
    """Return the part of the call that the guard stops, in a few words, or None if it lets the call pass."""
    if guard.kind == "command":
        return next((" ".join(command.words) for command in stopped_commands(guard, action)), None)
    for touch in action.touches:
        if guard.kind == "path" and touch.access in guard.access and _is_guarded(guard, touch, action):
            return f"{touch.access} {touch.relative or touch.path}"
        if guard.kind == "content" and _adds_pattern(guard, touch, action):
            return f"add {' or '.join(guard.patterns[:3])} to {touch.relative or touch.path}"
    return None


def stopped_commands(guard: Guard, action: Action) -> Iterator[Command]:
    """Yield each command of the call that a command guard describes."""
    for position, command in enumerate(action.commands):
        folder, earlier = action.absolute(".", command.folder), action.commands[:position]
        implied = implied_branch(command, earlier, folder) if guard.arguments or guard.unless else []
        if is_described(guard, command, implied) and _is_in_scope(guard, command, action):
            yield command


def _is_in_scope(guard: Guard, command: Command, action: Action) -> bool:
    """True if the command runs in, or names, one of the guard's paths, and none of its exceptions."""
    if not (guard.paths or guard.except_paths):
        return True
    places = [action.absolute(path, command.folder) for path in (".", *command.places)]
    is_inside = not guard.paths or any(_any_covers(guard.paths, place, action) for place in places)
    return is_inside and not any(_any_covers(guard.except_paths, place, action) for place in places)


def _is_guarded(guard: Guard, touch: Touch, action: Action) -> bool:
    """True if the file is in the guard's paths, or is a folder whose deletion would take them with it."""
    if _any_covers(guard.except_paths, touch.path, action):
        return False
    if touch.access == "delete" and touch.is_whole:
        for glob, path in _pairs_to_compare(guard.paths, touch.path, action):
            if wildcards.is_above(glob, path):
                return True
    return _any_covers(guard.paths, touch.path, action)


def _adds_pattern(guard: Guard, touch: Touch, action: Action) -> bool:
    """True if the change leaves more lines with the guard's patterns than there were before."""
    kind = content.file_type(touch.path)
    # Documents often quote code, so they count only if the guard names their type.
    is_prose = (kind in content.PROSE or kind.endswith(("ignore", "log"))) and not any(
        glob.endswith(f".{kind}") for glob in guard.paths
    )
    is_in_scope = _any_covers(guard.paths, touch.path, action) if guard.paths else touch.relative is not None
    if is_prose or not is_in_scope or _any_covers(guard.except_paths, touch.path, action):
        return False
    if not (added := content.occurrences(guard, touch.added, touch.path)):
        return False
    before = start_of_file(touch.path) if touch.is_whole or touch.removed else ""
    if touch.removed and touch.removed in before:  # only the whole file shows if the edit is inside a comment
        added = content.occurrences(guard, before.replace(touch.removed, touch.added, 1), touch.path)
    elif not touch.is_whole:
        before = touch.removed
    return added > content.occurrences(guard, before, touch.path)


def _any_covers(globs: tuple[str, ...], path: str, action: Action) -> bool:
    return any(wildcards.covers(*pair) for pair in _pairs_to_compare(globs, path, action))


def _pairs_to_compare(globs: tuple[str, ...], path: str, action: Action) -> Iterator[tuple[str, str]]:
    """Yield each glob with the path, both absolute or both relative to the project.

    A relative glob is left out if the path is outside the project.
    """
    for glob in (each for alternatives in globs for each in alternatives.split("|")):
        if glob.startswith(("/", "~")) or os.path.isabs(glob):
            yield "/" + action.absolute(glob, action.folder), path
        elif (relative := action.relative(path)) is not None:
            yield glob, relative


def start_of_file(path: str) -> str:
    """Return as much of a file as guards examine, or "" if it cannot be read."""
    with contextlib.suppress(OSError):
        if os.path.isfile(path):  # opening a pipe would hang the hook
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(content.MAX_LENGTH)
    return ""
