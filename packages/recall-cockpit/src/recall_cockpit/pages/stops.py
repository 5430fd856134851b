"""What was stopped, and changing a guard from one of its stops."""

import sys
from typing import Any

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_cockpit.vocabulary import WAYS
from recall_core import RecallError, RuleGuards, StoreError

_DONE = {"off": "Guard turned off:", "drop": "Guard dropped:"}


def show(visit: Visit) -> Response:
    """List the chosen project's stops, or one rule's in any project, as `recall guard stops ID` does."""
    rule = None
    if visit.memory_id:
        with visit.recall.read() as store:
            rule = store.get(visit.memory_id)
    found = visit.curator.stops(None if rule else visit.project, rule.id if rule else None, **visit.window)
    return visit.render_list("stops.html", found, None, rule=rule)


def read(visit: Visit, status: int = 200, **outcome: Any) -> Response:
    stop, dossier = _stop(visit), visit.curator.dossier(visit.memory_id)
    options = RuleGuards(visit.recall, dossier.memory).options(stop.number)
    values = {"effect": None, "refusal": "", "way": "", "value": ""} | outcome
    return visit.render("stop.html", status, stop=stop, dossier=dossier, options=options, **values)


def change(visit: Visit) -> Response:
    """Show what a change would do. Once that is confirmed, make it."""
    # A button has only one value, so a suggestion's holds both parts.
    way, _, value = visit.form.get("choice", "").partition(" ")
    way, value = way or visit.form.get("way", ""), value or visit.typed("value")
    stop = _stop(visit)
    try:
        if not (known := next((each for each in WAYS if each == way), None)):
            raise RecallError("Choose how to change the guard.")
        effect = RuleGuards(visit.recall, stop.memory).effect(stop.number, known, value)
        if "confirmed" not in visit.form:
            return read(visit, effect=effect, way=way, value=value)
        receipt = visit.curator.edit(
            stop.memory.id,
            visit.form.get("version", ""),
            guards=effect.guards,
            guard_mode="off" if way == "off" else None,
        )
    except StoreError:
        raise
    except RecallError as error:
        return read(visit, 409, refusal=str(error), way=way, value=value)
    return visit.done(_DONE.get(way, "Guard narrowed:"), receipt)


def _stop(visit: Visit) -> Any:
    for stop in visit.curator.stops(None, visit.memory_id, limit=sys.maxsize):
        if stop.number is not None and str(stop.number) == visit.stop_number:
            return stop
    raise RecallError("That stop is no longer on record. Stops are kept for 30 days.")
