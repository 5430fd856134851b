"""Reading the evidence that a memory's worth rests on, and writing that worth."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

_LISTED = "(SELECT value FROM json_each(?))"


def unweighed(store: Store) -> list[str]:
    """Return the ids of the memories that have no worth yet, such as those from before an upgrade."""
    sql = "SELECT id FROM memories INDEXED BY memories_unweighed WHERE worth IS NULL ORDER BY seq"
    return [row["id"] for row in store.query(sql)]


def typed_among(store: Store, memory_ids: Sequence[str]) -> set[str]:
    """Return the ids of those whose history shows that the user said or edited them, here or elsewhere."""
    sql = (
        f"SELECT memory_id FROM history WHERE memory_id IN {_LISTED} AND actor = 'user' AND ("
        "action IN ('created', 'split off', 'reinforced', 'taught again', 'edited') "
        "OR action = 'proposed' AND before = '{}')"  # a later one is an import that was held back
    )
    return {row["memory_id"] for row in store.query(sql, [json.dumps(memory_ids)])}


def last_tallied(store: Store, names: Sequence[str]) -> str | None:
    """Return when one of these tallies last rose, for any memory."""
    sql = f"SELECT max(last_at) AS at FROM tallies WHERE name IN {_LISTED}"
    return next((row["at"] for row in store.query(sql, [json.dumps(names)])), None)


def tallied(store: Store, names: Sequence[str]) -> set[str]:
    """Return the ids of the memories that have one of these tallies."""
    sql = f"SELECT memory_id FROM tallies WHERE name IN {_LISTED}"
    return {row["memory_id"] for row in store.query(sql, [json.dumps(names)])}


def set_worth(transaction: Transaction, rows: Iterable[tuple[str, int, str | None]]) -> None:
    """Write each id's `worth` and `taught_at`, where they have changed."""
    transaction.db.conn.executemany(
        "UPDATE memories SET worth = ?2, taught_at = ?3 "
        "WHERE id = ?1 AND (worth IS NOT ?2 OR taught_at IS NOT ?3)",
        rows,
    )
