"""What a model adds: a solution in general terms, and lessons that wait for the user."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from recall_core.base.memory import Draft
from recall_core.base.text import shorten
from recall_core.contexts.worker import JobContext
from recall_core.features.outcomes.lesson_text import with_caveat
from recall_core.features.outcomes.questions import EXTRACT_LESSONS, GENERALISE_SOLUTION
from recall_core.llm import ledger
from recall_core.memories import automatic, trust
from recall_core.memories.faithfulness import adds_url_or_injection, has_names_of
from recall_core.memories.screen import screened

MAX_STEPS = 60
MAX_KNOWN = 10
MAX_LESSONS = 3
MAX_ACTION_LENGTH = 300
DOUBT = "a model drew it from a session's commands and errors"


def generalise(solution: Mapping[str, Any], job: JobContext) -> None:
    """Have a model reword a solution in general terms. It sees no output, and the fix stays as it is."""
    answer = job.model.ask(GENERALISE_SOLUTION, {name: solution[name] for name in ("failed", "worked")})
    commands = " ".join([solution["text"], solution["worked"]])
    if (
        answer is None
        or adds_url_or_injection(answer.lesson, commands)
        or not has_names_of(commands, answer.lesson)
    ):
        return
    with job.write() as context:
        for memory in context.transaction.with_ids([solution["memory"]]):
            draft = screened(memory.replace(text=answer.lesson))
            is_untouched = memory.text == solution["text"] and not memory.trusted
            if is_untouched and not trust.contradicted_rule(context.transaction, draft, job.project):
                automatic.refine(context.transaction, memory, draft.text)


def propose_lessons(session: str, after: int, job: JobContext) -> None:
    """Have a model propose lessons. They wait for review, since anyone may have written the error lines."""
    with job.recall.read() as store:
        if not ledger.has_calls_to_spare(store, job.settings.llm_daily_cap):
            return
        sql = "SELECT kind, action, verdict, error FROM outcomes WHERE session = ? AND seq > ?"
        steps = store.query(
            f"{sql} AND verdict != 'neutral' ORDER BY seq DESC LIMIT ?", [session, after, MAX_STEPS]
        )
        known = store.query(
            "SELECT failed, fix FROM lessons WHERE last_session = ? LIMIT ?", [session, MAX_KNOWN]
        )
    steps = [step | {"action": shorten(step["action"], MAX_ACTION_LENGTH)} for step in reversed(steps)]
    if (answer := job.model.ask(EXTRACT_LESSONS, {"steps": steps, "known": known})) is None:
        return
    with job.write() as context:
        drafts = (
            Draft(text=with_caveat(text), type="failure", origin="agent", doubt=DOUBT)
            for text in answer.lessons[:MAX_LESSONS]
        )
        for result in map(context.remember, drafts):
            if result.action == "proposed" and (lesson := result.memory):
                words = shorten(lesson.text, 200)
                context.notify(
                    f'Recall proposes the lesson "{words}" (keep it: recall keep {lesson.short_id}).'
                )
