"""The job that a change of memories leaves for a model."""

from __future__ import annotations

from collections.abc import Iterable

from recall_core.base.memory import Memory
from recall_core.journal.jobs import DERIVE, DERIVE_CHANGED, Job

#: A larger change, such as an import, is a backlog.
MAX_CHANGED = 12


def job_after_change(awaiting: Iterable[Memory]) -> Job | None:
    """Return the job for changed memories that wait for a model. Only the user's own are in any hurry."""
    waiting = [memory.id for memory in awaiting if memory.trusted]
    if len(waiting) > MAX_CHANGED:
        return Job(task=DERIVE)
    return Job(task=DERIVE_CHANGED, data={"memories": waiting}) if waiting else None
