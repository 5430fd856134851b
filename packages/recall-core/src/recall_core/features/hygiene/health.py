"""Warnings about the store's size."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.errors import StoreError
from recall_core.base.home import write_atomically
from recall_core.base.settings import Settings
from recall_core.contexts.worker import WorkerContext
from recall_core.features.hygiene.settings import MAX_MEMORIES
from recall_core.store.reader import Selection, Store


def checks(recall: Recall) -> Iterator[Check]:
    with contextlib.suppress(StoreError, OSError), recall.read() as store:  # doctor reports the store itself
        if warning := _crowding(store, recall.settings):
            yield Check(subject="memories", status="warning", detail=warning)


def warn_once_if_crowded(context: WorkerContext) -> None:
    """Tell the user when the number of memories passes the limit.

    It warns once for each limit, since sessions may differ in theirs, and again if it is passed anew.
    """
    mark = context.recall.home.state / f"over-{context.settings.value_of(MAX_MEMORIES)}-memories"
    if not (warning := _crowding(context.transaction, context.settings)):
        mark.unlink(missing_ok=True)
    elif not mark.exists():
        context.notify(f"Recall: {warning}")
        write_atomically(mark, b"")


def _crowding(store: Store, settings: Settings) -> str | None:
    limit, count = settings.value_of(MAX_MEMORIES), store.count(Selection())
    if not 0 < limit < count:
        return None
    return (
        f"{count:,} memories are active, and max_memories is {limit:,}. None is dropped. "
        "Try `recall rules dedup` and `recall rules demote`, or raise the limit."
    )
