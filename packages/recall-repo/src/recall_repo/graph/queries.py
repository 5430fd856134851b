"""The four queries, for commands and tools alike: checked on the way in, and bounded on the way out."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Literal

from recall_core import Project, Recall, RecallError

if TYPE_CHECKING:
    from recall_repo.graph.index import Graph

Direction = Literal["callers", "callees", "both"]
Answer = dict[str, Any]

DEPTH, MAX_DEPTH = 2, 10
LIMIT, MAX_LIMIT = 20, 1000
_MAX_TEXT = 1000


def stats(recall: Recall, project: Project) -> Answer:
    with _opened(recall, project) as graph:
        return asdict(graph.stats())


def search(recall: Recall, project: Project, query: str, limit: int) -> Answer:
    query = _checked_text("query", query)
    _check_numbers(limit)
    with _opened(recall, project) as graph:
        return {"symbols": [asdict(each) for each in graph.search(query, limit)]}


def trace(
    recall: Recall, project: Project, symbol: str, direction: Direction, depth: int, limit: int
) -> Answer:
    symbol = _checked_text("symbol", symbol)
    _check_numbers(limit, depth)
    with _opened(recall, project) as graph:
        return _bounded(
            limit,
            symbols=graph.named(symbol),
            callers=[] if direction == "callees" else graph.trace(symbol, "caller", depth),
            callees=[] if direction == "callers" else graph.trace(symbol, "callee", depth),
        )


def impact(recall: Recall, project: Project, changed: Sequence[str] | None, depth: int, limit: int) -> Answer:
    from recall_repo.changes import changed_files, relative_path

    _check_numbers(limit, depth)
    if not changed and not project.git_dir:
        raise RecallError(f"{project.worktree} is not a git repository, so name the changed files.")
    paths = [relative_path(project, each) for each in changed] if changed else changed_files(project)
    with _opened(recall, project) as graph:
        folders = {path for path in paths if changed and os.path.isdir(os.path.join(project.worktree, path))}
        starts = tuple("" if folder == "." else f"{folder}/" for folder in folders)
        inside = {file.path for file in graph.files() if file.path.startswith(starts)} if folders else set()
        return _bounded(limit, **vars(graph.impact({*paths, *inside} - folders, depth)))


def _opened(recall: Recall, project: Project) -> AbstractContextManager["Graph"]:
    from recall_repo.graph.index import opened

    return opened(recall, project)


def _bounded(limit: int, **lists: Sequence[Any]) -> Answer:
    answer: Answer = {
        name: [each if isinstance(each, str) else asdict(each) for each in items[:limit]]
        for name, items in lists.items()
    }
    return answer | {"omitted": {name: len(items) - limit for name, items in lists.items() if items[limit:]}}


def _checked_text(name: str, text: str) -> str:
    if not text.strip() or len(text) > _MAX_TEXT:
        raise RecallError(f"The {name} must have from 1 to {_MAX_TEXT:,} characters.")
    return text.strip().encode(errors="replace").decode()


def _check_numbers(limit: int, depth: int = DEPTH) -> None:
    for name, value, most in (("limit", limit, MAX_LIMIT), ("depth", depth, MAX_DEPTH)):
        if not 1 <= value <= most:
            raise RecallError(f"The {name} must be from 1 to {most:,}.")
