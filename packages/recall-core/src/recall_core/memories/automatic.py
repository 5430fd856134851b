"""What features and models may do to a stored memory. Nothing here deletes one, and each can be undone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import SCOPE_FIELDS, Draft, Memory, Origin, new_id
from recall_core.base.text import shorten
from recall_core.memories import history, holds, reconcile, scopes
from recall_core.memories.screen import screened
from recall_core.store import projects
from recall_core.store.writer import Transaction


def refine(
    transaction: Transaction,
    memory: Memory,
    text: str,
    *,
    vague: bool = False,
    confirms: bool = False,
    reading: Draft | None = None,
) -> Memory:
    """Give a new memory a model's wording, with the type, scope and wider quote of its `reading`.

    If the model `confirms` a doubtful one, it comes into force.
    """
    said = reading or memory
    quote = max(memory.quote, said.quote, key=lambda each: len(each or ""))
    safe = screened(memory.replace(text=text, quote=quote))
    fields: dict[str, Any] = {"text": safe.text, "vague": vague, "type": said.type}
    if safe.text != memory.text:
        fields["quote"] = safe.quote
    # A model may bring out a scope that was missed, but may not change one.
    missed = [name for name in SCOPE_FIELDS if not getattr(memory, name)]
    narrowed = {name: value for name in missed if (value := getattr(said, name))}
    fields |= narrowed
    if confirms:
        fields |= {"state": "active", "doubt": None}
    if memory.state == "proposed" and (confirms or narrowed):
        fields["conflicts_with"] = None  # it no longer waits to replace that rule
    if memory.replace(**fields) == memory:
        return memory
    if fields["text"] != memory.text:
        fields["held_guards"] = holds.after_rewording(memory)
    memory = history.change(transaction, memory, "refined", "agent", **fields)
    for older in transaction.superseded_by(memory) if narrowed else ():
        reconcile.reinstate(transaction, older, "agent")  # it still holds outside the scope
    if not (confirms or (narrowed and memory.state == "active")):
        return memory
    verdicts = reconcile.verdicts_on(
        transaction, scopes.gist(memory), projects.of_memory(transaction, memory)
    )
    earlier = [(other, relation) for other, relation in verdicts if reconcile.is_earlier(other, memory)]
    return reconcile.settle(transaction, memory, earlier, "agent")[0]


def absorb(transaction: Transaction, part: Memory, whole: Memory) -> None:
    """Supersede a new rule by a model's wording of a longer passage, which inherits the part's guards."""
    for older in transaction.superseded_by(part):
        if not older.has_scope_of(whole):
            reconcile.reinstate(transaction, older, "agent")
    reconcile.supersede(transaction, part, whole, "restated", "agent")


def retract(transaction: Transaction, memory: Memory) -> Memory:
    """Demote a new rule that a model took for a one-off, and bring back what it had superseded."""
    for older in transaction.superseded_by(memory):
        reconcile.reinstate(transaction, older, "agent")
    return history.change(transaction, memory, "retracted", "agent", state="demoted", conflicts_with=None)


def sharpen(transaction: Transaction, note: Memory, text: str) -> Memory:
    """Give an agent's note a model's more precise wording."""
    safe = screened(note.replace(text=text)).text
    return history.change(
        transaction, note, "sharpened", "agent", text=safe, vague=False, updated_at=clock.now()
    )


def link_wording(transaction: Transaction, proposal: Memory, memory: Memory) -> None:
    """Make a proposed wording replace `memory` once approved, with the same guard settings."""
    if not memory.key:  # approval supersedes whatever holds the proposal's key
        history.change(transaction, memory, "flagged", "agent", key=proposal.key)
    if (memory.guard_mode, memory.guards) != (proposal.guard_mode, proposal.guards):
        history.change(
            transaction, proposal, "inherited", "agent", guard_mode=memory.guard_mode, guards=memory.guards
        )


def split_off_guards(transaction: Transaction, memory: Memory, wording: str) -> None:
    """Move a rule's hand-written guards to a proposal, in the earlier wording that they were written for."""
    doubt = (
        f'you wrote a guard for it and then reworded it as {memory.short_id}, "{shorten(memory.text, 100)}"; '
        "that guard is off unless you approve"
    )
    proposal = memory.replace(
        id=new_id(), text=wording, state="proposed", doubt=doubt, key=None, conflicts_with=None
    ).replace(times_taught=1, overrides=0, deletion_requested_at=None)
    history.create(transaction, [proposal], [history.first_step(proposal, "split off", "user")])
    history.change(transaction, memory, "guard set", "user", guards=None)


def demote(transaction: Transaction, memory: Memory, actor: Origin) -> Memory:
    """Stop delivering a memory. Teaching it again or restoring it brings it back."""
    return history.change(transaction, memory, "demoted", actor, state="demoted", valid_until=clock.now())


def merge(transaction: Transaction, duplicate: Memory, kept: Memory, actor: Origin) -> Memory:
    """Supersede a duplicate. The kept memory inherits nothing, so it gains no trust or guard."""
    return reconcile.supersede(transaction, duplicate, kept, "merged", actor)


def reconsider(transaction: Transaction, memory: Memory, reason: str) -> Memory:
    """Take a memory out of force and back to review, unless it is the user's own."""
    if memory.origin == "user" or memory.state != "active":
        return memory
    fields = {"state": "proposed", "doubt": reason, "approved_at": None, "valid_until": clock.now()}
    return history.change(transaction, memory, "reconsidered", memory.origin, **fields)


def recount(
    transaction: Transaction,
    proposal: Memory,
    times: int,
    doubt: str | None,
    metadata: Mapping[str, Any] | None,
) -> Memory:
    """Record that a proposal was said `times` times in all, with the evidence that review shows."""
    fields = {"times_taught": times, "doubt": doubt, "metadata": metadata}
    return history.change(transaction, proposal, "reinforced", proposal.origin, **fields)


def count_override(transaction: Transaction, memory_id: str) -> None:
    """Record that the user let a call through that the rule's guard had stopped."""
    for memory in transaction.with_ids([memory_id]):
        history.change(transaction, memory, "overridden", "user", overrides=memory.overrides + 1)
