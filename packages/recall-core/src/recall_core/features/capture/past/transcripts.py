"""Which transcripts to read, and whose project each is."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project, locate
from recall_core.base.runtime import Runtime
from recall_core.hosts.transcript_file import TranscriptFile
from recall_core.store import projects
from recall_core.store.reader import Store


class Place(NamedTuple):
    project: Project
    #: The same for all of a project's clones and worktrees.
    identity: str
    is_paused: bool
    resumed_at: str | None


class PastSession(NamedTuple):
    runtime: Runtime
    path: str
    size: int
    place: Place


def past_sessions(
    recall: Recall, store: Store, host: str | None, skipped: Counter[str], *, every_project: bool
) -> list[PastSession]:
    if host is not None and host not in recall.runtimes:
        raise RecallError(f"No host is named {host!r}. The hosts are: {', '.join(sorted(recall.runtimes))}.")
    place_of = _placing(recall, store, every_project=every_project)
    sessions = []
    for runtime in (each for each in recall.runtimes.values() if host in (None, each.name)):
        with recall.plugins.isolated(runtime.name, "list_transcripts"):
            for path, folder in sorted(runtime.list_transcripts(recall.environ)):
                try:
                    if isinstance(place := place_of(folder), Place):
                        size = TranscriptFile.status_of(runtime, path).size
                        sessions.append(PastSession(runtime, path, size, place))
                    elif place:
                        skipped[place] += 1
                except (OSError, ValueError):
                    skipped["unreadable"] += 1
    return sessions


def _placing(recall: Recall, store: Store, *, every_project: bool) -> Callable[[str], Place | str]:
    here = _place(store, recall.project())
    if here.is_paused and not every_project:
        raise RecallError("Recall is paused in this project, so nothing is learned. See `recall resume`.")
    # Folders are matched without a pinned id, under which every one of them would be this project's.
    unpinned = _place(store, locate(here.project.worktree))
    own_home = os.path.realpath(recall.home.path)

    @cache
    def place_of(folder: str) -> Place | str:
        """Return the folder's project. If it has none, return the reason to report, or ""."""
        if not os.path.isabs(folder) or "\0" in folder:
            return "no_folder"
        if Path(os.path.realpath(folder)).is_relative_to(own_home):  # where Recall's own model calls run
            return ""
        place = _place(store, locate(folder))
        if place.identity == unpinned.identity:
            place = here if recall.settings.project_id else place
        elif not every_project:
            return ""
        elif not os.path.isdir(folder):
            return "folder_gone"
        return "paused" if place.is_paused else place

    return place_of


def _place(store: Store, project: Project) -> Place:
    if stored := projects.find(store, project):
        return Place(project, stored.id, bool(stored.paused_at), stored.resumed_at)
    return Place(project, project.aliases[-1], False, None)
