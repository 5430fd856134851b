"""One request: what it asks for, the project that it is about, and the ways to answer it."""

import math
import os
import re
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from recall_cockpit import lapses
from recall_cockpit.checkup import Checkup
from recall_cockpit.gate import LANDING
from recall_cockpit.notices import Notice, Notices
from recall_cockpit.rendering import templates
from recall_core import Curator, Inspector, Memory, Project, Recall, RecallError, Receipt

Choice = TypeVar("Choice", bound=str)

EVERY_PROJECT = "all"
PAGE_SIZE = 25

_OWN_PAGE = re.compile(r"/[a-z]+(?:/[\w%.-]+)*(?:[?#][!-~]*)?", re.ASCII)


class Visit:
    def __init__(
        self,
        request: Request,
        recall: Recall,
        csrf: str,
        notices: Notices,
        checkup: Checkup,
        ticks: dict[str, dict[str, str]],
    ) -> None:
        self._launched, self.csrf, self.notices, self.checkup = recall, csrf, notices, checkup
        self.path: str = request.scope["path"]
        self.query = request.query_params
        self.form: QueryParams = request.state.form
        self.memory_id: str = request.path_params.get("id", "")
        self.session_id: str = request.path_params.get("session", "")
        self.stop_number: str = request.path_params.get("stop", "")
        #: The chosen project, as every link and form carries it. Empty is the current one.
        self.project_key: str = self.query.get("project", "")
        #: What is selected in Review: for each project's key, the version that was ticked of each id.
        self.ticks = ticks

    @cached_property
    def projects(self) -> dict[str, Project]:
        return Curator(self._launched).projects()

    @cached_property
    def current_project(self) -> Project:
        """The project of the folder in which `recall ui` was run."""
        return self._launched.project()

    @cached_property
    def other_projects(self) -> dict[str, Project]:
        with self._launched.read() as store:
            current = store.project_id(self.current_project)
        return {key: project for key, project in self.projects.items() if key != current}

    @cached_property
    def project(self) -> Project | None:
        """The project that is being looked at. None is all of them."""
        if self.project_key == EVERY_PROJECT:
            return None
        if self.project_key and self.project_key not in self.projects:
            self.project_key = ""  # or every link on the error's page would lead to the same error
            raise RecallError("The store has no such project.")
        return self.other_projects.get(self.project_key, self.current_project)

    @cached_property
    def recall(self) -> Recall:
        """A handle in the chosen project's folder. Without one, it is where `recall ui` was run."""
        is_elsewhere = self.project and self.project_key in self.other_projects
        if not (self.project and is_elsewhere and self.has_folder):
            return self._launched
        return self._launched.reopened(folder=Path(self.project.root))

    @cached_property
    def curator(self) -> Curator:
        return Curator(self.recall)

    @cached_property
    def has_folder(self) -> bool:
        """False if the chosen project's folder is gone, is on another machine, or is now another's."""
        if not (project := self.other_projects.get(self.project_key)):
            return True
        if not (os.path.isabs(project.root) and os.path.isdir(project.root)):
            return False
        with self._launched.read() as store:
            return store.project_id(self._launched.project(project.root)) == self.project_key

    @cached_property
    def paused(self) -> dict[str | None, Project]:
        """The paused projects among those that are being looked at, by id."""
        with self.recall.read() as store:
            shown = [self.project] if self.project else self.projects.values()
            return {store.project_id(each): each for each in shown if store.is_paused(each)}

    def is_paused_for(self, memory: Memory) -> bool:
        """A universal memory is paused only as seen from a paused project."""
        return memory.project_id in self.paused if memory.project_id else bool(self.project and self.paused)

    @cached_property
    def warnings(self) -> list[str]:
        lost = [lapses.of_folder(self.project)] if self.project and not self.has_folder else []
        return [*lost, *lapses.of_pauses(list(self.paused.values())), *lapses.of_settings(self.recall)]

    @cached_property
    def waiting_count(self) -> int:
        return self.curator.count_waiting(self.project)

    @cached_property
    def has_history(self) -> bool:
        return Inspector(self._launched).has_sessions()

    @property
    def page_number(self) -> int:
        given = self.query.get("page", "")
        return int(given) if re.fullmatch("[1-9][0-9]{0,6}", given) else 1

    @property
    def window(self) -> dict[str, int]:
        """The page's `limit` and `offset`. One extra row shows whether there is a next page."""
        return {"limit": PAGE_SIZE + 1, "offset": (self.page_number - 1) * PAGE_SIZE}

    @property
    def back(self) -> str:
        """The page that a form was sent from, or leads `to`. Never one of another site's."""
        given = self.form.get("to") or self.form.get("back", "")
        return given if _OWN_PAGE.fullmatch(given) else self.link(LANDING)

    def chosen(self, name: str, choices: Collection[Choice]) -> Choice | None:
        given = self.form.get(name) or self.query.get(name)
        return next((choice for choice in choices if choice == given), None)

    def typed(self, name: str) -> str:
        return self.form.get(name, "").replace("\r\n", "\n")  # as browsers send a text area's lines

    def link(self, path: str, /, **query: object) -> str:
        """Return the address of another page about the same project."""
        return _address(path, {"project": self.project_key, **query})

    @property
    def section(self) -> str:
        """The page of the top bar that this one belongs to."""
        return "/" + self.path.split("/")[1]

    def here(self, /, **changes: object) -> str:
        return _address(self.path, {**self.query, "done": None, **changes})

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        shared = {
            "visit": self,
            "waiting_count": self.waiting_count,
            "has_store": True,
            "notice": self.notices.get(self.query.get("done", "")),
        }
        return HTMLResponse(templates.get_template(template).render(shared | values), status)

    def render_list(
        self, template: str, found: Sequence[object], total: int | None, **values: Any
    ) -> Response:
        """Render a page of a list. Past the end, redirect to the last page, or else the first."""
        if not found and self.page_number > 1:
            last = min(math.ceil((total or 0) / PAGE_SIZE), self.page_number - 1)
            return RedirectResponse(self.here(page=last, done=self.query.get("done")), 303)
        has_more = len(found) > PAGE_SIZE
        return self.render(template, entries=found[:PAGE_SIZE], has_more=has_more, total=total, **values)

    def problem(self, title: str, message: str, status: int) -> Response:
        """Render an error page without reading the store, which may be the problem."""
        page = templates.get_template("problem.html")
        shared = {"visit": self, "waiting_count": 0, "has_store": False, "notice": None}
        return HTMLResponse(page.render(shared, title=title, message=message), status)

    def done(self, text: str, receipt: Receipt, to: str = "") -> Response:
        if not receipt.memories:
            return self.go_back(self.notices.post("It was like that already."), to)
        return self.go_back(self.notices.post(text, receipt), to)

    def go_back(self, notice: Notice, to: str = "") -> Response:
        """Redirect to the form's page, or `to` another, with a notice. A reload then repeats nothing."""
        path, _, query = (to or self.back).partition("?")
        return RedirectResponse(self.link(path, **dict(parse_qsl(query)) | {"done": notice.key}), 303)


def _address(path: str, query: dict[str, object]) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path
