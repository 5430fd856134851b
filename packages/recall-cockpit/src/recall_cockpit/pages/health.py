"""Is it working? The daily counts, the agents' last calls and doctor's findings."""

from starlette.responses import RedirectResponse, Response

from recall_cockpit.charts import Chart
from recall_cockpit.visit import Visit
from recall_core import Inspector

SPANS = ("14", "30", "90")
USUAL_SPAN = "30"

_CHARTS = {
    "learned": ("Rules learned", "Typed or approved by you, and kept."),
    "stopped": ("Mistakes stopped", "Each time that a guard stopped a call."),
    "overridden": ("Overrides", "Stops that you lifted. Fewer is better."),
    "repeated": ("Corrections repeated", "Rules that you had to give again."),
    "hook_tokens": ("Tokens through hooks", "Briefings, notes and stops, estimated."),
    "mcp_tokens": ("Tokens through MCP", "What Recall's tools returned, estimated."),
    "model_calls": ("Model calls", "Of all projects. The cap is for 24 hours."),
}


def show(visit: Visit) -> Response:
    inspector, span = Inspector(visit.recall), visit.chosen("days", SPANS) or USUAL_SPAN
    days = inspector.days(visit.project, int(span))
    charts = [
        Chart(
            title,
            meaning,
            [day.date for day in days],
            [getattr(day, name) for day in days],
            cap=visit.recall.settings.llm_daily_cap if name == "model_calls" else None,
            link="/stops" if name in ("stopped", "overridden") else "",
        )
        for name, (title, meaning) in _CHARTS.items()
    ]
    run = visit.checkup.latest(visit.recall) if visit.has_folder else None
    return visit.render(
        "health.html",
        charts=charts,
        spans=SPANS,
        span=span,
        hosts=inspector.hosts(),
        is_checking=bool(run),
        findings=run.result() if run and run.done() else None,
    )


def check_again(visit: Visit) -> Response:
    visit.checkup.start(visit.recall).result()
    return RedirectResponse(f"{visit.back}#doctor", 303)
