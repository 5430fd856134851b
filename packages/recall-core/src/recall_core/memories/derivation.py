"""Data that a feature works out from a memory when it is stored, so that a hook has only to look it up."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from recall_core.base.memory import Memory
from recall_core.store import derived
from recall_core.store.derived import Row
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.writer import Transaction

#: Of a larger change, a derivation may leave the rest to the upkeep.
BATCH = 2000
#: A writer that waits for the lock looks ten times a second.
OTHERS_TURN_SECONDS = 0.11
#: The version of a row that only keeps a model's answer, for a memory that is out of force.
_DORMANT = -1


class Derivation(ABC):
    """One kind of derived data. Call `refresh` in the transaction that changes the memories."""

    kind: str
    #: Raise it when `derive` or `keys_of` changes, and the next upkeep works everything out again.
    version: int
    #: A memory for which a model had nothing, before this version, is asked about again.
    question_version: int = 0

    @abstractmethod
    def derive(self, store: Store, memory: Memory, from_model: Any) -> Any:
        """Return an active memory's data as plain JSON. `from_model` is what a model said of it, or None."""

    @abstractmethod
    def keys_of(self, data: Any) -> Iterable[str]:
        """Return the keys by which a hook should find this data."""

    def wants_model(self, memory: Memory) -> bool:
        return True

    def is_outdated(self, row: Row) -> bool:
        """True if an active memory's data must be worked out again, though its source is the same."""
        return False

    def is_sound(self, store: Store, answer: Mapping[str, Any]) -> bool:
        """True if a model's answer that came from another store is one that this store would have kept."""
        return False

    def refresh(self, transaction: Transaction, memory_ids: Iterable[str]) -> bool:
        """Work out again the data of those memories whose data is out of date. Returns whether any was."""
        stale = [
            row.memory.id
            for rows in self._batches(transaction, memory_ids)
            for row in rows
            if self._is_stale(row)
        ]
        if stale:
            self.rewrite(transaction, stale)
        return bool(stale)

    def rewrite(self, transaction: Transaction, memory_ids: Sequence[str]) -> None:
        """Work out the data of these memories again. A subclass may do more around `write`."""
        self.write(transaction, memory_ids)

    def write(self, transaction: Transaction, memory_ids: Sequence[str]) -> None:
        for rows in self._batches(transaction, memory_ids):
            new = [each for row in rows if (each := self._worked_out(transaction, row))]
            derived.replace(transaction, self.kind, rows, new)

    def catch_up(self, recall: Recall) -> None:
        """Refresh every memory: after an upgrade, a large import, or a time when the feature was off."""
        with recall.read() as store:
            ids = derived.every_memory_id(store)
        for start in range(0, len(ids), BATCH):
            with recall.write() as transaction:
                was_slow = self.refresh(transaction, ids[start : start + BATCH])
            if was_slow and ids[start + BATCH :]:
                time.sleep(OTHERS_TURN_SECONDS)

    def answer_about(self, store: Store, memory: Memory) -> Any:
        """Return what a model said of a memory's present text, even if the memory is now out of force."""
        rows = derived.rows_of(store, self.kind, [memory.id])
        same = (self._checked(store, row) for row in rows if row.source == derived.source_of(memory))
        return next((row.from_model for row in same), None)

    def _checked(self, store: Store, row: Row) -> Row:
        """Return the row, or if it has arrived with an unsound answer, one that waits for a model."""
        if row.version != derived.ARRIVED or not row.from_model or self.is_sound(store, row.from_model):
            return row
        return row._replace(from_model=None, awaits_model=self.wants_model(row.memory))

    def _batches(self, store: Store, memory_ids: Iterable[str]) -> Iterator[list[Row]]:
        ids = list(dict.fromkeys(memory_ids))
        for start in range(0, len(ids), BATCH):
            yield derived.rows_of(store, self.kind, ids[start : start + BATCH])

    def _is_stale(self, row: Row) -> bool:
        if row.memory.state != "active":
            return row.version not in (None, _DORMANT)
        is_current = row.version == self.version and row.source == derived.source_of(row.memory)
        return not is_current or self.is_outdated(row)

    def _worked_out(self, store: Store, row: Row) -> tuple[Row, Any] | None:
        """Return the row and the data to store for a memory, or None if there is nothing to keep."""
        row = self._checked(store, row)
        memory, source = row.memory, derived.source_of(row.memory)
        is_same_text = row.source == source
        from_model = row.from_model if is_same_text else None
        if memory.state != "active":  # the answer is kept, so that coming back costs no call
            return (row._replace(version=_DORMANT, awaits_model=False, keys=()), []) if from_model else None
        data = self.derive(store, memory, from_model)
        was_old_question = derived.OUTDATED < (row.version or 0) < self.question_version
        is_same_question = is_same_text and (bool(from_model) or not was_old_question)
        updated = Row(
            memory=memory,
            number=row.number,
            version=self.version,
            source=source,
            from_model=from_model,
            awaits_model=row.awaits_model if is_same_question else self.wants_model(memory),
            keys=list(dict.fromkeys(self.keys_of(data))),
        )
        return updated, data
