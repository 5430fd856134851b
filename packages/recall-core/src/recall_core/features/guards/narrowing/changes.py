"""The ways to make a guard stop less, and the values that a stopped call suggests for them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Literal

from recall_core.base.guard import Guard, guard_from
from recall_core.shell.action import Action

#: Excuse a word, excuse a path, hold only in a path, drop the guard, or turn all of the rule's off.
Way = Literal["unless", "except_in", "only_in", "drop", "off"]

MAX_WORDS = 12

_FIELDS = {"unless": "unless", "except_in": "except_paths", "only_in": "paths"}
# A word with anything else is a pattern, a masked secret or a sentence.
_PLAIN_WORD = re.compile(r"[\w@+=:./-]{1,60}")


def ways_for(guard: Guard) -> Iterator[Way]:
    """Yield the limits that this guard's kind has a field for."""
    calls = guard.before or (guard,)
    is_about_text = guard.kind == "finish" and (guard.patterns or guard.regexes)
    if is_about_text or any(each.kind in ("command", "content", "message", "tool") for each in calls):
        yield "unless"
    if guard.kind not in ("message", "tool") and (guard.kind != "finish" or guard.needs or guard.paths):
        yield "except_in"
    # A second glob would make it wider, and in a check `paths` says which changes call for it.
    if not guard.paths and (guard.kind in ("command", "content") or not guard.is_built_in):
        yield "only_in"


def limited(guard: Guard, way: Way, value: str) -> Guard:
    """Return the guard with one more limit, if it can have it. Raises `RecallError` for a bad value."""
    if way not in ways_for(guard):
        return guard
    if way == "unless" and guard.before:
        return guard.replace(before=tuple(limited(each, way, value) for each in guard.before))
    field = _FIELDS[way]
    return guard_from(guard.as_data() | {field: list(dict.fromkeys([*getattr(guard, field), value]))})


def candidates(guards: list[Guard], action: Action) -> Iterator[tuple[Way, str]]:
    """Yield the call's words that the guards do not name, and then its files and folders."""
    calls = [call for guard in guards for call in guard.before or (guard,)]
    named = {
        word
        for call in calls
        for pattern in (*call.subcommand, *call.flags, *call.arguments)
        for word in pattern.split("|")
    }
    words = (word for each in action.commands for word in (*each.arguments, *each.variables))
    plain = [word for word in dict.fromkeys(words) if word not in named and _PLAIN_WORD.fullmatch(word)]
    if any(call.kind == "command" for call in calls):
        yield from (("unless", word) for word in plain[:MAX_WORDS])
    files = [each.relative for each in action.touches[:MAX_WORDS] if each.relative]
    folders = [action.relative(action.absolute(".", each.folder)) for each in action.commands[:MAX_WORDS]]
    for path in dict.fromkeys([*files, *map(posixpath.dirname, files), *folders]):
        if path and path != "." and not re.search(r"[*|?{]", path):
            yield "except_in", f"./{path}"
