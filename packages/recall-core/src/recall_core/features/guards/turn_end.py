"""What a turn still owes at its end. The agent is sent back once for each rule, and then the user is told."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from recall_core.base.events import Reply, SessionEnd
from recall_core.base.guard import Guard
from recall_core.contexts.hook import HookContext
from recall_core.features.guards import enforcement, held_warnings, messages, slips
from recall_core.features.guards.checkout.recorded_history import NO_GIT_KEY, RecordedHistory
from recall_core.features.guards.kinds import checks
from recall_core.features.guards.lookup import AT_TURN_END, Breach, rules_with
from recall_core.features.guards.scopes import GuardScope
from recall_core.shell.action import Action


def review(event: SessionEnd, action: Action, history: RecordedHistory, context: HookContext) -> Reply | None:
    """Return the reply to the end of a turn. `action` gives only the project and its folder."""
    found = enforcement.in_force(list(_owed(event, action, history, context)), context)
    owed = [each for each in found if not each.is_held]
    warning = _warning([each for each in found if each.is_held], context)
    notice = " ".join(filter(None, (messages.still_owed(owed), warning, _git_warning(context))))
    fresh = [each for each in owed if context.session.get(_key(each)) != context.turn]
    if not fresh or context.settings.guards == "warn":
        return Reply(notice=notice) if notice else None
    for each in fresh:
        context.after_delivery(partial(context.session.set, _key(each), context.turn))
    enforcement.note(fresh, "stopped", context, is_owed=True)
    return Reply(stop=messages.send_back(fresh), notice=notice)


def _owed(
    event: SessionEnd, action: Action, history: RecordedHistory, context: HookContext
) -> Iterator[Breach]:
    # These are read first, since git is still at work.
    guards = [
        (rule.memory, guard, GuardScope(context.store, rule.memory, guard, action))
        for rule in rules_with(context.store, context.project, [AT_TURN_END])
        for guard in map(Guard.from_data, rule.data)
        if guard.kind == "finish" or history.turn_start
    ]
    hidden = None
    if history.changes_in_tree:
        from recall_core.features.guards.checkout.hidden_changes import HiddenChanges

        hidden = HiddenChanges(history, action, context)
    for rule, guard, scope in guards:
        if guard.kind == "finish":
            advice = checks.owed_at_end(guard, event.last_message, scope.action, history)
            if advice and scope.has_part_in_turn(history):
                yield Breach(memory=rule, guard=guard, part=checks.TURN_END, advice=advice)
        elif hidden:
            part = hidden.fault(guard, rule, scope.counts)
            if part and not enforcement.was_put_to_user(rule, context):
                yield Breach(memory=rule, guard=guard, part=part, advice=messages.undo(part))


def _warning(held: Sequence[Breach], context: HookContext) -> str:
    """Return the user's line about held guards. The agent is told with its next prompt."""
    if not (reply := held_warnings.warn(held, context)):
        return ""
    from recall_core.redaction import redact  # it waits on disk, and may quote a file

    context.after_delivery(partial(context.session.set, slips.WARNING_KEY, redact(reply.context)))
    return reply.notice


def _git_warning(context: HookContext) -> str:
    """Return, once in a session, why changes to the working tree go unchecked."""
    failure = context.session.get(NO_GIT_KEY)
    if not failure or failure.get("is_told"):
        return ""
    context.after_delivery(partial(context.session.set, NO_GIT_KEY, failure | {"is_told": True}))
    return f"Recall is not checking what commands change in the working tree. {failure['reason']}"


def _key(breach: Breach) -> str:
    return f"sent back for {breach.memory.id}"
