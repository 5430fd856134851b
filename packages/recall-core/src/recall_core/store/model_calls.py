"""The table of calls to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from recall_core.base import clock
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

_WAS_MADE = "outcome NOT IN ('over the cap', 'backed off')"


def add(transaction: Transaction, backend: str, purpose: str, outcome: str) -> int:
    """Enter a call, and return its number."""
    row = {"at": clock.now(), "backend": backend, "purpose": purpose, "outcome": outcome, "detail": ""}
    return int(transaction.db.table("model_calls").insert(row).last_pk or 0)


def set_outcome(transaction: Transaction, call: int, outcome: str, detail: str) -> None:
    transaction.db.table("model_calls").update(call, {"outcome": outcome, "detail": detail})


def count_made(store: Store, start: str, end: str, purpose: str | None) -> int:
    """Count the calls between two times that had this purpose, or any."""
    sql = f"SELECT count(*) FROM model_calls WHERE at BETWEEN ? AND ? AND {_WAS_MADE}"
    return store.number(f"{sql} AND purpose = coalesce(?, purpose)", [start, end, purpose])


def last_two_outcomes(store: Store, call: int) -> list[str]:
    """Return the outcomes of this call and of its backend's one before, passing over back-offs."""
    sql = (
        "SELECT outcome FROM model_calls WHERE seq <= ?1 AND outcome != 'backed off' "
        "AND backend = (SELECT backend FROM model_calls WHERE seq = ?1) ORDER BY seq DESC LIMIT 2"
    )
    return [row["outcome"] for row in store.query(sql, [call])]


def latest_finished(store: Store, backend: str, limit: int) -> list[dict[str, Any]]:
    sql = f"SELECT * FROM model_calls WHERE backend = ? AND {_WAS_MADE} AND outcome != 'unfinished'"
    return store.query(f"{sql} ORDER BY seq DESC LIMIT ?", [backend, limit])


def totals(store: Store, day_start: str, month_start: str) -> list[dict[str, Any]]:
    """Count the calls since each of the two times, by backend, purpose and outcome."""
    sql = (
        "SELECT backend, purpose, outcome, sum(at > ?) AS last_24_hours, count(*) AS last_30_days "
        "FROM model_calls WHERE at > ? GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
    )
    return store.query(sql, [day_start, month_start])


def delete_before(transaction: Transaction, time: str) -> int:
    return transaction.db.execute("DELETE FROM model_calls WHERE at < ?", [time]).rowcount
