"""Memories with what a person needs beside them in order to judge them."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence

from recall_core.base.memory import Change, Memory
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.memories import enforcement, review
from recall_core.store import activity, links, slots
from recall_core.store.reader import Store

#: Of each list in a dossier.
MAX_LISTED = 50


class Entry(Record):
    memory: Memory
    #: Hand it back with a change, which is refused if the memory is no longer as it was shown.
    version: str
    is_enforced: bool
    #: Some of the rule has no guard.
    is_partly_enforced: bool = False


class Waiting(Entry):
    reason: str
    #: What each answer would do, as words that follow "would".
    approving: str
    rejecting: str
    #: The other rule, or the fact's current value, that approving would retire.
    rival: Memory | None
    #: The ordinary work that its held guards would have stopped.
    examples: Sequence[str] = ()


class Delivery(Record):
    at: str
    runtime: str
    session: str
    how: str
    #: How the call ended, if there was one and that is known.
    outcome: str | None


class Stop(Record):
    at: str
    runtime: str
    #: The guard, in a line.
    description: str
    #: Masked, and empty at the end of a turn.
    call: str = ""
    #: What a turn was sent back for.
    owed: str = ""
    is_overridden: bool = False


class Dossier(Entry):
    #: What each of its guards stops, in a line.
    guards: Sequence[str]
    #: What they stop in one plain sentence, and what is left as advice. Empty unless it is enforced.
    guard_summary: str
    is_waiting: bool
    #: What it replaced, itself, and what replaced it, oldest first. For a fact, each value that has held.
    lineage: Sequence[Memory]
    #: The latest first.
    history: Sequence[Change]
    deliveries: Sequence[Delivery]
    stops: Sequence[Stop]
    #: How often it has gone out in each way, ever.
    tallies: Mapping[str, int]


def version_of(store: Store, memory: Memory) -> str:
    """Return a hash of a memory and of the other side of its conflict, which the user also decides on."""
    # Not a checksum, which whoever rewords a proposal could keep the same.
    return hashlib.sha256(
        ascii((memory, store.rival_of(memory) or links.held_back_by(store, memory))).encode()
    ).hexdigest()[:32]


def entries(store: Store, settings: Settings, memories: Sequence[Memory]) -> list[Entry]:
    enforced = enforcement.summaries(store, settings, memories)
    partly = {memory_id for memory_id, summary in enforced.items() if summary and summary.advice}
    return [
        Entry(
            memory=m,
            version=version_of(store, m),
            is_enforced=m.id in enforced,
            is_partly_enforced=m.id in partly,
        )
        for m in memories
    ]


def waiting(store: Store, entry: Entry) -> Waiting:
    return Waiting(**entry.as_dict(), **review.question_about(store, entry.memory)._asdict())


def dossier(store: Store, settings: Settings, entry: Entry) -> Dossier:
    memory = entry.memory
    return Dossier(
        **entry.as_dict(),
        guards=enforcement.guards_of(store, [memory])[memory.id],
        guard_summary=str(enforcement.summaries(store, settings, [memory]).get(memory.id) or ""),
        is_waiting=review.is_waiting(store, memory),
        lineage=_values(store, memory) if memory.is_fact else _lineage(store, memory),
        history=store.history(memory.id)[::-1][:MAX_LISTED],
        deliveries=[Delivery.from_dict(row) for row in activity.deliveries_of(store, memory.id, MAX_LISTED)],
        stops=_stops(store, memory),
        tallies=dict(activity.tallies(store, [memory.id])[memory.id]),
    )


def _stops(store: Store, memory: Memory) -> list[Stop]:
    plugins, found = store.plugins.with_own_enabled(), []
    arguments = {"memory": memory, "limit": MAX_LISTED, "store": store}
    for plugin, rows in plugins.ask_for_many("list_stops", Mapping, **arguments):  # type: ignore[type-abstract]
        with plugins.isolated(plugin, "list_stops"):
            found += [Stop.from_dict(dict(row)) for row in rows]
    return sorted(found, key=lambda stop: str(stop.at), reverse=True)[:MAX_LISTED]


def _values(store: Store, fact: Memory) -> list[Memory]:
    return slots.ever_held(store, fact)[-MAX_LISTED:]


def _lineage(store: Store, memory: Memory) -> list[Memory]:
    """Return the rules that this one replaced, itself, and those that replaced it."""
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
