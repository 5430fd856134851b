"""The orders in which a briefing takes memories. Each is read from an index, so a large store costs no more.

`memories/worth.py` keeps the columns `worth` and `taught_at`, which are NULL until it has weighed a row.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core.base.memory import TYPES, Memory, MemoryType
from recall_core.base.project import Project

if TYPE_CHECKING:
    from recall_core.store.reader import Store

#: An adopted rule has this rank, after all others. The index on it keeps such rules out of briefings.
ADOPTED_PRIORITY = 2 * len(TYPES)
#: A team's rule comes after those, since a briefing finds it through its file.
TEAM_PRIORITY = ADOPTED_PRIORITY + 1
#: Taken off the worth of what the user has not confirmed. No evidence makes up for it.
UNCONFIRMED = 100
LEADING_OBSERVED_SOLUTIONS = 5
LATEST_TAUGHT = 10

#: The folders whose rules are wanted beside those that have no folder. None is all of them.
Folders = Sequence[str] | None

_BRIEFED = f"state = 'active' AND priority < {ADOPTED_PRIORITY}"
_IN_FOLDERS = "(folder IS NULL OR ?3 IS NULL OR folder IN (SELECT value FROM json_each(?3)))"
_NEWEST = "updated_at DESC, seq DESC"
# The project's and the universal ones are scanned apart: one scan of both would have to sort them all.
_SCOPES = ((0, "?1"), (1, "NULL"))


def priority_of(kind: MemoryType, *, trusted: bool) -> int:
    """Return a memory's rank by trust and type, where the lowest comes first."""
    return TYPES.index(kind) + (0 if trusted else len(TYPES))


def by_type(store: Store, project: Project, limit: int, folders: Folders = None) -> list[tuple[str, int]]:
    """Return ids and lengths: trusted memories first, then by type, the project's own, and newest.

    The newest observed solutions, though untrusted, come right after the trusted solutions.
    """
    wanted = f"{_BRIEFED} AND {_IN_FOLDERS}" if store.has_scopes() else _BRIEFED
    scans = [
        f"SELECT id, length(text) AS length, priority, {universal} AS universal, updated_at, seq "
        f"FROM memories INDEXED BY memories_by_priority WHERE project_id IS {scope} AND {wanted} "
        f"ORDER BY priority, {_NEWEST} LIMIT ?2"
        for universal, scope in _SCOPES
    ]
    sql = _merged([*scans, _observed_solutions()], f"priority, universal, {_NEWEST}")
    return _listed(store, sql, _parameters(store, project, limit, folders))[:limit]


def by_worth(
    store: Store, project: Project, limit: int, folders: Folders = None, latest: int = LATEST_TAUGHT
) -> list[tuple[str, int]]:
    """Return ids and lengths: the `latest` that the user taught, then by worth, and then as `by_type`."""
    if not store.has_scopes():  # a store of the first version has no worth either
        return by_type(store, project, limit)
    taught = [
        "SELECT id, length(text) AS length, taught_at, seq FROM memories INDEXED BY memories_by_teaching "
        f"WHERE project_id IS {scope} AND taught_at IS NOT NULL AND {_BRIEFED} AND {_IN_FOLDERS} "
        "ORDER BY taught_at DESC, seq DESC LIMIT ?2"
        for _, scope in _SCOPES
    ]
    scans = [
        f"SELECT id, length(text) AS length, priority, {universal} AS universal, updated_at, seq, worth "
        f"FROM memories INDEXED BY memories_by_worth WHERE project_id IS {scope} AND {_BRIEFED} "
        f"AND {_IN_FOLDERS} ORDER BY worth DESC, priority, {_NEWEST} LIMIT ?2"
        for universal, scope in _SCOPES
    ]
    scans.append(_observed_solutions(f", worth + {UNCONFIRMED}"))
    first = _listed(
        store, _merged(taught, "taught_at DESC, seq DESC"), _parameters(store, project, latest, folders)
    )
    sql = _merged(scans, f"worth DESC, priority, universal, {_NEWEST}")
    rest = _listed(store, sql, _parameters(store, project, limit, folders))
    return list(dict([*first[:latest], *rest]).items())[:limit]


def worthiest_first(store: Store, memories: Sequence[Memory]) -> list[Memory]:
    """Put these memories in order of worth, after the one that the user taught last."""
    sql = "SELECT id, worth, taught_at FROM memories WHERE id IN (SELECT value FROM json_each(?))"
    rows = store.query(sql, [json.dumps([memory.id for memory in memories])])
    worth = {row["id"]: row["worth"] or 0 for row in rows}
    taught = {row["id"]: row["taught_at"] for row in rows if row["taught_at"]}
    last = max(taught, key=taught.__getitem__, default=None)
    return sorted(memories, key=lambda memory: (memory.id != last, -worth.get(memory.id, 0)))


def count(store: Store, project: Project, limit: int | None, folders: Folders = None) -> int:
    """Count what these orders list, stopping at `limit` of the project's and of universal ones."""
    source, wanted = "memories", _BRIEFED
    if store.has_scopes():
        source, wanted = "memories INDEXED BY memories_by_worth", f"{_BRIEFED} AND {_IN_FOLDERS}"
    counts = " + ".join(
        f"(SELECT count(*) FROM (SELECT 1 FROM {source} WHERE project_id IS {scope} AND {wanted} LIMIT ?2))"
        for _, scope in _SCOPES
    )
    return store.number(f"SELECT {counts}", _parameters(store, project, limit, folders))


def _observed_solutions(more_columns: str = "") -> str:
    """Return a scan of the newest observed solutions, ranked half a step after the trusted solutions."""
    return (
        f"SELECT id, length(text), {priority_of('solution', trusted=True)}.5, 0, updated_at, seq"
        f"{more_columns} FROM memories INDEXED BY memories_by_priority WHERE project_id = ?1 "
        f"AND state = 'active' AND priority = {priority_of('solution', trusted=False)} "
        f"AND origin = 'observed' ORDER BY {_NEWEST} LIMIT {LEADING_OBSERVED_SOLUTIONS}"
    )


def _merged(scans: Sequence[str], order: str) -> str:
    """Return a query for the ids and lengths that the scans find, in one order."""
    rows = " UNION ALL ".join(f"SELECT * FROM ({scan})" for scan in scans)
    return f"SELECT id, length FROM ({rows}) ORDER BY {order}"


def _parameters(store: Store, project: Project, limit: int | None, folders: Folders) -> list[object]:
    """Return a scan's parameters: ?1 is the project's id, ?2 the limit and ?3 the folders."""
    listed = [None if folders is None else json.dumps(folders)] if store.has_scopes() else []
    return [store.project_id(project) or "", -1 if limit is None else limit, *listed]


def _listed(store: Store, sql: str, parameters: Sequence[object]) -> list[tuple[str, int]]:
    return list({row["id"]: row["length"] for row in store.query(sql, parameters)}.items())
