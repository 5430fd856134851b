"""Memories with what a person needs beside them in order to judge them."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence

from recall_core.base.guard import guard_from
from recall_core.base.memory import Change, Memory
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.features.guards.messages import described
from recall_core.memories import review, timeline
from recall_core.memories.derivation import GUARDS, derived_of, enforced_ids
from recall_core.store import activity
from recall_core.store.reader import Store

#: Of each list in a dossier.
MAX_LISTED = 50


class Entry(Record):
    memory: Memory
    #: Hand it back with a change, which is refused if the memory is no longer as it was shown.
    version: str
    is_enforced: bool


class Waiting(Entry):
    reason: str
    #: What each answer would do, as words that follow "would".
    approving: str
    rejecting: str
    #: The older rule, or the fact's current value, that approving would retire.
    rival: Memory | None


class Delivery(Record):
    at: str
    runtime: str
    session: str
    how: str
    #: How the call ended, if there was one and that is known.
    outcome: str | None


class Dossier(Entry):
    #: What each of its guards stops, in a line.
    guards: Sequence[str]
    is_waiting: bool
    #: What it replaced, itself, and what replaced it, oldest first. For a fact, each value that has held.
    lineage: Sequence[Memory]
    #: The latest first.
    history: Sequence[Change]
    deliveries: Sequence[Delivery]
    #: How often it has gone out in each way, ever.
    tallies: Mapping[str, int]


def version_of(store: Store, memory: Memory) -> str:
    """It covers the other side of a conflict, since that is part of what the user decides on."""
    # Not a checksum, which whoever rewords a proposal could keep the same.
    return hashlib.sha256(ascii((memory, store.rival_of(memory))).encode()).hexdigest()[:32]


def entries(store: Store, settings: Settings, memories: Sequence[Memory]) -> list[Entry]:
    enforced = enforced_ids(store, settings, [memory.id for memory in memories])
    return [Entry(memory=m, version=version_of(store, m), is_enforced=m.id in enforced) for m in memories]


def waiting(store: Store, entry: Entry) -> Waiting:
    return Waiting(**entry.as_dict(), **review.question_about(store, entry.memory)._asdict())


def dossier(store: Store, entry: Entry) -> Dossier:
    memory = entry.memory
    guards = derived_of(store, GUARDS, memory)
    return Dossier(
        **entry.as_dict(),
        guards=[described(guard_from(each)) for each in (guards.data if guards else ())],
        is_waiting=review.is_waiting(store, memory),
        lineage=_values(store, memory) if memory.is_fact else _lineage(store, memory),
        history=store.history(memory.id)[::-1][:MAX_LISTED],
        deliveries=[Delivery.from_dict(row) for row in activity.deliveries_of(store, memory.id, MAX_LISTED)],
        tallies=dict(activity.tallies(store, [memory.id])[memory.id]),
    )


def _values(store: Store, fact: Memory) -> list[Memory]:
    return timeline.in_slot(store, fact, fact.project_id, timeline.HAS_INTERVAL)[-MAX_LISTED:]


def _lineage(store: Store, memory: Memory) -> list[Memory]:
    line = [memory]
    # An import can hold a cycle.
    while len(line) < MAX_LISTED and (
        newer := [each for each in store.with_ids([line[-1].superseded_by or ""]) if each not in line]
    ):
        line += newer
    older = [memory]
    while older and len(line) < MAX_LISTED:
        older = [each for one in older for each in store.superseded_by(one) if each not in line]
        line[:0] = older = older[len(line) - MAX_LISTED :]
    return line
