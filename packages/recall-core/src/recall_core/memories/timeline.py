"""The values that a subject and predicate have had. Each stored fact is one value over one interval."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Draft, Memory, Origin, new_id
from recall_core.memories import history
from recall_core.memories.history import Action
from recall_core.memories.reconcile import may_supersede
from recall_core.store import slots
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


def doubt_about(store: Store, draft: Draft, project_id: str | None) -> str | None:
    """Return why a fact that is not the user's must wait for review, or None."""
    # Calling it one of several values must not let it stand beside the user's only value.
    as_only_value = draft.replace(multivalued=False)
    for other in slots.displaced_by(store, as_only_value, project_id, draft.valid_from or clock.now()):
        if (other.trusted or other.origin != draft.origin) and not (draft.multivalued and other.multivalued):
            return f"it differs from {'your' if other.trusted else 'the'} fact {other.short_id}"
    return None


def start_of(fact: Memory) -> str:
    """Return when a waiting fact would begin to hold: now, unless it came with a date."""
    is_dated = fact.valid_from < fact.created_at and not fact.valid_until
    return fact.valid_from if is_dated else clock.now()


def resume(
    transaction: Transaction, fact: Memory, action: Action, actor: Origin, **fields: Any
) -> tuple[Memory, tuple[Memory, ...]]:
    """Bring a stored fact into force. It keeps its id, and an interval that it had gets a row of its own."""
    if fact.state != "active":
        _keep_earlier_interval(transaction, fact, actor)
        opened = {"valid_from": start_of(fact), "valid_until": None, "superseded_by": None}
        fields = opened | {"state": "active", "doubt": None} | fields
    return take_place(transaction, history.change(transaction, fact, action, actor, **fields), actor)


def take_place(transaction: Transaction, fact: Memory, actor: Origin) -> tuple[Memory, tuple[Memory, ...]]:
    """Fit a newly active fact among the others. Returns it as it now is, and those that it closed."""
    displaced = slots.displaced_by(transaction, fact, fact.project_id, fact.valid_from)
    others = [other for other in displaced if other.id != fact.id]
    later = [other for other in others if other.valid_from > fact.valid_from]
    closed = [other for other in others if other.valid_from <= fact.valid_from]
    if later:  # it describes the past, so the current value stays current
        fact = _close(transaction, fact, later[0], actor)
    elif not fact.multivalued:  # a new value answers the question that sent these back to review
        closed += slots.back_in_review_before(transaction, fact)
    return fact, tuple(_close(transaction, each, fact, actor) for each in closed if may_supersede(fact, each))


def settle_imported(transaction: Transaction, memories: Iterable[Memory]) -> None:
    """Leave one current value in each imported fact's slot: the latest that may replace the others."""
    facts = {(m.project_id, m.subject, m.predicate): m for m in memories if m.is_fact and m.state == "active"}
    for imported in facts.values():
        standing: list[Memory] = []
        for fact in slots.current(transaction, imported):
            if fact.multivalued:
                standing.append(fact)
            elif kept := next((each for each in standing if not may_supersede(fact, each)), None):
                doubt = f"it differs from the fact {kept.short_id}"
                history.change(transaction, fact, "proposed", "user", state="proposed", doubt=doubt)
            else:
                for each in standing:
                    _close(transaction, each, fact, "user")
                standing = [fact]


def _close(transaction: Transaction, fact: Memory, successor: Memory, actor: Origin) -> Memory:
    """End a fact's interval where its successor's begins."""
    return history.change(
        transaction,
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
    """Copy the interval that a fact once had to a new row, before the fact starts another."""
    if not fact.valid_until or fact.valid_until <= fact.valid_from:
        return
    earlier = fact.replace(
        id=new_id(), state="superseded", superseded_by=fact.superseded_by or fact.id, doubt=None
    )
    for predecessor in transaction.superseded_by(fact):
        if (predecessor.valid_until or "") <= fact.valid_from:
            history.change(transaction, predecessor, "relinked", actor, superseded_by=earlier.id)
    history.create(transaction, [earlier], [history.first_step(earlier, "split off", actor)])
