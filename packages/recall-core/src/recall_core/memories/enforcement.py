"""Asking the plugins which memories have guards, and what those stop."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from recall_core.base.memory import Memory
from recall_core.base.settings import Settings
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import Store


def guards_of(store: Store, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """Return a line for each guard of each memory, by id, even if the guard or the whole feature is off."""
    return _described(store, store.plugins.with_own_enabled(), memories)


def is_guarded(store: Store, memory: Memory) -> bool:
    """True if the memory has a guard whose mode is not `off`."""
    return memory.guard_mode != "off" and bool(guards_of(store, [memory])[memory.id])


def enforced_ids(store: Store, settings: Settings, memories: Sequence[Memory]) -> set[str]:
    """Return the ids of the memories that would stop a call under these settings."""
    armed = [memory for memory in memories if memory.guard_mode != "off" and settings.guards == "on"]
    armed = [memory for memory in armed if not memory.has_expired]
    return {memory_id for memory_id, guards in _described(store, store.plugins, armed).items() if guards}


def _described(store: Store, plugins: Plugins, memories: Sequence[Memory]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {memory.id: [] for memory in memories}
    answers = plugins.ask("describe_guards", Mapping, memories=tuple(memories), store=store)  # type: ignore[type-abstract]
    for plugin, answer in answers:
        with plugins.isolated(plugin, "describe_guards"):
            for memory_id in found.keys() & answer.keys():
                found[memory_id] += map(str, answer[memory_id])
    return found
