"""What a feature works out from a memory when it is stored, so that a hook has only to look it up."""

from __future__ import annotations

import json
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.text import checksum
from recall_core.store.reader import Store, memory_from

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.base.settings import Settings
    from recall_core.contexts.worker import JobContext
    from recall_core.store.writer import Transaction

TRIGGERS = "triggers"
GUARDS = "guards"
CALLS_PER_JOB = 2
BATCH = 2000
#: The triggers of any more are left to the upkeep: they would be half of a large import's time.
MAX_TRIGGERED_AT_ONCE = 2000
#: A writer that waits for the lock looks ten times a second.
OTHERS_TURN_SECONDS = 0.11

_JOINED = "derived CROSS JOIN memories ON seq = memory_seq"
_NUMBERED = "memory_seq IN (SELECT value FROM json_each(?))"
_IN_SCOPE = "(project_id = ? OR project_id IS NULL)"


class Derived(Record):
    memory: Memory
    number: int = 0
    #: Plain JSON.
    data: Any
    is_from_model: bool


class Derivation(ABC):
    """Kept for active memories only, in the transaction that changes them."""

    kind: str
    #: Raise it when `derive` or `keys_of` changes, and the next upkeep works everything out again.
    version: int
    memories_per_call: int

    @abstractmethod
    def derive(self, store: Store, memory: Memory, from_model: Any) -> Any:
        """`from_model` is what `ask` gave for this very text, or None."""

    @abstractmethod
    def keys_of(self, data: Any) -> Iterable[str]: ...

    @abstractmethod
    def ask(self, job: JobContext, memories: Sequence[Memory]) -> Mapping[str, Any] | None:
        """What the model adds, by memory id. None if it gave no answer."""

    def wants_model(self, memory: Memory) -> bool:
        return True

    def refresh(self, transaction: Transaction, memory_ids: Iterable[str]) -> bool:
        """Whether any was out of date."""
        waiting, was_stale = list(dict.fromkeys(memory_ids)), False
        sql = (
            "SELECT memories.*, version, derived.source AS derived_from, from_model, awaits_model, keys "
            "FROM json_each(?) CROSS JOIN memories ON memories.id = value "
            "LEFT JOIN derived ON kind = ? AND memory_seq = seq"
        )
        for start in range(0, len(waiting), BATCH):
            rows = transaction.query(sql, [json.dumps(waiting[start : start + BATCH]), self.kind])
            if stale := [row for row in rows if self._is_stale(row)]:
                self._write(transaction, stale)
                was_stale = True
        return was_stale

    def catch_up(self, recall: Recall) -> None:
        """After an upgrade, a large import, or changes that were made while the feature was turned off."""
        with recall.read() as store:
            ids = [row["id"] for row in store.query("SELECT id FROM memories ORDER BY seq DESC")]
        for start in range(0, len(ids), BATCH):
            with recall.write() as transaction:
                was_slow = self.refresh(transaction, ids[start : start + BATCH])
            if was_slow and ids[start + BATCH :]:
                time.sleep(OTHERS_TURN_SECONDS)

    def improve(self, job: JobContext) -> None:
        """The newest first, and a few at a time: an import may have brought thousands."""
        from recall_core.llm import ledger

        sql = f"SELECT memories.* FROM {_JOINED} WHERE kind = ? AND awaits_model AND {_IN_SCOPE}"
        for _ in range(CALLS_PER_JOB):
            with job.recall.read() as store:
                parameters = [self.kind, store.project_id(job.project), self.memories_per_call]
                asked = list(
                    map(memory_from, store.query(f"{sql} ORDER BY memory_seq DESC LIMIT ?", parameters))
                )
                if not asked or not ledger.has_calls_to_spare(store, job.settings.llm_daily_cap):
                    return
            answers = self.ask(job, asked)
            if answers is None and job.model.failure != "malformed":
                return
            with job.write() as context:
                for memory in asked:
                    self._keep_answer(context.transaction, memory, (answers or {}).get(memory.id))

    def _keep_answer(self, transaction: Transaction, memory: Memory, answer: Any) -> None:
        transaction.db.execute(
            "UPDATE derived SET version = 0, awaits_model = 0, from_model = ? "
            "WHERE kind = ? AND source = ? AND memory_seq = (SELECT seq FROM memories WHERE id = ?)",
            [json.dumps(answer) if answer else None, self.kind, source_of(memory), memory.id],
        )
        self.refresh(transaction, [memory.id])

    def _is_stale(self, row: dict[str, Any]) -> bool:
        if row["state"] != "active" or row["version"] is None:
            return bool(row["state"] == "active") == (row["version"] is None)
        return bool(row["version"] != self.version or row["derived_from"] != source_of(memory_from(row)))

    def _write(self, transaction: Transaction, rows: Sequence[dict[str, Any]]) -> None:
        old_keys, new_keys, derived = [], [], []
        for row in rows:
            memory, scope, seq = memory_from(row), row["project_id"] or "", row["seq"]
            old_keys += [(self.kind, scope, key, seq) for key in json.loads(row["keys"] or "[]")]
            if memory.state == "active":
                is_same = row["derived_from"] == (source := source_of(memory))
                from_model = row["from_model"] if is_same else None
                data = self.derive(transaction, memory, from_model and json.loads(from_model))
                keys = list(dict.fromkeys(self.keys_of(data)))
                awaits = row["awaits_model"] if is_same else self.wants_model(memory)
                new_keys += [(self.kind, scope, key, seq) for key in keys]
                derived.append(
                    (
                        self.kind,
                        seq,
                        self.version,
                        source,
                        json.dumps(data),
                        from_model,
                        awaits,
                        json.dumps(keys),
                    )
                )
        run = transaction.db.conn.executemany
        run("DELETE FROM lookup WHERE (kind, project_id, key, memory_seq) = (?, ?, ?, ?)", old_keys)
        outdated = [(self.kind, row["seq"]) for row in rows if row["version"] is not None]
        run("DELETE FROM derived WHERE (kind, memory_seq) = (?, ?)", outdated)
        run("INSERT INTO derived VALUES (?, ?, ?, ?, ?, ?, ?, ?)", derived)
        run("INSERT OR IGNORE INTO lookup VALUES (?, ?, ?, ?)", sorted(new_keys))


def source_of(memory: Memory) -> str:
    return checksum(repr((memory.text, memory.fix, memory.type == "solution", memory.trusted, memory.guards)))


def any_awaits_model(store: Store, project: Project) -> bool:
    sql = f"SELECT 1 FROM {_JOINED} WHERE awaits_model AND {_IN_SCOPE} LIMIT 1"
    return bool(store.query(sql, [store.project_id(project)]))


def look_up(
    store: Store, kind: str, project: Project, keys: Collection[str], *, per_key: int, limit: int
) -> tuple[dict[int, Any], Counter[str]]:
    """By number, the data of the memories with the most and rarest of the keys; and how many have each key.

    Only the newest `per_key` of a key are read, so the cost does not grow with the store.
    """
    newest = (
        "SELECT json_group_array(memory_seq) FROM (SELECT memory_seq FROM lookup "
        "WHERE kind = ?1 AND project_id = {} AND lookup.key = wanted.value ORDER BY memory_seq DESC LIMIT ?4)"
    )
    own, universal = newest.format("?2"), newest.format("''")
    sql = f"SELECT value, ({own}) AS own, ({universal}) AS universal FROM json_each(?3) AS wanted"
    sharing: Counter[str] = Counter()
    promise: dict[int, float] = {}
    wanted = json.dumps(list(keys), ensure_ascii=False)  # escaped, half a pair would come back as bad UTF-8
    for row in store.query(sql, [kind, store.project_id(project), wanted, per_key]):
        if not row["own"] == row["universal"] == "[]":
            found = json.loads(row["own"]) + json.loads(row["universal"])
            sharing[row["value"]] = min(len(found), per_key)
            promise |= {seq: promise.get(seq, 0) + len(found) ** -0.5 for seq in found}
    best = sorted(promise, key=lambda seq: (-promise[seq], -seq))[:limit]
    sql = f"SELECT memory_seq, data FROM derived WHERE kind = ? AND {_NUMBERED}"
    rows = store.query(sql, [kind, json.dumps(best)]) if best else []
    return {row["memory_seq"]: json.loads(row["data"]) for row in rows}, sharing


def with_numbers(store: Store, kind: str, numbers: Collection[int]) -> list[Derived]:
    """Those that still hold. The newest first."""
    condition = f"{_NUMBERED} ORDER BY memory_seq DESC"
    return _read(store, kind, condition, [json.dumps(list(numbers))]) if numbers else []


def derived_for(store: Store, kind: str, project: Project | None) -> list[Derived]:
    """Those of a project, or of all, that are not empty. The newest first."""
    scope, parameters = (_IN_SCOPE, [store.project_id(project)]) if project else ("1", [])
    return _read(store, kind, f"data != '[]' AND {scope} ORDER BY memory_seq DESC", parameters)


def derived_of(store: Store, kind: str, memory: Memory) -> Derived | None:
    condition = "memory_seq = (SELECT seq FROM memories WHERE id = ?)"
    return next(iter(_read(store, kind, condition, [memory.id])), None)


def enforced_ids(store: Store, settings: Settings, memory_ids: Sequence[str]) -> set[str]:
    """Of those memories, the ones that would stop a call under these settings."""
    is_on = settings.guards == "on" and "guards" not in settings.disabled_plugins
    return guarded_ids(store, memory_ids) if is_on else set()


def guarded_ids(store: Store, memory_ids: Sequence[str]) -> set[str]:
    """Of those memories, the ones with a guard that is not off."""
    sql = (
        "SELECT memories.id FROM json_each(?) CROSS JOIN memories ON memories.id = value CROSS JOIN derived "
        "ON kind = ? AND memory_seq = seq WHERE data != '[]' AND guard_mode != 'off' AND state = 'active'"
    )
    return {row["id"] for row in store.query(sql, [json.dumps(memory_ids), GUARDS])}


def _read(store: Store, kind: str, condition: str, parameters: Sequence[Any]) -> list[Derived]:
    columns = "memories.*, derived.source AS derived_from, data, from_model"
    sql = f"SELECT {columns} FROM {_JOINED} WHERE kind = ? AND state = 'active' AND {condition}"
    return [
        Derived(
            memory=memory,
            number=row["seq"],
            data=json.loads(row["data"]),
            is_from_model=bool(row["from_model"]),
        )
        for row in store.query(sql, [kind, *parameters])
        if source_of(memory := memory_from(row)) == row["derived_from"]
    ]
