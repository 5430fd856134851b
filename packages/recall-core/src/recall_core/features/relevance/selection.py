"""Choosing what to show with a prompt or a tool call."""

from __future__ import annotations

from collections.abc import Mapping

from recall_core.base.errors import StoreError
from recall_core.base.events import Prompt, Reply
from recall_core.base.memory import Memory
from recall_core.contexts.hook import HookContext
from recall_core.features.relevance import candidates
from recall_core.features.relevance.match import TRIGGERS, areas, forms
from recall_core.features.relevance.match.cues import cues_of_call, cues_of_prompt
from recall_core.features.relevance.match.scores import relevant_alone, scored_together
from recall_core.features.relevance.repeats import Repeats
from recall_core.memories.briefing import listed
from recall_core.store import activity
from recall_core.store.derived import with_numbers, with_scopes

MAX_SHOWN = 3
#: When the best have been shown, a few more may follow, but not a trickle of ever weaker ones.
MAX_RANKED = 2 * MAX_SHOWN

PROMPT_HEADING = "The user's stored notes that may bear on this request:"
CALL_HEADING = "The user's stored notes that bear on this tool call. If it went against one, put that right."


def with_prompt(prompt: Prompt, context: HookContext, repeats: Repeats) -> Reply | None:
    if prompt.author == "machine":
        return None
    ranked, sent = _ranked(cues_of_prompt(prompt.text), forms.of_prompt(prompt.text), context), repeats.sent()
    unsent = [memory for memory in ranked if memory.id not in sent]
    return _reply(PROMPT_HEADING, unsent[:MAX_SHOWN], "prompt", context)


def with_call(context: HookContext, repeats: Repeats) -> Reply | None:
    if not (ranked := _ranked(cues_of_call(context.action), forms.of_call(context.action), context)):
        return None
    shown = repeats.lately_beside_calls()
    room = max(0, MAX_SHOWN - sum(how != "briefing" for _, how in context.deliveries))
    return _reply(
        CALL_HEADING, [each for each in ranked[:MAX_RANKED] if each.id not in shown][:room], "advice", context
    )


def _ranked(cues: Mapping[str, str], subjects: forms.Subjects, context: HookContext) -> list[Memory]:
    if not cues:
        return []
    try:
        store, project = context.store, context.project
    except StoreError:  # dispatch has reported it
        return []
    place, changes_files = context.place, "path" in cues.values()
    near = areas.around(place.names, cues, changes_files=changes_files, any_folder=place.wants_every_folder)
    found = relevant_alone(candidates.find(store, project, cues, near), cues, subjects)
    holds = place.holds_somewhere if place.wants_every_folder else place.holds
    for rule in with_scopes(store, TRIGGERS, found):
        if not holds(rule.memory):
            del found[rule.number]
    marks = set(map(areas.within, near))
    local = {number for number in found if not marks.isdisjoint(found[number])}
    scores = scored_together(found, cues, subjects, local)
    best = sorted(scores, key=lambda number: (-scores[number], -number))
    # Newest first, so that the stable sort below breaks ties that way.
    rules = with_numbers(store, TRIGGERS, best[: 2 * MAX_RANKED])
    record = activity.tallies(store, [rule.memory.id for rule in rules]) if rules else {}
    rules.sort(key=lambda rule: -scores[rule.number] * _standing(rule.memory, record[rule.memory.id]))
    return context.holding_at(context.place, [rule.memory for rule in rules])


def _standing(memory: Memory, tally: Mapping[str, int]) -> float:
    """Return a factor for ranking the memory, from how its calls went.

    It never hides one: a rule is not wrong because a command failed.
    """
    went_well = (tally["ok"] + 1) / (tally["ok"] + tally["failed"] + 2)
    is_needed = tally["stopped"] > tally["overridden"] or memory.times_taught > 1
    return (0.75 + went_well / 2) * (1.2 if is_needed else 1) * (1 if memory.trusted else 0.8)


def _reply(heading: str, memories: list[Memory], how: activity.Delivery, context: HookContext) -> Reply:
    page = listed(heading, memories, context.bytes_left)
    context.note_delivery(page.shown, how)
    return Reply(context=page.text)
