"""The record of every model call, from which the daily cap and each backend's back-off follow."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal

from recall_core.base import clock
from recall_core.base.records import Record
from recall_core.store import daily, model_calls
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
_FAILURES_CONSIDERED = 16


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
    return model_calls.add(transaction, backend, purpose, outcome), outcome


def finish(transaction: Transaction, call: int, outcome: Result, detail: str) -> None:
    model_calls.set_outcome(transaction, call, outcome, detail)


def is_new_outcome(store: Store, call: int) -> bool:
    """True if the call ended otherwise than its backend's last, so that the user hears of a fault once."""
    outcomes = model_calls.last_two_outcomes(store, call)
    return len(set(outcomes)) == len(outcomes)


def calls_today(store: Store) -> int:
    """Count the calls of the last 24 hours. Those that a wrong clock dated far ahead are left out."""
    return model_calls.count_made(store, clock.ago(DAY), clock.ago(-DAY))


def has_calls_to_spare(store: Store, cap: int) -> bool:
    """True while less than half the cap is used. The rest is kept for checking what the user types."""
    return 2 * calls_today(store) < cap


def pause_of(store: Store, backend: str) -> Pause | None:
    """Return how long a backend must still rest after failing, or None if it may be asked."""
    latest = model_calls.latest_finished(store, backend, _FAILURES_CONSIDERED)
    failures = list(takewhile(lambda row: row["outcome"] != "answered", latest))
    if not failures or (failures[0]["outcome"] == "malformed" and len(failures) <= _MALFORMED_FORGIVEN):
        return None
    last = failures[0]
    length = min(_FIRST_PAUSE_SECONDS[last["outcome"]] * 2 ** (len(failures) - 1), LONGEST_PAUSE_SECONDS)
    left = length - abs(clock.seconds_since(last["at"]))
    return Pause(seconds_left=left, outcome=last["outcome"], detail=last["detail"]) if left > 0 else None


def summary(store: Store, cap: int) -> dict[str, Any]:
    """Sum up the calls of all projects, since they share the cap."""
    rows = model_calls.totals(store, clock.ago(DAY), clock.ago(KEPT_DAYS * DAY))
    return {"last_24_hours": calls_today(store), "daily_cap": cap, "ledger": rows}


def prune(transaction: Transaction) -> int:
    return model_calls.delete_before(transaction, clock.ago(KEPT_DAYS * DAY))
