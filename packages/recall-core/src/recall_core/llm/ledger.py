"""The record of every model call, from which the daily cap and each backend's back-off follow."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal

from recall_core.base import clock
from recall_core.base.records import Record
from recall_core.store import daily
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.store.writer import Transaction

Result = Literal["unfinished", "answered", "malformed", "failed", "signed out", "over the cap", "backed off"]

DAY = 24 * 3600
KEPT_DAYS = 30
LONGEST_PAUSE_SECONDS = 6 * 3600
# Each failure in a row doubles the pause. One or two odd answers say little about the next.
_FIRST_PAUSE_SECONDS = {"failed": 60, "signed out": 1800, "malformed": 15}
_MALFORMED_FORGIVEN = 2
_WAS_MADE = "outcome NOT IN ('over the cap', 'backed off')"


class Pause(Record):
    seconds_left: float
    outcome: str
    detail: str


def begin(transaction: Transaction, backend: str, purpose: str, cap: int) -> tuple[int, Result]:
    """Enter a call before it is made, so that no crash can hide it. Only `unfinished` may go ahead."""
    outcome: Result = "unfinished"
    if calls_today(transaction) >= cap:
        outcome = "over the cap"
    elif pause_of(transaction, backend):
        outcome = "backed off"
    else:
        daily.add(transaction, clock.now(), daily.SHARED, "model calls")
    row = {"at": clock.now(), "backend": backend, "purpose": purpose, "outcome": outcome, "detail": ""}
    return int(transaction.db.table("model_calls").insert(row).last_pk or 0), outcome


def finish(transaction: Transaction, call: int, outcome: Result, detail: str) -> None:
    transaction.db.table("model_calls").update(call, {"outcome": outcome, "detail": detail})


def is_news(store: Store, call: int) -> bool:
    """Whether the call went otherwise than its backend's last, so that the user is told of a fault once."""
    sql = (
        "SELECT outcome FROM model_calls WHERE seq <= ?1 AND outcome != 'backed off' "
        "AND backend = (SELECT backend FROM model_calls WHERE seq = ?1) ORDER BY seq DESC LIMIT 2"
    )
    outcomes = [row["outcome"] for row in store.query(sql, [call])]
    return len(set(outcomes)) == len(outcomes)


def calls_today(store: Store) -> int:
    """In the last 24 hours. A clock that was set far back does not make later calls count for ever."""
    sql = f"SELECT count(*) AS n FROM model_calls WHERE at BETWEEN ? AND ? AND {_WAS_MADE}"
    return sum(row["n"] for row in store.query(sql, [clock.ago(DAY), clock.ago(-DAY)]))


def has_calls_to_spare(store: Store, cap: int) -> bool:
    """Work that can wait leaves half of the cap for checking what the user types."""
    return 2 * calls_today(store) < cap


def pause_of(store: Store, backend: str) -> Pause | None:
    sql = f"SELECT * FROM model_calls WHERE backend = ? AND {_WAS_MADE} AND outcome != 'unfinished' "
    latest = store.query(f"{sql} ORDER BY seq DESC LIMIT 16", [backend])
    failures = list(takewhile(lambda row: row["outcome"] != "answered", latest))
    if not failures or (failures[0]["outcome"] == "malformed" and len(failures) <= _MALFORMED_FORGIVEN):
        return None
    last = failures[0]
    length = min(_FIRST_PAUSE_SECONDS[last["outcome"]] * 2 ** (len(failures) - 1), LONGEST_PAUSE_SECONDS)
    left = length - abs(clock.seconds_since(last["at"]))
    return Pause(seconds_left=left, outcome=last["outcome"], detail=last["detail"]) if left > 0 else None


def summary(store: Store, cap: int) -> dict[str, Any]:
    """Of all projects, since they share the cap."""
    sql = (
        "SELECT backend, purpose, outcome, sum(at > ?) AS last_24_hours, count(*) AS last_30_days "
        "FROM model_calls WHERE at > ? GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"
    )
    rows = store.query(sql, [clock.ago(DAY), clock.ago(KEPT_DAYS * DAY)])
    return {"last_24_hours": calls_today(store), "daily_cap": cap, "ledger": rows}


def prune(transaction: Transaction) -> int:
    return transaction.db.execute(
        "DELETE FROM model_calls WHERE at < ?", [clock.ago(KEPT_DAYS * DAY)]
    ).rowcount
