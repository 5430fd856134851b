"""The job that a change of memories leaves for a model."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.journal.jobs import DERIVE, DERIVE_CHANGED, Job
from recall_core.store import derived
from recall_core.store.reader import Store

#: A larger change, such as an import, is a backlog.
MAX_CHANGED = 12


def job_after_change(store: Store, memory_ids: Iterable[str]) -> Job | None:
    """Return the job that has a model asked about these memories, or None if none of them waits for one."""
    ids = list(dict.fromkeys(memory_ids))
    waiting = derived.trusted_and_awaiting_model(store, ids) if ids else []
    if len(waiting) > MAX_CHANGED:
        return Job(task=DERIVE)
    return Job(task=DERIVE_CHANGED, data={"memories": waiting}) if waiting else None
