"""What must go with a purged memory: its earlier wordings, and all the words that it has had."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from recall_core.base.memory import Memory
from recall_core.store import links, slots
from recall_core.store.reader import Store


def across(stores: Sequence[Store], named: Sequence[Memory]) -> list[Memory]:
    """Return the named memories, and then their lineage in the store, which comes first, and its backups."""
    current, *backups = stores
    found = {memory.id: memory for memory in named}
    waiting = list(found.values())
    while waiting:
        memory = waiting.pop(0)
        kin = _kin(current, memory)
        for backup in backups:
            # After a `recall clear`, the same text may be in a backup under another id.
            there = [*_kin(backup, memory), *links.with_text(backup, memory)]
            # One that is still in the store is judged as it now is: it may have been restored or reworded.
            kin += [each for each in there if not current.with_ids([each.id])]
        for each in kin:
            if found.setdefault(each.id, each) is each:
                waiting.append(each)
    return list(found.values())


def words_of(stores: Sequence[Store], memories: Sequence[Memory]) -> tuple[list[str], list[str]]:
    """Return each wording and quote that the memories have had, and then the texts of their other fields."""
    versions = [memory.as_dict() for memory in memories]
    versions += [
        dict(step.before) for store in stores for each in memories for step in store.history(each.id)
    ]
    wordings = [each.get(name) for each in versions for name in ("text", "quote")]
    details = [each.get(name) for each in versions for name in ("fix", "subject", "object")]
    # Other origins keep Recall's own bookkeeping there, such as the checksums of files.
    given = (each.metadata or {} for each in memories if each.origin in ("user", "agent") and not each.source)
    details += [{**metadata, "rewords": None} for metadata in given]  # that one is another memory's id
    return list(dict.fromkeys(_strings_in(wordings))), list(dict.fromkeys(_strings_in(details)))


def _kin(store: Store, memory: Memory) -> list[Memory]:
    """Return the memories that this one took the place of, and those that say it over again."""
    if not memory.is_fact:
        return [*links.replaced_by(store, memory), *links.proposed_wordings_of(store, memory)]
    # A fact's earlier values are other facts, but each interval of the same value has the same words.
    rules = [each for each in links.replaced_by(store, memory) if not each.is_fact]
    return [*slots.same_value(store, memory, memory.project_id), *rules]


def _strings_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, list | dict):
        for item in data.values() if isinstance(data, dict) else data:
            yield from _strings_in(item)
