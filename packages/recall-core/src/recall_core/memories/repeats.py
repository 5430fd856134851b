"""A fact that is said again: which stored one it repeats, and what that one learns from it."""

from __future__ import annotations

import hashlib

from recall_core.base import clock
from recall_core.base.memory import Draft, Memory, Note
from recall_core.base.settings import Settings
from recall_core.memories import trust
from recall_core.store.writer import Transaction, wording_of


def plain_text(fact: Note) -> str:
    """For a fact that is given no words of its own."""
    return f"{fact.subject} {fact.predicate}: {fact.object}"


def already_says(fact: Memory, draft: Draft) -> bool:
    """Whether a fact of the same value held at the draft's time."""
    at = draft.valid_from
    if fact.state != "active":
        return bool(at and fact.state == "superseded" and fact.valid_from <= at < (fact.valid_until or ""))
    # The user approved those words, so a source that now says more must be reviewed again.
    is_reworded = draft.origin == fact.origin == "repo" and wording_of(draft.text) != wording_of(fact.text)
    return not is_reworded and (not at or fact.valid_from <= at)


def waits_to_say(fact: Memory, draft: Draft) -> bool:
    return fact.state == "proposed" and draft.valid_from in (None, fact.valid_from)


def note_purged(transaction: Transaction, fact: Memory) -> None:
    """Its source is still there, and would offer it again."""
    if fact.origin == "repo" and fact.project_id:
        transaction.db.execute("INSERT OR IGNORE INTO purged VALUES (?, ?)", [fact.project_id, _mark(fact)])


def was_purged(transaction: Transaction, draft: Draft, project_id: str | None) -> bool:
    sql = "SELECT 1 FROM purged WHERE project_id = ? AND mark = ?"
    return draft.origin == "repo" and bool(transaction.query(sql, [project_id, _mark(draft)]))


def _mark(fact: Note) -> str:
    return hashlib.sha256(ascii((fact.subject, fact.predicate, fact.object)).encode()).hexdigest()


def confirm(transaction: Transaction, fact: Memory, draft: Draft, settings: Settings) -> Memory:
    """What the user has confirmed changes only by their word, but for where its source says it."""
    is_users = draft.origin == "user"
    if fact.state != "active":
        return fact
    if draft.origin == fact.origin == "repo" and draft.source_hash not in (None, fact.source_hash):
        source = {"source": draft.source, "source_hash": draft.source_hash}
        return transaction.update(fact, "reinforced", "repo", **source)
    is_entitled = is_users or (draft.origin == fact.origin and not fact.trusted)
    if (
        not is_entitled
        or draft.doubt
        or trust.doubt_about(draft, settings, trusted=is_users, universal=False)
    ):
        return fact
    again = {"origin": draft.origin, "times_taught": fact.times_taught + 1, "updated_at": clock.now()}
    return with_details_of(
        transaction, fact, draft, **again, multivalued=fact.multivalued or draft.multivalued
    )


def details(draft: Draft) -> dict[str, object]:
    """Only what it gives: a bare repeat does not cost a fact its words or its source."""
    given: dict[str, object] = {"multivalued": draft.multivalued}
    if draft.text != plain_text(draft):
        given["text"] = draft.text
    if draft.source:
        given |= {"source": draft.source, "source_hash": draft.source_hash}
    return given | ({"metadata": draft.metadata} if draft.metadata else {})


def with_details_of(transaction: Transaction, fact: Memory, draft: Draft, **more: object) -> Memory:
    changes = details(draft) | more
    changed = fact.replace(**changes)
    action = "reinforced" if changed.text == fact.text else "taught again"
    return fact if changed == fact else transaction.update(fact, action, draft.origin, **changes)
