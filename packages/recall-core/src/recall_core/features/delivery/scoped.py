"""Sending a rule when the agent comes into its folder or onto its branch, and saying when one has ended.

For each rule that depends on the place, the session keeps the `updated_at` that the agent heard, or None.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from recall_core.base.events import Event
from recall_core.base.memory import Memory
from recall_core.contexts.hook import HookContext
from recall_core.memories import places
from recall_core.memories.briefing import listed
from recall_core.store import ranking

ARRIVED_HEADING = "The user's stored notes for where you are working now. Follow them there."
ENDED_HEADING = "These stored notes no longer apply, since the branch or the date has changed:"


def note_briefing(event: Event, context: HookContext) -> None:
    """Start afresh from a briefing, which has dealt with all that holds in the agent's folder."""
    if not (rules := _depending_on_place(context, context.own_folder, ())):
        context.session.forget(_key(event))
        return
    context.session.set(_key(event), _heard_in_briefing(context, rules))


def changes(event: Event, context: HookContext, room: int, is_briefed: Callable[[], bool]) -> str:
    """Return the rules that have come to hold or have ended since this agent last heard, in `room` bytes."""
    before = context.session.get(_key(event), {})
    if not (rules := _depending_on_place(context, context.place, before)):
        return ""
    if not before and context.settings.enforce_mode != "off" and not is_briefed():
        # Another hook is sending the briefing, or this is a trial, which leaves it out.
        before = _heard_in_briefing(context, _depending_on_place(context, context.own_folder, ()))
    heard = {rule.id: before.get(rule.id) for rule in rules}
    over = [rule for rule in rules if heard[rule.id] and not context.place.holds_somewhere(rule)]
    ended = listed(ENDED_HEADING, over, room // 2)
    due = context.holding_at(context.place, [rule for rule in rules if heard[rule.id] != rule.updated_at])
    in_reply = {memory_id for memory_id, _ in context.deliveries}
    unsent = sorted((rule for rule in due if rule.id not in in_reply), key=lambda rule: not rule.trusted)
    room -= len(f"{ended.text}\n\n".encode())
    if (arrived := listed(ARRIVED_HEADING, unsent, room)).left_out:
        arrived = listed(ARRIVED_HEADING, ranking.worthiest_first(context.store, unsent), room)
    context.note_delivery(arrived.shown, "briefing")
    # What a list leaves out is counted in it, and is not sent in a trickle afterwards.
    heard |= {rule.id: rule.updated_at for rule in due if arrived.text or rule.id in in_reply}
    heard |= {rule.id: None for rule in over if ended.text}
    if heard != before:
        context.after_delivery(lambda: context.session.set(_key(event), heard))
    return "\n\n".join(filter(None, (ended.text, arrived.text)))


def _heard_in_briefing(context: HookContext, rules: list[Memory]) -> dict[str, str | None]:
    heard = {rule.id: rule.updated_at for rule in context.holding_at(context.own_folder, rules)}
    return {rule.id: heard.get(rule.id) for rule in rules}


def _depending_on_place(context: HookContext, place: places.Place, earlier: Iterable[str]) -> list[Memory]:
    """Return the rules that have a scope, the wider ones that those may hold back, and the `earlier` ones.

    Those of other folders are not read unless they have a rival, since a monorepo may have thousands.
    """
    store = context.store
    folders = store.scope_folders(context.project)
    near = store.scoped(context.project, place.among(folders), or_with=places.RIVALS) if folders else []
    found = {rule.id: rule for rule in near}
    rivals = places.rivals_of(store, context.project, list(found.values()))
    found |= {rival.id: rival for each in rivals.values() for rival, _ in each if not rival.is_adopted}
    if missing := [memory_id for memory_id in earlier if memory_id not in found]:
        projects = (None, store.project_id(context.project))
        found |= {
            m.id: m for m in store.with_ids(missing) if m.state == "active" and m.project_id in projects
        }
    return [rule for rule in found.values() if not rule.rule_file]


def _key(event: Event) -> str:
    return f"scoped {event.subagent or ''}"
