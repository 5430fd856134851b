"""Showing what a prompt would teach, by learning from it in a transaction that is rolled back."""

from __future__ import annotations

import contextlib
from typing import Any

from recall_core import journal
from recall_core.app import Recall
from recall_core.base import clock
from recall_core.base.errors import RecallError, TakeBackError
from recall_core.base.events import Prompt
from recall_core.base.memory import Remembered
from recall_core.contexts.worker import worker_context
from recall_core.features.capture import model_answers
from recall_core.features.capture.classifier import explain
from recall_core.features.capture.first_pass import classified, learn, passes_gate
from recall_core.store.reader import Store


def preview(recall: Recall, text: str, backend: str | None) -> dict[str, Any]:
    text, project = journal.redact_and_clip(text), recall.project()
    if not text.strip():
        raise RecallError("The text is empty. Give a prompt as you would type it to your agent.")
    prompt = Prompt(session="", cwd=project.worktree, text=text)
    entry = journal.Entry(at=clock.now(), runtime="", project=project, settings=recall.settings, event=prompt)
    rules = []
    with contextlib.suppress(TakeBackError), worker_context(recall, entry, recall.plugins) as context:
        rules = [_described(result, context.transaction) for result in learn(prompt, context)]
        raise TakeBackError
    return {
        "statements": [reading._asdict() for reading in explain(text)],
        "rules": rules,
        "passes_gate": bool(rules) or passes_gate(text, recall.settings),
        "model": _asked(recall, text, backend) if backend else None,
    }


def _described(result: Remembered, store: Store) -> dict[str, Any]:
    memory = result.memory
    rival = memory and store.rival_of(memory)
    return {
        "action": result.action,
        "reason": result.reason,
        "text": memory and memory.text,
        "type": memory and memory.type,
        "universal": bool(memory and memory.project_id is None),
        "supersedes": [older.text for older in result.superseded],
        "conflicts_with": rival and rival.text,
    }


def _asked(recall: Recall, text: str, name: str) -> dict[str, Any]:
    from recall_core.features.capture.questions import ModelPassContext
    from recall_core.llm.model import model_for_command

    recall.require_user("spend model calls")
    model = model_for_command(recall, name)
    context = ModelPassContext(project=recall.project(), settings=recall.settings, model=model)
    answer = classified(model_answers.shown_to_model(text), recall.plugins, context)
    rules = []
    for rule in answer or ():
        grounded = model_answers.grounded([rule], text, context.project)
        shown = grounded[0] if grounded else rule
        rules.append(shown.as_dict() | {"grounded": bool(grounded)})
    return {
        "backend": model.name,
        "rules": None if answer is None else rules,
        "failure": model.failure or None,
    }
