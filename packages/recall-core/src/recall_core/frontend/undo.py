"""Taking back one transaction's changes exactly."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.base import clock
from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.public import public
from recall_core.base.records import Record
from recall_core.memories import reconcile, timeline
from recall_core.store import activity, projects
from recall_core.store.reader import Store
from recall_core.store.writer import Transaction

_LISTED = "(SELECT value FROM json_each(?))"


class Snapshot(Record):
    """All that a change can alter about some memories."""

    at: str
    memories: Mapping[str, Memory]
    #: By memory and name. A restated rule takes over those of the rule that it replaces.
    tallies: Mapping[tuple[str, str], Mapping[str, Any]]
    #: What a model wrote for a memory is dropped when the memory goes out of force or is reworded.
    derived: Sequence[Mapping[str, Any]]

    @classmethod
    def of(cls, store: Store, memory_ids: Sequence[str]) -> Snapshot:
        ids = [json.dumps(memory_ids)]
        tallies = store.query(f"SELECT * FROM tallies WHERE memory_id IN {_LISTED}", ids)
        numbers = f"SELECT seq FROM memories WHERE id IN {_LISTED}"
        return cls(
            at=clock.now(),
            memories={memory.id: memory for memory in store.with_ids(memory_ids)},
            tallies={(row["memory_id"], row["name"]): row for row in tallies},
            derived=store.query(
                f"SELECT * FROM derived WHERE kind IN ('guards', 'triggers') AND memory_seq IN ({numbers})",
                ids,
            ),
        )


@public("memories", "replaced")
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


def undo(transaction: Transaction, receipt: Receipt) -> None:
    before, after = receipt._before, receipt._after
    now = Snapshot.of(transaction, list(after.memories))
    for memory in after.memories.values():
        if now.memories.get(memory.id) != memory:
            raise RecallError(f"{memory.short_id} has changed since, so nothing was undone.")
        if (was := before.memories.get(memory.id)) and (newer := _overtaking(transaction, was, after)):
            raise RecallError(
                f"{newer.short_id} has come since and bears on {memory.short_id}, so nothing was undone."
            )
    for memory in before.memories.values():
        transaction.update(now.memories[memory.id], "undone", "user", **memory.as_dict())
    # Such as the row that was split off to keep a fact's earlier interval.
    if added := [memory for memory in after.memories.values() if memory.id not in before.memories]:
        transaction.erase(added)
    _restore_tallies(transaction, before, after, now)
    for row in before.derived:
        # At version 0 it is worked out again as the transaction ends, with the model's part kept.
        transaction.db.execute(
            "INSERT INTO derived VALUES (:kind, :memory_seq, 0, :source, :data, :from_model, :awaits_model, "
            "'[]') ON CONFLICT DO UPDATE SET version = 0, source = :source, data = :data, "
            "from_model = :from_model, awaits_model = :awaits_model",
            dict(row),
        )


def _overtaking(store: Store, was: Memory, after: Snapshot) -> Memory | None:
    """A newer memory that this one would contradict or repeat if it came back into force."""
    if was.state != "active" or after.memories[was.id].state == "active":
        return None
    if was.is_fact:
        others = timeline.displaced_by(store, was, was.project_id, clock.now())
    else:
        others = [each for each, _ in reconcile.verdicts_on(store, was.text, projects.of_memory(store, was))]
    return next((each for each in others if each.state == "active" and each.updated_at > after.at), None)


def _restore_tallies(transaction: Transaction, before: Snapshot, after: Snapshot, now: Snapshot) -> None:
    """Deliveries that were counted in the meantime stay counted."""
    for key in before.tallies.keys() | after.tallies.keys():
        was, became, current = (each.tallies.get(key, {}) for each in (before, after, now))
        count = was.get("count", 0) + current.get("count", 0) - became.get("count", 0)
        latest = was if current == became else current or was
        transaction.db.execute("DELETE FROM tallies WHERE (memory_id, name) = (?, ?)", key)
        if count > 0:
            activity.add_to_tally(transaction, *key, latest["last_at"], count)
