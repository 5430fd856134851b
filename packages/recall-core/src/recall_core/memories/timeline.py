"""The values that a subject and predicate have had. Each stored fact is one value over one interval."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Change, Draft, Memory, Note, Origin
from recall_core.memories.reconcile import may_supersede
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

#: Whether a row is or was in force. A proposal has an end only if it went back to review.
HAS_INTERVAL = "(state = 'active' OR (valid_until > valid_from AND state != 'deleted'))"

_SLOT = "subject = ? COLLATE NOCASE AND predicate = ? COLLATE NOCASE AND +project_id IS ?"


def in_slot(
    store: Store, fact: Note, project_id: str | None, condition: str, parameters: Sequence[Any] = ()
) -> list[Memory]:
    """The facts with the same subject and predicate that meet a condition, earliest first."""
    sql = f"{_SLOT} AND object != '' AND ({condition}) ORDER BY valid_from, seq"
    return store.where(sql, [fact.subject, fact.predicate, project_id, *parameters])


def same_value(store: Store, fact: Note, project_id: str | None) -> list[Memory]:
    return in_slot(store, fact, project_id, "object = ?", [fact.object])


def displaced_by(store: Store, fact: Note, project_id: str | None, start: str) -> list[Memory]:
    """What the fact would close or come before, if it held from `start`."""
    condition = f"{HAS_INTERVAL} AND (state = 'active' OR valid_until > ?)"
    if fact.multivalued:
        return in_slot(store, fact, project_id, f"{condition} AND object = ?", [start, fact.object])
    return in_slot(store, fact, project_id, condition, [start])


def doubt_about(store: Store, draft: Draft, project_id: str | None) -> str | None:
    """Why a fact that is not the user's cannot come into force by itself."""
    # Calling it one of several values must not let it stand beside the user's only value.
    others = displaced_by(
        store, draft.replace(multivalued=False), project_id, draft.valid_from or clock.now()
    )
    for other in others:
        if (other.trusted or other.origin != draft.origin) and not (draft.multivalued and other.multivalued):
            return f"it differs from {'your' if other.trusted else 'the'} fact {other.short_id}"
    return None


def start_of(fact: Memory) -> str:
    """When one that waits would begin: now, unless it came with a date."""
    is_dated = fact.valid_from < fact.created_at and not fact.valid_until
    return fact.valid_from if is_dated else clock.now()


def resume(
    transaction: Transaction, fact: Memory, action: str, actor: Origin, **changes: Any
) -> tuple[Memory, tuple[Memory, ...]]:
    """Bring a stored fact into force. It keeps its id, and an interval that it had gets a row of its own."""
    if fact.state != "active":
        _keep_earlier_interval(transaction, fact, actor)
        opened = {"valid_from": start_of(fact), "valid_until": None, "superseded_by": None}
        changes = opened | {"state": "active", "doubt": None} | changes
    return take_place(transaction, transaction.update(fact, action, actor, **changes), actor)


def take_place(transaction: Transaction, fact: Memory, actor: Origin) -> tuple[Memory, tuple[Memory, ...]]:
    """Fit a newly active fact among the others. Returns it as it now is, and those that it closed."""
    others = [m for m in displaced_by(transaction, fact, fact.project_id, fact.valid_from) if m.id != fact.id]
    later = [other for other in others if other.valid_from > fact.valid_from]
    closed = [other for other in others if other.valid_from <= fact.valid_from]
    if later:  # it tells of the past, so what is current stays so
        fact = _close(transaction, fact, later[0], actor)
    elif not fact.multivalued:  # these went back to review, and now there is nothing left to ask
        ended = "state = 'proposed' AND valid_until <= ?"
        closed += in_slot(transaction, fact, fact.project_id, ended, [fact.valid_from])
    return fact, tuple(_close(transaction, each, fact, actor) for each in closed if may_supersede(fact, each))


def settle_imported(transaction: Transaction, memories: Iterable[Memory]) -> None:
    """Where two stores each had a current value, the later one stays, if it is entitled to."""
    slots = {(m.project_id, m.subject, m.predicate): m for m in memories if m.is_fact and m.state == "active"}
    for sample in slots.values():
        standing: list[Memory] = []
        for fact in in_slot(transaction, sample, sample.project_id, "state = 'active'"):
            if fact.multivalued:
                standing.append(fact)
            elif kept := next((each for each in standing if not may_supersede(fact, each)), None):
                doubt = f"it differs from the fact {kept.short_id}"
                transaction.update(fact, "proposed", "user", state="proposed", doubt=doubt)
            else:
                for each in standing:
                    _close(transaction, each, fact, "user")
                standing = [fact]


def _close(transaction: Transaction, fact: Memory, successor: Memory, actor: Origin) -> Memory:
    return transaction.update(
        fact,
        "superseded",
        actor,
        state="rejected" if fact.state == "rejected" else "superseded",
        superseded_by=successor.id,
        valid_until=min(fact.valid_until or successor.valid_from, successor.valid_from),
        doubt=None,
        deletion_requested_at=None,
    )


def _keep_earlier_interval(transaction: Transaction, fact: Memory, actor: Origin) -> None:
    if not fact.valid_until or fact.valid_until <= fact.valid_from:
        return
    earlier = fact.replace(
        id=os.urandom(16).hex(), state="superseded", superseded_by=fact.superseded_by or fact.id, doubt=None
    )
    step = Change(memory_id=earlier.id, at=clock.now(), action="split off", actor=actor, before={})
    for predecessor in transaction.superseded_by(fact):
        if (predecessor.valid_until or "") <= fact.valid_from:
            transaction.update(predecessor, "relinked", actor, superseded_by=earlier.id)
    transaction.insert([earlier], [step])
