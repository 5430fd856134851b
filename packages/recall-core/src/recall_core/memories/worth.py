"""How much a memory is worth in a briefing that has no room for all. It is worked out outside the hook.

Having been briefed or cited is no evidence, or whatever is in a briefing would keep its place for that alone.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.memories.enforcement import guards_of
from recall_core.store import activity, evidence
from recall_core.store.ranking import UNCONFIRMED
from recall_core.store.writer import Transaction

# The points for each kind of evidence. One repeat outweighs all that a new rule can have.
REPEATED = 4
BROKEN = 4
TYPED = 2
RELEVANT = 2
UNGUARDED = 1

MAX_REPEATS = 3
RECENT = timedelta(days=30)
BATCH = 2000

# An override counts for the rule: the matter comes up, and its guard did not settle it.
_BREACHES = ("stopped", "warned", "appealed", "overridden")
_USES = ("prompt", "advice", "asked", *_BREACHES)


def update(transaction: Transaction) -> None:
    """Weigh the memories whose evidence this transaction has changed, and any that have no worth yet."""
    changed = {change.memory_id for change in transaction.changes}
    ids = sorted({*changed, *transaction.ids_to_weigh, *evidence.unweighed(transaction)})
    for start in range(0, len(ids), BATCH):
        _weigh(transaction, transaction.with_ids(ids[start : start + BATCH]))


def review_recent(transaction: Transaction) -> None:
    """Have each memory that was ever relevant weighed again, since that may no longer be recent."""
    transaction.ids_to_weigh |= evidence.tallied(transaction, _USES)


def _weigh(transaction: Transaction, memories: Sequence[Memory]) -> None:
    ids = [memory.id for memory in memories]
    typed = evidence.typed_among(transaction, ids)
    uses = [row for row in activity.tally_rows(transaction, ids) if row["name"] in _USES and row["count"] > 0]
    broken = {row["memory_id"] for row in uses if row["name"] in _BREACHES}
    since = _recent_since(transaction) if uses else ""
    relevant = {row["memory_id"] for row in uses if row["last_at"] >= since}
    armed = [memory for memory in memories if memory.state == "active" and memory.guard_mode != "off"]
    guards = guards_of(transaction, armed) if armed else {}

    def worth(memory: Memory) -> int:
        return (
            REPEATED * min(memory.times_taught - 1, MAX_REPEATS)
            + BROKEN * (memory.id in broken or memory.overrides > 0)
            + TYPED * (memory.id in typed)
            + RELEVANT * (memory.id in relevant)
            + UNGUARDED * (not guards.get(memory.id))
            - UNCONFIRMED * (not memory.trusted)
        )

    def taught_at(memory: Memory) -> str | None:
        return memory.updated_at if memory.trusted and (memory.id in typed or memory.approved_at) else None

    evidence.set_worth(transaction, ((each.id, worth(each), taught_at(each)) for each in memories))


def _recent_since(transaction: Transaction) -> str:
    """Count back from the last time that any memory was relevant, so that a holiday changes nothing."""
    now = clock.now()
    last = min(evidence.last_tallied(transaction, _USES) or now, now)
    try:
        return clock.timestamp(datetime.fromisoformat(last) - RECENT)
    except (ValueError, OverflowError):  # a garbled tally must not stop every write
        return clock.ago(RECENT.total_seconds())
