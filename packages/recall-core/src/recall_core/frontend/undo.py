"""Taking back one transaction's changes exactly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.memories import curation, reconcile
from recall_core.store import activity, derived, slots
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction


class Snapshot(Record):
    """All that a change can alter about some memories."""

    at: str
    memories: Mapping[str, Memory]
    #: By memory and name. A restated rule takes over those of the rule that it replaces.
    tallies: Mapping[tuple[str, str], Mapping[str, Any]]
    #: What a model wrote for a memory is dropped when the memory is reworded.
    derived: Sequence[Mapping[str, Any]]

    @classmethod
    def of(cls, store: Store, memory_ids: Sequence[str]) -> Snapshot:
        return cls(
            at=clock.now(),
            memories={memory.id: memory for memory in store.with_ids(memory_ids)},
            tallies={(row["memory_id"], row["name"]): row for row in activity.tally_rows(store, memory_ids)},
            derived=derived.copy_of(store, memory_ids),
        )


@public("memories", "replaced", "warnings")
class Receipt:
    """What a change did. Only a `Curator` makes one, and its `undo` takes the change back."""

    def __init__(self, transaction: Transaction, committed: Store, acted_on: Sequence[Memory]) -> None:
        """`committed` is another connection, which does not yet see the transaction's writes."""
        touched = list(dict.fromkeys(change.memory_id for change in transaction.changes))
        self._before, self._after = Snapshot.of(committed, touched), Snapshot.of(transaction, touched)
        was, now, ids = self._before.memories, self._after.memories, [memory.id for memory in acted_on]
        #: The memories that were acted on, as they now are. Empty if they were like that already.
        self.memories: Sequence[Memory] = transaction.with_ids(ids) if was != now else []
        #: The others that it superseded.
        self.replaced: Sequence[Memory] = [
            now[key] for key in was if now[key].state == "superseded" != was[key].state and key not in ids
        ]
        #: Lines to show the user, such as that a guard has ended. They are added as the change commits.
        self.warnings: Sequence[str] = transaction.warnings


def take_back(transaction: Transaction, receipt: Receipt) -> None:
    """Put back all that a change touched. Raises `RecallError` if something has affected it since."""
    before, after = receipt._before, receipt._after
    now = Snapshot.of(transaction, list(after.memories))
    for memory in after.memories.values():
        if now.memories.get(memory.id) != memory:
            raise RecallError(f"{memory.short_id} has changed since, so nothing was undone.")
        if (was := before.memories.get(memory.id)) and (newer := _newer_rival(transaction, was, after)):
            raise RecallError(
                f"{newer.short_id} has come since and bears on {memory.short_id}, so nothing was undone."
            )
    for memory in before.memories.values():
        curation.undo(transaction, now.memories[memory.id], memory)
    # Such as the row that was split off to keep a fact's earlier interval.
    if added := [memory for memory in after.memories.values() if memory.id not in before.memories]:
        curation.erase(transaction, added)
    _restore_tallies(transaction, before, after, now)
    derived.put_back(transaction, before.derived)


def _newer_rival(store: Store, was: Memory, after: Snapshot) -> Memory | None:
    """Return a newer memory that this one would contradict or repeat if its words came back into force."""
    became = after.memories[was.id]
    if was.state != "active" or (became.state == "active" and (was.is_fact or became.text == was.text)):
        return None
    if was.is_fact:
        others = slots.displaced_by(store, was, was.project_id, clock.now())
    else:
        others = [other for other, _ in reconcile.verdicts_in_force(store, was)]
    return next((each for each in others if each.state == "active" and each.updated_at > after.at), None)


def _restore_tallies(transaction: Transaction, before: Snapshot, after: Snapshot, now: Snapshot) -> None:
    """Put the tallies back as they were, plus the deliveries that were counted in the meantime."""
    for key in before.tallies.keys() | after.tallies.keys():
        was, became, current = (each.tallies.get(key, {}) for each in (before, after, now))
        count = was.get("count", 0) + current.get("count", 0) - became.get("count", 0)
        latest = was if current == became else current or was
        activity.delete_tally(transaction, *key)
        if count > 0:
            activity.add_to_tally(transaction, *key, latest["last_at"], count)
