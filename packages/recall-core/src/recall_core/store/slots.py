"""Queries on a slot: the facts of one scope that share a subject and a predicate. Earliest first."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.memory import Memory, Note
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

#: Whether a row is or was in force. A proposal has an end only if it went back to review.
HAS_INTERVAL = "(state = 'active' OR (valid_until > valid_from AND state != 'deleted'))"


def same_value(store: Store, fact: Note, project_id: str | None) -> list[Memory]:
    """Return those that have this fact's value, in any state."""
    return _in_slot(store, fact, project_id, "object = ?", [fact.object])


def current(store: Store, fact: Memory) -> list[Memory]:
    """Return those that are in force."""
    return _in_slot(store, fact, fact.project_id, "state = 'active'")


def ever_held(store: Store, fact: Memory) -> list[Memory]:
    """Return those that are or were in force."""
    return _in_slot(store, fact, fact.project_id, HAS_INTERVAL)


def earlier(store: Store, fact: Memory) -> list[Memory]:
    """Return those that were in force, and no longer are."""
    return _in_slot(store, fact, fact.project_id, f"state != 'active' AND {HAS_INTERVAL}")


def displaced_by(store: Store, fact: Note, project_id: str | None, start: str) -> list[Memory]:
    """Return those that the fact would close or come before, if it held from `start`."""
    condition = f"{HAS_INTERVAL} AND (state = 'active' OR valid_until > ?)"
    if fact.multivalued:
        return _in_slot(store, fact, project_id, f"{condition} AND object = ?", [start, fact.object])
    return _in_slot(store, fact, project_id, condition, [start])


def back_in_review_before(store: Store, fact: Memory) -> list[Memory]:
    """Return those that left force for review before this fact began."""
    condition = "state = 'proposed' AND valid_until <= ?"
    return _in_slot(store, fact, fact.project_id, condition, [fact.valid_from])


def add_purged(transaction: Transaction, project_id: str, mark: str) -> None:
    """Record the hash of a purged fact."""
    transaction.db.execute("INSERT OR IGNORE INTO purged VALUES (?, ?)", [project_id, mark])


def is_purged(store: Store, project_id: str | None, mark: str) -> bool:
    return bool(store.query("SELECT 1 FROM purged WHERE project_id = ? AND mark = ?", [project_id, mark]))


def _in_slot(
    store: Store, fact: Note, project_id: str | None, condition: str, parameters: Sequence[Any] = ()
) -> list[Memory]:
    slot = "subject = ? COLLATE NOCASE AND predicate = ? COLLATE NOCASE AND +project_id IS ?"
    sql = f"{slot} AND object != '' AND ({condition}) ORDER BY valid_from, seq"
    return store.where(sql, [fact.subject, fact.predicate, project_id, *parameters])
