"""Finding facts by their subject, predicate or object, as they stand now or stood at a time."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence

from recall_core.base.memory import Memory
from recall_core.base.project import Project
from recall_core.store.reader import IS_FACT, Store
from recall_core.store.slots import HAS_INTERVAL

# The unary plus keeps SQLite on the index of the subject or object, which is far narrower.
_IN_PROJECT = f"{IS_FACT} AND (+project_id = ? OR +project_id IS NULL)"


def history(store: Store, project: Project, subject: str, predicate: str | None) -> list[Memory]:
    """Return every value that a subject has had, by predicate and then earliest first."""
    condition, parameters = _condition_for(subject, predicate)
    sql = f"{condition} AND {_IN_PROJECT} AND (state = 'active' OR valid_until > valid_from)"
    order = "ORDER BY predicate COLLATE NOCASE, valid_from, seq"
    return store.where(f"{sql} {order}", [*parameters, store.project_id(project)])


def about(
    store: Store, project_id: str | None, subject: str, predicate: str | None, at: str | None
) -> list[Memory]:
    """Return the facts about a subject that held at a time, or hold now if that is None."""
    condition, parameters = _condition_for(subject, predicate)
    return _holding(store, project_id, condition, parameters, at)


def touching(store: Store, project_id: str | None, entities: Collection[str], at: str | None) -> list[Memory]:
    """Return the facts that have one of the entities as subject or object, at a time or now."""
    either = " UNION ".join(
        f"SELECT seq FROM memories WHERE {end} COLLATE NOCASE IN (SELECT value FROM json_each(?)) "
        f"AND {end} IS NOT NULL"
        for end in ("subject", "object")
    )
    names = json.dumps(list(entities))
    return _holding(store, project_id, f"seq IN ({either})", [names, names], at)


def _holding(
    store: Store, project_id: str | None, condition: str, parameters: Sequence[str], at: str | None
) -> list[Memory]:
    then = f"{HAS_INTERVAL} AND valid_from <= ? AND (state = 'active' OR valid_until > ?)"
    holds, times = (then, [at, at]) if at else ("+state = 'active'", [])
    sql = f"{condition} AND {_IN_PROJECT} AND {holds} ORDER BY project_id IS NULL, seq"
    return store.where(sql, [*parameters, project_id, *times])


def _condition_for(subject: str, predicate: str | None) -> tuple[str, list[str]]:
    if predicate is None:
        return "subject = ? COLLATE NOCASE", [subject]
    return "subject = ? COLLATE NOCASE AND predicate = ? COLLATE NOCASE", [subject, predicate]
