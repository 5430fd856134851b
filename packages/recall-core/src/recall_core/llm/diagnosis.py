"""What `recall doctor` says of the model. It never calls one."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from recall_core.base.checks import Check
from recall_core.base.errors import RecallError, StoreError
from recall_core.llm import ledger
from recall_core.llm.own_backends import ApiBackend
from recall_core.llm.selection import backend_for, every_backend

if TYPE_CHECKING:
    from recall_core.app import Recall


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
            if pause := ledger.pause_of(store, name):
                cause = f"{pause.outcome}: {pause.detail}" if pause.detail else pause.outcome
                detail = (
                    f"{name} is not asked for another {math.ceil(pause.seconds_left / 60)} min ({cause})."
                )
                yield Check(subject="model", status="warning", detail=detail)
