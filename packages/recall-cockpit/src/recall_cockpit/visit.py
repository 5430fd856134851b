"""One request: what it asks for, the project that it is about, and the ways to answer it."""

import math
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from recall_cockpit.checkup import Checkup
from recall_cockpit.gate import LANDING
from recall_cockpit.notices import Notice, Notices
from recall_cockpit.rendering import templates
from recall_core import Curator, Inspector, Project, Recall, RecallError, Receipt

Choice = TypeVar("Choice", bound=str)

EVERY_PROJECT = "all"
PAGE_SIZE = 25

_OWN_PAGE = re.compile(r"/(?:memory(?:/[\w%.-]+)?|review|health|try)(?:\?[!-~]*)?", re.ASCII)


class Visit:
    def __init__(
        self, request: Request, recall: Recall, csrf: str, notices: Notices, checkup: Checkup
    ) -> None:
        self.recall, self.csrf, self.notices, self.checkup = recall, csrf, notices, checkup
        self.curator = Curator(recall)
        self.path: str = request.scope["path"]
        self.query = request.query_params
        self.form: QueryParams = request.state.form
        self.memory_id: str = request.path_params.get("id", "")
        self.session_id: str = request.path_params.get("session", "")

    @cached_property
    def projects(self) -> dict[str, Project]:
        return self.curator.projects()

    @cached_property
    def current_project(self) -> Project:
        """That of the folder in which `recall ui` was run."""
        return self.recall.project()

    @cached_property
    def project(self) -> Project | None:
        """The one that is being looked at. None is all of them."""
        wanted = self.query.get("project")
        if not wanted:
            return self.current_project
        if wanted != EVERY_PROJECT and wanted not in self.projects:
            raise RecallError("The store has no such project.")
        return self.projects.get(wanted)

    @cached_property
    def other_projects(self) -> dict[str, Project]:
        with self.recall.read() as store:
            current = store.project_id(self.current_project)
        return {key: project for key, project in self.projects.items() if key != current}

    @cached_property
    def waiting_count(self) -> int:
        return self.curator.count_waiting(self.project)

    @cached_property
    def has_history(self) -> bool:
        return Inspector(self.recall).has_sessions()

    @property
    def page_number(self) -> int:
        given = self.query.get("page", "")
        return int(given) if re.fullmatch("[1-9][0-9]{0,6}", given) else 1

    @property
    def window(self) -> dict[str, int]:
        """One more than a page shows whether there is a next, without going through every match twice."""
        return {"limit": PAGE_SIZE + 1, "offset": (self.page_number - 1) * PAGE_SIZE}

    @property
    def back(self) -> str:
        """The page that a form was sent from. Never one of another site's."""
        given = self.form.get("back", "")
        return given if _OWN_PAGE.fullmatch(given) else LANDING

    def chosen(self, name: str, choices: Collection[Choice]) -> Choice | None:
        given = self.form.get(name) or self.query.get(name)
        return next((choice for choice in choices if choice == given), None)

    def typed(self, name: str) -> str:
        return self.form.get(name, "").replace("\r\n", "\n")  # as browsers send a text area's lines

    def link(self, path: str, **query: object) -> str:
        """To another page about the same project."""
        return _address(path, {"project": self.query.get("project"), **query})

    def here(self, **changes: object) -> str:
        return _address(self.path, {**self.query, "done": None, **changes})

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {
            "visit": self,
            "waiting_count": self.waiting_count,
            "notice": self.notices.get(self.query.get("done", "")),
        }
        return HTMLResponse(templates.get_template(template).render(shared | values), status)

    def render_list(
        self, template: str, found: Sequence[object], total: int | None, **values: Any
    ) -> Response:
        """Past the end, as when a page's last entry has gone, it leads to the last page or else the first."""
        if not found and self.page_number > 1:
            last = min(math.ceil((total or 0) / PAGE_SIZE), self.page_number - 1)
            return RedirectResponse(self.here(page=last, done=self.query.get("done")), 303)
        has_more = len(found) > PAGE_SIZE
        return self.render(template, entries=found[:PAGE_SIZE], has_more=has_more, total=total, **values)

    def problem(self, title: str, message: str, status: int) -> Response:
        """It reads nothing from the store, which may be the problem."""
        page = templates.get_template("problem.html")
        values = {"visit": self, "waiting_count": 0, "notice": None, "title": title, "message": message}
        return HTMLResponse(page.render(values), status)

    def done(self, text: str, receipt: Receipt) -> Response:
        if not receipt.memories:
            return self.go_back(self.notices.post("It was like that already."))
        return self.go_back(self.notices.post(text, receipt))

    def go_back(self, notice: Notice) -> Response:
        """By a redirect, so that reloading the page repeats nothing."""
        path, _, query = self.back.partition("?")
        return RedirectResponse(_address(path, {**dict(parse_qsl(query)), "done": notice.key}), 303)


def _address(path: str, query: dict[str, object]) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path
