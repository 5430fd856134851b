"""What every tool checks before it answers an agent."""

from recall_core import Project, Recall, RecallError


def unpaused_project(recall: Recall) -> Project:
    project = recall.project()
    with recall.read() as store:
        if store.is_paused(project):
            raise RecallError("The user has paused Recall in this project. Carry on without it.")
    return project
