"""Message guards: what a commit message, a pull request or a branch's name must or must not hold."""

from __future__ import annotations

from recall_core.base.guard import Guard
from recall_core.features.guards.kinds.descriptions import PART_TITLES
from recall_core.features.guards.kinds.message_texts import texts_in
from recall_core.features.guards.kinds.text import fault_in
from recall_core.shell.action import Action


def breach(guard: Guard, action: Action) -> str | None:
    for each in texts_in(action):
        if each.part in guard.parts and (fault := fault_in(guard, each.text, is_whole=each.is_whole)):
            return f"{PART_TITLES[each.part]} that {fault}"
    return None
