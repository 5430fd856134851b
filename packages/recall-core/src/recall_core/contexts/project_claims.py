"""Brings the store up to date with a project's folder before a command or a tool reads it."""

from recall_core.app import Recall
from recall_core.base.project import Project
from recall_core.store import projects


def settle_project(recall: Recall, project: Project) -> Project:
    """Register the project if that would change which memories it has. Return it unchanged."""
    with recall.read() as store:
        is_due = projects.is_unsettled(store, project)
    if is_due and not recall.read_only:
        with recall.write() as transaction:
            projects.register(transaction, project)
    return project
