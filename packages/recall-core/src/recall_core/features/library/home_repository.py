"""Memories that the first release kept under a repository at the home folder, wherever they were taught."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping

from recall_core.app import Recall
from recall_core.base.checks import Check
from recall_core.base.errors import StoreError
from recall_core.base.events import Reply
from recall_core.base.home import write_atomically
from recall_core.base.project import Project, home_folder, repository_of
from recall_core.base.text import checksum, counted
from recall_core.contexts.hook import HookContext
from recall_core.store import projects, taught_in
from recall_core.store.projects import StoredProject
from recall_core.store.reader import Store

_WARNING = (
    "Recall no longer applies the {} of the repository at your home folder here. "
    "`recall project split ~` gives each folder those taught in it; `recall list --project ~` shows them."
)


def left_behind(store: Store, project: Project, environ: Mapping[str, str]) -> StoredProject | None:
    """Return the home folder's project, if it has such memories and this project is under it."""
    home = home_folder(environ)
    if not project.root.startswith(home + os.sep) or not (repository := repository_of(home)).git_dir:
        return None
    stored = projects.find(store, repository)
    return stored if stored and taught_in.count_unrecorded(store, stored.id) else None


def notice(context: HookContext) -> Reply | None:
    """Tell the user, once in each folder that the repository used to claim, where those memories are."""
    mark = context.home.state / f"home-repository-{checksum(context.project.root)}.told"
    try:
        stored = None if mark.exists() else left_behind(context.store, context.project, context.environ)
        if not stored:
            return None
        count = counted(taught_in.count_unrecorded(context.store, stored.id), "memory", "memories")
    except StoreError:  # dispatch has reported it
        return None

    def note_told() -> None:
        with contextlib.suppress(OSError):
            write_atomically(mark, b"")

    context.after_delivery(note_told)
    return Reply(notice=_WARNING.format(count))


def findings(recall: Recall) -> list[Check]:
    """Return doctor's warning, for as long as this folder may be missing memories."""
    project = recall.project()
    with contextlib.suppress(StoreError), recall.read() as store:  # doctor has a finding for that
        if not project.git_dir and (stored := left_behind(store, project, recall.environ)):
            count = counted(taught_in.count_unrecorded(store, stored.id), "memory", "memories")
            return [Check(subject="project", status="warning", detail=_WARNING.format(count))]
    return []
