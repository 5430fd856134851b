"""Noting what the user erases, since a memory that is merely missing from a store would arrive again."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from contextvars import ContextVar

from recall_core import Memory, Store, Traces, Transaction
from recall_sync import tables

_STILL_THERE = "What was synced stays on the remote and your other machines until the next `recall sync`."

_is_unrecorded = ContextVar("is_unrecorded", default=False)


def warnings_about(memories: Sequence[Memory], store: Store) -> list[str]:
    """Return a line for the user if erasing these would reach other machines."""
    synced = {key for note in tables.agreed(store).values() for key in note.get("marks", ())}
    if not (count := sum(memory.id in synced for memory in memories)):
        return []
    return [f"The next sync removes the synced memories ({count:,}) from your other machines too."]


def record(memories: Sequence[Memory], transaction: Transaction, traces: Traces, *, is_purge: bool) -> None:
    """Note an erasure or a purge for the next sync, even while sync is off."""
    if _is_unrecorded.get() or not tables.has_synced(transaction):
        return
    ids = {memory.id for memory in memories if not memory.belongs_to_checkout}
    if is_purge:
        # One that only says a purged text is erased. Listing it would purge its lineage and all its words.
        tables.note_purges(transaction, [*ids & traces.memory_ids, *traces.seals])
        ids -= traces.memory_ids
        if _STILL_THERE not in transaction.warnings:
            transaction.warnings.append(_STILL_THERE)
    if ids:  # An odd life says that a memory is erased.
        lives = tables.lives(transaction)
        tables.note_lives(transaction, {each: lives.get(each, 0) | 1 for each in ids})


@contextlib.contextmanager
def unrecorded() -> Iterator[None]:
    """Note no erasure inside the block, in which another machine's purge is repeated.

    This store may be behind, and erase a memory that has since been reworded or restored. The machine that
    purged has decided for the remote, so such a memory arrives again.
    """
    token = _is_unrecorded.set(True)
    try:
        yield
    finally:
        _is_unrecorded.reset(token)
