"""Finding the transcripts to read, and whose each is."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import PurePath

from recall_core import Project, Recall, Runtime, TranscriptFile, past_project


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

    def status(self) -> tuple[int, int, int] | None:
        """Return its size, its time in nanoseconds and its inode as they are now, unless it is unreadable."""
        try:
            return TranscriptFile.status_of(self.runtime, self.path)
        except OSError:
            return None

    @cached_property
    def _first_status(self) -> tuple[int, int, int]:
        return self.status() or (0, 0, 0)

    @property
    def size(self) -> int:
        return self._first_status[0]

    @property
    def modified(self) -> int:
        return self._first_status[1]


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
    found.sort(key=lambda family: (family[0].modified, family[0].path))
    return [source for family in found for source in family]


def with_subagents(source: Source) -> Iterator[Source]:
    yield source
    for path in source.runtime.subagent_transcripts(source.path):
        yield replace(source, path=path, parent=source)
