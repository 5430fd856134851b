"""A fact that is said again: which stored one it repeats, and what that one learns from it."""

from __future__ import annotations

import hashlib

from recall_core.base import clock
from recall_core.base.memory import Draft, Memory, Note
from recall_core.base.settings import Settings
from recall_core.memories import history, trust
from recall_core.store import slots
from recall_core.store.writer import Transaction, wording_of


def plain_text(fact: Note) -> str:
    """Return the text of a fact that was given no words of its own."""
    return f"{fact.subject} {fact.predicate}: {fact.object}"


def already_says(fact: Memory, draft: Draft) -> bool:
    """True if this fact, which has the draft's value, held at the draft's time."""
    at = draft.valid_from
    if fact.state != "active":
        return bool(at and fact.state == "superseded" and fact.valid_from <= at < (fact.valid_until or ""))
    # The user approved those words, so a source that now says more must be reviewed again.
    is_reworded = draft.origin == fact.origin == "repo" and wording_of(draft.text) != wording_of(fact.text)
    return not is_reworded and (not at or fact.valid_from <= at)


def waits_to_say(fact: Memory, draft: Draft) -> bool:
    """True if this fact, which has the draft's value, is a proposal for the same time."""
    return fact.state == "proposed" and draft.valid_from in (None, fact.valid_from)


def note_purged(transaction: Transaction, fact: Memory) -> None:
    """Keep a hash of a purged fact from the repository, whose source would otherwise propose it again."""
    if fact.origin == "repo" and fact.project_id:
        slots.add_purged(transaction, fact.project_id, _hash(fact))


def was_purged(transaction: Transaction, draft: Draft, project_id: str | None) -> bool:
    return draft.origin == "repo" and slots.is_purged(transaction, project_id, _hash(draft))


def reinforce(transaction: Transaction, fact: Memory, draft: Draft, settings: Settings) -> Memory:
    """Count a repeat of a fact in force, and take its details.

    Only the user can change a fact that the user has confirmed, except that its source may move.
    """
    if fact.state != "active":
        return fact
    if draft.origin == fact.origin == "repo" and draft.source_hash not in (None, fact.source_hash):
        return history.change(
            transaction, fact, "reinforced", "repo", source=draft.source, source_hash=draft.source_hash
        )
    is_users = draft.origin == "user"
    is_entitled = is_users or (draft.origin == fact.origin and not fact.trusted)
    doubt = draft.doubt or trust.doubt_about(draft, settings, trusted=is_users, universal=False)
    if doubt or not is_entitled:
        return fact
    again = {"origin": draft.origin, "times_taught": fact.times_taught + 1, "updated_at": clock.now()}
    return take_details(transaction, fact, draft, **again, multivalued=fact.multivalued or draft.multivalued)


def details(draft: Draft) -> dict[str, object]:
    """Return the fields that a draft gives, so that a bare repeat does not erase a fact's text or source."""
    given: dict[str, object] = {"multivalued": draft.multivalued}
    if draft.text != plain_text(draft):
        given["text"] = draft.text
    if draft.source:
        given |= {"source": draft.source, "source_hash": draft.source_hash}
    if draft.metadata:
        given["metadata"] = draft.metadata
    return given


def take_details(transaction: Transaction, fact: Memory, draft: Draft, **more: object) -> Memory:
    """Update a fact with the draft's details and `more` fields, unless that would change nothing."""
    fields = details(draft) | more
    changed = fact.replace(**fields)
    if changed == fact:
        return fact
    action: history.Action = "reinforced" if changed.text == fact.text else "taught again"
    return history.change(transaction, fact, action, draft.origin, **fields)


def _hash(fact: Note) -> str:
    return hashlib.sha256(ascii((fact.subject, fact.predicate, fact.object)).encode()).hexdigest()
