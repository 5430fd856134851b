"""What the record of outcomes shows, as plain data."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from recall_core.app import Recall
from recall_core.base import clock
from recall_core.store import activity, search_log
from recall_core.store.reader import Store

Rows = list[dict[str, Any]]

LATEST_SEARCHES = 5


def episodes(store: Store, project_id: str | None, limit: int) -> Rows:
    columns = "session, runtime, started_at, at, actions, failures, test_cycles, re_asks, result"
    return store.query(
        f"SELECT {columns} FROM episodes WHERE project_id = ? ORDER BY at DESC LIMIT ?", [project_id, limit]
    )


def events(store: Store, project_id: str | None, limit: int) -> Rows:
    columns = "at, session, kind, verdict, exit_code, action, error"
    return store.query(
        f"SELECT {columns} FROM outcomes WHERE project_id = ? ORDER BY seq DESC LIMIT ?", [project_id, limit]
    )


def lessons(store: Store, project_id: str | None, limit: int) -> Rows:
    """A lesson's state is `candidate`, or that of the memory that it became."""
    sql = (
        "SELECT at, failed, error, cause, lessons.fix, change, sessions, memory_id, "
        "coalesce(state, 'candidate') AS state FROM lessons LEFT JOIN memories ON id = memory_id "
        "WHERE lessons.project_id = ? ORDER BY at DESC LIMIT ?"
    )
    return store.query(sql, [project_id, limit])


def effectiveness(store: Store, project_id: str | None, limit: int) -> Rows:
    """Of each active memory that has been shown as relevant or enforced, the most used first."""
    sql = (
        "SELECT id, text, times_taught FROM tallies CROSS JOIN memories ON id = memory_id "
        "WHERE name != 'briefing' AND state = 'active' AND (project_id = ? OR project_id IS NULL) "
        "GROUP BY id ORDER BY sum(count) DESC LIMIT ?"
    )
    rules = store.query(sql, [project_id, limit])
    tallies = activity.tallies(store, [rule["id"] for rule in rules])
    return [rule | _effect(tallies[rule["id"]]) for rule in rules]


def failures(store: Store, project_id: str | None, limit: int) -> Rows:
    """Each distinct error once, the latest first, with its fix if one is known."""
    sql = (
        "SELECT max(at) AS at, count(*) AS times, kind, action AS failed, error, cause, signature "
        "FROM outcomes WHERE project_id = ?1 AND verdict = 'failed' AND kind != 're-ask' "
        "GROUP BY signature, CASE signature WHEN '' THEN action END "
        # A lesson outlives the record of its failures.
        "UNION ALL SELECT max(at), sessions, 'shell', failed, error, cause, signature FROM lessons "
        "WHERE project_id = ?1 AND signature NOT IN (SELECT signature FROM outcomes WHERE project_id = ?1) "
        "GROUP BY signature ORDER BY at DESC LIMIT ?2"
    )
    known = (
        "SELECT fix, memory_id FROM lessons WHERE project_id = ? AND signature = ? ORDER BY at DESC LIMIT 1"
    )
    rows = store.query(sql, [project_id, limit])
    for row in rows:
        row |= next(
            iter(store.query(known, [project_id, row.pop("signature")])), {"fix": None, "memory_id": None}
        )
    return rows


def monitor(recall: Recall) -> dict[str, Any]:
    project = recall.project()
    asked = search_log.of_project(recall.home, project)
    with recall.read() as store:
        scope = [store.project_id(project)]
        sql = "SELECT how, count(DISTINCT at) AS replies, count(*) AS memories FROM deliveries"
        delivered = store.query(f"{sql} WHERE project_id = ? GROUP BY how ORDER BY how", scope)
        calls = store.query("SELECT count(*) AS n FROM tool_calls WHERE project_id = ?", scope)
        sql = "SELECT count(*) AS n FROM tool_calls WHERE project_id = ?1 AND at IN"
        answered = store.query(f"{sql} (SELECT at FROM deliveries WHERE project_id = ?1)", scope)
    return {
        "searches": len(asked),
        "searches_that_found_nothing": sum(not row["found"] for row in asked),
        "latest_searches": asked[: -LATEST_SEARCHES - 1 : -1],
        "tool_calls": _total(calls),
        "tool_calls_with_a_rule": _total(answered),
        "deliveries": delivered,
    }


def trend(store: Store, project_id: str | None, days: int) -> list[dict[str, Any]]:
    """The earlier half of the period, and the later."""
    start, middle, end = (clock.ago(days * 24 * 3600 * share) for share in (1, 0.5, 0))
    return [_period(store, project_id, *times) for times in ((start, middle), (middle, end))]


def _period(store: Store, project_id: str | None, start: str, end: str) -> dict[str, Any]:
    sql = "SELECT count(*) AS n FROM outcomes WHERE project_id = ? AND at > ? AND at <= ? AND "
    actions, failed, re_asks = (
        _total(store.query(sql + condition, [project_id, start, end]))
        for condition in ("kind != 're-ask'", "kind != 're-ask' AND verdict = 'failed'", "kind = 're-ask'")
    )
    repeated = (
        "SELECT count(*) AS n FROM history CROSS JOIN memories ON id = memory_id WHERE actor = 'user' "
        "AND action IN ('reinforced', 'restated') AND (project_id = ? OR project_id IS NULL) "
        "AND at > ? AND at <= ?"
    )
    return {
        "from": start,
        "to": end,
        "actions": actions,
        "failures": failed,
        "failure_rate": round(failed / actions, 3) if actions else None,
        "re_asks": re_asks,
        "repeated_corrections": _total(store.query(repeated, [project_id, start, end])),
    }


def _effect(tally: Mapping[str, int]) -> dict[str, Any]:
    resolved = tally["ok"] + tally["failed"]
    return {
        "shown": tally["prompt"] + tally["advice"] + tally["warned"],
        "calls_ok": tally["ok"],
        "calls_failed": tally["failed"],
        "success_rate": round(tally["ok"] / resolved, 3) if resolved else None,
        "stops": tally["stopped"],
        "overrides": tally["overridden"],
    }


def _total(rows: Sequence[Mapping[str, int]]) -> int:
    return sum(row["n"] for row in rows)
