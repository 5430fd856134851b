"""Writing memories' rows, with their history and the search index. Only `memories.history` calls for it."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from recall_core.base import clock
from recall_core.base.memory import Change, Memory
from recall_core.base.text import checksum
from recall_core.language.terms import index_terms
from recall_core.language.traces import Traces
from recall_core.store import plugin_tables
from recall_core.store.ranking import ADOPTED_PRIORITY, TEAM_PRIORITY, priority_of
from recall_core.store.writer import Transaction, wording_of


def insert(transaction: Transaction, memories: Sequence[Memory], steps: Sequence[Change]) -> None:
    first = transaction.number("SELECT coalesce(max(seq), 0) + 1 FROM memories")
    numbered = list(enumerate(memories, first))
    _insert_rows(transaction, "memories", ({"seq": seq} | _row(memory) for seq, memory in numbered))
    index(transaction, numbered)
    _record(transaction, steps)


def overwrite(transaction: Transaction, memory: Memory, steps: Sequence[Change]) -> None:
    [old] = transaction.query("SELECT * FROM memories WHERE id = ?", [memory.id])
    changed = {name: value for name, value in _row(memory).items() if value != old[name]}
    if "project_id" in changed:
        moved = [memory.project_id or "", old["seq"]]
        transaction.db.execute("UPDATE lookup SET project_id = ? WHERE memory_seq = ?", moved)
    if changed:
        columns = ", ".join(f"{name} = ?" for name in changed)
        transaction.db.execute(
            f"UPDATE memories SET {columns} WHERE seq = ?", [*changed.values(), old["seq"]]
        )
    # Reading the index is much cheaper than writing it, and most changes leave the words alone.
    if not transaction.query(
        "SELECT 1 FROM memory_terms WHERE rowid = ? AND terms = ?", [old["seq"], _terms(memory)]
    ):
        index(transaction, [(old["seq"], memory)])
    _record(transaction, steps)


def forget_history(transaction: Transaction, memory_id: str) -> None:
    transaction.db.execute("DELETE FROM history WHERE memory_id = ?", [memory_id])


def erase(transaction: Transaction, memories: Sequence[Memory]) -> None:
    """Tell the plugins, and then delete memories with their history."""
    plugin_tables.tell(transaction, "on_erase", memories=tuple(memories), is_purge=False, traces=Traces(()))
    erase_rows(transaction, [memory.id for memory in memories])
    transaction.changes += [
        Change(memory_id=memory.id, at=clock.now(), action="erased", actor="user", before={})
        for memory in memories
    ]


def erase_rows(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Delete memories and every row that refers to them. It is also used on backups."""
    listed, ids = "(SELECT value FROM json_each(?))", [json.dumps(memory_ids)]
    for table, column in (("memory_terms", "rowid"), ("derived", "memory_seq"), ("lookup", "memory_seq")):
        transaction.db.execute(
            f"DELETE FROM {table} WHERE {column} IN (SELECT seq FROM memories WHERE id IN {listed})", ids
        )
    plugin_tables.delete_by_memory(transaction, memory_ids)
    transaction.db.execute(f"DELETE FROM memories WHERE id IN {listed}", ids)


def index(transaction: Transaction, numbered: Iterable[tuple[int, Memory]]) -> None:
    """Put memories in the search index, each under its row's number."""
    transaction.db.conn.executemany(
        "INSERT OR REPLACE INTO memory_terms (rowid, terms) VALUES (?, ?)",
        ((seq, _terms(memory)) for seq, memory in numbered),
    )


def _record(transaction: Transaction, steps: Sequence[Change]) -> None:
    rows = (step.as_dict() | {"before": json.dumps(step.before)} for step in steps)
    _insert_rows(transaction, "history", rows)
    transaction.changes += steps


def _insert_rows(transaction: Transaction, table: str, rows: Iterator[dict[str, Any]]) -> None:
    """Insert rows without their NULLs. With sqlite-utils' `insert_all`, an import takes a quarter longer."""
    filled = ({name: value for name, value in row.items() if value is not None} for row in rows)
    for names, alike in groupby(filled, tuple):
        sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
        transaction.db.conn.executemany(sql, (tuple(row.values()) for row in alike))


def _terms(memory: Memory) -> str:
    parts = (memory.subject, memory.predicate, memory.object) if memory.is_fact else ()
    unsaid = [part for part in parts if part and part not in memory.text]
    return " ".join(index_terms(" ".join([memory.text, memory.fix or "", *unsaid])))


def _priority(memory: Memory) -> int:
    if memory.follows_file:
        return ADOPTED_PRIORITY if memory.is_adopted else TEAM_PRIORITY
    return priority_of(memory.type, trusted=memory.trusted)


def _row(memory: Memory) -> dict[str, Any]:
    return memory.as_dict() | {
        "metadata": None if memory.metadata is None else json.dumps(memory.metadata),
        "guards": None if memory.guards is None else json.dumps(memory.guards),
        "held_guards": json.dumps(memory.held_guards) if memory.held_guards else None,
        "priority": _priority(memory),
        "wording": checksum(wording_of(memory.text)),
    }
