"""Acting on what a model suggests, as far as the janitor's limits allow."""

from __future__ import annotations

from collections.abc import Sequence

from recall_core.base.memory import Memory
from recall_core.contexts.worker import WorkerContext
from recall_core.features.hygiene import retirement, rewrites
from recall_core.features.hygiene.changes import Action
from recall_core.features.hygiene.question import MAX_ACTIONS, Suggestion
from recall_core.language.compare import contradicts
from recall_core.language.stems import subject_roots
from recall_core.memories.faithfulness import has_names_of
from recall_core.store.writer import Transaction


def tidy(context: WorkerContext, shown: Sequence[Memory], suggestions: Sequence[Suggestion]) -> list[Action]:
    """Carry out the suggestions, except those that break a limit or whose memory has changed since."""
    current = context.transaction.with_ids([memory.id for memory in shown])
    numbered = {number: memory for number, memory in enumerate(shown, 1) if memory in current}
    actions: list[Action] = []
    for suggestion in suggestions:
        changed = {each.memory_id for each in actions} | {e.other_id for e in actions if e.kind != "merged"}
        # One that was kept in a merge may take in further duplicates, but must itself stay as it is.
        kept = {each.other_id for each in actions}
        untouched = {number: memory for number, memory in numbered.items() if memory.id not in changed}
        memory, other = untouched.get(suggestion.number), untouched.get(suggestion.into)
        action = None
        if memory and suggestion.action == "merge":
            action = _merge(context.transaction, memory, other, kept) if other else None
        elif memory and memory.id not in kept:
            action = _change(context, memory, suggestion)
        if action:
            actions.append(action)
        if len(actions) == MAX_ACTIONS:
            break
    return actions


def _change(context: WorkerContext, memory: Memory, suggestion: Suggestion) -> Action | None:
    if suggestion.action == "reword":
        return rewrites.reword(context, memory, suggestion.text)
    # What looks like noise in this project may be needed in another.
    if memory.project_id and retirement.may_demote(context.transaction, memory):
        return retirement.demote(context.transaction, memory, "agent")
    return None


def _merge(transaction: Transaction, duplicate: Memory, kept: Memory, must_stay: set[str]) -> Action | None:
    if retirement.claim_to_stay(transaction, duplicate) > retirement.claim_to_stay(transaction, kept):
        duplicate, kept = kept, duplicate
    is_allowed = duplicate.id not in must_stay and retirement.may_merge(transaction, duplicate, kept)
    if is_allowed and _may_be_the_same(duplicate.text, kept.text):
        return retirement.merge(transaction, duplicate, kept, "agent")
    return None


def _may_be_the_same(duplicate: str, kept: str) -> bool:
    """True if the texts are related and agree, so that a model's wrong number cannot retire a rule."""
    is_related = subject_roots(duplicate) & subject_roots(kept) and has_names_of(kept, duplicate)
    return bool(is_related) and not contradicts(duplicate, kept)
