"""Try it. The form is posted, so that what is typed stays out of the browser's history."""

from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_cockpit.vocabulary import TEACHINGS
from recall_core import Inspector


def show(visit: Visit, **result: object) -> Response:
    is_unwired = visit.has_folder and all(host.wired is False for host in Inspector(visit.recall).hosts())
    empty = {"text": "", "kind": "command", "trial": None}
    return visit.render("trial.html", 200, is_unwired=is_unwired, **empty | result)


def run(visit: Visit) -> Response:
    inspector, text = Inspector(visit.recall), visit.typed("text")
    kind = visit.chosen("kind", ("command", "prompt")) or "command"
    if not (text.strip() and visit.has_folder):
        return show(visit, text=text, kind=kind)
    trial = inspector.try_prompt(text) if kind == "prompt" else inspector.try_command(text)
    teaching = _teaching(trial.learning or {}, may_ask_model=visit.recall.settings.llm != "off")
    return show(visit, text=text, kind=kind, trial=trial, teaching=teaching)


def _teaching(learning: Mapping[str, Any], *, may_ask_model: bool) -> str:
    """Return a headline for what a prompt would teach, or nothing if it would teach nothing."""
    actions = {rule["action"] for rule in learning.get("rules", ())}
    if headline := next((words for action, words in TEACHINGS.items() if action in actions), ""):
        return headline
    return (
        "It teaches a rule only if a model finds one" if may_ask_model and learning.get("passes_gate") else ""
    )
