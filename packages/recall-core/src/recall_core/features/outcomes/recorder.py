"""In the worker: keeping each outcome, and looking for the failure that a success has fixed."""

from __future__ import annotations

import re
from typing import Any

from recall_core.base.events import Event, Outcome, Prompt
from recall_core.base.text import shorten
from recall_core.contexts.worker import WorkerContext
from recall_core.features.outcomes import lessons
from recall_core.features.outcomes.analysis.pairs import pair
from recall_core.features.outcomes.analysis.runs import Edit, Run
from recall_core.features.outcomes.analysis.verdicts import is_test_run, judge
from recall_core.journal.abridge import shell_line
from recall_core.store import activity, projects

STEPS_CONSIDERED = 40
MAX_ERROR_LENGTH = 300
#: A longer prompt is a new task that mentions a fault.
MAX_RE_ASK_LENGTH = 300

_KINDS = {"write": "edit", "edit": "edit", "subagent": "subagent", "other": "tool"}
_RE_ASK = (
    r"(?i)\bstill (?:\w+ ){0,2}(?:broken|fail\w*|crash\w*|wrong|red|not|\w+n'?t|error\w*|same|happen\w*)\b"
    r"|\bsame (?:error|problem|issue|failure)\b|\bnot fixed\b"
    r"|\b(?:that|it|this) (?:did|does)(?: not|n'?t) (?:work|help|fix)|\b(?:broke|broken|fail\w*) again\b"
)


def record_outcome(outcome: Outcome, context: WorkerContext) -> None:
    call = outcome.call
    if call.kind == "shell":
        run = judge(shell_line(outcome), outcome.output, outcome.status, outcome.exit_code)
        earlier = _earlier_steps(outcome, context) if run.verdict == "ok" else []
        _insert("test" if is_test_run(call.command) else "shell", run, outcome, context)
        if run.verdict == "failed" and outcome.status != "failed":
            activity.mark_failed(context.transaction, outcome, context.at)
        has_failed_before = any(isinstance(step, Run) and step.verdict == "failed" for step in earlier)
        if has_failed_before and (pairing := pair(earlier, run)):
            lessons.learn(pairing, outcome.session, context)
    elif kind := _KINDS.get(call.kind):
        run = Run(
            command=" ".join(dict.fromkeys(file.path for file in call.files)) or call.name,
            verdict=outcome.status if outcome.status in ("ok", "failed") else "neutral",
            error=shorten(outcome.output.strip().partition("\n")[0], MAX_ERROR_LENGTH),
        )
        _insert(kind, run, outcome, context)


def record_re_ask(prompt: Prompt, context: WorkerContext) -> None:
    """Record a prompt that says a fault is still there. Only the words that say so are kept."""
    opening = prompt.text.strip().partition("\n")[0].replace("’", "'")
    if len(opening) <= MAX_RE_ASK_LENGTH and (found := re.search(_RE_ASK, opening)):
        _insert("re-ask", Run(command=found[0].lower(), verdict="failed"), prompt, context)


def _insert(kind: str, run: Run, event: Event, context: WorkerContext) -> None:
    row: dict[str, Any] = run.as_dict() | {
        "kind": kind,
        "session": event.session,
        "subagent": event.subagent or "",
    }
    row |= {"at": context.at, "project_id": projects.register(context.transaction, context.project).id}
    context.transaction.db.table("outcomes").insert({"action": row.pop("command"), **row})


def _earlier_steps(outcome: Outcome, context: WorkerContext) -> list[Run | Edit]:
    """Return this agent's recent steps, oldest first. A sub-agent's success is not its parent's fix."""
    sql = (
        "SELECT *, action AS command FROM outcomes WHERE session = ? AND subagent = ? "
        "AND (kind IN ('shell', 'test') OR kind = 'edit' AND verdict != 'failed') ORDER BY seq DESC LIMIT ?"
    )
    rows = context.transaction.query(sql, [outcome.session, outcome.subagent or "", STEPS_CONSIDERED])
    return [
        Edit(path=row["action"]) if row["kind"] == "edit" else Run.from_dict(row) for row in reversed(rows)
    ]
