"""The record of searches. It is a file, so that a search never waits for the store's lock."""

from __future__ import annotations

import contextlib
from typing import Any

from recall_core.base import clock
from recall_core.base.home import Home
from recall_core.base.project import Project
from recall_core.base.text import shorten, storable
from recall_core.log import RotatingFile
from recall_core.redaction import redact

ROTATE_AT_BYTES = 128 * 1024
MAX_QUERY_LENGTH = 200


def note(home: Home, project: Project, source: str, query: str, found: int) -> None:
    safe = shorten(redact(storable(query[:20_000])), MAX_QUERY_LENGTH)
    _file(home).append(
        {"at": clock.now(), "project": project.root, "source": source, "query": safe, "found": found}
    )


def of_project(home: Home, project: Project) -> list[dict[str, Any]]:
    """Return a project's searches, oldest first."""
    return [row for row in _file(home).rows() if row.get("project") == project.root]


def clear(home: Home) -> None:
    for path in _file(home).paths:
        with contextlib.suppress(FileNotFoundError):
            path.unlink()


def _file(home: Home) -> RotatingFile:
    return RotatingFile(home, "searches", ROTATE_AT_BYTES)
