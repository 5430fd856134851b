"""Content guards: do not add this text to a file, or do not leave a file without it."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds import source, text
from recall_core.features.guards.kinds.definitions import is_definition
from recall_core.features.guards.kinds.places import any_covers
from recall_core.shell.action import Action, Touch


def breach(guard: Guard, action: Action) -> str | None:
    for touch in action.touches:
        if touch.access not in ("create", "edit") or not applies_to(guard, touch.path, action):
            continue
        # A pattern has to be in the added text, which spares reading the file.
        may_break = guard.required or guard.regexes or occurrences(guard, touch.added, touch.path)
        name = touch.relative or touch.path
        if may_break and (found := fault_of_change(guard, name, *_before_and_after(touch))):
            return found
    return None


def applies_to(guard: Guard, path: str, action: Action) -> bool:
    """True if the guard looks at this file. Documents often quote code, so it has to ask for them."""
    if source.is_document(path):
        ending = f".{source.file_type(path)}"
        is_read = "documents" in guard.look_in or any(glob.endswith(ending) for glob in guard.paths)
    else:
        is_read = guard.look_in != ("documents",)
    is_inside = any_covers(guard.paths, path, action) if guard.paths else action.relative(path) is not None
    return is_read and is_inside and not any_covers(guard.except_paths, path, action)


def fault_of_change(guard: Guard, path: str, before: str | None, after: str, is_whole: bool) -> str | None:
    """Say how a change makes a file worse. `before` is None for a new file."""
    if occurrences(guard, after, path) > occurrences(guard, before or "", path):
        return addition_in_words(guard, path)
    return lack_after_change(guard, path, before, after) if is_whole else None


def addition_in_words(guard: Guard, path: str) -> str:
    return f"add {' or '.join((*guard.patterns, *guard.regexes)[:3])} to {path}"


def lack_after_change(guard: Guard, path: str, before: str | None, after: str) -> str | None:
    """Say which required text a change leaves a file without, unless the file lacked one already."""
    lacked = after.strip() and text.lacking_in(guard, text.examined(after))
    if lacked and (before is None or not text.lacking_in(guard, text.examined(before))):
        return f"leave {path} without {text.named(lacked)}"
    return None


def occurrences(guard: Guard, content: str, path: str) -> int:
    """Count the lines of a file's text on which one of the guard's patterns or regexes starts."""
    return sum(1 for _ in offending_lines(guard, text.examined(content), path))


def offending_lines(guard: Guard, content: str, path: str, most: int = text.MAX_MATCHES) -> Iterator[int]:
    """Yield where each of those lines starts, in a text that `text.examined` gave."""
    kind = source.file_type(path)
    if kind == "rs" and "tests" in guard.except_paths:
        content = source.before_rust_tests(content)
    is_prose = "documents" in guard.look_in and source.is_document(path)
    anywhere = is_prose or {"code", "strings", "comments"} <= set(guard.look_in)
    line_end = -1
    for position, pattern in sorted(text.forbidden_in(guard, content, most)):
        if _spares_definitions(guard, pattern) and is_definition(content, position, kind):
            continue
        if position > line_end and (anywhere or source.region_at(position, content, kind) in guard.look_in):
            line_start = content.rfind("\n", 0, position) + 1
            line_end = found if (found := content.find("\n", position)) >= 0 else len(content)
            line = content[line_start:line_end]
            if not any(text.is_in(each, line, guard.ignore_case) for each in guard.unless):
                yield line_start


def _spares_definitions(guard: Guard, pattern: str) -> bool:
    """True if `unless` has `def name(`, which stands for a definition of that name in any language."""
    return bool(guard.unless) and f"def {pattern.rstrip('()')}(" in guard.unless


def start_of_file(path: str) -> str:
    """Return as much of a file as guards examine, or "" if it cannot be read."""
    with contextlib.suppress(OSError):
        if os.path.isfile(path):  # opening a pipe would hang the hook
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read(text.MAX_LENGTH)
    return ""


def _before_and_after(touch: Touch) -> tuple[str | None, str, bool]:
    """Return the text before and after a change, and whether that is the whole file."""
    if touch.access == "create" and not touch.removed:
        return None, touch.added, True
    before = start_of_file(touch.path) if touch.is_whole or touch.removed else ""
    if touch.is_whole:
        return before, touch.added, True
    if touch.removed and touch.removed in before:  # only the whole file shows if the edit is inside a comment
        return before, before.replace(touch.removed, touch.added, 1), True
    return touch.removed, touch.added, False
