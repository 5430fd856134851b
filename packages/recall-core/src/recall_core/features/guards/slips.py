"""Checking a call after it has run, if it was not checked before, as when the hook missed its deadline.

Each call that is checked in time leaves a mark, which its outcome removes. So no call is judged twice, and
one that the user was asked about, or warned of, is never taken for a slip.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from recall_core.base.errors import StoreError
from recall_core.base.events import Outcome, Reply, ToolCall
from recall_core.journal import notices

if TYPE_CHECKING:
    from recall_core.contexts.hook import HookContext

_UNCHECKED_KEY = "unchecked calls"
#: The ids of broken rules, until the agent is told. Failing the outcome's reply, the next prompt's does that.
_UNTOLD_KEY = "untold slips"
#: What a held guard said at the end of a turn, until the agent is told.
WARNING_KEY = "untold warning"


def note_checked(call: ToolCall, reply: Reply | None, context: HookContext) -> None:
    """Mark the call as checked, once the host has the reply."""
    # Without an id, the mark of a call that never ran would pass for that of its repeat.
    is_ambiguous = bool(reply and reply.stop) and not call.id
    if not (is_ambiguous or context.store_fault):
        context.after_delivery(lambda: _mark(call, context))


def check_afterwards(outcome: Outcome, context: HookContext) -> Reply | None:
    """If the call ran unchecked and broke a rule, tell the user and the agent which."""
    if _take_mark(outcome.call, context) or not _has_run(outcome):
        return None
    if not context.session.increment(_UNCHECKED_KEY):  # Nothing can be written, so no call has a mark.
        return None
    from recall_core.features.guards.enforcement import not_allowed

    own_part, found = not_allowed(context)
    if not (own_part or found):
        return None
    from recall_core.features.guards import messages

    found = found[: messages.MAX_QUOTED]
    line = messages.slip_for_user(found)
    notices.post(context.home, context.runtime.name, outcome.session, context.project, line)
    context.note_delivery([breach.memory for breach in found], "warned")
    earlier = context.session.get(_UNTOLD_KEY, [])
    ids = dict.fromkeys([*earlier, *(breach.memory.id for breach in found)])
    context.session.set(_UNTOLD_KEY, list(ids)[-messages.MAX_QUOTED :])
    if not context.runtime.capabilities.advises_tool_calls:
        return None
    context.after_delivery(lambda: context.session.set(_UNTOLD_KEY, earlier))
    return Reply(context=messages.slip_for_agent(found, own_part))


def untold(context: HookContext) -> Reply | None:
    """Return the slips, or else the warning, that the agent could not be told of when they happened."""
    if not (ids := context.session.get(_UNTOLD_KEY)):
        if warning := context.session.get(WARNING_KEY):
            context.after_delivery(lambda: context.session.forget(WARNING_KEY))
        return Reply(context=warning) if warning else None
    from recall_core.features.guards import messages

    try:
        rules = context.store.with_ids(ids)
    except StoreError:
        return None
    context.after_delivery(lambda: context.session.forget(_UNTOLD_KEY))
    return Reply(context=messages.earlier_slips(rules)) if rules else None


def _has_run(outcome: Outcome) -> bool:
    """True if the call took effect. A refused call and a failed edit did not, and have no exit code."""
    return outcome.status in ("ok", "unknown") or outcome.exit_code is not None


def _mark(call: ToolCall, context: HookContext) -> None:
    context.session.increment(_key(call))


def _take_mark(call: ToolCall, context: HookContext) -> bool:
    """Return whether the call has a mark, and remove it unless equal calls without ids share it."""
    marks = context.session.count(_key(call))
    if marks == 1:
        context.session.forget(_key(call))
    return marks > 0


def _key(call: ToolCall) -> str:
    return f"checked {call.id or call.command or sorted(file.path for file in call.files) or call.name}"
