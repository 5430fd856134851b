"""The answers to `find_sessions` and `show_session`, for the cockpit and for `recall search`."""

import shlex
from collections.abc import Mapping
from typing import Any

from recall_core import Project, Recall, RecallError
from recall_history.asking import reading
from recall_history.asking.finding import Found, find
from recall_history.asking.reach import asking


def find_sessions(
    query: str, filters: Mapping[str, str], project: Project | None, limit: int, recall: Recall
) -> dict[str, Any]:
    try:
        with asking(recall) as asker:
            found = find(asker, project, query, filters, limit)
    except RecallError as error:  # Raised from a hook, a mistyped date would count as the plugin's fault.
        found = Found([], str(error))
    is_here = project and project.root == recall.project().root
    words = [*([] if is_here else ["--global"]), *(["--"] if query.startswith("-") else []), query]
    options = [f"--{name}={value}" for name, value in filters.items() if value]
    command = shlex.join(["recall", "history", "search", *options, *words])
    return {"sessions": found.sessions, "note": found.note, "command": command}


def show_session(session: str, around: int | None, recall: Recall) -> dict[str, Any] | None:
    try:
        with asking(recall) as asker:
            found = reading.session_named(asker, session)
            return dict(reading.page_of(asker, found, around and min(around, found.entries)))
    except RecallError:
        return None
