"""Keeping memories current: what a newly taught one does to those that were there before it."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.base import clock
from recall_core.base.memory import TYPES, Memory, Origin, State
from recall_core.base.project import Project
from recall_core.language.compare import Relation, compare, related_words
from recall_core.store import activity
from recall_core.store.reader import Selection, Store
from recall_core.store.writer import Transaction

NEAREST = 20
SUPERSEDING: dict[Relation, str] = {"restates": "restated", "reverses": "reversed"}
# Those not in force count too, or an old wording could come back beside the new one.
_STANDING: tuple[State, ...] = ("active", "demoted", "proposed")

Verdict = tuple[Memory, Relation]


def nearest(store: Store, text: str, project: Project | None) -> list[Memory]:
    """The memories most likely to be about the same thing, best first within each state."""
    query = related_words(text)
    rules = Selection(project=project, facts=False)  # a fact is replaced by its next value, not by wording
    found = (store.search(query, rules.replace(state=state), NEAREST) for state in _STANDING)
    # A failure is told by its command and error, which are not a rule's words.
    return [memory for memories in found for memory in memories if memory.type != "failure"]


def verdicts_on(store: Store, text: str, project: Project | None) -> list[Verdict]:
    """How `text` bears on each memory that it does bear on."""
    verdicts = [(older, compare(older.text, text)) for older in nearest(store, text, project)]
    return [(older, relation) for older, relation in verdicts if relation != "independent"]


def is_earlier(other: Memory, memory: Memory) -> bool:
    """For a verdict that comes late: what was taught after the memory is not its to change."""
    return other.updated_at < memory.updated_at


def may_supersede(memory: Memory, older: Memory) -> bool:
    """A project's rule and a universal one differ in scope, and only the user replaces the user."""
    is_entitled = memory.trusted or (memory.origin == older.origin and not older.trusted)
    return is_entitled and memory.project_id == older.project_id and memory.id != older.id


def settle(
    transaction: Transaction, memory: Memory, verdicts: Iterable[Verdict], actor: Origin
) -> tuple[Memory, tuple[Memory, ...]]:
    """Act on verdicts about an active memory. Returns it as it now is, and those it superseded."""
    superseded, rivals = [], []
    for older, relation in verdicts if memory.type != "failure" and not memory.is_fact else ():
        if relation in SUPERSEDING and may_supersede(memory, older):
            superseded.append(supersede(transaction, older, memory, SUPERSEDING[relation], actor))
            if relation == "restates":
                memory = _inherit(transaction, memory, older, actor)
        elif relation in ("reverses", "unsure") and _can_conflict(memory, older):
            rivals.append(older)
    if rivals and not memory.conflicts_with:
        memory = transaction.update(memory, "flagged", actor, conflicts_with=rivals[0].id)
    return memory, tuple(superseded)


def supersede(transaction: Transaction, older: Memory, newer: Memory, action: str, actor: Origin) -> Memory:
    return transaction.update(
        older,
        action,
        actor,
        state="superseded",
        superseded_by=newer.id,
        valid_until=clock.now(),
        deletion_requested_at=None,
    )


def reinstate(transaction: Transaction, older: Memory, actor: Origin) -> Memory:
    """Undo a supersession, back to the state that the memory had."""
    steps = reversed(transaction.history(older.id))
    state = next((step.before["state"] for step in steps if "state" in step.before), "active")
    return transaction.update(older, "reinstated", actor, state=state, superseded_by=None, valid_until=None)


def _can_conflict(memory: Memory, older: Memory) -> bool:
    # A project's rule that departs from a universal one is meant to, and outranks it.
    is_exception = memory.project_id is not None and older.project_id is None
    is_known = memory.id in (older.id, older.conflicts_with)
    return memory.trusted and older.trusted and older.state == "active" and not (is_exception or is_known)


def _inherit(transaction: Transaction, memory: Memory, older: Memory, actor: Origin) -> Memory:
    if older.trusted != memory.trusted:  # an agent's repetitions are not the user's
        return memory
    activity.pass_on_tallies(transaction, older, memory)
    return transaction.update(
        memory,
        "inherited",
        actor,
        # One that comes back has already passed its count on to the wording that replaced it.
        times_taught=max(memory.times_taught, older.times_taught + 1),
        type=min(memory.type, older.type, key=TYPES.index),
        key=memory.key or older.key,
        guard_mode=older.guard_mode,
        guards=memory.guards or older.guards,
        overrides=older.overrides,
    )
