"""What `recall doctor` says of the model. It never calls one."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from recall_core.base import clock
from recall_core.base.checks import Check
from recall_core.base.errors import RecallError, StoreError
from recall_core.llm import ledger
from recall_core.llm.own_backends import API_KEY, ApiBackend, CommandBackend
from recall_core.llm.selection import backend_for, every_backend

if TYPE_CHECKING:
    from recall_core.app import Recall
    from recall_core.store.reader import Store


def sign_in_advice(recall: Recall, backend: str, cause: str) -> str:
    """Say how to mend a backend that is signed out, with no full stop."""
    remedy = {
        ApiBackend.name: f"Check {API_KEY}",
        CommandBackend.name: "Sign in to the program that llm_command runs",
    }.get(backend, f"Sign in to {backend}")
    # An agent that works for the user on this key seems signed out to Recall alone.
    is_withheld = backend != ApiBackend.name and recall.environ.get(API_KEY)
    key = f". Recall keeps {API_KEY} from it, so that your key is not billed" if is_withheld else ""
    because = f" ({cause})" if cause else ""
    return f"{remedy}, or set llm or llm_command in `recall config`{because}{key}"


def model_checks(recall: Recall) -> Iterator[Check]:
    settings, backends = recall.settings, every_backend(recall)
    try:
        chosen = {
            each.name for host in (None, *recall.runtimes) if (each := backend_for(recall, settings, host))
        }
    except RecallError as error:
        yield Check(subject="model", status="fault", detail=f"{error} Rules are learned without a model.")
        return
    if settings.prefer_api_key and (lack := backends[ApiBackend.name].missing(settings, recall.environ)):
        yield Check(subject="model", status="warning", detail=f"prefer_api_key is on, but {lack}.")
    detail = (
        f"Uses {', '.join(sorted(chosen))}." if chosen else "None is used; rules are learned without one."
    )
    yield Check(subject="model", status="ok", detail=detail)
    with contextlib.suppress(StoreError), recall.read() as store:  # the store has a check of its own
        budget = ledger.Budget.of(recall.plugins, settings.llm_daily_cap)
        purposes = budget.reserved or [""]
        if chosen and (spent := [each for each in purposes if not budget.calls_left(store, each)]):
            which = "" if len(spent) == len(purposes) else f" for {spent[0]}, as the rest is reserved"
            detail = f"The daily cap of {budget.cap:,} calls is reached{which}; see llm_daily_cap."
            yield Check(subject="model", status="warning", detail=detail)
        for name in backends:
            if failure := _failure_of(recall, store, name, is_chosen=name in chosen):
                yield Check(subject="model", status="warning", detail=failure)


def _failure_of(recall: Recall, store: Store, name: str, *, is_chosen: bool) -> str | None:
    """Say why a backend is left alone. One in use counts as signed out until a call finds otherwise."""
    pause = ledger.pause_of(store, name)
    resting = pause and f"{name} is not asked for another {math.ceil(pause.seconds_left / 60)} min"
    if (pause or is_chosen) and (call := ledger.refused_login(store, name)):
        state = resting or f"{name} was last asked {clock.age(call['at'])}"
        return f"{state}. {sign_in_advice(recall, name, _cause(call['outcome'], call['detail']))}."
    return f"{resting} ({_cause(pause.outcome, pause.detail)})." if pause else None


def _cause(outcome: str, detail: str) -> str:
    return f"{outcome}: {detail}" if detail else outcome
