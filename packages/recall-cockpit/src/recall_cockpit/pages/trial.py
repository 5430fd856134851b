"""Try it. The form is posted, so that what is typed stays out of the browser's history."""

from starlette.responses import Response

from recall_cockpit.visit import Visit
from recall_core import Inspector


def show(visit: Visit) -> Response:
    return visit.render("trial.html", text="", kind="command", trial=None)


def run(visit: Visit) -> Response:
    inspector, text = Inspector(visit.recall), visit.typed("text")
    kind = visit.chosen("kind", ("command", "prompt")) or "command"
    attempt = inspector.try_prompt if kind == "prompt" else inspector.try_command
    return visit.render("trial.html", text=text, kind=kind, trial=attempt(text) if text.strip() else None)
