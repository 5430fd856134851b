"""The list of memories, with its search and filters."""

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_cockpit.vocabulary import ORIGINS, STATES, TYPES
from recall_core import Selection


def show(visit: Visit) -> Response:
    query = visit.query.get("q", "").strip()
    selection = Selection(
        project=visit.project,
        state=None if visit.query.get("state") == "any" else visit.chosen("state", STATES) or "active",
        type=visit.chosen("type", TYPES),
        origin=visit.chosen("origin", ORIGINS),
    )
    found = visit.curator.find(selection, query, **visit.window)
    total = None if query else visit.curator.count(selection)
    return visit.render_list(
        "memories.html",
        found,
        total,
        query=query,
        selection=selection,
        is_narrowed=bool(query or selection != Selection(project=visit.project)),
    )
