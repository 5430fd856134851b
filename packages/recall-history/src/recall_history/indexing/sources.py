"""Finding the transcripts to read, and whose each is."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import PurePath

from recall_core import Project, Recall, Runtime, past_project


@dataclass(frozen=True)
class Source:
    runtime: Runtime
    path: str
    folder: str
    project: Project
    #: The host's id for the session, if an event has said.
    session: str = ""
    #: For a sub-agent's transcript, its session's own.
    parent: "Source | None" = None

    @property
    def root(self) -> str:
        """The top of its worktree, or its folder if that is not spelled as a path inside it."""
        worktree = self.project.worktree
        return worktree if worktree and PurePath(self.folder).is_relative_to(worktree) else self.folder

    @property
    def size(self) -> int:
        return status.st_size if (status := status_of(self.path)) else 0


def every(recall: Recall, skipped: Counter[str]) -> list[Source]:
    """Return the transcripts of every host. Older ones come first, so a fork yields to its original."""
    project_of = cache(partial(past_project, recall))
    found = []
    for runtime in recall.runtimes.values():
        try:
            for path, folder in runtime.list_sessions(recall.environ):
                if project := project_of(folder):
                    found.append(list(with_subagents(Source(runtime, path, folder, project))))
                elif not os.path.isabs(folder):
                    skipped["named no folder"] += 1
        except Exception as error:  # noqa: BLE001 - one adapter's fault must not cost the others
            skipped[f"could not be listed by {runtime.name} ({type(error).__name__})"] += 1
    found.sort(key=lambda family: (_modified(family[0].path), family[0].path))
    return [source for family in found for source in family]


def with_subagents(source: Source) -> Iterator[Source]:
    yield source
    for path in source.runtime.subagent_transcripts(source.path):
        yield replace(source, path=path, parent=source)


def status_of(path: str) -> os.stat_result | None:
    """Return None unless it is an ordinary file. Opening a pipe would hang."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None


def _modified(path: str) -> int:
    return status.st_mtime_ns if (status := status_of(path)) else 0
