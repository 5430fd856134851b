"""A model's sharper wording: written into an agent's note, but only proposed for a rule of the user's."""

from __future__ import annotations

from difflib import SequenceMatcher

from recall_core.base.memory import Draft, Memory
from recall_core.base.text import one_line, storable
from recall_core.contexts.worker import WorkerContext
from recall_core.features.hygiene import retirement
from recall_core.features.hygiene.changes import Action
from recall_core.features.hygiene.question import LONGEST_WORDING, SHORTEST_WORDING
from recall_core.language.compare import contradicts
from recall_core.language.negation import is_negative
from recall_core.language.stems import subject_roots
from recall_core.memories import automatic, enforcement, trust
from recall_core.memories.faithfulness import adds_url_or_injection, names_in
from recall_core.redaction import redact
from recall_core.store import links
from recall_core.store.writer import Transaction

#: A wording this much like the old one is a matter of style.
TOO_ALIKE = 0.8


def reword(context: WorkerContext, memory: Memory, suggested: str) -> Action | None:
    transaction, text = context.transaction, one_line(storable(suggested))
    is_known = transaction.same_wording(text, memory.project_id) or transaction.refined_from(
        text, memory.project_id
    )
    if is_known or not _may_reword(transaction, memory) or not _is_acceptable(text, memory.text):
        return None
    if memory.trusted or context.settings.review == "all" or not names_in(text) <= names_in(memory.text):
        return _propose(context, memory, text)
    if trust.contradicted_rule(transaction, memory.replace(text=text), context.project):
        return None
    automatic.sharpen(transaction, memory, text)
    return Action(kind="sharpened", memory_id=memory.id)


def _may_reword(transaction: Transaction, memory: Memory) -> bool:
    """True if the janitor may reword the memory.

    It may do so only once, so that no wording drifts and no refusal is asked about again.
    """
    is_record = memory.origin in ("observed", "repo") or memory.fix or memory.type == "failure"
    was_tried = any(step.action == "sharpened" for step in transaction.history(memory.id)) or (
        links.has_proposed_wording(transaction, memory)
    )
    # One that has a guard is precise enough, and another wording might not have that guard.
    is_settled = enforcement.is_guarded(transaction, memory) or retirement.waits_for_user(transaction, memory)
    return not (is_record or was_tried or is_settled)


def _is_acceptable(text: str, old: str) -> bool:
    if not SHORTEST_WORDING <= len(text) <= LONGEST_WORDING or redact(text) != text:
        return False
    is_faithful = (
        bool(subject_roots(old) & subject_roots(text))
        and names_in(old) <= names_in(text)
        and (is_negative(text) or not is_negative(old))
        and not contradicts(old, text)
    )
    likeness = SequenceMatcher(None, old.casefold(), text.casefold(), autojunk=False).ratio()
    return is_faithful and not adds_url_or_injection(text, old) and likeness < TOO_ALIKE


def _propose(context: WorkerContext, memory: Memory, text: str) -> Action | None:
    """Propose the wording in place of the memory.

    Approval replaces whatever holds a proposal's key, so the memory must be the only one with its key.
    """
    transaction, key = context.transaction, memory.key or f"wording-of-{memory.short_id}"
    if any(each.id != memory.id for each in links.holders_of_key(transaction, key, memory.project_id)):
        return None
    draft = Draft(
        text=text,
        origin="agent",
        type=memory.type,
        universal=memory.project_id is None,
        folder=memory.folder or "",
        branch=memory.branch or "",
        until=memory.until or "",
        key=key,
        override=True,
        metadata={"rewords": memory.id},
        doubt=f"it is the janitor's wording of {memory.short_id}, which it would replace",
    )
    if not (proposal := context.remember(draft).memory):
        return None
    automatic.link_wording(transaction, proposal, memory)
    return Action(kind="proposed", memory_id=proposal.id, other_id=memory.id)
