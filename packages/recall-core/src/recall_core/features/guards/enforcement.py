"""What becomes of a call that breaks a guard. Only the user can override one."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from recall_core.base.errors import StoreError
from recall_core.base.events import Reply
from recall_core.base.text import checksum
from recall_core.contexts.hook import HookContext
from recall_core.features.guards import consent
from recall_core.features.guards.lookup import KIND, Breach, breaches
from recall_core.features.guards.own_home import reaches_recall
from recall_core.journal.notices import DECISION_KEY
from recall_core.memories.withholding import Withholding

if TYPE_CHECKING:
    from recall_core.base.memory import Memory
    from recall_core.base.project import Project
    from recall_core.features.guards.kinds.history import History
    from recall_core.features.guards.lookup import Histories
    from recall_core.shell.action import Action
    from recall_core.store.activity import Delivery
    from recall_core.store.reader import Store

MAX_OWED_LENGTH = 2000


def enforce(context: HookContext) -> Reply | None:
    """Return the reply that stops the call, asks the user about it or warns of it. None lets it pass."""
    own_part = reaches_recall(context.action, context.home, context.plugins)
    broken = _broken(context, partial(_history, context))
    held, found = [each for each in broken if each.is_held], [each for each in broken if not each.is_held]
    if not (own_part or found):
        if not held:
            return None
        from recall_core.features.guards.held_warnings import warn

        return warn(held, context)
    from recall_core.features.guards import messages

    if context.settings.guards == "warn" or not context.runtime.capabilities.stops_tool_calls:
        if found and context.runtime.capabilities.advises_tool_calls:
            note(found, "warned", context)
        return messages.warning(found[: messages.MAX_QUOTED], own_part)
    if own_part:
        return Reply(stop=messages.about_recall(own_part))
    return _stop_or_ask(found, context)


def _stop_or_ask(found: Sequence[Breach], context: HookContext) -> Reply | None:
    """Stop the call unless the user has allowed each breach, or is to be asked about it."""
    from recall_core.features.guards import messages

    turn = consent.turn(context.session)
    verdicts = [(breach, _verdict(breach, context, turn, context.can_ask)) for breach in found]
    if stopped := [breach for breach, verdict in verdicts if verdict == "stopped"]:
        for breach in stopped:
            context.after_delivery(partial(context.session.set, _key(breach), {"turn": turn}))
        context.after_delivery(partial(consent.note_stop, context.session))
        note(stopped, "stopped", context)
        return Reply(stop=messages.stop(stopped[: messages.MAX_QUOTED], context.can_ask))
    for breach, verdict in verdicts:
        if verdict:
            note([breach], verdict, context)
        context.after_delivery(partial(context.session.set, _asked_key(breach.memory), context.turn))
        if not context.can_ask:
            context.after_delivery(partial(context.session.set, _key(breach), {"allowed in": turn}))
    return Reply(ask=messages.question(found[: messages.MAX_QUOTED])) if context.can_ask else None


def not_allowed(context: HookContext) -> tuple[str | None, list[Breach]]:
    """Return the part of a finished call that reaches Recall itself, and its breaches that had no yes."""
    turn = consent.turn(context.session)
    armed = [each for each in _broken(context) if not each.is_held]
    found = [each for each in armed if _verdict(each, context, turn, can_ask=False) == "stopped"]
    return reaches_recall(context.action, context.home, context.plugins), found


def was_put_to_user(rule: Memory, context: HookContext) -> bool:
    """True if the user was asked about a call against the rule in this turn, or allowed one."""
    return bool(context.session.get(_asked_key(rule)) == context.turn)


def _broken(context: HookContext, histories: Histories | None = None) -> list[Breach]:
    found = team_file_breaches(context.action, context.plugins.team_files)
    with contextlib.suppress(StoreError):  # dispatch has reported it
        found += in_force(breaches(context.store, context.action, histories), context)
    return found


def team_file_breaches(action: Action, names: Collection[str]) -> list[Breach]:
    """Return the breach of the built-in guard on the files of a team's rules, if the call has one."""
    said = " ".join((action.call.command, *(touch.path for touch in action.skimmed_touches))).lower()
    if not any(name in said for name in names):
        return []
    from recall_core.features.guards import team_file_guard  # few calls get this far

    return team_file_guard.breaches(action, names)


def _history(context: HookContext, action: Action) -> History:
    from recall_core.features.guards.checkout.recorded_history import RecordedHistory  # few calls need one

    return RecordedHistory(context, action)


def in_force(found: Sequence[Breach], context: HookContext) -> list[Breach]:
    """Return the breaches of rules whose guards are on, and which no plugin withholds."""
    found = [each for each in found if each.memory.guard_mode != "off"]
    if found and (made := context.session.get(DECISION_KEY)):  # the worker may not have dropped it yet
        found = [each for each in found if each.memory.id not in made["dropped"]]
    found = still_in_files(context.store, context.project, found)
    if found and context.plugins.team_files_in(context.project.worktree):
        from recall_core.features.guards.team_breaches import gives_way_to_unstored

        found = [each for each in found if not gives_way_to_unstored(context.store, context.place, each)]
    kept: set[str] = set()
    for place in {each.elsewhere for each in found}:
        withholding = Withholding(context.store, place or context.project, context.plugins)
        rules = [each.memory for each in found if each.elsewhere == place]
        kept.update(memory.id for memory in withholding.removed_from(rules))
    return [_without_old_quote(breach, context) for breach in found if breach.memory.id in kept]


def still_in_files(store: Store, project: Project, found: list[Breach]) -> list[Breach]:
    """Leave out the breaches of adopted and team rules that the checkout's files no longer have."""
    if any(each.memory.is_adopted for each in found):
        from recall_core.features.guards.followed.lines import still_written  # few calls get this far

        found = still_written(store, project, found)
    if any(each.memory.is_team_rule for each in found):
        from recall_core.features.guards import team_breaches

        found = team_breaches.standing(store, project, found)
    return found


def _without_old_quote(breach: Breach, context: HookContext) -> Breach:
    """Leave out the words that a rule came from if the user has reworded it, since they may contradict it."""
    steps = context.store.history(breach.memory.id) if breach.memory.quote else ()
    if any(step.action == "edited" and "text" in step.before for step in steps):
        return breach.replace(memory=breach.memory.replace(quote=None))
    return breach


def _verdict(breach: Breach, context: HookContext, turn: int, can_ask: bool) -> Delivery | None:
    """Return what becomes of the call, or None if it passes with nothing new to record."""
    memory, asks = breach.memory, breach.guard.asks
    if asks and can_ask:
        return "asked"
    earlier = context.session.get(_key(breach), {})
    if not earlier or (memory.guard_mode == "always" and not asks):
        return "stopped"
    if "allowed in" in earlier:
        return None if earlier["allowed in"] == turn and not can_ask else "stopped"
    # Only the very next prompt answers a stop: a later yes may be about something else.
    has_agreed = turn == earlier["turn"] + 1 and consent.agrees_to(context.session, breach.part)
    if can_ask:
        return "appealed" if has_agreed or turn == earlier["turn"] else "stopped"
    if not has_agreed:
        return "stopped"
    return None if asks else "overridden"


def _key(breach: Breach) -> str:
    return f"stopped {breach.memory.id} {checksum(breach.part + breach.advice)}"


def _masked(advice: str) -> str:
    from recall_core.redaction import mask_text  # a plugin's words may quote a file

    return mask_text(advice[:MAX_OWED_LENGTH], keeps_names=True)


def _asked_key(rule: Memory) -> str:
    return f"asked about {rule.id}"


def note(found: Sequence[Breach], how: Delivery, context: HookContext, *, is_owed: bool = False) -> None:
    """Record how these rules were delivered. `is_owed` is for the end of a turn, which has no call."""
    if how in ("stopped", "appealed", "overridden"):
        context.details.setdefault(KIND, []).extend(
            {
                "how": how,
                "memory_id": breach.memory.id,
                "guard": breach.guard.as_data(),
                "mark": checksum(_key(breach)),
                "owed": _masked(breach.advice) if is_owed else "",
            }
            for breach in found
        )
    context.note_delivery({breach.memory.id: breach.memory for breach in found}.values(), how)
    context.wake_worker()  # so that `recall stats` and `recall review` are up to date
