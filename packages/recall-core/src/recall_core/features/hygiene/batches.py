"""Which memories the janitor shows a model in one call."""

from __future__ import annotations

from collections.abc import Collection
from itertools import chain, zip_longest

from recall_core.base import clock
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.settings import Settings
from recall_core.base.text import checksum
from recall_core.features.hygiene.settings import JANITOR_GRACE_HOURS
from recall_core.language.compare import related_words
from recall_core.store import listings
from recall_core.store.reader import Selection, Store

MAX_UNREVIEWED = 40
MAX_SHOWN = 60
MAX_CHARACTERS = 24_000
NEIGHBOURS_OF_EACH = 5


def mark_of(memory_id: str, text: str) -> str:
    return checksum(memory_id + text)


def eligible(store: Store, project: Project, settings: Settings) -> dict[str, str]:
    """The id and mark of each active memory past the grace period, oldest first. Facts are left alone."""
    grace_seconds = settings.value_of(JANITOR_GRACE_HOURS) * 3600
    return {
        row["id"]: mark_of(row["id"], row["text"])
        for row in listings.texts(store, Selection(project=project, facts=False, adopted=False))
        if clock.seconds_since(row["changed_at"]) >= grace_seconds
    }


def unreviewed(marks: dict[str, str], reviewed: Collection[str]) -> list[str]:
    seen = set(reviewed)
    return [memory_id for memory_id, mark in marks.items() if mark not in seen]


def next_batch(store: Store, project: Project, marks: dict[str, str], waiting: list[str]) -> list[Memory]:
    """Choose some unreviewed memories, then their nearest neighbours, which may be their duplicates."""
    first = _within(store.with_ids(waiting[:MAX_UNREVIEWED]), MAX_CHARACTERS * MAX_UNREVIEWED // MAX_SHOWN)
    if not first:
        return []
    selection = Selection(project=project)
    nearest = (store.search(related_words(memory.text), selection, NEIGHBOURS_OF_EACH) for memory in first)
    neighbours = [each.id for each in chain(*zip_longest(*nearest)) if each and each.id in marks]
    chosen = dict.fromkeys([*(memory.id for memory in first), *neighbours, *marks])
    return _within(store.with_ids(list(chosen)[:MAX_SHOWN]), MAX_CHARACTERS)


def _within(memories: list[Memory], room: int) -> list[Memory]:
    """Return the first memories that fit in `room` characters. None is cut: half a rule cannot be judged."""
    for count, memory in enumerate(memories):
        room -= len(memory.text) + len(memory.fix or "")
        if room < 0:
            return memories[:count]
    return memories
