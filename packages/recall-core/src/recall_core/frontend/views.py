"""Memories with what a person needs beside them in order to judge them."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from recall_core.app import Recall
from recall_core.base.memory import Change, Memory
from recall_core.base.records import Record
from recall_core.memories import enforcement, review, team
from recall_core.store import activity, links, projects, slots
from recall_core.store.reader import Selection, Store

#: Of each list in a dossier.
MAX_LISTED = 50


class Entry(Record):
    memory: Memory
    #: Hand it back with a change, which is refused if the memory is no longer as it was shown.
    version: str
    is_enforced: bool
    #: Some of the rule has no guard.
    is_partly_enforced: bool = False
    #: It is a version of a team's rule that the checkout does not have now, and so does not hold.
    is_absent: bool = False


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


class Dossier(Entry):
    #: What each of its guards stops, in a line.
    guards: Sequence[str]
    #: What they stop in one plain sentence, and what is left as advice. Empty unless it is enforced.
    guard_summary: str
    is_waiting: bool
    #: If it waits: what approving would do, as words that follow "would", and what that would retire.
    approving: str
    rival: Memory | None
    #: A sentence from each plugin that does something with it, such as syncing it.
    notes: Sequence[str]
    #: What it replaced, itself, and what replaced it, oldest first. For a fact, each value that has held.
    lineage: Sequence[Memory]
    #: The latest first.
    history: Sequence[Change]
    deliveries: Sequence[Delivery]
    stops: Sequence[enforcement.Stop]
    #: How often it has gone out in each way, ever.
    tallies: Mapping[str, int]


def version_of(store: Store, memory: Memory) -> str:
    """Return a hash of a memory and of the other side of its conflict, which the user also decides on."""
    # Not a checksum, which whoever rewords a proposal could keep the same.
    return hashlib.sha256(
        ascii((memory, store.rival_of(memory) or links.held_back_by(store, memory))).encode()
    ).hexdigest()[:32]


def in_force(recall: Recall, store: Store, selection: Selection) -> Selection:
    """Leave out of a selection of what is active the versions of a team's rules that do not hold."""
    if selection.state != "active":
        return selection
    project_ids = [store.project_id(selection.project)] if selection.project else None
    absent = _absent_ids(recall, store, project_ids or [each.id for each in projects.every(store)])
    return selection.replace(left_out=tuple(absent))


def entries(recall: Recall, store: Store, memories: Sequence[Memory]) -> list[Entry]:
    absent = _absent_ids(recall, store, {each.project_id for each in memories if each.is_team_rule})
    enforced = enforcement.summaries(store, recall.settings, [m for m in memories if m.id not in absent])
    partly = {memory_id for memory_id, summary in enforced.items() if summary and summary.advice}
    return [
        Entry(
            memory=m,
            version=version_of(store, m),
            is_enforced=m.id in enforced,
            is_partly_enforced=m.id in partly,
            is_absent=m.id in absent,
        )
        for m in memories
    ]


def waiting(store: Store, entry: Entry) -> Waiting:
    return Waiting(**entry.as_dict(), **review.question_about(store, entry.memory)._asdict())


def dossier(recall: Recall, store: Store, entry: Entry) -> Dossier:
    memory = entry.memory
    question = review.question_about(store, memory) if review.is_waiting(store, memory) else None
    summary = entry.is_enforced and enforcement.summaries(store, recall.settings, [memory])[memory.id]
    return Dossier(
        **entry.as_dict(),
        guards=enforcement.guards_of(store, [memory])[memory.id],
        guard_summary=str(summary or ""),
        is_waiting=question is not None,
        approving=question.approving if question else "",
        rival=question.rival if question else None,
        notes=[note for _, note in recall.plugins.ask("describe_memory", str, memory=memory, recall=recall)],
        lineage=_values(store, memory) if memory.is_fact else _lineage(store, memory),
        history=store.history(memory.id)[::-1][:MAX_LISTED],
        deliveries=[Delivery.from_dict(row) for row in activity.deliveries_of(store, memory.id, MAX_LISTED)],
        stops=enforcement.stops(store, memory, None, MAX_LISTED),
        tallies=dict(activity.tallies(store, [memory.id])[memory.id]),
    )


def _absent_ids(recall: Recall, store: Store, project_ids: Iterable[str | None]) -> set[str]:
    """Return the ids of the team rules that do not hold in this checkout, or in another project's own."""
    absent: set[str] = set()
    for stored in filter(None, (projects.with_id(store, each) for each in project_ids)):
        if store.active_team_ids(project := projects.as_project(store, stored)):
            here = recall.project()  # it may be a linked worktree, on another branch
            absent |= team.absent_ids(store, here if store.project_id(here) == stored.id else project)
    return absent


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
