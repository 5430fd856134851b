"""The review queue: what each entry asks of the user, and carrying out the answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from recall_core.base.errors import RecallError
from recall_core.base.memory import Memory
from recall_core.base.text import shorten
from recall_core.memories import curation, holds, timeline
from recall_core.memories.shortlist import FEW, Shortlist
from recall_core.store import links, slots
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.writer import Transaction


class Question(NamedTuple):
    reason: str
    approving: str
    rejecting: str
    #: What approving would retire.
    rival: Memory | None = None
    #: The ordinary work that held guards would have stopped. The user has to see it before arming them.
    examples: Sequence[str] = ()


class Decisions(NamedTuple):
    decided: Sequence[Memory]
    replaced: Sequence[Memory]
    #: The rules with which a decided one may still conflict.
    rivals: Sequence[Memory] = ()

    def lines(self) -> Iterator[str]:
        for memory in self.decided:
            guard = ", with its guard off" if memory.guard_mode == "off" else ""
            yield f"{memory.short_id} is {memory.state}{guard}: {shorten(memory.text, 100)}"
            for each in memory.held_guards or ():
                yield f'Its guard "{each["description"]}" is {each["state"]}.'
        for memory in self.replaced:
            yield f"It replaces {memory.short_id}: {shorten(memory.text, 100)}"
        for memory in self.rivals:
            yield f"It may conflict with {memory.short_id}. Both hold until you decide in `recall review`."
        if not self.decided:
            yield "Nothing waits for review."


def question_about(store: Store, memory: Memory) -> Question:
    """Return what review asks about a memory. The order of the questions is that of `curation.approve`."""
    if memory.deletion_requested_at:
        return Question("an agent asked to delete it", "delete it", "keep it")
    if rival := store.rival_of(memory):
        # A rule that was restored or edited can be older than the one that it conflicts with.
        age = "newer" if rival.created_at > memory.created_at else "older"
        reason = f'it may conflict with the {age} {rival.short_id}, "{rival.text}"; rejecting keeps both'
        return Question(reason, f"retire the {age} rule", "keep both", rival)
    if memory.is_often_overridden:
        reason = f"you have overridden its guard {memory.overrides} times; rejecting keeps the guard"
        return Question(reason, "turn its guard off", "keep the guard")
    if waiting := memory.waiting_guards:
        named = " and ".join(f'"{each["description"]}"' for each in waiting)
        guards, verb = ("guards", "warn") if waiting[1:] else ("guard", "warns")
        reason = f"its {guards} {named} would have stopped ordinary work, and so only {verb}"
        examples = [line for each in waiting for line in holds.examples_in_words(store, each)]
        return Question(reason, f"arm the {guards}", f"turn the {guards} off", examples=examples)
    reason = memory.doubt or "it was proposed"
    if rival := links.held_back_by(store, memory):
        return Question(
            f'{reason}, "{shorten(rival.text, 100)}"', f"replace {rival.short_id}", "turn it down", rival
        )
    if current := _value_it_would_close(store, memory):
        reason += f'; the value is now "{shorten(current.object or "", 100)}"'
        return Question(reason, f"replace {current.short_id}", "turn it down", current)
    return Question(reason, "keep it" if memory.project_id else "keep it for all projects", "turn it down")


def describe(memory: Memory, question: Question) -> str:
    """Return an entry of the queue on one line."""
    notes = [memory.triple, memory.scope, memory.source and f"from {memory.source}", question.reason]
    notes += question.examples
    return f"{memory.text} ({'; '.join(filter(None, notes))})"


def named(store: Store, ids: Sequence[str]) -> list[Memory]:
    return list({memory.id: memory for memory in map(store.get, ids)}.values())


def decide(recall: Recall, seen: Sequence[Memory], *, is_approved: bool) -> Decisions:
    """Approve or reject all of these memories, or none if one has changed since the user saw it."""
    recall.require_user("approve or reject memories")
    if not seen:
        return Decisions((), ())
    with recall.write() as transaction:
        if changed := next((memory for memory in seen if transaction.get(memory.id) != memory), None):
            raise RecallError(
                f"{changed.short_id} changed just now, so nothing was decided. Look at it again."
            )
        return carry_out(transaction, seen, is_approved=is_approved)


def carry_out(transaction: Transaction, seen: Sequence[Memory], *, is_approved: bool) -> Decisions:
    """Approve or reject memories inside a transaction."""
    shortlist = Shortlist(transaction) if len(seen) > FEW else None
    settle = partial(curation.approve, shortlist=shortlist) if is_approved else curation.reject
    was_waiting = {memory.id for memory in seen if is_waiting(transaction, memory)}
    decided = []
    # A fact that went back to review goes last, so that its new value closes it first.
    in_order = sorted(seen, key=lambda memory: memory.is_fact and memory.valid_until is not None)
    for memory in (transaction.get(each.id) for each in in_order):
        # One decision can settle a later one, by superseding either side of a conflict.
        if memory.id not in was_waiting or is_waiting(transaction, memory):
            decided.append(settle(transaction, memory).id)
    replaced = [each for each in superseded_in(transaction) if each.id not in decided]
    after = transaction.with_ids(decided)
    return Decisions(after, replaced, list(filter(None, map(transaction.rival_of, after))))


def approve_if_still_asked(transaction: Transaction, memory: Memory, asked: Question) -> Memory:
    """Approve a memory that was just edited, unless the edit has settled the question that the user saw."""
    is_same = memory.state == "proposed" or question_about(transaction, memory).approving == asked.approving
    return curation.approve(transaction, memory) if is_same and is_waiting(transaction, memory) else memory


def superseded_in(transaction: Transaction) -> list[Memory]:
    """Return the memories that a transaction has superseded so far."""
    closed = dict.fromkeys(change.memory_id for change in transaction.changes if "state" in change.before)
    return [each for each in transaction.with_ids(list(closed)) if each.state == "superseded"]


def is_waiting(store: Store, memory: Memory) -> bool:
    is_asked_about = memory.deletion_requested_at or memory.is_often_overridden or memory.waiting_guards
    return bool(memory.state == "proposed" or is_asked_about or store.rival_of(memory))


def _value_it_would_close(store: Store, memory: Memory) -> Memory | None:
    """Return the current value that approving a proposed fact would end."""
    if not memory.is_fact:
        return None
    start = timeline.start_of(memory)
    others = slots.displaced_by(store, memory, memory.project_id, start)
    return next((each for each in others if each.state == "active" and each.valid_from <= start), None)
