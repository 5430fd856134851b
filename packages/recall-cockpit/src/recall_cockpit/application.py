"""The routes, behind the gate."""

from collections.abc import Callable
from functools import partial

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from recall_cockpit.checkup import Checkup
from recall_cockpit.gate import LANDING, Access, Gate
from recall_cockpit.notices import Notices
from recall_cockpit.pages import health, history, memories, memory, review, rule_form, stops, trial, undoing
from recall_cockpit.visit import Visit
from recall_core import Recall, RecallError, StoreError

Page = Callable[[Visit], Response]

ROUTES: tuple[tuple[str, str, Page], ...] = (
    ("GET", "/", lambda visit: RedirectResponse(visit.link(LANDING), 303)),
    ("GET", "/memory", memories.show),
    ("GET", "/memory/new", rule_form.show),
    ("POST", "/memory/new", rule_form.add),
    ("GET", "/memory/{id}", memory.show),
    ("POST", "/memory/{id}/edit", rule_form.edit),
    ("POST", "/memory/{id}/delete", memory.delete),
    ("POST", "/memory/{id}/purge", memory.purge),
    ("POST", "/memory/{id}/restore", memory.restore),
    ("POST", "/memory/{id}/guard", memory.set_guard_mode),
    ("GET", "/stops", stops.show),
    ("GET", "/stops/{id}", stops.show),
    ("GET", "/stops/{id}/{stop}", stops.read),
    ("POST", "/stops/{id}/{stop}", stops.change),
    ("GET", "/review", review.show),
    ("POST", "/review/select", review.select),
    ("POST", "/review/approve", partial(review.decide, is_approved=True)),
    ("POST", "/review/reject", partial(review.decide, is_approved=False)),
    ("POST", "/undo", undoing.undo),
    ("GET", "/history", history.show),
    ("GET", "/history/{session}", history.read),
    ("GET", "/health", health.show),
    ("POST", "/health/check", health.check_again),
    ("GET", "/try", trial.show),
    ("POST", "/try", trial.run),
)


def build(recall: Recall, access: Access, checkup: Checkup) -> Gate:
    notices = Notices()
    ticks: dict[str, dict[str, str]] = {}

    def visit_for(request: Request) -> Visit:
        # A handle for each request: they run in threads, and settings change while the cockpit runs.
        return Visit(request, recall.reopened(), access.csrf, notices, checkup, ticks)

    def answer(page: Page, request: Request) -> Response:
        visit = visit_for(request)
        try:
            return page(visit)
        except (StoreError, OSError) as error:
            return visit.problem("The store cannot be used", str(error), 503)
        except RecallError as error:
            if request.method == "POST":
                return visit.problem("Nothing was changed", str(error), 409)
            return visit.problem("Not found", str(error), 404)

    def no_such_page(request: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 404
        return visit_for(request).problem("Not found", "There is no page at this address.", status)

    routes = [Route(path, partial(answer, page), methods=[method]) for method, path, page in ROUTES]
    files = Mount("/static", StaticFiles(packages=[("recall_cockpit", "static")]))
    return Gate(Starlette(routes=[*routes, files], exception_handlers={HTTPException: no_such_page}), access)
