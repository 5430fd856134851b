"""Lessons: a failure with its fix is kept as a candidate, and becomes a memory once it is proven."""

from __future__ import annotations

from typing import Any

from recall_core.base.memory import Draft
from recall_core.base.text import shorten
from recall_core.contexts.worker import WorkerContext
from recall_core.features.outcomes.analysis.runs import Pairing, Run
from recall_core.features.outcomes.lesson_text import failure_text, fix_text
from recall_core.journal.jobs import Job
from recall_core.memories import trust
from recall_core.store import projects

GENERALISE = "outcomes.generalise"
SESSIONS_TO_PROMOTE = 2


def learn(pairing: Pairing, session: str, context: WorkerContext) -> None:
    first, *later = pairing.failures
    draft = Draft(
        text=failure_text(first.command, first.cause, [each.command for each in later]),
        fix=fix_text(pairing.fix.command, pairing.change),
        type="solution" if later else "failure",
        origin="observed",
        quote=first.error,  # for the user to see; a quote is never delivered
    )
    if trust.looks_planted(f"{draft.text} {draft.fix}"):
        return  # the agent may have run what a page or a tool told it to
    # Each attempt's error leads to the fix, since the agent may start with any of them.
    by_signature = {failure.signature: failure for failure in reversed(pairing.failures)}
    rows = [_seen_again(failure, pairing, session, context) for failure in by_signature.values()]
    memory_id = next((row["memory_id"] for row in rows if row["memory_id"]), None)
    is_proven = later or pairing.is_severe or any(row["sessions"] >= SESSIONS_TO_PROMOTE for row in rows)
    if is_proven and not memory_id and not (memory_id := _promote(draft, pairing, context)):
        return
    context.transaction.db.table("lessons").insert_all(
        (row | {"memory_id": memory_id} for row in rows), replace=True
    )


def _seen_again(failure: Run, pairing: Pairing, session: str, context: WorkerContext) -> dict[str, Any]:
    project_id = projects.register(context.transaction, context.project).id
    key = {"project_id": project_id, "signature": failure.signature, "change": pairing.change}
    sql = "SELECT * FROM lessons WHERE (project_id, signature, change) = (?, ?, ?)"
    unseen: dict[str, Any] = {"sessions": 0, "last_session": None, "memory_id": None}
    known = next(iter(context.transaction.query(sql, list(key.values()))), unseen)
    return key | {
        "at": context.at,
        "failed": failure.command,
        "error": failure.error,
        "cause": failure.cause,
        "fix": pairing.fix.command,
        "sessions": known["sessions"] + (known["last_session"] != session),
        "last_session": session,
        "memory_id": known["memory_id"],
    }


def _promote(draft: Draft, pairing: Pairing, context: WorkerContext) -> str | None:
    """Store a lesson as a memory and return its id. None if it is refused, as a deleted one is."""
    result = context.remember(draft)
    if (memory := result.memory) and result.action != "reinforced":
        choice = "keep it: recall keep" if memory.doubt else "undo: recall drop"
        context.notify(f"Recall noted a fix: {shorten(draft.fix or '', 120)} ({choice} {memory.short_id})")
        if draft.type == "solution":
            attempts = [{"command": each.command, "cause": each.cause} for each in pairing.failures]
            data = {
                "memory": memory.id,
                "text": memory.text,
                "failed": attempts,
                "worked": pairing.fix.command,
            }
            context.defer(Job(task=GENERALISE, data=data))
    return memory.id if memory else None
