"""The record of every model call, from which the daily cap and each backend's back-off follow."""

from __future__ import annotations

from collections.abc import Collection
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from recall_core.base import clock
from recall_core.base.records import Record
from recall_core.store import daily, model_calls
from recall_core.store.reader import Store

if TYPE_CHECKING:
    from recall_core.plugin.manager import Plugins
    from recall_core.store.writer import Transaction

Result = Literal[
    "unfinished",
    "answered",
    "malformed",
    "cut off",
    "refused",
    "timed out",
    "failed",
    "signed out",
    "over the cap",
    "backed off",
]
#: The backend works, and something is wrong with this one reply.
BAD_REPLIES = ("malformed", "cut off", "refused")
NOT_MADE = ("over the cap", "backed off")

DAY = 24 * 3600
KEPT_DAYS = 30
LONGEST_PAUSE_SECONDS = 6 * 3600
# Each failure in a row doubles the pause. One or two odd answers say little about the next.
_FIRST_PAUSE_SECONDS = {"failed": 60, "timed out": 60, "signed out": 1800} | dict.fromkeys(BAD_REPLIES, 15)
_BAD_REPLIES_FORGIVEN = 2
_FAILURES_CONSIDERED = 16


class Pause(Record):
    seconds_left: float
    outcome: str
    detail: str


class Budget(NamedTuple):
    """The daily cap, and the purposes for which a share of it is kept, so that nothing can starve them."""

    cap: int
    reserved: Collection[str] = ()

    @classmethod
    def of(cls, plugins: Plugins, cap: int) -> Budget:
        return cls(cap, sorted({purpose for _, purpose in plugins.ask("reserve_model_calls", str)}))

    def calls_left(self, store: Store, purpose: str) -> int:
        """Count the calls that a purpose may still make: the rest of the cap, less others' shares."""
        kept = sum(self.share_left(store, other) for other in self.reserved if other != purpose)
        return max(0, self.cap - calls_today(store) - kept)

    def share_left(self, store: Store, purpose: str) -> int:
        """Count the unused calls of a share. Each is a quarter of the cap, and all are at most half."""
        return max(0, self.cap // max(4, 2 * len(self.reserved)) - calls_today(store, purpose))


def begin(
    transaction: Transaction, backend: str, purpose: str, budget: Budget, *, may_back_off: bool = True
) -> tuple[int, Result]:
    """Enter a call before it is made, so that no crash can hide it. Only `unfinished` may go ahead."""
    outcome: Result = "unfinished"
    if not budget.calls_left(transaction, purpose):
        outcome = "over the cap"
    elif may_back_off and pause_of(transaction, backend, purpose):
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


def calls_today(store: Store, purpose: str | None = None) -> int:
    """Count the calls of the last 24 hours. Those that a wrong clock dated far ahead are left out."""
    return model_calls.count_made(store, clock.ago(DAY), clock.ago(-DAY), purpose)


def has_calls_to_spare(store: Store, cap: int) -> bool:
    """True while less than half the cap is used. Work that can wait is done only then."""
    return 2 * calls_today(store) < cap


def has_failed_just_once(store: Store, backend: str) -> bool:
    """True if a backend's last call failed and the one before was answered, so the question may be why."""
    outcomes = [row["outcome"] for row in model_calls.latest_finished(store, backend, 2)]
    return outcomes == ["failed", "answered"]


def refused_login(store: Store, backend: str) -> dict[str, Any] | None:
    """Return a backend's last call, if that found it signed out."""
    latest = model_calls.latest_finished(store, backend, 1)
    return next((row for row in latest if row["outcome"] == "signed out"), None)


def pause_of(store: Store, backend: str, purpose: str | None = None) -> Pause | None:
    """Return how long a backend must still rest after failing, or None if it may be asked.

    A single failure may be that question's own, so it does not hold up one with another `purpose`.
    """
    latest = model_calls.latest_finished(store, backend, _FAILURES_CONSIDERED)
    if not (failures := list(takewhile(lambda row: row["outcome"] != "answered", latest))):
        return None
    last = failures[0]
    if last["outcome"] in BAD_REPLIES and len(failures) <= _BAD_REPLIES_FORGIVEN:
        return None
    if len(failures) == 1 and last["outcome"] != "signed out" and purpose not in (None, last["purpose"]):
        return None
    length = min(_FIRST_PAUSE_SECONDS[last["outcome"]] * 2 ** (len(failures) - 1), LONGEST_PAUSE_SECONDS)
    left = length - abs(clock.seconds_since(last["at"]))
    return Pause(seconds_left=left, outcome=last["outcome"], detail=last["detail"]) if left > 0 else None


def summary(store: Store, cap: int) -> dict[str, Any]:
    """Sum up the calls of all projects, since they share the cap."""
    rows = model_calls.totals(store, clock.ago(DAY), clock.ago(KEPT_DAYS * DAY))
    return {"last_24_hours": calls_today(store), "daily_cap": cap, "ledger": rows}


def prune(transaction: Transaction) -> int:
    return model_calls.delete_before(transaction, clock.ago(KEPT_DAYS * DAY))
