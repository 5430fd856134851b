"""What `recall status` and `recall doctor` say of the rules that have no answer yet."""

from __future__ import annotations

from typing import Any

from recall_core.app import Recall
from recall_core.base.errors import RecallError
from recall_core.base.project import Project
from recall_core.base.text import counted
from recall_core.features.guards.compiling.queue import Queue
from recall_core.llm.selection import backends_to_try


def backlogs(recall: Recall, project: Project) -> list[dict[str, Any]]:
    """Describe what waits. With no model to ask, nothing does."""
    if not _has_model(recall):
        return []
    waiting, set_aside = Queue(recall, project).unanswered()
    return [
        {
            "subject": "guards",
            "count": len(rules),
            "detail": f"{counted(len(rules), 'rule')} {state}",
            "command": command,
        }
        for rules, state, command in (
            (waiting, "waiting for a model", "recall guard compile"),
            (set_aside, "set aside, as the model gave no usable answer", "recall guard compile --retry"),
        )
        if rules
    ]


def _has_model(recall: Recall) -> bool:
    try:
        return bool(backends_to_try(recall))
    except RecallError:  # one is named, and doctor says why it cannot be used
        return True
