"""Telling the files that a build, an install or a generator wrote from those that the agent edited.

"Don't edit dist/" expects `npm run build` to write there. Hooks note when such a call runs, and a file's own
time then shows whether it was written meanwhile.
"""

from __future__ import annotations

import json
import math
import os
import re
import time
from collections.abc import Sequence

from recall_core.base.text import checksum, vocabulary
from recall_core.contexts.hook import HookContext
from recall_core.features.guards.kinds.tool_names import words_in
from recall_core.shell import catalogue
from recall_core.shell.action import Action, Touch
from recall_core.shell.command import Command

_KEY = "builds"
# The clock that stamps files can lag by a tick.
_TICK_SECONDS = 0.01
_AMPERSAND = r"(?<![&>|])&(?![&>])"
_BUILDING = vocabulary("build compile bundle tsc gen generate codegen migrate makemigrations")
_CHECKING = vocabulary("test tests lint format fmt fix")


def note_start(context: HookContext) -> None:
    """Note the time, if the call that is about to run is a build."""
    action = context.action
    if _builds(action):
        # In `sed -i … a.ts && npm run build`, a.ts is the agent's own work.
        edited = [checksum(each.path) for each in action.skimmed_touches if each.access in ("create", "edit")]
        _log(context, edited)


def note_end(context: HookContext) -> None:
    """Note that a build has ended. One in the background is taken to last for the rest of the turn."""
    call = context.action.call
    is_started = context.session.count(_KEY) and _builds(context.action)
    if is_started and not (call.in_background or re.search(_AMPERSAND, call.command)):
        _log(context, None)


def without_built(changes: Sequence[Touch], context: HookContext) -> list[Touch]:
    """Leave out the changes that were made while one of this turn's builds ran."""
    spans: list[tuple[float, float]] = []
    running: dict[str, float] = {}
    by_hand: set[str] = set()
    for turn, line, at, edited in map(json.loads, context.session.lines(_KEY)):
        if turn == context.turn and edited is not None:
            running.setdefault(line, at - _TICK_SECONDS)
            by_hand.update(edited)
        elif line in running:
            spans.append((running.pop(line), at))
    spans += ((start, math.inf) for start in running.values())
    return [
        each
        for each in changes
        if checksum(each.path) in by_hand or not any(_may_have_changed_in(each.path, *span) for span in spans)
    ]


def _log(context: HookContext, edited: list[str] | None) -> None:
    """Log a build's start, with the files that its line edits, or with None its end."""
    line = checksum(context.action.call.command)
    context.session.append(_KEY, [json.dumps([context.turn, line, time.time(), edited])])


def _builds(action: Action) -> bool:
    commands = action.skimmed_commands
    # `uv run fix.py` is judged by what it launches.
    launchers = {each.launched_by for each in commands}
    return any(
        _is_builder(each)
        for each in commands
        if not any(words and each.words[: len(words)] == words for words in launchers)
    )


def _is_builder(command: Command) -> bool:
    tasks = (word for word in command.operands[:2] if "/" not in word)
    words = set(words_in(" ".join((command.program, *tasks))[:200]))
    if command.only_inspects or words & _CHECKING:
        return False
    return bool(words & _BUILDING) or command.program in catalogue.tools_for("packages", "build")


def _may_have_changed_in(path: str, start: float, end: float) -> bool:
    try:
        status = os.lstat(path)
    except OSError:  # a deletion stamps the folder, as later changes there do too
        return path != (folder := os.path.dirname(path)) and _may_have_changed_in(folder, start, math.inf)
    # A copy can keep the time of its source's last change.
    return start <= max(status.st_mtime, status.st_ctime) <= end
