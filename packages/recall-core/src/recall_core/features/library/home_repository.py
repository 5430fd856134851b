"""Memories that the first release kept under a repository at the home folder, wherever they were taught."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping

from recall_core.app import Recall
from recall_core.base import outages
from recall_core.base.checks import Check
from recall_core.base.errors import StoreError
from recall_core.base.home import create_once
from recall_core.base.project import Project, home_folder, repository_of
from recall_core.base.text import checksum, counted
from recall_core.contexts.hook import HookContext
from recall_core.store import projects, taught_in
from recall_core.store.projects import StoredProject
from recall_core.store.reader import Store

_SUBJECT = "project"


def left_behind(store: Store, project: Project, environ: Mapping[str, str]) -> StoredProject | None:
    """Return the home folder's project, if it has such memories and this project is under it."""
    home = home_folder(environ)
    if not project.root.startswith(home + os.sep) or not (repository := repository_of(home)).git_dir:
        return None
    stored = projects.find(store, repository)
    return stored if stored and taught_in.count_unrecorded(store, stored.id) else None


def tell_user(context: HookContext) -> None:
    """Tell the user, once in each folder that the repository used to claim, where those memories are."""
    mark = context.home.state / f"home-repository-{checksum(context.project.root)}.told"
    with contextlib.suppress(StoreError):  # dispatch reports it
        if not mark.exists() and (stored := left_behind(context.store, context.project, context.environ)):
            warning = _warning(context.store, stored)
            # Unlike a notice in this reply, an outage reaches the user on a host that shows no line now.
            if create_once(mark):
                outages.record(context.home.path, _SUBJECT, warning)


def findings(recall: Recall) -> list[Check]:
    """Return doctor's warning, for as long as this folder may be missing memories."""
    project = recall.project()
    with contextlib.suppress(StoreError), recall.read() as store:  # doctor has a finding for that
        if not project.git_dir and (stored := left_behind(store, project, recall.environ)):
            return [Check(subject=_SUBJECT, status="warning", detail=_warning(store, stored))]
    return []


def _warning(store: Store, stored: StoredProject) -> str:
    count = counted(taught_in.count_unrecorded(store, stored.id), "memory", "memories")
    return (
        f"Recall no longer applies the {count} of the repository at your home folder in its subfolders. "
        "`recall project split ~` gives each folder those taught in it; `recall list --project ~` shows them."
    )
