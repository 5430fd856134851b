"""Keeping a fact in step with its source, for a plugin. Nothing here can grant what the user has not."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.public import public
from recall_core.memories import history, timeline
from recall_core.memories.screen import screened
from recall_core.store import slots
from recall_core.store.writer import Transaction

#: Steps that happen to a fact while it is out of force, and are not decisions of the user's.
_BOOKKEEPING = ("superseded", "relinked")


@public("__init__", "withdraw", "reinstate", "cite")
class SourcedFacts:
    """Changes to facts that were read from a source.

    Each method returns the fact as it now is, unchanged if refused. None changes the user's own facts.
    """

    def __init__(self, transaction: Transaction) -> None:
        self._transaction = transaction

    def withdraw(self, fact: Memory) -> Memory:
        """Take out of review a proposal that was never in force."""
        fact = self._transaction.get(fact.id)
        if not _is_sourced(fact) or fact.state != "proposed" or fact.valid_until:
            return fact
        empty_interval = {"state": "superseded", "valid_until": fact.valid_from}
        return history.change(self._transaction, fact, "withdrawn", fact.origin, **empty_interval)

    def reinstate(self, fact: Memory) -> Memory:
        """Put it back in force under the user's earlier approval, if no other value holds its place."""
        transaction = self._transaction
        fact = transaction.get(fact.id)
        approved_at = _is_sourced(fact) and _standing_approval(transaction, fact)
        if not approved_at or _is_overruled(transaction, fact):
            return fact
        granted = {"approved_at": approved_at, "updated_at": clock.now()}
        return timeline.resume(transaction, fact, "restored", fact.origin, **granted)[0]

    def cite(
        self, fact: Memory, *, source: str, source_hash: str | None, metadata: Mapping[str, Any] | None
    ) -> Memory:
        """Replace the note of where it is said. Raises `RecallError` if that may not be stored."""
        fact = self._transaction.get(fact.id)
        safe = screened(fact.replace(source=source, source_hash=source_hash, metadata=metadata))
        cited = fact.replace(source=safe.source, source_hash=safe.source_hash, metadata=safe.metadata)
        if not _is_sourced(fact) or cited == fact:
            return fact
        # With a step in its history, agents would get it as news.
        history.overwrite(self._transaction, cited, [])
        return cited


def _is_sourced(fact: Memory) -> bool:
    return fact.is_fact and fact.origin != "user"


def _standing_approval(transaction: Transaction, fact: Memory) -> str | None:
    """Return when the user approved the fact, if it was in force and the user has not ended that."""
    was_in_force = (fact.valid_until or "") > fact.valid_from
    if not was_in_force or fact.state not in ("proposed", "superseded"):
        return None
    steps = [step for step in transaction.history(fact.id) if step.action not in _BOOKKEEPING]
    if steps and steps[-1].action == "reconsidered":
        return steps[-1].before.get("approved_at")
    return fact.approved_at


def _is_overruled(transaction: Transaction, fact: Memory) -> bool:
    """True if another value holds its place, or took it without coming from the same kind of source."""
    successors = transaction.with_ids([fact.superseded_by] if fact.superseded_by else [])
    others = slots.current(transaction, fact)
    return any(each.origin != fact.origin for each in successors) or any(
        each.object == fact.object or not (each.multivalued and fact.multivalued) for each in others
    )
