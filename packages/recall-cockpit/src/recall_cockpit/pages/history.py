"""Past sessions, from whichever plugin keeps them."""

import re

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_core import Inspector, RecallError

FILTERS = ("since", "until", "agent", "file")


def show(visit: Visit) -> Response:
    query = visit.query.get("q", "").strip()
    filters = {name: visit.query.get(name, "").strip() for name in FILTERS}
    skipped, limit = visit.window["offset"], visit.window["limit"]
    found = _inspector(visit).sessions(visit.project, query, filters, limit=skipped + limit)
    return visit.render_list(
        "history.html",
        found["sessions"][skipped:],
        None,
        query=query,
        filters=filters,
        note=found["note"],
        agents=_agents(visit),
    )


def read(visit: Visit) -> Response:
    given = visit.query.get("around", "")
    around = int(given) if re.fullmatch("[1-9][0-9]{0,8}", given) else None
    session = _inspector(visit).session(visit.session_id, around=around)
    return visit.render("session.html", session=session, agents=_agents(visit))


def _inspector(visit: Visit) -> Inspector:
    if not visit.has_history:
        raise RecallError("This page needs the recall-history package.")
    return Inspector(visit.recall)


def _agents(visit: Visit) -> dict[str, str]:
    return {name: runtime.title for name, runtime in visit.recall.runtimes.items()}
