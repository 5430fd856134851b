"""Asking the plugins which memories have guards, what those stop, and what they have stopped."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from recall_core.base.explanation import GuardSummary
from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.base.records import Record
from recall_core.base.settings import Settings
from recall_core.plugin.manager import Plugins
from recall_core.store.reader import Store

#: Of one listing. Each rule is compiled again, several times, to find what is left as advice.
MAX_SUMMARIZED = 500


class Stop(Record):
    at: str
    runtime: str
    #: The guard, in a line.
    description: str
    #: Masked, and empty at the end of a turn.
    call: str = ""
    #: What a turn was sent back for.
    owed: str = ""
    is_overridden: bool = False
    #: The rule that it was for.
    memory: Memory
    #: What `RuleGuards` knows it by. None if another plugin made the stop.
    number: int | None = None


def guards_of(store: Store, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """Return a line for each guard of each memory, by id, even if the guard or the whole feature is off."""
    return _described(store, store.plugins.with_own_enabled(), memories)


def is_guarded(store: Store, memory: Memory) -> bool:
    """True if the memory has a guard whose mode is not `off`, even one whose plugin is missing."""
    return memory.guard_mode != "off" and bool(memory.guards or guards_of(store, [memory])[memory.id])


def has_any_guard(store: Store, memories: Sequence[Memory]) -> bool:
    """True if one of them has a guard that is not off, even if it is new in this transaction."""
    return bool(_summarized(store, [memory for memory in memories if memory.guard_mode != "off"]))


def summaries(store: Store, settings: Settings, memories: Sequence[Memory]) -> dict[str, GuardSummary | None]:
    """Return what each memory that would stop a call stops, by id. After the first few hundred it is None."""
    lines = enforced(store, settings, memories)
    first = [memory for memory in memories if memory.id in lines][:MAX_SUMMARIZED]
    plain = {
        memory.id: GuardSummary(stopped=f"Its guard: {'; '.join(lines[memory.id])}.") for memory in first
    }
    return {**dict.fromkeys(lines), **plain, **_summarized(store, first)}


def summary_of(store: Store, settings: Settings, memory: Memory) -> GuardSummary | None:
    """Return what a memory stops, even if it is new in this transaction. None if it stops nothing."""
    return _summarized(store, _armed(settings, [memory])).get(memory.id)


def _armed(settings: Settings, memories: Sequence[Memory]) -> list[Memory]:
    return [
        memory
        for memory in memories
        if memory.guard_mode != "off" and settings.guards == "on" and not memory.has_expired
    ]


def enforced(store: Store, settings: Settings, memories: Sequence[Memory]) -> dict[str, list[str]]:
    """Return a line for each guard of those memories that would stop a call, by id."""
    described = _described(store, store.plugins, _armed(settings, memories))
    return {memory_id: lines for memory_id, lines in described.items() if lines}


def stops(store: Store, memory: Memory | None, project: Project | None, limit: int) -> list[Stop]:
    """Return every plugin's stops, the latest first."""
    plugins, found = store.plugins.with_own_enabled(), []
    arguments = {"memory": memory, "project": project, "limit": limit, "store": store}
    for plugin, rows in plugins.ask_for_many("list_stops", Mapping, **arguments):  # type: ignore[type-abstract]
        with plugins.isolated(plugin, "list_stops"):
            rules = {} if memory else {m.id: m for m in store.with_ids(list({row["id"] for row in rows}))}
            pairs = ((row, memory or rules.get(row["id"])) for row in rows)
            found += [Stop.from_dict({**row, "memory": rule}) for row, rule in pairs if rule]
    return sorted(found, key=lambda stop: str(stop.at), reverse=True)[:limit]


def has_adopted_files(store: Store, project: Project) -> bool:
    """True if the project follows a rule file, whether or not that gave a guard."""
    return any(
        answer for _, answer in store.plugins.ask("has_adopted_files", bool, project=project, store=store)
    )


def _summarized(store: Store, memories: Sequence[Memory]) -> dict[str, GuardSummary]:
    answers = store.plugins.ask("summarize_guards", Mapping, memories=tuple(memories), store=store)  # type: ignore[type-abstract]
    return {memory_id: summary for _, answer in answers for memory_id, summary in answer.items()}


def _described(store: Store, plugins: Plugins, memories: Sequence[Memory]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {memory.id: [] for memory in memories}
    answers = plugins.ask("describe_guards", Mapping, memories=tuple(memories), store=store)  # type: ignore[type-abstract]
    for plugin, answer in answers:
        with plugins.isolated(plugin, "describe_guards"):
            for memory_id in found.keys() & answer.keys():
                found[memory_id] += map(str, answer[memory_id])
    return found
