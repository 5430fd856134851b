"""Gives memories that were imported under a folder's name to the first repository that matches it."""

from recall_core.app import Recall
from recall_core.base.project import Project
from recall_core.store import projects


def claim_if_waiting(recall: Recall, project: Project) -> Project:
    """Tie such memories to `project`, if any wait for it. Return the project unchanged."""
    with recall.read() as store:
        stored = projects.find(store, project)
        is_due = stored and project.root != stored.root and projects.is_waiting(store, stored)
    if is_due and not recall.read_only:
        with recall.write() as transaction:
            projects.register(transaction, project)
    return project
