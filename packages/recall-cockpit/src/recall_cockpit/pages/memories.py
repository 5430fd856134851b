"""The list of memories, with its search and filters."""

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_cockpit.vocabulary import ORIGINS, STATES, TYPES
from recall_core import Selection

PAGE_SIZE = 25


def show(visit: Visit) -> Response:
    query = visit.query.get("q", "").strip()
    selection = Selection(
        project=visit.project,
        state=None if visit.query.get("state") == "any" else visit.chosen("state", STATES) or "active",
        type=visit.chosen("type", TYPES),
        origin=visit.chosen("origin", ORIGINS),
    )
    # One more than a page shows whether there is a next, without going through every match twice.
    found = visit.curator.find(
        selection, query, limit=PAGE_SIZE + 1, offset=(visit.page_number - 1) * PAGE_SIZE
    )
    with visit.recall.read() as store:
        total = None if query else store.count(selection)
        is_paused = bool(visit.project and store.is_paused(visit.project))
    return visit.render(
        "memories.html",
        entries=found[:PAGE_SIZE],
        has_more=len(found) > PAGE_SIZE,
        total=total,
        query=query,
        selection=selection,
        is_narrowed=bool(query or visit.page_number > 1 or selection != Selection(project=visit.project)),
        is_paused=is_paused,
    )
