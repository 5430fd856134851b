"""The graph's tools in `recall mcp server`."""

from typing import Annotated, Any

from pydantic import Field

from recall_core import Recall, Tool, as_text
from recall_repo.graph import queries
from recall_repo.graph.queries import DEPTH, LIMIT, MAX_DEPTH, MAX_LIMIT, Answer, Direction
from recall_repo.pausing import unpaused_project

Depth = Annotated[int, Field(description="How many steps to follow.", ge=1, le=MAX_DEPTH)]
Limit = Annotated[int, Field(description="The most entries in each list.", ge=1, le=MAX_LIMIT)]


def stats(recall: Recall) -> Answer:
    """An overview of this repository's code: languages, the most called symbols, and entry points."""
    return _inert(queries.stats(recall, unpaused_project(recall)))


def search(
    recall: Recall,
    query: Annotated[str, Field(description='Words of a name or path, such as "auth workflow".')],
    limit: Limit = LIMIT,
) -> Answer:
    """Find where functions, classes and other symbols are defined in this repository, best match first."""
    return _inert(queries.search(recall, unpaused_project(recall), query, limit))


def trace(
    recall: Recall,
    symbol: Annotated[str, Field(description="name, Class.name or path:name.")],
    direction: Direction = "both",
    depth: Depth = DEPTH,
    limit: Limit = LIMIT,
) -> Answer:
    """What calls a symbol, and what it calls. An ambiguous call is a guess from the name: check it."""
    return _inert(queries.trace(recall, unpaused_project(recall), symbol, direction, depth, limit))


def impact(
    recall: Recall,
    changed: Annotated[
        list[str] | None, Field(description="Paths from the top of the worktree. Omit it for git's changes.")
    ] = None,
    depth: Depth = DEPTH,
    limit: Limit = LIMIT,
) -> Answer:
    """The symbols, files and tests that changed files may affect."""
    return _inert(queries.impact(recall, unpaused_project(recall), changed, depth, limit))


def _inert(answer: Answer) -> Answer:
    """A file's name is the repository's to choose, and may imitate a host's markup."""

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: clean(each) for key, each in value.items()}
        if isinstance(value, list):
            return [clean(each) for each in value]
        return as_text(value) if isinstance(value, str) else value

    return {key: clean(value) for key, value in answer.items()}


TOOLS = [
    Tool(function=function, alias=f"graph.{function.__name__}", read_only=True, idempotent=True)
    for function in (stats, search, trace, impact)
]
