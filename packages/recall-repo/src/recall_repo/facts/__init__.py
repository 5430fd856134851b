"""Facts read from the repository's own files. Every hook that delivers a memory imports this module."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from recall_core import hookimpl

if TYPE_CHECKING:
    from typer import Typer

    from recall_core import Event, Memory, Project, WorkerContext

#: The key in a fact's metadata under which it notes the files that it rests on.
BASIS = "ingested"


def is_ingested(memory: Memory) -> bool:
    return memory.origin == "repo" and BASIS in (memory.metadata or ())


@hookimpl
def withhold(memories: Sequence[Memory], project: Project) -> list[str] | None:
    if not (facts := list(filter(is_ingested, memories))):
        return None
    from recall_repo.facts.checking import unconfirmed

    return unconfirmed(facts, project.worktree)


@hookimpl
def on_recorded(event: Event, context: WorkerContext) -> None:
    from recall_core import Prompt, Selection, SessionEnd, SessionStart

    if not isinstance(event, SessionStart | Prompt | SessionEnd):
        return
    from_here = Selection(project=context.project, state=None, origin="repo", facts=True)
    if facts := list(filter(is_ingested, context.transaction.memories(from_here))):
        from recall_repo.facts.watching import follow_sources

        follow_sources(context, facts)


@hookimpl
def register_commands() -> Typer:
    from recall_repo.facts.commands import commands

    return commands
