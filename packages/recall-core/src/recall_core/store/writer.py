"""Writing the store: one transaction at a time, with history and the search index kept in step."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from recall_core.base import clock
from recall_core.base.memory import Change, Checkpoint, Memory, Origin
from recall_core.base.project import Project
from recall_core.base.public import public
from recall_core.base.text import checksum
from recall_core.language.terms import index_terms
from recall_core.plugin.manager import Plugins
from recall_core.store import faults, plugin_tables, projects
from recall_core.store.reader import Store, priority_of


@public("db", "reconsider")
class Transaction(Store):
    """The store with its write lock held. A plugin writes its own tables through `db`."""

    def __init__(self, path: Path, db: Database, plugins: Plugins) -> None:
        super().__init__(path, db.conn, plugins)
        self.db = db
        self.changes: list[Change] = []

    @contextlib.contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo only this block's writes if it raises."""
        kept = len(self.changes)
        try:
            with faults.as_store_errors(self.path), self.db.atomic():
                yield
        except BaseException:
            del self.changes[kept:]
            raise

    def same_wording(self, text: str, project_id: str | None) -> list[Memory]:
        """Memories in any state that differ from `text` only in spacing, first capital or last mark."""
        wording = wording_of(text)
        found = self.where("wording = ? AND project_id IS ?", [checksum(wording), project_id])
        return [memory for memory in found if wording_of(memory.text) == wording]

    def refined_from(self, text: str, project_id: str | None) -> list[Memory]:
        """Memories that had exactly this text until a model reworded them."""
        steps = (
            "SELECT memory_id FROM history WHERE action = 'refined' AND json_extract(before, '$.text') = ?"
        )
        return self.where(f"id IN ({steps}) AND +project_id IS ?", [text, project_id])

    def insert(self, memories: Sequence[Memory], history: Iterable[Change]) -> None:
        first = self.number("SELECT coalesce(max(seq), 0) + 1 FROM memories")
        numbered = list(enumerate(memories, first))
        self._insert_rows("memories", ({"seq": seq} | _row(memory) for seq, memory in numbered))
        self.index(numbered)
        self._record(list(history))

    def update(self, memory: Memory, action: str, actor: Origin, **changes: Any) -> Memory:
        updated = memory.replace(**changes)
        before = {name: old for name, new in changes.items() if (old := getattr(memory, name)) != new}
        self.overwrite(
            updated, [Change(memory_id=memory.id, at=clock.now(), action=action, actor=actor, before=before)]
        )
        return updated

    def reconsider(self, memory: Memory, reason: str) -> Memory:
        """Take a memory that is not the user's own out of force, and back to review."""
        if memory.origin == "user" or memory.state != "active":
            return memory
        changes = {"state": "proposed", "doubt": reason, "approved_at": None, "valid_until": clock.now()}
        return self.update(memory, "reconsidered", memory.origin, **changes)

    def overwrite(self, memory: Memory, history: list[Change]) -> None:
        seq = self.number("SELECT seq FROM memories WHERE id = ?", [memory.id])
        self.db.table("memories").update(seq, _row(memory))
        self.index([(seq, memory)])
        self._record(history)

    def erase(self, memories: Sequence[Memory]) -> None:
        """Remove memories with their history. Nothing automatic may call this."""
        plugin_tables.tell(self, "on_erase", memories=tuple(memories), is_purge=False)
        erase_rows(self, [memory.id for memory in memories])
        self.changes += [
            Change(memory_id=memory.id, at=clock.now(), action="erased", actor="user", before={})
            for memory in memories
        ]

    def set_paused(self, project: Project, paused: bool) -> None:
        stored = projects.register(self, project)
        if paused != bool(stored.paused_at):
            times = {"paused_at": clock.now()} if paused else {"paused_at": None, "resumed_at": clock.now()}
            self.db.table("projects").update(stored.id, times)

    def put_checkpoint(self, project: Project, checkpoint: Checkpoint, *, replaces: bool = True) -> None:
        """Hand a checkpoint to the feature that keeps them."""
        arguments = {"checkpoint": checkpoint, "project": project, "replaces": replaces, "transaction": self}
        plugin_tables.first_answer(self, "save_checkpoint", bool, **arguments)

    def _insert_rows(self, table: str, rows: Iterator[dict[str, Any]]) -> None:
        """`insert_all` would be a sixth of an import's time, and binding the many NULLs a tenth."""
        filled = ({name: value for name, value in row.items() if value is not None} for row in rows)
        for names, alike in groupby(filled, tuple):
            sql = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
            self.db.conn.executemany(sql, (tuple(row.values()) for row in alike))

    def index(self, numbered: Iterable[tuple[int, Memory]]) -> None:
        self.db.conn.executemany(
            "INSERT OR REPLACE INTO memory_terms (rowid, terms) VALUES (?, ?)",
            ((seq, " ".join(index_terms(_searchable(memory)))) for seq, memory in numbered),
        )

    def _record(self, changes: list[Change]) -> None:
        rows = (change.as_dict() | {"before": json.dumps(change.before)} for change in changes)
        self._insert_rows("history", rows)
        self.changes += changes


def erase_rows(transaction: Transaction, memory_ids: Sequence[str]) -> None:
    """Delete memories and every row that refers to them. It is also used on backups."""
    listed, ids = "(SELECT value FROM json_each(?))", [json.dumps(memory_ids)]
    for table, column in (("memory_terms", "rowid"), ("derived", "memory_seq"), ("lookup", "memory_seq")):
        transaction.db.execute(
            f"DELETE FROM {table} WHERE {column} IN (SELECT seq FROM memories WHERE id IN {listed})", ids
        )
    plugin_tables.delete_by_memory(transaction, memory_ids)
    transaction.db.execute(f"DELETE FROM memories WHERE id IN {listed}", ids)


def compact(db: Database) -> None:
    """Rewrite the search index and the file, both of which keep traces of erased rows."""
    db.execute("INSERT INTO memory_terms (memory_terms) VALUES ('rebuild')")
    db.vacuum()


def wording_of(text: str) -> str:
    # Case matters beyond the first letter: `userId` and `userID` are different rules.
    words = " ".join(text.split()).rstrip(".!;,。")
    return words[:1].lower() + words[1:]


def _searchable(memory: Memory) -> str:
    parts = (memory.subject, memory.predicate, memory.object) if memory.is_fact else ()
    unsaid = [part for part in parts if part and part not in memory.text]
    return " ".join([memory.text, memory.fix or "", *unsaid])


def _row(memory: Memory) -> dict[str, Any]:
    return memory.as_dict() | {
        "metadata": None if memory.metadata is None else json.dumps(memory.metadata),
        "guards": None if memory.guards is None else json.dumps(memory.guards),
        "priority": priority_of(memory.type, trusted=memory.trusted),
        "wording": checksum(wording_of(memory.text)),
    }
