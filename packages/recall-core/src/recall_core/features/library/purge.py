"""Erasing memories for good, for `recall delete --purge`."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from recall_core.app import Recall
from recall_core.apply import flush
from recall_core.base.errors import RecallError, UnknownMemoryError
from recall_core.base.memory import Memory
from recall_core.journal import jobs, notices
from recall_core.memories import curation
from recall_core.store import backups, search_log
from recall_core.store.erasure import remove_drafts, shred
from recall_core.store.reader import Store


def purge(recall: Recall, memory_ids: Sequence[str]) -> list[Memory]:
    """Erase memories for good: from the store, its history, its backups and waiting notices."""
    flush(recall)  # or a prompt still in the journal would teach it again
    with recall.write() as transaction:
        named = [_here_or_in_a_backup(recall, transaction, memory_id) for memory_id in memory_ids]
        memories = curation.purge(transaction, named)
        remove_drafts(recall.home)
    for memory in memories:
        notices.remove_mentioning(recall.home, memory.short_id)
        jobs.remove_mentioning(recall.home, memory.id)
    search_log.clear(recall.home)  # a query may hold any part of the text
    shred(recall.home, recall.plugins, memories)
    return memories


def _here_or_in_a_backup(recall: Recall, store: Store, memory_id: str) -> Memory:
    try:
        return store.get(memory_id)
    except UnknownMemoryError:
        for path in backups.every(recall.home):
            with contextlib.suppress(RecallError), Store.open_backup(path) as backup:
                return backup.get(memory_id)
        raise
