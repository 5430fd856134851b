"""Having the agent ask, once, for a precise wording of a rule that is too vague to act on."""

from __future__ import annotations

from functools import partial

from recall_core.contexts.hook import HookContext
from recall_core.journal import notices
from recall_core.memories.frame import framed, line_for

HEADING = (
    "This stored note is too vague to act on. At a natural pause, ask the user once to restate it: "
    "when it applies, and exactly what to do. Their answer is learned without your storing it."
)


def question_about_vague_rule(context: HookContext, other_context: str) -> str:
    """Return the next question, or nothing if none waits or fits in the reply beside `other_context`."""
    for memory_id in notices.questions(context.home, context.project):
        done = partial(notices.drop_question, context.home, context.project, memory_id)
        found = [each for each in context.store.with_ids([memory_id]) if each.vague]
        if not found or found[0].state not in ("active", "proposed"):
            context.after_delivery(done)
        elif found[0].state == "active":
            question = framed(HEADING, line_for(found[0]))
            used = context.bytes_used + len(f"{other_context}\n\n{question}".encode())
            if used <= context.runtime.capabilities.context_limit:
                context.after_delivery(done)
                return question
    return ""
